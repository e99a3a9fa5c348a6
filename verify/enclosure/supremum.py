"""The supremum of an error on a domain: the trusted cover, steered by a best-first search."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

from attnproof.verify.enclosure.cover.conclusions import conclude
from attnproof.verify.enclosure.problem import TIMEOUT, Goal, Problem, Supremum
from attnproof.verify.enclosure.search.refining import Progress, refine

if TYPE_CHECKING:
    from concurrent.futures import Executor

__all__ = ["Progress", "supremum"]


def supremum(
    problem: Problem,
    goal: Goal,
    *,
    timeout: float = TIMEOUT,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Supremum:
    """Enclose the problem's supremum until the goal is met or `timeout` seconds have passed.

    A domain that is shown to be empty raises InputError.

    >>> from attnproof.formulas import read_domain, read_formulas
    >>> from attnproof.verify.enclosure.problem import Goal, Problem
    >>> found = supremum(Problem(read_formulas("x*(1 - x)"), read_domain("x=0:1")), Goal())
    >>> print(found.verdict, found.lower)
    certified 1/4
    """
    return conclude(problem, goal, time.monotonic() + timeout, partial(refine, executor=executor, progress=progress))
