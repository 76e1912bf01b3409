"""What can be told from the 402, the catalog's rows and the policy, without the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from tollcheck.chains.dollars import NOTHING
from tollcheck.chains.tokens import format_usd
from tollcheck.guard.decision.objections import Code, Objection
from tollcheck.guard.options import cost_usd
from tollcheck.guard.policy import Policy
from tollcheck.guard.signed.evm import asks_for_approval
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Listing, Option, Terms
from tollcheck.result import Decision, Result
from tollcheck.rules.payment.prices import EXPENSIVE_OPTION
from tollcheck.rules.rule import MAX_FINDINGS_PER_RULE
from tollcheck.scoring.catalog_match import CatalogMatch
from tollcheck.scoring.comparison import weigh
from tollcheck.scoring.verdict import rejudge

TOKEN_APPROVAL = Objection(
    Code.TOKEN_APPROVAL,
    'It would approve the token for more than the payment. To allow that, set approvals = "warn".',
)
_RULES_WITH_AN_OLD_VALUE = (EXPENSIVE_OPTION.id, "live-recipient-changed")
_TO_ACCEPT = "If you trust this seller, list those rules for its host in accept."


@dataclass(frozen=True, slots=True)
class Assessment:
    result: Result
    objections: tuple[Objection, ...]
    selected: Sequence[Option] = ()
    accepted_rules: frozenset[str] = frozenset()
    chained_usd: Decimal = NOTHING
    """Signed for already, by payments whose redirects led to this one."""
    may_approve_token: bool = False
    cost_usd: Decimal | None = None

    def at_cost(self, usd: Decimal | None) -> "Assessment":
        result = replace(self.result, price_usd=None if usd is None else format_usd(usd))
        return replace(self, cost_usd=usd, result=result)


def assess(
    policy: Policy,
    live: Listing,
    selected: Sequence[Option],
    matches: Sequence[CatalogMatch],
    *,
    also_accepted: frozenset[str] = frozenset(),
    chained_usd: Decimal = NOTHING,
    shows_payload: bool = False,
) -> Assessment:
    """`live` is the 402, read for the URL really requested, and `matches` are the catalog's rows for that URL."""
    accepted = policy.accepted_at(live.url or "") | also_accepted
    # An agent reads the output example like the rest, so here it has full weight.
    live = replace(live, example_pointers=[])
    result, faults = weigh(live, replace(live, terms=Terms(selected)), matches, accepted)
    result = _with_selected_expensive_option(result, live, selected)
    may_approve = live.offer is not None and any(asks_for_approval(live.offer.fields, one) for one in selected)

    objections = [*_answer_objections(result, faults), *_policy_objections(policy, live, selected, matches)]
    if may_approve and not shows_payload and policy.approvals == "refuse":
        objections.append(TOKEN_APPROVAL)
    assessment = Assessment(result, tuple(objections), selected, accepted, chained_usd, may_approve)
    return assessment.at_cost(cost_usd(selected))


def answer_in_words(result: Result) -> str:
    rules = ", ".join(found.rule for found in result.top_findings if found.severity is not Severity.INFO)
    return f"{result.answer}{f' ({rules})' if rules else ''}. {result.decision_reason}"


def _with_selected_expensive_option(result: Result, live: Listing, selected: Sequence[Option]) -> Result:
    """In a listing it is only a trap. Once the client has chosen it, it is a Review."""
    reported = [found for found in result.findings if found.rule == EXPENSIVE_OPTION.id]
    if not reported:
        return result
    pointers = {option.amount_pointer for option in selected}
    flaws = (flaw for flaw in EXPENSIVE_OPTION.check(live.terms) if flaw.pointer in pointers)
    # One that is not reported was overruled, unless the seller hid it behind more findings than a result keeps.
    is_full = len(reported) >= MAX_FINDINGS_PER_RULE
    chosen = next((found for found in map(EXPENSIVE_OPTION.finding, flaws) if is_full or found in reported), None)
    if chosen is None:
        return result
    others = [found for found in result.findings if found != chosen]
    return rejudge(result, [replace(chosen, severity=Severity.HIGH), *others])


def _answer_objections(result: Result, faults: frozenset[str]) -> Iterator[Objection]:
    if result.decision is Decision.DO_NOT_CONNECT:
        yield Objection(Code.DO_NOT_CONNECT, f"{answer_in_words(result)} {_TO_ACCEPT}")
    elif result.decision is Decision.REVIEW:
        changes = [found.evidence for found in result.findings if found.rule in _RULES_WITH_AN_OLD_VALUE]
        yield Objection(Code.REVIEW, answer_in_words(result), "; ".join(changes[:3]))
    if faults:
        rules = ", ".join(sorted(faults))
        yield Objection(Code.BAD_OPTION, f"The selected option breaks these rules: {rules}. {_TO_ACCEPT}")


def _policy_objections(
    policy: Policy, live: Listing, selected: Sequence[Option], matches: Sequence[CatalogMatch]
) -> Iterator[Objection]:
    if not live.options:
        yield Objection(Code.UNKNOWN_OPTION, "No terms could be read. To see why, run tollcheck check on the 402.")
    elif not selected:
        yield Objection(Code.UNKNOWN_OPTION, "The 402 does not offer the selected option. Select one of its accepts.")
    if reason := policy.host_objection(live.url or ""):
        yield Objection(Code.HOST_NOT_ALLOWED, reason)
    if policy.networks is not None and any(option.network.id not in policy.networks for option in selected):
        reason = "The selected option is on another network. To pay there, add it to networks."
        yield Objection(Code.NETWORK_NOT_ALLOWED, reason)
    if policy.require_listed and not matches:
        yield Objection(Code.NOT_LISTED, "The catalog does not list this URL. To pay it, set require_listed = false.")
