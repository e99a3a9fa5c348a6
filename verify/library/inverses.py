"""Generalised inverses, linear systems, and the inverse of a square matrix."""

from collections.abc import Callable

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    boolean_vector,
    diag,
    equal,
    every,
    exists,
    eye,
    forall,
    implies,
    integer,
    inverse,
    matrix,
    outer,
    rank,
    real,
    some,
    vector,
    zeros,
)
from attnproof.spec.language.binders import call
from attnproof.spec.language.terms import below, expect
from attnproof.spec.language.vectors import Matrix, as_term
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.rank import (
    QUICK,
    is_lower_triangular,
    rank_of_a_product,
    rank_of_dependent_factors,
    rank_of_equal_entries,
    rank_of_the_identity,
    rank_transposed,
)
from attnproof.verify.library.sums import sum_equal, sum_except_at_one_index, sum_of_zeros
from attnproof.verify.prover.derived import at, described
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

m, n, q, a, b = map(integer, "mnqab")
A, G, H, X = matrix("A", m, n), matrix("G", n, m), matrix("H", n, m), matrix("X", n, q)
S, T, U = (matrix(name, n, n) for name in "STU")
x, y, z, t = vector("x", n), vector("y", n), vector("z", m), real("t")
BACKWARD = Use.BACKWARD


P = boolean_vector("P", n + 1)
one_more_index = theorem("one more index", [n, P], P.all(), [every(n, P.__getitem__), P[n]])


@theorem("generalised inverse", [m, n, A], exists([G], equal(A @ G @ A, A)), [m >= 0], effort=QUICK)
def generalised_inverse(p: Proof) -> Theorem:
    """Row by row. If row k of the remainder A − AGA is not 0, a change of G of rank 1 eliminates it."""
    E, moved = A - A @ G @ A, A @ (G + outer(x, z) * t) @ A
    distributed = p.show(forall([G, x, z, t], equal(moved, A @ G @ A + outer(A @ x, z @ A) * t)))
    of_column = p.show(forall([G], every(n, lambda j: equal(A @ (eye(n)[j] - (G @ A)[:, j]), E[:, j]))))
    of_row = p.show(forall([G], every(m, lambda i: equal((eye(m)[i] - (A @ G)[i]) @ A, E[i]))))

    def rows(inner: Matrix[Real]) -> Vec[Prop]:
        return Vec(m, lambda i: equal((A @ inner @ A)[i], A[i]))

    def one_more(step: Proof, k: Int) -> Theorem:
        so_far, left = step.obtain(step.show(exists([G], rows(G)[:k].all())), H), A - A @ H @ A
        has_a_pivot = some(n, lambda j: left[k, j] != 0)

        def extended(case: Proof, better: Matrix[Real], reasons: Callable[..., list[Theorem]]) -> Theorem:
            def earlier(last: Proof, i: Int, j: Int) -> list[Theorem]:
                return [last.algebra(last.goal, *reasons(last, i, j), last.apply(at(so_far, i), j))]

            case.exhibit(better)
            latest = case.each(rows(better)[k].bare, lambda last, j: [last.algebra(last.goal, *reasons(last, k, j))])
            both = kernel.conjoin(case.each(rows(better)[:k].all().bare, earlier), latest)
            return case.use(one_more_index, k, as_term(rows(better)), both)

        def changed(case: Proof) -> Theorem:
            pivot, factor = case.obtain(has_a_pivot, b), 1 / left[k, b]
            column, row = eye(n)[b] - (H @ A)[:, b], eye(m)[k] - (A @ H)[k]

            def reasons(last: Proof, i: Int, j: Int) -> list[Theorem]:
                linear = last.apply(distributed, H, column, row, factor, i, j)
                parts = [last.apply(of_column, H, b, i), last.apply(of_row, H, k, j)]
                return [pivot, linear, *parts, *([] if i is k else [last.apply(so_far, i, b)])]

            return extended(case, H + outer(column, row) * factor, reasons)

        def kept(case: Proof) -> Theorem:
            def reasons(last: Proof, _: Int, j: Int) -> list[Theorem]:
                return [kernel.instantiate(has_a_pivot, j), last.show(~has_a_pivot & below(j, n))]

            return extended(case, H, reasons)

        return step.cases(has_a_pivot, changed, kept)

    return p.induct(m, lambda k: exists([G], rows(G)[:k].all()), one_more)


@theorem("full row rank", [m, n, A], exists([G], equal(A @ G, eye(m))), [rank(A) == m], effort=QUICK, use=BACKWARD)
def full_row_rank(p: Proof) -> Theorem:
    """Each row of AG − I is a dependence among the rows of A."""
    generalised = p.obtain(p.lemma(generalised_inverse, m, n, A), H)
    p.exhibit(H)

    def hints(inner: Proof, i: Int, j: Int) -> list[Theorem]:
        row = (A @ H - eye(m))[i]
        inner.may_suppose(row[j] != 0)
        vanishes = inner.each((row @ A == 0).all(), lambda last, k: [last.apply(generalised, i, k)])
        return [inner.lemma(rank_of_dependent_factors, m, n, m, A, eye(m), A, row, j, using=[vanishes])]

    return p.each(p.goal, hints)


@theorem("full column rank", [m, n, A], exists([G], equal(G @ A, eye(n))), [rank(A) == n], effort=QUICK, use=BACKWARD)
def full_column_rank(p: Proof) -> Theorem:
    B = matrix("B", m, n)
    transposed = p.obtain(p.lemma(full_row_rank, n, m, A.T, using=[p.lemma(rank_transposed, m, n, A)]), B)
    p.exhibit(B.T)
    return p.each(p.goal, lambda inner, i, j: [inner.apply(transposed, j, i)])


@theorem(
    "rank with a regular factor",
    [m, n, q, A, X],
    implies(rank(A) == n, rank(A @ X) == rank(X)) & implies(rank(X) == n, rank(A @ X) == rank(A)),
    effort=QUICK,
)
def rank_with_a_regular_factor(p: Proof) -> Theorem:
    """A one-sided inverse undoes the factor."""
    Y, product = matrix("Y", q, n), p.lemma(rank_of_a_product, m, n, q, A, X)
    of_columns, of_rows = rank(A) == n, rank(X) == n
    left = p.obtain(p.lemma(full_column_rank, m, n, A, using=kernel.assume(of_columns)), H)
    right = p.obtain(p.lemma(full_row_rank, n, q, X, using=kernel.assume(of_rows)), Y)
    undone = [
        kernel.discharge(of_columns, p.lemma(rank_of_equal_entries, n, q, H @ (A @ X), X, using=left)),
        kernel.discharge(of_rows, p.lemma(rank_of_equal_entries, m, n, A @ X @ Y, A, using=right)),
    ]
    longer = p.lemma(rank_of_a_product, n, m, q, H, A @ X), p.lemma(rank_of_a_product, m, q, n, A @ X, Y)
    return p.algebra(p.goal, *undone, product, *longer)


@theorem("rank of a Gram matrix", [m, n, A], rank(A.T @ A) == rank(A), [n >= 0], effort=QUICK)
def rank_of_a_gram_matrix(p: Proof) -> Theorem:
    """With M = AᵀA = MUM, a column v of I − UM has ‖Av‖² = vᵀMv = 0. So A = AUM."""
    M = A.T @ A
    form = p.show(forall([x], (A @ x) @ (A @ x) == x @ (M @ x)))
    generalised = p.obtain(p.lemma(generalised_inverse, n, n, M), U)

    def hints(inner: Proof, i: Int, j: Int) -> list[Theorem]:
        v = (eye(n) - U @ M)[:, j]
        vanishes = sum_equal(inner, v * (M @ v), zeros(n), lambda last, k: last.apply(generalised, k, j))
        steps = vanishes, inner.lemma(sum_of_zeros, n), inner.apply(form, v)
        return [inner.algebra((A @ v)[i] == 0, *steps)]

    same = p.lemma(rank_of_equal_entries, m, n, A, A @ U @ M, using=[p.each(equal(A, A @ U @ M), hints)])
    return p.algebra(
        p.goal, same, p.lemma(rank_of_a_product, m, n, n, A @ U, M), p.lemma(rank_of_a_product, n, m, n, A.T, A)
    )


@theorem("rank with a left inverse", [m, n, A, G], (rank(A) == n) & (rank(G) == n), [n >= 0, equal(G @ A, eye(n))])
def rank_with_a_left_inverse(p: Proof) -> Theorem:
    steps = p.lemma(rank_of_equal_entries, n, n, G @ A, eye(n)), p.lemma(rank_of_the_identity, n)
    return p.show(p.goal, *steps, p.lemma(rank_of_a_product, n, m, n, G, A))


def _has_a_solution(image: Vec[Real]) -> Prop:
    return exists([x], (x != 0).any() & (image == 0).all())


@theorem("homogeneous system", [m, n, A], _has_a_solution(A @ x), [m >= 0, rank(A) < n], effort=QUICK, use=BACKWARD)
def homogeneous_system(p: Proof) -> Theorem:
    """A column of I − GA, which is not 0 since A has no left inverse."""
    p.obtain(p.lemma(generalised_inverse, m, n, A), H)
    N = eye(n) - H @ A
    is_not_zero = some(n, lambda j: (N[:, j] != 0).any())
    p.may_suppose(is_not_zero, lambda q: q.algebra(q.goal, q.lemma(rank_with_a_left_inverse, m, n, A, H), rank(A) < n))
    nonzero = p.obtain(is_not_zero, b)
    p.exhibit(N[:, b])
    return nonzero


@theorem("dependent rows", [m, n, G], _has_a_solution(x @ G), [m >= 0, rank(G) < n], effort=QUICK, use=BACKWARD)
def dependent_rows(p: Proof) -> Theorem:
    solved = p.obtain(p.lemma(homogeneous_system, m, n, G.T, using=p.lemma(rank_transposed, n, m, G)), y)
    p.exhibit(y)
    return solved


@theorem(
    "rank of a ridge",
    [m, n, A, y, S],
    rank(S) == n,
    [m >= 0, n >= 0, (y > 0).all(), equal(S, A.T @ A + diag(y))],
    effort=QUICK,
)
def rank_of_a_ridge(p: Proof) -> Theorem:
    """If Sv = 0, then ‖Av‖² + Σ yᵢvᵢ² = vᵀSv = 0."""
    v, (entries,) = vector("v", n), p.set_aside(p.hypotheses[-1])
    p.may_suppose(rank(S) < n)
    nonzero, solution = kernel.conjuncts(p.obtain(p.lemma(homogeneous_system, n, n, S), v))
    vanishes = sum_equal(p, v * (S @ v), zeros(n), lambda last, i: last.apply(solution, i))
    form = p.show(v @ (S @ v) == (A @ v) @ (A @ v) + y @ (v * v), entries)
    signs = p.show(((A @ v) @ (A @ v) >= 0) & (y @ (v * v) > 0), p.obtain(nonzero, a))
    return p.algebra(p.goal, vanishes, p.lemma(sum_of_zeros, n), form, signs)


@theorem(
    "inverse of equal entries", [n, a, b, S, T], inverse(S)[a, b] == inverse(T)[a, b], [equal(S, T)], use=Use.CONGRUENCE
)
def inverse_of_equal_entries(p: Proof) -> Theorem:
    """The two descriptions have one property."""
    meanings = [at(kernel.expand(inverse(M)[a, b].bare.args[0].args[0]), a, b) for M in (S, T)]
    first, second = (meaning.conclusion.args[1] for meaning in meanings)

    def carried(source: Matrix[Real], target: Matrix[Real], given: Prop, wanted: Prop) -> Theorem:
        def script(inner: Proof) -> Theorem:
            inner.suppose()
            product, value = kernel.conjuncts(inner.obtain(inner.show(given), U))
            inner.exhibit(U)

            def hints(last: Proof, i: Int, j: Int) -> list[Theorem]:
                return [last.apply(product, i, j), sum_equal(last, source[i] * U[:, j], target[i] * U[:, j])]

            return kernel.conjoin(inner.each(equal(target @ U, eye(n)), hints), value)

        return p.nested(implies(given, wanted), script)

    one, other = (expect(Prop, call(description.args[0], t)) for description in (first, second))
    same = p.algebra(kernel.agree(one, other), carried(S, T, one, other), carried(T, S, other, one))
    return p.algebra(p.goal, *meanings, kernel.congruence(first, second, kernel.generalize(t, same)))


@theorem(
    "left inverse solves", [m, n, A, G, x, z], equal(G @ z, x), [equal(G @ A, eye(n)), equal(A @ x, z)], effort=QUICK
)
def left_inverse_solves(p: Proof) -> Theorem:
    left, solution = p.set_aside(*p.hypotheses)

    def hints(inner: Proof, i: Int) -> list[Theorem]:
        steps = [
            sum_equal(inner, G[i] * z, G[i] * (A @ x), lambda last, k: [last.apply(solution, k)]),
            sum_equal(inner, (G @ A)[i] * x, eye(n)[i] * x, lambda last, k: [last.apply(left, i, k)]),
            inner.show(((G @ (A @ x))[i] == (G @ A @ x)[i]) & (eye(n)[i] @ x == x[i])),
        ]
        return [inner.algebra(inner.goal, *steps)]

    return p.each(p.goal, hints)


@theorem(
    "one-sided inverses agree", [n, S, T, U], equal(T, U), [equal(S @ T, eye(n)), equal(U @ S, eye(n))], effort=QUICK
)
def one_sided_inverses_agree(p: Proof) -> Theorem:
    def hints(inner: Proof, i: Int, j: Int) -> list[Theorem]:
        return [inner.apply(inner.lemma(left_inverse_solves, n, n, S, U, T[:, j], eye(n)[:, j]), i)]

    return p.each(p.goal, hints)


@theorem(
    "inverse unique",
    [n, S, T],
    (rank(S) == n) & equal(inverse(S), T) & equal(T @ S, eye(n)),
    [n >= 0, equal(S @ T, eye(n))],
    effort=QUICK,
)
def inverse_unique(p: Proof) -> Theorem:
    """S has full rank, so it has a left inverse, which each right inverse equals."""
    V, (right,) = matrix("V", n, n), p.set_aside(p.hypotheses[-1])
    full = kernel.conjuncts(p.lemma(rank_with_a_left_inverse, n, n, T, S, using=[right]))[1]
    left = p.obtain(p.lemma(full_column_rank, n, n, S, using=[full]), U)
    same = p.lemma(one_sided_inverses_agree, n, S, T, U, using=[left, right])

    def entry(inner: Proof) -> Theorem:
        inner.fix(a, b)
        implication = described(inverse(S)[a, b], T[a, b])
        fits = inner.nested(expect(Prop, implication.conclusion.args[0]), lambda last: last.exhibit(T), right)
        product, value = kernel.conjuncts(inner.obtain(kernel.modus_ponens(implication, fits), V))
        other = inner.lemma(one_sided_inverses_agree, n, S, V, U, using=[left, product])
        return inner.algebra(inner.goal, value, inner.apply(other, a, b), inner.apply(same, a, b))

    return kernel.conjoin(full, p.nested(equal(inverse(S), T), entry), p.show(equal(T @ S, eye(n)), same, left))


@theorem(
    "one-sided inverse is two-sided",
    [n, S, T, a, b],
    (T @ S)[a, b] == eye(n)[a, b],
    [below(a, n), below(b, n), equal(S @ T, eye(n))],
    use=BACKWARD,
)
def one_sided_inverse(p: Proof) -> Theorem:
    return p.lemma(inverse_unique, n, S, T)


def _has_a_size(p: Proof) -> Theorem:
    """n ≥ 0, since it is the rank of S."""
    return p.algebra(n >= 0, p.show((rank(S) >= 0) & (rank(S) == n)))


@theorem(
    "inverse two-sided",
    [n, S],
    equal(S @ inverse(S), eye(n)) & equal(inverse(S) @ S, eye(n)),
    [rank(S) == n],
    effort=QUICK,
)
def inverse_two_sided(p: Proof) -> Theorem:
    right = p.obtain(p.lemma(full_row_rank, n, n, S), T)
    return kernel.conjoin(right, p.lemma(inverse_unique, n, S, T, using=[right, _has_a_size(p)]))


@theorem("rank of the inverse", [n, S], rank(inverse(S)) == n, [rank(S) == n])
def rank_of_the_inverse(p: Proof) -> Theorem:
    known = p.lemma(inverse_two_sided, n, S), _has_a_size(p)
    return p.lemma(rank_with_a_left_inverse, n, n, inverse(S), S, using=known)


@theorem("full column rank cancels", [m, n, A, x, y], equal(x, y), [rank(A) == n, equal(A @ x, A @ y)])
def full_column_rank_cancels(p: Proof) -> Theorem:
    left = p.obtain(p.lemma(full_column_rank, m, n, A), H)
    return kernel.conjoin(*(p.lemma(left_inverse_solves, m, n, A, H, v, A @ y, using=[left]) for v in (x, y)))


@theorem("inverse solves", [n, S, x, y], equal(inverse(S) @ y, x), [rank(S) == n, equal(S @ x, y)])
def inverse_solves(p: Proof) -> Theorem:
    return p.lemma(left_inverse_solves, n, n, S, inverse(S), x, y, using=[p.lemma(inverse_two_sided, n, S)])


@theorem(
    "inverse solves on the right", [n, S, x, y], equal(y @ inverse(S), x), [rank(S) == n, equal(x @ S, y)], effort=QUICK
)
def inverse_solves_on_the_right(p: Proof) -> Theorem:
    return p.lemma(left_inverse_solves, n, n, S.T, inverse(S).T, x, y, using=[p.lemma(inverse_two_sided, n, S)])


@theorem(
    "inverse of a triangular matrix", [n, S], is_lower_triangular(inverse(S)), [rank(S) == n, is_lower_triangular(S)]
)
def inverse_of_a_triangular_matrix(p: Proof) -> Theorem:
    """Row by row. From the diagonal on, row k of SS⁻¹ has just one term."""
    V, right = inverse(S), kernel.conjuncts(p.lemma(inverse_two_sided, n, S))[0]

    def one_term(step: Proof, k: Int) -> list[Theorem]:
        def at_a_column(inner: Proof, j: Int) -> list[Theorem]:
            single = inner.lemma(sum_except_at_one_index, n, S[k] * V[:, j], zeros(n), k)
            return [single, inner.apply(right, k, j), inner.lemma(sum_of_zeros, n)]

        row = step.each(every(n, lambda j: implies(j >= k, S[k, k] * V[k, j] == eye(n)[k, j])), at_a_column)
        return [row, step.apply(row, k)]

    return p.induct(n, lambda k: is_lower_triangular(V[:k]), one_term, using=[_has_a_size(p)])
