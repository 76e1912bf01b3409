"""The guard's memory: every payment and refusal, in SQLite."""
