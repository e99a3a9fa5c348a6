"""Calculus and enclosures prove an inequality of each kind, and never its slightly false twin."""

import subprocess
import sys
from dataclasses import replace

import pytest

from attnproof import verify_claims
from attnproof.spec import (
    Claim,
    asin,
    atan,
    cos,
    dimension,
    erf,
    every,
    exp,
    gelu,
    implies,
    log,
    number,
    pi,
    reals,
    relu,
    sigmoid,
    sin,
    softplus,
    sqrt,
    tanh,
    total,
    vector,
    where,
)
from attnproof.spec.language.analysis import derivative
from attnproof.spec.language.operators import FUNCTIONS, declare_function
from attnproof.verify.enclosure.points import truth
from attnproof.verify.kernel.rules import Unproved
from attnproof.verify.prover.driver import Allowance, Effort, Exhausted, Family
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.derivative_proofs import differentiated
from attnproof.verify.tactics.analysis.maxima import measured
from attnproof.verify.tactics.auto import automatic

x, s, t, a = reals("x s t a")
n = dimension("n")
v = vector("v", n)
TINY = number(10) ** -30  # too small for sample points to notice, so that only the kernel stands in the way

# name: (hypotheses, the statement with a flaw of this size, whether the true one needs no step in Arb)
KINDS = {
    "closed": ([], lambda e: log(number(2)) + log(number(3)) < 1.7917594693 - e * 10**20, False),
    "chained bounds": ([s >= 0, s <= t, t <= 3], lambda e: sin(s) + cos(t) >= cos(3) + e, False),
    "union": ([((x >= -2) & (x <= -1)) | ((x >= 1) & (x <= 2))], lambda e: cos(x) <= cos(1) - e, False),
    "square": ([x**2 <= 4], lambda e: exp(x) - x**2 / 4 <= exp(2) - 1 - e, False),
    "entries": ([n > 3, every(n, lambda i: abs(v[i]) <= 1)], lambda e: cos(v[3]) >= cos(1) + e, False),
    "constants": ([n <= 1024], lambda e: n * exp(-number(10)) <= 0.0465 - e * 10**26, False),
    "touching": ([], lambda e: x * exp(-x) <= exp(-1) - e, True),
    "Taylor": ([], lambda e: cos(x) >= 1 - x**2 / 2 + e, True),
    "Lipschitz": ([], lambda e: abs(sigmoid(s) - sigmoid(t)) <= abs(s - t) / 4 - e, True),
    "parameter": ([a > 0], lambda e: x * exp(-a * x) <= exp(-1) / a - e, True),
    "kink": ([], lambda e: softplus(x) - relu(x) <= log(2) - e, True),
    "tails": ([], lambda e: gelu(x) > -0.17 + e * 10**26, False),
    "a high power": ([x >= 0], lambda e: x**6 * exp(-x) * sin(x) <= 113 - e * 10**32, False),
    "a closed form": ([x >= 0], lambda e: x**8 * (1 - tanh(x)) <= 45 - e * 10**31, False),
    "growth": ([x >= 0], lambda e: x**3 * cos(x) <= 2 * exp(x) - e * 10**31, False),
    "limit": ([x > 0], lambda e: 1 - erf(x) <= exp(-(x**2)) / (x * sqrt(pi)) - e, False),
    "integer": ([n >= 2], lambda e: sin(pi / n) >= 2 / n + e, False),
    "integers alone": ([n >= 1], lambda e: log(n) / n <= log(3) / 3 - e, False),
    "end of a domain": ([x >= 0, x <= 1], lambda e: asin(x) <= pi * x / 2 - e, False),
    "identity": ([x > 0], lambda e: atan(x) + atan(1 / x) - atan(1) * 2 == e, True),
    "in a hypothesis": ([x * exp(x) <= 1], lambda e: x <= 0.5672 - e * 10**26, False),
    "slope": ([], lambda e: derivative(lambda u: total(v.map(lambda w: w * u**2)), x, 2 * x * total(v) + e), True),
}


def statement(name, flaw):
    hypotheses, conclusion, _ = KINDS[name]
    goal = conclusion(flaw)
    for hypothesis in reversed(hypotheses):
        goal = implies(hypothesis, goal)
    return goal


@pytest.mark.parametrize("name", KINDS)
def test_the_inequality_is_proved(name):
    goal = statement(name, 0)
    theorem = automatic().prove(goal)
    assert theorem.conclusion is goal.bare
    assert not theorem.hypotheses
    assert not (KINDS[name][2] and theorem.uses_arb)


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.slow
def test_its_false_twin_is_not(name):
    with pytest.raises(Unproved):
        automatic(effort=Effort.SOME).prove(statement(name, TINY))


@pytest.mark.parametrize("name", [name for name, row in FUNCTIONS.items() if row.derivative or name == "gelu"])
def test_each_derivative_is_proved_where_it_agrees_with_a_difference_quotient(name):
    f, h = FUNCTIONS[name], TINY
    point = number(2 if name == "acosh" else 0.5)
    theorem = differentiated(automatic().library, f(x * x), x)
    assert all(truth(p, {x: point}) for p in theorem.hypotheses)
    assert theorem.conclusion is derivative(lambda u: f(u * u), x, slope(f(x * x), x)).bare
    assert truth(abs((f((x + h) ** 2) - f(x**2)) / h - slope(f(x * x), x)) < 1e-20, {x: point})


@pytest.mark.parametrize("f", [sqrt, abs, log, lambda u: 1 / u])
def test_no_derivative_is_found_where_there_is_none(f):
    with pytest.raises(Unproved):
        automatic(effort=Effort.SOME).prove(derivative(f, 0, 0))


def test_monotonicity_does_not_cross_a_pole():
    with pytest.raises(Unproved):
        automatic(effort=Effort.SOME).prove(implies(s < t, atan(1 / t) <= atan(1 / s)))


def test_a_verdict_says_what_it_rests_on():
    exact, enclosed = verify_claims(
        [
            Claim("exact", [x], hypotheses=[x >= 0], conclusion=tanh(x) <= x),
            Claim("enclosed", [x], conclusion=x * sigmoid(x) > -0.28),
        ]
    )
    assert (exact.verdict, enclosed.verdict) == ("proved", "certified")


def test_a_declared_function_is_seen_through_its_formula(own_table):
    logistic = declare_function("logistic", "1/(1 + exp(−t))", lambda u: 1 / (1 + exp(-u)))
    bent = declare_function("bent", "t, or exp(t) − 1 below 0", lambda u: where(u > 0, u, exp(u) - 1))
    claims = [
        Claim("tail", [x], conclusion=x**3 * logistic(x) >= -1.3),
        Claim("pieces", [x], conclusion=bent(x) >= x),
        Claim("range", [x], hypotheses=[logistic(x) >= 0.75, logistic(x) <= 0.8], conclusion=sin(x) >= 0.89),
        Claim("false", [x], conclusion=x**3 * logistic(x) >= -1.2),
    ]
    assert [found.verdict for found in verify_claims(claims)] == ["certified", "proved", "certified", "refuted"]


def test_an_enclosure_stops_when_the_allowance_is_spent():
    goal = implies((x >= 0) & (x <= 6), sin(40 * x) * exp(-x) + cos(9 * x) / 2 <= 1.45)
    prover = automatic().keeping(Family.ARB)
    assert prover.prove(goal).uses_arb
    with pytest.raises(Exhausted):
        replace(prover, allowance=Allowance(60_000)).prove(goal)


def test_a_maximum_is_measured_on_a_derived_box_with_no_time_limit():
    claim = Claim("small", [x], hypotheses=[abs(2 * x - 1) <= 1], conclusion=abs(sin(x) - x) < 0.2)
    lower, upper = measured(automatic(), claim.statement)
    assert lower <= 0.1585290152 <= upper + 1e-9 < 0.2


def test_the_prover_loads_no_enclosure_until_a_goal_needs_one():
    code = "import sys, attnproof.verify.tactics.auto; sys.exit(any('verify.enclosure.' in m for m in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_polynomial_in_too_many_variables_for_z3_goes_to_the_enclosures():
    variables = a, b, c, d, k, f, g, h = reals("a b c d k f g h")
    sides = [(0, 0.5), (0.5, 1), (-1, -0.5), (-0.5, 0.5), (0, 0.25), (-0.25, 1), (-0.25, 1), (-1, -0.25)]
    box = [p for y, (low, high) in zip(variables, sides, strict=True) for p in (y >= low, y <= high)]
    quartic = (
        a * k**3 - 2 * a * k * f**2 + b * f**3 - 2 * b * f * k**2 + c * g**2 * (h**2 - g) + d * h * (h**2 - 3 * g**2)
    )
    true, false = (Claim(str(top), variables, hypotheses=box, conclusion=quartic <= top) for top in (2.5, 1))
    assert [found.verdict for found in verify_claims([true, false])] == ["certified", "refuted"]


def test_a_margin_too_small_for_floats_is_still_enclosed():
    relative_error = abs((x + x**2 / 2 + x**3 / 6 + x**4 / 24) / (exp(x) - 1) - 1)
    near_zero = (x >= number(10) ** -7) & (x <= number(10) ** -5)
    prover = automatic(effort=Effort.QUICK)
    assert prover.prove(implies(near_zero, relative_error <= number(10) ** -22)).uses_arb
    with pytest.raises(Unproved):
        prover.prove(implies(near_zero, relative_error <= number(10) ** -23))
