"""The database: its engine, tables and migrations. Nothing here judges a listing."""
