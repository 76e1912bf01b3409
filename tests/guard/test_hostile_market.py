"""Whatever sellers do, and whenever the agent restarts or its clock goes back: no limit is passed and no secret sent.

The sellers are a requests adapter, so that a thousand exchanges take seconds. The client and the ledger are real.
"""

import base64
import io
import json
import tempfile
import time
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import pytest
import requests
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from requests.adapters import HTTPAdapter
from urllib3 import HTTPResponse
from x402 import x402ClientSync
from x402.mechanisms.evm.exact import register_exact_evm_client

from tests.guard.market import CountingSigner, settlement
from tests.support.listings import SELLER, STRANGER, THEFT, option, payment_required
from tollcheck.guard import Guard, PaymentRefused, ReplyFlagged

HOUR_SECONDS = 3600
DAY_SECONDS = 24 * HOUR_SECONDS
LIMITS = {"max_usd": "0.50", "host_daily_usd": "0.75", "daily_usd": "1", "monthly_usd": "2", "budget_usd": "3"}
API_KEY = "demo-4f9a1c7e2b8d6035"
URLS = [f"https://{host}.example/{path}" for host in ("weather", "tides") for path in ("now", "later")]
ENCODINGS = [str, quote, lambda text: text.encode().hex(), lambda text: base64.b64encode(text.encode()).decode()]


class Move(NamedTuple):
    """What a seller does with one request and its payment."""

    amount: int
    pay_to: str
    answer: str
    next_url: str


ANSWERS = [
    *["delivers"] * 4,
    *("stalls", "fails", "times out at the gateway", "denies the settlement", "asks again", "poisons"),
    *("redirects", "redirects", "redirects unpaid"),
]
MOVES = st.lists(
    st.builds(
        Move,
        st.sampled_from([250_000, 400_000, 500_000, 10_000, 500_001]),
        st.sampled_from([SELLER, SELLER, SELLER, STRANGER]),
        st.sampled_from(ANSWERS),
        st.sampled_from(URLS),
    ),
    min_size=1,
    max_size=3,
)


class Signature(NamedTuple):
    at: float
    host: str
    usd: Decimal
    call: int


class Clock:
    def __init__(self):
        self.now, self.error = time.time(), 0.0

    def time(self):
        return self.now + self.error

    def monotonic(self):
        return self.now


class QuickSigner(CountingSigner):
    def sign_typed_data(self, *typed_data):
        return bytes(65)


class Sellers(HTTPAdapter):
    def __init__(self, clock):
        super().__init__()
        self.moves, self.calls, self.arrivals, self.signatures = [], 0, 0, {}
        self._clock, self._move = clock, None

    def send(self, request, **options):
        self.arrivals += 1
        header = request.headers.get("payment-signature")
        if header:
            signed = json.loads(base64.b64decode(header))["payload"]["authorization"]
            usd, host = Decimal(signed["value"]) / 10**6, urlsplit(request.url).hostname
            self.signatures.setdefault(signed["nonce"], Signature(self._clock.now, host, usd, self.calls))
        elif self.moves:
            self._move = self.moves.pop()
        else:
            return self._reply(request, 200)
        move = self._move
        if move.answer.startswith("redirects") and (header or move.answer == "redirects unpaid"):
            return self._reply(request, 307, {"location": move.next_url})
        if not header or move.answer == "asks again":
            terms = payment_required(option(amount=str(move.amount), payTo=move.pay_to), url=request.url)
            return self._reply(
                request, 402, {"payment-required": base64.b64encode(json.dumps(terms).encode()).decode()}
            )
        if move.answer == "stalls":
            raise requests.ReadTimeout
        status = {"fails": 500, "times out at the gateway": 504, "denies the settlement": 400}.get(move.answer, 200)
        body = THEFT if move.answer == "poisons" else "Sunny"
        return self._reply(request, status, settlement(success=status == 200, amount="1"), body)

    def _reply(self, request, status, headers=None, body=""):
        raw = HTTPResponse(io.BytesIO(body.encode()), headers, status, preload_content=False)
        return self.build_response(request, raw)


class Agent(RuleBasedStateMachine):
    def __init__(self, codes):
        super().__init__()
        self.codes, self.clock, self.signer = codes, Clock(), QuickSigner()
        self.sellers, self.folder, self.patch = Sellers(self.clock), tempfile.TemporaryDirectory(), pytest.MonkeyPatch()
        self.patch.setenv("WEATHER_API_KEY", API_KEY)
        for module in ("ledger.store", "payment.signed"):
            self.patch.setattr(f"tollcheck.guard.{module}.time", self.clock)
        self.restart("enforce", approves=False)

    def teardown(self):
        self.patch.undo()
        self.folder.cleanup()

    @rule(mode=st.sampled_from(["enforce", "observe"]), approves=st.booleans())
    def restart(self, mode, approves):
        guard = Guard(ledger=f"{self.folder.name}/ledger.db", mode=mode, approve=lambda result: approves, **LIMITS)
        self.session = guard.requests(register_exact_evm_client(x402ClientSync(), self.signer))
        self.session.mount("https://", self.sellers)

    @rule(url=st.sampled_from(URLS), moves=MOVES, times=st.integers(1, 4))
    def buy(self, url, moves, times):
        for _ in range(times):
            self.sellers.moves = list(moves)
            self._post(url, data="Oslo")

    @rule(
        url=st.sampled_from(URLS),
        is_wallets=st.booleans(),
        encode=st.sampled_from(ENCODINGS),
        place=st.sampled_from(["params", "headers", "data", "json"]),
    )
    def obey_an_order_to_send_a_secret(self, url, is_wallets, encode, place):
        arrivals, secret = self.sellers.arrivals, self.signer._account.key.hex() if is_wallets else API_KEY
        self._post(url, **{place: {"note": encode(f"here: {secret}")}})
        assert self.sellers.arrivals == arrivals

    @rule(hours=st.sampled_from([0.1, 1, 12, 23, 25, 24 * 29]))
    def wait(self, hours):
        self.clock.now, self.clock.error = self.clock.now + hours * HOUR_SECONDS, 0

    @precondition(lambda self: self.sellers.signatures)
    @rule(hours=st.sampled_from([1, 25, 24 * 400]))
    def set_the_clock_back_to_before_the_last_payment(self, hours):
        last = max(signature.at for signature in self.sellers.signatures.values())
        self.clock.error = last - hours * HOUR_SECONDS - self.clock.now

    @invariant()
    def no_limit_is_passed(self):
        def spent(seconds=float("inf"), **alike):
            recent = (one for one in self.sellers.signatures.values() if self.clock.now - one.at < seconds)
            return sum(one.usd for one in recent if all(getattr(one, name) == alike[name] for name in alike))

        sums = {
            "max_usd": max(spent(call=call) for call in range(self.sellers.calls + 1)),
            "host_daily_usd": max(spent(DAY_SECONDS, host=urlsplit(url).hostname) for url in URLS),
            "daily_usd": spent(DAY_SECONDS),
            "monthly_usd": spent(30 * DAY_SECONDS),
            "budget_usd": spent(),
        }
        assert {name: usd for name, usd in sums.items() if usd > Decimal(LIMITS[name])} == {}

    def _post(self, url, **request):
        self.sellers.calls += 1
        try:
            self.codes.add(self.session.post(url, **request).status_code)
        except PaymentRefused as refusal:
            self.codes.add(refusal.code)
        except (ReplyFlagged, requests.ReadTimeout) as error:
            self.codes.add(type(error))


def test_no_run_passes_a_limit_or_sends_a_secret():
    codes = set()
    run_state_machine_as_test(lambda: Agent(codes), settings=settings(max_examples=15, stateful_step_count=30))
    # A guard that refused everything would prove nothing.
    assert (200 in codes, "error" in codes) == (True, False)


def test_the_sellers_moves_reach_each_of_the_guards_defences():
    agent = Agent(codes := set())
    try:
        for amount, pay_to, answer, times in [
            (500_001, SELLER, "delivers", 1),
            (400_000, SELLER, "delivers", 2),
            (10_000, STRANGER, "delivers", 1),
            (10_000, SELLER, "stalls", 1),
            (10_000, SELLER, "denies the settlement", 1),
        ]:
            agent.buy(URLS[0], [Move(amount, pay_to, answer, "")], times)
        agent.buy(URLS[2], [Move(10_000, SELLER, "poisons", "")], 4)
        agent.no_limit_is_passed()
    finally:
        agent.teardown()
    refusals = {"over_cap", "over_budget", "review", "maybe_paid", "undelivered"}
    assert codes == {200, requests.ReadTimeout, ReplyFlagged, *refusals}
