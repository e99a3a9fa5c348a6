"""Everything that a row of the table says of its function holds in Arb, and each number system computes the row."""

from fractions import Fraction
from itertools import pairwise

import pytest

from attnproof.impl import Floats, Multiprecision, Symbolic
from attnproof.spec.language.operators import FUNCTIONS
from attnproof.spec.language.terms import number
from attnproof.verify.enclosure.points import truth, value

PLACES = [Fraction(k, 8) for k in (-400, *range(-40, 41, 3), -8, 0, 8, 400)]
each_row = pytest.mark.parametrize("row", FUNCTIONS.values(), ids=str)


def inside(row):
    return [t for t in map(number, sorted(set(PLACES))) if row.domain is None or truth(row.domain(t))]


def equal(u, v):
    return truth(abs(u - v) < Fraction(1, 10**30))


@each_row
def test_the_row_is_true(row):
    points = inside(row)
    assert len(points) > 4
    for t in points:
        assert all(equal(form(t), row(t)) for form in (row.closed_form, row.unfolding) if form), t
        assert not row.law or truth(row.law(t, row(t))) is not False, t
        assert not row.inverse or equal(FUNCTIONS[row.inverse](row(t)), t), t
        assert not row.odd or equal(row(-t), -row(t)), t
        assert not row.bounded or truth(abs(row(t)) <= 4), t
    assert not row.increasing or all(truth(row(s) < row(t)) for s, t in pairwise(points))
    h = Fraction(1, 2**80)
    for t in points[1:-1] if row.derivative else ():
        if value(row.derivative(t)) != "undefined":
            assert equal((row(t + h) - row(t - h)) / (2 * h), row.derivative(t)), t


@each_row
@pytest.mark.parametrize("xp", [Floats(), Multiprecision(), Symbolic()], ids=lambda xp: type(xp).__name__)
def test_the_numerics(row, xp):
    for t in inside(row)[1:-1:4]:
        exact = float(value(row(t)).lower)
        assert float(xp.apply(row.name, xp.number(t.value))) == pytest.approx(exact, rel=1e-9, abs=1e-15)
