"""The laws that all ℓₚ norms and their operator norms share. Each is stated for a real p ≥ 1, and for the maximum norm.

They follow from one property: every vector has a supporting linear form.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, cast

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    diag,
    dimension,
    equal,
    every,
    forall,
    implies,
    integer,
    matrix,
    norm,
    ones,
    operator_norm,
    reals,
    sign,
    total,
    vector,
    where,
)
from attnproof.spec.language.binders import bind
from attnproof.spec.language.folds import p_norm
from attnproof.spec.language.matrix_norms import bounds_the_map, induced_norm
from attnproof.spec.language.terms import Number, below, number
from attnproof.spec.language.variables import ArrayVariable, Variable
from attnproof.spec.language.vectors import Matrix
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.branches import abs_of_a_product
from attnproof.verify.library.entrywise import AtIndices, added_up, at_each, given, in_range, there
from attnproof.verify.library.maxima import greatest_bounds
from attnproof.verify.library.p_norms import (
    is_supported,
    one_hot,
    p_norm_as_a_sum,
    p_norm_at_most,
    p_norm_of_one_hot,
    p_norm_raised,
    p_norm_supported,
    sum_of_one_entry,
)
from attnproof.verify.library.real_powers import (
    p_,
    power_keeps_order,
    power_nonnegative,
    power_of_a_power,
    power_of_a_real_product,
)
from attnproof.verify.library.sums import sum_of_nonnegatives, sum_of_ones, sum_swapped_with_a_factor
from attnproof.verify.prover.derived import applied, at, described, sides
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import Stated, theorem
from attnproof.verify.prover.uses import Use

m, n, k, t = dimension("m"), dimension("n"), dimension("k"), integer("t")
a, b, c, r, s = reals("a b c r s")
u, v, w, z, y = (*(vector(name, n) for name in "uvwz"), vector("y", m))
A, B, W, C = matrix("A", m, n), matrix("B", m, n), matrix("W", m, n), matrix("C", n, k)


@dataclass(frozen=True, eq=False)
class Norm:
    """Called on a vector it is that norm, and on a matrix the operator norm. `exponent` holds p, if p is real."""

    name: str
    exponent: tuple[Real, ...]

    def __call__(self, x: Vec[Real] | Matrix[Real]) -> Real:
        if x.ndim == 1:
            return p_norm(x, *self.exponent) if self.exponent else norm(cast("Vec[Real]", x))
        return induced_norm(x, *self.exponent) if self.exponent else operator_norm(cast("Matrix[Real]", x), math.inf)

    def cite(self, p: Proof, law: "Law", *values: object, using: Iterable[Theorem] = ()) -> Theorem:
        return p.lemma(law[bool(self.exponent)], *values, *self.exponent, using=using)


Law: TypeAlias = dict[bool, Stated]  # by whether p is real
FINITE, MAXIMUM, EUCLIDEAN = Norm("ℓₚ", (p_,)), Norm("maximum", ()), Norm("ℓ₂", (number(2),))


def for_each_norm(
    name: str,
    variables: Sequence[Variable],
    conclusion: Callable[[Norm], Prop],
    premises: Callable[[Norm], Sequence[Prop]] = lambda _: (),
    use: Use | None = None,
    when: Callable[[Norm], Sequence[object]] = lambda _: (),
) -> Callable[[Callable[[Norm, Proof], Theorem | None]], Law]:
    """Decorate the one script of two theorems. A real p is the last variable, or in a congruence the first."""

    def stated(N: Norm, script: Callable[[Norm, Proof], Theorem | None]) -> Stated:
        hypotheses = [*(exponent >= 1 for exponent in N.exponent), *premises(N)]
        listed = [*N.exponent, *variables] if use == Use.CONGRUENCE else [*variables, *N.exponent]
        return theorem(
            f"{name}, {N.name}", listed, conclusion(N), hypotheses, by=partial(script, N), use=use, when=when(N)
        )

    return lambda script: {True: stated(FINITE, script), False: stated(MAXIMUM, script)}


def greatest_place(p: Proof, entries: Vec[Real]) -> tuple[Theorem, Theorem]:
    """That no entry exceeds the maximum, and that the one at t attains it."""
    above, attained = kernel.conjuncts(p.lemma(greatest_bounds, entries.length, entries))
    equal_there = p.obtain(attained, t)
    return above, kernel.conjoin(p.show(below(t, entries.length)), equal_there)


@for_each_norm("norm above each entry", [n, v], lambda N: (N(v) >= 0) & every(n, lambda i: abs(v[i]) <= N(v)))
def above_entries(N: Norm, p: Proof) -> Theorem:
    if N.exponent:
        return p.lemma(p_norm_raised, n, v, p_)
    above, attained = greatest_place(p, abs(v))
    return kernel.conjoin(p.algebra(N(v) >= 0, attained), above)


def signed(N: Norm, p: Proof, x: Vec[Real]) -> Theorem:
    return kernel.conjuncts(N.cite(p, above_entries, x.length, x))[0]


p_norm_sign = theorem(
    "norm nonnegative", [n, v, p_], FINITE(v) >= 0, [p_ >= 1], by=lambda p: signed(FINITE, p, v), use=Use.SIGN
)


@for_each_norm(
    "norm of bounded entries",
    [n, v, c],
    lambda N: N(v) <= (n ** (1 / p_) * c if N.exponent else c),
    lambda _: [(abs(v) <= c).all()],
    use=Use.ESTIMATE,
)
def below_entries(N: Norm, p: Proof) -> Theorem:
    each = p.show(p.hypotheses[-1])
    if not N.exponent:
        return p.algebra(p.goal, greatest_place(p, abs(v))[1], at(each, t))
    root, known = n ** (1 / p_), [p.algebra(c >= 0, p.apply(each, 0))]
    known.append(p.lemma(power_nonnegative, n, 1 / p_, using=known))

    def entry(i: Int) -> list[Theorem]:
        return [there(each, i), p.lemma(power_keeps_order, abs(v[i]), c, p_, using=known)]

    raised = [added_up(p, abs(v) ** p_, "le", [(c**p_, ones(n))], entry), p.lemma(sum_of_ones, n)]
    raised += [
        p.lemma(power_of_a_power, n, 1 / p_, p_, 1, using=known),
        p.lemma(power_of_a_real_product, root, c, p_, using=known),
    ]
    small = p.algebra(total(abs(v) ** p_) <= (root * c) ** p_, *raised)
    return p.lemma(p_norm_at_most, n, v, p_, root * c, using=[small, *known])


@theorem("norm supporting vector, maximum", [n, v], is_supported(norm(v), norm(u)), effort=Effort.QUICK)
def maximum_norm_supported(p: Proof) -> Theorem:
    _, attained = greatest_place(p, abs(v))
    e = one_hot(n, t)
    dual = e * sign(v[t])
    p.exhibit(dual)
    at_v = added_up(p, dual * v, "eq", [(sign(v[t]), v * e)])
    equality = p.algebra(dual @ v == norm(v), at_v, attained, p.lemma(sum_of_one_entry, n, v, t, using=[attained]))
    return kernel.conjoin(equality, p.show(forall([u], abs(dual) @ abs(u) <= norm(u))))


product_within = theorem("branch product within", [a, b, c], a * b <= abs(a) * c, [abs(b) <= c])
supported: Law = {True: p_norm_supported, False: maximum_norm_supported}


def support(
    N: Norm, p: Proof, x: Vec[Real], form: ArrayVariable[Real]
) -> tuple[Theorem, Callable[[Vec[Real]], Theorem]]:
    """Name a linear form that equals the norm at x. Return that, and how to show it at most the norm elsewhere."""
    attained, dominated = kernel.conjuncts(p.obtain(N.cite(p, supported, x.length, x), form))

    def at_most_the_norm(other: Vec[Real]) -> Theorem:
        def entry(i: Int) -> list[Theorem]:
            return [p.lemma(product_within, form[i], other[i], abs(other[i]))]

        sizes = added_up(p, form * other, "le", [(1, abs(form) * abs(other))], entry)
        return p.algebra(form @ other <= N(other), sizes, p.apply(dominated, other))

    return attained, at_most_the_norm


@for_each_norm(
    "norm of smaller entries",
    [n, w, a, u, b, v],
    lambda N: N(w) <= a * N(u) + b * N(v),
    lambda _: [a >= 0, b >= 0, every(n, lambda i: abs(w[i]) <= a * abs(u[i]) + b * abs(v[i]))],
)
def of_smaller_entries(N: Norm, p: Proof) -> Theorem:
    attained, dominated = kernel.conjuncts(p.obtain(N.cite(p, supported, n, w), z))
    each = p.show(p.hypotheses[-1])

    def entry(i: Int) -> list[Theorem]:
        return [p.lemma(product_within, z[i], w[i], a * abs(u[i]) + b * abs(v[i]), using=[there(each, i)])]

    split = added_up(p, z * w, "le", [(a, abs(z) * abs(u)), (b, abs(z) * abs(v))], entry)
    return p.algebra(p.goal, attained, split, p.apply(dominated, u), p.apply(dominated, v), *given(p))


def within(
    N: Norm, p: Proof, x: Vec[Real], factor: Number, other: Vec[Real], hints: AtIndices, *using: Theorem
) -> Theorem:
    """‖x‖ ≤ factor·‖other‖, from the same of each entry. `using` may show that the factor is not negative."""
    each = at_each(p, [x.length], lambda i: abs(x[i]) <= factor * abs(other[i]) + 0 * abs(other[i]), hints)
    return N.cite(p, of_smaller_entries, x.length, x, factor, other, 0, other, using=[each, *using])


abs_of_a_combination = theorem(
    "branch abs of a combination",
    [c, a, s, b, r],
    abs(c) <= abs(a) * abs(s) + abs(b) * abs(r),
    [c == a * s + b * r],
    by=lambda p: p.algebra(p.goal, *given(p), p.use(abs_of_a_product, a, s), p.use(abs_of_a_product, b, r)),
)


@for_each_norm(
    "norm of a combination",
    [n, w, a, u, b, v],
    lambda N: N(w) <= abs(a) * N(u) + abs(b) * N(v),
    lambda _: [equal(w, a * u + b * v)],
)
def of_a_combination(N: Norm, p: Proof) -> Theorem:
    return N.cite(p, of_smaller_entries, n, w, abs(a), u, abs(b), v)


@for_each_norm("norm Minkowski", [n, u, v], lambda N: N(u + v) <= N(u) + N(v))
def minkowski(N: Norm, p: Proof) -> Theorem:
    return N.cite(p, of_a_combination, n, u + v, 1, u, 1, v)


@for_each_norm(
    "norm of a multiple", [n, c, v], lambda N: N(c * v) == abs(c) * N(v), use=Use.PATTERN, when=lambda N: [N(c * v)]
)
def homogeneous(N: Norm, p: Proof) -> Theorem:
    there_and_back = [within(N, p, c * v, abs(c), v, lambda i: [p.use(abs_of_a_product, c, v[i])])]
    return p.cases(
        c == 0,
        lambda inner: inner.algebra(p.goal, *there_and_back, *given(inner), signed(N, p, c * v)),
        lambda inner: inner.algebra(
            p.goal, *there_and_back, *given(inner), N.cite(inner, of_a_combination, n, v, 1 / c, c * v, 0, v)
        ),
    )


@for_each_norm("norm of a one-hot vector at most 1", [n, t], lambda N: N(one_hot(n, t)) <= 1, lambda _: [below(t, n)])
def of_one_hot(N: Norm, p: Proof) -> Theorem | None:
    return p.lemma(p_norm_of_one_hot, n, t, p_) if N.exponent else None


@for_each_norm("norm of an entrywise product", [n, u, v], lambda N: N(u * v) <= norm(u) * N(v), use=Use.ESTIMATE)
def of_an_entrywise_product(N: Norm, p: Proof) -> Theorem:
    sign_, above = kernel.conjuncts(MAXIMUM.cite(p, above_entries, n, u))
    return within(N, p, u * v, norm(u), v, lambda i: [there(above, i), p.use(abs_of_a_product, u[i], v[i])], sign_)


def columns(N: Norm, X: Matrix[Real]) -> Vec[Real]:
    return X.T.map(N)


@for_each_norm("norm of a mix of columns", [m, n, A, v], lambda N: N(A @ v) <= abs(v) @ columns(N, A))
def of_a_mix_of_columns(N: Norm, p: Proof) -> Theorem:
    attained, dominated = kernel.conjuncts(p.obtain(N.cite(p, supported, m, A @ v), y))
    terms = Vec(n, lambda j: y * (A.T[j] * v[j]))

    def column(j: Int) -> list[Theorem]:
        return [added_up(p, terms[j], "le", [(abs(v[j]), abs(y) * abs(A.T[j]))]), p.apply(dominated, A.T[j])]

    by_columns = added_up(p, terms.map(total), "le", [(1, abs(v) * columns(N, A))], column)
    return p.algebra(p.goal, attained, p.lemma(sum_swapped_with_a_factor, m, n, y, A * v), by_columns)


@for_each_norm(
    "norm of a mix of bounded rows",
    [m, n, y, A, c],
    lambda N: N(y @ A) <= p_norm(y, number(1)) * c,
    lambda N: [(A.map(N) <= c).all()],
    Use.ESTIMATE,
)
def of_a_mix_of_rows(N: Norm, p: Proof) -> Theorem:
    each = p.show(p.hypotheses[-1])
    turned = within(N, p, y @ A, 1, A.T @ y, lambda j: [added_up(p, y * A.T[j], "eq", [(1, A.T[j] * y)])])
    bounded = added_up(p, abs(y) * A.map(N), "le", [(c, abs(y))], lambda i: [there(each, i)])
    return p.algebra(
        p.goal, turned, bounded, N.cite(p, of_a_mix_of_columns, n, m, A.T, y), p.lemma(p_norm_as_a_sum, m, y)
    )


def _is_least(N: Norm, bound: Real) -> Prop:
    return bounds_the_map(bound, A, N) & forall([b], implies(bounds_the_map(b, A, N), bound <= b))


def _some_bound(N: Norm, p: Proof) -> Theorem:
    """The sum of the norms of the columns is a bound."""
    sizes = columns(N, A)
    each = at_each(p, [n], lambda j: sizes[j] >= 0, lambda j: [signed(N, p, A.T[j])])

    def at_a_vector(inner: Proof) -> Theorem:
        inner.fix(v)
        above = kernel.conjuncts(N.cite(inner, above_entries, n, v))[1]
        crude = added_up(inner, abs(v) * sizes, "le", [(N(v), sizes)], lambda j: [there(above, j), there(each, j)])
        return inner.algebra(inner.goal, crude, N.cite(inner, of_a_mix_of_columns, m, n, A, v))

    positive = kernel.conjuncts(p.lemma(sum_of_nonnegatives, n, sizes, using=[each]))[0]
    return kernel.conjoin(positive, p.nested(sides(bounds_the_map(total(sizes), A, N))[1], at_a_vector))


@for_each_norm("operator norm is the least bound", [m, n, A], lambda N: _is_least(N, N(A)))
def is_the_least_bound(N: Norm, p: Proof) -> Theorem:
    """It is the supremum of the numbers below every bound, among which are 0 and each ‖Av‖/‖v‖."""
    crude, bound = _some_bound(N, p), kernel.assume(bounds_the_map(b, A, N))

    def is_below_all(x: Number) -> Prop:
        return forall([b], implies(bound.conclusion, b >= x))

    def for_every_bound(shown: Theorem) -> Theorem:
        return kernel.generalize(b, kernel.discharge(bound.conclusion, shown))

    def bounds_them(x: Real, is_a_bound: Theorem) -> Theorem:
        member = kernel.assume(is_below_all(c))
        return kernel.generalize(c, kernel.discharge(member.conclusion, applied(member, x, is_a_bound)))

    zero, largest = for_every_bound(kernel.conjuncts(bound)[0]), total(columns(N, A))
    premise = kernel.conjoin(zero, bounds_them(largest, crude))
    complete = applied(kernel.cite("least upper bound"), bind("lam", c, is_below_all(c)), 0, largest, premise)
    above, least = kernel.conjuncts(p.obtain(complete, s))
    ratio, size = where(N(v) > 0, N(A @ v) / N(v), 0), signed(N, p, v)
    member = for_every_bound(p.algebra(ratio <= b, kernel.conjuncts(bound)[0], p.apply(kernel.conjuncts(bound)[1], v)))
    at_v = p.algebra(N(A @ v) <= s * N(v), applied(above, ratio, member), size, p.apply(kernel.conjuncts(crude)[1], v))
    is_a_bound = kernel.conjoin(applied(above, 0, zero), kernel.generalize(v.symbol, at_v))
    is_least = for_every_bound(applied(least, b, bounds_them(b, bound)))
    return kernel.modus_ponens(described(N(A), s), kernel.conjoin(is_a_bound, is_least))


@for_each_norm("operator norm nonnegative", [m, n, A], lambda N: N(A) >= 0, use=Use.SIGN)
def operator_sign(N: Norm, p: Proof) -> Theorem:
    return N.cite(p, is_the_least_bound, m, n, A)


@for_each_norm("operator norm bound", [m, n, A, v], lambda N: N(A @ v) <= N(A) * N(v), use=Use.ESTIMATE)
def operator_bound(N: Norm, p: Proof) -> Theorem:
    is_a_bound = kernel.conjuncts(N.cite(p, is_the_least_bound, m, n, A))[0]
    return p.apply(kernel.conjuncts(is_a_bound)[1], v)


@for_each_norm(
    "operator norm at most",
    [m, n, A, c],
    lambda N: N(A) <= c,
    lambda N: sides(bounds_the_map(c, A, N)),
    use=Use.ESTIMATE,
)
def operator_at_most(N: Norm, p: Proof) -> Theorem:
    return p.apply(kernel.conjuncts(N.cite(p, is_the_least_bound, m, n, A))[1], c)


def stretches_at_most(
    N: Norm, p: Proof, X: Matrix[Real], bound: Real, hints: Callable[[Vec[Real]], Iterable[Theorem]], *signs: Theorem
) -> Theorem:
    """‖X‖ ≤ bound, by algebra from the hints at any vector."""
    x = vector("x", X.shape[1])
    each = kernel.generalize(x.symbol, p.algebra(N(X @ x) <= bound * N(x), *hints(x)))
    return N.cite(p, operator_at_most, *X.shape, X, bound, using=[each, p.algebra(bound >= 0, *signs)])


@for_each_norm(
    "operator norm of a combination",
    [m, n, W, a, A, b, B],
    lambda N: N(W) <= abs(a) * N(A) + abs(b) * N(B),
    lambda _: [equal(W, a * A + b * B)],
)
def operator_of_a_combination(N: Norm, p: Proof) -> Theorem:
    same = p.show(p.hypotheses[-1])

    def hints(x: Vec[Real]) -> list[Theorem]:
        def row(i: Int) -> list[Theorem]:
            return [added_up(p, W[i] * x, "eq", [(a, A[i] * x), (b, B[i] * x)], lambda j: [there(same, i, j)])]

        each = at_each(p, [m], lambda i: (W @ x)[i] == a * (A @ x)[i] + b * (B @ x)[i], row)
        split = N.cite(p, of_a_combination, m, W @ x, a, A @ x, b, B @ x, using=[each])
        return [split, *(N.cite(p, operator_bound, m, n, X, x) for X in (A, B))]

    signs = [N.cite(p, operator_sign, m, n, X) for X in (A, B)]
    return stretches_at_most(N, p, W, abs(a) * N(A) + abs(b) * N(B), hints, *signs)


@for_each_norm(
    "operator norm of equal entries", [m, n, A, B], lambda N: N(A) == N(B), lambda _: [equal(A, B)], Use.CONGRUENCE
)
def operator_of_equal_entries(N: Norm, p: Proof) -> Theorem:
    return p.algebra(p.goal, *(N.cite(p, operator_of_a_combination, m, n, X, 1, Y, 0, Y) for X, Y in ((A, B), (B, A))))


@for_each_norm("operator norm of a multiple", [m, n, c, A], lambda N: N(c * A) == abs(c) * N(A), use=Use.REWRITE)
def operator_homogeneous(N: Norm, p: Proof) -> Theorem:
    known = [N.cite(p, operator_of_a_combination, m, n, c * A, c, A, 0, A), N.cite(p, operator_sign, m, n, c * A)]
    p.may_suppose(c != 0, lambda q: q.algebra(q.goal, *known, *given(q)))
    return p.algebra(p.goal, *known, N.cite(p, operator_of_a_combination, m, n, A, 1 / c, c * A, 0, A))


x_ = vector("x", k)


regrouped = theorem("sum regrouped", [n, k, v, C, x_], v @ C @ x_ == v @ (C @ x_), effort=Effort.QUICK)


@for_each_norm("operator norm of a product", [m, n, k, A, C], lambda N: N(A @ C) <= N(A) * N(C), use=Use.ESTIMATE)
def submultiplicative(N: Norm, p: Proof) -> Theorem:
    signs = [N.cite(p, operator_sign, m, n, A), N.cite(p, operator_sign, n, k, C)]

    def hints(x: Vec[Real]) -> list[Theorem]:
        same = within(N, p, A @ C @ x, 1, A @ (C @ x), lambda i: [p.lemma(regrouped, n, k, A[i], C, x)])
        return [same, N.cite(p, operator_bound, m, n, A, C @ x), N.cite(p, operator_bound, n, k, C, x), signs[0]]

    return stretches_at_most(N, p, A @ C, N(A) * N(C), hints, *signs)


@for_each_norm("operator norm of a diagonal", [n, v], lambda N: N(diag(v)) <= norm(v), use=Use.ESTIMATE)
def of_a_diagonal(N: Norm, p: Proof) -> Theorem:
    def hints(x: Vec[Real]) -> list[Theorem]:
        def entry(i: Int) -> list[Theorem]:
            picked = p.lemma(sum_of_one_entry, n, x, i, using=[in_range(i, n)])
            return [added_up(p, diag(v)[i] * x, "eq", [(v[i], x * one_hot(n, i))]), picked]

        return [within(N, p, diag(v) @ x, 1, v * x, entry), N.cite(p, of_an_entrywise_product, n, v, x)]

    return stretches_at_most(N, p, diag(v), norm(v), hints, signed(MAXIMUM, p, v))


@for_each_norm("operator norm above each column", [m, n, A], lambda N: every(n, lambda j: N(A.T[j]) <= N(A)))
def above_columns(N: Norm, p: Proof) -> Theorem:
    def column(j: Int) -> list[Theorem]:
        e, inside = one_hot(n, j), [in_range(j, n)]
        same = within(N, p, A.T[j], 1, A @ e, lambda i: [p.lemma(sum_of_one_entry, n, A[i], j, using=inside)])
        small = N.cite(p, of_one_hot, n, j, using=inside)
        return [same, small, N.cite(p, operator_bound, m, n, A, e), N.cite(p, operator_sign, m, n, A)]

    return at_each(p, [n], lambda j: N(A.T[j]) <= N(A), column)


@for_each_norm(
    "operator norm above each entry",
    [m, n, A],
    lambda N: (abs(A) <= N(A)).all(),
    use=Use.PATTERN,
    when=lambda N: [N(A)],
)
def operator_above_entries(N: Norm, p: Proof) -> Theorem:
    above = N.cite(p, above_columns, m, n, A)

    def entry(i: Int, j: Int) -> list[Theorem]:
        return [there(above, j), there(kernel.conjuncts(N.cite(p, above_entries, m, A.T[j]))[1], i)]

    return at_each(p, [m, n], lambda i, j: abs(A[i][j]) <= N(A), entry)
