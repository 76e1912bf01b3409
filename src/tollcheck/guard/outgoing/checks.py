"""Stops a request that must not leave. Each check raises PaymentRefused."""

from collections.abc import Iterable, Mapping

from tollcheck.guard.context import GuardContext
from tollcheck.guard.decision import Code
from tollcheck.guard.outgoing.hosts import host_objection
from tollcheck.guard.outgoing.secrets import KeyFinder
from tollcheck.guard.refusal import failure_reason
from tollcheck.listing.urls import site_of


def check_secrets(
    context: GuardContext,
    url: str,
    headers: Iterable[tuple[str, str]],
    body: Iterable[bytes],
    environ: Mapping[str, str] | None = None,
    holds_key: KeyFinder | None = None,
) -> None:
    """This comes first, since any other refusal records the URL's path."""
    try:
        reason = context.secrets.find(url, headers, body, environ, holds_key)
    except Exception as error:
        context.stop_request(Code.ERROR, failure_reason(error), "", cause=error)
        raise
    if reason:
        # The ledger keeps the origin, and even a host's name can spell a secret.
        is_origin_clean = not context.secrets.find(origin_of(url), (), (), environ)
        context.stop_request(Code.SECRET_IN_REQUEST, reason, url if is_origin_clean else "")


def check_host(context: GuardContext, url: str, *, only_fetches: bool = False) -> None:
    policy = context.policy
    if reason := host_objection(url, policy.allow_hosts, policy.deny_hosts, only_fetches=only_fetches):
        context.stop_request(Code.HOST_NOT_ALLOWED, reason, url)


def origin_of(url: str) -> str:
    site = site_of(url)
    return f"{site.scheme}://{site.host}" if site else ""
