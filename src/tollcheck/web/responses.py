"""For the check route, until it imports this from `api.schemas`."""

from tollcheck.web.api.schemas import JSON

__all__ = ["JSON"]
