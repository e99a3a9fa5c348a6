"""Deciding many claims under one time limit, in workers that each take one claim after another.

No claim may take more than a share of the time that is left. One that runs out of its share is tried again after the
others. A worker that runs out of time or memory, or crashes, costs the claim in hand, and another takes its place.
"""

import gc
import math
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from types import FrameType
from typing import NamedTuple, cast

from attnproof.api.limits import size_of
from attnproof.api.selection import Selection
from attnproof.spec.verdict import Verdict
from attnproof.verify.run.deciding import Run, undecided, unstated
from attnproof.verify.run.findings import Finding
from attnproof.verify.workers.pickling import dumps
from attnproof.verify.workers.supervisor import LATE, Limits, Stopped, supervised

_FIRST_SHARE = 3  # a claim gets a third of the time left; each that overruns halves that, down to an equal share
_GRACE = 0.4  # the most seconds by which a claim may pass its share, and for stating the claims that got none


class _Turn(NamedTuple):
    name: str
    seconds: float


def _waiting(selection: Selection, name: str, end: float) -> Finding:
    """The finding of a claim that gets no turn. Ours take time to build, so past the end only the id is known."""
    if name in selection.own or time.monotonic() < end + _GRACE:
        return unstated(selection[name], f"{LATE} before its turn")
    return Finding(name, "", "", Verdict.UNDECIDED, Verdict.UNDECIDED, reason=f"{LATE} before the claim was built")


class _Queue:
    """The claims that wait for a turn, each with the seconds that it has had in vain, and the findings so far.

    Neighbouring claims need the same lemmas, so each worker has a stretch of them, and then helps with another.
    """

    def __init__(self, selection: Selection, end: float, workers: int, progress: Callable[[str], None]) -> None:
        self.found = {name: _waiting(selection, name, end) for name in selection.chosen}
        self.end, self._workers, self._progress = end, workers, progress
        self._stretches, self._again = [deque[_Turn]() for _ in range(workers)], deque[_Turn]()
        for place, name in enumerate(selection.chosen):
            self._stretches[place * workers // len(selection.chosen)].append(_Turn(name, -math.inf))
        self._overruns, self._lock = 0, threading.Lock()

    def take(self, worker: int) -> _Turn | None:
        with self._lock:
            while (left := self.end - time.monotonic()) > -_GRACE:
                fresh, own = sum(map(len, self._stretches)), self._stretches[worker]
                if not (waiting := fresh or len(self._again)):
                    break
                shares = 1 if waiting <= self._workers else min(waiting, _FIRST_SHARE * 2**self._overruns)
                seconds = max(left, 0) / shares
                if own or not fresh:
                    name, had = (own or self._again).popleft()
                else:
                    name, had = max(self._stretches, key=len).pop()
                if seconds > had:
                    self._progress(f"{len(self.found) - max(fresh - 1, 0)}/{len(self.found)} {name}")
                    return _Turn(name, seconds)
            return None

    def record(self, turn: _Turn, finding: Finding) -> None:
        with self._lock:
            self.found[turn.name] = finding
            if finding.reason.startswith(LATE):
                self._overruns += 1
                self._again.append(turn)


class _Supervisor:
    """The supervisor's side of a worker, and of those that take its place."""

    def __init__(
        self,
        load: Callable[[], Selection],
        blanks: Mapping[str, Finding],
        limits: Limits,
        take: Callable[[], _Turn | None],
        record: Callable[[_Turn, Finding], None],
    ) -> None:
        self._load, self._blanks, self._limits, self._take, self._record = load, blanks, limits, take, record
        self._turn: _Turn | None = None
        self._stated: Finding | None = None
        self._end, self._is_first = 0.0, True

    def run(self) -> None:
        """Keep a worker at work for as long as there are turns."""
        self._begin(self._take())
        while self._turn is not None:
            self._is_first, worker = True, _Worker(self._load, self._turn)
            try:
                supervised(worker.work, self._limits, self._state, self._finish, place=worker.place)
            except Stopped as stop:
                self._recover(str(stop))

    def _begin(self, turn: _Turn | None) -> _Turn | None:
        seconds = turn.seconds if turn else 0
        self._turn, self._stated, self._end = turn, None, time.monotonic() + seconds
        self._limits.deadline, self._limits.place = self._end + min(_GRACE, _GRACE / 2 + seconds / 10), ""
        return turn

    def _state(self, blank: Finding) -> None:
        self._stated = blank

    def _finish(self, finding: Finding) -> _Turn | None:
        assert self._turn is not None
        self._record(self._turn, finding)
        self._is_first = False
        return self._begin(self._take())

    def _recover(self, cause: str) -> None:
        """A claim is not blamed for the memory of those before it: it goes on in a new worker."""
        if self._turn is None:
            return
        if cause != LATE and not self._is_first:
            self._begin(self._turn._replace(seconds=max(self._end - time.monotonic(), 0)))
        elif self._stated is None:
            self._finish(replace(self._blanks[self._turn.name], reason=f"{cause} while the claim was being stated"))
        else:
            self._finish(replace(self._stated, reason=cause + self._limits.place))


@dataclass
class _Worker:
    """The worker's side. Its claims share what they derive. Theorems stay here, and the supervisor has the claims."""

    load: Callable[[], Selection]
    turn: _Turn | None
    run: Run | None = None

    def work(self, state: Callable[[Finding], None], finish: Callable[[Finding], _Turn | None]) -> None:
        selection = self.load()
        self.run = Run(selection.named, 0, list(selection.own.values()))
        while self.turn is not None:
            self.run.deadline, subject = time.monotonic() + self.turn.seconds, selection[self.turn.name]
            blank = undecided(subject)
            state(replace(blank, claim=None))
            self.turn = finish(replace(self.run.decide(subject, blank), claim=None, ruling=None))
            if blank.id in selection.own:  # the catalogue's proofs leave little garbage, and much to scan
                gc.collect()
            gc.freeze()  # what is left is kept for later claims, and need not be scanned again

    def place(self, frame: FrameType) -> str:
        return "" if self.run is None else self.run.derivations.trail.told(frame)


def _one_turn(selection: bytes, folders: list[str], blank: Finding, seconds: float, gigabytes: float) -> Finding:
    """One turn, as a task for an executor. The user's code is unpacked only under supervision."""

    def load() -> Selection:
        sys.path[:0] = folders
        return cast("Selection", pickle.loads(selection))

    turns, found = [None, _Turn(blank.id, seconds)], list[Finding]()
    _Supervisor(
        load, {blank.id: blank}, Limits(0, gigabytes), turns.pop, lambda _, finding: found.append(finding)
    ).run()
    return found[0]


def _delegate(queue: _Queue, executor: Executor, task: Callable[[Finding, float], Finding], worker: int) -> None:
    while (turn := queue.take(worker)) is not None:
        blank = queue.found[turn.name]
        try:
            seconds = min(queue.end + 2 * _GRACE - time.monotonic(), threading.TIMEOUT_MAX)
            queue.record(turn, executor.submit(task, blank, turn.seconds).result(seconds))
        except TimeoutError:
            queue.record(turn, replace(blank, reason=f"{LATE} before the executor answered"))
        except BrokenExecutor:
            queue.record(turn, replace(blank, reason="the executor crashed"))


def decided(
    selection: Selection,
    end: float,
    gigabytes: float,
    jobs: int,
    executor: Executor | None,
    progress: Callable[[str], None],
) -> list[Finding]:
    """A finding for each claim that is chosen, in their order. `end` is by `time.monotonic`."""
    workers = min(jobs if executor is None else size_of(executor), len(selection.chosen))
    queue, limits = _Queue(selection, end, workers, progress), [Limits(0, gigabytes) for _ in range(workers)]
    tasks = [
        _Supervisor(lambda: selection, queue.found, own, partial(queue.take, worker), queue.record).run
        for worker, own in enumerate(limits)
    ]
    if executor is not None:
        with suppress(pickle.PicklingError, TypeError):  # a script that holds a lock, say, cannot leave this machine
            remote = partial(
                _one_turn, dumps(selection), [str(path.parent) for path in selection.files], gigabytes=gigabytes
            )
            tasks = [partial(_delegate, queue, executor, remote, worker) for worker in range(workers)]
    with ThreadPoolExecutor(workers) as threads:
        try:
            for future in as_completed([threads.submit(task) for task in tasks]):
                future.result()
        finally:
            queue.end = -math.inf
            for own in limits:
                own.is_cancelled = True
    return [selection.with_claim(queue.found[name]) for name in selection.chosen]
