"""Tokens against ε for the three methods of `approximate`, with the CPU time to find and certify them.

python benchmarks/tokens.py [--timeout SECONDS]
"""

import argparse
import time

import attnproof as ap

LINE = {"x": (-1, 1)}
METHODS = ("shortest", "network", "direct")
TARGETS = [
    ("sin(3*x)", LINE, ["1e-1", "1e-2", "1e-3", "1e-6", "1e-10", "1e-30"]),
    ("abs(x)", LINE, ["1e-1", "1e-2", "1e-3", "1e-9"]),
    ("sqrt(x + 1)", LINE, ["1e-2", "1e-7"]),
    ("max(x, y)", {**LINE, "y": (-1, 1)}, ["1e-5"]),
    ("sin(2*x)*cos(2*y)", {**LINE, "y": (-1, 1)}, ["1e-1", "1e-4"]),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=60)
    timeout = parser.parse_args().timeout
    ap.approximate("x", LINE, eps=0.1)  # leave the imports out of the first timing
    print("| target | ε | " + " | ".join(METHODS) + " |\n" + "| --- " * (2 + len(METHODS)) + "|")
    for target, box, tolerances in TARGETS:
        reached = dict.fromkeys(METHODS, True)  # a method that fails is not asked for less
        for eps in tolerances:
            cells = dict.fromkeys(METHODS, "–")
            for method in [method for method in METHODS if reached[method]]:
                start = time.process_time()
                result = ap.approximate(target, box, eps=eps, method=method, timeout=timeout)
                reached[method] = result.verdict == "certified"
                if reached[method]:
                    cells[method] = f"{result.tokens} ({time.process_time() - start:.1f} s)"
            print(f"| `{target}` | {eps} | " + " | ".join(cells.values()) + " |", flush=True)
    variables(timeout)


def variables(timeout: float) -> None:
    """sin(x + y)·exp(−‖x‖²/4) on [−1, 1]^d."""
    print("\n| variables | ε | tokens | seconds |\n" + "| --- " * 4 + "|")
    for d, eps in ((3, "1e-10"), (4, "1e-5"), (6, "1e-2")):
        names, start = "xyzuvw"[:d], time.process_time()
        target = f"sin(x + y)*exp(-({' + '.join(f'{x}^2' for x in names)})/4)"
        result = ap.approximate(target, dict.fromkeys(names, (-1, 1)), eps=eps, timeout=timeout)
        tokens = result.tokens if result.verdict == "certified" else "–"
        print(f"| {d} | {eps} | {tokens} | {time.process_time() - start:.0f} |", flush=True)


if __name__ == "__main__":
    main()
