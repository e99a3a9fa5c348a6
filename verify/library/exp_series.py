"""For x ≥ 0, the series of exp stays below it: each gap is 0 at 0, and has the gap before it for its slope."""

from collections.abc import Iterable, Iterator, Sequence

from attnproof.spec import Int, Prop, Real, binomial, exp, factorial, forall, implies, integer, reals
from attnproof.spec.language.analysis import derivative
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.combinatorics import falling_factorial
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import Term, expect
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.calculus import increasing
from attnproof.verify.library.factorials import (
    beside_a_power,
    binomial_below_n_to_the_k,
    binomial_by_falling,
    factorial_of_0,
)
from attnproof.verify.library.monomials import factors_of, product_of
from attnproof.verify.library.sums import summed
from attnproof.verify.prover.derived import entry, law, sides
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

s, t, x = reals("s t x")
n, k, zero = integer("n"), integer("k"), as_int(0)


def _series(m: Int, u: Real) -> Real:
    return summed(m, lambda j: u**j / factorial(j))


def _gap(m: Int, u: Real) -> Real:
    return exp(u) - _series(m, u)


def _has_slope(m: Int) -> Prop:
    return derivative(lambda u: _gap(m + 1, u), t, _gap(m, t))


@theorem("exp series, its slope", [n, t], _has_slope(n), [n >= 0], effort=Effort.QUICK)
def slope_of_the_gap(p: Proof) -> Theorem:
    def rates(m: Int) -> Real:
        return summed(m + 1, lambda j: j * t ** (j - 1) / factorial(j))

    return p.induct(n, lambda m: rates(m) == _series(m, t))


def _sums_over_factorials(terms: Sequence[Term]) -> Iterator[list[Term]]:
    j = fresh_index()
    for fold in (term for term in terms if term.op == "sum"):
        powers = factors_of(entry(fold, j))
        if powers.get(factorial(j).bare) == -1:
            bases = {expect(Real, u.args[0]): power for u, power in powers.items() if u.op == "pow" and u.args[1] is j}
            yield [fold.args[1], product_of(bases)]


@theorem(
    "exp series",
    [n, x],
    _series(n, x) <= exp(x),
    [n >= 0, x >= 0],
    use=Use.COUNTING,
    when=[_series(n, x)],
    guess=_sums_over_factorials,
)
def exp_series(p: Proof) -> Theorem:
    def is_below(m: Int) -> Prop:
        return forall([t], implies(t >= 0, _gap(m, t) >= 0))

    def one_more(q: Proof, m: Int) -> Theorem:
        q.fix(t)
        slopes = kernel.generalize(s, q.lemma(slope_of_the_gap, m, s))
        rises = q.lemma(increasing, lambda u: _gap(m + 1, u), lambda u: _gap(m, u), 0, t, using=[slopes])
        ones = [law("power 0", 0, 0), q.use(factorial_of_0)]
        at_0 = q.induct(m, lambda i: _series(i + 1, zero) == 1, lambda _, i: [law("power of 0", 0, i + 1)], using=ones)
        return q.algebra(q.goal, rises, at_0, law("exp of 0"))

    return p.apply(p.induct(n, is_below, one_more), x)


def _terms_of_the_series(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """x is an exponent that is in sight, or n as in Stirling's formula."""
    for (m,) in beside_a_power("factorial")(terms):
        yield from ([m, u] for u in dict.fromkeys([m, *(term.args[0] for term in terms if term.op == "exp")]))


@theorem(
    "exp above a term",
    [n, x],
    x**n <= factorial(n) * exp(x),
    [n >= 0, x >= 0],
    use=Use.PATTERN,
    when=[factorial(n)],
    guess=_terms_of_the_series,
)
def exp_above_a_term(p: Proof) -> Theorem:
    last = p.show(x**n / factorial(n) <= exp(x), p.lemma(exp_series, n + 1, x), p.show(_series(n, x) >= 0))
    return p.algebra(p.goal, last, p.show(factorial(n) >= 1))


def _binomials_beside_a_ratio(terms: Sequence[Term]) -> Iterable[Sequence[Term]]:
    has_a_ratio = any(t.op == "log" or (t.op == "div" and t.args[1].free) for t in terms)
    return beside_a_power("binomial")(terms) if has_a_ratio else ()


@theorem(
    "binomial between powers of n/k",
    [n, k],
    (n**k <= binomial(n, k) * k**k) & (binomial(n, k) * k**k <= exp(k) * n**k),
    [k >= 1, k <= n],
    use=Use.COUNTING,
    when=[binomial(n, k)],
    guess=_binomials_beside_a_ratio,
    effort=Effort.QUICK,
)
def binomial_between_powers(p: Proof) -> Theorem:
    """From below, each of the k factors (n − i)/(k − i) is at least n/k."""

    def so_far(i: Int) -> Prop:
        smaller = n**i * falling_factorial(k, i)
        return (smaller >= 0) & (smaller <= k**i * falling_factorial(n, i))

    factors = p.induct(k, so_far, using=[law("power 0", top, 0) for top in (n, k)])
    lower = p.algebra(sides(p.goal)[0], factors, *(p.lemma(binomial_by_falling, top, k) for top in (n, k)))
    upper = p.algebra(sides(p.goal)[1], p.lemma(binomial_below_n_to_the_k, n, k), p.lemma(exp_above_a_term, k, k))
    return kernel.conjoin(lower, upper)
