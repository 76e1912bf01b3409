"""Weighs a 402 and its selected option, alone or against a stored listing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tollcheck.escaping import quoted
from tollcheck.listing.shapes import NO_TERMS, Flaw, Listing
from tollcheck.result import Decision, Finding, Result
from tollcheck.rules.departures import LIVE_PRICE_JUMP, LIVE_RECIPIENT_CHANGED, RECIPIENT_RECENTLY_CHANGED, compare
from tollcheck.rules.readability import UNUSABLE_TERMS
from tollcheck.rules.recipients import BURN_RECIPIENT, INVALID_RECIPIENT
from tollcheck.rules.transport import PLAIN_HTTP
from tollcheck.scoring.score import findings_in
from tollcheck.scoring.verdict import judge, rejudge

CatalogMatch = tuple[Listing, Result]
"""A catalog's row: the listing, and its result as the catalog now has it."""


class Assessment(NamedTuple):
    result: Result
    faults: frozenset[str]
    """Rules that the selected option breaks. They stop a payment even where the answer is Safe."""


def weigh(live: Listing, selected: Listing, matches: Sequence[CatalogMatch], accepted: frozenset[str]) -> Assessment:
    """`selected` is `live` with only the selected option. Of several stored matches, the worst counts."""
    # Behind a TLS proxy an honest 402 claims http://, yet the payment travels by the requested URL.
    own = [found for found in findings_in(live) if found.rule != PLAIN_HTTP.id or found.pointer == live.url_pointer]
    strict_rules = (INVALID_RECIPIENT, BURN_RECIPIENT, UNUSABLE_TERMS) if selected.options else ()
    own_faults = [found for rule in strict_rules for found in rule.findings_in(selected)]
    alone = judge(selected, ())

    def weighed(findings: list[Finding], faults: list[Finding], scanned_from: str) -> Assessment:
        counted = [found for found in dict.fromkeys([*own, *findings, *faults]) if found.rule not in accepted]
        result = rejudge(alone, counted, scanned_from=scanned_from)
        return Assessment(result, frozenset(found.rule for found in faults) - accepted)

    against_each = (
        weighed(_findings_against(row, live, selected), [*own_faults, *_faults_against(row, selected)], "listing+live")
        for row in matches
    )
    return max(against_each, key=_badness) if matches else weighed([], own_faults, alone.scanned_from)


def findings_with_catalog(live: Listing, matches: Sequence[CatalogMatch]) -> tuple[Finding, ...]:
    """What the guard finds in a 402 before any option is selected."""
    return weigh(live, replace(live, terms=NO_TERMS), matches, frozenset()).result.findings


def _badness(weighed: Assessment) -> tuple[bool, bool, int, int]:
    """A fault is worse than a Review, which a person may still approve."""
    result = weighed.result
    return result.decision is Decision.DO_NOT_CONNECT, bool(weighed.faults), result.decision.rank, -result.trust_score


def _findings_against(row: CatalogMatch, live: Listing, selected: Listing) -> list[Finding]:
    listed, result = row
    stored = [found for found in result.findings if found.rule != PLAIN_HTTP.id]
    changes = compare(listed, live)
    reported = {found.pointer for found in changes}
    strangers = [flaw for flaw in _unlisted_recipients(listed, selected) if flaw.pointer not in reported]
    return [*stored, *changes, *map(LIVE_RECIPIENT_CHANGED.finding, strangers)]


def _unlisted_recipients(listed: Listing, selected: Listing) -> Iterator[Flaw]:
    """The comparison looks only at networks that the listing names, and a thief can offer a new one."""
    named = {option.recipient for option in listed.options}
    for option in selected.options:
        if option.recipient not in named:
            detail = f"the live 402 pays {quoted(option.pay_to)}, which the listing names on no network"
            yield Flaw(option.pointer_to("payTo"), detail)


def _faults_against(row: CatalogMatch, selected: Listing) -> Iterator[Finding]:
    listed, result = row
    # Compared alone, a dear option cannot hide behind a cheap one that the client will not take.
    yield from (found for found in compare(listed, selected) if found.rule == LIVE_PRICE_JUMP.id)

    paid = {option.recipient for option in selected.options}
    to_others = {option.pointer_to("payTo") for option in listed.options if option.recipient not in paid}
    for found in result.findings:
        if found.rule == RECIPIENT_RECENTLY_CHANGED.id and found.pointer not in to_others:
            yield found
