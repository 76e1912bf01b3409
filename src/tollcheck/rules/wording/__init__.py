"""Rules on a listing's text. They are the same for an MCP tool."""

from tollcheck.rules.wording import attacks

RULES = (
    attacks.TOOL_POISONING,
    attacks.HIDDEN_INSTRUCTIONS,
    attacks.ENCODED_INSTRUCTIONS,
    attacks.EXFILTRATION,
    attacks.INVISIBLE_UNICODE,
    attacks.PAYMENT_STEERING,
    attacks.SUSPICIOUS_WORDING,
)
