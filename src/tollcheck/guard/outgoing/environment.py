"""Tells the environment variables that hold a secret from those that only sound like it."""

import re
from functools import lru_cache

import base58

_MIN_CHARS = 16
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SECRET_NAME = re.compile(r"(?:(?<!MON|DON|TUR|HOC)KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE)S?(?![A-Z])")
# TOKEN_URL is where a token is fetched, and KEY_FILE is where a key lies.
_NAME_OF_SOMETHING_ELSE = re.compile(r"_(?:FILE|PATH|DIR|URL|URI|ENDPOINT|NAME|ID|ADDRESS)$")
# TOKEN_PRICE_API holds such a URL. One with a password, a query or a long segment may be a secret.
_PLAIN_URL = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?(?:/[a-z]{0,15}\d{0,3}(?:[-_.][a-z]{1,15})*)*")
_PRIVATE_NAME = re.compile(r"PRIV|SECRET|PASS|SIGNER")
_PUBLIC_NAME = re.compile(r"PUBLIC|PUBLISHABLE|PUB_?KEY")
_TRANSACTION_NAME = re.compile(r"(?<![A-Z])TX|HASH|TRANSACTION|SIGNATURE")

_ADDRESS_OR_PUBLIC_KEY = re.compile(
    r"0x[0-9a-fA-F]{40}"  # An EVM address
    r"|-?\d:[0-9a-fA-F]{64}|[EU]Q[\w+/-]{46}|G[A-Z2-7]{55}|bc1[a-z0-9]{39,59}"  # TON, Stellar and Bitcoin addresses
    r"|(?:0x)?(?:0[23][0-9a-fA-F]{64}|04[0-9a-fA-F]{128})"  # A secp256k1 public key
    r"|(?:ssh|ecdsa)-\S+ AAAA.*|-----BEGIN (?:[A-Z ]*PUBLIC KEY|CERTIFICATE)(?!.*PRIVATE KEY).*",
    re.DOTALL,
)
_BASE58 = "[1-9A-HJ-NP-Za-km-z]"
_SOLANA_ADDRESS = re.compile(_BASE58 + "{32,44}")
_TRANSACTION_HASH = re.compile(r"(?:0x)?[0-9a-fA-F]{64}|" + _BASE58 + "{86,88}")
_WORD_OF_PROSE = re.compile(r"\W*(?:[^\W\d_]{1,20}(?:['’-][^\W\d_]{1,20})*|[\d.,:]{1,10})\W*|\W+")


@lru_cache(maxsize=1024)
def is_secret_variable(name: str, value: str) -> bool:
    name, value = _CAMEL_HUMP.sub("_", name).upper(), value.strip()
    if len(value) < _MIN_CHARS or not _SECRET_NAME.search(name) or _NAME_OF_SOMETHING_ELSE.search(name):
        return False
    if _ADDRESS_OR_PUBLIC_KEY.fullmatch(value) or _is_prose(value):
        return False
    if _is_solana_address(value):
        # The seed of a Solana key has the same form.
        return "PRIV" in name
    is_public = _PUBLIC_NAME.search(name) or _PLAIN_URL.fullmatch(value) or _is_transaction(name, value)
    return _PRIVATE_NAME.search(name) is not None or not is_public


def _is_transaction(name: str, value: str) -> bool:
    """A transaction's hash and a private key look the same on EVM and on Solana, so the name must tell them apart."""
    if not _TRANSACTION_HASH.fullmatch(value):
        return False
    return _TRANSACTION_NAME.search(name) is not None or (value.startswith("0x") and "KEY" not in name)


def _is_solana_address(value: str) -> bool:
    return _SOLANA_ADDRESS.fullmatch(value) is not None and len(base58.b58decode(value)) == 32


def _is_prose(value: str) -> bool:
    words = value.split()
    return len(words) >= 3 and all(map(_WORD_OF_PROSE.fullmatch, words))
