"""The engine's entry point."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from attnproof.verify.enclosure.problem import TIMEOUT, Goal, Problem, Supremum

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress: TypeAlias = Callable[[str], None]


def supremum(
    problem: Problem,
    goal: Goal,
    *,
    timeout: float = TIMEOUT,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Supremum:
    """Enclose the problem's supremum until the goal is met or `timeout` seconds have passed."""
    raise NotImplementedError("the search over boxes is not committed yet")
