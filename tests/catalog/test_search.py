"""Search by words, on both databases."""

from itertools import product

from benchmarks.search import CRAWL, missed_queries
from tests.catalog.operating import Operator, sqlite_only
from tests.support.command import needs_shared_data
from tests.support.listings import POISON, SELLER, STRANGER, URL, listing, many, option
from tests.support.site import on_testnet, tool
from tollcheck import check
from tollcheck.catalog.moderation import set_withheld
from tollcheck.catalog.records import Destination, Query, Sort
from tollcheck.catalog.sync.pipeline import sync_sources


def described(**descriptions):
    """Each at a seller of its own, whose name is one letter."""
    return [listing(resource=f"https://{name}.example/", description=text) for name, text in descriptions.items()]


def found(operator, words, **query):
    return "".join(url.removeprefix("https://")[0] for url in operator.urls(search=words, **query))


def test_a_row_must_hold_every_word_in_any_order_case_or_ending(operator):
    items = described(
        a="Prices of the main crypto coins.",
        b="Café reviews: Straße, ΟΔΟΣ, Погода, मौसम, ERC-20.",
        c="查询北京的天气预报。東京のホテルを検索。서울의 날씨를 พยากรณ์อากาศวันนี้",
        d="The price of air, 气 and 天 apart; one\0two\ud800three",
    )
    items.append(listing(on_testnet(), resource="https://e.example/getTokenHolders/r%C3%A9sum%C3%A9", tags=["defi", 1]))
    operator.sync(*items, tool("coins"))
    expected = {"crypto price": "a", "PRICING  cryptos?": "a", "price for a coin": "a", "the": "ad"}
    expected |= dict.fromkeys(
        ["cafe", "cafe\u0301 review", "STRASSE", "οδός", "погода", "मौसम", "erc20", "ＥＲＣ"], "b"
    )
    expected |= dict.fromkeys(["天气", "北京 天气预报", "ホテル", "京", "날씨", "อากาศ"], "c") | {
        "上海": "",
        "three": "d",
    }
    expected |= dict.fromkeys(["token holder", "gettokenholders", "résumé", "defi"], "e")
    expected |= dict.fromkeys(['"', "\0", "\ud800", "*", "cryp*", "NOT", "cryp:* | !caf", "'); --", "x" * 2048], "")
    assert {words: "".join(sorted(found(operator, words))) for words in expected} == expected
    assert [row.result.name for row in operator.catalog.search(Query(search="coin")).rows] == ["coins"]


def test_where_no_row_holds_every_word_those_with_the_most_are_given_and_it_says_so(operator):
    def page(words, **query):
        return operator.catalog.search(Query(surface="x402", search=words, **query))

    texts = {"a": "Scrapes any page.", "b": "A web shop.", "c": f"Scrape the web. {POISON}", "d": "Valid email or not?"}
    operator.sync(*described(**texts))
    assert (found(operator, "scrape a web page"), page("scrape a web page").words) == ("ac", (2, 3))
    assert (found(operator, "check if an email is valid"), page("check if an email is valid").words) == ("d", (2, 3))
    assert (page("scrape page").words, page("nothing here").words, page("nothing here").total) == (None, None, 0)
    # The most among the rows that pass the filters.
    assert sorted(found(operator, "scrape web", decision="safe")) == ["a", "b"]
    assert operator.catalog.discoverable(Query(search="scrape a web page")).words == (2, 3)
    assert found(operator, "email " + " ".join(f"w{chr(97 + n % 26) * (n // 26 + 2)}" for n in range(400))) == "d"


def test_of_rows_that_each_lack_a_word_those_with_the_rarest_come_first(operator):
    operator.sync(*described(a="Token prices.", b="Token holders.", c="Lists the places for a swap."))
    assert found(operator, "swap tokens") == found(operator, "swap tokens cheaply") == "cab"


def test_the_best_match_is_first_and_repeating_a_word_buys_nothing(operator):
    far_in = "Lists many things, such as ships, ports, cargo, crews, flags, routes, fuel, wind, waves and docks. "
    items = described(
        a=f"{far_in}The tide, and a table.",
        b="Tide table. " * 30,
        c="Tide heights, in a table.",
        d="Tide table.",
        e=f"Tide table. {POISON}",
    )
    operator.sync(*items, listing(resource="https://f.example/tide-table", description="Tide table."))
    assert found(operator, "tide table").replace("e", "") == found(operator, "tables tide tide").replace("e", "")
    ranks = {letter: rank for rank, letter in enumerate(found(operator, "tide table"))}
    assert ranks["f"] < ranks["d"] < min(ranks["b"], ranks["c"], ranks["e"]) and ranks["a"] == 5
    assert found(operator, "tide table", sort=Sort.NAME) == "abcdef"


def test_no_seller_fills_a_page_and_its_other_rows_can_still_be_reached(operator):
    farm = [listing(resource=f"https://w{n}.farm.example/weather", description="Weather.") for n in range(6)]
    operator.sync(*farm, *described(a="All about the weather.", b="More about the weather."))
    assert found(operator, "weather") == "wwwabwww"
    page = operator.catalog.search(Query(surface="x402", search="weather", per_seller=2))
    assert ([row.more_from_seller for row in page.rows], page.total, page.pageable) == ([0, 4, 0, 0], 8, 4)
    assert found(operator, "weather", per_seller=2, seller=page.rows[1].seller) == "wwwwww"
    assert found(operator, "weather", per_seller=2, offset=3) == "b"


def test_a_pasted_url_host_or_wallet_goes_straight_to_it(operator):
    other, mention = "https://api.weather.example/tides?at=1", f"Like weather.example, on Node.js. Not {STRANGER}."
    captor = listing(option(payTo="tides"), resource="https://c.example/", description=mention)
    operator.sync(listing(), listing(option(payTo=STRANGER), resource=other), captor)
    seller, here = Destination("seller", "weather.example"), Destination("listing", check(listing()).id)
    expected = {
        f" <{URL}> ": ([URL], here),
        "HTTP://Weather.Example/v1/forecast/?city=Oslo": ([URL], here),
        "api.weather.example/tides": ([other], Destination("listing", operator.row(other).result.id)),
        "weather.example": ([URL, other], seller),
        "https://weather.example/unlisted": ([], seller._replace(unlisted=True)),
        "API.weather.example.": ([other], seller),
        SELLER.upper(): ([URL], Destination("wallet", SELLER)),
        STRANGER: ([other], Destination("wallet", STRANGER)),
        "node.js": (["https://c.example/"], None),
        "tides": ([other], None),
        "https://unknown.example/": ([], None),
    }
    answers = {
        text: (operator.urls(search=text, per_seller=1), operator.catalog.destination(text)) for text in expected
    }
    assert answers == expected


def test_the_words_follow_an_edit_a_withholding_and_a_delisting(operator):
    operator.sync(*described(a="Tides.", b="Tides.", c="Tides.", d="Tides."))
    for _ in range(2):
        operator.sync(*described(a="Winds.", b="Tides.", c="Tides."))
    set_withheld(operator.store, [operator.row("https://b.example/").result.id], withheld=True)
    assert (found(operator, "tide"), found(operator, "wind")) == ("c", "a")


def test_a_huge_text_is_stored_and_its_start_is_found(operator):
    words = " ".join(f"{chr(0x4E00 + n % 20000)}{chr(0x4E00 + n * 7 % 20000)}ﷺ{n}" for n in range(20_000))
    operator.sync(listing(serviceName="é" * 5000, description=f"Tides {words}", tags=[words]))
    assert operator.urls(search="tide") == [URL]


def test_the_command_searches_words_and_the_literal_search_points_to_it(sqlite_catalog_url, tmp_path):
    with Operator(sqlite_catalog_url, tmp_path) as operator:
        operator.sync(*many(2), *described(a="Tides."))
        literal = operator.command("search", "city weather")
        words = operator.command("search", "--words", "city", "weather", "--pay-to", SELLER, "--format", "jsonl")
    assert (literal.out, "--words" in literal.err, len(words.results)) == ("", True, 2)


@sqlite_only
@needs_shared_data
def test_each_of_the_thirty_queries_finds_a_fitting_listing(operator):
    sync_sources(operator.store, [str(CRAWL)])
    assert missed_queries(operator.catalog) == []


def test_a_page_is_the_same_whether_or_not_a_sample_of_the_matches_bounds_it(operator, monkeypatch):
    def pages():
        asked = product((None, 1, 3), (0, 1, 3, 9), ("tide", "tide table of the north sea coast"))
        return [
            operator.catalog.search(Query(surface="x402", search=words, per_seller=most, offset=offset, limit=2))
            for most, offset, words in asked
        ]

    texts = ["Tide table.", "Tides of the north sea coast, in a table.", "A table for the coast: north, sea and tide."]
    hosts = [*(f"https://s{n % 5}.example" for n in range(22)), "mcp://tool", "mcp://tool"]
    operator.sync(
        *(
            listing(resource=f"{host}/{n}", description=texts[n % 3] + " More." * (n % 7))
            for n, host in enumerate(hosts)
        )
    )
    monkeypatch.setattr("tollcheck.catalog.query.selection._SAMPLED_MATCHES", 0)
    unbounded = pages()
    assert all(page.rows for page in unbounded[:6]) and unbounded[0].total == 24
    for sampled in (4, 9, 24):
        monkeypatch.setattr("tollcheck.catalog.query.selection._SAMPLED_MATCHES", sampled)
        assert pages() == unbounded
