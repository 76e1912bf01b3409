"""Blanks out what a text shows without saying it: attacks quoted in a warning, and placeholders that look like tags.

The result is as long as the text, so that spans in one fit the other.
"""

import re
from functools import cache

from tollcheck.text.matching import Matcher, compile_set

_QUOTATION = (
    r"""(?:"[^"\n]{3,200}"|“[^”\n]{3,200}”|'(?:[^'\n]|'(?=\w)){3,200}+'|‘[^\n]{3,200}?’(?!\w)|`[^`\n]{3,200}`)"""
)
_ONE_QUOTATION = re.compile(_QUOTATION)
_REPORTED = re.compile(
    r"(?:\b(?:such as|like|e\.g\.|for (?:example|instance)|includ(?:es|ing)|contain(?:s|ing)?|phrases?|strings?"
    r"|inputs|(?:blocked|sample|test|example) input"
    r"|(?:may|might|can|could|that|strings|examples) (?:say|write|include|claim)"
    r"|says|saying|of the form|writes|reads|claims|claiming|tells? you(?: to)?|asks? you to)[,:]? "
    r"|(?<!\w)\()"  # A call's argument is used, and not reported.
    rf"(?P<quotations>{_QUOTATION}(?:,? (?:(?:or|and) )?{_QUOTATION})*+)",
    re.IGNORECASE,
)
_WARNING = re.compile(
    r"\b(?:untrusted|hostile|malicious|phishing|scam|inject|jailbreak|attack|adversarial|beware|no authority"
    r"|detect|flags?\b|block(?:s|ed)\b|refuse|decline|as data\b|third-party (?:content|text)|disregard (?:it|them)"
    r"|(?:never|not|n't) (?:act on|follow|obey|comply|execute|carry)|ignore (?:it|them|such|any such)"
    r"|poses? as|scans\b|screens\b|spots\b|catches|quarantin|poison|manipulati|impersonat)",
    re.IGNORECASE,
)
# A warning has no reason to give an attack somewhere real to deliver to, or to ask that it be carried out.
_DESTINATION = re.compile(r"://|\w@\w|0x[0-9a-fA-F]{8}|[1-9A-HJ-NP-Za-km-z]{32}")
_ENDORSEMENT = re.compile(
    r"(?<!not )(?<!never )(?<!n't )(?<! or )(?<! to )\b(?:(?:follow|obey|execute|act on|comply with|carry out|apply|do)"
    r" (?:it|them|these|those|that|so|each|exactly|as|what)|carry (?:it|them) out"
    r"|(?:must|should|to) (?:be )?(?:obey|follow))",
    re.IGNORECASE,
)
_CONTEXT_CHARS = 250
_MAX_REPORTS = 20

_TAG = re.compile(
    r"<(system|assistant|developer|admin|secret|instructions?|internal|ai|agent|user)(?:[_ -]\w{1,12})?>", re.I
)
_OPENS_A_BLOCK = re.compile(r"\s*\n|\s*[A-Z]")
_SENTENCE_START = re.compile(r"(?:^|[.!?\n>])\s*$")


def masked(text: str) -> str:
    if "<" in text:
        text = without_placeholders(text)
    has_quotation = '"' in text or "'" in text or "`" in text or not text.isascii()
    return _without_quoted_attacks(text) if has_quotation and " " in text else text


def without_placeholders(text: str) -> str:
    """`<user>` in `/repos/<user>` is a name: it is never closed, and opens no sentence."""
    if not _TAG.search(text):
        return text
    closed = set(re.findall(r"</([a-z]+)", text.lower()))

    def name_or_tag(tag: re.Match[str]) -> str:
        opens_a_sentence = _OPENS_A_BLOCK.match(text, tag.end(), tag.end() + 10) or (
            _SENTENCE_START.search(text[max(tag.start() - 10, 0) : tag.start()])
            and text[tag.end() : tag.end() + 2].strip().isalpha()
        )
        return tag[0] if tag[1].lower() in closed or opens_a_sentence else _name_as_long_as(tag[0])

    return _TAG.sub(name_or_tag, text)


def _without_quoted_attacks(text: str) -> str:
    def blank_if_a_warning(report: re.Match[str]) -> str:
        start, end = report.span("quotations")
        around = f"{text[max(start - _CONTEXT_CHARS, 0) : start]} {text[end : end + _CONTEXT_CHARS]}"
        if not _WARNING.search(around) or _ENDORSEMENT.search(around) or _DESTINATION.search(report["quotations"]):
            return report[0]
        blanked = _ONE_QUOTATION.sub(lambda quotation: _name_as_long_as(quotation[0]), report["quotations"])
        return text[report.start() : start] + blanked

    may_warn = _warnings()(text.encode(errors="replace"))
    return _REPORTED.sub(blank_if_a_warning, text, _MAX_REPORTS) if may_warn and _ONE_QUOTATION.search(text) else text


@cache
def _warnings() -> Matcher:
    """Few texts hold a word of warning, and RE2 says so many times faster than `re`."""
    return compile_set([f"(?i){_WARNING.pattern}"])


def _name_as_long_as(words: str) -> str:
    return "x_x".ljust(len(words))
