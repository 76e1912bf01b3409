"""Checks x402 listings for poisoned text and bad payment terms before an agent pays."""

from tollcheck.result import Finding, Result
from tollcheck.scoring.replies import check_reply
from tollcheck.scoring.score import check, check_text

__all__ = ["Finding", "Result", "__version__", "check", "check_reply", "check_text"]
__version__ = "0.2.0"
