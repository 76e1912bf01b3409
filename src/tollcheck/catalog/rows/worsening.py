"""Whether a row became a greater risk, and by which findings."""

from tollcheck.catalog.records import Field
from tollcheck.catalog.rows.history import Difference
from tollcheck.catalog.rows.row import RowSnapshot
from tollcheck.listing.severity import Severity
from tollcheck.result import MAX_TOP_FINDINGS, Decision, Finding
from tollcheck.rules.changes.past import RECIPIENT_RECENTLY_CHANGED


def with_worsening(news: list[Difference], past: RowSnapshot | None, present: RowSnapshot) -> list[Difference]:
    """Marks one difference at most, so that a feed tells each event once."""
    if not news:
        return news
    fields = [difference.field for difference in news]
    was = past.result if past else None
    now = present.result
    gained = _gained(was.findings if was else (), now.findings, Field.RECIPIENT in fields)
    weighty = {one.rule for one in gained if one.severity.deduction >= Severity.MEDIUM.deduction}

    if was and now.decision.rank > was.decision.rank:
        field = Field.ANSWER
    elif Field.STATUS in fields and not present.delisted and now.decision is not Decision.SAFE:
        field, gained = Field.STATUS, _gained((), now.findings, False)
    elif RECIPIENT_RECENTLY_CHANGED.id in weighty:
        field = Field.RECIPIENT if Field.RECIPIENT in fields else fields[-1]
    elif was and weighty and now.decision is was.decision and now.trust_score <= was.trust_score:
        field = fields[-1]  # The score, unless that had no room to fall.
    else:
        return news
    place = fields.index(field)
    return [*news[:place], news[place]._replace(worsened=True, findings=gained), *news[place + 1 :]]


def _gained(before: tuple[Finding, ...], after: tuple[Finding, ...], recipient_changed: bool) -> tuple[Finding, ...]:
    """The worst finding of each rule that now deducts more, and a further new recipient. Both come worst first."""
    deducted = {finding.rule: finding.severity.deduction for finding in reversed(before)}
    gained: dict[str, Finding] = {}
    for finding in after:
        is_further_recipient = (
            recipient_changed and finding.rule == RECIPIENT_RECENTLY_CHANGED.id and finding not in before
        )
        if finding.severity.deduction > deducted.get(finding.rule, 0) or (is_further_recipient and finding.pointer):
            gained.setdefault(finding.rule, finding)
    return tuple(gained.values())[:MAX_TOP_FINDINGS]
