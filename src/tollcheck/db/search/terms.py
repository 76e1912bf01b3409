"""What is indexed for a listing, and what a search looks for. A term is there or not, so repeating it gains nothing."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from urllib.parse import unquote

from tollcheck.db.search.words import words_of
from tollcheck.listing.urls import path_of

# Only so many words of a field can raise a listing, or a long one would hold every word and pair.
_LEADING_WORDS = 12
_PAIRED_WORDS = 24
_FILLERS = frozenset(
    words_of("a an and any are at by for from how i if in is it me my of on or that the this to what with").in_order
)


def listing_terms(name: str, url: str, description: str, others: Iterable[str] = ()) -> str:
    """With spaces between."""
    titles = [words_of(name), words_of(unquote(path_of(url)))]
    lead = words_of(description)
    rest = words_of(" ".join([unquote(url.partition("://")[2] or url), *others]))
    terms = {word for words in (*titles, lead, rest) for word in chain(*words)}
    for words in titles:
        terms.update(map(_in_title, _telling(chain(*words))[:_LEADING_WORDS]))
    terms.update(map(_in_lead, _telling(lead.in_order)[:_LEADING_WORDS]))
    for words in (*titles, lead):
        terms.update(_pairs(_telling(words.in_order)[:_PAIRED_WORDS]))
    return " ".join(sorted(map(_in_ascii, terms)))


def search_terms(text: str) -> tuple[list[str], list[str]]:
    """The terms that a match needs, and those that make it better. "The" is needed only where no other word is."""
    asked = words_of(text).in_order
    words = _telling(asked) or list(dict.fromkeys(asked))
    leading = words[:_LEADING_WORDS]
    preferred = [*map(_in_title, leading), *map(_in_lead, leading), *_pairs(leading)]
    return list(map(_in_ascii, words)), list(map(_in_ascii, preferred))


def _telling(words: Iterable[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in _FILLERS]


def _in_title(word: str) -> str:
    return f"_{word}"


def _in_lead(word: str) -> str:
    return f"{word}_"


def _pairs(words: list[str]) -> Iterator[str]:
    """Neighbours, in either order."""
    return (f"{one}__{other}" if one < other else f"{other}__{one}" for one, other in pairwise(words))


def _in_ascii(term: str) -> str:
    """Letters, digits and `_` alone, which mean nothing in either database's queries and fit any encoding."""
    return term if term.isascii() else f"u_{term.encode().hex()}"
