"""Gaussian elimination finds a dependence among the points. Its signs are the target that no context reaches."""

from collections.abc import Callable, Iterator

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    every,
    exists,
    forall,
    implies,
    integer,
    matrix,
    number,
    real,
    some,
    total,
    vector,
    where,
)
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas.dependence import ANY_ACTIVATION, L, N, feature, output, token, v
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import sum_equal, sum_of_nonnegatives
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import sides
from attnproof.verify.prover.scripts import Proof

PLACE = 54
CLAIMS = ["limits.vocabulary.elementwise"]

A, u, z = matrix("A", N + 1, N), vector("λ", N + 1), vector("μ", N + 1)
k, pivot = integer("k"), integer("p")
e = real("e")


def _summed(length: Int, entry: Callable[[Int], Real]) -> Real:
    return total(Vec(length, lambda i: entry(as_int(i))))


def _annihilates(weights: Vec[Real], rows: Vec[Vec[Real]], m: Int) -> Prop:
    """The first m + 1 rows have this dependence in their first m columns."""
    vanishes = every(m, lambda j: _summed(m + 1, lambda i: weights[i] * rows[i][j]) == 0)
    return some(m + 1, lambda i: weights[i] != 0) & vanishes


def _dependent(m: Int) -> Prop:
    return forall([A], exists([u], _annihilates(u, A, m)))


def _no_column(p: Proof) -> Theorem:
    p.fix(A)
    p.exhibit(Vec.repeat(N + 1, number(1)))
    return p.show(p.goal)


def _one_more_column(step: Proof, m: Int) -> list[Theorem]:
    def last(j: Index) -> Real:
        """The last row, with e times the pivot row added so that its last entry is not 0 unless all are."""
        return A[m + 1][j] + e * A[pivot][j]

    def factor(i: Index) -> Real:
        return where(last(m) == 0, 0, A[i][m] / last(m))

    def script(p: Proof) -> Theorem:
        (fewer,) = p.set_aside(_dependent(m))
        p.fix(A)
        usable = below(pivot, m + 1) & every(m + 1, lambda i: implies(last(m) == 0, A[i][m] == 0))

        is_pivot = implies(A[pivot][m] == 0, every(m + 1, lambda i: A[i][m] == 0))
        found = p.obtain(p.show(exists([pivot], below(pivot, m + 1) & is_pivot)), pivot)

        def choose(q: Proof) -> Theorem:
            q.exhibit(where(A[m + 1][m] == 0, 1, 0))
            return q.show(q.goal, found)

        chosen = p.obtain(p.nested(exists([e], usable), choose), e)
        reduced = Vec(N + 1, lambda i: Vec(N, lambda j: A[i][j] - factor(i) * last(j)))
        nonzero, vanishes = kernel.conjuncts(p.obtain(p.apply(fewer, reduced), z))
        s = _summed(m + 1, lambda i: z[i] * factor(i))
        weights = Vec(N + 1, lambda i: where(i == m + 1, -s, z[i] - where(i == pivot, s * e, 0)))
        p.exhibit(weights)

        def column(q: Proof, j: Int) -> list[Theorem]:
            before = _summed(m + 1, lambda i: z[i] * reduced[i][j])
            same = q.show(_summed(m + 2, lambda i: weights[i] * A[i][j]) == before)
            cleared = q.show(every(m + 1, lambda i: implies(j == m, z[i] * reduced[i][j] == 0)), chosen)
            zeros = q.show(implies(j == m, before == 0), cleared), q.show(implies(j < m, before == 0), vanishes)
            return [q.algebra(q.goal, same, zeros, below(j, m + 1))]

        some_weight, columns = sides(p.goal)
        return kernel.conjoin(p.show(some_weight, nonzero), p.each(columns, column))

    return [step.nested(step.goal, script)]


@proves(ANY_ACTIVATION)
def any_activation(p: Proof) -> Theorem:
    why = "N + 1 rows of length N have a dependence λ, by Gaussian elimination"
    general = p.induct(N, _dependent, _one_more_column, using=[p.nested(_dependent(as_int(0)), _no_column)], why=why)
    features = Vec(N + 1, lambda t: Vec(N, lambda word: feature(word, t)))
    nonzero, vanishes = kernel.conjuncts(p.obtain(p.apply(general, features), u))
    at_k = p.obtain(nonzero, k)
    target = u.map(lambda weight: where(weight >= 0, 1, -1))
    p.exhibit(target)

    def missed(q: Proof) -> Theorem:
        q.fix(L, token, v)
        by_token = Vec(L, lambda i: Vec(N + 1, lambda t: features[t][token[i]]))
        each = sum_equal(
            q, Vec(L, lambda i: v[i] * (by_token[i] @ u)), 0 * v, lambda r, i: [r.apply(vanishes, token[i])]
        )
        weighted = Vec(N + 1, lambda t: u[t] * output(t))
        zero = q.show(total(weighted) == 0, each, why="So Σ λₜ·T(xₜ) = 0, whatever the context")
        close = every(N + 1, lambda t: abs(output(t) - target[t]) < 1)

        def positive(r: Proof) -> Theorem:
            given = r.contradict()
            signs = r.each(every(N + 1, lambda t: weighted[t] >= 0), lambda s, t: [s.apply(given, t)])
            largest = kernel.conjuncts(r.lemma(sum_of_nonnegatives, N + 1, weighted, using=[signs]))[1]
            return r.algebra(r.goal, zero, at_k, r.apply(given, k, using=[at_k]), r.apply(largest, k, using=[at_k]))

        return q.show(
            q.goal, q.nested(~close, positive, why="An error below 1 on the signs of λ would make that positive")
        )

    return p.show(p.goal, p.nested(sides(p.goal)[1], missed))


def arguments() -> Iterator[Argument]:
    yield any_activation
