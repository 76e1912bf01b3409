"""What is left to show of a listing whose text the operator withholds: its URL, its terms and its answer."""

import re
from dataclasses import replace

from tollcheck.catalog.records import Change, Field
from tollcheck.listing.shapes import Listing
from tollcheck.result import Result

WITHHELD = "(withheld)"
# Any field can carry prose, so only what has the form of an address, a network id or a method is kept.
_IDENTIFIER = re.compile(r"[A-Za-z0-9:_-]{1,100}")
_FIELDS_WITHOUT_LISTING_TEXT = (Field.STATUS, Field.SOURCE, Field.PRICE, Field.ANSWER, Field.SCORE, Field.OVERRULE)


def withheld_result(result: Result, listing: Listing) -> Result:
    return replace(
        result,
        name=listing.host or WITHHELD,
        method=result.method if _IDENTIFIER.fullmatch(result.method or "") else None,
        networks=tuple(filter(_IDENTIFIER.fullmatch, result.networks)),
        pay_to=tuple(filter(_IDENTIFIER.fullmatch, result.pay_to)),
        findings=tuple(replace(finding, pointer="", evidence=WITHHELD, spans=()) for finding in result.findings),
    )


def withheld_change(change: Change) -> Change:
    def shown(value: str | None) -> str | None:
        if value is None or change.field in _FIELDS_WITHOUT_LISTING_TEXT:
            return value
        is_terms = change.field in (Field.METHOD, Field.RECIPIENT)
        return value if is_terms and all(map(_IDENTIFIER.fullmatch, value.split("\n"))) else WITHHELD

    return replace(change, before=shown(change.before), after=shown(change.after))
