import json
import os
from pathlib import Path

import jsonschema
import pytest

from tests.support.command import ROOT, tollcheck
from tests.support.listings import POISON, listing, many, option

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
