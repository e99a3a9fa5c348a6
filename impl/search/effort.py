"""How much a search has done. Work is counted, not timed, so that a search repeats exactly."""

import math
import time
from dataclasses import dataclass


def require_time(deadline: float) -> None:
    """Raise TimeoutError once `time.monotonic()` has passed the deadline."""
    if time.monotonic() > deadline:
        raise TimeoutError


@dataclass
class Effort:
    """Work done, in units of very roughly a second."""

    deadline: float = math.inf
    spent: float = 0.0

    def charge(self, rows: int, columns: int) -> None:
        """Count the work of filling and factoring a matrix of this shape."""
        require_time(self.deadline)
        self.spent += 1e-4 + rows * columns * (columns + 150) * 1.2e-10
