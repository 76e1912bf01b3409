"""The values of `live_check.state`. They are stored and public, so none may change."""

from enum import StrEnum


class LiveState(StrEnum):
    MATCHED = "matched"
    DIFFERS = "differs"
    NO_402 = "no_402"
    UNREADABLE_402 = "unreadable_402"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    ROBOTS = "robots"
    OPTED_OUT = "opted_out"
    NOT_ELIGIBLE = "not_eligible"
    NOT_REACHED = "not_reached"

    @property
    def label(self) -> str:
        """A few words to show beside the answer."""
        return _WORDING[self][0]

    @property
    def meaning(self) -> str:
        return _WORDING[self][1]


_WORDING = {
    LiveState.MATCHED: ("Live 402 matches", "The endpoint's own 402 was read, and it gave no live finding."),
    LiveState.DIFFERS: (
        "Live 402 differs",
        "The endpoint's own 402 was read, and its recipient, its price or its text gave a live finding.",
    ),
    LiveState.NO_402: ("No 402", "The endpoint answered with another status, such as a 200, a redirect or an error."),
    LiveState.UNREADABLE_402: ("Unreadable 402", "The endpoint answered 402 with no x402 terms that could be read."),
    LiveState.UNREACHABLE: (
        "Unreachable",
        "No HTTP reply came in time from the endpoint or its robots.txt: the name, the connection or TLS failed.",
    ),
    LiveState.REFUSED: ("Address refused", "The host resolves to an address that is not public, so nothing was sent."),
    LiveState.ROBOTS: (
        "Left alone for robots.txt",
        "The site's robots.txt disallows the URL, answered 429 or 5xx, or led to another host, so it was not asked.",
    ),
    LiveState.OPTED_OUT: ("Opted out", "The host is on this site's opt-out list, so nothing is sent to it."),
    LiveState.NOT_ELIGIBLE: (
        "Not read live",
        "Only a listing that says GET, names a known mainnet and has a plain https URL without credentials is read.",
    ),
    LiveState.NOT_REACHED: ("Not reached yet", "The endpoint is eligible, and no run has read it yet."),
}
