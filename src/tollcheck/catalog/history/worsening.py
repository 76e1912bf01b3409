"""Whether a row became a greater risk, and by which findings."""

from tollcheck.catalog.history.differences import ARRIVAL, Difference
from tollcheck.catalog.records import Field
from tollcheck.catalog.rows.row import RowSnapshot
from tollcheck.listing.severity import Severity
from tollcheck.result import MAX_TOP_FINDINGS, Decision, Finding, Result
from tollcheck.rules.changes.past import RECIPIENT_RECENTLY_CHANGED
from tollcheck.rules.neighbours import IMPOSTOR_RULE_IDS

# To mend one of these, a seller has to change its recipient.
_FAULTS_OF_A_RECIPIENT = {"invalid-recipient", "burn-recipient", "multiple-recipients", "look-alike-recipient"}


def with_worsening(
    news: list[Difference], past: RowSnapshot | None, present: RowSnapshot, *, is_restored: bool = False
) -> list[Difference]:
    """Marks one difference at most, so that a feed tells each event once.

    `is_restored` says that the listing is back with the recipients that it had before they began to change.
    """
    if not news:
        return news
    fields = [difference.field for difference in news]
    was, now = past.result if past else None, present.result
    gained = _gained(was.findings if was else (), now.findings, Field.RECIPIENT in fields)
    weighty = {one.rule for one in gained if one.severity.deduction >= Severity.MEDIUM.deduction}
    worse_terms = [place for place, difference in enumerate(news) if difference.worsened]
    arrives_as_impostor = ARRIVAL in news and not weighty.isdisjoint(IMPOSTOR_RULE_IDS)

    if was and now.decision.rank > was.decision.rank:
        place = fields.index(Field.ANSWER)
    elif Field.STATUS in fields and not present.delisted and (now.decision is not Decision.SAFE or arrives_as_impostor):
        place, gained = fields.index(Field.STATUS), _gained((), now.findings, False)
    elif worse_terms:
        place = worse_terms[0]
    elif was is None or _is_repaired(was, now, weighty, is_restored):
        return news
    elif RECIPIENT_RECENTLY_CHANGED.id in weighty:
        place = fields.index(Field.RECIPIENT) if Field.RECIPIENT in fields else len(news) - 1
    elif weighty and now.trust_score <= was.trust_score:
        place = len(news) - 1  # The score, unless that had no room to fall.
    else:
        return news
    return [
        one._replace(worsened=its == place, findings=gained if its == place else ()) for its, one in enumerate(news)
    ]


def _is_repaired(was: Result, now: Result, weighty: set[str], is_restored: bool) -> bool:
    """Its answer got better, or all that it gained is the watch on a recipient that it has put right."""
    mended = {finding.rule for finding in was.findings} - {finding.rule for finding in now.findings}
    is_put_right = is_restored or not mended.isdisjoint(_FAULTS_OF_A_RECIPIENT)
    return now.decision.rank < was.decision.rank or (is_put_right and weighty <= {RECIPIENT_RECENTLY_CHANGED.id})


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
