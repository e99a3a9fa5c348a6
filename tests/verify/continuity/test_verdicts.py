"""Verdicts on formulas of every kind, with each refutation checked again in mpmath."""

import json
import math
import random
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from support.analysing import analyse, at, values_around

from attnproof import continuity
from attnproof.formulas import read_condition, read_domain, read_formula
from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import real
from attnproof.verify.continuity.jumps import obstacle
from attnproof.verify.enclosure.points import truth, value
from attnproof.verify.kernel import rules
from attnproof.verify.tactics.auto import Prover

HERE = Path(__file__).parent
CASES = json.loads((HERE.parents[1] / "cases" / "continuity.json").read_text(encoding="utf-8"))
KINDS = [
    ([cell.strip() for cell in line.split(";")] + [""] * 3)[:5]
    for line in (HERE / "kinds.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]
X = real("x")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_cases(case):
    found, _ = analyse(case["formula"], case["domain"], case["assume"])
    assert found.verdict == case["accept"][0]
    if "jump" in case:
        assert found.jump == pytest.approx((float(case["jump"]),) * 2, rel=1e-9, abs=0)


@pytest.mark.parametrize(("verdict", "formula", "on", "assume", "jump"), KINDS)
def test_kinds(verdict, formula, on, assume, jump):
    found, _ = analyse(formula, on.split(",") if on else None, assume or None)
    assert found.verdict == verdict
    if verdict == "refuted" and assume:
        assert truth(read_condition(assume), found.point)
    if jump == "undefined":
        assert found.jump is None
        assert found.within or value(read_formula(formula), found.point) == "undefined"
    elif jump == "inf":
        assert found.jump == (math.inf, math.inf)
    elif jump:
        (lower, upper), expected = found.jump, value(read_formula(jump), bits=200)
        assert lower <= expected.upper and expected.lower <= upper <= lower * Fraction(1001, 1000)


def spline(knots, rows, jump_at=None, jump=0):
    """Pieces Σ cₖ(x − knot)ᵏ, each of which starts from the value that the last one reached."""
    branches, level = [], Fraction(0)
    for i, (start, end) in enumerate(zip([knots[0] - 1, *knots], [*knots, None], strict=True)):
        level += jump * (i - 1 == jump_at)
        piece = " + ".join([f"({level})", *(f"({c})*(x - ({start}))^{k}" for k, c in enumerate(rows[i], 1))])
        condition = "True" if end is None else f"x <= {end}" if i % 2 else f"x < {end}"
        branches.append(f"({piece}, {condition})")
        if end is not None:
            level += sum(c * (end - start) ** k for k, c in enumerate(rows[i], 1))
    return f"Piecewise({', '.join(branches)})"


RATIONALS = st.fractions(-5, 5, max_denominator=12)
KNOTS = st.lists(RATIONALS, min_size=1, max_size=5, unique=True).map(sorted)
ROWS = st.lists(st.lists(RATIONALS, max_size=3), min_size=6, max_size=6)


@settings(max_examples=12)
@given(KNOTS, ROWS, st.integers(0, 4), RATIONALS.filter(bool), st.integers(0, 60))
def test_a_spline_is_continuous_until_it_is_given_a_jump(knots, rows, where, size, digits):
    found, boundaries = analyse(spline(knots, rows))
    assert (found.verdict, len(boundaries)) == ("proved", len(knots))
    where, size = where % len(knots), size / 10**digits
    found, _ = analyse(spline(knots, rows, where, size))
    assert (found.verdict, found.point[X].value, found.jump) == ("refuted", knots[where], (abs(size),) * 2)


def random_formula(chance, depth):
    if not depth:
        return chance.choice(["x", "x", "x", "0", "1", "(1/2)", "(-1)"])
    u, v, w = (random_formula(chance, chance.choice([depth - 1, 0])) for _ in range(3))
    name = chance.choice(["abs", "sign", "floor", "sqrt", "exp", "log", "sin", "atan", "relu"])
    relation = chance.choice(["<", "<=", "==", "!="])
    return chance.choice([f"({u} {chance.choice('+-*/')} {v})", f"{name}({u})", f"({u} if {w} {relation} x else {v})"])


@pytest.mark.parametrize("seed", range(60))
def test_random_formulas_behave_as_their_verdict_says(seed):
    f = read_formula(random_formula(random.Random(seed), 3))
    found, _ = analyse(f, {"x": (-2, 2)})
    if found.verdict == "proved":
        for k in range(-7, 8):
            near = values_around(f, {X: Fraction(k, 4)})
            assert all(abs(v - near[0]) < 1e-3 for v in near)
        return
    assert found.verdict == "refuted"
    witness = value(found.point[X], bits=300).lower
    near = values_around(f, {X: witness}, found.within or Fraction(1, 2**100))
    if found.jump is None:
        assert found.within or found.point[X].op != "num" or math.isnan(near[0])
    else:
        seen = [v for v, outside in zip(near, (False, witness == -2, witness == 2), strict=True) if not outside]
        assert min(found.jump[0], 50) - 1e-3 <= max(seen) - min(seen) <= found.jump[1] + 1e-3


def test_a_witness_for_a_wrong_constant_gives_parameters_that_fail():
    formula = "x^2/2 if abs(x) <= d else abs(x) - d/2"
    found, _ = analyse(formula, assume="d > 0")
    x, d = (found.point[real(name)].value for name in "xd")
    assert abs(x) == d != 1 and found.jump[0] <= abs(d * d - d) / 2 <= found.jump[1]
    assert "only x moving" in found.reason


def test_a_jump_in_a_parameter_alone_is_no_jump_once_it_is_fixed():
    found, _ = analyse("x if a > 0 else 0")
    assert found.verdict == "refuted" and "--parameter" in found.reason
    assert analyse("x if a > 0 else 0", parameters="a")[0].verdict == "proved"
    assert analyse("x^a", {"x": (0, 1)}, "a >= 0", "a")[0].verdict == "proved"
    assert analyse("x*floor(a)", parameters="a")[0].verdict == "proved"
    assert analyse("x if a > x else 0", parameters="a")[0].verdict == "refuted"
    assert analyse("x/a", parameters="a")[0].verdict == "refuted"
    path = "x*a/(x^2 + a^2) if x^2 + a^2 > 0 else 0"
    assert analyse(path, parameters="a")[0].verdict != "refuted"


def test_a_fault_without_a_closed_form_is_bracketed():
    found, _ = analyse("1/(x^5 - x - 1)")
    centre, h = found.point[X].value, read_formula("x^5 - x - 1")
    assert at(h, {X: centre - found.within}) < 0 < at(h, {X: centre + found.within})


@pytest.mark.parametrize(
    ("on", "assume"),
    [
        (None, "x < x"),
        (None, ["a < 0", "a > 1"]),
        ("x=0:1", "x > 2"),
        (None, "exp(x) < 0"),
        (None, "sqrt(x) < 1 and x < 0"),
    ],
)
def test_an_empty_domain_proves_nothing(on, assume):
    with pytest.raises(InputError, match="empty"):
        analyse("sign(x)", on, assume)


def test_a_domain_that_may_be_empty_proves_nothing():
    found, _ = analyse("x", assume="x*exp(x) < -0.37")
    assert found.verdict == "undecided"


def test_the_kernel_confirms_what_it_can():
    found = continuity("1 if x >= b else ((x - a)/(b - a) if x >= a else 0)", assume="a < b")
    assert found.kernel and "pasting lemma" in found.assumes
    found = continuity("sin(x)/x if x != 0 else 1")
    assert not found.kernel and "Taylor's theorem" in found.assumes


def test_a_theorem_of_something_else_confirms_nothing(monkeypatch):
    monkeypatch.setattr(Prover, "prove", lambda self, goal: rules.assume(goal))
    found = continuity("x if x > 0 else 0")
    assert (found.verdict, found.kernel) == ("proved", False)


def test_sympy_expressions_are_not_judged_by_sympy():
    x = sympy.Symbol("x", real=True)
    step = sympy.Piecewise((0, x < 0), (1, True))
    assert sympy.limit(step, x, 0, "-") == step.subs(x, 0)
    assert analyse(step)[0].jump == (1, 1)
    assert analyse(sympy.Piecewise((0, x <= 0), (1 / x, True)))[0].jump == (math.inf, math.inf)


def test_an_obstacle_exceeds_the_size_asked_for():
    f, domain = read_formula("sign(x)/10 + (3 if x > 1 else 0)"), read_domain("x=-2:2")
    found = obstacle(f, domain, Fraction(1), 60)
    assert (found.point[X].value, found.jump) == (1, (3, 3))
    assert obstacle(f, domain, Fraction(3), 60) is None
    assert obstacle(read_formula("sign(x) + sign(2*x)"), domain, Fraction(7, 2), 60).jump == (4, 4)
    assert obstacle(read_formula("sin(x)"), domain, Fraction(0)) is None
