"""Advice to sellers, on why nobody pays and why they are not listed. None of it deducts."""

from tollcheck.rules.advice import bazaar, options, reply

RULES = (
    reply.LONG_DESCRIPTION,
    reply.LARGE_HEADER,
    reply.UNENCODED_HEADER,
    reply.TERMS_IN_BODY,
    reply.MALFORMED_402,
    options.SIGNING_NAME,
    options.NETWORK_SPELLING,
    options.MISSING_EXTRA,
    bazaar.INVALID_BAZAAR_BLOCK,
    bazaar.DROPPED_METADATA,
)
