"""CPU time to certify a context, beside Sollya and Codac, and how that time grows with the number of tokens.

python benchmarks/certify.py [--limit SECONDS] [--no-peers] [NAME...]
"""

import argparse
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from certify_peers import PEERS

import attnproof as ap
from attnproof.files import read_context_file

CASES = Path(__file__).parents[1] / "tests" / "cases" / "contexts"
NAMES = ["sin3_1e-6", "sin3_1e-10", "runge_1e-6", "abs_1e-2", "sincos_1e-2", "sincos_1e-6"]


def seconds(work: Callable[[], ap.Result], runs: int) -> float:
    """The least CPU time of some runs, each of which must certify."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
        if result.verdict != "certified":
            sys.exit(f"not certified:\n{result}")
    return min(times)


def beside_peers(names: list[str], limit: float, peers: bool) -> None:
    print("| context | tokens | attnproof | " + " | ".join(PEERS) + " | best peer / attnproof |")
    print("| --- " * (4 + len(PEERS)) + "|")
    for name in names:
        path = CASES / f"{name}.json"
        stated, ours = read_context_file(path), seconds(lambda: ap.check(path), 5)  # noqa: B023
        theirs = [peer(stated, limit) if peers else "not run" for peer in PEERS.values()]
        times = [t for t in theirs if isinstance(t, float)]
        ratio = (
            f"{min(times) / ours:.0f}" if times else f"over {limit / ours:.0f}" * any("over" in str(t) for t in theirs)
        )
        cells = " | ".join(t if isinstance(t, str) else f"{t:.2g}" for t in theirs)
        print(f"| {name} | {len(stated.context)} | {ours:.2g} | {cells} | {ratio} |", flush=True)


def gaussian(n: int) -> ap.Result:
    """The direct context for |x| with n tokens, checked at an ε that shrinks with their spacing."""
    centres, beta = [2 * i / (n - 1) - 1 for i in range(n)], n * n / 4
    context = ap.Context([[2 * beta * c, -beta * c * c] for c in centres], [abs(c) for c in centres])
    return ap.check(context, target="abs(x)", on={"x": (-1, 1)}, eps=5 / n, timeout=None)


def growth() -> None:
    print("\n| tokens | seconds | peak MB of Python objects |\n| --- | --- | --- |")
    for n in (100, 1000, 10_000):
        taken = seconds(lambda: gaussian(n), 1)  # noqa: B023
        tracemalloc.start()
        gaussian(n)
        print(f"| {n} | {taken:.2g} | {tracemalloc.get_traced_memory()[1] / 1e6:.2g} |", flush=True)
        tracemalloc.stop()


def start_up() -> None:
    def elapsed() -> float:
        start = time.perf_counter()
        command = [sys.executable, "-m", "attnproof", "check", str(CASES / "anchored.json")]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    print(f"\nStart-up and a check of two tokens take {min(elapsed() for _ in range(9)):.2f} s on the clock.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--limit", type=float, default=40, help="CPU seconds that a peer may take")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    beside_peers(arguments.names, arguments.limit, not arguments.no_peers)
    if arguments.names == NAMES:
        growth()
        start_up()
