"""The stored listings: `sync/` writes them, `rows/` works out each answer, and `query/` reads them."""
