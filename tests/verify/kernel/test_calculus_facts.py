"""The kernel believes its rules of differentiation, so each is held against difference quotients in Arb."""

import math
from fractions import Fraction

import pytest

from attnproof.spec import exp, forall, log, number, real, sin
from attnproof.spec.language.analysis import derivative
from attnproof.spec.language.binders import call, instance
from attnproof.spec.language.variables import of_real
from attnproof.verify.enclosure.points import truth
from attnproof.verify.kernel.differentiation import DIFFERENTIABLE_ON
from attnproof.verify.kernel.facts import FACTS
from attnproof.verify.kernel.rules import Unproved, enclose_at_once

POINTS = [number(Fraction(q)) for q in (-5, -1, "-1/3", 0, "1/7", 1, 4)]
STEP = Fraction(1, 10**30)


def holds(p):
    """Whether p is true, reading a derivative as a difference quotient on each side, which must be defined."""
    if p.op == "implies":
        return not holds(p.args[0]) or holds(p.args[1])
    if p.op == "and":
        return all(map(holds, p.args))
    if p.op != "named":
        return truth(p, most_bits=512) is True
    f, at, slope = p.args
    return all(holds(abs((call(f, at + h) - call(f, at)) / h - slope) < 1e-12) for h in (STEP, -STEP))


def at(statement, *values):
    for value in values:
        statement = instance(statement, value)
    return statement


@pytest.mark.parametrize("name", [*DIFFERENTIABLE_ON, "the identity", "the reciprocal"])
def test_a_function_has_its_derivative_wherever_the_fact_says(name):
    assert all(holds(at(FACTS[f"derivative of {name}"].statement, t)) for t in POINTS)


@pytest.mark.parametrize("name", ["a sum", "a product", "a composition"])
def test_a_rule_gives_the_derivative(name):
    for t in POINTS:
        outer = exp(t * t) if name == "a composition" else exp(t)
        rule = at(FACTS[f"derivative of {name}"].statement, of_real(exp), of_real(lambda u: u * u), t, outer, 2 * t)
        assert all(map(holds, rule.args))


def test_a_wrong_derivative_or_domain_is_noticed():
    t = real("t")
    for wrong in (derivative(sin, t, sin(t)), derivative(lambda u: 1 / u, t, -(1 / t**2))):
        assert not all(holds(at(forall([t], wrong), point)) for point in POINTS)


def test_the_tail_of_erf():
    assert all(holds(at(FACTS["tail of erf"].statement, t)) for t in POINTS)


def test_one_interval_pass_shows_a_bound_on_a_half_line_and_nothing_false_or_undefined():
    x = real("x")
    shown = enclose_at_once(exp(-x) < 0.001, {x: (Fraction(7), math.inf)})
    assert shown.uses_arb
    assert shown.conclusion.args[0].args[0] is (x >= 7)
    for goal, low in [(exp(-x) < 0.001, 6), (x > 7, 7), (0 * log(x) <= 1, -1), (real("y") <= 1, 0), (x == x, 0)]:
        with pytest.raises(Unproved):
            enclose_at_once(goal, {x: (Fraction(low), math.inf)})
