"""The same certification in Sollya and in Codac. Each gives its CPU seconds, or why it has none."""

import importlib.util
import math
import re
import shutil
import subprocess
import time
from fractions import Fraction
from types import ModuleType

import numpy as np

from attnproof.files import ContextFile
from attnproof.spec.language.evaluation import evaluate

SOLLYA = """
verbosity = 0!; prec = {bits}!;
a = [|{slopes}|]; b = [|{biases}|]; v = [|{values}|]; eps = {eps};
procedure positive(g, lo, hi) {{
  var form, c, least, k;
  form = chebyshevform(g, {degree}, [lo; hi]); c = form[3];
  least = c[0] + form[2];
  for k from 1 to length(c) - 1 do least = least + c[k] * [-1; 1];
  return inf(least) > 0;
}};
procedure certify(lo, hi) {{
  var m, i, w, total, mean, z, n, e, f, answer;
  if lo >= 0 then f = {right} else if hi <= 0 then f = {left} else f = {target};
  m = (lo + hi) / 2; total = 0; mean = 0; z = 0; n = 0;
  for i from 0 to length(a) - 1 do {{
    w = round(exp(a[i] * m + b[i]), 53, RN); total = total + w; mean = mean + w * a[i];
  }};
  mean = round(mean / total, 12, RN);
  for i from 0 to length(a) - 1 do {{
    e = exp((a[i] - mean) * x + b[i]); z = z + e; n = n + v[i] * e;
  }};
  answer = positive((eps + f) * z - n, lo, hi);
  if answer then answer = positive((eps - f) * z + n, lo, hi);
  if (!answer) && (hi - lo > 2^-30) then {{ if certify(lo, m) then answer = certify(m, hi); }};
  return answer;
}};
print("answer", certify({low}, {high}));
quit;
"""


def _run_sollya(script: str, limit: float) -> tuple[str, float]:
    import resource

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, cap = spent(), math.ceil(limit)
    run = subprocess.run(
        ["sollya"],
        input=script,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cap, cap)),
    )
    return run.stdout, spent() - start


def sollya(stated: ContextFile, limit: float) -> float | str:
    """Bisection with Chebyshev models of εZ ± (fZ − N), less the mean key: the best of three settings."""
    if shutil.which("sollya") is None:
        return "not installed"
    if stated.context.inputs > 1:
        return "one variable only"
    columns = [*zip(*stated.context.keys, strict=True), [v for (v,) in stated.context.values]]
    slopes, biases, values = (", ".join(float(w).hex() for w in column) for column in columns)
    (low, high), start_up, best = stated.domain.ends[0], _run_sollya("quit;", 5)[1], limit
    target = str(stated.target[0])  # Sollya has no model of abs(x) at 0, so each side gets its own formula
    forms = {"target": target, "left": target.replace("abs(x)", "(-x)"), "right": target.replace("abs(x)", "x")}
    for degree, bits in ((10, 53), (12, 100), (16, 100)):
        settings = {"degree": degree, "bits": bits, "eps": stated.eps, **forms, "low": low, "high": high}
        printed, taken = _run_sollya(SOLLYA.format(slopes=slopes, biases=biases, values=values, **settings), best)
        best = min(best, taken - start_up) if re.search(r"answer\s+true", printed) else best
    return best if best < limit else f"over {limit:g}"


class _Codac:
    """Enough of an `Arithmetic` to turn a target into an expression of Codac."""

    def __init__(self, library: ModuleType) -> None:
        self.library = library

    def number(self, value: Fraction) -> object:
        return self.library.Interval(value.numerator) / value.denominator

    def apply(self, function: str, *args: object) -> object:
        if function == "pow" and args[1] == self.library.Interval(2):
            return self.library.sqr(args[0])
        return getattr(self.library, function)(*args)


def _run_codac(stated: ContextFile, limit: float, shifted: bool) -> float:
    import codac as cd

    d, keys = stated.context.inputs, [list(map(float, key)) for key in stated.context.keys]
    u = cd.VectorVar(2 * d if shifted else d)  # the point, then the slopes to subtract
    slopes = [[key[j] - u[d + j] if shifted else key[j] for j in range(d)] for key in keys]
    weights = [cd.exp(sum((a[j] * u[j] for j in range(d)), key[d])) for a, key in zip(slopes, keys, strict=True)]
    mixed = [float(v) * w for (v,), w in zip(stated.context.values, weights, strict=True)]
    target = evaluate(stated.target[0], _Codac(cd), {x: u[j] for j, x in enumerate(stated.domain.variables)})
    error = cd.AnalyticFunction([u], target - sum(mixed[1:], mixed[0]) / sum(weights[1:], weights[0]))
    start, boxes, eps, table = time.process_time(), [stated.domain.floats], float(stated.eps), np.array(keys)
    while boxes and time.process_time() - start < limit:
        box = boxes.pop()
        centre, sides = [(lo + hi) / 2 for lo, hi in box], list(map(list, box))
        if shifted:
            shares = np.exp(table @ [*centre, 1])
            sides += [[m, m] for m in shares @ table[:, :d] / shares.sum()]
        if not error.eval(cd.IntervalVector(sides)).mag() < eps:
            j = max(range(d), key=[hi - lo for lo, hi in box].__getitem__)
            boxes += [[*box[:j], half, *box[j + 1 :]] for half in ((box[j][0], centre[j]), (centre[j], box[j][1]))]
    return limit if boxes else time.process_time() - start


def codac(stated: ContextFile, limit: float) -> float | str:
    """Bisection with the centred form of f − N/Z: the better of subtracting the mean key and not."""
    if importlib.util.find_spec("codac") is None:
        return "not installed"
    best = limit
    for shifted in (True, False):
        best = min(best, _run_codac(stated, best, shifted))
    return best if best < limit else f"over {limit:g}"


PEERS = {"Sollya": sollya, "Codac": codac}
