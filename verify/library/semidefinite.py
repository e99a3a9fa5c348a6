"""Quadratic forms: which matrices are positive semidefinite, and what they say of the Euclidean operator norm."""

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    diag,
    equal,
    every,
    eye,
    forall,
    matrix,
    norm,
    outer,
    reals,
    sqrt,
    total,
    vector,
)
from attnproof.spec.language.matrix_norms import quadratic_form
from attnproof.spec.language.variables import Variable
from attnproof.spec.language.vectors import Matrix
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library import norm_laws as laws
from attnproof.verify.library.entrywise import added_up, at_each, given, in_range, there
from attnproof.verify.library.norm_comparisons import of_rank_one
from attnproof.verify.library.norm_laws import EUCLIDEAN, A, B, C, Norm, for_each_norm, k, m, n, t, v, w, y
from attnproof.verify.library.operator_norms import of_an_isometry, sum_of_sizes
from attnproof.verify.library.p_norms import hoelder, one_hot, p_norm_squared, sum_of_one_entry
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

a, b, c = reals("a b c")
S, T, W, M, R = (*(matrix(name, n, n) for name in "STW"), matrix("M", m, m), matrix("R", k, n))


def _nonnegative(X: Matrix[Real]) -> Prop:
    x = vector("x", X.length)
    return forall([x], quadratic_form(X, x) >= 0)


def _meaning(X: Matrix[Real], x: Vec[Real]) -> Theorem:
    return kernel.expand(quadratic_form(X, x))


of_a_combination = theorem(
    "form of a combination",
    [n, W, a, S, b, T, v],
    quadratic_form(W, v) == a * quadratic_form(S, v) + b * quadratic_form(T, v),
    [equal(W, a * S + b * T)],
    effort=Effort.QUICK,
)


of_a_product = theorem(
    "form of a product", [m, n, A, B, v], quadratic_form(A.T @ B, v) == (A @ v) @ (B @ v), effort=Effort.QUICK
)


@theorem("psd Gram", [m, n, A, v], quadratic_form(A.T @ A, v) >= 0, use=Use.BACKWARD)
def gram(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(of_a_product, m, n, A, A, v), sum_of_sizes(p, (A @ v) * (A @ v))[0])


def _combined(name: str, X: Matrix[Real], other: Variable, *premises: Prop) -> None:
    theorem(f"psd {name}", [n, S, other, v], quadratic_form(X, v) >= 0, premises, effort=Effort.QUICK, use=Use.BACKWARD)


_combined("sum", S + T, T, _nonnegative(S), _nonnegative(T))
_combined("multiple", c * S, c, c >= 0, _nonnegative(S))
_combined("multiple on the right", S * c, c, c >= 0, _nonnegative(S))
_combined("quotient", S / c, c, c > 0, _nonnegative(S))


@theorem(
    "psd congruence",
    [m, n, A, M, v],
    quadratic_form(A.T @ M @ A, v) >= 0,
    [_nonnegative(M)],
    use=Use.BACKWARD,
    effort=Effort.QUICK,
)
def congruence(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.apply(_nonnegative(M), A @ v))


of_a_diagonal = theorem("form of a diagonal", [n, w, v], quadratic_form(diag(w), v) == w @ (v * v), effort=Effort.QUICK)


diagonal = theorem(
    "psd diagonal", [n, w, v], quadratic_form(diag(w), v) >= 0, [(w >= 0).all()], use=Use.BACKWARD, effort=Effort.QUICK
)


of_an_outer_product = theorem(
    "form of an outer product", [n, w, v], quadratic_form(outer(w, w), v) == (w @ v) ** 2, effort=Effort.QUICK
)


theorem(
    "psd outer product",
    [n, w, v],
    quadratic_form(outer(w, w), v) >= 0,
    use=Use.BACKWARD,
    by=lambda p: p.algebra(p.goal, p.lemma(of_an_outer_product, n, w, v)),
)
distribution = [(w >= 0).all(), total(w) == 1]


def covariance(weights: Vec[Real]) -> Matrix[Real]:
    return diag(weights) - outer(weights, weights)


@theorem("mean variance nonnegative", [n, w, v], (w @ v) ** 2 <= w @ (v * v), distribution)
def variance_nonnegative(p: Proof) -> Theorem:
    each, mean = p.show(distribution[0]), w @ v
    tangent = added_up(p, w * v, "le", [(1, w * (v * v)), (mean**2, w)], lambda i: [there(each, i)], 2 * mean)
    return p.algebra(p.goal, tangent, *given(p))


@theorem("psd covariance", [n, w, v], quadratic_form(covariance(w), v) >= 0, distribution, use=Use.BACKWARD)
def of_a_covariance(p: Proof) -> Theorem:
    parts = [p.lemma(lemma, n, w, v) for lemma in (of_a_diagonal, of_an_outer_product, variance_nonnegative)]
    return p.algebra(p.goal, p.lemma(of_a_combination, n, covariance(w), 1, diag(w), -1, outer(w, w), v), *parts)


@theorem(
    "psd diagonal entries",
    [n, S],
    every(n, lambda i: S[i][i] >= 0),
    [_nonnegative(S)],
    use=Use.SIGN,
    when=[_nonnegative(S)],
)
def diagonal_entries(p: Proof) -> Theorem:
    def entry(i: Int) -> list[Theorem]:
        e, inside = one_hot(n, i), [in_range(i, n)]
        picked = [p.lemma(sum_of_one_entry, n, x, i, using=inside) for x in (S @ e, S[i])]
        return [
            added_up(p, e * (S @ e), "eq", [(1, (S @ e) * e)]),
            *picked,
            p.apply(_nonnegative(S), e),
            _meaning(S, e),
        ]

    return at_each(p, [n], lambda i: S[i][i] >= 0, entry)


@theorem(
    "operator norm by a certificate",
    [m, n, k, A, R, c],
    EUCLIDEAN(A) <= c,
    [c >= 0, EUCLIDEAN(A.T @ A + R.T @ R) <= c * c],
)
def by_a_certificate(p: Proof) -> Theorem:
    """If RᵀR is nearly c²I − AᵀA, the premise is about a matrix that is nearly diagonal."""
    G = A.T @ A + R.T @ R

    def hints(x: Vec[Real]) -> list[Theorem]:
        parts = [p.lemma(of_a_combination, n, G, 1, A.T @ A, 1, R.T @ R, x), p.lemma(gram, k, n, R, x), _meaning(G, x)]
        parts += [
            p.lemma(of_a_product, m, n, A, A, x),
            p.lemma(hoelder, n, x, G @ x, 2, 2),
            p.lemma(p_norm_squared, m, A @ x),
        ]
        size, image = laws.signed(EUCLIDEAN, p, x), EUCLIDEAN.cite(p, laws.operator_bound, n, n, G, x)
        small = p.algebra(EUCLIDEAN(G @ x) <= c * c * EUCLIDEAN(x), image, size, *given(p))
        squares = p.algebra(EUCLIDEAN(A @ x) ** 2 <= EUCLIDEAN(x) * EUCLIDEAN(G @ x), *parts)
        return [p.algebra(EUCLIDEAN(A @ x) ** 2 <= (c * EUCLIDEAN(x)) ** 2, squares, small, size), size, p.show(c >= 0)]

    return laws.stretches_at_most(EUCLIDEAN, p, A, c, hints, *given(p))


theorem(
    "psd form",
    [n, S, v],
    v @ (S @ v) >= 0,
    [_nonnegative(S)],
    use=Use.BACKWARD,
    by=lambda p: p.algebra(p.goal, p.apply(_nonnegative(S), v), _meaning(S, v)),
)
theorem(
    "psd form, from the left",
    [n, S, v],
    v @ S @ v >= 0,
    [_nonnegative(S)],
    use=Use.BACKWARD,
    by=lambda p: p.algebra(p.goal, p.apply(_nonnegative(S), v), _meaning(S, v), p.lemma(laws.regrouped, n, n, v, S, v)),
)


@for_each_norm("operator norm of a diagonal, exactly", [n, v], lambda N: N(diag(v)) == norm(v), use=Use.REWRITE)
def norm_of_a_diagonal(N: Norm, p: Proof) -> Theorem:
    attained, above = laws.greatest_place(p, abs(v))[1], N.cite(p, laws.operator_above_entries, n, n, diag(v))
    return p.algebra(p.goal, N.cite(p, laws.of_a_diagonal, n, v), attained, p.apply(above, t, t, using=[attained]))


@theorem(
    "operator norm of an outer product, exactly",
    [m, n, y, v],
    EUCLIDEAN(outer(y, v)) == EUCLIDEAN(y) * EUCLIDEAN(v),
    use=Use.REWRITE,
)
def norm_of_an_outer_product(p: Proof) -> Theorem:
    """It takes v to (v·v)y."""
    X, size = outer(y, v), p.lemma(p_norm_squared, n, v)
    image = laws.within(EUCLIDEAN, p, (v @ v) * y, 1, X @ v, lambda i: [added_up(p, X[i] * v, "eq", [(y[i], v * v)])])
    known = [
        image,
        EUCLIDEAN.cite(p, laws.homogeneous, m, v @ v, y),
        EUCLIDEAN.cite(p, laws.operator_bound, m, n, X, v),
    ]
    large = p.algebra(EUCLIDEAN(v) ** 2 * EUCLIDEAN(y) <= EUCLIDEAN(X) * EUCLIDEAN(v), *known, size)
    return p.algebra(p.goal, large, size, p.lemma(of_rank_one, m, n, y, v))


@theorem(
    "operator norm of a Gram matrix",
    [m, n, A],
    EUCLIDEAN(A.T @ A) == EUCLIDEAN(A) ** 2,
    effort=Effort.QUICK,
    use=Use.REWRITE,
)
def norm_of_a_gram_matrix(p: Proof) -> Theorem:
    G, zero = A.T @ A, 0 * A
    root, sign = sqrt(EUCLIDEAN(G)), EUCLIDEAN.cite(p, laws.operator_sign, n, n, G)
    same = EUCLIDEAN.cite(p, laws.operator_of_a_combination, n, n, G + zero.T @ zero, 1, G, 0, G)
    enough = p.algebra((root >= 0) & (EUCLIDEAN(G + zero.T @ zero) <= root * root), same, sign)
    large = p.lemma(by_a_certificate, m, n, m, A, zero, root, using=[enough])
    return p.algebra(p.goal, large, sign, p.show(EUCLIDEAN(G) <= EUCLIDEAN(A) ** 2), EUCLIDEAN(A) >= 0)


def _undone(name: str, product: Matrix[Real], kept: Matrix[Real], undone: Matrix[Real], isometry: Matrix[Real]) -> None:
    """A product with an isometry has the norm of its other factor, since the transpose undoes it."""

    def script(p: Proof) -> Theorem:
        small = p.lemma(of_an_isometry, *isometry.shape, isometry)
        same = EUCLIDEAN.cite(p, laws.operator_of_a_combination, *kept.shape, kept, 1, undone, 0, undone)
        back = p.show(EUCLIDEAN(undone) <= EUCLIDEAN(product), small)
        return p.algebra(p.goal, same, back, p.show(EUCLIDEAN(product) <= EUCLIDEAN(kept), small))

    premise, same_norm = equal(isometry.T @ isometry, eye(n)), EUCLIDEAN(product) == EUCLIDEAN(kept)
    theorem(
        f"operator norm {name}", [m, n, k, A, C], same_norm, [premise], by=script, effort=Effort.QUICK, use=Use.REWRITE
    )


_undone("after an isometry", A @ C, C, A.T @ (A @ C), A)
_undone("before an isometry", A @ C, A, A @ C @ C.T, C.T)
