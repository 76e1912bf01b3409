"""Rules on a listing's text. They are the same for an MCP tool, but for one severity."""

from tollcheck.rules.wording import attacks

RULES = (
    attacks.TOOL_POISONING,
    attacks.HIDDEN_INSTRUCTIONS,
    attacks.ENCODED_INSTRUCTIONS,
    attacks.EXFILTRATION,
    attacks.INVISIBLE_UNICODE,
    attacks.PAYMENT_STEERING,
    attacks.LOCAL_ACCESS,
    attacks.SUSPICIOUS_WORDING,
    attacks.LANGUAGE_NOT_COVERED,
)
