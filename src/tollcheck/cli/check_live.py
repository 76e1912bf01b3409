"""`tollcheck check --live`: one endpoint's own 402, read on the user's behalf."""

from typing import NamedTuple

from tollcheck.listing.model import RawItem
from tollcheck.listing.reader import read_listing
from tollcheck.live.reading import read_live
from tollcheck.live.states import LiveState
from tollcheck.result import Result
from tollcheck.rules.transport import PLAIN_HTTP
from tollcheck.scoring import findings_in
from tollcheck.sources.source import public_name
from tollcheck.verdict import judge


class NoTerms(Exception):
    """The message says why the endpoint gave no terms to score, and what to try."""


class Scored(NamedTuple):
    result: Result
    terms: RawItem
    note: str | None


def score_endpoint(url: str, method: str, *, allow_loopback: bool) -> Scored:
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
        findings = [finding for finding in findings if finding.rule != PLAIN_HTTP.id]
        note = f"{name}: plain-http was not judged on a development server; check the deployed URL too"
    return Scored(judge(listing, findings), reading.terms._replace(source=name), note)
