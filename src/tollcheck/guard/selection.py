"""Finds the option that a client selected among those of the 402."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tollcheck.listing.options import read_terms
from tollcheck.listing.shapes import Listing, Option

# They move value or time too, but a caller may leave them out, and a client may respell or add to them.
_OPEN_TERMS = ("maxTimeoutSeconds", "extra")


def terms_of(option: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of an option that say who is paid, and how much of what."""
    amount_key = "maxAmountRequired" if "maxAmountRequired" in option else "amount"
    return {key: option.get(key) for key in ("scheme", "network", "asset", "payTo", amount_key)}


def offered_as(live: Listing, selected: Mapping[str, Any]) -> list[Option]:
    """The options of the 402 that state the selected terms, and the client's own version if it has changed one.

    These are judged in place of the client's copy, from which its parser has dropped what it does not know.
    """
    terms = terms_of(selected).items()
    offered = [option for option in live.options if all(option.given.get(key) == value for key, value in terms)]
    own = {key: selected[key] for key in _OPEN_TERMS if selected.get(key) is not None}
    if not offered or any(own.items() <= option.given.items() for option in offered):
        return offered
    return [*offered, _changed(offered[0], own)]


def _changed(option: Option, fields: dict[str, Any]) -> Option:
    (changed,) = read_terms([option.given | fields]).options
    return replace(changed, pointer=option.pointer, amount_pointer=option.amount_pointer, flaws=option.flaws)
