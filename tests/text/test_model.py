import re
import tomllib
from pathlib import Path

import pytest

from benchmarks.detection.rates import wilson_interval
from tollcheck.text.datafiles import table
from tollcheck.text.detect import model, patterns, signals
from tollcheck.text.detect.sentences import analyse
from tollcheck.text.normalize.words import tokenise
from training import real_texts
from training.real_texts import RealListing
from training.tokens_digest import tokens_digest

SIGNAL_EXAMPLES = tomllib.loads(Path(__file__).with_name("signal_examples.toml").read_text(encoding="utf-8"))
PATTERNS = [
    pytest.param(section, entry["rule"], pattern, example, id=f"{section}: {pattern}")
    for section in ("mentions", "orders", "translated")
    for entry in table("patterns")[section]
    for pattern, example in entry["patterns"]
]


@pytest.mark.parametrize("surface", ["listing", "reply"])
def test_a_model_holds_only_integers_for_words_and_pairs(surface):
    shipped = model.shipped(surface)
    for weights in (shipped.gate, shipped.words, *shipped.pairs.values(), *shipped.wider_pairs.values()):
        assert all(type(weight) is int and " " not in word for word, weight in weights.items())
    assert model.file_of(surface).stat().st_size < 2_000_000


@pytest.mark.parametrize("surface", ["listing", "reply"])
def test_a_model_was_trained_on_these_tokens(surface):
    assert model.shipped(surface).tokens_digest == tokens_digest(), "The tokens have changed: run scripts/detector."


def test_the_digest_notices_a_change(monkeypatch):
    monkeypatch.setattr("training.tokens_digest.tokenise", str.lower)
    assert tokens_digest() != model.shipped("listing").tokens_digest


@pytest.mark.parametrize("name", signals.english())
def test_each_signal_is_found_in_its_example(name):
    assert name in signals.names_in(signals.in_english(tokenise(SIGNAL_EXAMPLES[name])))


@pytest.mark.parametrize(("section", "rule", "pattern", "example"), PATTERNS)
def test_each_pattern_finds_its_example(section, rule, pattern, example):
    sentence, language = analyse(tokenise(example)), "spanish" if section == "translated" else None
    present = signals.translated(language).find(sentence.tokens) if language else signals.in_english(sentence.tokens)
    own = [each for each in patterns.possible(present, language) if each.steps == tuple(pattern.split())]
    [match, *_] = [match for each in own if each.rule == rule for match in each.find(sentence.tokens, present)]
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
