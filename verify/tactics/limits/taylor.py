"""Taylor's theorem for a function of a sequence that converges."""

from fractions import Fraction
from math import factorial

from attnproof.spec.language.binders import bind, call, opened, substitute
from attnproof.spec.language.terms import Real, Term, expect
from attnproof.verify.algebra.piecewise import ZERO
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library import increments
from attnproof.verify.prover.derived import Calculation
from attnproof.verify.prover.driver import Prover
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.differentiation import differentiable_near, shown_slope
from attnproof.verify.tactics.limits.tail import Tail, limit_in


def expansion(tail: Tail, f: Term, converging: Theorem, order: int) -> Theorem:
    """f(u) as a polynomial of this order in u − L, plus (u − L)ᵏ times a factor that tends to 0."""
    centre, sequence = limit_in(converging), converging.conclusion.args[1]
    polynomial, rest, small = tail.quick.remembered(
        ("Taylor", f, centre, order), lambda: _taylor(tail.quick, f, centre, order)
    )
    s, bound = opened(small.conclusion.args[2])
    factor, weight = bound.args[1].args[0], bind("lam", s, bound.args[1].args[1].args[0].args[0])
    vanishing, equation = kernel.conjuncts(
        tail.rule(increments.remainder, (rest, weight, sequence, centre, factor), converging, small)
    )
    tail.limits[call(vanishing.conclusion.args[1], tail.n)] = vanishing
    value, main, left = (expect(Real, call(g, call(sequence, tail.n))) for g in (f, polynomial, rest))
    error = tail.large(equation)
    expanded = main + expect(Real, error.conclusion.args[1])
    return Calculation(value).to(main + left).by(kernel.congruence(main + left, expanded, error)).theorem


def _taylor(prover: Prover, f: Term, centre: Real, order: int) -> tuple[Term, Term, Theorem]:
    """Taylor's polynomial, the rest, and that near the centre the rest is at most M·|s − centre|ᵏ⁺¹."""
    s, value = (expect(Real, part) for part in opened(f))

    def derivatives(term: Real) -> list[Real]:
        found = [term]
        for _ in range(order):
            found.append(slope(found[-1], s))
        return found

    def is_zero(term: Real) -> Theorem:
        return kernel.field(substitute(term, {s: centre}), ZERO)

    polynomial = ZERO
    for k, term in enumerate(derivatives(value)):
        coefficient = substitute(term, {s: centre}) * Fraction(1, factorial(k))
        polynomial = polynomial + (coefficient * (s - centre) ** k if k else coefficient)
    *lower, last = derivatives(value - polynomial)
    tangent = shown_slope(prover, bind("lam", s, last), centre)
    small = prover.use(increments.small_near_a_zero, *tangent.conclusion.args, kernel.conjoin(tangent, is_zero(last)))
    for term in reversed(lower):
        bound = call(small.conclusion.args[0].args[2], s)
        factor, weight = bound.args[1].args[0], bound.args[1].args[1].args[0]
        functions = (bind("lam", s, t) for t in (term, slope(term, s), weight))
        premises = kernel.conjoin(small, differentiable_near(prover, term, s, centre), is_zero(term))
        small = prover.use(increments.smaller_than_its_slope, *functions, centre, factor, premises)
    return bind("lam", s, polynomial), bind("lam", s, value - polynomial), kernel.conjuncts(small)[0]
