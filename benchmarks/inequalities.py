"""CPU time to prove an inequality on a box, beside CoqInterval, and how that time grows with the formula.

python benchmarks/inequalities.py [--limit SECONDS]
"""

import argparse
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import attnproof as ap
from attnproof.formulas import read_domain, read_formula
from attnproof.verify.enclosure.inequality import certify_negative
from attnproof.verify.enclosure.search.advice import adaptive

QUARTIC = "a*k^3 - 2*a*k*f^2 + b*f^3 - 2*b*f*k^2 + c*g^2*h^2 - c*g^3 + d*h^3 - 3*d*h*g^2"
# name: (left, right, box). The claim is left ≤ right, and most are within a few per cent of failing.
PROBLEMS = {
    "a Padé form of tanh": ("abs((exp(2*x) - 1)/(exp(2*x) + 1) - x*(15 + x^2)/(15 + 6*x^2))", "32/10^5", "x=-1:1"),
    "a Taylor polynomial of log": ("abs(log(1 + x) - (x - x^2/2 + x^3/3 - x^4/4 + x^5/5))", "11/10^12", "x=-1/50:1/50"),
    "SiLU against softplus": ("log(1 + exp(x)) - x/(1 + exp(-x))", "6932/10000", "x=-20:20"),
    "nested absolute values": ("abs(sin(x) - x)", "abs(abs(x)^3/6)", "x=-4:-1/100"),
    "an oscillation": ("sin(40*x)*exp(-x) + cos(9*x)/2", "145/100", "x=0:6"),
    "a softmax weight's slope": ("exp(x)*(exp(y) + 1)/(exp(x) + exp(y) + 1)^2", "251/1000", "x=-2:2 y=-2:2"),
    "a cubic in 4 variables": (
        "x*y*z - y*z*w + x^2*w - x*x - y*y + z - z*z",
        "28/100",
        "x=-1:1 y=-1:1 z=-1:1 w=-1/2:1/2",
    ),
    "a quartic in 8 variables": (
        QUARTIC,
        "25/10",
        "a=0:1/2 b=1/2:1 c=-1:-1/2 d=-1/2:1/2 k=0:1/4 f=-1/4:1 g=-1/4:1 h=-1:-1/4",
    ),
}
SCRIPT = """From Coq Require Import Reals. From Interval Require Import Tactic. Open Scope R_scope.
Goal forall {names}, {ranges} -> {goal} <= 0. Proof. intros. Time Timeout {limit} interval with ({options}). Abort.
"""


def seconds(work: Callable[[], str], runs: int = 3) -> float | str:
    """The least CPU time of some runs, or the verdict if it is not "certified"."""
    times = []
    while len(times) < runs and sum(times) < 2:
        start = time.process_time()
        if (verdict := work()) != "certified":
            return str(verdict)
        times.append(time.process_time() - start)
    return min(times)


def coq_interval(left: str, right: str, box: str, limit: int) -> float | str:
    """The tactic's own CPU time, without `Qed`: the best of bisection alone, derivatives and Taylor models."""
    if shutil.which("coqc") is None:
        return "not installed"
    sides = [re.split("[=:]", side) for side in box.split()]
    names, times = [name for name, _, _ in sides], []
    bisect = ", ".join([*(f"i_bisect {name}" for name in names), "i_depth 50"])
    fields = {
        "names": " ".join(names),
        "ranges": " -> ".join(f"{low} <= {name} <= {high}" for name, low, high in sides),
        "goal": f"({left}) - ({right})".replace("abs", "Rabs").replace("log", "ln"),
    }
    for method in (f", i_taylor {names[0]}, i_degree 5", f", i_taylor {names[0]}", f", i_autodiff {names[0]}", ""):
        with tempfile.TemporaryDirectory() as folder:
            allowed = int(min([limit, *(t + 1 for t in times)]))
            Path(folder, "Peer.v").write_text(SCRIPT.format(**fields, limit=allowed, options=bisect + method))
            run = subprocess.run(["coqc", "Peer.v"], cwd=folder, capture_output=True, text=True)
        if "Cannot find a physical path" in run.stderr:
            return "not installed"
        if run.returncode == 0 and (found := re.search(r"\(([\d.]+)u,([\d.]+)s\)", run.stdout)):
            times.append(float(found[1]) + float(found[2]))
    return min(times, default=f"none in {limit} s")


def shown(taken: float | str) -> str:
    return taken if isinstance(taken, str) else f"{taken:.2g}"


def beside_coq(limit: int) -> None:
    print("| inequality | attnproof | CoqInterval | CoqInterval / attnproof |\n" + "| --- " * 4 + "|")
    for name, (left, right, box) in PROBLEMS.items():
        term, domain = read_formula(f"({left}) - ({right})"), read_domain(box.split())
        ours = seconds(lambda: certify_negative(term, domain, strict=False, boxes=10**4, steer=adaptive).verdict)  # noqa: B023
        theirs = coq_interval(left, right, box, limit)
        ratio = f"{theirs / ours:.3g}" if isinstance(theirs, float) and isinstance(ours, float) else ""
        print(f"| {name} | {shown(ours)} | {shown(theirs)} | {ratio} |", flush=True)


FAMILIES: dict[str, Callable[[int], tuple[str, str]]] = {
    "pieces of a saw": lambda n: (
        "Piecewise(" + ",".join(f"({k}-x,x<={k})" for k in range(1, n + 1)) + ")",
        f"x=0:{n}",
    ),
    "a sum of kinks": lambda n: ("".join(f"{'+-'[k % 2]}abs(x-{k})" for k in range(1, n + 1)), f"x=0:{n}"),
    "a Fourier sum": lambda n: ("+".join(f"sin({k}*x)/{k * k}" for k in range(1, n + 1)), "x=0:3"),
}


def growth() -> None:
    print("\n| `bound` on | 100 | 1000 | ratio |\n" + "| --- " * 4 + "|")
    for name, family in FAMILIES.items():
        few, many = (seconds(lambda: ap.bound(*family(n)).verdict, 1) for n in (100, 1000))  # noqa: B023
        ratio = f"{many / few:.0f}" if isinstance(few, float) and isinstance(many, float) else ""
        print(f"| {name} | {shown(few)} | {shown(many)} | {ratio} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=10, help="seconds that each setting of CoqInterval may take")
    beside_coq(parser.parse_args().limit)
    growth()
