"""Sharing a search among an executor's workers. Cells are independent, so each takes some for a moment."""

from __future__ import annotations

import heapq
import os
import time
from concurrent.futures import Executor, wait
from contextlib import suppress

from attnproof.verify.enclosure.cells import Cell
from attnproof.verify.enclosure.problem import Goal, Problem
from attnproof.verify.enclosure.search import Findings, Search
from attnproof.verify.enclosure.witnesses import Witness

_BATCH = 500


def _work(
    problem: Problem, goal: Goal, best: Witness | None, cells: list[Cell], seconds: float, left: float
) -> tuple[Findings, list[Cell]]:
    search = Search(problem, goal, time.monotonic() + left, best)
    search.add(cells)
    with suppress(TimeoutError):
        search.run(time.monotonic() + seconds)
    return search.found, [entry[-1].portable() for entry in search.waiting]


def share(search: Search, executor: Executor) -> None:
    """One round. Cells whose worker does not answer by the deadline go back on the list as they were."""
    workers = getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    cells = [heapq.heappop(search.waiting)[-1] for _ in range(min(len(search.waiting), _BATCH * workers))]
    seconds = 0.5 + len(search.problem.context or ()) / 5000  # long enough to be worth sending the tokens
    left = min(search.deadline - time.monotonic(), 1e6)
    batches = {
        executor.submit(_work, search.problem, search.goal, search.found.best, batch, seconds, left): batch
        for i in range(workers)
        if (batch := [cell.portable() for cell in cells[i::workers]])
    }
    try:
        wait(batches, left + 0.3)
    finally:
        for future in batches:
            future.cancel()
    for future, batch in batches.items():
        if future.done() and not future.cancelled():
            found, batch = future.result()
            search.offer(found.best)
            search.found.settled = max(search.found.settled, found.settled)
            search.found.stuck += found.stuck
            search.found.boxes += found.boxes
        search.add(batch)
