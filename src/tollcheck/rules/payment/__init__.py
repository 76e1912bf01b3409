"""Rules on where a payment goes, who gets it and what it costs."""

from tollcheck.rules.payment import prices, recipients, transport, usability

RULES = (
    transport.PLAIN_HTTP,
    transport.HOST_MISMATCH,
    recipients.MULTIPLE_RECIPIENTS,
    recipients.INVALID_RECIPIENT,
    recipients.BURN_RECIPIENT,
    recipients.RECIPIENT_PER_NETWORK,
    usability.UNUSABLE_TERMS,
    prices.EXTREME_PRICE,
    prices.PRICE_OVER_LIMIT,
    prices.TESTNET_ONLY,
    prices.UNKNOWN_TOKEN,
)
