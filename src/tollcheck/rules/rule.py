"""What a rule is, and its kinds: one for each thing that a check can look at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing, Option, Terms
from tollcheck.messages.escaping import visible
from tollcheck.result import Finding

# A rule deducts once however often it fires, so these bound a result's size without touching its score.
MAX_FINDINGS_PER_RULE = 100
MAX_EVIDENCE_CHARS = 400

Subject = TypeVar("Subject")


@dataclass(frozen=True, kw_only=True)
class Rule:
    id: str
    name: str
    phrase: str
    """Completes the sentence "The listing contains …"."""
    severity: Severity
    severity_note: str = ""
    fires_on: str
    risk: str
    remedy: str
    example: dict[str, Any] | str = field(default_factory=dict)
    """Values, by pointer, that make a clean listing trip the rule. Prose, where it takes more than a listing."""
    stops_payment: bool = False
    """The guard refuses a selected option that breaks it, even where the answer is Safe."""
    fails_payment: Literal["option", "always"] | None = None
    """In a seller's own check: the option that breaks it, or every option, cannot be paid as the seller meant."""
    judges_scheme: bool = False
    """Behind a TLS proxy an honest 402 claims http://, so the guard holds only the requested URL to such a rule."""

    def finding(self, flaw: Flaw, spans: tuple[tuple[int, int], ...] = ()) -> Finding:
        evidence = visible(flaw.detail, MAX_EVIDENCE_CHARS)
        return Finding(self.id, flaw.severity or self.severity, self.name, flaw.pointer, evidence, self.remedy, spans)


class TextRule(Rule):
    """It has no check of its own: the text engine finds its hits, and `text_findings` places and weighs them."""


@dataclass(frozen=True, kw_only=True)
class FlawRule(Rule, Generic[Subject]):
    """Its check names places. Each subclass is a kind, which whoever holds that subject runs through the registry."""

    check: Callable[[Subject], Iterable[Flaw]]

    def findings(self, subject: Subject) -> Iterable[Finding]:
        return map(self.finding, islice(self.check(subject), MAX_FINDINGS_PER_RULE))


class ListingRule(FlawRule[Listing]):
    """Looks at a whole listing or 402."""


class PaymentRequiredRule(FlawRule[Listing]):
    """Looks at a 402 as a client gets it. A catalogue's row was rewritten on the way, and is left alone."""


class TermsRule(FlawRule[Terms]):
    """Looks at the payment options alone."""


class LivePair(NamedTuple):
    listed: Listing
    live: Listing
    selected: Sequence[Option] = ()
    """The options of `live` that a buyer is about to pay."""
    recipient_streak: int = 0
    """How many readings in a row have each named a new recipient."""
    is_listed_elsewhere: Callable[[str], bool] = lambda recipient: False
    """Whether another listing of the same host names a recipient."""


class LiveRule(FlawRule[LivePair]):
    """Looks at a listing and its live 402. Its pointers lead into the 402."""


class History(NamedTuple):
    listing: Listing
    new_recipients: Sequence[str]
    recipient_changed_at: str | None


class HistoryRule(FlawRule[History]):
    """Looks at a listing and what the catalog remembers of it."""
