"""The rank of a matrix, from its definition by factors. A length may be any integer here."""

from collections.abc import Callable

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    boolean_vector,
    equal,
    every,
    exists,
    eye,
    forall,
    iff,
    implies,
    integer,
    integer_vector,
    matrix,
    outer,
    rank,
    some,
    vector,
    where,
)
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.linear_algebra import factors_through
from attnproof.spec.language.terms import below
from attnproof.spec.language.vectors import Matrix, as_term, shape_of, vec
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import (
    sum_equal,
    sum_except_at_one_index,
    sum_of_vanishing_entries,
    sum_split,
    sum_without_last,
)
from attnproof.verify.prover.derived import described, sides
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

m, n, q, r, s, a, b, c = map(integer, "mnqrsabc")
A, B, C = matrix("A", m, n), matrix("B", m, n), matrix("C", n, q)
L, R, S = matrix("L", m, r), matrix("R", r, n), matrix("S", n, n)
x, y, z, P = vector("x", m), vector("y", n), vector("z", r), boolean_vector("P", r)
rows, columns, u, v = integer_vector("σ", r), integer_vector("τ", s), vector("u", r), vector("v", s)
QUICK = Effort.QUICK


def grid(height: Index, width: Index, entry: Callable[[Int, Int], Real]) -> Matrix[Real]:
    return vec(A.content.like([height, width], entry))


def is_lower_triangular(M: Matrix[Real]) -> Prop:
    return every(shape_of(M)[0], lambda i: every(shape_of(M)[1], lambda j: implies(i < j, M[i, j] == 0)))


def _is_least(holds: Callable[[Int], Prop], k: Int) -> Prop:
    return holds(k) & forall([s], implies(holds(s), k <= s))


@theorem(
    "least integer", [r, P, a], exists([b], _is_least(P.__getitem__, b)), [P[a], forall([s], implies(P[s], s >= 0))]
)
def least_integer(p: Proof) -> Theorem:
    def none_below(k: Int) -> Prop:
        return forall([s], implies(P[s], k <= s))

    start = p.apply(p.hypotheses[1], a)
    either = p.induct(
        a + 1, lambda k: p.goal | none_below(k), lambda _, k: [kernel.instantiate(p.goal, k)], using=[start]
    )
    return p.algebra(p.goal, either, kernel.instantiate(none_below(a + 1), a), p.show(P[a]))


@theorem("rank least", [m, n, A], _is_least(lambda k: factors_through(A, k), rank(A)), effort=QUICK)
def rank_least(p: Proof) -> Theorem:
    """A = AI has factors, so there is a least number of them."""
    through = Vec(r, lambda k: factors_through(A, as_int(k)))
    some_factors = p.nested(sides(factors_through(A, abs(n)))[1], lambda inner: inner.exhibit(A, eye(abs(n), n)))
    least = p.obtain(p.lemma(least_integer, r, through, abs(n), using=[some_factors]), b)
    return kernel.modus_ponens(described(rank(A), b), kernel.conjoin(p.show(factors_through(A, b)), least))


def factors(p: Proof, M: Matrix[Real]) -> tuple[Matrix[Real], Matrix[Real], Theorem, Theorem]:
    """Two factors of M through its rank, that they are, and that the rank is at least 0."""
    height, width = map(as_int, shape_of(M))
    left, right = matrix(fresh_index("L").name, height, r), matrix(fresh_index("R").name, r, width)
    sign, there_are = kernel.conjuncts(kernel.conjuncts(p.use(rank_least, height, width, as_term(M)))[0])
    product, k = p.obtain(there_are, left, right), rank(M).bare
    return grid(height, k, left.content.number), grid(k, width, right.content.number), product, sign


@theorem("rank at most", [m, n, r, A, L, R], rank(A) <= r, [r >= 0, equal(A, L @ R)])
def rank_at_most(p: Proof) -> Theorem:
    there_are = p.nested(sides(factors_through(A, r))[1], lambda inner: inner.exhibit(L, R))
    return p.apply(kernel.conjuncts(p.lemma(rank_least, m, n, A))[1], r, using=[there_are])


@theorem("rank factors", [m, n, r, A], exists([L, R], equal(A, L @ R)), [rank(A) <= r], effort=QUICK)
def rank_factors(p: Proof) -> Theorem:
    """The least factors, filled up with zeros."""
    left, right, product, sign = factors(p, A)
    p.exhibit(grid(m, r, lambda i, k: where(k < rank(A), left[i, k], 0)), right)
    return p.show(p.goal, product, sign)


def at_most(p: Proof, M: Matrix[Real], left: Matrix[Real], right: Matrix[Real], *using: Theorem) -> Theorem:
    """That the rank of M is at most the inner length of these factors."""
    return p.lemma(rank_at_most, *shape_of(M), shape_of(right)[0], M, left, right, using=using)


@theorem(
    "rank range",
    [m, n, A],
    all_of(rank(A) >= 0, implies(m >= 0, rank(A) <= m), implies(n >= 0, rank(A) <= n)),
    effort=QUICK,
    use=Use.SIGN,
)
def rank_range(p: Proof) -> Theorem:
    def bound(k: Int, left: Matrix[Real], right: Matrix[Real]) -> Theorem:
        return kernel.discharge(k >= 0, at_most(p, A, left, right, kernel.assume(k >= 0)))

    return kernel.conjoin(factors(p, A)[3], bound(m, eye(m), A), bound(n, A, eye(n)))


@theorem("rank of equal entries", [m, n, A, B], rank(A) == rank(B), [equal(A, B)], use=Use.CONGRUENCE)
def rank_of_equal_entries(p: Proof) -> Theorem:
    return p.algebra(p.goal, *(at_most(p, M, *factors(p, other)) for M, other in ((A, B), (B, A))))


@theorem("rank transposed", [m, n, A], rank(A.T) == rank(A), effort=QUICK)
def rank_transposed(p: Proof) -> Theorem:
    def bound(M: Matrix[Real]) -> Theorem:
        left, right, *known = factors(p, M)
        return at_most(p, M.T, right.T, left.T, *known)

    return p.algebra(p.goal, bound(A), bound(A.T))


picked = grid(r, s, lambda i, j: u[i] * A[rows[i], columns[j]] * v[j])
_in_range = [every(r, lambda i: below(rows[i], m)), every(s, lambda j: below(columns[j], n))]


@theorem(
    "rank of a scaled submatrix", [m, n, r, s, A, rows, columns, u, v], rank(picked) <= rank(A), _in_range, effort=QUICK
)
def rank_of_a_scaled_submatrix(p: Proof) -> Theorem:
    left, right, *known = factors(p, A)
    k = shape_of(right)[0]
    scaled = grid(r, k, lambda i, j: u[i] * left[rows[i], j]), grid(k, s, lambda i, j: right[i, columns[j]] * v[j])
    return at_most(p, picked, *scaled, *known)


@theorem("rank of a product", [m, n, q, A, C], (rank(A @ C) <= rank(A)) & (rank(A @ C) <= rank(C)), effort=QUICK)
def rank_of_a_product(p: Proof) -> Theorem:
    left, right, *known = factors(p, A)
    first = at_most(p, A @ C, left, right @ C, *known)
    left, right, *known = factors(p, C)
    return kernel.conjoin(first, at_most(p, A @ C, A @ left, right, *known))


@theorem("rank of an outer product", [m, n, x, y], rank(outer(x, y)) <= 1)
def rank_of_an_outer_product(p: Proof) -> Theorem:
    return at_most(p, outer(x, y), grid(m, 1, lambda i, _: x[i]), grid(1, n, lambda _, j: y[j]))


@theorem("rank of a sum", [m, n, A, B], rank(A + B) <= rank(A) + rank(B))
def rank_of_a_sum(p: Proof) -> Theorem:
    """The factors of A and of B, side by side."""
    (L1, R1, first, sign1), (L2, R2, second, sign2) = factors(p, A), factors(p, B)
    k1, k2 = as_int(shape_of(R1)[0]), as_int(shape_of(R2)[0])
    left = grid(m, k1 + k2, lambda i, k: where(k < k1, L1[i, k], L2[i, k - k1]))
    right = grid(k1 + k2, n, lambda k, j: where(k < k1, R1[k, j], R2[k - k1, j]))

    def split(inner: Proof, i: Int, j: Int) -> list[Theorem]:
        terms = left[i] * right[:, j]
        return [
            inner.lemma(sum_split, k1, k2, terms),
            sum_equal(inner, terms[:k1], L1[i] * R1[:, j]),
            sum_equal(inner, Vec(k2, lambda k: terms[k1 + k]), L2[i] * R2[:, j]),
            *(inner.apply(product, i, j) for product in (first, second)),
        ]

    return at_most(p, A + B, left, right, sign1, sign2, p.each(equal(A + B, left @ right), split, sign1, sign2))


@theorem("rank of a summand", [m, n, A, B], rank(A) <= rank(A + B) + rank(B), effort=QUICK)
def rank_of_a_summand(p: Proof) -> Theorem:
    left, right, *known = factors(p, B)
    return p.show(p.goal, p.lemma(rank_of_a_sum, m, n, A + B, -B), at_most(p, -B, -left, right, *known))


@theorem("rank by columns", [m, n, A, a], rank(A) <= rank(A[:, :a]) + rank(A[:, a:]), [a >= 0, a <= n], effort=QUICK)
def rank_by_columns(p: Proof) -> Theorem:
    parts = (A[:, :a], eye(a, n)), (A[:, a:], eye(n - a, n, a))
    first, second = (block @ placed for block, placed in parts)
    steps = [p.lemma(rank_of_a_product, m, shape_of(placed)[0], n, block, placed) for block, placed in parts]
    same = p.lemma(rank_of_equal_entries, m, n, A, first + second)
    return p.algebra(p.goal, same, p.lemma(rank_of_a_sum, m, n, first, second), *steps)


@theorem("rank by rows", [m, n, A, a], rank(A) <= rank(A[:a]) + rank(A[a:]), [a >= 0, a <= m])
def rank_by_rows(p: Proof) -> Theorem:
    transposes = (p.lemma(rank_transposed, *shape_of(M), M) for M in (A, A[:a], A[a:]))
    return p.algebra(p.goal, p.lemma(rank_by_columns, n, m, A.T, a), *transposes)


@theorem("rank zero", [m, n, A], iff(rank(A) == 0, (A == 0).all()), effort=QUICK)
def rank_zero(p: Proof) -> Theorem:
    left, right, product, sign = factors(p, A)

    def no_terms(inner: Proof, i: Int, j: Int) -> list[Theorem]:
        return [inner.apply(product, i, j), kernel.unfold("sum", as_term(left[i] * right[:, j]), rank(A))]

    is_zero, vanishes = sides(p.goal)
    forward = kernel.discharge(is_zero, p.each(vanishes, no_terms, kernel.assume(is_zero)))
    backward = kernel.discharge(vanishes, p.lemma(rank_at_most, m, n, 0, A, A, A, using=kernel.assume(vanishes)))
    return p.algebra(p.goal, forward, backward, sign)


@theorem(
    "rank of dependent factors",
    [m, n, r, A, L, R, z, c],
    rank(A) < r,
    [equal(A, L @ R), (z @ R == 0).all(), below(c, r), z[c] != 0],
    effort=QUICK,
)
def rank_of_dependent_factors(p: Proof) -> Theorem:
    """Multiples of z clear column c of L and leave LR as it is. The last column then takes its place."""
    cleared = L - outer(L[:, c] / z[c], z)
    product = p.show(equal(A, cleared @ R))
    p.set_aside(*p.hypotheses[:2])
    left = grid(m, r - 1, lambda i, k: cleared[i, where(k == c, r - 1, k)])
    right = grid(r - 1, n, lambda k, j: R[where(k == c, r - 1, k), j])

    def moved(inner: Proof, i: Int, j: Int) -> list[Theorem]:
        terms = cleared[i] * R[:, j]
        steps = [
            inner.lemma(sum_except_at_one_index, r - 1, left[i] * right[:, j], terms, c),
            inner.lemma(sum_without_last, r - 1, terms),
        ]
        return [inner.algebra(inner.goal, *steps, inner.apply(product, i, j), inner.show(below(c, r) & (z[c] != 0)))]

    return at_most(p, A, left, right, p.each(equal(A, left @ right), moved))


@theorem(
    "rank by elimination",
    [m, n, A, a, b, B],
    rank(A) == rank(B) + 1,
    [below(a, m), below(b, n), A[a, b] != 0, equal(B, grid(m, n, lambda i, j: A[i, j] - A[i, b] * A[a, j] / A[a, b]))],
    effort=QUICK,
)
def rank_by_elimination(p: Proof) -> Theorem:
    (of_B,) = p.set_aside(p.hypotheses[-1])
    column, row = A[:, b], A[a] / A[a, b]
    pointwise = p.each(equal(A, B + outer(column, row)), lambda q, i, j: [q.apply(of_B, i, j)])
    at_most_one_more = [
        p.lemma(rank_of_equal_entries, m, n, A, B + outer(column, row), using=[pointwise]),
        p.lemma(rank_of_a_sum, m, n, B, outer(column, row)),
        p.lemma(rank_of_an_outer_product, m, n, column, row),
    ]
    left, right, product, _ = factors(p, A)
    k, reduced = shape_of(right)[0], right - outer(right[:, b], row)

    def expanded(inner: Proof, i: Int, j: Int) -> Theorem:
        steps = inner.apply(product, i, j), inner.apply(product, i, b)
        return inner.algebra((left @ reduced)[i, j] == A[i, j] - A[i, b] * row[j], *steps)

    split = p.each(equal(B, left @ reduced), lambda q, i, j: [expanded(q, i, j), q.apply(of_B, i, j)])
    zero = p.each((left[a] @ reduced == 0).all(), lambda q, j: [expanded(q, a, j)])
    if_zero = p.use(sum_of_vanishing_entries, as_int(k), as_term(left[a] * right[:, b]))
    nonzero = p.obtain(p.show(some(k, lambda h: left[a, h] != 0), p.apply(product, a, b), if_zero), c)
    fewer = p.lemma(rank_of_dependent_factors, m, n, k, B, left, reduced, left[a], c, using=[split, zero, nonzero])
    return p.algebra(p.goal, *at_most_one_more, fewer)


@theorem(
    "rank of a triangular matrix",
    [n, S],
    rank(S) == n,
    [n >= 0, is_lower_triangular(S), every(n, lambda i: S[i, i] != 0)],
)
def rank_of_a_triangular_matrix(p: Proof) -> Theorem:
    """Eliminate along the diagonal."""

    def rest(k: Index) -> Matrix[Real]:
        return grid(n, n, lambda i, j: where((i >= k) & (j >= k), S[i, j], 0))

    def step(inner: Proof, k: Int) -> list[Theorem]:
        return [inner.lemma(rank_by_elimination, n, n, rest(k), k, k, rest(k + 1))]

    start = p.lemma(rank_of_equal_entries, n, n, rest(0), S)
    end = p.induct(n, lambda k: rank(rest(k)) == rank(S) - k, step, using=[start])
    return p.algebra(p.goal, end, p.lemma(rank_zero, n, n, rest(n)), p.show((rest(n) == 0).all()))


@theorem("rank of the identity", [n], rank(eye(n)) == n, [n >= 0])
def rank_of_the_identity(p: Proof) -> Theorem:
    return p.lemma(rank_of_a_triangular_matrix, n, eye(n))
