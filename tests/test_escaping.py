import pytest
from hypothesis import given
from hypothesis import strategies as st

from tollcheck.messages.escaping import visible

SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct") + "\U000e007f"


@pytest.mark.parametrize(
    "text",
    [
        *("می\u200cخواهم", "क्\u200dष", "ภาษา\u200bไทย", "葛\U000e0100城", "שלום API\u200f!", "\u06dd١٢"),
        *("❤\ufe0f\u200d🔥", "👩🏽\u200d💻", "1\ufe0f\u20e3", SCOTLAND, "\U0001fa77"),
        *("10\u202f000\xa0€", "天気\u3000予報"),
    ],
    ids=ascii,
)
def test_what_a_script_or_an_emoji_needs_stays(text):
    assert visible(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ig\u200cnore", "ig<U+200C>nore"),
        ("می\u200c\u200cخ", "می<U+200C><U+200C>خ"),
        ("a\ufe0f", "a<U+FE0F>"),
        ("☀\ufe0f\ufe0f", "☀<U+FE0F><U+FE0F>"),
        ("☀\ufe0f\n", "☀\ufe0f\\n"),
        ("🏴\U000e0068\U000e0069\U000e007f", "🏴<U+E0068><U+E0069><U+E007F>"),
        ("10\u200f 20", "10<U+200F> 20"),
        ("שלום \u202egnp \u2067a", "שלום <U+202E>gnp <U+2067>a"),
        ("0x11\xa0", "0x11<U+00A0>"),
        ("a\xa0\xa0b\u3164", "a<U+00A0><U+00A0>b<U+3164>"),
    ],
    ids=ascii,
)
def test_the_rest_is_spelled_out(text, shown):
    assert visible(text) == shown


def test_a_cut_leaves_no_joiner_behind():
    assert visible("👩\u200d💻 at work", 3) == "👩…"


@given(st.text("a ا☀漢\n\0\x1b\x9b\xa0\u200c\u200d\u200f\u202e\u2028\ufe0f\U000e0041"))
def test_nothing_that_acts_on_a_terminal_is_left(text):
    assert not set(visible(text)) & set("\n\0\x1b\x9b\u202e\u2028\U000e0041")
