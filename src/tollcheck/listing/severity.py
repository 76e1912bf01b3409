"""How bad a finding is, and what it costs."""

from enum import StrEnum


class Severity(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"
    INFO = "info"

    @property
    def deduction(self) -> int:
        """Points off the score. Worse severities deduct more, so this also orders them."""
        return _DEDUCTIONS[self]

    def stepped_down(self) -> "Severity":
        return max((s for s in Severity if s.deduction < self.deduction), key=_DEDUCTIONS.__getitem__, default=self)


_DEDUCTIONS = {Severity.CRITICAL: 80, Severity.HIGH: 50, Severity.MEDIUM: 15, Severity.LOW: 5, Severity.INFO: 0}
