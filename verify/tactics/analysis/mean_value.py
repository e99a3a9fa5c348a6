"""What the mean value theorem gives: order from the sign of a derivative, between two points or out to infinity."""

from collections.abc import Callable
from functools import cache

from attnproof.spec.language.binders import bind
from attnproof.spec.language.quantifiers import forall
from attnproof.spec.language.terms import Prop, Real, all_of, implies, number, prop
from attnproof.spec.language.variables import function, reals
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.derived import at, general, given, sides
from attnproof.verify.prover.driver import Prover
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.derivative_proofs import differentiated

_f, _g = function("f"), function("g")
_s, _t, _x, _far = reals("s t x T")


def positive(term: Real, strict: bool) -> Prop:
    return prop("lt" if strict else "le", number(0), term)


@cache
def _monotone(rising: bool, strict: bool) -> Theorem:
    """With the premises of the mean value theorem, a sign of the derivative orders f(s) and f(t)."""
    rule = at(kernel.cite("mean value"), _f.symbol, _g.symbol, _s, _t)
    premises, attained = sides(rule.conclusion)
    signed = forall([_x], implies((_s < _x) & (_x < _t), positive(_g(_x) if rising else -_g(_x), strict))).bare
    ordered = prop("lt" if strict else "le", *[_f(_s), _f(_t)][:: 1 if rising else -1])
    there = kernel.assume(kernel.choice(attained, _x))
    found = kernel.decide(ordered, rule, kernel.assume(premises), there, at(kernel.assume(signed), _x))
    found = kernel.discharge(premises, kernel.discharge(signed, kernel.eliminate(attained, _x, found)))
    return general(found, _f.symbol, _g.symbol, _s, _t)


def monotone(
    prover: Prover,
    term: Real,
    x: Real,
    ends: tuple[Real, Real],
    signed: Theorem,
    side: Callable[[Theorem, Prop], Theorem],
) -> Theorem:
    """The order of the term's values at the ends s < t, which the prover knows to be in that order.

    `signed` gives the sign of the slope, as 0 ≤ slope or 0 ≤ −slope or the like, supposing s < x ∧ x < t.
    ``side(range, p)`` proves a condition for differentiability, on a range of x.
    """
    s, t = ends
    f, g = bind("lam", x, term), bind("lam", x, slope(term, x))
    is_rising = signed.conclusion.args[1] is slope(term, x)
    rule = at(_monotone(is_rising, signed.conclusion.op == "lt"), f, g, s, t)
    inside, throughout = (s < x) & (x < t), (s <= x) & (x <= t)
    derivative = differentiated(prover.library, term, x)
    conditions = sorted(derivative.hypotheses, key=str)

    def differentiable(on: Prop) -> Theorem:
        return given(derivative, *(side(kernel.assume(on), p) for p in conditions))

    try:
        smooth = differentiable(throughout)
    except Unproved:
        smooth = differentiable(inside)
        continuous = prover.prove(sides(sides(rule.conclusion)[0])[1])
    else:
        everywhere = kernel.generalize(x, kernel.discharge(throughout, smooth))
        continuous = kernel.modus_ponens(at(kernel.cite("differentiable is continuous"), f, g, s, t), everywhere)
        smooth = given(smooth, by_form(throughout, [kernel.assume(inside)], [s, t, x]))
    premises = kernel.conjoin(prover.prove(s < t), continuous, kernel.generalize(x, kernel.discharge(inside, smooth)))
    rule = kernel.modus_ponens(rule, premises)
    return kernel.modus_ponens(rule, kernel.generalize(x, kernel.discharge(inside, signed)))


@cache
def from_infinity(direction: int) -> Theorem:
    """For all f, s and T: if f(s) ≥ f(x) ≥ −1/|x| at each x past both s and T, in this direction, then f(s) ≥ 0."""
    past = all_of(_s < _x, _far <= _x) if direction > 0 else all_of(_x < _s, _x <= -_far)
    squeezed = forall([_x], implies(past, (_f(_x) <= _f(_s)) & (_f(_x) * (direction * _x) + 1 >= 0))).bare
    far = direction * (abs(_s) + abs(_far) + 1 - 2 / _f(_s))
    found = kernel.decide(_f(_s) >= 0, at(kernel.assume(squeezed), far))
    return general(kernel.discharge(squeezed, found), _f.symbol, _s, _far)
