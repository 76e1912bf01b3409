"""The rules of a robots.txt, by RFC 9309.

`urllib.robotparser` and Protego each permit paths that the RFC forbids, and each such fault would break a promise.
"""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from tollcheck.listing.urls import resolved
from tollcheck.net.target import percent_encoded

# Whole or cut short, as some editors and proxies leave it.
_BYTE_ORDER_MARK = re.compile(rb"\A\xef?\xbb?\xbf?")
_LINE_END = re.compile(r"\r\n?|\n")
# The colon is optional, and common misspellings count, since the owner's wish is plain.
_RECORD = re.compile(r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|diss?all?ow)(?:[ \t]*:|[ \t])", re.I | re.A)
_PRODUCT_TOKEN = re.compile(r"[a-z0-9_-]+|\*(?!\S)")
_ESCAPE = re.compile("%([0-9A-Fa-f]{2})")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
# These may not stand bare in a URL, or mean something else in a pattern, so both spellings are the same character.
_ALWAYS_ESCAPED = str.maketrans({character: f"%{ord(character):02X}" for character in ' "<>\\^`{|}$*'})


class _Rule(NamedTuple):
    length: int
    allows: bool
    pieces: list[str]
    """The text between wildcards. The last piece must end the path, so it is empty unless the pattern ends in `$`."""

    def matches(self, path: str) -> bool:
        """Without backtracking, since the patterns are a stranger's."""
        if len(self.pieces) == 1:
            return path == self.pieces[0]
        first, *middle, last = self.pieces
        if not path.startswith(first):
            return False
        position = len(first)
        for piece in middle:
            position = path.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        return path.endswith(last, position)


class RobotsRules:
    def __init__(self, body: bytes, bot_name: str) -> None:
        groups = list(_groups(_BYTE_ORDER_MARK.sub(b"", body).decode(errors="surrogateescape")))
        name = bot_name.lower()
        ours = name if any(name in agents for agents, _ in groups) else "*"
        # The longest match decides, and Allow wins a tie.
        self._rules = sorted((rule for agents, rules in groups if ours in agents for rule in rules), reverse=True)

    def allows(self, path: str) -> bool:
        """The path is sent as listed and a server may resolve its dot segments, so both readings must be allowed."""
        without_dots = resolved(f"https://host{path}").removeprefix("https://host")
        return all(self._allows(_normalised(form)) for form in {path, without_dots})

    def _allows(self, path: str) -> bool:
        return next((rule.allows for rule in self._rules if rule.matches(path)), True)


def _groups(text: str) -> Iterator[tuple[set[str], list[_Rule]]]:
    """Only a `User-agent` line after a rule ends a group: a blank line or an unknown record does not."""
    agents: set[str] = set()
    rules: list[_Rule] = []
    has_rule_line = False
    for line in _LINE_END.split(text):
        line = line.partition("#")[0].strip()
        record = _RECORD.match(line)
        if not record:
            continue
        value = line[record.end() :].strip()
        if not record["agent"]:
            has_rule_line = True
            if value:
                rules.append(_rule(value, allows=bool(record["allow"])))
            continue
        if has_rule_line:
            yield agents, rules
            agents, rules, has_rule_line = set(), [], False
        if token := _PRODUCT_TOKEN.match(value.lower()):
            agents.add(token[0])
    yield agents, rules


def _rule(pattern: str, *, allows: bool) -> _Rule:
    is_anchored = pattern.endswith("$")
    pieces = [_normalised(piece) for piece in pattern.removesuffix("$").split("*")]
    return _Rule(len("*".join(pieces)) + is_anchored, allows, pieces if is_anchored else [*pieces, ""])


def _normalised(text: str) -> str:
    return _ESCAPE.sub(_unescaped_if_unreserved, percent_encoded(text)).translate(_ALWAYS_ESCAPED)


def _unescaped_if_unreserved(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()
