"""What a live run keeps: its plan, its claims on hosts, each attempt, and the opt-out list."""
