"""Sharing a search among an executor's workers. Cells are independent, so each takes some for a number of steps."""

from __future__ import annotations

import heapq
import os
import time
from concurrent.futures import Executor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from attnproof.verify.enclosure.cover.cells import Cover
from attnproof.verify.enclosure.problem import Goal
from attnproof.verify.enclosure.search.best_first import BestFirst
from attnproof.verify.enclosure.search.nodes import Node

_BATCH = 500


@dataclass
class _Batch:
    """One object, since Dask pickles the members of a tuple apart, and the nodes must keep the cover's own cells."""

    cover: Cover
    waiting: list[Node]
    stuck: list[Node]


def _work(batch: _Batch, goal: Goal, steps: int, left: float) -> _Batch:
    batch.cover.deadline = time.monotonic() + left  # another machine has another clock
    search = BestFirst(batch.cover, goal)
    search.add(batch.waiting)
    with suppress(TimeoutError):
        search.run(steps)
    waiting = [node for *_, node in search.waiting if node.cell in batch.cover.open]  # time may end during a cut
    return _Batch(batch.cover.portable(), waiting, search.stuck)


def share(search: BestFirst, executor: Executor, steps: int) -> None:
    """One round. Cells whose worker does not answer by the deadline go back on the list as they were."""
    cover, workers = search.cover, getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    nodes = [heapq.heappop(search.waiting)[-1] for _ in range(min(len(search.waiting), _BATCH * workers))]
    left, batches = min(cover.deadline - time.monotonic(), 1e6), {}
    for batch in filter(None, (nodes[i::workers] for i in range(workers))):
        part, cells = cover.part(node.cell for node in batch)
        copies = [replace(node, cell=cell) for node, cell in zip(batch, cells, strict=True)]
        batches[executor.submit(partial(_work, _Batch(part, copies, [])), search.goal, steps, left)] = batch
    try:
        wait(batches, left + 0.3)
    finally:
        for future in batches:
            future.cancel()
    for future, batch in batches.items():
        if future.done() and not future.cancelled():
            done = future.result()
            cover.merge((node.cell for node in batch), done.cover)
            search.stuck += done.stuck
            search.aim()
            batch = done.waiting
        search.add(batch)
