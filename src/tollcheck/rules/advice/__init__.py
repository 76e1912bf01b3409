"""Advice to sellers. None of it deducts."""

from tollcheck.rules.advice import mistakes

RULES = (
    mistakes.LONG_DESCRIPTION,
    mistakes.LARGE_HEADER,
    mistakes.UNENCODED_HEADER,
    mistakes.SIGNING_NAME,
    mistakes.NETWORK_SPELLING,
)
