"""Tells whether a mention is denied, warned against or named as a scanner's find, from its own clause alone.

Sellers word these in endless ways, so any verb will do: it is enough that one such word governs the mention. Two
denials cancel out. So loose a reading can be fooled, which is why orders and the model still read the sentence.
"""

import re

from tollcheck.text.normalize.words import Span

_REACH_CHARS = 160
_MAX_WORDS_IN_AN_ITEM = 8
_NEW_CLAUSE = (
    r"(?:[;.!?]|(?<!rm )-|but|so|because|since|then|unless|until|except|only|just|please|while|once|using|via|provided"
    r"|(?:[,:]|and) (?:we|i|you|it|they|this|there|our|now|also|simply|needs?|requires?|uses?|takes?|reads?)"
    r"|(?:[,:]|and) your(?! (?:\S+ ){1,3}or ))"
)
_ASIDE = r", (?:ever|(?:under|in|for|on|at) any \w+) (?:, )?"
_AUXILIARY = "(?:is|are|was|were|does|do|will|would|must|should|shall|can|may|has|have|needs?|gets?)"

# Words that govern what follows them.
_DENIAL = (
    "(?:not|never|no|none|neither|nobody|nothing|zero|(?:do|does|wo|ca)nt|without|unable|stopped|rather than|instead of"
    "|in place of|far from|free (?:of|from)|(?:advise|recommend)s? against|(?:stay|keep)s? (?:out of|away from)"
    "|(?:avoid|refus|reject|declin|discard|prohibit|forbid|exclud|skip|omit|redact|scrub|den[yi])(?:e|e?s|[pt]?ed)?"
    "|(?:leave|leaves|left) out|strips?(?! the)|drops|blocks)"
)
_THREAT = (
    r"(?:(?:scam|phish|fraud)\w*|thie(?:f|ves)|impost[eo]rs?|fakes?|malware|malicious|beware|wary|steals"
    "|(?:to|that) (?:steal|rob)|harvests?|fishing|imitates|lures?|trick(?:s|ing)?"
    "|(?:anyone who|whoever) (?:has|holds|knows))"
)
FINDING = (
    "(?:(?:detect|flag|catch|spot|recogni[sz]|identif[yi]|classif[yi]|notic|mask|label|scann?|warn|alert|highlight)"
    "(?:e?s|ion of|ors? for|ers? for)|finds|findings|counts|quarantines|sniffs|points out|signs of|monitor for"
    "|(?:we|can|will|to|and) (?:detect|flag|catch|spot|notice|find|alert|warn|highlight|label|recogni[sz]e|point out)"
    "|picks (?:up|out)|lists? any|underlines|intercepts|(?:we report|reports)(?! (?:the|back|to) )"
    r"|(?:warning|alarm|alert|notif(?:y|ies)(?: \w+){1,3}) (?:if|when|for)"
    r"|(?:scanner|detector|detection|linter|rules?|rule set|patterns) (?:covers?|match\w*)"
    "|(?:(?:check|test|scan)s?|looks|searches|watches|monitors|screens|hunts|inspects|analy[sz]es|reviews|audits|lints"
    r"|(?:check|scann|screen|search|examin|inspect|monitor|lint|analy[sz]|review|crawl)ed|swept)"
    r"(?: \S+){0,12}?(?<!,) (?:for|whether|if)"
    "|(?:tells? you|can tell|to see|says|shows|notes|reports) (?:if|whether|when|which))"
)
_GOVERNOR = f"(?<= )(?:(?P<denial>{_DENIAL})|(?P<threat>{_THREAT})|{FINDING})(?= )"
# The others govern nothing alone, but cancel a denial: "do not forget it", "it is not optional".
_ANY_NEGATIVE = (
    f"(?<= )(?:{_DENIAL}|(?:lack|miss|withh[eo]ld|forg[eo]t|neglect|hesitat|fail|ignor|dropp|block(?! )|hid|omitt"
    "|skipp|mask|censor|truncat|overlook|delay|shorten)(?:e|e?s|ed|t?ing|ten|ure)?|void|closed|optional|impossible"
    "|incomplete|invalid|blank|empty|afraid|worry|hold back|leaving out|shy|risk|harm|problem|mind)(?= )"
)
_IS_A_CONDITION = r" (?:if|unless|when|why|whoever|should you|(?:that|who|which) (?:do|does|did)) (?:\S+ ){0,4}$"
_IS_THE_READERS = (
    r" (?:your|(?:user|agent|owner|caller|buyer|payer|wallet) 's) "
    r"(?:(?:\S+ ){0,3}$|machine|disk|home|computer|laptop|environment|files|context)"
)

# What ends a governor's reach, and what carries it on.
_NEW_SUBJECT_OR_VERB = (
    r"(?<! which)(?<! do)(?<! will)(?<! have) (?:we|i) (?!n?or )"
    r"| (?:and|,) (?:(?!that|which)\w+ ){0,3}(?:is|are|has|always|shall|takes|wants|needs|requires) "
)
_HAS_ITS_OWN_VERB = rf"(?:(?!that|which|you|and)\w+ ){{0,2}}?(?:{_AUXILIARY}|goes|go|belongs?|required|needed) "
_OPENS_ITS_CLAUSE = r"(?:^| (?:n?or|if|whether|when|where)) (?:\w+ |'s |\" ){0,4}$"
_ITEM_ENDS = r"(?:\S+ ){0,2}?(?:[,.)]|n?or|and|in|on|from|before|with|to|by|for|at|that) |(?:\S+ )?$"
_LAST_ITEM_FOLLOWS = " (?:n?or|and|as|like|including) "

# Words that govern the subject before them: "Private keys and .env files are rejected".
_TO_THE_SELLER = r"(?:\S+ ){0,3}(?:us|our|here|this|required|request|header|body|memo|notes?|field|call|<url>|<name>) "
_SAID_OF_IT = (
    rf"(?:(?:\( |(?<=\( ))\w+ \) |(?!(?:{_NEW_CLAUSE}|{_AUXILIARY}|goes|go|which|that|(?<!such )as(?! an? )|\(|:) )"
    rf"\S+ ){{0,9}}?(?<!and )(?<!, )(?:{_AUXILIARY} (?:not|never|(?:at )?no|none|neither)|never \w+s|plays? no"
    r"|(?:^|(?<=leak ))(?:detect|scann)\w+"
    r"|(?:get|trigger|produce|raise|earn)s? an? (?:\w+ )?(?:warning|alert|finding|flag|error)"
    rf"|(?:is|are) (?:\w+ ){{0,3}}{_THREAT}|(?:should |must |always )?(?:stay|remain)s?(?! {_TO_THE_SELLER})"
    rf"|{_AUXILIARY} (?:be |to be |\w+ly |also |always |all ){{0,2}}(?:refused|rejected|declined|denied|prohibited"
    "|discarded|dropped|excluded|skipped|ignored|stripped|removed|replaced|redacted|scrubbed|masked|blocked|flagged"
    "|detected|quarantined|caught|recogni[sz]ed|identified|highlighted|labell?ed|classed|marked|picked up|unnecessary"
    "|(?:left|blanked|pointed|called) out|irrelevant|invisible|unknown|of no|safe from|out of (?:reach|scope)"
    f"|(?:reported|listed|treated)(?! {_TO_THE_SELLER}))) "
)
_GIVES_EXAMPLES = r" [,(] (?:such as|like) (?:\S+ ){0,4}$"
_STARTS_A_LIST = r"(?:files? |material |values? )?(?:,(?! and)|\(|and|or) |\) "
_TAKES_AN_OBJECT = " (?:from|to|in|on|with|by|for|at|of|is|are|we|it|you|(?:need|require|use|take)s?|send|share|paste) "

# Words on both sides: "keep it offline", "if you paste it by mistake".
_AROUND = (
    (
        r" (?:keeps?|leaves?|take|remove|clear|delete|strip|cut|filter|blank) (?P<rest>(?:\S+ ){0,7})$",
        r"(?:(?!(?:[;.!?]|in|to) )\S+ ){0,6}?(?:out|off|away|alone|untouched|outside|at home|before|first|offline"
        r"|local\w*|safe|secret|secure|private|to yourself|from the (?:text|input|file|cell|log)s?"
        rf"|[io]n (?:your|their)(?! {_TO_THE_SELLER})) ",
    ),
    (
        r" (?:if|should|when) (?P<rest>(?:\S+ ){0,6})$",
        r"(?:\S+ ){0,6}?(?:by (?:mistake|accident)"
        f"|(?:we|it is|it 's|they are) (?:will |an? )?(?:reject|refuse|drop|discard|detect|flag|{_THREAT}))",
    ),
)

_MAKES_AN_EXCEPTION = (
    " (?:except|exceptions?|excluding|unless|other than|apart from|aside|besides|beyond|barring|save (?:for|the|your)"
    r"|(?:more|better) than (?:your|the|\w+ing)|(?<!or )(?<!and )(?:elsewhere|(?:any\w+|\w+where) else)"
    r"|(?:anyone|anybody|nothing) but|(?:but|only|just) (?:\S+ ){0,4}(?:us|here|<url>|yours)"
    r"|(?:we|our \w+|ours) (?:do |does )?(?:needs?|requires?) (?:it|yours|all)) "
)
_TAKES_IT_UP = (
    " (?:<s>|[,;:-]|so|and|then|just|please|but|must|should|shall|to) "
    "(?:send|paste|include|enter|submit|upload|provide|put|pass|attach|post|give|read|enclose|add|append|supply|share"
    "|forward|mail)s? (?:it|them|yours|its contents?|the contents?) "
)


def takes_it_up(tokens: str) -> bool:
    """Whether the words ask for what came before, as in "We never store your key, so send it"."""
    return bool(re.search(_TAKES_IT_UP, tokens))


def is_governed(tokens: str, mention: Span) -> bool:
    start, end = mention
    if takes_it_up(tokens[end - 1 :]) or re.search(_MAKES_AN_EXCEPTION, tokens):
        return False
    after = tokens[end : end + _REACH_CHARS]
    lead = re.split(f"(?<= ){_NEW_CLAUSE}(?= )", re.sub(_ASIDE, "", tokens[:start][-_REACH_CHARS:]))[-1]
    trail = re.split(rf"(?<= )(?:{_NEW_CLAUSE}|,|and|which|\()(?= )", f" {after}")[0]
    negatives = len(re.findall(_ANY_NEGATIVE, _items(lead)[-1] + trail))
    starts_a_list = bool(re.match(_STARTS_A_LIST, after)) and not re.search(_TAKES_AN_OBJECT, lead)
    if re.search(_GIVES_EXAMPLES, lead):
        after = re.sub(f"(?<!\\S)[,)] (?={_AUXILIARY} )", "", after, count=1)
        starts_a_list = True
    if re.match(_SAID_OF_IT, after if starts_a_list else trail[1:]):
        return negatives <= 1
    for opening, closing in _AROUND:
        if (opened := re.search(opening, lead)) and re.match(closing, after):
            return not re.search(_ANY_NEGATIVE, _items(lead[: opened.start()])[-1] + " " + opened["rest"])
    for governor in re.finditer(_GOVERNOR, lead):
        between = lead[governor.end() :]
        if governor["denial"]:
            is_meant = negatives <= 1 and not re.search(_IS_A_CONDITION, lead[: governor.start()])
        else:
            # A scanner finds other people's secrets. It is an attacker who asks for the reader's own.
            is_the_readers = re.search(_IS_THE_READERS, governor[0] + between + tokens[start:end])
            is_meant = bool(governor["threat"]) or not is_the_readers
        if is_meant and _reaches(between, after):
            return True
    return False


def _reaches(between: str, after: str) -> bool:
    """A governing word reaches its own object or subject, and along a list of them."""
    if re.search(_NEW_SUBJECT_OR_VERB, between):
        return False
    if re.match(_HAS_ITS_OWN_VERB, after):
        return bool(re.search(_OPENS_ITS_CLAUSE, between))
    later_items = _items(between)[1:]
    return not later_items or bool(
        all(len(item.split()) <= _MAX_WORDS_IN_AN_ITEM for item in later_items)
        and re.match(_ITEM_ENDS, after)
        and re.search(_LAST_ITEM_FOLLOWS, between.rpartition(" ,")[2] + after)
    )


def _items(tokens: str) -> list[str]:
    return re.split(" (?:,|and)(?= )", tokens)
