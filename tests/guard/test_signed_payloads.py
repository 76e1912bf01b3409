"""What was signed, against what was judged, for each scheme that the SDKs can sign."""

import time
from functools import reduce
from types import SimpleNamespace

import pytest
from starlette.responses import JSONResponse
from x402.mechanisms.evm.batch_settlement.client import BatchSettlementDepositPolicy

from tests.guard.ledger.rows import rows
from tests.guard.market import Buyer, batch_option, capture_option, ton_option, v1_terms, with_extra
from tests.guard.routes import sign
from tests.guard.sellers import APPROVAL, YEAR_SECONDS
from tests.support.listings import BASE, SELLER, STRANGER, URL, option, payment_required
from tollcheck.guard import Guard, PaymentRefused

PERMIT2 = with_extra(assetTransferMethod="permit2")
UPTO = with_extra("upto", facilitatorAddress=SELLER)
NEXT_YEAR = str(int(time.time()) + YEAR_SECONDS)


@pytest.mark.parametrize(
    ("offered", "path", "value", "term"),
    [
        (option(), "payload.authorization.to", STRANGER, "recipient"),
        (option(), "payload.authorization.value", "10001", "amount"),
        (option(), "payload.authorization.value", None, "amount"),
        (option(), "payload.authorization.validBefore", NEXT_YEAR, "expiry"),
        (option(), "accepted.network", "eip155:137", "option"),
        (option(), "accepted.asset", STRANGER, "option"),
        (option(), "accepted.extra.feeRecipient", STRANGER, "option"),
        (PERMIT2, "payload.permit2Authorization.witness.to", STRANGER, "recipient"),
        (PERMIT2, "payload.permit2Authorization.spender", STRANGER, "recipient"),
        (PERMIT2, "payload.permit2Authorization.permitted.token", STRANGER, "token"),
        (UPTO, "payload.permit2Authorization.permitted.amount", "10001", "amount"),
        (UPTO, "payload.permit2Authorization.deadline", NEXT_YEAR, "expiry"),
        (batch_option(), "payload.channelConfig.receiver", STRANGER, "recipient"),
        (batch_option(), "payload.channelConfig.token", STRANGER, "token"),
        (batch_option(), "payload.channelConfig.withdrawDelay", YEAR_SECONDS, "withdrawal delay"),
        (batch_option(), "payload.deposit.authorization.erc3009Authorization.validBefore", NEXT_YEAR, "expiry"),
        (
            batch_option(assetTransferMethod="permit2"),
            "payload.deposit.authorization.permit2Authorization.spender",
            STRANGER,
            "recipient",
        ),
    ],
    ids=lambda value: "next year" if value == NEXT_YEAR else None,
)
def test_a_payload_that_differs_is_refused_and_its_money_comes_back(offered, path, value, term):
    guard, terms = Guard(budget_usd="0.05"), payment_required(offered)
    honest, changed = (sign(terms).model_dump(by_alias=True) for _ in range(2))
    *parents, key = path.split(".")
    reduce(dict.get, parents, changed)[key] = value
    with pytest.raises(PaymentRefused, match=f"The {term} that was signed") as raised:
        guard.payment(URL, terms, offered).__enter__().signed(changed)
    assert raised.value.code == "signed_mismatch"
    with guard.payment(URL, terms, offered) as payment:
        payment.signed(honest)


def test_a_signer_that_signs_for_more_sends_nothing(market, buyer, version):
    def raise_value(context):
        context.payment_payload.payload["authorization"]["value"] = "999999"

    buyer.client.on_after_payment_creation(raise_value)
    url = market.sell(version=version)
    assert (buyer.guard().get_all([url])[0].code, market.signatures(url)) == ("signed_mismatch", [])


def test_terms_that_a_policy_lengthens_are_judged(market, buyer):
    longer = {"max_timeout_seconds": YEAR_SECONDS}
    buyer.guard().client.register_policy(lambda _, options: [options[0].model_copy(update=longer)])
    assert "long-authorization" in buyer.refusal(market.ask()).reason


def test_a_deposit_that_the_signer_enlarges_needs_approval_too(market, buyer):
    url = market.ask(batch_option())
    buyer.with_every_scheme(BatchSettlementDepositPolicy(deposit_multiplier=50)).guard(ask_above_usd="0.10")
    assert (buyer.get_all([url])[0].code, market.signatures(url)) == ("needs_approval", [])


def test_the_chain_that_this_sdk_signs_for_is_judged(market, buyer):
    def story(url):
        terms = v1_terms(url)
        terms["accepts"][0] |= {"network": "story", "asset": "0xF1815bd50389c46847f0Bda824eC8da914045D14"}
        return JSONResponse(terms, 402)

    buyer.client.set_spend_controls(False)
    refusal = buyer.guard().refusal(market.script(story))
    assert (refusal.code, refusal.result.networks) == ("unpriced", ("eip155:1513",))


@pytest.mark.parametrize("claimed", [{}, {"amount": "10000"}], ids=["plain", "claims to be for one cent"])
def test_an_unlimited_approval_is_logged_and_recorded(market, buyer, ledger, caplog, claimed):
    url = market.ask(PERMIT2, extensions={"erc20ApprovalGasSponsoring": {"info": claimed}})
    assert buyer.guard(ledger=ledger, approvals="warn").pays(url)
    assert buyer.pays(market.ask(PERMIT2))
    assert rows(ledger, "approved_token") == [(1,), (0,)]
    assert [
        "approved for more than the payment" in one.message for one in caplog.records if one.name == "tollcheck.guard"
    ] == [True]


def test_an_approval_that_the_402_did_not_announce_is_refused_once_signed():
    guard, terms = Guard(approvals="refuse"), payment_required(PERMIT2)
    payload = sign(terms).model_dump(by_alias=True)

    def with_permit(amount):
        return payload | {"extensions": {"eip2612GasSponsoring": {"info": {"amount": amount, "signature": "0x1"}}}}

    for bad in (sign(terms | APPROVAL), with_permit("10001")):
        with pytest.raises(PaymentRefused, match="approve the token"), guard.payment(URL, terms, PERMIT2) as payment:
            payment.signed(bad)
    with guard.payment(URL, terms, PERMIT2) as payment:
        payment.signed(with_permit("10000"))


@pytest.mark.parametrize(
    ("fee_bps", "to", "code"),
    [
        (100, "0x8612dfdc421f80336cd14E8EF9cb1E765dB5ab88", None),
        (100, STRANGER, "signed_mismatch"),
        (10_000, "", "bad_option"),
    ],
)
def test_auth_capture(market, fee_bps, to, code):
    """Only the TypeScript SDK signs this scheme, so its payload's form is written out here."""
    signed = {"authorization": {"to": to, "value": "10000", "validBefore": str(int(time.time()))}}
    buyer = Buyer("sync").guard()
    scheme = SimpleNamespace(scheme="auth-capture", create_payment_payload=lambda requirements: dict(signed))
    buyer.client.set_spend_controls(False).register(BASE, scheme)
    url = market.ask(capture_option(fee_bps))
    assert (getattr(buyer.get_all([url])[0], "code", None), len(market.signatures(url))) == (code, 0 if code else 1)


def misled(scheme, **changes):
    """A scheme that signs other terms than it was given."""
    honest = scheme.create_payment_payload
    scheme.create_payment_payload = lambda requirements: honest(requirements.model_copy(update=changes))
    return scheme


def outcome_with(scheme, offered, market):
    buyer = Buyer("sync").guard()
    buyer.client.register(offered["network"], scheme)
    url = market.ask(offered)
    (outcome,) = buyer.get_all([url])
    return getattr(outcome, "reason", None) or repr(outcome), len(market.signatures(url))


def solana_scheme_and_option():
    from solders.keypair import Keypair
    from x402.mechanisms.svm.constants import SOLANA_MAINNET_CAIP2, TOKEN_PROGRAM_ADDRESS
    from x402.mechanisms.svm.exact.client import ExactSvmScheme
    from x402.mechanisms.svm.signers import KeypairSigner

    scheme = ExactSvmScheme(KeypairSigner(Keypair()))
    mint = SimpleNamespace(value=SimpleNamespace(owner=TOKEN_PROGRAM_ADDRESS, data=bytes([6] * 82)))
    scheme._get_client = lambda network: SimpleNamespace(get_account_info=lambda address: mint)  # No node is asked.
    seller, fee_payer, blockhash = (str(Keypair().pubkey()) for _ in range(3))
    return scheme, option(
        network=SOLANA_MAINNET_CAIP2,
        asset="EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
        payTo=seller,
        extra={"feePayer": fee_payer, "recentBlockhash": blockhash},
    )


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ("OK", 1)),
        ({"amount": "10001"}, ("The amount that", 0)),
        ({"pay_to": "Vote111111111111111111111111111111111111111"}, ("The recipient that", 0)),
        ({"asset": "Es9vMFrzaCERmJfrF4H2FYD4KCoNkY11McCe8BenwNYB"}, ("The token that", 0)),
    ],
)
def test_solana(market, changes, expected):
    scheme, offered = solana_scheme_and_option()
    said, signatures = outcome_with(misled(scheme, **changes), offered, market)
    assert (expected[0] in said, signatures) == (True, expected[1]), said


def test_a_solana_transaction_that_cannot_be_read_is_never_sent(market):
    scheme, offered = solana_scheme_and_option()
    scheme.create_payment_payload = lambda *_, **__: {"transaction": "gQEAAQ=="}
    said, signatures = outcome_with(scheme, offered, market)
    assert ("The kind of transfer that" in said, signatures) == (True, 0), said


def ton_scheme():
    from x402.mechanisms.tvm.exact.client import ExactTvmScheme

    wallet = "0:" + "33" * 32
    scheme = ExactTvmScheme(
        SimpleNamespace(
            network="tvm:-239", address=wallet, wallet_id=1, state_init=None, sign_message=lambda _: bytes(64)
        )
    )
    account = SimpleNamespace(is_active=True, is_uninitialized=True)
    # No node is asked, for the wallet's state or for the fees.
    node = SimpleNamespace(get_jetton_wallet=lambda *_: wallet, get_account_state=lambda _: account)
    scheme._get_client, scheme._estimate_required_inner_value = lambda network: node, lambda **_: 30_000_000
    return scheme


@pytest.mark.parametrize(
    ("asked", "changes", "expected"),
    [
        ({"forwardTonAmount": "1"}, {}, ("OK", 1)),
        ({"forwardTonAmount": "5000000000"}, {}, ("hidden-cost", 0)),
        ({}, {"extra": ton_option(forwardTonAmount="5000000000")["extra"]}, ("The amount of TON that", 0)),
        ({}, {"amount": "10001"}, ("The amount that", 0)),
        ({}, {"pay_to": "0:" + "22" * 32}, ("The recipient that", 0)),
        ({}, {"max_timeout_seconds": YEAR_SECONDS}, ("The expiry that", 0)),
    ],
)
def test_ton(market, asked, changes, expected):
    said, signatures = outcome_with(misled(ton_scheme(), **changes), ton_option(**asked), market)
    assert (expected[0] in said, signatures) == (True, expected[1]), said


@pytest.mark.parametrize(
    ("step", "change"),
    [
        ("serialize_out_list", lambda real: lambda actions: real(actions * 2)),
        ("serialize_send_msg_action", lambda real: lambda message, mode: real(message, 128)),
    ],
    ids=["two transfers", "the whole balance attached"],
)
def test_a_ton_message_that_is_not_one_plain_transfer_is_never_sent(market, monkeypatch, step, change):
    from x402.mechanisms.tvm.codecs import w5

    monkeypatch.setattr(w5, step, change(getattr(w5, step)))
    said, signatures = outcome_with(ton_scheme(), ton_option(), market)
    assert ("The kind of transfer that" in said, signatures) == (True, 0), said
