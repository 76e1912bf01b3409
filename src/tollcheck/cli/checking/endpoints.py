"""`tollcheck check --live`: one endpoint's own 402, read on the user's behalf."""

from typing import NamedTuple

from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.live_state import LiveState
from tollcheck.net.endpoint import read_live
from tollcheck.result import Result
from tollcheck.rules.registry import SCHEME_RULE_IDS
from tollcheck.scoring.score import findings_in
from tollcheck.scoring.verdict import judge
from tollcheck.sources.source import public_name


class NoTerms(Exception):
    """The message says why the endpoint gave no terms to score, and what to try."""


class EndpointResult(NamedTuple):
    result: Result
    terms: RawItem
    note: str | None


def score_endpoint(url: str, method: str, *, allow_loopback: bool) -> EndpointResult:
    name = public_name(url)
    try:
        reading = read_live(url, method, allow_loopback=allow_loopback)
    except ValueError as error:
        raise NoTerms(f"{name}: {error}") from None
    if reading.terms is None:
        hint = ""
        if reading.state is LiveState.REFUSED and not allow_loopback:
            hint = "; for your own server on this machine, add --allow-loopback"
        elif reading.status in (404, 405):
            hint = "; if the route takes another method, name it with --method"
        raise NoTerms(f"{name}: {reading.cause}{hint}")

    listing = read_listing(reading.terms, url=url)
    findings, note = findings_in(listing), None
    if allow_loopback and url.lower().startswith("http://"):
        # The guard let http through, so this is a development server. Its scheme says nothing of the deployed one.
        findings = [finding for finding in findings if finding.rule not in SCHEME_RULE_IDS]
        note = f"{name}: plain-http was not judged on a development server; check the deployed URL too"
    return EndpointResult(judge(listing, findings), reading.terms._replace(source=name), note)
