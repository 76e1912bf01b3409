"""Asks one endpoint for its 402, and says what came of it."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from tollcheck import __version__
from tollcheck.config.settings import EgressSettings
from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.shapes import RawItem
from tollcheck.net.egress import Egress
from tollcheck.net.limits import PROMISED, Limits
from tollcheck.net.reply import Fault, Reply, ReplyReader
from tollcheck.net.target import Target, known_method, target_of
from tollcheck.result.live_state import LiveState


class EndpointReading(NamedTuple):
    state: LiveState
    """`MATCHED` for any readable 402: only a comparison with its listing can make that `DIFFERS`."""
    status: int | None = None
    cause: str = ""
    """Why there are no terms, in plain words."""
    terms: RawItem | None = None


def read_live(url: str, method: str = "GET", *, allow_loopback: bool = False) -> EndpointReading:
    """One request on the user's own behalf, with the weekly run's guard and limits.

    Raises ValueError, before anything is sent, for a bad URL or method, and SettingsError for a bad setting.
    """
    method, target, egress = known_method(method), target_of(url), own_egress(allow_loopback=allow_loopback)
    return reading_of(ask_endpoint(egress, target, PROMISED, time.monotonic() + PROMISED.request_seconds, method))


def own_egress(*, allow_loopback: bool) -> Egress:
    return Egress.from_settings(EgressSettings.load(), f"tollcheck/{__version__}", allow_loopback=allow_loopback)


def ask_endpoint(
    egress: Egress,
    target: Target,
    limits: Limits,
    deadline: float,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes = b"",
) -> Reply:
    # Asked for HTML, the official middleware sends a paywall page of megabytes.
    reader = ReplyReader(limits.reply_bytes, wants_body=lambda head: head.status == 402)
    return egress.send(method, target, reader, accept="application/json", deadline=deadline, headers=headers, body=body)


def reading_of(reply: Reply) -> EndpointReading:
    if reply.fault is Fault.REFUSED:
        return EndpointReading(LiveState.REFUSED, cause=reply.cause)
    if reply.status is None:
        return EndpointReading(LiveState.UNREACHABLE, cause=reply.cause)
    if reply.status != 402:
        redirect = ", and no redirect is followed" if 300 <= reply.status < 400 else ""
        return EndpointReading(LiveState.NO_402, reply.status, f"it answered {reply.status}, not 402{redirect}")
    try:
        terms = terms_in_reply(reply.headers, reply.body.decode(errors="surrogateescape"), reply.cause or None)
    except Unreadable402 as error:
        return EndpointReading(LiveState.UNREADABLE_402, reply.status, reply.cause or str(error))
    return EndpointReading(LiveState.MATCHED, reply.status, terms=terms)
