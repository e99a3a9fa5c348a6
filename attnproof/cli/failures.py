"""Naming what ended a command early: the user, the machine, or a bug."""

import _thread
import errno
import signal
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

INTERRUPTED = 130, "interrupted"
_NO_SPACE = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
# How Z3, the loader of shared libraries, PyTorch and threads say that memory ran out.
_NO_MEMORY = ("out of memory", "failed to map segment", "allocate memory", "bad_alloc", "can't start new thread")

_interrupted = threading.Event()


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def explained(error: BaseException) -> tuple[int, str]:
    """The exit status and the message for an exception that is not bad input."""
    if _interrupted.is_set():  # a library that is loading may turn Ctrl-C into any exception
        return INTERRUPTED
    for cause in _causes(error):
        code = cause.errno if isinstance(cause, OSError) else None
        if code in _NO_SPACE:
            return 4, "the disk is full, so the output could not be written"
        if isinstance(cause, MemoryError) or code == errno.ENOMEM or any(s in str(cause) for s in _NO_MEMORY):
            return 4, "out of memory: try a smaller problem, fewer --jobs or more memory"
    return 4, f"internal error, which is a bug in attnproof: {type(error).__name__}: {error}"


def watch_for_interrupts() -> None:
    """Remember Ctrl-C, and raise it again if it struck in a finaliser, where Python would print and drop it.

    SIGTERM unwinds too, so that the workers have ended before we do.
    """

    def terminate(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    def interrupt(*_: object) -> NoReturn:
        _interrupted.set()
        raise KeyboardInterrupt

    def unraisable(event: "sys.UnraisableHookArgs") -> None:
        if _interrupted.is_set():
            again = threading.Timer(0.01, _thread.interrupt_main)
            again.daemon = True
            again.start()
        else:
            sys.__unraisablehook__(event)

    main_thread = threading.current_thread() is threading.main_thread()
    if main_thread:
        signal.signal(signal.SIGTERM, terminate)
    if main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = unraisable
