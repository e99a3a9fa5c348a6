"""The binomial theorem, and the sums that give the mean and the variance of the binomial distribution."""

from collections.abc import Callable, Iterator, Sequence

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    binomial,
    every,
    exp,
    implies,
    integer,
    reals,
    total,
    vector,
    where,
)
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.combinatorics import counting_word
from attnproof.spec.language.indices import Index, as_int, same_length
from attnproof.spec.language.terms import Term, expect
from attnproof.verify.algebra.polynomials import coefficients, polynomial, rational_of
from attnproof.verify.algebra.term_order import written
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.factorials import binomial_absorption, pascal
from attnproof.verify.library.monomials import factors_of, product_of
from attnproof.verify.library.sums import summed
from attnproof.verify.prover.derived import entry, upto
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import Stated, theorem
from attnproof.verify.prover.uses import Guess, Use

n, m, zero = integer("n"), integer("m"), as_int(0)
x, y, c = reals("x y c")
u, w = vector("u", n + 1), vector("w", n + 2)


def _along_a_row(top: Int, weight: Callable[[Int], Real]) -> Real:
    return summed(top + 1, lambda j: binomial(top, j) * weight(j))


def _term(top: Int, j: Index) -> Real:
    return x**j * y ** (top - j)


def _expansion(top: Int) -> Real:
    return _along_a_row(top, lambda j: _term(top, j))


def _bases(degree: int, is_partial: bool) -> Guess:
    """n, x and y for each sum of C(n, j) times powers, and times a polynomial in j of at least this degree.

    A sum that `is_partial` does not seem to run over the whole row, and its length is given too.
    """

    def occasions(terms: Sequence[Term]) -> Iterator[list[Term]]:
        j = fresh_index()
        for fold in (term for term in terms if term.op == "sum"):
            varying = {t: k for t, k in factors_of(entry(fold, j)).items() if j.free <= t.free}
            rows = [t.args[1] for t in varying if counting_word(t) == "binomial" and not j.free <= t.args[1].free]
            rising, falling = dict[Real, int](), dict[Real, int]()
            for factor, k in ((t, k) for t, k in varying.items() if rows and t.op in ("pow", "exp")):
                slope = coefficients(polynomial(factor.args[-1]), j).get(1, {})
                if factor.op == "exp":
                    rising[exp(written(slope))] = k
                elif steps := int(rational_of(slope) or 0):
                    (rising if steps > 0 else falling)[expect(Real, factor.args[0])] = k * abs(steps)
            if rows and sum(k for t, k in varying.items() if t.op in ("var", "add", "sub")) >= degree:
                bases = [rows[0], product_of(rising), product_of(falling)]
                if not is_partial or not same_length(as_int(fold.args[1]), as_int(rows[0]) + 1):
                    yield [*bases, fold.args[1]] if is_partial else bases

    return occasions


def _about_a_row(name: str, conclusion: Prop, *given: Prop, degree: int = 0, is_partial: bool = False) -> Stated:
    variables, guess = [n, x, y, m] if is_partial else [n, x, y], _bases(degree, is_partial)
    return theorem(
        name, variables, conclusion, given, effort=Effort.QUICK, use=Use.COUNTING, when=[total(u)], guess=guess
    )


@theorem(
    "binomial sum by Pascal",
    [n, w, u, c],
    _along_a_row(n + 1, w.__getitem__) == c * _along_a_row(n, u.__getitem__),
    [n >= 0, every(n + 1, lambda j: w[j] + w[j + 1] == c * u[j])],
)
def sum_by_pascal(p: Proof) -> Theorem:
    longer, shorter = _along_a_row(n + 1, w.__getitem__), _along_a_row(n, u.__getitem__)

    def so_far(j: Int) -> Prop:
        return upto(longer, j + 1) == c * upto(shorter, j) + binomial(n, j) * w[j]

    def one_more(step: Proof, j: Int) -> list[Theorem]:
        known = [step.show(so_far(j)), step.apply(p.hypotheses[-1], j), step.lemma(pascal, n, j)]
        return [step.algebra(so_far(j + 1), *known, _last(step, longer, j + 1), _last(step, shorter, j))]

    return p.algebra(p.goal, p.induct(n + 1, so_far, one_more), p.show(binomial(n, n + 1) == 0))


def _last(p: Proof, fold: Real, j: Int) -> Theorem:
    return p.apply(kernel.conjuncts(kernel.unfold("sum", fold.bare.args[0], j))[1])


@_about_a_row("binomial theorem", _expansion(n) == (x + y) ** n, n >= 0)
def binomial_theorem(p: Proof) -> Theorem:
    def next_row(step: Proof, top: Int) -> list[Theorem]:
        upper, lower = Vec(top + 2, lambda j: _term(top + 1, j)), Vec(top + 1, lambda j: _term(top, j))
        return [step.lemma(sum_by_pascal, top, upper, lower, x + y), step.fact("power step", x + y, top)]

    return p.induct(n, lambda top: _expansion(top) == (x + y) ** top, next_row)


_part = all_of(n >= 0, x >= 0, y >= 0, m >= 0, m <= n + 1)


@_about_a_row("binomial theorem, in part", upto(_expansion(n), m) <= (x + y) ** n, _part, is_partial=True)
def binomial_theorem_in_part(p: Proof) -> Theorem:
    whole = _expansion(n)
    rest = p.induct(n + 1, lambda j: implies(m <= j, upto(whole, m) <= upto(whole, j)))
    return p.show(p.goal, rest, p.lemma(binomial_theorem, n, x, y))


@theorem(
    "binomial sum by absorption",
    [n, w, u, c],
    _along_a_row(n + 1, lambda j: j * w[j]) == (n + 1) * c * _along_a_row(n, u.__getitem__),
    [n >= 0, every(n + 1, lambda j: w[j + 1] == c * u[j])],
)
def sum_by_absorption(p: Proof) -> Theorem:
    longer, shorter = _along_a_row(n + 1, lambda j: j * w[j]), _along_a_row(n, u.__getitem__)

    def so_far(j: Int) -> Prop:
        return upto(longer, j + 1) == (n + 1) * c * upto(shorter, j)

    def one_more(step: Proof, j: Int) -> list[Theorem]:
        known = [step.show(so_far(j)), step.apply(p.hypotheses[-1], j), step.lemma(binomial_absorption, n, j)]
        return [step.algebra(so_far(j + 1), *known, _last(step, longer, j + 1), _last(step, shorter, j))]

    return p.induct(n + 1, so_far, one_more, using=[kernel.unfold("sum", longer.bare.args[0], zero)])


def _first_moment(top: Int) -> Real:
    return _along_a_row(top, lambda j: j * _term(top, j))


def _from_the_row_above(p: Proof, upper: Callable[[Index], Real], lower: Callable[[Index], Real]) -> Theorem:
    """Σ C(n, j)·j·upper(j) = n·x·Σ C(n − 1, j)·lower(j)."""
    shifted = p.lemma(sum_by_absorption, n - 1, Vec(n + 1, upper), Vec(n, lower), x)
    return p.algebra(_along_a_row(n, lambda j: j * upper(j)) == n * x * _along_a_row(n - 1, lower), shifted)


@_about_a_row("binomial first moment", _first_moment(n) == n * x * (x + y) ** (n - 1), n >= 1, degree=1)
def first_moment(p: Proof) -> Theorem:
    shifted = _from_the_row_above(p, lambda j: _term(n, j), lambda j: _term(n - 1, j))
    return p.algebra(p.goal, shifted, p.lemma(binomial_theorem, n - 1, x, y))


_second_moment = _along_a_row(n, lambda j: j * ((j - 1) * _term(n, j)))
_pairs = where(n == 1, 0, n * (n - 1) * x * x * (x + y) ** (n - 1 - 1))


@_about_a_row("binomial second moment", _second_moment == _pairs, n >= 1, degree=2)
def second_moment(p: Proof) -> Theorem:
    shifted = _from_the_row_above(p, lambda j: (j - 1) * _term(n, j), lambda j: j * _term(n - 1, j))
    alone = [kernel.unfold("sum", _first_moment(n - 1).bare.args[0], j) for j in (n - 1, zero)]
    return p.cases(n == 1, lambda q: q.algebra(q.goal, shifted, *alone), lambda q: q.lemma(first_moment, n - 1, x, y))
