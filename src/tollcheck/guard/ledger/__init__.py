"""The guard's memory: every payment and refusal, in SQLite or PostgreSQL.

Its SQL goes straight to the driver. SQLAlchemy would double the ledger's share of a payment, and add a fifth of a
second to each command, so it is loaded only to migrate an older ledger.
"""
