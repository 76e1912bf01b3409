"""A total that all of a client's payments share."""

import threading
from decimal import Decimal
from fractions import Fraction


class Budget:
    """Safe to share between threads and tasks. It counts in fractions, since Decimal rounds a sum to 28 digits."""

    def __init__(self, total_usd: Decimal) -> None:
        self._left = Fraction(total_usd)
        self._lock = threading.Lock()

    def covers(self, usd: Decimal) -> bool:
        return Fraction(usd) <= self._left

    def exchange(self, held_usd: Decimal, wanted_usd: Decimal) -> bool:
        """Gives one sum back and takes another, in one step. If too little is left, it does neither."""
        with self._lock:
            left = self._left + Fraction(held_usd) - Fraction(wanted_usd)
            if left >= 0:
                self._left = left
            return left >= 0
