"""A declared function is known through its unfolding alone, whatever that hides."""

import math
from fractions import Fraction

import pytest
from support.analysing import analyse

import attnproof
from attnproof.spec.language.operators import declare_function, log, sin, softplus, tanh
from attnproof.spec.language.quantifiers import forall
from attnproof.spec.language.terms import iff, number, real, where
from attnproof.verify.continuity.pieces import may_jump
from attnproof.verify.enclosure.points import value
from attnproof.verify.judge.cases import assigned, cases, failure
from attnproof.verify.judge.evidence import Counterexample
from attnproof.verify.judge.verdicts import judge
from attnproof.verify.kernel import rules
from attnproof.verify.kernel.topology import topological_facts
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.derivative_proofs import differentiated
from attnproof.verify.tactics.auto import automatic

pytestmark = pytest.mark.usefixtures("own_table")
x = real("x")


def declared_mish():
    return declare_function("mish", "t·tanh(softplus(t))", lambda t: t * tanh(softplus(t)))


def declared_step():
    return declare_function("unit_step", "−1 below 0, else 1", lambda t: where(t < 0, -1, 1))


def test_bounds():
    found = attnproof.bound(declared_mish()(x), "x=-5:0")
    assert found.verdict == "certified"
    assert 0.3085 < found.lower <= 0.30884342 <= found.upper + 1e-8 < 0.3092
    assert attnproof.bound(declared_mish()(x), "x=-5:0", eps="0.3").verdict == "refuted"


def test_as_an_activation_it_has_the_round_off_of_its_formula():
    declared_mish()
    named, written = (
        attnproof.check(
            attnproof.Context([[1, 0]], [1], sigma), target="mish(x)", on="x=-1:1", eps=1e-3, dtype="float32"
        )
        for sigma in ("mish(t)", "t*tanh(softplus(t))")
    )
    assert named.verdict == "certified" and named.roundoff == written.roundoff > 0


def test_a_hidden_jump_is_no_pole():
    assert attnproof.bound(1 / declared_step()(x**3 + x - 1), "x=0:1", eps=2).verdict == "certified"
    assert may_jump(declared_step()(x)) and not may_jump(declared_mish()(x))


def test_continuity():
    sinc = declare_function("sinc", "sin(t)/t", lambda t: where(t == 0, 1, sin(t) / t))
    assert attnproof.continuity(declared_mish()(x) + sinc(x)).verdict == "proved"
    assert analyse(declared_step()(x - 1))[0].jump == (2, 2)
    assert analyse(x * declared_step()(x))[0].verdict == "proved"
    assert analyse(declared_step()(x), assume=declared_step()(x) > 0)[0].verdict == "proved"


def test_it_is_undefined_where_its_argument_or_its_formula_is():
    three = declare_function("three", "3", lambda _: 3)
    log_log = declare_function("log_log", "log log t", lambda t: log(log(t)))
    for f in (three(1 / x), log_log(x)):
        assert value(f, {x: number(0)}) == "undefined"
        found, _ = analyse(f)
        assert found.verdict == "refuted" and found.jump is None


def test_the_judge_checks_a_counterexample():
    statement = forall([x], declared_mish()(x) >= 0)
    (case,) = cases(statement)
    shown = rules.evaluate(failure(case, assigned(case, {"x": -1})))
    assert judge(statement, Counterexample(0, {"x": -1}, shown), math.inf).verdict == "refuted"
    with pytest.raises(rules.Unproved):
        rules.evaluate(failure(case, assigned(case, {"x": 1})))


def test_it_has_a_derivative_and_adds_no_fact():
    before = [name for name, _, _ in topological_facts()]
    term = declared_mish()(x)
    assert differentiated(automatic().library, term, x).conclusion.args[-1] is slope(term, x)
    assert value(abs(slope(term, x) - Fraction(3, 5)), {x: number(0)}).upper < 1e-15
    assert [name for name, _, _ in topological_facts()] == before


def test_an_equivalence_is_read_as_one():
    outside = iff(x > 0, x > 1)
    assert analyse(where(x < -1, 0, 1), assume=outside)[0].verdict == "refuted"
    assert analyse(where(outside, 0, 1))[0].verdict == "refuted"
    assert analyse(where(outside, 0, x * (1 - x)))[0].verdict == "proved"
