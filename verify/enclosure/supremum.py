"""The engine's entry point: from a search's bounds to a verdict."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from attnproof.impl.models.exact_context import Context
from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import number
from attnproof.spec.numerals import magnitude, outward
from attnproof.spec.verdict import Verdict
from attnproof.verify.enclosure.balls import LARGEST
from attnproof.verify.enclosure.cells import Cell
from attnproof.verify.enclosure.points import Point, approximately
from attnproof.verify.enclosure.problem import TIMEOUT, Goal, Problem, Supremum
from attnproof.verify.enclosure.roundoff import Roundoff, roundoff
from attnproof.verify.enclosure.search import Search

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress: TypeAlias = Callable[[str], None]

_SLICE = 0.2  # seconds between reports, and before any work is shared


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
    """
    deadline = time.monotonic() + timeout

    def solve(problem: Problem, goal: Goal) -> Supremum:
        return _exact(problem, goal, deadline, executor, progress)

    found = solve(problem, goal)
    if problem.context is None or problem.dtype is None or found.undefined:
        return found

    def greatest(context: Context) -> Fraction | float:
        zero = (number(0),) * context.outputs
        return solve(
            Problem(zero, problem.domain, context), Goal(None, Fraction(1, 4), context.largest_value / 10**18)
        ).upper

    try:
        added = roundoff(problem.context, problem.domain, problem.dtype, deadline, greatest)
    except TimeoutError:
        added = Roundoff(math.inf, (), "the time limit was reached; try a longer timeout")
    if goal.eps and found.verdict == Verdict.CERTIFIED and not goal.certifies(_sum(found.upper, added.bound)):
        room = goal.eps - Fraction(min(added.bound, goal.eps))
        again = solve(
            problem, replace(goal, eps=room) if room > found.lower else Goal(None, Fraction(1, 16), goal.eps / 100)
        )
        found = replace(max(found, again, key=lambda f: f.lower), upper=min(found.upper, again.upper))
        found = replace(found, verdict=Verdict.CERTIFIED, reason="")
    return _with_roundoff(found, added, goal, problem.dtype)


def _sum(a: Fraction | float, b: Fraction | float) -> Fraction | float:
    return a + b if isinstance(a, Fraction) and isinstance(b, Fraction) else math.inf


def _with_roundoff(found: Supremum, added: Roundoff, goal: Goal, dtype: str) -> Supremum:
    """Exact arithmetic is a pass that the model admits, so the lower bound and a refutation stand."""
    upper = _sum(found.upper, added.bound)
    found = replace(found, upper=upper, approximation=found.upper, roundoff=added.bound, assumes=added.assumes)
    if found.verdict != Verdict.CERTIFIED or (upper != math.inf and goal.certifies(upper)):
        return found
    advice = "float64, " * (dtype == "float32") + "smaller keys and values, or a larger ε"
    reason = added.reason or f"round-off in {dtype} may take the error past ε; try {advice}"
    return replace(found, verdict=Verdict.UNDECIDED, reason=reason)


def _exact(
    problem: Problem, goal: Goal, deadline: float, executor: Executor | None, progress: Progress | None
) -> Supremum:
    search = Search(problem, goal, deadline)
    with suppress(TimeoutError):
        search.start()
        search.run(time.monotonic() + _SLICE)
        while not search.finished and time.monotonic() < search.deadline:
            if progress is not None:
                lower, upper = (
                    outward(search.found.lower, up=False, digits=4),
                    outward(search.upper, up=True, digits=4),
                )
                progress(f"{search.found.boxes:,} boxes; the maximum is in [{lower}, {upper}]")
            if executor is None or len(search.waiting) < 4:
                search.run(time.monotonic() + _SLICE)
            else:
                from attnproof.verify.enclosure.workers import share

                share(search, executor)
        if search.highest is not None and search.tight is None and not search.refuted:
            search.climb(search.highest, 0 if search.highest.hint else 6 * len(search.highest.box))
    return _conclusion(search)


def _conclusion(search: Search) -> Supremum:
    best, lower, upper, boxes = search.found.best, search.found.lower, search.upper, search.found.boxes
    if best is None and not search.waiting and not search.found.stuck:
        raise InputError(f"the domain is empty: no point satisfies {search.problem.domain}")
    variables = search.problem.domain.variables
    point: Point | None = None if best is None else dict(zip(variables, map(number, best.place), strict=True))
    if best is not None and best.undefined:
        return Supremum(Verdict.REFUTED, lower, math.inf, point, best.undefined, undefined=True, boxes=boxes)
    if upper < lower:
        raise ArithmeticError("an upper bound fell below a witness")
    reason = "" if search.settles(upper) else _obstacle(search)
    verdict = Verdict.UNDECIDED
    if search.refuted:
        verdict = Verdict.REFUTED
    elif best is not None and (search.goal.certifies(upper) if search.goal.eps else not reason):
        verdict = Verdict.CERTIFIED
    if reason and verdict != Verdict.UNDECIDED:
        reason = f"ε is decided, but the bounds are wider than asked: {reason}"
    return Supremum(verdict, lower, upper, point, reason, boxes=boxes)


def _obstacle(search: Search) -> str:
    """Why the goal was not met, and what to try."""
    cells = [*search.found.stuck, *(entry[-1] for entry in search.waiting[:1])]
    if magnitude(search.found.lower) >= LARGEST - 1:
        return "the maximum is past 10^36000, too large to write down; try a smaller box"
    worst, late = max(cells, key=lambda cell: cell.upper), time.monotonic() >= search.deadline
    start = "the time limit was reached; " * late
    if search.found.best is None and search.problem.domain.conditions:
        return f"{start}no point that satisfies the conditions was found: check that there is one"
    if worst.doubt is not None:
        advice = "if it is defined there, factor it or guard it with a condition"
        return f"{start}{worst.doubt!r:.200} may be undefined near {_place(worst)}; {advice}"
    if worst.upper == math.inf and not late:
        return f"no finite bound was found near {_place(worst)}; the function may be unbounded there"
    looser = "a larger ε" if search.goal.eps and search.tight is None else "a larger rtol or atol"
    if late:
        return f"{start}try a longer timeout, a smaller box or {looser}"
    cause = "the supremum may equal ε or lie on a jump"
    return f"the bounds do not close near {_place(worst)}, where {cause}; try {looser}"


def _place(cell: Cell) -> str:
    return ", ".join(f"{x} = {approximately(number(side[0])):.10g}" for x, side in cell.box.items())
