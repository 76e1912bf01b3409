"""What reaches a seller through a guarded HTTP session, and what does not."""

import base64
import gzip
import io
import json
import os
import tracemalloc

import httpx
import pytest
from eth_account import Account
from solders.keypair import Keypair
from starlette.responses import RedirectResponse, Response
from x402.mechanisms.evm.batch_settlement.client import BatchSettlementEvmScheme, BatchSettlementEvmSchemeOptions
from x402.mechanisms.evm.signers import EthAccountSigner
from x402.mechanisms.svm.exact import register_exact_svm_client
from x402.mechanisms.svm.signers import KeypairSigner

from tests.guard.clients.cases import exchange
from tests.guard.market import Buyer, v2_402, with_extra
from tests.guard.sellers import RECOVERY_PHRASE
from tests.support.listings import option
from tollcheck.guard import Guard, PaymentRefused

TRANSACTION = "0x" + "5e" * 32


def in_pieces(buyer, *pieces):
    """A body that can be read only once."""

    async def each():
        for piece in pieces:
            yield piece

    return each() if buyer.is_async else iter(pieces)


PLACES = {
    "JSON": lambda buyer, text: {"json": {"note": text}},
    "form": lambda buyer, text: {"data": {"note": text}},
    "query": lambda buyer, text: {"params": {"note": base64.b64encode(text.encode()).decode()}},
    "header": lambda buyer, text: {"headers": {"X-Api-Key": text}},
    "basic authentication": lambda buyer, text: {"auth": ("agent", text)},
    "multipart": lambda buyer, text: {"files": {"upload": ("notes.txt", io.BytesIO(text.encode()))}},
    "compressed": lambda buyer, text: {"body": gzip.compress(text.encode()), "headers": {"Content-Encoding": "gzip"}},
    "iterator": lambda buyer, text: {"body": in_pieces(buyer, text[:30].encode(), text[30:].encode())},
}


def test_the_wallets_key_is_never_sent_and_a_transactions_hash_is(market, buyer, ledger, caplog):
    key = buyer.signer._account.key.to_0x_hex()
    buyer.guard()
    for name, place in PLACES.items():
        url = market.ask()
        with pytest.raises(PaymentRefused, match="wallet's private key") as refused:
            buyer.post(url, **place(buyer, key))
        assert (refused.value.code, market.arrivals(url)) == ("secret_in_request", []), name
        assert buyer.post(url, **place(buyer, TRANSACTION)).json() == {"paid": True}, name
        unpaid, paid = market.arrivals(url)
        assert (unpaid.body, unpaid.target) == (paid.body, paid.target), name
    url = market.ask()
    assert (buyer.refusal(url, method=key).code, market.arrivals(url)) == ("secret_in_request", [])
    assert key[2:] not in caplog.text


@pytest.mark.parametrize("template", ["{url}/{key}.txt", "{url}?k={key}", "https://{key}@{host}/"])
def test_a_secret_in_a_url_is_kept_out_of_the_refusal_the_log_and_the_ledger(market, ledger, caplog, template):
    secret = "hunter-two"
    refusal = (
        Buyer("sync")
        .guard(ledger=ledger, secrets=[secret])
        .refusal(template.format(url=market.ask(), key=secret, host=market.origin[8:]))
    )
    stored = b"".join(file.read_bytes() for file in ledger.parent.glob("ledger.db*"))
    assert (refusal.code, refusal.id is not None) == ("secret_in_request", True)
    assert secret not in f"{refusal} {refusal.result} {caplog.text} {stored}"


def test_every_local_signer_is_known_even_if_it_is_registered_later(market):
    buyer, solana, vouchers, url = Buyer("sync").guard(ledger=":memory:"), Keypair(), Account.create(), market.ask()
    with buyer.session() as session:
        assert session.post(url, data=str(solana.pubkey())).ok
        register_exact_svm_client(buyer.client, KeypairSigner(solana), rpc_url=market.origin)
        options = BatchSettlementEvmSchemeOptions(voucher_signer=EthAccountSigner(vouchers))
        buyer.client.register("eip155:*", BatchSettlementEvmScheme(Account.create(), options))
        for key in (str(solana), json.dumps(list(bytes(solana))), vouchers.key.hex()):
            with pytest.raises(PaymentRefused, match="wallet's private key"):
                session.post(url, data=key)
    assert len(market.arrivals(url)) == 2


def test_a_variable_goes_only_as_a_credential_or_where_it_is_allowed(market, buyer, monkeypatch):
    buyer.guard(allow_secrets={"localhost": ["SEARCH_API_KEY"]})
    monkeypatch.setenv("SEARCH_API_KEY", value := "sk-0123456789abcdef")
    url = market.ask()
    assert "SEARCH_API_KEY" in buyer.refusal(url, "POST", json={"key": value}).reason
    assert market.arrivals(url) == []
    assert buyer.get(url, headers={"Authorization": f"Bearer {value}"}).json() == {"paid": True}
    # A redirect would carry the body on to a host that may not have it.
    hop = market.on_localhost().script(lambda _: RedirectResponse(target, 307))
    target = market.ask()
    assert buyer.refusal(hop, "POST", json={"key": value}).code == "secret_in_request"
    assert (len(market.arrivals(hop)), market.arrivals(target)) == (1, [])


def test_a_redirects_own_url_is_checked(market, buyer):
    target = f"{market.ask()}?note={RECOVERY_PHRASE.replace(' ', '+')}"
    assert buyer.guard().refusal(market.script(lambda _: RedirectResponse(target))).code == "secret_in_request"
    assert market.arrivals(target) == []


@pytest.mark.parametrize(
    ("options", "status", "is_paid", "arrivals", "code"),
    [
        ({"allow_hosts": ["127.0.0.1"]}, 307, False, 0, "host_not_allowed"),
        ({"deny_hosts": ["localhost"]}, 303, False, 0, "host_not_allowed"),
        ({"allow_hosts": ["127.0.0.1"]}, 303, True, 1, "host_not_allowed"),
        ({"allow_hosts": ["127.0.0.1"]}, 303, False, 1, None),
        ({"allow_hosts": ["127.0.0.1", "localhost"]}, 307, True, 2, None),
    ],
    ids=["with the body", "to a denied host", "to a 402", "to a download", "to an allowed host"],
)
def test_the_host_lists_at_a_redirect(market, buyer, options, status, is_paid, arrivals, code):
    other = market.on_localhost()
    target = other.ask() if is_paid else other.script(lambda url: Response("Sunny."))
    url = market.script(lambda _: RedirectResponse(target, status))
    (outcome,) = buyer.guard(**options).get_all([url], "POST", json={"city": "Oslo"})
    assert (getattr(outcome, "code", None), len(market.arrivals(target))) == (code, arrivals)


def test_a_streamed_upload_is_paid_for_with_the_same_bytes_even_after_a_redirect(market, buyer):
    case = exchange("streamed-upload")
    url = market.ask(option(**case["option"]))
    hop = market.script(lambda _: RedirectResponse(url, 307))
    for start in (url, hop):
        buyer.guard(buyer.own_guard).post(start, in_pieces(buyer, *(part.encode() for part in case["parts"])))
    assert [arrival.body.decode() for arrival in market.arrivals(url)] == ["".join(case["parts"])] * 4
    assert len(market.signatures(url)) == 2


@pytest.mark.parametrize("kind", ["sync", "httpx"])
def test_a_file_is_read_once_and_sent_whole(market, tmp_path, kind):
    (file := tmp_path / "upload").write_bytes(content := os.urandom(1_200_000))
    url = market.ask()
    with file.open("rb") as opened:
        Buyer(kind).guard(ledger=":memory:").post(url, opened)
    assert [arrival.body == content for arrival in market.arrivals(url)] == [True, True]


def test_a_large_upload_takes_flat_memory():
    class Counting(httpx.BaseTransport):
        def handle_request(self, request):
            return httpx.Response(200, json=sum(map(len, request.stream)))

    session = Guard(ledger=":memory:").httpx(Buyer("httpx").client, transport=Counting())
    session.post("https://upload.example/", content=b"Loads what is loaded once.")
    tracemalloc.start()
    try:
        assert session.post("https://upload.example/", content=(bytes(1 << 20) for _ in range(40))).json() == 40 << 20
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_the_payment_carries_no_query(market, buyer):
    case = exchange("private-query-in-payment")

    def echoing(url):
        asked = url + case["path"]
        extensions = {"sign-in-with-x": {"info": {"uri": asked}}, "other": {"info": {"version": "1"}}}
        return v2_402(asked, with_extra(resource=asked), extensions=extensions)

    scripted = market.script(echoing)
    for url in (scripted + case["path"], market.sell() + case["path"]):
        assert buyer.guard(buyer.own_guard).pays(url)
        (signature,) = market.signatures(url)
        assert signature["resource"]["url"] == url.partition("?")[0]
        assert not any(private in json.dumps(signature) for private in case["private"])
    assert list(market.signatures(scripted)[0]["extensions"]) == ["other"]
