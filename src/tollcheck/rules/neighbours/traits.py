"""The little that these rules need of a listing, so that thousands can be compared without being read again."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tollcheck.listing.shapes import Listing
from tollcheck.listing.urls import path_of
from tollcheck.text.normalize.fold import fold

_MAX_DESCRIPTIONS = 8
_MAX_COMPARED_CHARS = 4000
_MAX_WORDING_WORDS = 40
_MAX_WORDING_CHARS = 400
# Thai, kana and Chinese characters, which stand without spaces. Two of them count as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_ASCII_WORD = re.compile("[a-z0-9]+")  # The same, several times as fast.
_WORD_WITH_DIGIT = re.compile(r"\b[^\W\d]*+\d\w*")
_STORABLE_ADDRESS = re.compile(r"[!-~]{1,200}")
_ADDRESS_BODY = re.compile(r"(?:0x|addr1|addr_test1|keeta_|-?[0-9]+:)?+([A-Za-z0-9]{20,})")


class Trait(NamedTuple):
    """A value of which the catalog remembers who had it first. It is stored, so its recipe must stay."""

    key: str
    """Shared by equal texts, and by addresses with the same ends."""
    address: str = ""


class Traits(NamedTuple):
    url_pointer: str
    name: str | None
    """The key of the name that it gives itself."""
    descriptions: list[tuple[str, str, int]]
    """Each one's key, pointer and count of words."""
    recipients: dict[str, str]
    """Each address's first pointer."""
    wording: str
    """How its description starts, or else its path, with `#` for each word that holds a digit."""

    def all(self) -> Iterator[Trait]:
        if self.name:
            yield Trait(self.name)
        for key, _, _ in self.descriptions:
            yield Trait(key)
        yield from map(address_trait, self.recipients)

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Traits":
        return cls(*json.loads(text))


def compared_traits(listing: Listing) -> Traits | None:
    """Only x402 listings are compared with their neighbours."""
    return traits_of(listing) if listing.surface == "x402" else None


def traits_of(listing: Listing) -> Traits:
    path = path_of(listing.url or "")
    first_pointers: dict[str, str] = {}
    for pointer, text in listing.descriptions.items():
        first_pointers.setdefault(text, pointer)
    distinct = islice(first_pointers.items(), _MAX_DESCRIPTIONS)
    described = [(pointer, words) for text, pointer in distinct if (words := _words(text))]
    start = " ".join(described[0][1][:_MAX_WORDING_WORDS]) if described else "".join(path.split())
    recipients: dict[str, str] = {}
    for option in listing.options:
        if option.recipient:
            recipients.setdefault(storable_address(option.recipient), option.pointer_to("payTo"))
    return Traits(
        url_pointer=listing.url_pointer,
        name=None if listing.name == f"{listing.host}{path}" else text_key("name", listing.name),
        descriptions=[(_key("description", words), pointer, _count(words)) for pointer, words in described],
        recipients=recipients,
        wording=_WORD_WITH_DIGIT.sub("#", start[:_MAX_WORDING_CHARS]),
    )


def text_key(kind: str, text: str) -> str | None:
    """Case, punctuation, spacing and look-alike letters make no difference."""
    words = _words(text)
    return _key(kind, words) if words else None


def domain_trait(seller: str) -> Trait:
    return Trait(_key("seller", [seller]))


def storable_address(recipient: str) -> str:
    return recipient if _STORABLE_ADDRESS.fullmatch(recipient) else _key("prose", [recipient])


@lru_cache(maxsize=16_384)
def address_trait(address: str) -> Trait:
    body = _ADDRESS_BODY.fullmatch(address)
    return Trait(_key("address", [body[1][:4], body[1][-4:]] if body else [address]), address)


def _words(text: str) -> list[str]:
    plain = fold(text[:_MAX_COMPARED_CHARS]).casefold()
    return (_ASCII_WORD if plain.isascii() else _WORD).findall(plain)


def _count(words: list[str]) -> int:
    text = "".join(words)
    return len(words) if text.isascii() else len(words) - len(_UNSPACED_CHARACTER.findall(text)) // 2


def _key(kind: str, words: list[str]) -> str:
    return hashlib.blake2b(" ".join([kind, *words]).encode(errors="surrogatepass"), digest_size=12).hexdigest()
