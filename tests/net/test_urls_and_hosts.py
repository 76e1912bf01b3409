import pytest

from tests.support.listings import listing, option
from tollcheck.catalog.rows.eligibility import why_not_eligible
from tollcheck.listing.reader import raw_item, read_listing
from tollcheck.net.hosts import host_and_parents, host_named, registrable_domain
from tollcheck.net.target import BadUrl, target_of


@pytest.mark.parametrize(
    ("listed", "sent"),
    [
        ("HTTPS://Shop.Example.:443/A/../b//{id}/:x?q=%2f&r=|#tool", "https://shop.example/A/../b//{id}/:x?q=%2f&r=|"),
        ("https://shop.example", "https://shop.example/"),
        ("https://shop.example:8443?", "https://shop.example:8443/?"),
        ("https://bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
        ("https://0x7f.1/", "https://127.0.0.1/"),
        ("https://2130706433/", "https://127.0.0.1/"),
        ("https://[0:0::1]:8/", "https://[::1]:8/"),
        ("https://shop.example/@me", "https://shop.example/@me"),
    ],
)
def test_the_host_is_normalised_and_the_path_is_not(listed, sent):
    assert target_of(listed).url == sent


@pytest.mark.parametrize(
    "url",
    [
        "https://shop.example/a HTTP/1.1",
        "https://shop.example/a\r\nX-PAYMENT: 1",
        "https://shop.example/a\n",
        "https://shop\t.example/",
        "https://shop.example/\0",
        "https://shop.example/\udc80",
        "https://user:secret@shop.example/",
        "https://@shop.example/",
        "https://shop.example\\@other.example/",
        "https://shop.example\\.other.example/",
        "https:/shop.example/",
        "https:///shop.example/",
        "https://shop.example../",
        "https://shop..example/",
        "https://shop.example:0/",
        "https://shop.example:65536/",
        f"https://{'a' * 64}.example/",
        f"https://shop.example/{'a' * 8000}",
        "ftp://shop.example/",
        "",
    ],
)
def test_a_url_that_cannot_be_sent_as_it_stands_is_refused(url):
    with pytest.raises(BadUrl):
        target_of(url)


@pytest.mark.parametrize(
    ("item", "why"),
    [
        (listing(), None),
        (listing(option(network="base-sepolia"), option(network="base"), method="get"), None),
        (listing(method="POST"), "the listing does not say GET"),
        (listing(method=None), "the listing does not say GET"),
        (listing(option(network="base-sepolia")), "the listing names no known mainnet"),
        (listing(option(network="eip155:987654321")), "the listing names no known mainnet"),
        (listing(resource="http://shop.example/"), "the URL is not https"),
        (listing(resource="https://key@shop.example/"), "the URL holds credentials"),
    ],
)
def test_eligibility(item, why):
    assert why_not_eligible(read_listing(raw_item(item))) == why


@pytest.mark.parametrize(
    "spelling",
    [
        "bücher.example",
        " BÜCHER.Example. ",
        "xn--bcher-kva.example:8443",
        "*.bücher.example",
        "http://bücher.example/a?b",
    ],
)
def test_every_spelling_of_a_host_is_one_host(spelling):
    assert host_named(spelling) == "xn--bcher-kva.example"


def test_an_address_is_a_host_with_no_parents():
    assert host_named("0:0::1") == host_named("[::1]:443") == "[::1]"
    assert host_and_parents("127.0.0.1") == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("a.b.shop.example", "shop.example"),
        ("api.shop.co.uk", "shop.co.uk"),
        ("api.seller.vercel.app", "seller.vercel.app"),
        ("vercel.app", "vercel.app"),
        ("a.shop.xn--55qx5d.cn", "shop.xn--55qx5d.cn"),
        ("127.0.1.1", "127.0.1.1"),
        ("[::1]", "[::1]"),
    ],
)
def test_the_registrable_domain_follows_the_public_suffix_list_with_its_private_section(host, domain):
    assert registrable_domain(host) == domain
