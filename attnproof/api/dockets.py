"""Deciding many claims under one time limit, here or in an executor's workers.

No claim may take more than a share of the time that is left. One that runs out of its share is tried again after
the others. Scripts are closures and cannot be sent to a process, so a worker reads the same files for itself.
"""

from __future__ import annotations

import pickle
import threading
import time
import uuid
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast
from weakref import WeakValueDictionary

from attnproof.api.claim_files import printing_to_stderr, read_claims
from attnproof.spec.errors import InputError
from attnproof.verify import catalogue
from attnproof.verify.arguments import Argument
from attnproof.verify.deciding import LATE, Run, undecided
from attnproof.verify.findings import Finding

if TYPE_CHECKING:
    from attnproof.verify.synthesis.examples import Example

CRASHED = "the process that was deciding it crashed or was killed, perhaps for lack of memory"
_FIRST_SHARE = 3  # a claim gets a third of the time left; each that overruns halves that, down to an equal share


def examples() -> dict[str, Example]:
    """They load the numerical search, which a run that names none does without."""
    from attnproof.verify.synthesis.examples import EXAMPLES

    return {example.id: example for example in EXAMPLES}


class _Turn(NamedTuple):
    name: str
    end: float  # of the whole run, by `time.time`, which other machines share
    waiting: int  # how many claims are still to be started, with this one
    tried: float = 0.0  # the seconds that it has had in vain


class _Outcome(NamedTuple):
    finding: Finding
    seconds: float  # its share


@dataclass
class _Desk:
    """What one thread has derived so far, and how many claims have overrun their share there."""

    run: Run
    overruns: int = 0


@dataclass(eq=False)
class Docket:
    """The claims that a run can name: ours, and the user's `own`, which come from `files` or are `given` as objects."""

    files: Sequence[Path] = ()
    given: Sequence[Argument] = ()
    own: Mapping[str, Argument] | None = None  # None until a worker has read the files
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    _desks: dict[int, _Desk] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _OPEN[self.token] = self

    def __reduce__(self) -> tuple[Callable[..., Docket], tuple[object, ...]]:
        return _in_worker, (self.token, self.files, self.given if self._can_send_given else ())

    @cached_property
    def _can_send_given(self) -> bool:
        try:
            pickle.dumps(self.given)
        except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
            return False
        return all(argument.script is None for argument in self.given)

    @cached_property
    def named(self) -> Mapping[str, Argument]:
        if self.own is None:
            self.own = {a.claim.id: a for a in (*(a for path in self.files for a in read_claims(path)), *self.given)}
        return ChainMap(dict(self.own), cast("MutableMapping[str, Argument]", catalogue.arguments()))

    def decide(
        self,
        chosen: Mapping[str, Argument | Example],
        seconds: float,
        executor: Executor | None,
        progress: Callable[[str], None],
    ) -> list[Finding]:
        """A finding for each of the chosen, in their order."""
        end, found = time.time() + seconds, dict[str, Finding]()
        tried = dict.fromkeys(chosen, 0.0)
        while tried:
            turns = [_Turn(name, end, len(tried) - k, had) for k, (name, had) in enumerate(tried.items())]
            tried = {}
            for turn, outcome in self._outcomes(turns, chosen, executor, progress):
                if outcome is None:
                    found[turn.name] = undecided(chosen[turn.name], CRASHED)
                    continue
                found[turn.name] = _reunited(outcome.finding, chosen[turn.name])
                if outcome.finding.reason == LATE and outcome.seconds > turn.tried:
                    tried[turn.name] = outcome.seconds
            tried = {name: tried[name] for name in chosen if name in tried}
        return [found[name] for name in chosen]

    def _outcomes(
        self,
        turns: list[_Turn],
        chosen: Mapping[str, Argument | Example],
        executor: Executor | None,
        progress: Callable[[str], None],
    ) -> Iterator[tuple[_Turn, _Outcome | None]]:
        """None stands for a crash. That breaks a whole pool, so the first claim that was lost is then run alone."""
        if executor is None or not (isinstance(executor, ThreadPoolExecutor) or self._can_send_given):
            for turn in turns:
                progress(f"{len(chosen) - turn.waiting + 1}/{len(chosen)} {turn.name}")
                yield turn, self._take(turn, chosen[turn.name])
            return
        left, alone = list(turns), False
        while left:
            batch, futures = left[:1] if alone else list(left), dict[Future[_Outcome], _Turn]()
            try:
                for turn in batch:
                    futures[executor.submit(_take_in_worker, self, turn)] = turn
                progress(f"{len(chosen) - len(left) + 1}/{len(chosen)} {left[0].name}")
                for future in as_completed(futures):
                    if not isinstance(future.exception(), BrokenExecutor):
                        left.remove(futures[future])
                        yield futures[future], future.result()
                    if left:
                        progress(f"{len(chosen) - len(left) + 1}/{len(chosen)} {left[0].name}")
            except BrokenExecutor:
                pass
            finally:
                for future in futures:
                    future.cancel()
            if alone and batch[0] in left:
                yield left.pop(0), None
            alone = not alone

    def _take(self, turn: _Turn, subject: Argument | Example | None = None) -> _Outcome:
        if threading.get_ident() not in self._desks:
            named = self.named  # it reads the user's files
            self._desks[threading.get_ident()] = _Desk(Run(named, 0, list((self.own or {}).values())))
        desk = self._desks[threading.get_ident()]
        subject = subject or self.named.get(turn.name) or examples().get(turn.name)
        if subject is None:
            raise _changed(turn.name)
        seconds = (turn.end - time.time()) / min(turn.waiting, _FIRST_SHARE * 2**desk.overruns)
        if seconds <= turn.tried:
            return _Outcome(undecided(subject, LATE), 0.0)
        desk.run.deadline = time.monotonic() + seconds
        with printing_to_stderr():  # a user's script may print
            finding = desk.run.decide(subject)
        desk.overruns += finding.reason == LATE
        return _Outcome(finding, seconds)


_OPEN: WeakValueDictionary[str, Docket] = WeakValueDictionary()  # a forked worker finds its parent's here
_LAST_RECEIVED: list[Docket] = []


def _in_worker(token: str, files: Sequence[Path], given: Sequence[Argument]) -> Docket:
    _LAST_RECEIVED[:] = [_OPEN.get(token) or Docket(files, given, None, token)]
    return _LAST_RECEIVED[0]


def _take_in_worker(docket: Docket, turn: _Turn) -> _Outcome:
    finding, seconds = docket._take(turn)
    return _Outcome(replace(finding, claim=None, ruling=None), seconds)


def _reunited(finding: Finding, subject: Argument | Example) -> Finding:
    """A worker's finding, with the claim that it is about."""
    if finding.claim is not None or not isinstance(subject, Argument):
        return finding
    if (finding.formal, finding.expected) != (str(subject.claim.statement), subject.claim.expected):
        raise _changed(finding.id)
    return replace(finding, claim=subject.claim)


def _changed(name: str) -> InputError:
    return InputError(
        f"{name} was another claim when a worker read its file again; is the file random, or being edited?"
    )
