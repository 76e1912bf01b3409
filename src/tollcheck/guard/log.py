"""The guard's log, which holds no listing text."""

import logging

from tollcheck.guard.decision import PaymentDecision
from tollcheck.listing.urls import site_of
from tollcheck.messages.escaping import visible

log = logging.getLogger("tollcheck.guard")
_MAX_HOST_CHARS = 253


def log_decision(decision: PaymentDecision, url: str) -> None:
    log.log(
        logging.INFO if decision.pay and not decision.observed else logging.WARNING,
        "%s host=%s usd=%s code=%s: %s",
        "paying" if decision.pay else "refused",
        host_of(url),
        decision.result.price_usd or "unknown",
        decision.code.value,
        decision.reason,
    )


def host_of(url: str) -> str:
    """Of a URL only the host is logged: a seller words the path, and the query may hold the buyer's secrets."""
    site = site_of(url)
    return visible(site.host, _MAX_HOST_CHARS) if site else "unknown"
