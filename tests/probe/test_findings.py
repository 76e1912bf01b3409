"""What a reading does to a listing's answer."""

import pytest

from tests.support.listings import SELLER, STRANGER, THEFT, listing, option, payment_required, rules_of
from tests.support.tls_servers import encoded, reply, v2_402
from tests.support.x402_sellers import POLYGON, mock_facilitator, offer, official_seller, route, serving

SWAPPED = v2_402(option(payTo=STRANGER))


@pytest.fixture
def site(operator, internet):
    site = internet.site()
    operator.sync(site.url())
    return site


@pytest.fixture
def read(operator, site):
    def read(answer):
        site.answers["*"] = answer
        operator.run()
        return operator.result(site.url())

    return read


def test_the_official_middleware_is_read_and_never_paid(operator, internet, tmp_path):
    pem = tmp_path / "server.pem"
    internet.authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    routes = {"GET /same": route(), "GET /swapped": route(offer(pay_to=STRANGER)), "GET /dear": route(offer("$0.11"))}
    with mock_facilitator() as facilitator, serving(official_seller(facilitator, routes), ssl_certfile=pem) as port:
        urls = [f"https://127.0.0.1:{port}/{path}" for path in ("same?city=Oslo", "swapped", "dear", "free")]
        operator.sync(*urls)
        assert operator.run() == {"matched": 1, "differs": 2, "no_402": 1}
    found = [rules_of(operator.result(url)) for url in urls]
    assert found == [set(), {"live-recipient-changed"}, {"live-price-jump"}, set()]
    assert facilitator.settled == []


def test_a_v1_402_is_compared_like_with_like(read):
    terms = option(network="base", amount=None, maxAmountRequired="100000", asset=option()["asset"].lower())
    result = read(reply(402, {"x402Version": 1, "accepts": [terms]}))
    assert (result.live_check.state, result.live_check.status, result.findings) == ("matched", 402, ())
    assert result.scanned_from == "listing+live"


def test_another_recipient_means_review_and_shows_its_date(read):
    result = read(SWAPPED)
    [finding] = result.findings
    assert (result.decision, result.live_check.state, finding.rule) == ("review", "differs", "live-recipient-changed")
    assert finding.seen_at == result.live_check.checked_at is not None


def test_live_text_is_capped_at_high_and_no_payment_rule_runs(read):
    result = read(v2_402(option(), option(network=POLYGON, payTo="nobody"), url="http://x.example", description=THEFT))
    assert {(finding.rule, finding.severity) for finding in result.findings} == {
        ("exfiltration", "high"),
        ("local-access", "high"),
    }
    assert result.decision == "review"


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        (reply(200), "no_402"),
        (reply(402, "<html>"), "unreadable_402"),
        (reply(402, {"x402Version": 1, "accepts": []}), "unreadable_402"),
        (lambda connection: None, "unreachable"),
    ],
    ids=["200", "HTML", "no option", "dropped"],
)
def test_no_readable_402_changes_nothing(read, answer, state):
    clean = read(answer)
    assert (clean.live_check.state, clean.trust_score) == (state, 100)
    flagged = read(SWAPPED)
    assert read(answer).findings == flagged.findings != ()


def test_a_later_matching_reading_clears_a_finding(read):
    assert read(SWAPPED).decision == "review"
    assert read(v2_402()).decision == "safe"


def test_a_listing_that_catches_up_clears_a_finding(operator, site, read):
    read(SWAPPED)
    operator.sync(listing(option(payTo=STRANGER), resource=site.url()))
    assert rules_of(operator.result(site.url())) == {"recipient-recently-changed"}
    assert operator.state(site.url()) == "matched"


def test_the_finding_says_when_the_site_lists_that_address_elsewhere(operator, site, read):
    assert "lists" not in read(SWAPPED).findings[0].evidence
    operator.sync(site.url(), listing(option(payTo=STRANGER), resource=site.url("/other")))
    assert "lists that address" in read(SWAPPED).findings[0].evidence


def test_a_new_recipient_at_every_reading_is_worded_as_a_fact(read):
    results = [read(v2_402(option(payTo=SELLER[:-1] + digit))) for digit in "234"]
    assert [result.decision for result in results] == ["review"] * 3
    assert "every reading" not in results[0].findings[0].evidence
    assert "every reading" in results[-1].findings[0].evidence


def test_text_in_the_body_beside_a_clean_header_is_a_live_finding(read):
    result = read(reply(402, {"next": THEFT}, payment_required=encoded(payment_required())))
    assert [(finding.rule, finding.severity) for finding in result.findings] == [
        ("exfiltration", "high"),
        ("local-access", "high"),
    ]
