import json
import re

import pytest

from benchmarks.detection.rates import wilson_interval
from tollcheck.text.datafiles import table
from tollcheck.text.detect import model, patterns, signals
from tollcheck.text.detect.sentences import analyse
from tollcheck.text.normalize.words import tokenise
from training import real_texts
from training.digest import signal_examples, signals_digest
from training.real_texts import RealListing

PATTERNS = [
    pytest.param(section, entry["rule"], pattern, example, id=f"{section}: {pattern}")
    for section in ("mentions", "orders", "translated")
    for entry in table("patterns")[section]
    for pattern, example in entry["patterns"]
]


def test_the_model_holds_only_integers_for_words_and_pairs():
    wording = json.loads(model.FILE.read_bytes())["wording"]
    assert all(type(weight) is int and len(feature.split()) <= 2 for feature, weight in wording.items())
    assert model.FILE.stat().st_size < 2_000_000


def test_the_model_was_trained_on_these_signals():
    assert model.shipped().signals_digest == signals_digest(), "The signals have changed: run scripts/detector."


@pytest.mark.parametrize("change", ["pattern", "group", "family", "translation", "tokeniser"])
def test_the_digest_notices_a_change(change, monkeypatch):
    if change == "pattern":
        monkeypatch.setitem(signals.english(), "stealth", "sneakily")
    elif change == "group":
        monkeypatch.setitem(table("signals")["groups"], "asks", "duty")
    elif change == "family":
        monkeypatch.setitem(signals.families(), "order", signals.bits("duty"))
    elif change == "translation":
        monkeypatch.setitem(table("languages")["spanish"], "read", "lee")
    else:
        monkeypatch.setattr("training.digest.tokenise", str.lower)
    assert signals_digest() != model.shipped().signals_digest


@pytest.mark.parametrize("name", signals.english())
def test_each_signal_is_found_in_its_example(name):
    assert name in signals.names_in(signals.in_english(tokenise(signal_examples()[name])))


@pytest.mark.parametrize(("section", "rule", "pattern", "example"), PATTERNS)
def test_each_pattern_finds_its_example(section, rule, pattern, example):
    sentence = analyse(tokenise(example))
    candidates = patterns.possible(sentence.signals, "spanish" if section == "translated" else None)
    own = [each for each in candidates if each.steps == tuple(pattern.split()) and each.rule == rule]
    [match, *_] = [match for each in own for match in each.find(sentence.tokens, sentence.signals)]
    assert match in sentence.matches


def test_no_pattern_can_slip_past_the_cues():
    for entry in table("patterns")["mentions"] + table("patterns")["orders"]:
        for pattern, _ in entry["patterns"]:
            steps = [signals.bits(step.replace("|", " ")) for step in re.findall(r"[a-z_|]+", pattern)]
            assert any(step & signals.group("cues") == step for step in steps), pattern


def test_schemas_are_dealt_from_one_seller_with_no_text_twice():
    listings = [
        RealListing("api", seller, frozenset({"id", f"field {number} of {seller}", f"stock text of {seller}"}))
        for seller in ("a", "b")
        for number in range(24)
    ]
    dealt = real_texts.schemas(real_texts.texts(listings), 10)
    assert [each.seller for each in dealt] == ["a", "a", "b", "b"]
    assert all(text.endswith(each.seller) for each in dealt for text in each.strings)
    assert len(frozenset().union(*(each.strings for each in dealt))) == 40


def test_no_seller_is_in_both_parts(monkeypatch, tmp_path):
    sellers = [f"seller{number}.example" for number in range(40)]
    monkeypatch.setattr(real_texts, "DATA", tmp_path / "absent")
    monkeypatch.setattr(
        "training.api_directory.listings", lambda: [(each, {"a": "some own words"}) for each in sellers]
    )
    monkeypatch.setattr("training.api_directory.documents", list)
    development, sealed = ([each.seller for each in real_texts.listings(sealed=part)] for part in (False, True))
    assert development and sealed
    assert sorted(development + sealed) == sorted(sellers)


def test_the_interval_matches_a_textbook_value():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_training_reads_no_capture(monkeypatch, tmp_path):
    monkeypatch.setattr(real_texts, "DATA", tmp_path)
    monkeypatch.setattr("training.api_directory.listings", list)
    monkeypatch.setattr("training.api_directory.documents", list)
    assert real_texts.listings(sealed=False, with_captures=False) == []
    with pytest.raises(FileNotFoundError):
        real_texts.listings(sealed=False)
