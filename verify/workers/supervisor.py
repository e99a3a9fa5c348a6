"""Running a function in a process of its own, whose time and memory are watched from outside.

pebble starts the worker, and brings back its answer, its exception or its death. On Linux the worker is forked, so it
starts with all that is loaded. Elsewhere loky starts an interpreter, which does not import the caller's script.
"""

import gc
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from types import FrameType
from typing import TypeVar, TypeVarTuple, cast

import pebble
import psutil

from attnproof.spec.language.identity import lift_key_guard
from attnproof.verify.workers.pickling import Portable, dumps

if sys.platform == "linux":
    import fcntl

    _CONTEXT = multiprocessing.get_context("fork")
else:
    from loky.backend import get_context

    _CONTEXT = get_context("loky")

R = TypeVar("R")
Services = TypeVarTuple("Services")

MEMORY = 2.0  # GB
LATE = "the time limit was reached"
_TICK, _HEARTBEAT = 0.01, 0.1  # the least seconds between looks at a worker's memory, and those between its reports
_GROWTH = 10.0  # no process grows by more GB in a second, so one that is far from its limit needs fewer looks
_LOADED = 1e8  # the bytes that attnproof itself takes; whatever else the caller holds is not charged to its worker
_HEADROOM = 0.92  # a worker is stopped at this share of its memory, since it can grow between two looks
_DEPTH = 20_000
_in_process = cast("Callable[..., Callable[..., Future[bytes]]]", pebble.concurrent.process)  # its hints lack `context`
_FORKING = threading.Lock()
_OUR_ENDS: set[Connection] = set()  # a forked worker closes them, or it would hide our death from the other workers


@dataclass
class Limits:
    """The deadline is by `time.monotonic`, and may be moved while the worker runs. `place` is its latest report."""

    deadline: float
    gigabytes: float = math.inf
    place: str = ""
    is_cancelled: bool = False


class Stopped(Exception):
    """A worker ran out of time or memory, or crashed. The message says which."""


def process_pool(jobs: int) -> Executor:
    """For a worker that shares out its work. These processes are watched with it, and end with it."""
    most = 61 if sys.platform == "win32" else jobs  # Windows can wait for no more
    return ProcessPoolExecutor(min(jobs, most), _CONTEXT, initializer=lift_key_guard)


def supervised(
    work: Callable[[*Services], R],
    limits: Limits,
    *services: *Services,
    place: Callable[[FrameType], str] | None = None,
) -> R:
    """What `work(*services)` returns or raises in a worker, or else `Stopped`. No process outlives the call.

    The services are functions, which run here when the worker calls them. What the worker prints goes to standard
    error. Several times a second, `place` tells from the worker's innermost frame where it is. Work that runs a
    user's code to state something must do so under `keys_guarded`.
    """
    with ExitStack() as ending:
        with _FORKING:
            (ours, theirs), (watched, lifeline) = _CONTEXT.Pipe(), _CONTEXT.Pipe(duplex=False)
            _OUR_ENDS.update((ours, lifeline))
            ending.callback(_close, ours, lifeline, watched)
            watch = _Supervisor(ours, limits, cast("Sequence[Callable[..., object]]", services))
            caller = multiprocessing.current_process()
            is_daemon, caller.daemon = caller.daemon, False  # a pool's or Dask's worker may have workers too
            start = _in_process(Portable(partial(_serve, work, len(services), place)), context=_CONTEXT)
            future = start(theirs, watched)
            caller.daemon = is_daemon
            theirs.close()
        ending.callback(watch.stop, future)
        try:
            while not future.done():
                if watch.has_ended():
                    _close(lifeline)  # its children hold its pipes, for which pebble waits
                watch.look(future)
            return cast("R", pickle.loads(future.result()))
        except pebble.ProcessExpired as death:
            raise Stopped(f"the worker crashed, with status {death.exitcode}") from None
        except MemoryError:
            raise Stopped(f"the memory limit of {limits.gigabytes:g} GB was reached") from None


def _close(*ends: Connection) -> None:
    with _FORKING:
        _OUR_ENDS.difference_update(ends)
        for end in ends:
            end.close()


class _Supervisor:
    """The supervisor's side."""

    def __init__(self, pipe: Connection, limits: Limits, services: Sequence[Callable[..., object]]) -> None:
        self._pipe, self._limits, self._services = pipe, limits, services
        self._inherited = max(0, psutil.Process().memory_info().rss - _LOADED) if sys.platform == "linux" else 0
        self._descendants: list[psutil.Process] = []
        self.worker: psutil.Process | None = None

    def look(self, future: Future[bytes]) -> None:
        """Check the limits, and wait a moment for a message."""
        if time.monotonic() > self._limits.deadline or self._limits.is_cancelled:
            raise Stopped(LATE)
        room = 0.0
        with suppress(psutil.Error):
            if self.worker is not None:
                room = _HEADROOM * self._limits.gigabytes - self._gigabytes(self.worker)
        if room < 0:
            raise MemoryError
        pause = 0 if self._descendants else min(room / _GROWTH, self._limits.deadline - time.monotonic(), _HEARTBEAT)
        for descendant in self._descendants:  # one that has a supervisor of its own is stopped by that one first
            with suppress(psutil.Error):
                if self._gigabytes(descendant) > self._limits.gigabytes:
                    descendant.kill()
        self._listen(future, max(pause, _TICK))

    def _listen(self, future: Future[bytes], seconds: float) -> None:
        try:
            if not self._pipe.poll(seconds):
                return
            message = self._pipe.recv_bytes()
        except (EOFError, OSError):  # it is ending
            wait([future], _TICK)
        else:
            method, args = pickle.loads(message)
            method(self, *args)

    def stop(self, future: Future[bytes]) -> None:
        """A worker that is too slow to say who it is ends by itself, when it finds its pipe closed."""
        if self.worker is None and not future.done():
            self._listen(future, 0.5)
        if self.worker is not None and not future.done():
            _kill(self.worker)
            wait([future], 0.5)  # pebble collects it

    def has_ended(self) -> bool:
        try:
            return self.worker is not None and self.worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def started(self, pid: int) -> None:
        with suppress(psutil.Error):
            self.worker = psutil.Process(pid)

    def placed(self, place: str, has_children: bool) -> None:
        self._limits.place, self._descendants = place, []
        with suppress(psutil.Error):
            if self.worker is not None and has_children:  # another program, such as coqc, is no worker
                self._descendants = [p for p in self.worker.children(recursive=True) if _is_python(p)]

    def warned(self, warning: Warning) -> None:
        warnings.warn(warning, stacklevel=2)

    def called(self, service: int, *args: object) -> None:
        answer = dumps(self._services[service](*args))
        with suppress(OSError):
            self._pipe.send_bytes(answer)

    def _gigabytes(self, process: psutil.Process) -> float:
        return (process.memory_info().rss - self._inherited) / 1e9


def _is_python(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.exe() == psutil.Process().exe()
    return False


def _kill(process: psutil.Process) -> None:
    """Its descendants go first, so that it can still collect them."""
    with suppress(psutil.Error):
        descendants = process.children(recursive=True)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        psutil.wait_procs(descendants, 0.1)
        process.kill()


def _serve(
    work: Callable[..., object],
    count: int,
    place: Callable[[FrameType], str] | None,
    pipe: Connection,
    watched: Connection,
) -> bytes:
    """The worker's side."""
    _settle_in(watched)
    lock, thread = threading.RLock(), threading.get_ident()

    def send(method: Callable[..., None], *args: object) -> None:
        with lock:
            pipe.send_bytes(dumps((method, args)))

    def call(service: int, *args: object) -> object:
        with lock:
            send(_Supervisor.called, service, *args)
            return pickle.loads(pipe.recv_bytes())

    def report() -> None:
        with suppress(OSError):
            while True:
                time.sleep(_HEARTBEAT)
                with lock:
                    send(
                        _Supervisor.placed, place(sys._current_frames()[thread]) if place else "", _may_have_children()
                    )
        _kill(psutil.Process())  # the supervisor is gone

    send(_Supervisor.started, os.getpid())
    threading.Thread(target=report, daemon=True).start()
    warnings.showwarning = lambda message, *_, **__: send(_Supervisor.warned, message)
    try:
        return dumps(work(*(partial(call, service) for service in range(count))))
    except (SystemExit, KeyboardInterrupt) as error:  # neither is to end the caller
        raise Stopped(f"the worker was ended by {error!r}") from None
    finally:
        sys.stderr.flush()


# CPython maps memory for its frames 16 kB at a time, and unmaps it on return. This frame gets room for all above it.
_serve.__code__ = _serve.__code__.replace(co_stacksize=1 << 17)


def _may_have_children() -> bool:
    """This is far quicker than to list them, which reads every process of the machine."""
    if sys.platform == "linux":
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return False
    return True


def _settle_in(watched: Connection) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    multiprocessing.current_process().daemon = False
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.setrecursionlimit(_DEPTH)
    lift_key_guard()
    gc.freeze()  # scanning what it shares with its parent would copy it
    gc.set_threshold(500_000, 25)  # proofs are millions of objects and few cycles
    if sys.platform == "linux":
        while _OUR_ENDS:
            _OUR_ENDS.pop().close()
        # When the lifeline closes, the kernel ends this group with SIGIO, even in the middle of a call to C.
        os.setsid()
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(watched, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(watched, fcntl.F_SETFL, os.O_ASYNC)
        if (torch := sys.modules.get("torch")) is not None:
            torch.set_num_threads(1)  # it would wait for threads that did not survive the fork
        _renew_locks()


def _renew_locks() -> None:
    """One of our locks that another thread held at the fork would stay held for ever."""
    makers: dict[type, Callable[[], object]] = {type(make()): make for make in (threading.Lock, threading.RLock)}
    for names in [vars(module) for name, module in sys.modules.items() if name.startswith("attnproof.")]:
        names.update({name: makers[type(value)]() for name, value in names.items() if type(value) in makers})
