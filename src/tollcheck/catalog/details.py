"""Now in query/details.py."""

from tollcheck.catalog.query.details import source_status

__all__ = ["source_status"]
