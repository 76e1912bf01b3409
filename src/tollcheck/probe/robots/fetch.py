"""Asks an origin for its robots.txt, and says what the reply means for the host."""

from tollcheck.listing.urls import resolved
from tollcheck.net.egress import Egress
from tollcheck.net.endpoint import EndpointReading, reading_of
from tollcheck.net.limits import Limits
from tollcheck.net.reply import Fault, Reply, ReplyReader
from tollcheck.net.target import Target, target_of
from tollcheck.result.live_state import LiveState


def ask_robots(egress: Egress, target: Target, limits: Limits, deadline: float) -> Reply:
    # The head and the chunk framing get room of their own, so that the whole 500 KiB can be parsed.
    reader = ReplyReader(limits.robots_bytes + limits.reply_bytes, wants_body=lambda head: _status_class(head) == 2)
    return egress.send("GET", target, reader, accept="text/plain, */*;q=0.1", deadline=deadline)


def robots_answer(
    reply: Reply, asked: Target, redirects_followed: int, limits: Limits
) -> bytes | Target | EndpointReading:
    """The file (empty if there is none), the redirect to follow, or the reading for a host that is left alone."""
    is_over_limit = len(reply.body) > limits.robots_bytes
    if reply.status is None:
        return reading_of(reply)
    if reply.fault and not (reply.fault is Fault.TOO_LONG and is_over_limit):
        return EndpointReading(LiveState.UNREACHABLE, cause=f"its robots.txt could not be read: {reply.cause}")
    if _status_class(reply) == 2:
        return _whole_lines(reply.body, limits.robots_bytes) if is_over_limit else reply.body
    if _status_class(reply) == 4 and reply.status != 429:
        return b""
    if _status_class(reply) != 3:
        return _left_alone(f"answered {reply.status}")
    if redirects_followed >= limits.robots_redirects:
        return _left_alone(f"redirects more than {limits.robots_redirects} times")
    following = _redirect_target(reply, asked)
    if following is None or (following.scheme, following.host) != ("https", asked.host):
        return _left_alone("does not lead to an https URL on the same host")
    return following


def _status_class(reply: Reply) -> int:
    return (reply.status or 0) // 100


def _whole_lines(body: bytes, max_bytes: int) -> bytes:
    """A rule that is cut short could allow more than its owner wrote."""
    return body[: max(body.rfind(line_end, 0, max_bytes + 1) for line_end in (b"\n", b"\r")) + 1]


def _redirect_target(reply: Reply, asked: Target) -> Target | None:
    location = reply.header("location")
    try:
        return target_of(resolved(location, asked.url)) if location else None
    except ValueError:
        return None


def _left_alone(why: str) -> EndpointReading:
    return EndpointReading(LiveState.ROBOTS, cause=f"its robots.txt {why}")
