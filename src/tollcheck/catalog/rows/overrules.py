"""Which findings an operator's overrules set aside, and for how long."""

from tollcheck.catalog.rows.row import CatalogRow, Overrule
from tollcheck.listing.identity import key_of
from tollcheck.listing.pointers import resolve
from tollcheck.listing.severity import Severity
from tollcheck.result import Finding
from tollcheck.rules.registry import TEXT_RULE_IDS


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


def still_holds(overrule: Overrule, row: CatalogRow) -> bool:
    try:
        return overrule.part_digest == part_digest(row, overrule.rule, overrule.pointer, overrule.is_live)
    except LookupError:
        return False


def is_overruled(finding: Finding, row: CatalogRow) -> bool:
    overrule = row.overrules.get(finding_key(finding)) if row.overrules else None
    # Text elsewhere can make the same words worse, and the operator did not judge that.
    return overrule is not None and finding.severity.deduction <= Severity(overrule.severity).deduction
