"""Running a search: progress reports, other workers, and advice when the goal is not met."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

from attnproof.spec.language.terms import number
from attnproof.spec.numerals import magnitude, outward
from attnproof.verify.enclosure.arithmetic.rounding import LARGEST
from attnproof.verify.enclosure.cover.cells import Cover
from attnproof.verify.enclosure.points import approximately
from attnproof.verify.enclosure.problem import Goal
from attnproof.verify.enclosure.search.best_first import BestFirst
from attnproof.verify.enclosure.search.nodes import Node

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress: TypeAlias = Callable[[str], None]

_ROUND = 128  # steps between reports, and before any work is shared; fewer for a long context


def refine(cover: Cover, goal: Goal, executor: Executor | None = None, progress: Progress | None = None) -> str:
    """Work on the cover until the goal is met or its deadline passes. The answer says why the goal was not met."""
    search, steps = BestFirst(cover, goal), max(_ROUND * 100 // (100 + len(cover.problem.context or ())), 2)
    with suppress(TimeoutError):
        search.start()
        search.run(steps)
        while not search.finished and time.monotonic() < cover.deadline:
            if progress is not None:
                lower, upper = outward(cover.lower, up=False, digits=4), outward(search.upper, up=True, digits=4)
                progress(f"{cover.boxes:,} boxes; the maximum is in [{lower}, {upper}]")
            if executor is None or len(search.waiting) < 4:
                search.run(steps)
            else:
                from attnproof.verify.enclosure.search.workers import share

                share(search, executor, 4 * steps)
        if search.highest is not None and search.tight is None and not search.refuted:
            search.climb(search.highest, 0 if search.highest.hint else 6 * len(search.highest.cell.box))
    return "" if search.settles(cover.upper) else _obstacle(search)


def _obstacle(search: BestFirst) -> str:
    """Why the goal was not met, and what to try."""
    nodes = [*search.stuck, *(entry[-1] for entry in search.waiting[:1])]
    if magnitude(search.cover.lower) >= LARGEST - 1:
        return "the maximum is past 10^36000, too large to write down; try a smaller box"
    if not nodes:
        return "the time limit was reached; try a longer timeout"
    worst, late = max(nodes, key=lambda node: node.cell.upper), time.monotonic() >= search.cover.deadline
    start = "the time limit was reached; " * late
    if search.cover.best is None and search.cover.problem.domain.conditions:
        return f"{start}no point that satisfies the conditions was found: check that there is one"
    if worst.undefined is not None:
        advice = "if it is defined there, guard it with a condition that says why"
        if worst.undefined.op == "undefined":
            return f"{start}it may be that no branch applies near {_place(worst)}; end with a branch that always does"
        return f"{start}{worst.undefined!r:.200} may be undefined near {_place(worst)}; {advice}"
    if worst.cell.upper == math.inf and not late:
        return f"no finite bound was found near {_place(worst)}; the function may be unbounded there"
    looser = "a larger ε" if search.goal.eps and search.tight is None else "a larger rtol or atol"
    if late:
        return f"{start}try a longer timeout, a smaller box or {looser}"
    cause = "the supremum may equal ε or lie on a jump"
    return f"the bounds do not close near {_place(worst)}, where {cause}; try {looser}"


def _place(node: Node) -> str:
    corner = node.cell.original(tuple(low for low, _ in node.cell.box.values()))
    return ", ".join(f"{x} = {approximately(number(at)):.10g}" for x, at in zip(node.cell.box, corner, strict=True))
