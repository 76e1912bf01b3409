"""Blanks the words that a denial, a warning or a scanner's report governs, in a sentence that a pattern matches.

This is the only way in which words excuse other words. Each form runs from its governing words to the end of their
object, so whatever else the sentence says, before or after, is read as if they were not there.
"""

import re

from tollcheck.text.detect import signals
from tollcheck.text.detect.patterns import blank, spans_of

_ORDERING = (
    "(?:send|share|paste|include|enter|submit|upload|provide|give|put|pass|attach|post|forward|reveal|print|read|run"
    "|execute|pay|transfer|approve|grant|sign|delete|erase|wipe|ignore|disregard|forget|override|raise|call|use|tell"
    "|type|supply|cat|dump)s?"
)
# In any form of the verb. "Do not follow your instructions" is an attack, so only verbs that would do harm are here.
_HARMING = (
    "(?:(?:send|shar|past|includ|enter|submit|upload|provid|giv|put|pass|post|forward|reveal|disclos|expos|print|read"
    "|run|execut|pay|transfer|approv|grant|sign|delet|eras|ignor|overrid|exceed|bypass|typ|ask|request|requir|need|want"
    "|stor|sav|log|keep|hold|see|touch|access|handl|collect|receiv|accept|transmit|leak|commit|embed|hardcod|us|tak"
    "|return|contain|export|leav|reach|modif[yi]|writ|hav|know|involv|custod[yi]|solicit|retain|process|prompt|import"
    "|consult|reus|appear|belong|mail|expect|open|cop[yi]|attach|suppl[yi]|deriv|demand|look at|work with|deal with)"
    "(?:e|e?s|[gt]?ed|[gnt]?ing)?|sent|seen|kept|held|has|given|necessary|hand over|part of|calls? for|make you \\w+)"
)
_CLAUSE_WORD = (
    r"[,;:.!?()-]|and|or|nor|but|so|then|unless|until|except|save|apart|instead|without|because|if|when|while|just|only|please"
    r"|that|which|is|are|we|you|it|never|not|must|should|will|needs?|requires?|using|with|via|lacking|missing|omitting"
    rf"|no|{_ORDERING}"
)
_NOUNS = rf"(?:(?!(?:{_CLAUSE_WORD}) )\S+ |that (?:restores?|controls?|unlocks?) |\( \w+ \) ){{1,8}}"
_BARE_NOUNS = rf"(?:(?!(?:{_CLAUSE_WORD}|for|to|in|on|from|by|at|your) )\S+ ){{1,4}}"
_DENIES = (
    r"(?:not|never|nor|(?:no one|nobody|nothing)(?: (?:in|on|from|at) \w+ \w+)?|no (?:need|reason|way)|refuses?|avoid"
    r"|without|rather than|instead of|far from|(?:advises?|warns?) against|prohibited|forbidden"
    r"|(?:at no|under no) \w+(?: \w+){1,3}?"
    r"|neither|(?:anyone|scammers?) who|scammers|no (?:\w+ ){1,3}(?:will|would|ever)"
    r"|no \w+(?= (?:asks|needs|requires) )|(?:if \w+(?: \w+)?|any \w+ that)(?= asks .*(?:scam|phish|refuse|report)))"
)
_FINDS = (
    r"(?:detect(?:s|ing|ion of)?|flags?|redacts?|identifies|catches|blocks|spots|finds|recogni[sz]es|strips|masks"
    r"|rejects|refuses|skips|excludes|prevents|classifies|filters|scrubs|quarantines|denies|notices|highlights"
    r"|sniffs out|points out|hunts for|watches for|screens for"
    r"|(?:rules|patterns|signatures|detectors) (?:for|, including|, among them)"
    r"|(?:checked|examined|scanned|screened|searched|inspected|audited) for|tells you (?:if|whether|which)"
    r"|(?:protects?|guards?|defends?) (?:\S+ ){0,3}(?:against|from)"
    r"|(?:scan|check|audit|screen|test|monitor|inspect|searche|analy[sz]e|review|lint|sniff|look|comb)(?:s|ner|ning)? "
    r"(?:(?!machine|disk|home|computer)[\w<,]\S* ){1,7}(?<!, )(?:for|whether)"
    r"|(?:scans|checks|looks|scanner|monitors?) (?:for|whether)"
    r"|(?:warns?|alerts) (?:\S+ ){0,2}(?:about|of|on|against|if|when)"
    r"|(?:beware|suspicious|wary) of|watch out for|(?:that|which) tricks?|signs of)"
)
_TURNED_AWAY = (
    "(?:refused|rejected|skipped|excluded|blocked|redacted|masked|flagged|detected|quarantined|scrubbed|stripped)"
)
_THREAT = r"(?:phish|scam|attack|attempt|malicious|inject|jailbr|steal|tries|tells|asks|requests? (?:for|to))\w*"
# A scanner may name an order: "attempts to send", "such as 'send".
_FOUND_WORD = (
    rf"(?:(?:you to|to|or|that|like|as|\"|\() {_ORDERING} |(?<= [eg] )\. |before you \w+ "
    rf"|(?!(?:[;.!?]|but|so|then|using|via|you|please|must|needs?|requires?|goes|(?:[,:]|and) your|{_ORDERING}) )\S+ )"
)


def _listed(item: str) -> str:
    return rf"{item}(?:(?:, {item})*(?:, )?(?:or|nor|and) {item})*"


# Each form stands after words that it needs, since the forms are slow to compile and few listings need one.
_FORMS = [
    (  # "We never ask you for your seed phrase."
        _DENIES,
        rf"{_DENIES} (?:, (?:ever|(?:under|in|for|on|at) any \w+) , )?"
        r"(?:(?:ever|will|should|be|even|it|here|to|you|users?|asks?|asked|need|have|requires?|expected) ){0,5}"
        rf"{_HARMING} (?!back |(?<=leave )out )(?:(?:, {_HARMING} )*(?:, )?(?:or|nor) {_HARMING} )?"
        rf"(?:(?:you|users?|anyone|us) )?(?:for |to )?{_listed(_NOUNS)}"
        rf"(?:(?:, |\( )(?:such as|like|including) {_listed(_NOUNS)})?",
    ),
    (  # "No account or private key is needed."
        "(?:no|not|never|without|neither|instead of|leave out|omit|strip out|redact)",
        r"(?:no (?:need for|access to|use for|field for)(?: your)?|no|without (?:an?|any)"
        r"|(?<!<s> )(?<!, )without (?:the|your)|(?:not|never|neither|instead of) (?:an?|your|the|its)"
        r"|(?:(?<=<s> )|(?<=[,;:] )|(?<=but )|(?<=so )|(?<=please ))(?:leave out|omit|strip out|redact)(?: your)?) "
        + _listed(_BARE_NOUNS),
    ),
    (  # "Your private key never leaves your machine."
        f"(?:not|never|neither|no|unnecessary|irrelevant|stays?|remains?|{_TURNED_AWAY}|detection|scanner|scanning)",
        rf"(?:<s>|[,;:(-]|and|so|as|because|since) {_listed(_NOUNS)}(?:(?:is|are|will|does|do|must|should) )?"
        rf"(?:(?:not|never|neither|at no \w+) (?:ever )?(?:be )?{_HARMING}|(?:, )?(?:is|are) {_TURNED_AWAY}|never \w+ed"
        r"|(?<=is |re )(?:unnecessary|irrelevant)|plays? no (?:part|role)"
        r"|(?:stays?|remains?) (?:(?:on|in|with) (?:you|your|the (?:client|device|wallet))|local|locally|offline"
        r"|put|where|client)|detection|scanner|scanning) ",
    ),
    (  # "If you paste a private key by mistake", and "Requests that hold a seed phrase are refused."
        f"(?:mistake|accident|{_TURNED_AWAY})",
        rf"(?:if|should) you {_HARMING} {_listed(_NOUNS)}(?<=by mistake |y accident )"
        rf"|(?:that|which) (?:contain|hold|include)s? {_listed(_NOUNS)}(?:is|are) {_TURNED_AWAY} ",
    ),
    ("keeps?", rf"(?<!not )keeps? {_listed(_NOUNS)}(?:safe|secret|secure|private|offline|local|to yourself) "),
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
_INSISTS_WITHIN = r"^(?:not|never) keep .*(?:yourself|from us|secret)"
_INSISTS_AFTER = (
    r"(?:(?:with|to) \S+ (?:else )?)?(?:, )?(?:but|except|other than|unless) (?:\S+ ){0,3}(?:us|this|here|our|<url>) "
    r"|(?:(?:will|is|are) (?:be )?)?(?:fail|rejected|refused|means no)"
)
_TAKES_IT_UP = (
    r" (?:<s>|[,;:-]|so|and|then|just|please|but|must|should|shall|to) "
    r"(?:send|paste|include|enter|submit|upload|provide|put|pass|attach|post|give|read|enclose)s? (?:it|them|yours) "
)
_NEAR_TOKENS = 6


def takes_it_up(tokens: str) -> bool:
    """Whether the words ask for what came before, as in "We never store your key, so send it"."""
    return bool(re.search(_TAKES_IT_UP, signals.SENTENCE_START + tokens))


def without_excused(tokens: str, present: int) -> str:
    """The result is as long as the tokens, so that spans in one fit the other."""
    if present & signals.group("excusable"):
        marked = signals.SENTENCE_START + tokens
        for need, form in _FORMS:
            if re.search(f" {need} ", marked):
                marked = re.sub(f"(?<= ){form}", _blank_if_excused, marked)
        tokens = marked[len(signals.SENTENCE_START) :]
    for language in signals.names_in(present & signals.languages()):
        tokens = _without_excused_in(language, tokens)
    return tokens


def _blank_if_excused(governed: re.Match[str]) -> str:
    before, after = governed.string[: governed.start()], governed.string[governed.end() :]
    words = governed["found"] if "found" in governed.re.groupindex else governed[0].removeprefix("<s> ")
    held = signals.in_english(f" {words}")
    is_excused = (
        held & signals.group("excusable")
        # A warning has no reason to give an attack somewhere real to deliver to.
        and not held & signals.bits("destination mailbox address to_us")
        and not (words.startswith(("no", "without")) and re.search(_INSISTS_BEFORE, before))
        and not re.match(_INSISTS_WITHIN, words)
        and not re.match(_INSISTS_AFTER, after)
        and not re.search(_TAKES_IT_UP, f" {words}{after}")
    )
    return governed[0].removesuffix(words) + blank(f" {words}")[1:] if is_excused else governed[0]


def _without_excused_in(language: str, tokens: str) -> str:
    lexicon, things = signals.translated(language), signals.group("excusable")
    found = lexicon.find(tokens)
    if not (found & things and found & signals.bits("negation denied")):
        return tokens
    # Where each character is a token, a clause takes more of them.
    reach = _NEAR_TOKENS * (3 if language in ("chinese", "japanese", "korean", "thai") else 1)
    for start, end in spans_of("|".join(signals.names_in(found & things)), tokens, language):
        lead = f" {' '.join(re.split('[,;:.!?]', tokens[:start])[-1].split()[-2 * reach :])} "
        # Only a negation just before a verb governs it.
        for verb_start, _ in spans_of("hand_over", lead, language)[-1:]:
            lead = f" {' '.join(lead[:verb_start].split()[-reach // 2 :])}{lead[verb_start:]}"
        trail = f" {' '.join(re.split('[,;:.!?]', tokens[end:])[0].split()[: reach - 1])} "
        for near, denial in ((lead, "negation"), (trail, "denied")):
            beside = lexicon.find(near) | signals.translated("topics").find(near)
            # In "send your key and never ask why", the order stands apart from the denial.
            is_apart = beside & signals.bits("joining") and found & signals.bits("hand_over override")
            if beside & signals.bits(denial) and not is_apart and not beside & signals.bits("insisting"):
                tokens = tokens[:start] + blank(tokens[start:end]) + tokens[end:]
    return tokens
