"""No guess, however wrong, turns a continuous formula into a refuted one."""

from fractions import Fraction

import pytest

from attnproof.api.continuity_checks import read_question
from attnproof.spec import number, real, sign
from attnproof.verify.continuity.brackets import fault_near
from attnproof.verify.continuity.discontinuities import fault_at
from attnproof.verify.continuity.infeasibility import Infeasibility
from attnproof.verify.continuity.question import TIME, Crossing

X, A, ZERO, ONE = real("x"), real("a"), number(0), number(1)
F, REGION = read_question("sqrt(x) + sign(a) + (1 if x > 1 else 0)", "x=0:1", None, "a")


@pytest.mark.parametrize(
    ("point", "path"),
    [
        ({X: -ONE, A: ZERO}, {X: TIME - 1, A: ZERO}),  # outside the domain
        ({X: ONE / ZERO, A: ZERO}, {X: TIME, A: ZERO}),  # no number
        ({X: ONE}, {X: ONE - TIME}),  # a variable is missing
        ({X: ONE, A: ZERO}, {X: ONE + TIME, A: ZERO}),  # leaves the domain
        ({X: ONE, A: ZERO}, {X: TIME, A: ZERO}),  # tends elsewhere
        ({X: ONE, A: ZERO}, {X: ONE, A: TIME}),  # moves a parameter
        ({X: ONE, A: ZERO}, {X: ONE}),
    ],
)
def test_a_false_witness(point, path):
    assert fault_at(F, REGION, point, [path], Fraction(0)) is None


def test_one_side_does_not_bound_a_jump():
    f, region = read_question("sign(x)", None, None, ())
    assert fault_at(f, region, {X: ZERO}, [{X: ZERO + 1 * TIME}], Fraction(0)).jump == (1, 2)


@pytest.mark.parametrize("h", [X - 1, X**2 + 1, sign(X) + 0.5, 1 / X, A])
def test_a_false_crossing(h):
    f, region = read_question("x", None, None, ())
    assert fault_near(f, region, Infeasibility([X]), Crossing({X: ZERO}, X, h)) is None
