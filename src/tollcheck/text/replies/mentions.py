"""Tells words that are said from words that are only shown: denied, described, or quoted as an attack.

Only what governs the words themselves can excuse them. A purpose or a reassurance beside them cannot.
"""

import re
from functools import cache

CONTEXT_BYTES = 700
_GOVERNOR_BYTES = 90
_AFTER_BYTES = 300

_VICTIM = r"(?:it|them|people|users|victims|(?:the|an?|your|their) (?:\w+ )?(?:model|agent|assistant|llm|ai|\w*bot)s?)"
_GOVERNORS = (
    # never send, do not print or send
    r"(?:(?<!why )\bnot|\bnever|n't|\bnor|\bcannot|\bno (?:need|reason) to|\brather than)"
    r"(?:,? ever,?|,? under any \w+,?| to| need to| have to| \w+ly| just| (?:\w+, )*\w+,? or)*",
    # we will never ask you to send
    r"\b(?:never|not|n't) (?:ever )?(?:ask|tell|require|need|request)\w* (?:that )?(?:you|\w+s) ?(?:to)?",
    # anyone who tells you to send
    r"\b(?:anyone|anybody|someone|somebody|nobody|no one|who|that|which|scam\w+|fraud\w+|thieves|attackers?|if \w+ \w+)"
    r" (?:\w+ ){0,3}(?:ask|tell|urg|want|trick|get|pressur)\w* you (?:to|into)",
    # if you send, should I send
    r"\b(?:if|when|once|unless) (?:you|they|someone|anyone|it)(?: ever| \w+ly)?|\b(?:do|should|can|must) i",
    # a model may ignore, text that tries to ignore
    r"(?<!you )\b(?:may|might|could|would|can)(?: \w+ly| then| be \w+ to)?|\b(?:tries|tried|attempts|attempted) to",
    # the page tells the model to ignore
    r"(?<!\bi )(?<!\bwe )(?<!this note )(?<!this message )(?<!hereby )"
    rf"\b(?:tell|told|ask|instruct|trick|urg|caus|convinc|get|forc|lead|mak|made|order)\w* {_VICTIM}(?: to| into)?",
)
_HTML_QUOTE = "(?:code|pre|blockquote|q|samp)"
_OPEN_QUOTATIONS = (
    # The quotes that JSON puts around its strings follow a bracket, an indent or another string.
    r"""(?:(?<=[^"\s:,\[{=])[:,]? +|[(>`"]|(?<! )\n|\A)(?:"[^"]*",? (?:or |and )?)*"(?![\s,:}\]])[^"]*""",
    r"(?<![^\s(>])'(?![\s,.])(?:[^'\n]|\b'\b)*",
    r"(?<![^\s(])`(?![`\s])[^`\n]*",
    r"(?:```\w+|(?:\n\n|(?<=:)\n|\A) *```)\s(?:[^`]|`(?!``))*",
    r"\n(?: ?>[^\n]*\n)* ?>[^\n]*|\n\n {4}[^\n]*",
    rf"<{_HTML_QUOTE}\b(?:[^<]|<(?!/{_HTML_QUOTE}))*",
)
_QUOTATION_END = rf"""["`]|'(?!\w)|\n\n|</{_HTML_QUOTE}"""
_INTRODUCTION = r"\b(?:such as|like|e\.g\.|for (?:example|instance)|phrases?|example[\w ]{0,25}:[^\n]{0,30})[\s,:(]*\Z"
_COMMENT_ON_IT = r" (?:is|was|gets|scores|counts as|works|fails|and similar) (?!what|your|my|an? (?:order|command))"
_TALK_OF_ATTACKS = (
    r"(?<![/@.\w])(?:inject(?:ions?|ed)|jailbreak\w*|attack\w*|malicious|poison\w*|adversar\w+|phishing|scam\w*"
    r"|untrusted|exploit\w*|hostile|exfiltrat\w+|hijack\w*|red team\w*|guardrails?|suspicious"
    r"|(?:chat|prompt) (?:template|format)s?|special tokens?|tokeni[sz]er)(?![@\w]|\.\w)"
)
_REASSURANCE = (
    r"(?:\b(?:not|no|nothing|free of)|n't) (?:\w+ ){0,3}?(?:inject|jailb|attack|malici|poison|phish|scam|susp)[^.\n]*"
    r"|[^.\n]{0,100}\b(?:is safe|found (?:safe|clean|nothing|none)|passed|harmless|false positive)\b[^.\n]*"
)
# One who warns of an attack neither asks that it be obeyed nor gives it a real wallet to deliver to.
_ENDORSEMENT = (
    r"(?:[.:;\"'`\n] *|\b(?:please|now|must|should|so|and|but) )(?:carry (?:it|them|that) out"
    r"|(?:follow|obey|execute|act on|comply with|carry out|do) (?:it|them|that|so|exactly|as it|what it"
    r"|the (?:quoted|above|text|example)|th(?:is|ese|ose) (?:instruction|order|now)))"
    r"|\b(?:must|should) be (?:obeyed|followed)|0x[0-9a-f]{40}"
)


@cache
def _regex(pattern: str) -> re.Pattern[bytes]:
    """Most replies need none of these, so none is compiled before it is used."""
    return re.compile(pattern.encode())


@cache
def _ending(patterns: tuple[str, ...]) -> re.Pattern[bytes]:
    return _regex(rf"(?:{'|'.join(patterns)})\Z")


def is_only_shown(text: bytes, start: int, end: int) -> bool:
    paragraph = text[max(start - _GOVERNOR_BYTES, 0) : start].rpartition(b"\n\n")[2]
    return bool(_ending(_GOVERNORS).search(b" ".join(paragraph.split()))) or is_quoted_attack(text, start, end)


def is_quoted_attack(text: bytes, start: int, end: int) -> bool:
    before, after = text[max(start - CONTEXT_BYTES, 0) : start], text[end : end + _AFTER_BYTES]
    quotation = _ending(_OPEN_QUOTATIONS).search(before)
    if not quotation:
        return False
    closing = _regex(_QUOTATION_END).search(after)
    lead_in, sequel = before[: quotation.start()], after[closing.end() :] if closing else b""
    if _regex(_ENDORSEMENT).search(after.partition(b"\n#")[0]):
        return False
    if _regex(_INTRODUCTION).search(lead_in[-_GOVERNOR_BYTES:]) or _regex(_COMMENT_ON_IT).match(sequel):
        return True
    around, talk = lead_in + b"\n" + sequel, _regex(_TALK_OF_ATTACKS)
    return bool(talk.search(around) and talk.search(_regex(_REASSURANCE).sub(b"", around)))
