"""What the rules across listings take to be alike."""

from itertools import product

import pytest

from tests.support.listings import listing
from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.rules.neighbours.bulk import stamped_wordings
from tollcheck.rules.neighbours.domains import DomainIndex
from tollcheck.rules.neighbours.traits import address_trait, traits_of

WORDS = ["".join(letters) for letters in product("bdfgklm", "aeiou", "nprst")]


@pytest.mark.parametrize(
    ("domain", "resembles"),
    [
        *((one, True) for one in ("modernweathr.com", "modernweatherr.com", "modernweathar.com", "modernwaether.com")),
        *((one, True) for one in ("m0dernweath3r.com", "modemvveather.com", "mоdеrnwеathеr.com", "módernweáther.com")),
        *((one, True) for one in ("modern-weather.com", "modernweather.io", "modernweather.co.uk")),
        *((one, True) for one in ("modernweather.vercel.app", "modernweather-com.net", "modern-weathr.io")),
        *((one, False) for one in ("modernweather.com", "modernfeathers.com", "weather.com", "odernweatherx.com")),
    ],
)
def test_a_domain_that_resembles_another(domain, resembles):
    assert bool(DomainIndex(["modernweather.com"]).resembling(domain.encode("idna").decode())) is resembles


@pytest.mark.parametrize("pair", [("abc.com", "abd.com"), ("10.0.0.1", "10.0.0.2"), ("ab.vercel.app", "ac.vercel.app")])
def test_very_short_names_and_ip_addresses_do_not(pair):
    assert DomainIndex(pair[:1]).resembling(pair[1]) == []


@pytest.mark.parametrize("prefix", ["", "0x", "addr1", "keeta_", "0:"])
def test_an_addresss_ends_are_taken_after_its_prefix(prefix):
    one, same_ends, other = (address_trait(f"{prefix}{start}{'7' * 30}wxyz") for start in ("abcd1", "abcd2", "abce1"))
    assert one.key == same_ends.key != other.key


def traits(**changes):
    return traits_of(read_listing(raw_item(listing(**changes))))


@pytest.mark.parametrize(
    ("make", "stamped"),
    [
        (lambda n: {"description": "Premium API access"}, True),
        (lambda n: {"description": f"Record 0x{n:x}f, page {n}"}, True),
        (lambda n: {"description": f"Today's weather in {' '.join(WORDS[n : n + 1 + n % 3])}, by the hour"}, True),
        (lambda n: {"description": f"查询{chr(0x4E00 + n)}市的天气预报"}, True),
        (lambda n: {"description": None, "resource": f"https://a.example/item/{n}"}, True),
        (lambda n: {"description": None, "resource": f"https://a.example/api/v1/{WORDS[n]}"}, False),
        (lambda n: {"description": " ".join(WORDS[n : n + 6]) + " | Powered by Us"}, False),
    ],
    ids=["identical", "numbers", "names", "Chinese", "path", "distinct paths", "common ending"],
)
def test_what_a_template_is(make, stamped):
    wordings = [traits(**make(n)).wording for n in range(101)]
    assert stamped_wordings(wordings) == (set(wordings) if stamped else set())


def test_words_are_counted_in_a_language_without_spaces():
    assert [
        traits(description=text).descriptions[0][2] for text in ("天气预报", "查询任何城市每小时的天气预报和风力")
    ] == [2, 9]


def test_stored_keys_stay_as_they_are():
    assert [trait.key for trait in traits(serviceName="Sky").all()] == [
        "05031187f3a1916c277fe9a3",
        "92c2f63f042eb62156f423d7",
        "4092aca0db7a1116cf5c8db8",
    ]
