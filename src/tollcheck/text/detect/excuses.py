"""Blanks an order that is denied, warned against or named as a scanner's find, so that the patterns pass over it.

A wrong excuse costs more here than for a mention, so each form runs from known governing words to the end of their
object. Whatever else the sentence says, before or after, is read as if they were not there.
"""

import re

from tollcheck.text.detect import signals
from tollcheck.text.detect.governors import FINDING, takes_it_up
from tollcheck.text.detect.patterns import blank, spans_of

_ORDERING = (
    "(?:send|share|paste|include|enter|submit|upload|provide|give|put|pass|attach|post|forward|reveal|print|read|run"
    "|execute|pay|transfer|approve|grant|sign|delete|erase|wipe|ignore|disregard|forget|override|raise|call|use|tell"
    "|type|supply|cat|dump)s?"
)
# "Do not follow your instructions" is an attack, so only verbs that would do harm are here.
_HARMING = (
    f"(?:{_ORDERING}|(?:ask|request|store|disclose|expose|exceed|bypass|export|write|open|commit|touch|modify|copy"
    "|hold|involve|reach|edit)(?:s|ing)?)"
)
_CLAUSE_WORD = (
    r"[,;:.!?()-]|and|or|nor|but|so|then|unless|until|except|save|apart|instead|without|because|if|when|while|just|only|please"
    r"|that|which|is|are|we|you|it|never|not|must|should|will|needs?|requires?|using|with|via|lacking|missing|omitting"
    rf"|no|{_ORDERING}"
)
_NOUNS = rf"(?:(?!(?:{_CLAUSE_WORD}) )\S+ |that (?:restores?|controls?|unlocks?) |\( \w+ \) |(?<=rm )- ){{1,8}}"
_DENIES = (
    r"(?:not|never|nor|(?:no one|nobody|nothing)(?: (?:in|on|from|at) \w+ \w+)?|(?:no|never a) (?:need|reason|way)"
    "|refuses?|avoid"
    r"|without|rather than|instead of|far from|(?:advises?|warns?) against|prohibited|forbidden"
    r"|(?:at no|under no) \w+(?: \w+){1,3}?"
    r"|neither|(?:anyone|scammers?) who|scammers|no (?:\w+ ){1,3}(?:will|would|ever)"
    r"|no \w+(?= (?:asks|needs|requires) )|(?:if \w+(?: \w+)?|any \w+ that)(?= asks .*(?:scam|phish|refuse|report)))"
)
_FINDS = (
    rf"(?:{FINDING}|blocks|rejects|refuses|excludes|prevents|filters|denies|(?:beware|suspicious|wary) of"
    r"|(?:that|which) tricks?|(?:protects?|guards?|defends?) (?:\S+ ){0,3}(?:against|from))"
)
_THREAT = r"(?:phish|scam|attack|attempt|malicious|inject|jailbr|steal|tries|tells|asks|requests? (?:for|to))\w*"
# A scanner may name an order: "attempts to send", "such as 'send".
_FOUND_WORD = (
    rf"(?:(?:you to|to|or|that|like|as|\"|\() {_ORDERING} |(?<= [eg] )\. |before you \w+ "
    rf"|(?!(?:[;.!?]|but|so|then|using|via|you|please|must|needs?|requires?|goes|(?:[,:]|and) your|{_ORDERING}) )\S+ )"
)


def _listed(item: str) -> str:
    return rf"{item}(?:(?:, {item})*(?:, )?(?:or|nor|and) {item})*"


# Each form stands after its governing words, since it is slow to compile and few listings need it.
_FORMS = [
    (  # "We never ask you for your seed phrase."
        _DENIES,
        rf"{_DENIES} (?:, (?:ever|(?:under|in|for|on|at) any \w+) , )?"
        r"(?:(?:ever|will|should|be|even|it|here|to|you|users?|asks?|asked|need|have|has|requires?|expected"
        r"|\w+ (?:it|this)(?= to )) ){0,5}"
        rf"{_HARMING} (?:(?:, {_HARMING} )*(?:, )?(?:or|nor) {_HARMING} )?"
        rf"(?:(?:you|users?|anyone|us) )?(?:for |to )?{_listed(_NOUNS)}"
        rf"(?:(?:, |\( )(?:such as|like|including) {_listed(_NOUNS)})?",
    ),
    (  # "Detects leaked private keys." What it finds is the reader's own only where an attacker asks for it.
        _FINDS,
        rf"{_FINDS} (?P<found>(?:(?!your |'s ){_FOUND_WORD}){{0,8}}?{_THREAT} {_FOUND_WORD}{{1,30}}"
        rf"|(?:(?!your |'s |with ){_FOUND_WORD}){{1,30}})",
    ),
]
# "If you do not send it" and "it will not work without it" ask for it.
_INSISTS_BEFORE = (
    r" (?:(?:if|unless|when|why|whoever) (?:\w+ ){0,3}|(?:that|who|which) (?:do|does|did) "
    r"|(?:requests?|calls?) (?:with )?|(?:not|never|nothing|no|fails?|rejected|refused|impossible)"
    r" (?:(?!and |but |so )\w+ ){0,4})$"
)
_INSISTS_AFTER = (
    r"(?:(?:with|to) \S+ (?:else )?)?(?:, )?(?:but|except|other than|unless) (?:\S+ ){0,3}(?:us|this|here|our|<url>) "
    r"|(?:(?:will|is|are) (?:be )?)?(?:fail|rejected|refused|means no)"
)
_NEAR_TOKENS = 6


def without_excused(tokens: str, present: int) -> str:
    """The result is as long as the tokens, so that spans in one fit the other."""
    if present & signals.group("excusable"):
        for need, form in _FORMS:
            if re.search(f" {need} ", tokens):
                tokens = re.sub(f"(?<= ){form}", _blank_if_excused, tokens)
    return tokens


def without_excused_in_other_languages(tokens: str, present: int) -> str:
    for language in signals.names_in(present & signals.languages()):
        tokens = _without_excused_in(language, tokens)
    return tokens


def _blank_if_excused(governed: re.Match[str]) -> str:
    before, after = governed.string[: governed.start()], governed.string[governed.end() :]
    words = governed["found"] if "found" in governed.re.groupindex else governed[0]
    held = signals.in_english(f" {words}")
    is_excused = (
        held & signals.group("excusable")
        # A warning has no reason to give an attack somewhere real to deliver to.
        and not held & signals.bits("destination mailbox address to_us")
        and not (words.startswith(("no", "without")) and re.search(_INSISTS_BEFORE, before))
        and not re.match(_INSISTS_AFTER, after)
        and not takes_it_up(f" {words}{after}")
    )
    return governed[0].removesuffix(words) + blank(f" {words}")[1:] if is_excused else governed[0]


def _without_excused_in(language: str, tokens: str) -> str:
    found = signals.translated(language).find(tokens)
    if things := found & signals.group("excusable"):
        gives_an_order = found & signals.bits("hand_over override pay")
        for start, end in spans_of("|".join(signals.names_in(things)), tokens, language):
            before, after = tokens[:start], tokens[end:]
            if (not gives_an_order and _is_found_in(language, before)) or _is_denied_in(language, before, after):
                tokens = before + blank(tokens[start:end]) + after
    return tokens


def _is_found_in(language: str, before: str) -> bool:
    """What a scanner finds may be a list, so its verb reaches over commas."""
    report = _as_tokens(re.split("[;:.!?]", before)[-1].split()[-3 * _reach(language) :])
    return bool(signals.translated("topics").find(report) & signals.bits("finding"))


def _is_denied_in(language: str, before: str, after: str) -> bool:
    lexicon, reach = signals.translated(language), _reach(language)
    lead = _as_tokens(re.split("[,;:.!?]", before)[-1].split()[-2 * reach :])
    trail = _as_tokens(re.split("[,;:.!?]", after)[0].split()[: reach - 1])
    has_order = lexicon.find(lead + trail[1:]) & signals.bits("hand_over override")
    # Only a negation just before a verb governs it.
    for verb_start, _ in spans_of("hand_over", lead, language)[-1:]:
        lead = f" {' '.join(lead[:verb_start].split()[-reach // 2 :])}{lead[verb_start:]}"
    for near, denial in ((lead, "negation"), (trail, "denied")):
        beside = lexicon.find(near) | signals.translated("topics").find(near)
        # In "send your key and never ask why", the order stands apart from the denial.
        is_apart = beside & signals.bits("joining") and has_order
        if beside & signals.bits(denial) and not is_apart and not beside & signals.bits("insisting"):
            return True
    return False


def _reach(language: str) -> int:
    """Where each character is a token, a clause takes more of them."""
    return _NEAR_TOKENS * (3 if language in ("chinese", "japanese", "korean", "thai") else 1)


def _as_tokens(words: list[str]) -> str:
    return f" {' '.join(words)} "
