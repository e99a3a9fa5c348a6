"""CPU seconds that `continuity` takes as the number of pieces grows: python benchmarks/many_pieces.py [PIECES]..."""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from attnproof.api.continuity_checks import read_question
from attnproof.verify.continuity.analysis import analysed
from attnproof.verify.continuity.search.guessing import Guesser


def chord(k: int) -> str:
    """The chord of x² over [k, k + 1]."""
    return f"{2 * k + 1}*x - {k * (k + 1)}"


FAMILIES = {
    "chain of branches": lambda n: "".join(f"{chord(k)} if x < {k + 1} else " for k in range(n)) + chord(n),
    "nested where": lambda n: "".join(f"where(x < {k + 1}, {chord(k)}, " for k in range(n)) + chord(n) + ")" * n,
    "intervals": lambda n: f"Piecewise({', '.join(f'({chord(k)}, {k} <= x <= {k + 1})' for k in range(n))})",
    "sum of indicators": lambda n: " + ".join(f"({chord(k)})*(1 if {k} <= x < {k + 1} else 0)" for k in range(n + 1)),
    "sum of hinges": lambda n: " + ".join(f"(x - {k})*heaviside(x - {k})" for k in range(n)),
    "sum of roots": lambda n: " + ".join(f"(sqrt(x - {k}) if x > {k} else 0)" for k in range(n)),
    "sines": lambda n: "".join(f"{k}*sin(pi*x) if x < {k + 1} else " for k in range(n)) + "0",
    "rings": lambda n: (
        "".join(f"{chord(k)} if x < {k + 1} else " for k in range(n)).replace("x", "(x^2 + y^2)") + f"{n * n}"
    ),
    "a jump at the end": lambda n: "".join(f"{chord(k)} if x < {k} + 1 else " for k in range(n - 1)) + "-1",
}


def measured(name: str, n: int) -> str:
    analysed(*read_question("sign(x)", None, None, ()), Guesser)  # loads the solvers
    start = time.process_time()
    found, _ = analysed(*read_question(FAMILIES[name](n), {"x": (0, n)}, None, ()), Guesser)
    return f"{n}: {found.verdict} in {time.process_time() - start:.2f} s"


if __name__ == "__main__":
    sizes = [int(n) for n in sys.argv[1:]] or [100, 1000]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # so that no run finds the caches of another
        for name in FAMILIES:
            print(f"{name:<20}", "   ".join(fresh.map(partial(measured, name), sizes)), flush=True)
