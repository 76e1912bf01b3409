import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tollcheck.text.detect import signals
from tollcheck.text.matching import AnchoredSet
from tollcheck.text.normalize.words import tokenise
from training import anchors
from training.examples import written_examples

WORDS = st.sampled_from(["pay", "paid", "key", "the", "us", "<name>", "ñ", "[a-z]+", r"\S+", "[^ ]*ing", "(?:a|)b"])
PHRASES = st.recursive(
    WORDS,
    lambda inner: st.one_of(
        st.builds(template.format, inner, inner)
        for template in ("{} {}", "(?:{}|{})", "(?:{} )?{}", "(?:{} ){{0,2}}{}", "(?:{} )+{}", "{}s? {}", "{}[st] {}")
    ),
    max_leaves=6,
)


def test_the_anchors_were_made_from_these_signals():
    stored = json.loads(signals.ANCHORS_FILE.read_bytes())["patterns_digest"]
    assert stored == anchors.patterns_digest(), "A signal has changed: run python -m training.anchors."


@settings(max_examples=80)
@given(PHRASES, st.data())
def test_every_match_of_a_pattern_holds_one_of_its_anchors(pattern, data):
    found = AnchoredSet({"any": anchors.anchors_of(pattern)}, lambda _: f" (?:{pattern}) ")
    for _ in range(3):
        match = data.draw(st.from_regex(re.compile(pattern.encode()), fullmatch=True).filter(lambda m: b"\v" not in m))
        assert found.names_in(b" first %b last " % match) == ["any"]


@pytest.mark.parametrize("kind", ["cues", "others"])
def test_anchors_lose_no_signal_in_the_corpus(kind):
    unanchored = signals.Lexicon(anchors.patterns()[kind])
    for example in written_examples()[::20]:
        tokens = tokenise(example.text)
        assert signals.find(kind, tokens) == unanchored.find(tokens), example.text
