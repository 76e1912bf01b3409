"""`decide` and `payment`, which need no SDK."""

import base64
import json
import subprocess
import sys

import pytest
from x402.schemas import PaymentRequired

from tests.support.listings import POISON, URL, option, payment_required
from tollcheck.guard import Guard

TERMS = payment_required()
HEADER = base64.b64encode(json.dumps(TERMS).encode())


@pytest.mark.parametrize(
    "given",
    [
        TERMS,
        HEADER,
        HEADER.decode(),
        json.dumps(TERMS, indent=1),
        PaymentRequired.model_validate(TERMS),
        {"jsonrpc": "2.0", "error": {"code": 402, "data": TERMS}},
    ],
    ids=["object", "bytes", "header", "text", "model", "envelope"],
)
def test_a_402_is_taken_in_any_form(given):
    decision = Guard().decide(URL, given, PaymentRequired.model_validate(TERMS).accepts[0])
    assert (decision.pay, decision.code, decision.result.price_usd) == (True, "safe", "0.01")


@pytest.mark.parametrize(
    ("url", "given", "selected"),
    [
        (URL, None, None),
        (URL, "<html>", None),
        (URL, {"accepts": []}, None),
        (URL, {"accepts": {1, 2}}, None),
        (URL, TERMS, 0),
        (URL, TERMS, option(amount="1")),
        ("", TERMS, None),
        (None, TERMS, None),
        ("/forecast", TERMS, None),
    ],
)
def test_what_cannot_be_judged_is_not_paid_even_with_approval(url, given, selected):
    decision = Guard(max_usd=None, approve=lambda result: True).decide(url, given, selected)
    assert not decision.pay
    assert not decision


def test_decide_asks_for_approval():
    guard = Guard(approve=lambda result: True)
    assert guard.decide(URL, payment_required(description=POISON)).code == "approved"


def test_they_work_without_the_sdk():
    program = f"""
import sys
sys.modules.update(x402=None, requests=None, mcp=None)
from tollcheck.guard import Guard, PaymentRefused
print(sys.modules.keys() & {{'sqlalchemy', 'fastapi', 'starlette', 'dbos', 'tollcheck.catalog', 'httpx'}} or None)
guard, terms = Guard(budget_usd="0.01"), {TERMS!r}
print(guard.decide({URL!r}, terms).code)
try:
    for _ in range(2):
        with guard.payment({URL!r}, terms, terms["accepts"][0]) as payment:
            print(payment.outcome(200, "Sunny.").state)
except PaymentRefused as refusal:
    print(refusal.code)
guard.requests(None)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.split() == ["None", "safe", "clean", "over_budget"]
    assert "install Tollcheck with its guard extra" in run.stderr
