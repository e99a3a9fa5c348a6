"""The encoding never rules out a true state of affairs."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from attnproof.spec import cbrt, floor, maximum, minimum, number, reals, relu, sign, sqrt, where
from attnproof.verify.enclosure.points import Enclosure, truth, value
from attnproof.verify.kernel import smt
from attnproof.verify.kernel.definedness import defined

x, y = reals("x y")
rationals = st.fractions(-3, 3, max_denominator=3)
UNARY = [abs, sign, floor, sqrt, cbrt, relu, lambda t: -t]
POWERS = [lambda t, e=e: t**e for e in (0, 2, -1, -2, Fraction(1, 2), Fraction(-3, 2))]
BINARY = [
    *(lambda s, t: s + t, lambda s, t: s - t, lambda s, t: s * t, lambda s, t: s / t, maximum, minimum),
    lambda s, t: where((s < 0) | (t == 1), s, t),
]
terms = st.recursive(
    st.sampled_from([x, y]) | rationals.map(number),
    lambda inner: (
        st.builds(lambda f, t: f(t), st.sampled_from(UNARY + POWERS), inner)
        | st.builds(lambda f, s, t: f(s, t), st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=5,
)


@settings(max_examples=200)
@given(terms, rationals, rationals)
def test_the_true_value_is_a_model_and_definedness_agrees(term, a, b):
    point = {x: number(a), y: number(b)}
    found = value(term, point)
    there = [x == a, y == b]
    if isinstance(found, Enclosure):
        there += [term >= found.lower, term <= found.upper]
    assert smt.solve(*there, budgets=smt.BUDGETS[:1]).status != "unsat"
    if found is not None:
        assert truth(defined(term), point) in (None, found != "undefined")
