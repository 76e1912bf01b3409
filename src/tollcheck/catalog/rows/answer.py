"""The one place where a row's answer is put together.

It is the deciding source's findings, plus those of its history, neighbours and live 402, less the overrules.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from tollcheck.catalog.rows.row import CatalogRow, Overrule, RecipientWatch
from tollcheck.db.store import timestamp
from tollcheck.listing.identity import key_of
from tollcheck.listing.pointers import resolve
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing
from tollcheck.result import Finding, LiveCheck, Result
from tollcheck.result.live_state import LiveState
from tollcheck.rules.changes.past import RECIPIENT_WATCH, gained_recipients
from tollcheck.rules.neighbours.neighbourhood import NeighbourRule
from tollcheck.rules.registry import RULES, TEXT_RULE_IDS, run_rules
from tollcheck.rules.rule import History, HistoryRule, LivePair, LiveRule
from tollcheck.rules.text_findings import live_text_findings
from tollcheck.scoring.catalog_match import saying_overruled
from tollcheck.scoring.score import findings_in
from tollcheck.scoring.verdict import judge

ListedElsewhere = Callable[[CatalogRow, str], bool]
"""Whether another listing of the row's host names this recipient."""


def watch_cutoff(now: str) -> str:
    """A recipient that changed at this time or earlier is no longer a finding."""
    return timestamp(datetime.fromisoformat(now) - RECIPIENT_WATCH)


def recipients_of(listing: Listing) -> list[list[str]]:
    pairs = {(option.network.id, option.recipient) for option in listing.options if option.recipient}
    return sorted(map(list, pairs))


def compose(row: CatalogRow, now: str, listed_elsewhere: ListedElsewhere) -> Result:
    """Also brings the row up to date: its recipients, its live state and the overrules that still hold."""
    _watch_recipients(row, now)
    findings = all_findings(row, listed_elsewhere)
    if row.reading and row.reading.state in (LiveState.MATCHED, LiveState.DIFFERS):
        differs = any(finding.seen_at for finding in findings)
        row.reading = row.reading._replace(state=str(LiveState.DIFFERS if differs else LiveState.MATCHED))
    row.overrules = {key: one for key, one in row.overrules.items() if _still_holds(one, row)}
    standing = [finding for finding in findings if not is_overruled(finding, row)]
    reading = row.reading
    live_check = reading and LiveCheck(LiveState(reading.state), reading.status, reading.checked_at, reading.cause)
    overruled = [finding for finding in findings if is_overruled(finding, row)]
    result = saying_overruled(judge(row.entry.listing, standing, live_check), overruled)
    return replace(result, scanned_from="listing+live") if reading and reading.packed_terms else result


def all_findings(row: CatalogRow, listed_elsewhere: ListedElsewhere = lambda row, recipient: False) -> list[Finding]:
    """Overruled ones too."""
    entry = row.entry
    findings = row.scored[1] if row.scored and row.scored[0] == entry.digest else findings_in(entry.listing)
    history = History(entry.listing, row.watch.new, row.watch.changed_at)
    findings = [*findings, *run_rules(HistoryRule, history), *_marked(row)]
    if row.reading and (live := row.live_402()):
        pair = LivePair(entry.listing, live, (), row.reading.recipient_streak, partial(listed_elsewhere, row))
        seen = [*run_rules(LiveRule, pair), *live_text_findings(live)]
        findings += [replace(finding, seen_at=row.reading.terms_at) for finding in seen]
    return findings


def findings_of_listing(result: Result) -> list[Finding]:
    """Those of a stored result that its listing gives by itself."""
    remembered = (HistoryRule, NeighbourRule)
    return [one for one in result.findings if not one.seen_at and not isinstance(RULES[one.rule], remembered)]


def _marked(row: CatalogRow) -> Iterator[Finding]:
    for rule, severity, pointer, evidence, _ in row.marks:
        # Marks are renewed only after a changed listing is stored, and a later release may drop a rule.
        with suppress(LookupError):
            resolve(row.entry.listing.item, pointer)
            yield RULES[rule].finding(Flaw(pointer, evidence, Severity(severity)))


def _watch_recipients(row: CatalogRow, now: str) -> None:
    if row.watch.changed_at and row.watch.changed_at <= watch_cutoff(now):
        row.watch = RecipientWatch()
    named = recipients_of(row.entry.listing)
    # New rules may spell the same listing's addresses in another way.
    is_edited = row.past is None or row.past.entry.digest != row.entry.digest
    if row.recipients and is_edited and (new := gained_recipients(row.recipients, named)):
        still_named = {address for _, address in named}.intersection(row.watch.new)
        row.watch = RecipientWatch(now, sorted(new | still_named), row.watch.settled or row.recipients)
    # A listing that names nobody for a while may not come back with a stranger unseen.
    row.recipients = named or row.recipients


def finding_key(finding: Finding) -> str:
    return key_of(finding.rule, finding.pointer, finding.seen_at is not None)


def part_digest(row: CatalogRow, rule: str, pointer: str, is_live: bool) -> str:
    """Of the part that a finding is about. Raises LookupError once that part is gone."""
    listing = row.live_402() if is_live else row.entry.listing
    if listing is None:
        raise LookupError(pointer)
    part = resolve(listing.item, pointer) if pointer or is_live else row.entry.digest
    if rule in TEXT_RULE_IDS or not pointer.startswith(listing.terms.pointer or "/accepts"):
        return key_of(part)
    # An amount or an address means nothing apart from its network, its token and the other options.
    options = [*listing.options, *(row.entry.listing.options if is_live else ())]
    return key_of(part, [(one.network.id, one.recipient, one.asset, str(one.amount)) for one in options])


def keep_overrules(row: CatalogRow, old_digest: str, new_digest: str) -> None:
    """Those about the listing as a whole, when only its layout has changed."""
    for key, overrule in row.overrules.items():
        if overrule.part_digest == key_of(old_digest):
            row.overrules[key] = overrule._replace(part_digest=key_of(new_digest))


def _still_holds(overrule: Overrule, row: CatalogRow) -> bool:
    try:
        return overrule.part_digest == part_digest(row, overrule.rule, overrule.pointer, overrule.is_live)
    except LookupError:
        return False


def is_overruled(finding: Finding, row: CatalogRow) -> bool:
    overrule = row.overrules.get(finding_key(finding)) if row.overrules else None
    # Text elsewhere can make the same words worse, and the operator did not judge that.
    return overrule is not None and finding.severity.deduction <= Severity(overrule.severity).deduction
