"""Alembic runs this, on the connection and in the transaction that schema.py hands it.

What today's code derives from the rows is filled in here, once the tables are today's too, and not by a migration.
"""

from alembic import context
from sqlalchemy import inspect, select

from tollcheck.catalog.rows.editing import fill_facet_tables
from tollcheck.db.facets.storing import create_facet_tables
from tollcheck.db.facets.tables import facets
from tollcheck.db.migrations.first_sightings import add_first_sightings
from tollcheck.db.tables import neighbour_state

connection = context.config.attributes["connection"]
context.configure(connection=connection)
context.run_migrations()
if context.get_revision_argument() == context.get_head_revision():
    if not inspect(connection).has_table(facets.name):
        create_facet_tables(connection)
        fill_facet_tables(connection)
    if connection.execute(select(neighbour_state)).first() is None:
        add_first_sightings(connection)
