"""How one norm compares with another, Frobenius's norm, and how a bound passes through the operations on numbers."""

from collections.abc import Callable, Sequence

from attnproof.spec import Int, Real, Vec, array, equal, frobenius, norm, outer, reals, sqrt, total, vector
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.arrays.symbolic import built
from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import Number
from attnproof.spec.language.vectors import Matrix, vec
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.entrywise import AtIndices, added_up, at_each, given, there
from attnproof.verify.library.norm_laws import (
    EUCLIDEAN,
    FINITE,
    MAXIMUM,
    A,
    B,
    C,
    W,
    above_columns,
    above_entries,
    below_entries,
    k,
    m,
    n,
    of_a_combination,
    of_smaller_entries,
    operator_bound,
    operator_of_a_combination,
    operator_sign,
    signed,
    stretches_at_most,
    u,
    v,
    within,
    y,
)
from attnproof.verify.library.operator_norms import DUAL, MANHATTAN
from attnproof.verify.library.p_norms import hoelder, p_norm_as_a_sum, p_norm_at_most, p_norm_raised
from attnproof.verify.library.real_powers import p_, power_keeps_order, power_nonnegative, power_of_a_real_sum, q
from attnproof.verify.library.sums import sum_triangle
from attnproof.verify.prover.derived import law, rewritten, upto
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import Stated, theorem
from attnproof.verify.prover.uses import Use

a, b, c, s, t = reals("a b c s t")
_sizes = [abs(s) <= a, abs(t) <= b]


@theorem("size of a power", [s, a, t], abs(s**t) <= a**t, [s >= 0, t > 0, _sizes[0]])
def _of_a_power(p: Proof) -> Theorem:
    return p.algebra(p.goal, *given(p), p.lemma(power_nonnegative, s, t), p.lemma(power_keeps_order, s, a, t))


SIZE_OF = {  # a bound of |s ∘ t|, from bounds of the operands that the theorem asks for
    "add": theorem("size of a sum", [s, a, t, b], abs(s + t) <= a + b, _sizes),
    "sub": theorem("size of a difference", [s, a, t, b], abs(s - t) <= a + b, _sizes),
    "mul": theorem("size of a product", [s, a, t, b], abs(s * t) <= a * b, _sizes),
    "pow": _of_a_power,
    "div": theorem("size of a quotient", [s, a, t], abs(s / t) <= a / t, [t > 0, _sizes[0]]),
    "sqrt": theorem("size of a root", [s, a], abs(sqrt(s)) <= sqrt(a), [s >= 0, _sizes[0]]),
}
size_of_a_square = theorem("size of a square", [s, a], abs(s**2) <= a**2, _sizes[:1])


@theorem("norm maximum below ℓₚ", [n, v, p_], norm(v) <= FINITE(v), [p_ >= 1], use=Use.ESTIMATE)
def maximum_is_least(p: Proof) -> Theorem:
    return MAXIMUM.cite(p, below_entries, n, v, FINITE(v), using=[FINITE.cite(p, above_entries, n, v)])


@theorem("norm falls with p", [n, v, p_, q], DUAL(v) <= FINITE(v), [p_ >= 1, q >= p_], use=Use.ESTIMATE)
def falls_with_p(p: Proof) -> Theorem:
    size, raised, above = kernel.conjuncts(p.lemma(p_norm_raised, n, v, p_))

    def entry(i: Int) -> list[Theorem]:
        x = abs(v[i])
        order = [p.use(power_keeps_order, x, FINITE(v), q - p_), *(law("power 0", z, q - p_) for z in (x, FINITE(v)))]
        smaller = p.algebra(x ** (q - p_) <= FINITE(v) ** (q - p_), there(above, i), *order, *given(p))
        return [smaller, p.lemma(power_of_a_real_sum, x, q - p_, p_, q), p.lemma(power_nonnegative, x, p_)]

    added = added_up(p, abs(v) ** q, "le", [(FINITE(v) ** (q - p_), abs(v) ** p_)], entry)
    whole = p.lemma(power_of_a_real_sum, FINITE(v), q - p_, p_, q, using=[size])
    return p.lemma(
        p_norm_at_most,
        n,
        v,
        q,
        FINITE(v),
        using=[size, p.algebra(total(abs(v) ** q) <= FINITE(v) ** q, added, whole, raised)],
    )


theorem(
    "norm ℓₚ below the maximum",
    [n, v, p_],
    FINITE(v) <= n ** (1 / p_) * norm(v),
    [p_ >= 1],
    use=Use.ESTIMATE,
    by=lambda p: FINITE.cite(p, below_entries, n, v, norm(v), using=[MAXIMUM.cite(p, above_entries, n, v)]),
)


theorem("norm ℓ₁ below ℓ₂", [n, v], MANHATTAN(v) <= sqrt(n) * EUCLIDEAN(v), use=Use.ESTIMATE, effort=Effort.FULL)


@theorem("norm Hölder for ∞ and 1", [n, u, v], abs(u @ v) <= norm(u) * MANHATTAN(v), use=Use.ESTIMATE)
def hoelder_at_the_ends(p: Proof) -> Theorem:
    above = kernel.conjuncts(MAXIMUM.cite(p, above_entries, n, u))[1]
    sizes = added_up(p, abs(u * v), "le", [(norm(u), abs(v))], lambda i: [there(above, i)])
    return p.algebra(p.goal, sizes, p.lemma(sum_triangle, n, u * v), p.lemma(p_norm_as_a_sum, n, v))


theorem(
    "norm Hölder for 1 and ∞",
    [n, u, v],
    abs(u @ v) <= norm(v) * MANHATTAN(u),
    use=Use.ESTIMATE,
    by=lambda p: p.algebra(p.goal, p.lemma(hoelder_at_the_ends, n, v, u), added_up(p, u * v, "eq", [(1, v * u)])),
)
frobenius_written_out = theorem(
    "Frobenius written out", [m, n, A], frobenius(A) == sqrt((A * A).sum()), by=lambda _: kernel.expand(frobenius(A))
)


by_rows = theorem("Frobenius by rows", [m, n, A], frobenius(A) == EUCLIDEAN(A.map(EUCLIDEAN)), effort=Effort.QUICK)


frobenius_sign = theorem(
    "Frobenius nonnegative",
    [m, n, A],
    frobenius(A) >= 0,
    use=Use.SIGN,
    by=lambda p: p.algebra(p.goal, p.lemma(by_rows, m, n, A), signed(EUCLIDEAN, p, A.map(EUCLIDEAN))),
)


def row_by_row(
    p: Proof, X: Matrix[Real], multiples: Sequence[tuple[Number, Matrix[Real]]], hints: AtIndices, *signs: Theorem
) -> Theorem:
    """‖X‖ ≤ a‖Y‖ + b‖Z‖ in Frobenius's norm, from the same of each row. One multiple may be left out."""
    (a, Y), (b, Z) = [*multiples, (0, X)][:2]
    x, y, z = (M.map(EUCLIDEAN) for M in (X, Y, Z))

    def row(i: Int) -> list[Theorem]:
        return [p.algebra(x[i] <= a * y[i] + b * z[i], *hints(i)), *(signed(EUCLIDEAN, p, M[i]) for M in (X, Y, Z))]

    each = at_each(p, [X.length], lambda i: abs(x[i]) <= a * abs(y[i]) + b * abs(z[i]), row)
    whole = EUCLIDEAN.cite(p, of_smaller_entries, X.length, x, a, y, b, z, using=[each, *signs])
    goal = frobenius(X) <= a * frobenius(Y) + b * frobenius(Z)
    return rewritten(whole, goal, *(p.lemma(by_rows, *M.shape, M) for M in (X, Y, Z)))


@theorem(
    "Frobenius of smaller entries",
    [m, n, W, a, A, b, B],
    frobenius(W) <= a * frobenius(A) + b * frobenius(B),
    [a >= 0, b >= 0, (abs(W) <= a * abs(A) + b * abs(B)).all()],
)
def frobenius_of_smaller_entries(p: Proof) -> Theorem:
    each = p.show(p.hypotheses[-1])
    return row_by_row(
        p,
        W,
        [(a, A), (b, B)],
        lambda i: [EUCLIDEAN.cite(p, of_smaller_entries, n, W[i], a, A[i], b, B[i], using=[there(each, i)])],
    )


@theorem(
    "Frobenius of a combination",
    [m, n, W, a, A, b, B],
    frobenius(W) <= abs(a) * frobenius(A) + abs(b) * frobenius(B),
    [equal(W, a * A + b * B)],
)
def frobenius_of_a_combination(p: Proof) -> Theorem:
    each = p.show(p.hypotheses[-1])
    return row_by_row(
        p,
        W,
        [(abs(a), A), (abs(b), B)],
        lambda i: [EUCLIDEAN.cite(p, of_a_combination, n, W[i], a, A[i], b, B[i], using=[there(each, i)])],
    )


frobenius_of_a_transpose = theorem(
    "Frobenius of a transpose",
    [m, n, A],
    frobenius(A) <= frobenius(A.T),
    effort=Effort.QUICK,
    use=Use.ESTIMATE,
    by=lambda p: p.algebra(
        p.goal, p.show((A * A).sum() == (A.T * A.T).sum()), *(kernel.expand(frobenius(X)) for X in (A, A.T))
    ),
)


@theorem(
    "Frobenius of a product, left", [m, n, k, A, C], frobenius(A @ C) <= EUCLIDEAN(A) * frobenius(C), use=Use.ESTIMATE
)
def of_a_left_product(p: Proof) -> Theorem:
    sign_ = EUCLIDEAN.cite(p, operator_sign, m, n, A)
    by_columns = row_by_row(
        p, (A @ C).T, [(EUCLIDEAN(A), C.T)], lambda j: [EUCLIDEAN.cite(p, operator_bound, m, n, A, C.T[j])], sign_
    )
    return p.algebra(p.goal, by_columns, sign_, *(p.lemma(frobenius_of_a_transpose, *X.shape, X) for X in (A @ C, C.T)))


theorem(
    "Frobenius of a product, right",
    [m, n, k, A, C],
    frobenius(A @ C) <= frobenius(A) * EUCLIDEAN(C),
    use=Use.ESTIMATE,
    effort=Effort.QUICK,
)


@theorem("operator norm below Frobenius", [m, n, A], EUCLIDEAN(A) <= frobenius(A), use=Use.ESTIMATE)
def below_frobenius(p: Proof) -> Theorem:
    def hints(x: Vec[Real]) -> list[Theorem]:
        def row(i: Int) -> list[Theorem]:
            return [p.lemma(hoelder, n, A[i], x, 2, 2), signed(EUCLIDEAN, p, A[i])]

        sizes = within(EUCLIDEAN, p, A @ x, EUCLIDEAN(x), A.map(EUCLIDEAN), row, signed(EUCLIDEAN, p, x))
        return [sizes, p.lemma(by_rows, m, n, A)]

    return stretches_at_most(EUCLIDEAN, p, A, frobenius(A), hints, p.lemma(frobenius_sign, m, n, A))


@theorem(
    "Frobenius of bounded rows",
    [m, n, A, c],
    frobenius(A) <= sqrt(m) * c,
    [(A.map(EUCLIDEAN) <= c).all()],
    use=Use.ESTIMATE,
)
def of_bounded_rows(p: Proof) -> Theorem:
    return p.algebra(p.goal, EUCLIDEAN.cite(p, below_entries, m, A.map(EUCLIDEAN), c), p.lemma(by_rows, m, n, A))


of_bounded_entries = theorem(
    "Frobenius of bounded entries",
    [m, n, A, c],
    frobenius(A) <= sqrt(m) * (sqrt(n) * c),
    [(abs(A) <= c).all()],
    use=Use.ESTIMATE,
    effort=Effort.FULL,
)


@theorem("Frobenius below the operator norm", [m, n, A], frobenius(A) <= sqrt(n) * EUCLIDEAN(A), use=Use.ESTIMATE)
def frobenius_below(p: Proof) -> Theorem:
    bound = p.lemma(of_bounded_rows, n, m, A.T, EUCLIDEAN(A), using=[EUCLIDEAN.cite(p, above_columns, m, n, A)])
    return p.algebra(p.goal, bound, p.lemma(frobenius_of_a_transpose, m, n, A))


of_an_outer_product = theorem(
    "Frobenius of an outer product",
    [m, n, y, v],
    frobenius(outer(y, v)) <= EUCLIDEAN(y) * EUCLIDEAN(v),
    use=Use.ESTIMATE,
    effort=Effort.QUICK,
)


@theorem("Frobenius Cauchy-Schwarz", [m, n, A, B], abs((A * B).sum()) <= frobenius(A) * frobenius(B), use=Use.ESTIMATE)
def frobenius_cauchy_schwarz(p: Proof) -> Theorem:
    first, second, products = A.map(EUCLIDEAN), B.map(EUCLIDEAN), (A * B).map(total)
    sizes = added_up(p, abs(products), "le", [(1, first * second)], lambda i: [p.lemma(hoelder, n, A[i], B[i], 2, 2)])
    whole = [p.lemma(sum_triangle, m, products), p.lemma(hoelder, m, first, second, 2, 2)]
    return p.algebra(p.goal, sizes, *whole, *(p.lemma(by_rows, m, n, X) for X in (A, B)))


@theorem(
    "operator norm of an outer product",
    [m, n, y, v],
    EUCLIDEAN(outer(y, v)) <= EUCLIDEAN(y) * EUCLIDEAN(v),
    use=Use.ESTIMATE,
)
def of_rank_one(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(of_an_outer_product, m, n, y, v), p.lemma(below_frobenius, m, n, outer(y, v)))


@theorem(
    "operator norm of bounded entries",
    [m, n, A, c],
    EUCLIDEAN(A) <= sqrt(m) * (sqrt(n) * c),
    [(abs(A) <= c).all()],
    use=Use.ESTIMATE,
)
def operator_of_bounded_entries(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(of_bounded_entries, m, n, A, c), p.lemma(below_frobenius, m, n, A))


def _of_a_sum(name: str, size: Callable[..., Real], lengths: list[Int], combination: Stated, *exponent: Real) -> None:
    """‖Σₖ Xₖ‖ ≤ Σₖ rₖ if each ‖Xₖ‖ ≤ rₖ, by induction from the theorem on two arrays."""
    X, limits = array("X", k, *lengths), vector("r", k)

    def first(count: Index) -> Vec[Real]:
        return vec(built(lengths, lambda *i: upto(symbolic(X.sum(axis=0)).number(*i), count)))

    def script(p: Proof) -> Theorem:
        def one_more(q: Proof, j: Int) -> list[Theorem]:
            split = q.lemma(combination, *lengths, first(j + 1), 1, first(j), 1, X[j], *exponent)
            return [split, q.apply(p.hypotheses[-1], j)]

        none = p.lemma(combination, *lengths, first(0), 0, X[0], 0, X[0], *exponent)
        return p.induct(k, lambda j: size(first(j)) <= upto(total(limits), j), one_more, using=[none])

    theorem(
        name,
        [k, *lengths, X, limits, *exponent],
        size(X.sum(axis=0)) <= total(limits),
        [*(p >= 1 for p in exponent), (X.map(size) <= limits).all()],
        by=script,
        use=Use.ESTIMATE,
    )


for N in (FINITE, MAXIMUM):
    _of_a_sum(f"norm of a sum, {N.name}", N, [n], of_a_combination[bool(N.exponent)], *N.exponent)
    _of_a_sum(f"operator norm of a sum, {N.name}", N, [m, n], operator_of_a_combination[bool(N.exponent)], *N.exponent)
_of_a_sum("Frobenius of a sum", frobenius, [m, n], frobenius_of_a_combination)
