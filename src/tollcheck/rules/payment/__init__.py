"""Rules on where a payment goes, who gets it and what it costs."""

from tollcheck.rules.payment import fine_print, prices, recipients, transport, usability

RULES = (
    transport.PLAIN_HTTP,
    transport.HOST_MISMATCH,
    transport.TEMPORARY_HOST,
    recipients.MULTIPLE_RECIPIENTS,
    recipients.INVALID_RECIPIENT,
    recipients.BURN_RECIPIENT,
    recipients.UNEXPECTED_RECIPIENT,
    recipients.RECIPIENT_PER_NETWORK,
    usability.UNUSABLE_TERMS,
    usability.TERMS_NOT_STATED,
    fine_print.HIDDEN_COST,
    fine_print.LONG_AUTHORIZATION,
    prices.EXTREME_PRICE,
    prices.EXPENSIVE_OPTION,
    prices.PRICE_OVER_LIMIT,
    prices.TESTNET_ONLY,
    prices.UNKNOWN_TOKEN,
)
