import csv
import io
import json
import os
import pty
import subprocess
import sys

import pytest

from tests.support.command import COMMAND, ROOT, SHARED, needs_shared_data, tollcheck
from tests.support.listings import POISON, THEFT, listing, many, option
from tollcheck import check

EXAMPLES = ROOT / "examples/listings.json"
HOSTILE = listing(
    option(payTo="\x1b[2J"), serviceName="=cmd|x\x1b]0;t\x07\nSafe\u202e\x9b\ud800", metadata={"\x1b[1m": POISON}
)


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items).encode()


def test_json_and_json_lines_give_the_librarys_results_in_input_order():
    expected = [check(item).to_dict() for item in json.loads(EXAMPLES.read_text())["items"]]
    assert json.loads(tollcheck("check", EXAMPLES, "--format", "json").out) == expected
    assert tollcheck("check", EXAMPLES, "--format", "jsonl").results == expected
    assert {result["decision"] for result in expected} == {"safe", "review", "do_not_connect"}


def test_text_is_worst_first_with_evidence_remedy_and_count():
    out = tollcheck("check", "-", stdin=lines([listing(), listing(description=POISON), listing(description=THEFT)])).out
    assert out.index("Do not connect  0/100") < out.index("Review before you connect  50/100") < out.index("Safe to")
    assert all(part in out for part in ("line 3", "/description: ", "id_rsa", "Fix: ", "code isn't visible"))
    assert "Checked 3 listings: 1 Do not connect, 1 Review before you connect, 1 Safe to connect." in out


def test_a_big_source_gets_a_summary():
    items = lines([*many(300), listing(description=POISON)])
    out = tollcheck("check", "-", stdin=items).out
    assert out.count("/100") == 1
    assert "300 results are not shown, all of them Safe" in out
    assert tollcheck("check", "-", "--all", stdin=items).out.count(" connect  ") == 301


def test_a_source_big_enough_for_workers_keeps_its_order():
    items = many(4100)
    items[4050]["description"] = POISON
    run = tollcheck("check", "-", "--format", "jsonl", stdin=lines(items))
    assert [result["endpoint_url"] for result in run.results] == [item["resource"] for item in items]
    assert (run.code, run.results[4050]) == (1, check(items[4050]).to_dict())


@pytest.mark.parametrize("output_format", ["text", "json", "jsonl", "csv", "sarif"])
def test_listing_text_cannot_act_on_a_terminal(output_format):
    run = tollcheck("check", "-", "--format", output_format, stdin=lines([HOSTILE, HOSTILE | {"resource": "\x1b[2J"}]))
    assert (run.out + run.err).replace("\n", "").isprintable()
    assert "\nSafe" not in run.out
    assert "code isn't visible" in run.out


def test_csv_holds_no_formula():
    (row,) = csv.DictReader(io.StringIO(tollcheck("check", "-", "--format", "csv", stdin=lines([HOSTILE])).out))
    assert row["name"].startswith("'=cmd|x<U+001B>")
    assert (row["decision"], row["rules"].split()[-1]) == ("review", "invalid-recipient")


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(environment, coloured):
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    subprocess.run([*COMMAND, "check", "-"], input=lines([listing()]), stdout=terminal, env=env, check=True)
    assert (b"\x1b[1;32mSafe" in os.read(screen, 65536)) is coloured
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("description", "flags", "code"),
    [
        ("Weather", [], 0),
        (POISON, [], 1),
        (POISON, ["--fail-on", "do_not_connect"], 0),
        (THEFT, ["--fail-on", "do_not_connect"], 1),
        (THEFT, ["--fail-on", "never"], 0),
        (THEFT, ["missing.json"], 3),
        ("Weather", ["--format", "xml"], 2),
    ],
)
def test_exit_codes(description, flags, code):
    assert tollcheck("check", "-", *flags, stdin=lines([listing(description=description)])).code == code


def test_bad_input_names_the_cause_and_the_place(tmp_path):
    assert (run := tollcheck("check", "missing.json", tmp_path)).code == 2
    assert "missing.json: no such file" in run.err
    assert f"{tmp_path}: is a directory" in run.err

    (tmp_path / "rows.jsonl").write_bytes(lines(many(1)) + b"{oops\n" + lines(many(1)))
    run = tollcheck("check", "rows.jsonl", "--format", "jsonl", cwd=tmp_path)
    assert (run.code, [result["decision"] for result in run.results]) == (1, ["safe", "review", "safe"])
    assert "rows.jsonl:2: not fully read: it is not valid JSON" in run.err


def test_a_cut_file_still_gives_valid_json():
    run = tollcheck("check", "-", "--format", "json", stdin=json.dumps({"items": many(3)}).encode()[:-50])
    assert (run.code, len(json.loads(run.out))) == (3, 2)


def test_a_check_loads_no_database_web_or_job_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "tollcheck", "check", EXAMPLES]
    imports = {
        line.split("|")[-1].strip()
        for line in subprocess.run(arguments, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in imports
    assert imports.isdisjoint({"sqlalchemy", "fastapi", "dbos", "httpx", "pydantic", "x402", "mcp"})


@needs_shared_data
def test_the_december_capture():
    results = tollcheck("check", SHARED / "data/bazaar/cdp-2025-12-31.json.gz", "--format", "jsonl").results
    others = [result for result in results if "plain-http" not in {finding["rule"] for finding in result["findings"]}]
    assert (len(results), len(results) - len(others)) == (1400, 43)
    assert sum(result["price_usd"] is not None for result in results) >= 0.97 * 1400
    flagged = [result["top_findings"][0]["rule"] for result in others if result["decision"] != "safe"]
    # Those two rules state facts. Any other finding on these sellers is taken for a false alarm.
    assert len([rule for rule in flagged if rule not in ("extreme-price", "burn-recipient")]) <= 0.002 * 1400
    assert len(flagged) <= 4


@needs_shared_data
def test_the_other_captures_and_the_raw_replies():
    for name, count in (("2026-03-17", 999), ("2026-08-14", 3)):
        run = tollcheck("check", SHARED / f"data/bazaar/cdp-{name}.json.gz", "--format", "jsonl", "--fail-on", "never")
        assert (run.code, len(run.results)) == (0, count)
    raw, decoded = (sorted(SHARED.glob(f"data/responses/*.{ending}")) for ending in ("http", "decoded.json"))
    results = tollcheck("check", *raw, "--format", "jsonl").results
    assert results == [check(json.loads(path.read_text())).to_dict() for path in decoded]
    assert len(results) == 3
