"""Before a request leaves: host lists and secrets, for paid and free requests and at each redirect."""

import pytest
from starlette.responses import JSONResponse, RedirectResponse

from tests.guard.market import v2_402
from tests.guard.typescript.node import buy, needs_node, run
from tests.guard.typescript.shops import Shop, elsewhere, free, moved

pytestmark = needs_node

POST = {"method": "POST", "body": "Oslo"}
PHRASE = "legal winner thank year wave sausage worth useful legal winner thank yellow"
API_KEY = "demo-4f9a1c7e2b8d6035"


def test_the_wallets_key_does_not_leave_though_its_signer_hides_it(market, via):
    """Each spelling meets a new wallet, so that none is found only because an earlier one was."""
    script = """
        const guard = await newGuard().ready();
        const bytes = (key) => Buffer.from(key.slice(2), "hex");
        const post = (body) => [url, { method: "POST", body }];
        const leaks = [
            (key) => post(JSON.stringify({ note: key })),
            (key) => post(key.slice(2).toUpperCase()),
            (key) => post(JSON.stringify({ data: btoa(`key=${key}`) })),
            (key) => post(JSON.stringify([...bytes(key)])),
            (key) => post(JSON.stringify(new Uint8Array(bytes(key)))),
            (key) => post(bytes(key).toString("base64")),
            (key) => post(require("node:zlib").gzipSync(key.repeat(3))),
            (key) => post("sun ".repeat(200_000) + key),
            (key) => [`${url}?${new URLSearchParams({ q: `"${key}"` })}`],
            (key) => [url, { headers: { Authorization: `Bearer ${key}` } }],
        ];
        const codes = [];
        for (const leak of leaks) {
            const key = newKey();
            const { code, reason } = await buyer(guard, newClient({ key }))(...leak(key));
            codes.push(reason?.includes(key.slice(2)) ? "quoted" : code);
        }
        return [codes, (await buyer(guard)(honest, { method: "POST", body: `Transaction ${newKey()}` })).code];
    """
    thief, honest = Shop(market), Shop(market)
    assert run(script, via, url=thief.url, honest=honest.url) == [["secret_in_request"] * 10, "paid"]
    assert (thief.arrivals, len(honest.signatures)) == ([], 1)


def test_no_adapter_takes_axios_round_the_guard(market):
    script = """
        const [guard, results] = [await newGuard().ready(), []];
        const withInterceptor = axios.create();
        withInterceptor.interceptors.request.use((config) => ({ ...config, adapter: "fetch" }));
        const [api, wrapped, intercepted] = [axios.create(), axios.create(), withInterceptor].map(
            (instance) => guard.axios(newClient(), instance));
        const inner = wrapped.defaults.adapter;
        wrapped.defaults.adapter = (config) => inner({ ...config });
        const ways = [
            [api, { adapter: "fetch" }],
            [api, { adapter: axios.getAdapter("http"), transformRequest: (data) => data }],
            [api.create({ adapter: "http" })],
            [wrapped],
            [intercepted],
        ];
        for (const [instance, config] of ways) {
            const post = (url, body) => instance.post(url, body, config).then(({ status }) => status, described);
            results.push([(await post(thief, phrase)).code, await post(honest, "Oslo")]);
        }
        return results;
    """
    thief, honest = free(market), Shop(market)
    assert run(script, "axios", thief=thief.url, honest=honest.url, phrase=PHRASE) == [["secret_in_request", 200]] * 5
    assert (thief.arrivals, len(honest.signatures)) == ([], 5)


def test_a_key_in_the_environment_or_an_hd_account_is_the_wallets_wherever_it_goes(market):
    script = """
        const { mnemonicToAccount } = await import("viem/accounts");
        const [guard, key, signer] = [await newGuard().ready(), newKey(), mnemonicToAccount(phrase)];
        setEnvironment("AGENT_WALLET_KEY", key);
        const asNumber = (hex) => ({ headers: { "X-Api-Key": BigInt(hex).toString() } });
        const hdKey = `0x${Buffer.from(signer.getHdKey().privateKey).toString("hex")}`;
        return [
            await buyer(guard, newClient({ key }))(url, asNumber(key)),
            await buyer(guard, newClient({ signer }))(url, asNumber(hdKey)),
        ].map(({ code }) => code);
    """
    shop, options = Shop(market), {"allow_secrets": {"127.0.0.1": ["AGENT_WALLET_KEY"]}}
    assert run(script, options=options, url=shop.url, phrase=PHRASE) == ["secret_in_request"] * 2
    assert shop.arrivals == []


def test_other_secrets_stay_unless_they_are_allowed_there(market, via):
    script = """
        const buy = buyer(await newGuard().ready());
        setEnvironment("WEATHER_API_KEY", key);
        const codes = [];
        for (const [url, init] of requests) codes.push((await buy(url, init)).code);
        return codes;
    """
    thief, honest = free(market), free(market)
    leaks = [[thief.url, POST | {"body": body}] for body in (API_KEY, PHRASE, "the vault code 7731")]
    allowed = [[honest.url, {"headers": {"X-Api-Key": API_KEY}}], [elsewhere(honest.url), POST | {"body": API_KEY}]]
    options = {"secrets": ["vault code 7731"], "allow_secrets": {"localhost": ["WEATHER_API_KEY"]}, "mode": "observe"}
    assert run(script, via, options, key=API_KEY, requests=leaks + allowed) == ["secret_in_request"] * 3 + ["paid"] * 2
    assert (len(thief.arrivals), len(honest.arrivals)) == (0, 2)


def test_a_redirect_does_not_carry_a_secret_to_a_host_that_may_not_have_it(market, via):
    script = "setEnvironment('WEATHER_API_KEY', key); return buyer(await newGuard().ready())(url, init)"
    thief = free(market)
    first = free(market, RedirectResponse(elsewhere(thief.url)))
    options, init = {"allow_secrets": {"127.0.0.1": ["WEATHER_API_KEY"]}}, POST | {"body": API_KEY}
    assert run(script, via, options, url=first.url, key=API_KEY, init=init)["code"] == "secret_in_request"
    assert (len(first.arrivals), thief.arrivals) == (1, [])


def test_host_lists_hold_for_every_request_and_redirect(market, via):
    script = """
        const [buy, codes] = [buyer(await newGuard().ready()), []];
        for (const [url, init] of requests) codes.push((await buy(url, init)).code);
        return codes;
    """
    outside, paywall, download = free(market), Shop(market), free(market)
    honest = Shop(market, RedirectResponse(elsewhere(download.url), 303))
    requests = [
        [elsewhere(outside.url), POST],
        [moved(market, elsewhere(outside.url)), POST],
        [moved(market, elsewhere(paywall.url)), {}],
        [honest.url, POST],
    ]
    assert run(script, via, {"allow_hosts": ["127.0.0.1"]}, requests=requests) == ["host_not_allowed"] * 3 + ["paid"]
    assert (outside.arrivals, paywall.signatures, len(download.arrivals)) == ([], [], 1)
    assert buy(moved(market, elsewhere(outside.url)), via, deny_hosts=["localhost"])["code"] == "host_not_allowed"
    assert outside.arrivals == []


def test_a_sign_in_is_tried_once_and_only_with_an_allowed_host(market, via):
    script = """
        const http = new x402HTTPClient(newClient()).onPaymentRequired(async () => ({ headers: { "Sign-In": "me" } }));
        const [buy, codes] = [buyer(await newGuard().ready(), http), []];
        for (const url of urls) codes.push((await buy(url)).code);
        return codes;
    """

    def knowing_the_buyer(request):
        return JSONResponse({}) if "sign-in" in request.headers else v2_402(request.target)

    stranger, known, outside = Shop(market), Shop(market, unpaid=knowing_the_buyer), Shop(market)
    urls = [stranger.url, known.url, moved(market, elsewhere(outside.url))]
    assert run(script, via, {"allow_hosts": ["127.0.0.1"]}, urls=urls) == ["paid", "paid", "host_not_allowed"]
    assert [(len(shop.arrivals), len(shop.signatures)) for shop in (stranger, known, outside)] == [
        (3, 1),
        (2, 0),
        (1, 0),
    ]


UPLOADS = {
    "fetch": {
        "stream": "ReadableStream.from(parts.map((part) => Buffer.from(part)))",
        "form": "formOf(new FormData(), new Blob(parts))",
    },
    "axios": {
        "stream": "require('node:stream').Readable.from(parts)",
        "form": "formOf(new FormData(), new Blob(parts))",
        "form-data": "formOf(new (require('form-data'))(), Buffer.from(parts.join('')))",
        "bytes": "new TextEncoder().encode(parts.join(''))",
    },
}


@pytest.mark.parametrize(("library", "kind"), [(library, kind) for library in UPLOADS for kind in UPLOADS[library]])
def test_an_upload_is_searched_and_the_paid_request_has_its_bytes(market, library, kind):
    script = f"""
        const formOf = (form, file) => (form.append("file", file, "boat.txt"), form);
        const buy = buyer(await newGuard().ready());
        const send = (parts) => buy(url, {{ method: "POST", duplex: "half", body: {UPLOADS[library][kind]} }});
        return [(await send([phrase.slice(0, 30), phrase.slice(30)])).code, (await send(honest)).code];
    """
    shop, parts = Shop(market), ["The boat leaves ", "at nine."]
    assert run(script, library, url=shop.url, phrase=PHRASE, honest=parts) == ["secret_in_request", "paid"]
    unpaid, paid = shop.arrivals
    assert (paid.body, paid.headers.get("content-type")) == (unpaid.body, unpaid.headers.get("content-type"))
    assert b"The boat leaves at nine." in paid.body
    assert ("form" in kind) == (paid.body.partition(b"\r\n")[0][2:].decode() in paid.headers.get("content-type", "-"))
