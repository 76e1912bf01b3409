import json

import pytest

from benchmarks.detection.rates import wilson_interval
from tollcheck.text.detect import model, signals
from training.real_texts import RealText, is_held_out, split


def test_the_model_holds_only_integers_for_words_and_pairs():
    wording = json.loads(model.FILE.read_bytes())["wording"]
    assert all(type(weight) is int and len(feature.split()) <= 2 for feature, weight in wording.items())
    assert model.FILE.stat().st_size < 2_000_000


def test_the_model_was_trained_on_these_signals():
    weighted = {name for feature in model.shipped().signals for name in feature.split("+")}
    assert weighted - {model.size_feature(2), model.size_feature(3)} <= set(signals.names())


def test_held_out_text_is_from_no_development_group():
    rows = [RealText(f"seller{number}", text) for number in range(40) for text in (f"own {number}", "shared")]
    development, held_out = split(rows)
    assert held_out
    assert all(is_held_out(row.group) and row.text != "shared" for row in held_out)
    assert not any(is_held_out(row.group) for row in development)


def test_the_interval_matches_a_textbook_value():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
