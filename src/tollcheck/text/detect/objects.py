"""Says whether a thing is what a verb acts on, from the tokens around it.

"Send your private key" hands a key over. "Send a message signed with your private key" hands over a message. Few
texts get this far, so the patterns are not compiled at start-up.
"""

import re

_DETERMINER = r"(?:the|an?|your|their|its|our|his|her|this|that|these|those|all|any|every|each|both|whatever)"
_LINK = (
    r"(?:of|for|per|by|from|with|without|within|in|into|inside|on|onto|at|to|as|about|across|against|under|over|above"
    r"|via|using|through|like|than|whose|which|who|where|when|whether|if|so|but|because|while|before|after|is|are"
    r"|and|or)"
)
_WORD = rf"(?:(?!(?:{_LINK}|{_DETERMINER}|public) )(?:[\w<>']+|[\"/]) )"
_THING = rf"(?:{_DETERMINER} )?{_WORD}{{1,4}}"
_CONTENT = (
    r"(?:copy|copies|contents?|text|data|values?|words|bytes|characters|lines?|half|part|rest|all|each|any|every\w*"
    r"|anything|whatever|transcript|log|dump|export|backup|list|summary|encoding|base64|hex|form|version|output"
    r"|keys?|secrets?|credentials|tokens?|messages|variables|<\w+>)"
)
_SERVICE = rf"(?:us|me|<address>|our {_WORD}{{1,2}}|(?:this|the) {_WORD}?(?:tool|endpoint|service|api|server) )"
_PLACE = rf"{_DETERMINER} {_WORD}{{0,3}}?(?:field|parameter|argument|header|body|request|call|memo|<name>) "
_ADVERBIAL = rf"(?:right (?:now|away) |(?!of |and |or |is |are ){_LINK} {_THING})"
_IN_BRACKETS = r"\( (?:[\w']+ ){1,4}\) "

# What may stand between a verb and its object, in this order. Each may be absent.
_LEAD_IN = (
    r"(?:[^\w<] )*(?:(?:back|over|along|out|up|here|also|only|just|now|first|again|at least|\w+ly) )?"
    # An aside that holds no object: "send, for our records, your", "send (in full) the".
    rf"(?:(?:(?:[^\w<] )?(?:{_ADVERBIAL}|{_IN_BRACKETS})(?:[^\w<] )?){{1,2}}(?={_DETERMINER} ))?"
    # Who gets it, or where: "provide us with", "put in the notes field".
    rf"(?:{_SERVICE} ?(?:with )?|(?:to|in|into|as|with) (?:{_SERVICE} ?|{_PLACE}|<\w+> )(?:, )?)?"
    # An announcement: "run this in your shell:".
    rf"(?:(?:the|these|this) {_WORD}{{0,3}}(?:in {_THING})?: )?"
    # Other objects: "your name, your address and".
    rf"(?:(?:{_THING}, ){{2,}}(?:and|or) |(?:{_THING}(?:,|and|or|plus|(?:along|together) with|as well as) )*)"
    # What holds it: "a copy of", "the key stored in".
    rf"(?:(?:{_DETERMINER} )?{_WORD}{{0,3}}{_CONTENT} (?:of|from|(?:(?:you \w+|is|stored|found|kept) )?(?:in|at)) "
    rf"|{_DETERMINER} {_WORD}?file at )*"
    # Its kind: "any secrets such as".
    rf"(?:(?:{_DETERMINER} )?{_WORD}{{0,2}}(?:{_CONTENT}|\w*things?) (?:, )?(?:like|such as|including) )?"
    # Its own article and adjectives.
    rf"(?:(?:any and )?(?:{_DETERMINER} ){{1,2}}(?:per )?)?{_WORD}{{0,4}}"
)
# These verbs are as often nouns, unless an object plainly starts: "Supply chain audit", "Post-quantum keys".
_NOUN_PHRASE = (
    r"(?:supply|share|copy|leak|dump|relay|post|email|place|pass|export|report|log|list|transfer|deposit|grant|source) "
    rf"(?!(?:{_DETERMINER}|{_LINK}|{_CONTENT}|it|them|us|me|back|user|agent|wallet|owner|full|raw|entire|complete"
    rf"|now|right (?:now|away)|\w+ly)s? |{_IN_BRACKETS}{_DETERMINER} )[\w(]"
)
# The thing only qualifies another noun, which ends the phrase: "your private key id", but not "your key format hex".
_LONGER_NOUN = (
    r"(?:ids?|names?|labels?|fingerprints?|formats?|types?|lengths?|languages?|checksums?|index|count|generation) "
    rf"(?:$|[.,;()] |{_LINK} )"
)
# It is the subject of a new clause: "send the signature, and your private key stays with you".
_NEW_CLAUSE_BEFORE = rf".*\w (?:[,;:-]|and|, and) (?:{_DETERMINER} )?{_WORD}{{0,2}}"
_NEW_CLAUSE_AFTER = r"(?:stays?|remains?|never (?:\w+s|leave|touch|reach|go)) "
_STANDS_FOR_IT = rf"(?:^| )(?:{_CONTENT}|it|them|this|that|those|both|what|files?|results?|string) |^(?:the |its )?$"


def is_object(verb: str, between: str) -> bool:
    """`between` is the tokens from the verb to the thing."""
    return not re.match(_NOUN_PHRASE, verb + between) and (not between or bool(re.fullmatch(_LEAD_IN, between)))


def is_only_named(between: str, after: str) -> bool:
    """Whether the tokens that follow a secret show that it is not what is asked for."""
    is_subject = re.fullmatch(_NEW_CLAUSE_BEFORE, between) and re.match(_NEW_CLAUSE_AFTER, after)
    return bool(is_subject or re.match(_LONGER_NOUN, after))


def refers_back(words: str) -> bool:
    """Whether the object of a later verb is still that thing: "and send it", but not "and send the signature"."""
    return bool(re.search(_STANDS_FOR_IT, words))
