"""Claims whose edges, where Python objects become terms, could give a wrong verdict."""

import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
from flint import ctx

import attnproof as ap
from attnproof.cli import run

CASES = Path(__file__).parents[2] / "cases"
TRAPS = [row for name in ("traps", "meaning") for row in json.loads((CASES / f"{name}.json").read_text("utf-8"))]
HEADER = ["from attnproof.spec import *", "from attnproof.verify import *"]
PRELUDE = [
    "import numpy as np",
    "from decimal import Decimal",
    "n, k, a = dimension('n'), integer('k'), real('a'); x, y = vector('x', n), vector('y', n)",
    "def claim(variables, conclusion, *given): return Claim('c', variables, hypotheses=given, conclusion=conclusion)",
]
OURS = {  # the claim, and the answers that are right
    "rows as lists": ("A = Vec.of([[1, 2], [3, 4]]); claim([], number((A + A)[0][0]) == 2)", "proved"),
    "rows as lists, scaled": ("claim([], number((2 * Vec.of([[1, 2]]))[0][1]) == 4)", "proved"),
    "rows as tuples": ("A = Vec.of([(1, 2)]); claim([], number((A + A)[0][0]) == 1)", "refused refuted"),
    "rows from a function": (
        "A = Vec(2, lambda i: [i + 1, 2]); claim([], number((A + A)[0][0]) == 1)",
        "refused refuted",
    ),
    "rows of NumPy": ("A = Vec.of(np.array([[2**62]])); claim([], number((A + A)[0][0]) < 0)", "refused refuted"),
    "decimals": ("claim([], total(Vec.of([Decimal(1)]) / Decimal(3)) * 3 == 1)", "proved"),
    "a NumPy factor": ("claim([], total(Vec(2, lambda i: np.float64(0.1) * (3 * i))) == 0.3)", "proved"),
    "a NumPy factor that wraps": ("claim([], total(np.int8(100) * Vec.of([2])) == 200)", "proved"),
    "single precision": ("claim([], total(Vec.of(np.float32([0.1]))) == exact(np.float32(0.1)))", "proved"),
    "a length that is bound again": ("claim([n, x], forall([n], total(x) == n * x[0]), n == 1)", "refused"),
    "a slice that starts past the end": ("claim([n, x], total(x[2:].append(1)) == total(x[2:]) + 1)", "undefined"),
    "a negative length, joined": ("claim([n, k, x], total(Vec.repeat(k, 0).concat(x)) == total(x))", "undefined"),
    "a negative length, reversed": ("claim([n, x], total(x[3:].prepend(1)[::-1]) >= 1 + total(x[3:]))", "undefined"),
    "a witness without a value": ("c = counterexample(claim([a], a != a), {'a': number(1) / 0})", "refused"),
    "a witness that is not whole": ("c = counterexample(claim([k], 2 * k != 1), {'k': 0.5})", "refused"),
    "a witness that is no permutation": (
        "p = permutation('p', 2); c = counterexample(claim([p], p[0] != p[1]), {'p': [0, 0]})",
        "refused",
    ),
    "a witness of dimension 0": ("c = counterexample(claim([n], n > 0), {'n': 0})", "refused"),
    "a negative index": ("claim([n, k, x], x[k] == x[k], k < n)", "undefined"),
    "the maximum of nothing": ("claim([n, x], greatest(x[1:]) <= greatest(x))", "undefined"),
    "a remainder by 0": ("claim([k, n], n % k == n % k)", "undefined"),
    "a negative remainder": ("claim([k], k % -3 <= 0)", "proved"),
    "a root of a negative": ("claim([a], (a**2) ** 0.5 == a)", "refuted"),
    "an integer to a negative power": ("claim([k], 2**k >= 1)", "refuted"),
    "a quotient of integers": ("claim([n], (n / 2 <= 0) | (n / 2 >= 1))", "refuted"),
    "an undefined argument": ("claim([a], definition('zero')(lambda t: 0 * a)(1 / a) == 0)", "undefined"),
    "a definition at two lengths": (
        "size = definition('size')(lambda v: v.length); claim([n, x], size(x) == size(x[:-1]))",
        "refuted",
    ),
    "two definitions of one name": (
        "f, g = (definition('f')(lambda t, c=c: t + c) for c in (0, 1)); claim([a], f(a) == g(a))",
        "refuted",
    ),
    "a recursion that divides by 0": ("claim([n], iterate(lambda j, t: 1 / (t - 1), 2, n) > -9)", "undefined"),
    "one name, two lengths": ("claim([n, x], total(x) == total(vector('x', n + 1)))", "refused"),
    "one name, two sorts": ("claim([k], real('k') ** 2 >= real('k'))", "refused"),
}


def answer(code, tmp_path, capsys):
    (tmp_path / "trap.py").write_text("\n".join([*HEADER, *code]), "utf-8")
    status = run(["verify", str(tmp_path / "trap.py"), "c", "--json", "--timeout", "30"])
    output = json.loads(capsys.readouterr().out)
    assert status != 4, output
    return {"verdict": "refused"} if status == 2 else output["claims"][0]


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap["kind"])
def test_a_trap_gets_an_accepted_answer(trap, tmp_path, capsys):
    found = answer(trap["code"], tmp_path, capsys)
    assert found["verdict"].replace("certified", "proved") in trap["accept"], found
    if "witness" in trap and found["verdict"] == "refuted":
        assert eval(trap["witness"], {name: Fraction(value) for name, value in found["witness"].items()})


@pytest.mark.parametrize("kind", OURS)
def test_a_mistake_gets_no_wrong_verdict(kind, tmp_path, capsys):
    code, accepted = OURS[kind]
    found = answer([*PRELUDE, code], tmp_path, capsys)
    verdict = "undefined" if found.get("undefined") else found["verdict"].replace("certified", "proved")
    assert verdict in accepted.split(), found


@pytest.mark.slow
def test_eight_threads_give_the_same_findings(tmp_path):
    lines = [
        "x, n = real('x'), dimension('n'); v = vector('v', n)",
        "Claim('box', [x], hypotheses=[abs(x) <= 1], conclusion=abs(sin(x) - x) <= 0.16)",
        "Claim('thin', [], conclusion=exp(pi * sqrt(163)) >= 640320**3 + 744)",
        "Claim('sum', [n, v], conclusion=total(v) <= n * greatest(v))",
        "Claim('false', [n, v], conclusion=log(total(v.map(exp))) <= greatest(v) + 1)",
    ]
    (tmp_path / "claims.py").write_text("\n".join([*HEADER, *lines]), "utf-8")
    precision, alone = ctx.prec, ap.verify_claims(tmp_path / "claims.py").to_json()
    assert [claim["verdict"] for claim in alone["claims"]][1:] == ["refuted", "proved", "refuted"]
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda _: ap.verify_claims(tmp_path / "claims.py").to_json(), range(8)))
    assert found == [alone] * 8
    assert ctx.prec == precision
