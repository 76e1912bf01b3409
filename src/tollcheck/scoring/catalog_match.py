"""A catalog's row as the guard needs it, in memory and as a site publishes it. It imports no database library."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from tollcheck.listing.identity import key_of
from tollcheck.listing.pointers import resolve
from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.listing.shapes import Listing, Option
from tollcheck.result import Finding, Result
from tollcheck.rules.registry import RULES, TEXT_RULE_IDS
from tollcheck.rules.rule import LiveRule

# Any field can carry prose, which a withheld row may not show.
_IDENTIFIER = re.compile(r"[\w:./=+-]{1,200}", re.ASCII)


class CatalogMatch(NamedTuple):
    listing: Listing
    result: Result
    """As the catalog now has it."""
    overruled: frozenset[str] = frozenset()
    """The `overrule_key` of each finding that the operator overruled."""

    @property
    def tool(self) -> str | None:
        """Coinbase names a paid MCP tool in the fragment."""
        _, mark, fragment = (self.listing.url or "").rpartition("#")
        return self.listing.tool_name or (unquote(fragment) if mark else None)

    def published(self) -> dict[str, Any]:
        """Of the listing, only the terms that a 402 is compared with."""
        return {
            "result": self.result.to_dict(),
            "tool": _identifier(self.tool),
            "accepts": list(map(_published_terms, self.listing.options)),
            "overruled": sorted(self.overruled),
        }

    @classmethod
    def from_published(cls, row: dict[str, Any]) -> "CatalogMatch":
        result = Result.from_dict(row["result"])
        item = {"resource": result.endpoint_url, "toolName": row["tool"], "accepts": row["accepts"]}
        return cls(read_listing(raw_item(item)), result, frozenset(row["overruled"]))


def overrule_key(subject: Listing, finding: Finding) -> str:
    """The same for the same finding on the same value, wherever it stands in a listing or a 402."""
    value: object = None
    if finding.rule in TEXT_RULE_IDS:
        # Evidence is only an excerpt.
        value = _text_at(subject, finding)
    elif not finding.pointer.endswith(("/resource", "/url")):
        within = (one for one in subject.options if f"{finding.pointer}/".startswith(f"{one.pointer}/"))
        value = [(one.network.id, one.recipient, one.asset, str(one.amount)) for one in within]
    # A live finding's evidence also tells of earlier readings.
    evidence = None if isinstance(RULES.get(finding.rule), LiveRule) else finding.evidence.lower()
    return key_of(finding.rule, finding.severity, value, evidence)


def saying_overruled(result: Result, overruled: Iterable[Finding]) -> Result:
    """The reason stays one sentence with no listing text, and never claims that nothing was found."""
    names = [finding.name for finding in overruled]
    if not names:
        return result
    findings = "a finding" if len(names) == 1 else f"{len(names)} findings"
    clause = f"catalog's operator overruled {findings} ({', '.join(dict.fromkeys(names))})"
    if result.trust_score == 100:
        return replace(result, decision_reason=f"The {clause}, and no other counts against the listing.")
    return replace(result, decision_reason=f"{result.decision_reason.removesuffix('.')}; the {clause}.")


def _text_at(subject: Listing, finding: Finding) -> object:
    if finding.evidence.startswith("in the key: "):
        return finding.pointer.rpartition("/")[2]
    try:
        return resolve(subject.item, finding.pointer)
    except LookupError:
        return finding.pointer


def _published_terms(option: Option) -> dict[str, Any]:
    issuer = _identifier(option.extra.get("issuer"))
    return {
        "scheme": _identifier(option.scheme),
        "network": _identifier(option.network.id),
        "asset": _identifier(option.asset),
        "payTo": _identifier(option.pay_to),
        "amount": None if option.amount is None else format(option.amount, "f"),
        "extra": {"issuer": issuer} if issuer else {},
    }


def _identifier(value: object) -> str | None:
    return value if isinstance(value, str) and _IDENTIFIER.fullmatch(value) else None
