"""Arb's precision is global to the process, so one lock guards every use of it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_LOCK = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work in Arb at this many bits, while other threads wait. The earlier settings return afterwards."""
    with _LOCK:
        before, frames = (ctx.prec, ctx.cap), sys.getrecursionlimit()
        sys.setrecursionlimit(max(frames, 4000))  # a term may be 200 levels deep, at several calls a level
        ctx.prec, ctx.cap = bits, 1000  # Arb cuts every series at `cap` terms
        try:
            yield
        finally:
            ctx.prec, ctx.cap = before
            sys.setrecursionlimit(frames)
