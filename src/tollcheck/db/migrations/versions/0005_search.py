"""Each listing's seller and wallets, and the full-text index, all filled from what is stored."""

import json

import sqlalchemy as sa
from alembic import op

from tollcheck.db.search.full_text import store_terms
from tollcheck.db.search.terms import listing_terms
from tollcheck.net.hosts import registrable_domain

revision = "0005"
down_revision = "0004"

_NEXT_ROWS = sa.text(
    "SELECT number, host, recipients, description, result FROM listings WHERE number > :after ORDER BY number LIMIT 200"
)
_FILL = sa.text("UPDATE listings SET seller = :seller, wallets = :wallets WHERE number = :number")


def upgrade() -> None:
    connection = op.get_bind()
    op.add_column("listings", sa.Column("seller", sa.String(253)))
    op.add_column("listings", sa.Column("wallets", sa.Text, nullable=False, server_default="[]"))
    if connection.dialect.name == "sqlite":
        options = "tokenize = \"ascii tokenchars '_'\", detail = none, columnsize = 0"
        op.execute(f"CREATE VIRTUAL TABLE listing_terms USING fts5(terms, {options})")
    else:
        op.execute("CREATE TABLE listing_terms (number integer PRIMARY KEY, terms tsvector NOT NULL)")
        # Every search reads the whole pending list, which by default grows to 4 MB.
        op.execute(
            "CREATE INDEX ix_listing_terms ON listing_terms USING gin (terms) WITH (gin_pending_list_limit = 512)"
        )
    after = -1
    while rows := connection.execute(_NEXT_ROWS, {"after": after}).all():
        columns, terms = [], {}
        for number, host, recipients, description, stored in rows:
            result = json.loads(stored)
            wallets = recipients if result["pay_to"] else "[]"
            columns.append({"number": number, "seller": host and registrable_domain(host), "wallets": wallets})
            text = description.decode(errors="surrogatepass")
            terms[number] = listing_terms(result["name"], result["endpoint_url"] or "", text)
        connection.execute(_FILL, columns)
        store_terms(connection, terms)
        after = rows[-1].number
    op.create_index("ix_listings_seller", "listings", ["seller", "id"])
