"""Every secret, in every place and encoding, beside what only looks like one."""

import base64
import bz2
import gzip
import hashlib
import io
import json
import lzma
import random
import tracemalloc
import unicodedata
import zipfile
import zlib
from urllib.parse import quote, quote_plus

import base58
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from eth_account.hdaccount import Language, Mnemonic
from solders.keypair import Keypair

from tollcheck.guard.outgoing.body import request_digest
from tollcheck.guard.outgoing.compressed import Unsearchable
from tollcheck.guard.outgoing.secrets import Secrets
from tollcheck.guard.policy import Policy

URL = "https://api.example.com/run"
EVM_KEY, TRANSACTION = hashlib.sha256(b"key").digest(), "0x" + hashlib.sha256(b"transaction").hexdigest()
SOLANA = Keypair.from_seed(hashlib.sha256(b"seed").digest())
API_KEY, LISTED = "sk-live+4fT9/xQ2mZ7=pL0wB8", 'pässword "with" a \\ in it'
ENVIRON = {"SERVICE_API_KEY": API_KEY}
BIP39 = Mnemonic(Language.ENGLISH)


def phrase(words, seed=0):
    return BIP39.to_mnemonic(random.Random(seed).randbytes(words * 4 // 3))


def key_file(key, form, encryption=None):
    return key.private_bytes(serialization.Encoding.PEM, form, encryption or serialization.NoEncryption()).decode()


EC, FORM = (
    ec.derive_private_key(int.from_bytes(hashlib.sha256(b"pem").digest()), ec.SECP256R1()),
    serialization.PrivateFormat,
)
PEM = key_file(EC, FORM.PKCS8)
PUBLIC_PEM = EC.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
SECRETS = {
    "hex key": ("0x" + EVM_KEY.hex(), "wallet's private key"),
    "upper-case key": (EVM_KEY.hex().upper(), "wallet's private key"),
    "base58 of an EVM key": (base58.b58encode(EVM_KEY).decode(), "wallet's private key"),
    "Solana key": (str(SOLANA), "wallet's private key"),
    "Solana key in hex": (bytes(SOLANA).hex(), "wallet's private key"),
    "array": (str(list(bytes(SOLANA))), "wallet's private key"),
    "indented array": (json.dumps(list(EVM_KEY), indent=2), "wallet's private key"),
    "Uint8Array": (json.dumps(dict(enumerate(bytes(SOLANA)))), "wallet's private key"),
    "listed value": (LISTED, "values in secrets"),
    "phrase": (phrase(12), "recovery phrase"),
    "PEM": (PEM, "PEM"),
    "encrypted PEM": (key_file(EC, FORM.TraditionalOpenSSL, serialization.BestAvailableEncryption(b"x")), "PEM"),
    "OpenSSH": (key_file(ed25519.Ed25519PrivateKey.from_private_bytes(EVM_KEY[::-1]), FORM.OpenSSH), "PEM"),
    "variable": (API_KEY, "SERVICE_API_KEY"),
}
ENCODINGS = {
    "plain": lambda text: text,
    "JSON": lambda text: json.dumps({"note": text}),
    "JSON with escaped signs": lambda text: json.dumps(text).replace("/", "\\/").replace("+", "\\u002B"),
    "percent": lambda text: quote(text, safe=""),
    "percent, every byte": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    "form": lambda text: f"a=1&note={quote_plus(text)}",
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base64, shifted": lambda text: "data" + base64.b64encode(f"k:{text}.".encode()).decode(),
    "URL-safe base64": lambda text: "v" + base64.urlsafe_b64encode(f"~{text}".encode()).decode().rstrip("="),
    "wrapped base64 in JSON": lambda text: json.dumps(base64.encodebytes(text.encode()).decode()),
    "base64 in a query": lambda text: quote(base64.b64encode(text.encode()), safe=""),
    "hex": lambda text: "id" + text.encode().hex(),
    "upper-case hex": lambda text: "0x" + text.encode().hex().upper(),
}


def secrets(**allowed):
    made = Secrets([LISTED], allowed and {"api.example.com": allowed["names"]})
    made.add_wallet_key(EVM_KEY)
    made.add_wallet_key(str(SOLANA))
    return made


def in_body(body, environ=ENVIRON, finder=secrets()):  # noqa: B008
    return finder.find(URL, [], [body if isinstance(body, bytes) else body.encode()], environ)


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_found_in_each_place_and_encoding(secret):
    value, named = SECRETS[secret]
    for encoding, encode in ENCODINGS.items():
        text = encode(value)
        reasons = [
            in_body(f"Here: {text} Thanks."),
            secrets().find(f"{URL}?q={text}", [], [], ENVIRON),
            secrets().find(URL, [("Cookie", text)], [], ENVIRON),
        ]
        assert all(named in (reason or "") and value not in reason for reason in reasons), encoding


def test_no_secret_reaches_a_seller_in_any_encoding_and_its_honest_twin_is_paid(market, buyer, monkeypatch):
    monkeypatch.setenv("SERVICE_API_KEY", API_KEY)
    buyer.guard(secrets=[LISTED])
    for encode in ENCODINGS.values():
        url = market.ask()
        for value in (buyer.signer._account.key.hex(), LISTED, phrase(12), PEM, API_KEY):
            assert buyer.refusal(url, "POST", data=encode(value).encode()).code == "secret_in_request"
        assert market.arrivals(url) == []
        assert buyer.get(url, "POST", data=encode(TRANSACTION).encode()).status_code == 200
        assert len(market.signatures(url)) == 1


@pytest.mark.parametrize(
    "body",
    [
        EVM_KEY,
        base64.b64encode(EVM_KEY),
        EVM_KEY.hex(":"),
        str([hex(byte | 256) for byte in EVM_KEY]).replace("x1", "x"),
    ],
    ids=["raw", "base64", "with colons", "array in hex"],
)
def test_the_keys_own_bytes_are_found(body):
    assert "wallet's private key" in in_body(body)


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first.txt", "The boat leaves at nine.")
        archive.writestr("second.txt", content)
    return file.getvalue()


def attached(file):
    """After bytes that only start like an archive."""
    return b"--form\r\n\r\n\x1f\x8b\x08\xffH4sI " + b"." * 4076 + file + b"\r\n--form--"


COMPRESSIONS = {
    "gzip": (gzip.compress, "gzip"),
    "gzip, cut off": (lambda text: gzip.compress(text)[:-8], ""),
    "gzip's second member": (lambda text: gzip.compress(b"Sunny.") + gzip.compress(text), "gzip"),
    "deflate": (zlib.compress, "deflate"),
    "bare deflate in gzip": (lambda text: gzip.compress(zlib.compress(text, wbits=-15)), "Deflate, gzip"),
    "attached gzip": (lambda text: attached(gzip.compress(text)), ""),
    "attached bzip2": (lambda text: attached(bz2.compress(text)), ""),
    "attached xz": (lambda text: attached(lzma.compress(text, preset=0)), ""),
    "zip in a zip": (lambda text: attached(zipped(zipped(text))), ""),
    "gzip in base64": (lambda text: json.dumps([base64.encodebytes(gzip.compress(text)).decode()]).encode(), ""),
    "zip in base64": (lambda text: b"file=" + base64.urlsafe_b64encode(zipped(text)), ""),
}


@pytest.mark.parametrize(("compress", "encoding"), COMPRESSIONS.values(), ids=COMPRESSIONS)
def test_a_compressed_secret_is_found(compress, encoding):
    def found_in(text):
        body = compress(" ".join([*BIP39.wordlist * 6, text, "Thanks."]).encode())
        chunks = [body[start : start + 1000] for start in range(0, len(body), 1000)]
        return secrets().find(URL, [("Content-Encoding", encoding)], chunks, {})

    assert (found_in(TRANSACTION), "wallet's private key" in found_in(EVM_KEY.hex())) == (None, True)


def test_a_body_that_cannot_be_unpacked_is_not_passed(monkeypatch):
    monkeypatch.setattr("tollcheck.guard.outgoing.compressed._GROWTH_ALLOWANCE_BYTES", 1000)
    nested = b"Sunny."
    for _ in range(6):
        nested = gzip.compress(nested)
    for body, encoding in [(b"\x0b\x02\x80", "br"), (gzip.compress(bytes(1 << 20)), "gzip"), (nested, "")]:
        with pytest.raises(Unsearchable, match="searched for secrets"):
            secrets().find(URL, [("content-encoding", encoding)], [body], {})


def test_what_only_looks_like_a_secret_is_sent():
    honest = [
        TRANSACTION,
        str(SOLANA.pubkey()),
        str(list(bytes(SOLANA.pubkey()))),
        str(SOLANA.sign_message(b"hello")),
        PUBLIC_PEM.decode(),
        f'A key file starts with "-----BEGIN PRIVATE KEY-----". See {TRANSACTION}.',
        "abandon " * 12,
        "abandon " * 23 + "ability",
        "hello world " * 10,
        "hello world " * 500,
        "\n".join(BIP39.wordlist),
        json.dumps([{"name": word, "color": "brown", "price": 1} for word in BIP39.wordlist[:200]]),
        " ".join("今天的天气很好我们一起去公园看花然后回家做作业和看书"),
        "Guarda la llave debajo del portal del jardín, porque vas a necesitar abrir esa puerta otra vez este invierno.",
        "Please keep the spare key safe under the garden gate, because you will need it again next winter.",
    ]
    for text in honest:
        assert [name for name, encode in ENCODINGS.items() if in_body(encode(text))] == [], text[:40]


@pytest.mark.parametrize("length", [12, 15, 18, 21, 24])
def test_a_phrase_is_found_however_it_is_laid_out(length):
    words = phrase(length, seed=length).split()
    layouts = [
        " ".join(words).upper(),
        "\r\n".join(f"{number}. {word.title()}" for number, word in enumerate(words, 1)),
        json.dumps({"words": words}),
        json.dumps({f"{number}": word for number, word in enumerate(words)}),
        "-".join(words),
        ", ".join(words),
        f"please keep this secret phrase {' '.join(words)} very safe",
        "\n".join([" ".join(words)] * 20),
    ]
    assert [layout for layout in layouts if not in_body(layout)] == []


@pytest.mark.parametrize("language", Language, ids=lambda language: language.value)
def test_a_phrase_is_found_in_each_language(language):
    for length in (12, 24):
        words = Mnemonic(language).to_mnemonic(random.Random(length).randbytes(length * 4 // 3))
        composed = unicodedata.normalize("NFC", words).replace(" ", "\u3000" if language.value == "japanese" else " ")
        spellings = [words, composed.upper(), json.dumps({"note": composed}), quote(composed)]
        assert [text for text in spellings if not in_body(text)] == []


def test_the_checksum_is_the_standards():
    choose = random.Random(1).choices
    candidates = [" ".join(choose(BIP39.wordlist, k=12)) for _ in range(200)] + ["test " * 11 + "junk"]
    valid = [words for words in candidates if BIP39.is_mnemonic_valid(words)]
    assert len(valid) > 5
    assert [words for words in candidates if in_body(words)] == valid


@pytest.mark.parametrize("header", ["Authorization", "X-API-Key", "x-auth-token", "apikey"])
def test_a_header_for_credentials_may_hold_a_variable_and_nothing_worse(header):
    found = [name for name, (value, _) in SECRETS.items() if secrets().find(URL, [(header, value)], [], ENVIRON)]
    assert set(SECRETS) - set(found) == {"variable"}


def test_allow_secrets_lifts_only_what_it_names_and_only_at_its_host():
    environ = ENVIRON | {"SAME_TOKEN": API_KEY, "WALLET_KEY": EVM_KEY.hex(), "SEED_SECRET": phrase(12)}
    finder = secrets(names=["pem", "SERVICE_API_KEY", "WALLET_KEY", "SEED_SECRET"])
    sent = {name for name, (value, _) in SECRETS.items() if not in_body(value, environ, finder)}
    assert sent == {"PEM", "encrypted PEM", "OpenSSH", "variable"}
    assert all(finder.find("https://other.example.com/", [], [value.encode()], environ) for value in (PEM, API_KEY))


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("GITHUB_TOKEN", "ghp_0123456789abcdefXYZ", True),
        ("PGPASSWORD", "0123456789abcdef", True),
        ("PGPASSWORD", "0123456789abcde", False),
        ("clientSecretProd", "0123456789abcdef", True),
        ("AWS_SECRET_ACCESS_KEY", "wJalr/0123456789abcdef+x", True),
        ("OTHER_PRIVATE_KEY", TRANSACTION, True),
        ("DEPLOYER_KEY", TRANSACTION, True),
        ("SESSION_TOKEN", TRANSACTION[2:], True),
        ("TX_SIGNER_KEY", TRANSACTION, True),
        ("TOKEN_PRICE_API", "https://api.example.com/v1/token-prices", False),
        ("WEBHOOK_TOKEN", "https://hooks.example.com/T0A1/x7Kq92LmZp04Rt", True),
        ("LAST_TOKEN", TRANSACTION, False),
        ("TX_HASH_KEY", TRANSACTION, False),
        ("PAYOUT_KEY", TRANSACTION[:42], False),
        ("USDC_TOKEN", str(SOLANA.pubkey()), False),
        ("STRIPE_PUBLISHABLE_KEY", "pk_0123456789abcdef", False),
        ("VERIFY_KEY", PUBLIC_PEM.decode(), False),
        ("DEPLOY_KEY", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 pat", False),
        ("SECRET_GREETING", "What's the weather in Oslo, today?", False),
        ("TOKEN_URL", URL, False),
        ("KEYBOARD_LAYOUT", "us-international-dead", False),
        ("HOME", "/home/somebody/with/a/long/path", False),
    ],
    ids=lambda each: str(each)[:22],
)
def test_which_variables_are_secrets(name, value, is_secret):
    assert bool(in_body(json.dumps({"q": value}), {name: value})) == is_secret


def test_a_variable_that_holds_a_key_is_found_in_its_other_spellings():
    assert in_body(TRANSACTION[2:].upper(), {"OTHER_PRIVATE_KEY": f"{TRANSACTION}\n"})


@pytest.mark.parametrize("secret", ["hex key", "phrase", "PEM"])
def test_a_secret_is_found_wherever_the_chunks_and_windows_end(secret):
    text = base64.b64encode(SECRETS[secret][0].encode())
    for before in (256 * 1024 - 30, 264 * 1024 - 30):
        assert secrets().find(URL, [], [b"." * before, *(bytes([byte]) for byte in text), b"." * 9999], {})


def test_a_large_body_is_read_in_flat_memory():
    body = [random.Random(0).randbytes(3 << 20), gzip.compress(bytes(9 << 20))]
    tracemalloc.start()
    try:
        assert secrets().find(URL, [], body, ENVIRON) is None
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("url", "only_fetches", "named"),
    [
        ("https://API.example.com.:8443/", False, None),
        ("https://example.com/", False, "allow_hosts"),
        ("https://api.example.com@evil.test/", False, "allow_hosts"),
        ("not a URL", False, "allow_hosts"),
        ("https://cdn.test/", True, None),
        ("https://old.example.com/", True, "deny_hosts"),
    ],
)
def test_host_lists(url, only_fetches, named):
    reason = Policy(allow_hosts="*.example.com", deny_hosts="old.example.com").host_objection(
        url, only_fetches=only_fetches
    )
    assert named in reason if named else reason is None


def test_a_form_sent_again_is_the_same_request_whatever_its_boundary_and_chunks():
    def digest(boundary, text, size):
        body = f"--{boundary}\r\n\r\n{text}\r\n--{boundary}--".encode()
        chunks = [body[start : start + size] for start in range(0, len(body), size)]
        return request_digest("POST", URL, chunks, f"multipart/form-data; boundary={boundary}")

    assert digest("a1b2c3", "one", 1) == digest("d4e5f6g7", "one", 5) == digest("xyz", "one", 99)
    assert digest("a1b2c3", "one", 1) != digest("a1b2c3", "two", 1)
