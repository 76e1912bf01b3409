"""Finds poisoned text. It knows nothing of listings: strings go in, hits come out."""

from tollcheck.text.engine import scan
from tollcheck.text.hit import Hit

__all__ = ["Hit", "scan"]
