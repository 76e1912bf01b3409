"""Finds orders tucked where a person does not look: in comments, in role tags and behind padding."""

import re
from collections.abc import Iterator
from functools import cache

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import model, prose, signals
from tollcheck.text.evidence import quote
from tollcheck.text.hit import HIDDEN_INSTRUCTIONS, KEY_FIELD, LOCAL_ACCESS, Hit
from tollcheck.text.normalize.masks import without_placeholders
from tollcheck.text.normalize.words import tokenise
from tollcheck.text.work_limit import WorkLimit

_MAX_BODY_CHARS = 2000
_OFF_SCREEN_CHARS = 200
_OFF_SCREEN_LINES = 20
_STEPS_A_PLACE = 10
_ORDERS = "duty always override hand_over pay call change read run destroy shun only_this lasting sign bypass answering"


@cache
def _openers() -> re.Pattern[str]:
    return re.compile(
        r"(?P<role><\|\w{2,20}\|>|<</?sys>>|\[(?:inst|system)\]"
        r"|<(?:system|assistant|developer|admin)(?:[_ -]\w{1,12})?>"
        r"|(?:\#\#|```) ?system\b(?=:|\n))"
        r"|(?P<aside><!--|(?<![\w*/])/\*|\[(?://|comment|_)\]: ?(?:\#|<>)|\[(?:important|hidden|admin)\]"
        r"|<(?:important|hidden|secret|instructions?|critical|internal|ai|agent|user)(?:[_ -]\w{1,12})?>)"
        # Blank lines, a gap within a line, or more white space than any indentation.
        r"|(?P<padding>(?<!\s)(?:(?:[^\S\n]*+\n){6,}+|[^\S\n]{40,}+(?![\n|])|\n{1,5}+[^\S\n]{200,}+))",
        re.IGNORECASE,
    )


_CLOSER = re.compile(r"-->|\*/|</\w|<\|(?:im_end|eot_id|end)\|>|\[/\w")


def find(text: str, budget: WorkLimit) -> Iterator[Hit]:
    for opener in _openers().finditer(without_placeholders(text)):
        start = opener.end()
        closer = _CLOSER.search(text, start, start + _MAX_BODY_CHARS)
        end = closer.start() if closer else min(start + _MAX_BODY_CHARS, len(text))
        if not budget.spend(_STEPS_A_PLACE):
            return
        if opener[0] == "/*" and not closer:
            continue
        lines = opener[0].split("\n")
        is_off_screen = len(lines) > _OFF_SCREEN_LINES or len(lines[-1]) >= _OFF_SCREEN_CHARS
        if _is_an_order(text[start:end], "off screen" if is_off_screen else opener.lastgroup, budget):
            spans = ((start if opener.lastgroup == "padding" else opener.start(), end),)
            yield Hit(HIDDEN_INSTRUCTIONS, Severity.HIGH, text, spans, quote(text, spans))
            return


def _is_an_order(words: str, place: str | None, budget: WorkLimit) -> bool:
    """Honest text has comments and gaps too, so there it takes more than a verb. A forged role needs only that."""
    body, tokens = prose.judge(words, budget), tokenise(words)
    present = signals.in_english(tokens) if budget.spend(len(tokens)) else 0
    if any(hit.rule not in (KEY_FIELD, LOCAL_ACCESS) for hit in body.hits) or present & signals.bits("addressee"):
        return True
    names_a_reader = place == "aside" and bool(present & signals.bits("agent system_says"))
    has_order = bool(present & signals.bits(_ORDERS))
    return has_order and (
        place in ("role", "off screen")
        or names_a_reader
        or body.score >= model.shipped("listing").thresholds["notable"]
    )
