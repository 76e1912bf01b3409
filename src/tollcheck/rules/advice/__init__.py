"""Advice to sellers, on why nobody pays and why they are not listed. None of it deducts."""

from tollcheck.rules.advice import bazaar, options, own_402, reply

RULES = (
    reply.LONG_DESCRIPTION,
    reply.LARGE_HEADER,
    reply.UNENCODED_HEADER,
    reply.TERMS_IN_BODY,
    reply.MALFORMED_402,
    options.SIGNING_NAME,
    options.NETWORK_SPELLING,
    options.MISSING_EXTRA,
    own_402.FOREIGN_TOKEN,
    own_402.ZERO_PRICE,
    bazaar.INVALID_BAZAAR_BLOCK,
    bazaar.DROPPED_METADATA,
    own_402.NO_BAZAAR_BLOCK,
    own_402.NO_DESCRIPTION,
)
