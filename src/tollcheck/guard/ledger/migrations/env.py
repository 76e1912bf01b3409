"""Alembic runs this, on the connection and in the transaction that schema.py hands it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="ledger_version")
context.run_migrations()
