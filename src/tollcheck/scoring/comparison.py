"""Weighs a 402 and its selected option, alone or against a stored listing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from tollcheck.listing.shapes import NO_TERMS, Listing, Terms
from tollcheck.result import Decision, Finding, Result, ScannedFrom
from tollcheck.rules.registry import RULES, SCHEME_RULE_IDS, rules_of, run_rules
from tollcheck.rules.rule import FlawRule, ListingRule, LivePair, LiveRule, Subject, TermsRule
from tollcheck.scoring.catalog_match import CatalogMatch, overrule_key, saying_overruled
from tollcheck.scoring.score import findings_in
from tollcheck.scoring.verdict import judge, rejudge


class Assessment(NamedTuple):
    result: Result
    faults: frozenset[str]
    """Rules that the selected option breaks. They stop a payment even where the answer is Safe."""


def weigh(live: Listing, selected: Listing, matches: Sequence[CatalogMatch], accepted: frozenset[str]) -> Assessment:
    """`selected` is `live` with only the selected options. Of several stored matches, the worst counts."""
    own = [one for one in findings_in(live) if one.rule not in SCHEME_RULE_IDS or one.pointer == live.url_pointer]
    own_faults = []
    if selected.options:
        own_faults = _faults(ListingRule, selected) + _faults(TermsRule, selected.terms)
    alone = judge(selected, ())

    def weighed(row: CatalogMatch | None) -> Assessment:
        overruled: dict[Finding, None] = {}

        def counts(found: Finding) -> bool:
            if row and row.overruled and overrule_key(live, found) in row.overruled:
                overruled[found] = None
            return found.rule not in accepted and found not in overruled

        findings, faults = list(filter(counts, own)), list(filter(counts, own_faults))
        if row:
            stored = [found for found in row.result.findings if found.rule not in SCHEME_RULE_IDS | accepted]
            findings += [*stored, *filter(counts, run_rules(LiveRule, LivePair(row.listing, live, selected.options)))]
            faults += [*_stored_faults(row, stored, selected), *filter(counts, _faults_against(row, selected))]
        scanned_from: ScannedFrom = "listing+live" if row else alone.scanned_from
        result = rejudge(alone, dict.fromkeys([*findings, *faults]), scanned_from=scanned_from)
        return Assessment(saying_overruled(result, overruled), frozenset(found.rule for found in faults))

    return max(map(weighed, _for_tool(matches, live.url or "")), key=_badness) if matches else weighed(None)


def findings_with_catalog(live: Listing, matches: Sequence[CatalogMatch]) -> tuple[Finding, ...]:
    """What the guard finds in a 402 before any option is selected."""
    return weigh(live, replace(live, terms=NO_TERMS), matches, frozenset()).result.findings


def _badness(weighed: Assessment) -> tuple[bool, bool, int, int]:
    """A fault is worse than a Review, which a person may still approve."""
    result = weighed.result
    return result.decision is Decision.DO_NOT_CONNECT, bool(weighed.faults), result.decision.rank, -result.trust_score


def _for_tool(matches: Sequence[CatalogMatch], url: str) -> Sequence[CatalogMatch]:
    """An MCP server's tools share its URL and differ in price. A fragment names the one that was called."""
    tool = unquote(url.partition("#")[2])
    if any(row.tool == tool for row in matches):
        return [row for row in matches if row.tool in (tool, None)]
    return matches


def _stored_faults(row: CatalogMatch, stored: list[Finding], selected: Listing) -> list[Finding]:
    paid = {option.recipient for option in selected.options}
    to_others = {option.pointer_to("payTo") for option in row.listing.options if option.recipient not in paid}
    # Only for kinds that cannot be run on the selected option: a stored finding may be about another.
    return [
        found
        for found in stored
        if (rule := RULES.get(found.rule)) and rule.stops_payment
        if not isinstance(rule, ListingRule | TermsRule | LiveRule) and found.pointer not in to_others
    ]


def _faults_against(row: CatalogMatch, selected: Listing) -> list[Finding]:
    # Compared alone, a dear option cannot hide behind a cheap one that the client will not take.
    pairs = (LivePair(row.listing, replace(selected, terms=Terms([one])), [one]) for one in selected.options)
    return [found for pair in pairs for found in _faults(LiveRule, pair)]


def _faults(kind: type[FlawRule[Subject]], subject: Subject) -> list[Finding]:
    return [found for rule in rules_of(kind) if rule.stops_payment for found in rule.findings(subject)]  # type: ignore[arg-type]
