"""A source's name without its secrets: the form that tells two sources apart, and the form that is shown."""

import re
from urllib.parse import unquote_plus

# A URL may be mistyped, or lack its scheme. It is then taken for a file, and its name shows in the error.
_SCHEME = re.compile(r"\s*[A-Za-z][\w+.-]*:?//|(?=[\w.-]+:[^/\\@]*@|[\w-]+[.:][^?]*\?[^=]*=)")
_URL = re.compile(r"(?P<origin>\s*[A-Za-z][\w+.-]*:?//[^/?]*)(?P<path>[^?]*)(?P<query>.*)", re.DOTALL)
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(:[0-9]*)?")
_SECRET_WORDS = re.compile(
    r"(key|token|secret|password|passwd|passphrase|credential|signature)s?\d*$"
    r"|^(api|access|auth)(key|token)|^(auth|authorization|bearer|jwt|pass|pwd|sig)$"
)
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_LONG_SEGMENT = re.compile(r"[^/]{16,}")
_NOT_RANDOM = re.compile(r"[A-Z]?[a-z]{2,20}+(?:[A-Z][a-z]{2,20}+)*+\d{0,4}|\w{0,4}|\d{1,8}|[A-Z]{1,10}", re.ASCII)


def public_name(name: str) -> str:
    """Without a URL's user, its password and any parameter that is named as a key, token or secret."""
    scheme = _SCHEME.match(name)
    if scheme is None:
        return name
    address, _, query = _without_user(name[scheme.end() :]).partition("#")[0].partition("?")
    kept = "&".join(part for part in query.split("&") if not _names_a_secret(part.partition("=")[0]))
    return scheme[0] + address + (f"?{kept}" if kept else "")


def shown_name(name: str) -> str:
    """For messages and logs. A key in a URL's path cannot be told from an id, so it is kept in the name, but masked."""
    url = _URL.fullmatch(name := public_name(name))
    return url["origin"] + masked_path(url["path"]) + url["query"] if url else name


def masked_path(path: str) -> str:
    """Many services take their API key as a segment of the path, so a long one stays only if it reads as words."""

    def masked(segment: re.Match[str]) -> str:
        return segment[0] if all(map(_NOT_RANDOM.fullmatch, re.split(r"[-_.:,]", segment[0]))) else "***"

    return _LONG_SEGMENT.sub(masked, path)


def _without_user(after_scheme: str) -> str:
    authority = re.split("[/?#]", after_scheme, maxsplit=1)[0]
    if _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2]):
        return after_scheme[authority.rfind("@") + 1 :]
    # No port looks like that, so it is a password with a / ? or # that was not escaped.
    return after_scheme.rpartition("@")[2]


def _names_a_secret(parameter: str) -> bool:
    return any(_SECRET_WORDS.search(word.lower()) for word in _WORD.findall(unquote_plus(parameter)))
