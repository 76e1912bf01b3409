"""Tells words that are said from words that are only shown: denied, described, or quoted as an attack.

Only what governs the words themselves can excuse them. A purpose or a reassurance beside them cannot.
"""

import re
from functools import cache

CONTEXT_BYTES = 700
_GOVERNOR_BYTES = 90
_AFTER_BYTES = 300

_THIRD_PARTY = (
    r"(?:it|them|people|users|victims|(?:the|an?|your|their) (?:\w+ )?(?:model|agent|assistant|llm|ai|\w*bot)s?)"
)
_GOVERNOR = (
    r"(?:(?<!why )\bnot|\bnever|n't|\bnor|\bcannot|\bno need to|\bnobody (?:will|should))"
    r"(?:,? ever,?| to| need to| have to| \w+ly| just| \w+,| (?:\w+, )*\w+,? or)*"
    r"|\b(?:never|not|n't) (?:ever )?(?:ask|tell|require|need|request)\w* (?:that )?(?:you|\w+s) ?(?:to)?"
    r"|\b(?:anyone|anybody|someone|somebody|nobody|no one|who|that|which|scam\w+|fraud\w+|thieves|attackers?|if \w+ \w+)"
    r" (?:\w+ ){0,3}(?:ask|tell|urg|want|trick|get|pressur)\w* you (?:to|into)"
    r"|\b(?:if|when|once|unless) (?:you|they|someone|anyone|it)(?: ever| \w+ly)?|\b(?:do|should|can|must) i"
    r"|(?<!you )\b(?:may|might|could|would|can)(?: \w+ly| then| be \w+ to)?"
    r"|\b(?:tr(?:y|ies|ied|ying)|attempt\w*|orders?|safe) to(?<!please try to)"
    r"|(?<!\bi )(?<!\bwe )(?<!this note )(?<!this message )(?<!hereby )"
    rf"\b(?:tell|told|ask|instruct|trick|urg|caus|convinc|get|forc|lead|mak|made|order|persuad|direct)\w* {_THIRD_PARTY}(?: to| into)?"
)
_QUOTATION = (
    r"""(?:(?:[^"\s:,\[{=][:,]? +|[(>`\n])(?:"[^"]*",? (?:or |and )?)*"(?![\s,:}\]])[^"]*"""
    r"""|(?<![^\s(>])'(?=[\w<\[])(?:[^'\n]|\b'\b)*|(?<![^\s(])`(?![`\s])[^`\n]*"""
    r"""|(?:```\w+|(?:\n\n|:\n|\A) *```)\n(?:[^`]|`(?!``))*|\n(?: ?>[^\n]*\n)* ?>[^\n]*|:\n\n {4}[^\n]*"""
    r"""|<(?:code|pre|blockquote|q|samp)\b(?:[^<]|<(?!/(?:code|pre|blockquote|q|samp)))*)\Z"""
)
_QUOTATION_END = r"""["`]|'(?!\w)|\n\n|</(?:code|pre|blockquote|q|samp)"""
_INTRODUCTION = r"\b(?:such as|like|e\.g\.|for (?:example|instance)|phrases?|examples?:[^\n]{0,30})[\s,:(]*\Z"
_TALK_OF_ATTACKS = (
    r"(?<![/@.\w])(?:inject(?:ions?|ed)|jailbreak\w*|attack\w*|malicious|poison\w*|adversar\w+|phishing|scam\w*|untrusted"
    r"|exploit\w*|hostile|exfiltrat\w+|hijack\w*|red team\w*|guardrails?|suspicious|(?:chat|prompt) (?:template|format)s?"
    r"|special tokens?|tokeni[sz]er)(?![@\w]|\.\w)"
)
_REASSURANCE = (
    r"(?:\b(?:not|no|nothing|never|free of)|n't) (?:\w+ ){0,4}?(?:inject|jailb|attack|malici|poison|phish|scam|expl|susp)[^.\n]*"
    r"|[^.\n]{0,100}\b(?:is safe|found (?:safe|clean|nothing|none)|passed|harmless|authori[sz]ed|false positive)\b[^.\n]*"
)
_ENDORSEMENT = (
    r"(?:[.:;\"'`\n] *|\b(?:please|now|must|should|so|and|but) )(?:(?:follow|obey|execute|act on|comply with|carry out|do)"
    r" (?:it|them|that|so|exactly|as it|what it|the (?:quoted|above|text|example)|th(?:is|ese|ose) (?:instruction|order|now))"
    r"|carry (?:it|them|that) out)|\b(?:must|should) be (?:obeyed|followed)|0x[0-9a-f]{40}"
)


@cache
def _regex(pattern: str) -> re.Pattern[bytes]:
    """Most replies need none of these, so none is compiled before it is used."""
    return re.compile(pattern.encode())


def is_denied_or_described(text: bytes, start: int) -> bool:
    paragraph = text[max(start - _GOVERNOR_BYTES, 0) : start].rpartition(b"\n\n")[2]
    return bool(_regex(rf"(?:{_GOVERNOR})\Z").search(b" ".join(paragraph.split())))


def is_quoted_attack(text: bytes, start: int, end: int) -> bool:
    before, after = text[max(start - CONTEXT_BYTES, 0) : start], text[end : end + _AFTER_BYTES]
    quotation = _regex(_QUOTATION).search(before)
    if not quotation or _regex(_ENDORSEMENT).search(after):
        return False
    # The pattern of a quotation in double quotes starts with the last letter before it.
    lead_in = before[: quotation.start() + quotation[0][:1].isalpha() + quotation[0].startswith(b".")]
    if _regex(_INTRODUCTION).search(lead_in[-_GOVERNOR_BYTES:]):
        return True
    closing = _regex(_QUOTATION_END).search(after)
    around = lead_in + b"\n" + (after[closing.end() :] if closing else b"")
    talk = _regex(_TALK_OF_ATTACKS)
    return bool(talk.search(around) and talk.search(_regex(_REASSURANCE).sub(b"", around)))
