"""Rules that compare a listing with its live 402, or with its own past."""

from tollcheck.rules.changes import live_402, past

RULES = (live_402.LIVE_RECIPIENT_CHANGED, live_402.LIVE_PRICE_JUMP, past.RECIPIENT_RECENTLY_CHANGED)
