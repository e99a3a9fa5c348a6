"""A context on arrays of queries: in float64 where that keeps about twelve digits, and in more bits elsewhere."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
