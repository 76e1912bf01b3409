"""What an operator does when a seller writes in."""

from collections.abc import Collection

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import all_findings, finding_key, part_digest
from tollcheck.catalog.rows.editing import edit_rows
from tollcheck.catalog.rows.row import Overrule
from tollcheck.db.store import Store
from tollcheck.errors import UserError
from tollcheck.escaping import quoted


class ModerationError(UserError):
    """Nothing was changed. The message says why."""


def overrule_finding(store: Store, listing_id: str, rule: str, reason: str, pointers: Collection[str] = ()) -> None:
    """`pointers` choose among the places where a rule fired. They may be left out where there is only one."""
    if not reason.strip():
        raise ModerationError("an overrule needs a reason, which is shown to the public")
    with edit_rows(store, [listing_id], Cause.OVERRULE) as edit:
        row = edit.rows[listing_id]
        findings = all_findings(row)
        of_rule = [finding for finding in findings if finding.rule == rule]
        if not of_rule:
            rules = ", ".join(sorted({finding.rule for finding in findings})) or "none"
            raise ModerationError(f"the listing has no {quoted(rule)} finding; it has {rules}")
        places = dict.fromkeys(finding.pointer for finding in of_rule)
        if not places.keys() >= set(pointers) or (not pointers and len(places) > 1):
            raise ModerationError(f"{rule} fires at {', '.join(map(quoted, places))}; choose with --pointer")
        # The worst comes last, and so is the one that is kept where two share a place.
        for finding in sorted(of_rule, key=lambda finding: finding.severity.deduction):
            if finding.pointer in pointers or not pointers:
                key, is_live = finding_key(finding), finding.seen_at is not None
                part = part_digest(row, rule, finding.pointer, is_live)
                row.overrules[key] = Overrule(
                    key, rule, finding.pointer, is_live, str(finding.severity), part, reason.strip(), edit.now
                )


def undo_overrule(store: Store, listing_id: str, rule: str, pointers: Collection[str] = ()) -> None:
    with edit_rows(store, [listing_id], Cause.OVERRULE) as edit:
        overrules = edit.rows[listing_id].overrules
        keys = [key for key, one in overrules.items() if one.rule == rule and (one.pointer in pointers or not pointers)]
        if not keys:
            raise ModerationError(f"no such {quoted(rule)} finding of the listing is overruled")
        for key in keys:
            del overrules[key]


def set_withheld(store: Store, listing_ids: Collection[str], *, withheld: bool) -> None:
    with edit_rows(store, listing_ids, Cause.OVERRULE) as edit:
        for row in edit.rows.values():
            row.withheld = withheld
