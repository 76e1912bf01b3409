from tests.catalog.conftest import operator

__all__ = ["operator"]
