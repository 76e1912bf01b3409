"""A payment as the ledger keeps it: with digests to match on, and without the secrets that a URL may hold."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tollcheck.guard.options import cost_usd
from tollcheck.guard.outgoing.body import Purchase, request_digest
from tollcheck.guard.policy import Policy
from tollcheck.listing.identity import key_of
from tollcheck.listing.shapes import Option
from tollcheck.listing.urls import port_and_path, site_of
from tollcheck.messages.escaping import visible
from tollcheck.net.hosts import registrable_domain
from tollcheck.sources.names import masked_path

_MAX_URL_CHARS = 2048
MAX_TERM_CHARS = 200
_MAX_PINNED_OFFERS = 64
_TOOL_NAME = re.compile(r"#[\w.-]{1,128}\Z", re.ASCII)


class Scopes(NamedTuple):
    """The rows of `ledger_totals` that a payment counts in. Empty where it has none."""

    task: str
    guard: str

    @classmethod
    def of(cls, policy: Policy, guard_id: str, is_test: bool) -> "Scopes":
        kind = "test" if is_test else "real"
        has_own_budget = policy.budget_usd is not None and not policy.has_named_ledger
        task = f"{kind} task {policy.task}" if policy.task else ""
        return cls(task, f"{kind} guard {guard_id}" if has_own_budget else "")


class Charge(NamedTuple):
    """Who asks for how much. The fields up to `usd` are columns."""

    task: str | None
    method: str
    url: str
    host: str
    domain: str
    first_domain: str
    request_digest: str
    scheme: str | None
    network: str | None
    is_test: bool
    asset: str | None
    recipient: str | None
    usd: Decimal | None
    price_usd: Decimal | None
    selected_recipients: tuple[str, ...]
    offered_recipients: tuple[str, ...]
    scopes: Scopes
    endpoint_scope: str
    domain_scope: str
    price_scope: str
    approval_key: str


CHARGE_COLUMNS = Charge._fields[: Charge._fields.index("usd") + 1]


def charge_for(
    policy: Policy, guard_id: str, purchase: Purchase, selected: Sequence[Option] = (), offered: Sequence[Option] = ()
) -> Charge:
    """Where the wallet has yet to choose among `selected`, the most expensive real one is booked."""
    url, first_url = purchase.url, purchase.first_url or purchase.url
    digest = purchase.digest or request_digest(purchase.method, url, ())
    option = max(selected, key=lambda one: (one.network.kind != "test", cost_usd([one]) or 0), default=None)
    terms = (option.scheme, option.network.id, option.asset, option.recipient) if option else (None,) * 4
    scheme, network, asset, recipient = (term and visible(term, MAX_TERM_CHARS) for term in terms)
    is_test = option is not None and option.network.kind == "test"
    usd, site, first_domain = cost_usd(selected), site_of(url), domain_of(first_url)
    # A payment on a test network is free, so it must not vouch for a real recipient, nor the reverse.
    alike = [one for one in offered if (one.network.kind == "test") == is_test][:_MAX_PINNED_OFFERS]
    unpriced = [(one.network.id, one.asset, str(one.amount)) for one in selected] if usd is None else None
    return Charge(
        task=policy.task,
        method=visible(purchase.method.upper(), MAX_TERM_CHARS),
        url=masked_url(url),
        host=visible(site.host) if site else "",
        domain=domain_of(url),
        first_domain=first_domain,
        request_digest=digest,
        scheme=scheme,
        network=network,
        is_test=is_test,
        asset=asset,
        recipient=recipient,
        usd=usd,
        price_usd=option.price_usd if option else None,
        selected_recipients=_recipients(selected),
        offered_recipients=_recipients([*selected, *alike]),
        scopes=Scopes.of(policy, guard_id, is_test),
        endpoint_scope=endpoint_scope(first_url, is_test),
        domain_scope=domain_scope(first_domain, is_test),
        price_scope=key_of(digest, is_test),
        approval_key=key_of(url, is_test, sorted(_recipients(selected)), unpriced),
    )


def endpoint_scope(url: str, is_test: bool) -> str:
    site, tool = site_of(url), _TOOL_NAME.search(url)
    return key_of("endpoint", is_test, site and [site.host, *port_and_path(url)], tool and tool[0])


def domain_scope(domain: str, is_test: bool) -> str:
    return key_of("domain", is_test, domain)


def domain_of(url: str) -> str:
    site = site_of(url)
    return visible(registrable_domain(site.host)) if site else ""


def masked_url(url: str) -> str:
    """Empty for what is no URL."""
    site, tool = site_of(url), _TOOL_NAME.search(url)
    if site is None:
        return ""
    port, path = port_and_path(url)
    parts = [path[:_MAX_URL_CHARS], tool[0][1:]] if tool else [path[:_MAX_URL_CHARS]]
    shown = "#".join(map(masked_path, parts))
    return visible(f"{site.scheme}://{site.host}{port and f':{port}'}{shown}")


def _recipients(options: Sequence[Option]) -> tuple[str, ...]:
    return tuple({visible(option.recipient or "", MAX_TERM_CHARS): None for option in options})
