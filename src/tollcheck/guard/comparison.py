"""Weighs a 402 and its selected option, alone or against a stored listing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tollcheck.listing.shapes import NO_TERMS, Listing
from tollcheck.result import Decision, Finding, Result, ScannedFrom
from tollcheck.rules.registry import RULES, SCHEME_RULE_IDS, run_rules
from tollcheck.rules.rule import ListingRule, LivePair, LiveRule, TermsRule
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
    own = [one for one in findings_in(live) if one.rule not in SCHEME_RULE_IDS or one.pointer == live.url_pointer]
    own_faults = []
    if selected.options:
        own_faults = _faults(run_rules(ListingRule, selected) + run_rules(TermsRule, selected.terms))
    alone = judge(selected, ())

    def weighed(findings: list[Finding], faults: list[Finding], scanned_from: ScannedFrom) -> Assessment:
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
    stored = [found for found in result.findings if found.rule not in SCHEME_RULE_IDS]
    return stored + run_rules(LiveRule, LivePair(listed, live, selected.options))


def _faults_against(row: CatalogMatch, selected: Listing) -> list[Finding]:
    listed, result = row
    paid = {option.recipient for option in selected.options}
    to_others = {option.pointer_to("payTo") for option in listed.options if option.recipient not in paid}
    # Only for kinds that cannot be run on the selected option: a stored finding may be about another.
    stored = [
        found
        for found in result.findings
        if not isinstance(RULES.get(found.rule), ListingRule | TermsRule | LiveRule) and found.pointer not in to_others
    ]
    # Compared alone, a dear option cannot hide behind a cheap one that the client will not take.
    return _faults(run_rules(LiveRule, LivePair(listed, selected, selected.options)) + stored)


def _faults(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.rule in RULES and RULES[found.rule].stops_payment]
