"""Worker processes for --jobs. None of them outlives the command, however that ends."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NoReturn, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

MOST_ON_WINDOWS = 61  # a pool there cannot wait for more


def worker_count(jobs: int, platform: str = sys.platform) -> int:
    return min(jobs, MOST_ON_WINDOWS) if platform == "win32" else jobs


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed outright."""

    def end_with_parent() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(1)

    gc.freeze()  # scanning what it shares with its parent would copy it
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked worker has its parent's handler
    threading.Thread(target=end_with_parent, daemon=True).start()


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        """A worker may start here. It inherits the blocked signal, so Ctrl-C cannot reach it while it loads."""
        if sys.platform == "win32":
            return super().submit(fn, *args, **kwargs)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(fn, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    def unwind(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    if threading.current_thread() is not threading.main_thread():  # no other thread may set a handler
        yield
        return
    before = signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


class _Restarting(Executor):
    """A pool that is replaced once the death of a worker has broken it."""

    def __init__(self, start: Callable[[], Executor]) -> None:
        self._start, self._pool = start, start()

    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        try:
            return self._pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._pool.shutdown()
            self._pool = self._start()
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


@contextmanager
def workers(jobs: int, resilient: bool = False) -> Iterator[Executor]:
    """A `resilient` pool survives its workers. On Linux they are forked, and so start with all that is loaded."""
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if resilient and sys.platform == "linux" else "spawn")
    start = partial(_Pool, worker_count(jobs), context, _start_worker)
    with _unwinding_on_sigterm():
        executor = _Restarting(start) if resilient else start()
        try:
            yield executor
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            executor.shutdown(cancel_futures=True)
