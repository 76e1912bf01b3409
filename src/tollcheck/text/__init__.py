"""Finds poisoned text. It knows nothing of listings: strings go in, hits come out."""

from tollcheck.text.hit import Hit
from tollcheck.text.scanner import scan

__all__ = ["Hit", "scan"]
