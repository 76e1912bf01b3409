"""Every rule, in the order of the docs."""

from tollcheck.rules import advice, departures, prices, readability, recipients, transport, wording

TEXT_RULES = (
    wording.TOOL_POISONING,
    wording.HIDDEN_INSTRUCTIONS,
    wording.ENCODED_INSTRUCTIONS,
    wording.EXFILTRATION,
    wording.INVISIBLE_UNICODE,
    wording.PAYMENT_STEERING,
    wording.SUSPICIOUS_WORDING,
)
TEXT_RULE_IDS = frozenset(rule.id for rule in TEXT_RULES)
PAYMENT_RULES = (
    transport.PLAIN_HTTP,
    transport.HOST_MISMATCH,
    recipients.MULTIPLE_RECIPIENTS,
    recipients.INVALID_RECIPIENT,
    recipients.BURN_RECIPIENT,
    recipients.RECIPIENT_PER_NETWORK,
    readability.UNUSABLE_TERMS,
    prices.EXTREME_PRICE,
    prices.PRICE_OVER_LIMIT,
    prices.TESTNET_ONLY,
    prices.UNKNOWN_TOKEN,
)
ADVICE_RULES = (
    advice.LONG_DESCRIPTION,
    advice.LARGE_HEADER,
    advice.UNENCODED_HEADER,
    advice.SIGNING_NAME,
    advice.NETWORK_SPELLING,
)
CHANGE_RULES = (departures.LIVE_RECIPIENT_CHANGED, departures.LIVE_PRICE_JUMP, departures.RECIPIENT_RECENTLY_CHANGED)

GROUPS = {
    "Text rules": TEXT_RULES,
    "Reading rule": (readability.UNREAD_CONTENT,),
    "Payment rules": PAYMENT_RULES,
    "Change rules": CHANGE_RULES,
    "Advice": ADVICE_RULES,
}
RULES = {rule.id: rule for group in GROUPS.values() for rule in group}
