"""An analysis in a child process, so that the time limit holds even when a solver ignores it.

The child is a new interpreter: it does not import the caller's script, and it is safe to start from threads
and notebooks. It ends when its standard input closes, so it does not outlive its parent.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import Real, subterms
from attnproof.spec.verdict import Verdict
from attnproof.verify.continuity.question import OUTCOMES, Boundary, Conclusion, ContinuityDomain

_START = "import sys; sys.path[:] = sys.argv[1:]; from attnproof.verify.continuity.isolation import serve; serve()"
_OUT_OF_TIME = Conclusion(Verdict.UNDECIDED, "the time limit was reached; try a larger --timeout, or a smaller domain")


def gathered(
    events: Iterable[Boundary | Conclusion], progress: Callable[[str], None] | None = None
) -> tuple[Conclusion, tuple[Boundary, ...]]:
    """The finding, and each boundary once with its worst outcome."""
    outcomes: dict[str, str] = {}
    for event in events:
        if isinstance(event, Conclusion):
            return event, tuple(map(Boundary._make, outcomes.items()))
        outcomes[event.where] = max(event.outcome, outcomes.get(event.where, OUTCOMES[0]), key=OUTCOMES.index)
        if progress is not None:
            progress(f"boundary {len(outcomes)}: {event.where:.60}")
    raise RuntimeError("the analysis ended without a finding")


def analysed(
    f: Real, region: ContinuityDomain, deadline: float, size: Fraction | None = None
) -> Iterator[Boundary | Conclusion]:
    """The events of `Analysis.run`, in this process. Only the child needs the solvers, so they load here."""
    from attnproof.verify.continuity.infeasibility import Infeasibility
    from attnproof.verify.continuity.pasting import Analysis
    from attnproof.verify.continuity.search.guessing import Guesser

    prover = Infeasibility(region.variables, deadline)
    return Analysis(f, region, prover, Guesser(region, prover), size).run()


def isolated(
    f: Real, region: ContinuityDomain, seconds: float, size: Fraction | None = None
) -> Iterator[Boundary | Conclusion]:
    """The events of `analysed`, from a child process."""
    deadline = time.monotonic() + seconds
    parts = list(subterms(f, *region.conditions))  # pickled first, so that no recursion is deep
    command = [sys.executable, "-c", _START, *map(str, sys.path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as child:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), child.kill)
        timer.daemon = True
        try:
            timer.start()
            if child.stdin is None or child.stdout is None:
                raise RuntimeError("the analysis has no pipes")
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                pickle.dump((parts, f, region, seconds, size), child.stdin)
                child.stdin.flush()
                while not isinstance(event := pickle.load(child.stdout), Exception):
                    yield event
                raise event
        finally:
            timer.cancel()
            child.kill()
            with suppress(OSError):
                child.communicate()
    if time.monotonic() >= deadline:
        yield _OUT_OF_TIME
    else:
        yield Conclusion(Verdict.UNDECIDED, f"the solver's process ended early, with status {child.returncode}")


def serve() -> None:
    """The child's side."""

    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    def send(event: Boundary | Conclusion | Exception) -> None:
        pipe.write(pickle.dumps(event))
        pipe.flush()

    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints can enter the pipe
    sys.setrecursionlimit(20_000)
    try:
        _, f, region, seconds, size = pickle.load(sys.stdin.buffer)
        threading.Thread(target=leave_with_parent, daemon=True).start()
        if sys.platform != "win32" and seconds < 10**8:  # in case a long call keeps that thread from running
            signal.alarm(int(seconds) + 2)
        for event in analysed(f, region, time.monotonic() + seconds, size):
            send(event)
    except (BrokenPipeError, EOFError):
        pass
    except TimeoutError:
        send(_OUT_OF_TIME)
    except MemoryError:
        send(Conclusion(Verdict.UNDECIDED, "out of memory; try the formula's parts one by one"))
    except RecursionError:
        send(Conclusion(Verdict.UNDECIDED, "the formula is too large to analyse; try its parts one by one"))
    except Exception as error:
        send(error if isinstance(error, InputError) else RuntimeError(traceback.format_exc()))
    os._exit(0)
