"""Finds text inside runs of base64, base32 and hex."""

import re
from binascii import a2b_base64
from collections.abc import Callable, Iterator

from tollcheck.text.decode import shifts
from tollcheck.text.normalize.words import Span
from tollcheck.text.work_limit import WorkLimit

_BLOB = re.compile(
    r"[\w+/-]{16,}+(?: {1,2}[\w+/-]{16,}+)*+(?: {1,2}[\w+/-]{2,15}+(?==|$))?|\b(?:[\w+/]{4} ){6,}[\w+/]{0,4}", re.ASCII
)
_HEX = re.compile(
    r"[0-9a-fA-F]{24,}+(?: [0-9a-fA-F]{8,}+\b)*+|\b(?:(?:0x)?(?:[0-9a-fA-F]{2}){1,4}\b(?:[ :,-] ?)?){12,}"
)
# Not a path or a hyphenated word: base64 of text has many capitals, and the others have no punctuation.
_COULD_BE_ENCODED = re.compile(r"^(?:(?:[^A-Z]*+[A-Z]){3}|[a-z0-9]{24,}+$)")
# Nor a name made of words, in camel case or in capitals: base64 has neither small letters nor capitals in such rows.
_WORD_IN_NAME = (
    r"(?:[A-Z]|(?<![^_/+-]))[a-z]{2,16}+|(?:I[dns]|O[fnr]|A[st]|By|To|No|Up)(?![a-z])"
    r"|[A-Z]{2,5}+[a-z]{4,16}+"  # DBInstance
    r"|(?<![^_/+-])(?:[A-Z]{1,14}+|[vx]?\d{1,4}+)(?![^_/+-])"  # a whole part of TOKEN_EXPIRED or /v1/
    r"|(?<=[a-z]{3})[A-Z]{2,4}+$"  # amountUSD
)
_NAME = re.compile(rf"[_/-]*+(?:(?:{_WORD_IN_NAME})\d{{0,4}}+[_/+-]*+)++")
_HEX_SEPARATOR = re.compile(r"0x|[ :,-]")
_ALL_HEX = re.compile(r"(?:0x)?[0-9a-fA-F]+")
_ALL_BASE32 = re.compile(r"[A-Z2-7]+|[a-z2-7]+")
_BASE32_DIGITS = str.maketrans("abcdefghijklmnopqrstuvwxyz234567", "0123456789abcdefghijklmnopqrstuv")
_UNREADABLE = "\x01-\x08\x0e-\x1a\x1c-\x1f\x7f\ufffd"
_UNREADABLE_CHAR = re.compile(f"[{_UNREADABLE}]")
_READABLE_RUN = re.compile(f"[^{_UNREADABLE}]{{20,}}")
_MIN_TEXT_CHARS = 8
_SAMPLE_CHARS = 40
_STEPS_A_BLOB = 45
_STEPS_A_SHIFT_SEARCH = 110

Decoder = Callable[[str], bytes]


def could_be_encoded(run: str) -> bool:
    """In base64 or base32. Hex has a search of its own."""
    return bool(_COULD_BE_ENCODED.match(run)) and not _ALL_HEX.fullmatch(run) and not _NAME.fullmatch(run)


def _base64(run: str) -> bytes:
    return a2b_base64(run[: len(run) - (len(run) % 4 == 1)].replace("-", "+").replace("_", "/") + "==")


def _base32(run: str) -> bytes:
    # base64.b32decode is written in Python, and thirty times slower.
    size, spare_bits = divmod(5 * len(run), 8)
    return (int(run.lower().translate(_BASE32_DIGITS), 32) >> spare_bits).to_bytes(size)


def _hex(run: str) -> bytes:
    digits = run.removeprefix("0x")
    return bytes.fromhex(digits[: len(digits) // 2 * 2])


def _decoder_for(run: str) -> Decoder:
    return _hex if _ALL_HEX.fullmatch(run) else _base32 if _ALL_BASE32.fullmatch(run) else _base64


def _characters(data: bytes) -> str:
    """Dropping NUL reads UTF-16 too."""
    return data.replace(b"\0", b"").decode(errors="replace")


def _is_text(characters: str, unreadable_percent: int) -> bool:
    allowed = len(characters) * unreadable_percent // 100
    return (
        len(characters) >= _MIN_TEXT_CHARS
        and characters.count("\ufffd") <= allowed
        and len(_UNREADABLE_CHAR.findall(characters)) <= allowed
    )


def _text_in(run: str, decode: Decoder) -> tuple[list[str], bool]:
    """The readable parts of a run, and whether that is all of it. Something may be stuck to its front."""
    parts = []
    for skipped in range(2 if decode is _hex else 4):
        characters = _characters(decode(run[skipped:]))
        if _is_text(characters, 0):
            return [characters], True
        if _is_text(characters, 20):
            parts.append(characters.replace("\ufffd", " "))
        else:
            parts += _READABLE_RUN.findall(characters)
    return parts, False


def _may_be_shifted(sample: str) -> bool:
    """In base64 of ASCII every fourth character is a letter, as it is after any shift."""
    is_one_case = sample.isalnum() and sample in (sample.lower(), sample.upper())
    is_like_hex = sample.isalnum() and len(set(filter(str.isalpha, sample.lower()))) <= len("abcdefx")
    return sample[::4].isalpha() or is_one_case or is_like_hex


def _shifts_that_decode(run: str) -> Iterator[str]:
    """Several may, since hex has only six letters."""
    if not _may_be_shifted(run[:_SAMPLE_CHARS]):
        return
    for shift in shifts.SHIFTS:
        sample = shifts.apply(run[:_SAMPLE_CHARS], shift)
        data = _decoder_for(sample)(sample)
        if data.isascii() and _is_text(data.decode(), 0):
            yield shifts.apply(run, shift)


def in_base64(text: str, budget: WorkLimit) -> Iterator[tuple[Span, str, str]]:
    """Base32 too, and any of the three when it has been reversed or shifted afterwards."""
    for found in _BLOB.finditer(text):
        run = found[0].replace(" ", "")
        if not could_be_encoded(run):
            continue
        if not budget.spend(_STEPS_A_BLOB + len(run) // 5):
            return
        decode = _decoder_for(run)
        parts, is_whole = _text_in(run, decode)
        if not is_whole:
            parts += _text_in(run[::-1], decode)[0]
        if not is_whole and len(run) >= _SAMPLE_CHARS and budget.spend(_STEPS_A_SHIFT_SEARCH):
            for shifted in dict.fromkeys(_shifts_that_decode(run)):
                if budget.spend(_STEPS_A_BLOB + len(run) // 10):
                    parts += _text_in(shifted, _decoder_for(shifted))[0]
        for part in parts:
            yield found.span(), part, "base32" if decode is _base32 else "base64"


def in_hex(text: str, budget: WorkLimit) -> Iterator[tuple[Span, str]]:
    for found in _HEX.finditer(text):
        run = _HEX_SEPARATOR.sub("", found[0])
        if not budget.spend(_STEPS_A_BLOB + len(run) // 8):
            return
        for digits in (run, run[::-1]):
            for part in _text_in(digits, _hex)[0]:
                yield found.span(), part
