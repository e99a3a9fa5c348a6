"""Operator norms through the entries: Schur's test, the formulas for p = 1 and ∞, transposes, eigenvalues."""

from attnproof.spec import (
    Int,
    Real,
    Vec,
    equal,
    every,
    eye,
    forall,
    greatest,
    integer,
    matrix,
    norm,
    number,
    reals,
    sign,
    some,
    total,
    vector,
)
from attnproof.spec.language.vectors import Matrix
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.entrywise import AtIndices, added_up, at_each, given, there
from attnproof.verify.library.maxima import greatest_bounds
from attnproof.verify.library.norm_laws import (
    EUCLIDEAN,
    FINITE,
    MAXIMUM,
    A,
    Norm,
    above_columns,
    above_entries,
    below_entries,
    for_each_norm,
    greatest_place,
    homogeneous,
    m,
    n,
    operator_at_most,
    operator_bound,
    operator_sign,
    stretches_at_most,
    t,
    u,
    v,
    within,
    y,
)
from attnproof.verify.library.p_norms import (
    dual_vector,
    hoelder,
    one_hot,
    p_norm_as_a_sum,
    p_norm_at_most,
    p_norm_raised,
    sum_of_one_entry,
)
from attnproof.verify.library.real_powers import (
    conjugate,
    p_,
    power_above_a_tangent,
    power_keeps_order,
    power_nonnegative,
    power_of_a_power,
    power_of_a_real_product,
    power_of_a_real_sum,
    q,
)
from attnproof.verify.library.sums import sum_of_nonnegatives, sum_swapped_with_a_factor, sum_triangle
from attnproof.verify.prover.derived import law, rewritten
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

(a, b, c, r, R, C), k = reals("a b c r R C"), integer("k")
MANHATTAN, DUAL = Norm("ℓ₁", (number(1),)), Norm("ℓ_q", (q,))
rows, cols = abs(A).sum(axis=1), abs(A).sum(axis=0)
scaled_order = theorem("order scaled by a size", [c, a, b], c * a <= c * b, [c >= 0, a <= b])


def sum_of_sizes(p: Proof, entries: Vec[Real], hints: AtIndices = lambda _: ()) -> list[Theorem]:
    """That a sum is at least 0, and that it is at least each of its terms."""
    each = at_each(p, [entries.length], lambda i: entries[i] >= 0, hints)
    return kernel.conjuncts(p.lemma(sum_of_nonnegatives, entries.length, entries, using=[each]))


@theorem(
    "mean Jensen, powers",
    [n, u, v, r, p_],
    abs(u @ v) ** p_ <= r ** (p_ - 1) * (abs(u) @ abs(v) ** p_),
    [p_ >= 1, total(abs(u)) <= r],
    effort=Effort.QUICK,
)
def power_of_a_mean(p: Proof) -> Theorem:
    """Each |vᵢ|ᵖ lies above the tangent at the mean, |u·v|/r."""
    S, T = abs(u @ v), abs(u) @ abs(v) ** p_

    def zero(inner: Proof) -> Theorem:
        above, known = sum_of_sizes(inner, abs(u))[1], given(inner)
        sums = [
            added_up(inner, x, "eq", [(0, v)], lambda i: [there(above, i), *known])
            for x in (u * v, abs(u) * abs(v) ** p_)
        ]
        return inner.algebra(p.goal, *sums, *known, law("power of 0", S, p_))

    p.may_suppose(r > 0, zero)
    mean, known = S / r, given(p)
    scaled, slope = p.algebra((mean >= 0) & (mean * r == S), *known), (S / r) ** (p_ - 1)

    def tangent(i: Int) -> list[Theorem]:
        above = p.lemma(power_above_a_tangent, mean, abs(v[i]), p_, using=[scaled])
        return [p.lemma(scaled_order, abs(u[i]), *above.conclusion.args, using=[above])]

    added = added_up(
        p, abs(u) * abs(v), "le", [(1, abs(u) * abs(v) ** p_), ((p_ - 1) * mean**p_, abs(u))], tangent, p_ * slope
    )
    steps = [p.lemma(power_of_a_real_sum, x, 1, p_ - 1, p_, using=[scaled]) for x in (mean, r)]
    signs = [p.lemma(power_nonnegative, x, e, using=[scaled]) for x, e in ((mean, p_ - 1), (mean, p_), (r, p_ - 1))]
    left = p.show(
        p_ * slope * S <= p_ * slope * (abs(u) @ abs(v)),
        p.algebra(abs(u) @ abs(v) >= S, p.lemma(sum_triangle, n, u * v)),
        signs[0],
    )
    whole = p.algebra(mean**p_ * r == slope * S, steps[0], scaled)
    small = p.show(mean**p_ * r <= T, added, left, whole)
    split = p.show(S**p_ == mean**p_ * r**p_, scaled, p.lemma(power_of_a_real_product, mean, r, p_))
    return p.algebra(p.goal, small, split, steps[1], signs[2])


limits = vector("r", m)
weighted = limits ** (p_ - 1) @ abs(A)


@theorem(
    "operator norm Schur's test with weights",
    [m, n, A, limits, c, p_],
    FINITE(A) <= c,
    [p_ >= 1, c >= 0, (rows <= limits).all(), (weighted <= c**p_).all()],
)
def schur_weighted(p: Proof) -> Theorem:
    of_rows, of_columns = map(p.show, p.hypotheses[-2:])

    def hints(x: Vec[Real]) -> list[Theorem]:
        raised, weights = abs(x) ** p_, limits ** (p_ - 1)
        terms = Vec(n, lambda j: weights * (abs(A).T[j] * raised[j]))

        def row(i: Int) -> list[Theorem]:
            return [p.lemma(power_of_a_mean, n, A[i], x, limits[i], p_, using=[there(of_rows, i)])]

        def column(j: Int) -> list[Theorem]:
            factored = added_up(p, terms[j], "eq", [(raised[j], weights * abs(A).T[j])])
            return [factored, there(of_columns, j), p.lemma(power_nonnegative, abs(x[j]), p_)]

        by_rows = added_up(p, abs(A @ x) ** p_, "le", [(1, weights * (abs(A) @ raised))], row)
        swapped = p.lemma(sum_swapped_with_a_factor, m, n, weights, abs(A) * raised)
        by_columns = added_up(p, terms.map(total), "le", [(c**p_, raised)], column)
        size, meaning, _ = kernel.conjuncts(p.lemma(p_norm_raised, n, x, p_))
        split = p.lemma(power_of_a_real_product, c, FINITE(x), p_, using=[size])
        small = p.algebra(
            total(abs(A @ x) ** p_) <= (c * FINITE(x)) ** p_, by_rows, swapped, by_columns, meaning, split
        )
        return [p.lemma(p_norm_at_most, m, A @ x, p_, c * FINITE(x), using=[small, size])]

    return stretches_at_most(FINITE, p, A, c, hints, *given(p))


@theorem(
    "operator norm Schur's test",
    [m, n, A, R, C, c, p_],
    FINITE(A) <= c,
    [p_ >= 1, R >= 0, c >= 0, R ** (p_ - 1) * C <= c**p_, (rows <= R).all(), (cols <= C).all()],
    effort=Effort.QUICK,
)
def schur(p: Proof) -> Theorem:
    return p.lemma(schur_weighted, m, n, A, Vec.repeat(m, R), c, p_)


@for_each_norm(
    "operator norm below the sums of entries",
    [m, n, A, c],
    lambda N: N(A) <= c,
    lambda N: [c >= 0, (rows <= c).all(), *[(cols <= c).all()] * len(N.exponent)],
    use=Use.ESTIMATE,
)
def below_sums(N: Norm, p: Proof) -> Theorem:
    if N.exponent:
        step = p.algebra(c ** (p_ - 1) * c <= c**p_, p.lemma(power_of_a_real_sum, c, 1, p_ - 1, p_))
        return p.lemma(schur, m, n, A, c, c, c, p_, using=[step])
    of_rows = p.show(p.hypotheses[-1])

    def hints(x: Vec[Real]) -> list[Theorem]:
        size, above = kernel.conjuncts(N.cite(p, above_entries, n, x))

        def row(i: Int) -> list[Theorem]:
            sizes = added_up(p, abs(A[i] * x), "le", [(N(x), abs(A[i]))], lambda j: [there(above, j)])
            return [sizes, p.lemma(sum_triangle, n, A[i] * x), there(of_rows, i), size]

        each = at_each(p, [m], lambda i: abs((A @ x)[i]) <= c * N(x), row)
        return [N.cite(p, below_entries, m, A @ x, c * N(x), using=[each])]

    return stretches_at_most(N, p, A, c, hints, *given(p))


def _greatest_sum(p: Proof, sizes: Matrix[Real]) -> tuple[Theorem, Theorem]:
    """That the greatest sum of a row is at least 0, and at least each such sum."""
    above = kernel.conjuncts(p.lemma(greatest_bounds, sizes.length, sizes.map(total)))[0]
    return p.algebra(greatest(sizes.map(total)) >= 0, sum_of_sizes(p, sizes[0])[0]), above


@theorem("operator norm below the greatest row", [m, n, A], MAXIMUM(A) <= greatest(rows), use=Use.ESTIMATE)
def below_the_greatest_row(p: Proof) -> Theorem:
    return MAXIMUM.cite(p, below_sums, m, n, A, greatest(rows), using=_greatest_sum(p, abs(A)))


@theorem("operator norm for p = ∞", [m, n, A], MAXIMUM(A) == greatest(rows), use=Use.REWRITE)
def by_rows(p: Proof) -> Theorem:
    """The signs of the greatest row attain it."""
    _, attained = greatest_place(p, rows)
    signs = sign(A[t])
    large = p.algebra(greatest(rows) <= norm(A @ signs), attained, added_up(p, A[t] * signs, "eq", [(1, abs(A[t]))]))
    bound = [MAXIMUM.cite(p, operator_bound, m, n, A, signs), MAXIMUM.cite(p, operator_sign, m, n, A)]
    return p.algebra(p.goal, large, *bound, p.lemma(below_the_greatest_row, m, n, A))


@theorem(
    "operator norm between rows and columns",
    [m, n, A, p_],
    FINITE(A) <= greatest(cols) ** (1 / p_) * greatest(rows) ** (1 - 1 / p_),
    [p_ >= 1],
    use=Use.ESTIMATE,
)
def between_rows_and_columns(p: Proof) -> Theorem:
    known = [*_greatest_sum(p, abs(A)), *_greatest_sum(p, abs(A).T)]
    parts = [(greatest(cols), 1 / p_, number(1)), (greatest(rows), 1 - 1 / p_, p_ - 1)]
    known += [p.algebra((e >= 0) & (whole == e * p_), *given(p)) for _, e, whole in parts]
    first, second = (x**e for x, e, _ in parts)
    signs = [p.lemma(power_nonnegative, x, e, using=known) for x, e, _ in parts]
    raised = [p.lemma(power_of_a_power, x, e, p_, whole, using=known) for x, e, whole in parts]
    split = p.lemma(power_of_a_real_product, first, second, p_, using=signs)
    enough = p.algebra(
        (first * second >= 0) & (greatest(rows) ** (p_ - 1) * greatest(cols) <= (first * second) ** p_),
        split,
        *raised,
        *signs,
    )
    return p.lemma(schur, m, n, A, greatest(rows), greatest(cols), first * second, p_, using=[enough, *known])


below_the_greatest_column = theorem(
    "operator norm below the greatest column",
    [m, n, A],
    MANHATTAN(A) <= greatest(cols),
    use=Use.ESTIMATE,
    effort=Effort.FULL,
)


@theorem("operator norm for p = 1", [m, n, A], MANHATTAN(A) == greatest(cols), use=Use.REWRITE)
def by_columns(p: Proof) -> Theorem:
    _, attained = greatest_place(p, cols)
    column = p.apply(MANHATTAN.cite(p, above_columns, m, n, A), t, using=[attained])
    return p.algebra(
        p.goal, attained, column, p.lemma(p_norm_as_a_sum, m, A.T[t]), p.lemma(below_the_greatest_column, m, n, A)
    )


@theorem(
    "operator norm interpolation",
    [m, n, A, p_],
    FINITE(A) <= MANHATTAN(A) ** (1 / p_) * MAXIMUM(A) ** (1 - 1 / p_),
    [p_ >= 1],
    use=Use.ESTIMATE,
)
def interpolation(p: Proof) -> Theorem:
    bound, formulas = (
        p.lemma(between_rows_and_columns, m, n, A, p_),
        [p.lemma(x, m, n, A) for x in (by_rows, by_columns)],
    )
    return rewritten(bound, p.goal, *formulas)


@theorem(
    "operator norm equality in Schur's test",
    [m, n, A, c, p_],
    some(n, lambda j: (cols[j] == c) & every(m, lambda i: (A[i][j] == 0) | (rows[i] == c))),
    [p_ > 1, c > 0, FINITE(A) >= c, (rows <= c).all(), (cols <= c).all()],
)
def schur_attained(p: Proof) -> Theorem:
    """With the sums of the rows as weights, some column must reach cᵖ. So nothing is lost in that column."""
    of_rows = p.show(p.hypotheses[-2])
    weights, full = rows ** (p_ - 1), c ** (p_ - 1)
    above, attained = greatest_place(p, weights @ abs(A))
    inside, column, top = kernel.conjuncts(attained)[0], abs(A).T[t], greatest(weights @ abs(A))
    lost = (full - weights) * column

    def of_a_row(i: Int) -> list[Theorem]:
        order = p.lemma(power_keeps_order, rows[i], c, p_ - 1)
        return [p.lemma(power_nonnegative, rows[i], p_ - 1), order, there(of_rows, i)]

    signs = [p.algebra(top >= 0, attained, sum_of_sizes(p, weights * column, of_a_row)[0])]
    signs.append(p.lemma(power_nonnegative, top, 1 / p_, using=signs))
    root, undone = top ** (1 / p_), p.lemma(power_of_a_power, top, 1 / p_, p_, 1, using=signs)
    each = at_each(p, [n], lambda j: (weights @ abs(A))[j] <= root**p_, lambda j: [there(above, j), undone])
    small = p.lemma(schur_weighted, m, n, A, rows, root, p_, using=[each, *signs])
    large = p.show(c**p_ <= top, small, undone, p.lemma(power_keeps_order, c, root, p_, using=signs))
    reached = p.algebra(full * c <= top, large, p.lemma(power_of_a_real_sum, c, 1, p_ - 1, p_))
    some_loss, each_loss = sum_of_sizes(p, lost, of_a_row)
    balance = [added_up(p, lost, "eq", [(full, column), (-1, weights * column)]), attained, reached, some_loss]
    none = p.show((total(lost) == 0) & (cols[t] == c), *balance, p.show(full > 0))
    same = at_each(
        p, [m], lambda i: (A[i][t] == 0) | (rows[i] == c), lambda i: [there(each_loss, i), none, *of_a_row(i)]
    )
    return p.algebra(p.goal, kernel.instantiate(p.goal, t), inside, none, same)


adjoint = theorem("sum adjoint", [m, n, A, y, v], y @ (A @ v) == v @ (A.T @ y), effort=Effort.QUICK)


@theorem("operator norm of a transpose", [m, n, A, p_, q], FINITE(A) <= DUAL(A.T), conjugate, use=Use.ESTIMATE)
def of_a_transpose(p: Proof) -> Theorem:
    """‖Av‖ = y·Av = Aᵀy·v, for a vector y of dual norm at most 1."""

    def at_a_vector(inner: Proof) -> Theorem:
        inner.fix(v)
        attained, small = kernel.conjuncts(inner.obtain(inner.lemma(dual_vector, m, A @ v, p_, q), y))
        moved = inner.lemma(adjoint, m, n, A, y, v)
        image = inner.show(DUAL(A.T @ y) <= DUAL(A.T), DUAL.cite(inner, operator_bound, n, m, A.T, y), small)
        return inner.show(inner.goal, attained, moved, inner.lemma(hoelder, n, v, A.T @ y, p_, q), image)

    each = p.nested(forall([v], FINITE(A @ v) <= DUAL(A.T) * FINITE(v)), at_a_vector)
    return FINITE.cite(p, operator_at_most, m, n, A, DUAL(A.T), using=[each])


theorem(
    "operator norm of a transpose, p = 1",
    [m, n, A],
    MANHATTAN(A) <= MAXIMUM(A.T),
    use=Use.ESTIMATE,
    by=lambda p: p.algebra(p.goal, p.lemma(by_columns, m, n, A), p.lemma(by_rows, n, m, A.T)),
)
theorem(
    "operator norm of a transpose, p = ∞",
    [m, n, A],
    MAXIMUM(A) <= MANHATTAN(A.T),
    use=Use.ESTIMATE,
    by=lambda p: p.algebra(p.goal, p.lemma(by_rows, m, n, A), p.lemma(by_columns, n, m, A.T)),
)


of_an_isometry = theorem(
    "operator norm of an isometry",
    [m, n, A],
    EUCLIDEAN(A) <= 1,
    [equal(A.T @ A, eye(n))],
    use=Use.ESTIMATE,
    effort=Effort.FULL,
)


S = matrix("A", n, n)
eigenvector, nonzero = equal(S @ v, c * v), (v != 0).any()


def _has_a_size(N: Norm, p: Proof) -> Theorem:
    place, above = p.obtain(p.show(nonzero), k), kernel.conjuncts(N.cite(p, above_entries, n, v))[1]
    return p.algebra(N(v) > 0, place, p.apply(above, k))


@theorem(
    "eigenvalue Gershgorin",
    [n, S, v, c],
    some(n, lambda i: abs(c - S[i][i]) <= total(abs(S[i])) - abs(S[i][i])),
    [nonzero, eigenvector],
    use=Use.PATTERN,
    when=[eigenvector],
    effort=Effort.QUICK,
)
def gershgorin(p: Proof) -> Theorem:
    """Read the equation at the greatest entry of the eigenvector."""
    large, (above, attained) = _has_a_size(MAXIMUM, p), greatest_place(p, abs(v))
    e, row = one_hot(n, t), p.apply(eigenvector, t, using=[attained])
    others = S[t] * v * (1 - e)
    picked = [p.lemma(sum_of_one_entry, n, x, t, using=[attained]) for x in (S[t] * v, abs(S[t]))]
    rest = p.algebra(total(others) == (c - S[t][t]) * v[t], picked[0], row)
    sizes = added_up(
        p, abs(others), "le", [(norm(v), abs(S[t])), (-norm(v), abs(S[t]) * e)], lambda j: [there(above, j)]
    )
    radius = total(abs(S[t])) - abs(S[t][t])
    scaled = p.algebra(
        abs(c - S[t][t]) * abs(v[t]) <= norm(v) * radius, rest, sizes, picked[1], p.lemma(sum_triangle, n, others)
    )
    return p.algebra(p.goal, attained, p.algebra(abs(c - S[t][t]) <= radius, scaled, attained, large))


@for_each_norm(
    "eigenvalue below the operator norm",
    [n, S, v, c],
    lambda N: abs(c) <= N(S),
    lambda _: [nonzero, eigenvector],
    Use.PATTERN,
    lambda N: [N(S), eigenvector],
)
def eigenvalue_below(N: Norm, p: Proof) -> Theorem:
    each = p.show(eigenvector)
    image = within(N, p, c * v, 1, S @ v, lambda i: [there(each, i)])
    return p.algebra(
        p.goal, _has_a_size(N, p), image, N.cite(p, homogeneous, n, c, v), N.cite(p, operator_bound, n, n, S, v)
    )
