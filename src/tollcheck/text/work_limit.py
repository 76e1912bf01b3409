"""Bounds the work that one listing can cause."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class WorkLimit:
    """Counts steps of very roughly a microsecond.

    It never reads a clock, and work found in a cache is charged in full, so every machine stops at the same place.
    """

    steps_left: int
    paid_for: set[str] = field(default_factory=set)
    """The tokens of sentences that have been charged already."""

    def spend(self, steps: int) -> bool:
        """Charge for some work, and say whether it was covered."""
        self.steps_left -= steps
        return self.steps_left >= 0

    @property
    def is_overdrawn(self) -> bool:
        return self.steps_left < 0
