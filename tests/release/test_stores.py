"""What a release stored opens whole. Later releases may add fields, history and migrations."""

import json
import re
from collections import Counter

import pytest

from tests.catalog.operating import Operator
from tests.release.record import named
from tests.release.stores import OLDER_RULES, RELEASES, ReleasedStore, planned_requests
from tests.support import hurried
from tests.support.command import start, tollcheck
from tests.support.listings import SELLER, STRANGER, option
from tests.support.tls_servers import ROBOTS, gaps, v2_402

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)

# Better rules may change an answer, but none of these.
FACTS = ("surface", "endpoint_url", "method", "name", "price_usd", "networks", "pay_to", "scanned_from", "live_check")
RECORDS = ("source", "first_seen_at", "delisted_at", "withheld", "overrules")


def as_known_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_known_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_known_to, old, new))
    return new


def exported(store):
    return {row["id"]: row for row in map(json.loads, store.printed("export").splitlines())}


def remembered_findings(row):
    """Those that the listing alone would not give again."""
    return {
        (finding["rule"], finding["pointer"], finding["seen_at"])
        for finding in row["findings"]
        if finding["seen_at"] or finding["rule"] == "recipient-recently-changed"
    }


def assert_history_kept(old, new):
    oldest = new["history"][len(new["history"]) - len(old["history"]) :]
    assert as_known_to(old["history"], oldest) == old["history"]


def test_it_opens_whole(release, blank_database_url):
    store = ReleasedStore(release, blank_database_url)
    assert as_known_to(store.shown["export"], list(exported(store).values())) == store.shown["export"]
    optouts = [line.split()[:2] for line in store.printed("optout", "list").splitlines()]
    assert optouts == [line.split() for line in store.shown["optouts"]]
    assert planned_requests(store.printed("probe", "--dry-run")) == store.shown["still_to_ask"]


def test_its_lists_sellers_and_feeds_are_whole_as_soon_as_it_is_opened(release, blank_database_url, tmp_path):
    rows = ReleasedStore(release, blank_database_url).shown["export"]
    listed = [row for row in rows if row["surface"] == "x402" and not row["delisted_at"]]
    with Operator(blank_database_url, tmp_path) as operator:
        catalog = operator.catalog
        assert operator.urls() == [row["endpoint_url"] for row in listed if not row["testnet_only"]]
        assert catalog.overview("x402").read == sum(one.listings for one in catalog.sellers().rows) == len(listed)
        assert operator.urls(search="meteo", pay_to=SELLER, network="polygon") == ["https://weather.example/v1"]
        weather, gone = catalog.seller("weather.example"), catalog.seller("gone.example")
        assert (weather.lowest_usd, weather.highest_usd, gone.delisted) == ("0.0025", "0.01", 1)
        assert [item.change.after for item in catalog.changes(pay_to=SELLER, fields=["recipient"])] == [STRANGER]

        # Who came first, and what was withheld, are remembered too.
        impostor = named("weathr", option(payTo="0x" + "3" * 40))
        operator.sync(impostor, named("private", resource="http://private.example/v1/"), source="later.json")
        assert operator.row(impostor["resource"]).imitates == "weather.example"
        assert operator.row("http://private.example/v1/").withheld


def test_a_sync_under_new_rules_loses_nothing(release, blank_database_url):
    store = ReleasedStore(release, blank_database_url, older_rules=True)
    store.sync_again()
    rows = exported(store)
    assert list(rows) == [old["id"] for old in store.shown["export"]]
    for old in store.shown["export"]:
        new, kept = rows[old["id"]], {key: old[key] for key in (*FACTS, *RECORDS)}
        assert new["rules_version"] != OLDER_RULES
        assert as_known_to(kept, new) == kept
        assert_history_kept(old, new)
        assert {change["cause"] for change in new["history"][: -len(old["history"]) or None]} <= {"rules"}
        assert remembered_findings(new) >= remembered_findings(old)
        overruled = {(overrule["rule"], overrule["pointer"]) for overrule in old["overrules"]}
        assert not overruled & {(finding["rule"], finding["pointer"]) for finding in new["findings"]}
    assert planned_requests(store.printed("probe", "--dry-run")) == store.shown["still_to_ask"]


def test_withheld_text_and_an_overruled_finding_can_be_brought_back(release, blank_database_url):
    store = ReleasedStore(release, blank_database_url)
    withheld = next(row for row in store.shown["export"] if row["withheld"])
    overruled = next(row for row in store.shown["export"] if row["overrules"])
    rule = overruled["overrules"][0]["rule"]
    store.run("withhold", withheld["id"], "--undo")
    store.run("overrule", overruled["id"], rule, "--undo")
    rows = exported(store)
    listed = json.loads((release / "source.json").read_text())["items"]
    text = next(item["description"] for item in listed if item["resource"] == withheld["endpoint_url"])
    assert text in [change["after"] for change in rows[withheld["id"]]["history"]]
    assert rule in [finding["rule"] for finding in rows[overruled["id"]]["findings"]]


def test_the_run_under_way_resumes_and_asks_nothing_twice(release, blank_database_url, tmp_path):
    store = ReleasedStore(release, blank_database_url)
    remaining = [url for url in store.shown["still_to_ask"] if not url.endswith(ROBOTS)]
    answers = {host: {} for host in store.shown["sellers"]}
    for url in remaining:
        host, path = re.fullmatch(r"https://(.+):\d+(/.*)", url).groups()
        answers[host][path] = v2_402(url=url)
    with store.with_sellers(answers, tmp_path) as sites:
        assert start("probe", env=store.environment, script=hurried.__file__).wait() == 0
    asked = sorted(site.url(path) for site in sites.values() for path in site.paths)
    assert asked == store.shown["still_to_ask"]
    assert max(Counter(asked + store.shown["asked"]).values()) == 1
    assert min(gap for site in sites.values() for gap in gaps(site)) >= hurried.PACE_SECONDS

    rows = exported(store)
    for old in store.shown["export"]:
        new = rows[old["id"]]
        if old["endpoint_url"] in remaining:
            assert new["live_check"]["state"] == "matched"
        else:
            assert as_known_to(old["live_check"], new["live_check"]) == old["live_check"]
        assert remembered_findings(new) >= remembered_findings(old)
        assert_history_kept(old, new)


def test_feed_readers_see_no_old_entry_as_new(release, blank_database_url):
    # An entry's id is a digest of its time.
    store = ReleasedStore(release, blank_database_url, keep_times=True)
    with store.served() as client:
        assert set(re.findall(r"urn:uuid:[\w-]+", client.get("/changes.atom").text)) >= set(store.shown["feed_ids"])


def test_its_baseline_still_covers_its_findings(release):
    assert tollcheck("check", "listings.json", cwd=release).code == 1
    assert tollcheck("check", "listings.json", "--baseline", "baseline.json", cwd=release).code == 0
