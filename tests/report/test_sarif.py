import io
import json
import os
from pathlib import Path

import jsonschema
import pytest

from tests.support.command import ROOT, tollcheck
from tests.support.listings import POISON, listing, many, option
from tests.support.tls_servers import Internet, reply
from tollcheck import check
from tollcheck.report.sarif_report import SarifReport

SCHEMA = Path(__file__).parent / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


def sarif(*sources, **options):
    return json.loads(tollcheck("check", *sources, "--format", "sarif", **options).out)


def places(log):
    found = [(r["ruleId"], r["locations"][0]["physicalLocation"]) for r in log["runs"][0]["results"]]
    return {rule: (place["artifactLocation"]["uri"], place["region"]["startLine"]) for rule, place in found}


@pytest.mark.skipif(not SCHEMA.exists() and os.environ.get("CI") != "true", reason="the SARIF schema needs npm")
@pytest.mark.parametrize("stdin", [json.dumps(listing()), json.dumps(listing(serviceName="\ud800")) + "\n{oops\n"])
def test_it_validates_against_the_schema(stdin):
    schema = json.loads(SCHEMA.read_text())
    jsonschema.validate(sarif("-", stdin=stdin.encode()), schema)
    jsonschema.validate(sarif("-", ROOT / "examples/listings.json", stdin=stdin.encode()), schema)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_finding_is_at_the_line_of_its_field(tmp_path, newline):
    spoiled = listing(option(), option(amount="$1"), tags=["{", "]", POISON])
    text = json.dumps({"items": [*many(2), spoiled]}, indent=2)
    (tmp_path / "my listings.json").write_text(text, newline=newline)
    line_of = {word: text[: text.index(word)].count("\n") + 1 for word in (POISON, "$1")}
    assert places(sarif(tmp_path / "my listings.json", cwd=tmp_path)) == {
        "tool-poisoning": ("my%20listings.json", line_of[POISON]),
        "unusable-terms": ("my%20listings.json", line_of["$1"]),
    }


def test_listing_text_makes_no_link_in_a_message():
    log = sarif(
        "-", stdin=json.dumps(listing(description=POISON, serviceName="[click](https://x.example) {0}")).encode()
    )
    assert r"\[click\](https://x.example) {{0}}" in log["runs"][0]["results"][0]["message"]["text"]


def test_what_came_over_the_network_has_a_path_and_a_fingerprint_that_github_takes(tmp_path):
    with Internet(tmp_path) as internet:
        page = {"items": [listing(description=POISON, tags=[POISON], resource="https://shop.example:8443/../a b?k=1")]}
        alerts = sarif(internet.site({"*": reply(200, page, connection="close")}, tls=False).url())["runs"][0][
            "results"
        ]
    assert {alert["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for alert in alerts} == {
        "x402/shop.example/a%20b"
    }
    assert len({alert["partialFingerprints"]["primaryLocationLineHash"] for alert in alerts}) == len(alerts) > 1


def test_a_failed_run_cannot_pass_for_a_clean_one():
    nothing = tollcheck("check", "missing.json", "--format", "sarif")
    assert (nothing.code, nothing.out) == (2, "")
    [invocation] = sarif("-", "missing.json", stdin=json.dumps(listing()).encode())["runs"][0]["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "missing.json" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_only_the_worst_25000_findings_are_kept():
    report = SarifReport(out := io.StringIO())
    mild, grave = (
        report.render(check(item)) for item in (listing(option(amount="2000000")), listing(description=POISON))
    )
    for entry in (*[mild] * 25_000, grave):
        report.add(entry)
    report.close()
    [run] = json.loads(out.getvalue())["runs"]
    assert (len(run["results"]), run["results"][-1]["ruleId"]) == (25_000, "tool-poisoning")
    assert "25,000 of 25,001" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
