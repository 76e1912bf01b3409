"""Now in endpoints.py."""

from tollcheck.catalog.rows.endpoints import as_https

__all__ = ["as_https"]
