"""The mean value inequality in each ℓₚ norm, its converse, and the Lipschitz constant of softmax."""

from attnproof.spec import (
    Prop,
    Real,
    Vec,
    equal,
    every,
    exists,
    forall,
    frobenius,
    function,
    norm,
    reals,
    softmax,
    sqrt,
    total,
    vector,
)
from attnproof.spec.language.analysis import derivative
from attnproof.spec.language.matrix_norms import quadratic_form
from attnproof.spec.language.terms import Number, number
from attnproof.spec.language.vectors import Matrix
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library import norm_laws as laws
from attnproof.verify.library.calculus import F, G, along_a_segment, on_the_way
from attnproof.verify.library.derivatives import AROUND, near_its_tangent, of_a_linear_form
from attnproof.verify.library.entrywise import added_up, at_each, there
from attnproof.verify.library.filters import Map, meaning
from attnproof.verify.library.norm_comparisons import (
    below_frobenius,
    falls_with_p,
    maximum_is_least,
    of_bounded_rows,
    row_by_row,
)
from attnproof.verify.library.norm_laws import EUCLIDEAN, MAXIMUM, A, B, Norm, for_each_norm, m, n, u, v, w
from attnproof.verify.library.operator_norms import MANHATTAN, below_sums
from attnproof.verify.library.p_norms import hoelder, p_norm_as_a_sum, p_norm_at_1, p_norm_squared
from attnproof.verify.library.real_powers import p_
from attnproof.verify.library.semidefinite import covariance, distribution, of_a_covariance
from attnproof.verify.library.softmax import softmax_lipschitz as weights_move
from attnproof.verify.prover.derived import at
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

(a, c, s, t, delta), f = reals("a c s t δ"), function("f")
start, end, z = (vector(name, m) for name in "uvz")
x, half = vector("x", n), number(1) / 2


def _at(curve: Map, time: Number) -> Vec[Real]:
    return Vec(m, lambda j: curve[time, j])


def _moves(velocity: Vec[Real]) -> Prop:
    return every(m, lambda j: derivative(lambda s: F[s, j], t, velocity[j]))


@for_each_norm(
    "norm mean value inequality",
    [m, F, G, start, end, c],
    lambda N: N(end - start) <= c,
    lambda N: [
        on_the_way(_moves(_at(G, t))),
        equal(_at(F, 0), start),
        equal(_at(F, 1), end),
        on_the_way(N(_at(G, t)) <= c),
    ],
)
def mean_value_inequality(N: Norm, p: Proof) -> Theorem:
    """The curve F runs from u to v at the velocity G. The mean value theorem applies to a supporting form of v − u."""
    attained, dominated = laws.support(N, p, end - start, z)
    place = p.obtain(p.lemma(along_a_segment, m, F, G, start, end, z), t)
    return p.algebra(p.goal, attained, place, dominated(_at(G, t)), p.apply(p.hypotheses[-1], t, using=[place]))


@theorem(
    "derivative below a bound", [f, t, a, c], a <= c, [derivative(f, t, a), forall([s], f(s) - f(t) <= c * abs(s - t))]
)
def slope_at_most(p: Proof) -> Theorem:
    slope, bound = map(p.show, p.hypotheses)
    p.may_suppose(a > c)
    absurd = AROUND.algebra(p, s, s <= t, near_its_tangent(p, slope, (a - c) / 2), using=(at(bound, s), p.show(a > c)))
    positive, close = kernel.conjuncts(p.obtain(meaning(absurd), delta))
    return p.algebra(p.goal, positive, at(close, t + delta / 2))


@for_each_norm(
    "norm of a velocity",
    [m, F, t, end, c],
    lambda N: N(end) <= c,
    lambda N: [_moves(end), forall([s], N(_at(F, s) - _at(F, t)) <= c * abs(s - t))],
)
def of_a_velocity(N: Norm, p: Proof) -> Theorem:
    (attained, dominated), slow = laws.support(N, p, end, z), p.show(p.hypotheses[-1])
    slope = p.lemma(of_a_linear_form, m, F, end, t, z)
    step = _at(F, s) - _at(F, t)
    rise = [added_up(p, z * step, "eq", [(1, z * _at(F, s)), (-1, z * _at(F, t))]), dominated(step), at(slow, s)]
    bound = kernel.generalize(s, p.algebra(z @ _at(F, s) - z @ _at(F, t) <= c * abs(s - t), *rise))
    return p.algebra(
        p.goal, attained, p.lemma(slope_at_most, lambda s: z @ _at(F, s), t, z @ end, c, using=[slope, bound])
    )


_sizes = abs(covariance(w))


covariance_sums = theorem(
    "covariance sums",
    [n, w],
    equal(_sizes.sum(axis=1), 2 * w * (1 - w)) & equal(_sizes.sum(axis=0), 2 * w * (1 - w)),
    distribution,
    effort=Effort.QUICK,
)


@for_each_norm(
    "covariance at most 1/2", [n, w], lambda N: N(covariance(w)) <= half, lambda _: distribution, Use.ESTIMATE
)
def covariance_is_small(N: Norm, p: Proof) -> Theorem:
    def small(sums: Theorem, sizes: Matrix[Real]) -> Theorem:
        return at_each(p, [n], lambda i: total(sizes[i]) <= half, lambda i: [there(sums, i)])

    both = map(small, kernel.conjuncts(p.lemma(covariance_sums, n, w)), (_sizes, _sizes.T))
    return N.cite(p, below_sums, n, n, covariance(w), half, using=list(both))


covariance_applied = theorem(
    "covariance applied", [n, w, v], equal(covariance(w) @ v, w * (v - w @ v)), effort=Effort.QUICK
)


softmax_is_a_distribution = theorem(
    "softmax is a distribution", [n, x], (softmax(x) >= 0).all() & (total(softmax(x)) == 1), effort=Effort.QUICK
)
_change, _rate = softmax(u) - softmax(v), covariance(softmax(x))


@theorem("softmax mean value", [n, u, v, w], exists([x], w @ _change == w @ (_rate @ (u - v))), effort=Effort.QUICK)
def softmax_mean_value(p: Proof) -> Theorem:
    def weights(time: Real) -> Vec[Real]:
        return softmax(v + time * (u - v))

    def velocity(time: Real) -> Vec[Real]:
        return weights(time) * (u - v - weights(time) @ (u - v))

    place = p.obtain(p.lemma(along_a_segment, n, weights, velocity, softmax(v), softmax(u), w), t)
    p.exhibit(v + t * (u - v))
    each = p.lemma(covariance_applied, n, weights(t), u - v)
    return p.algebra(
        p.goal,
        place,
        added_up(p, w * (covariance(weights(t)) @ (u - v)), "eq", [(1, w * velocity(t))], lambda i: [there(each, i)]),
    )


def _rate_is_small(N: Norm, p: Proof, direction: Vec[Real]) -> Theorem:
    small = N.cite(p, covariance_is_small, n, softmax(x), using=[p.lemma(softmax_is_a_distribution, n, x)])
    image = N.cite(p, laws.operator_bound, n, n, _rate, direction)
    return p.algebra(N(_rate @ direction) <= N(direction) / 2, small, image, laws.signed(N, p, direction))


@for_each_norm("softmax 1/2-Lipschitz", [n, u, v], lambda N: N(_change) <= N(u - v) / 2, use=Use.ESTIMATE)
def softmax_lipschitz(N: Norm, p: Proof) -> Theorem:
    attained, dominated = laws.support(N, p, _change, w)
    place = p.obtain(p.lemma(softmax_mean_value, n, u, v, w), x)
    return p.algebra(p.goal, attained, place, dominated(_rate @ (u - v)), _rate_is_small(N, p, u - v))


@theorem(
    "softmax 1/2-Lipschitz, Frobenius",
    [m, n, A, B],
    frobenius(softmax(A) - softmax(B)) <= frobenius(A - B) / 2,
    use=Use.ESTIMATE,
)
def softmax_of_rows(p: Proof) -> Theorem:
    return row_by_row(
        p, softmax(A) - softmax(B), [(half, A - B)], lambda i: [EUCLIDEAN.cite(p, softmax_lipschitz, n, A[i], B[i])]
    )


theorem(
    "softmax Lipschitz from the maximum norm to ℓ₁",
    [n, u, v],
    MANHATTAN(_change) <= 2 * norm(u - v),
    by=lambda p: p.algebra(p.goal, p.lemma(weights_move, n, u, v), p.lemma(p_norm_at_1, n, _change)),
    use=Use.ESTIMATE,
)


@for_each_norm("softmax at most 1", [n, x], lambda N: N(softmax(x)) <= 1, use=Use.ESTIMATE)
def softmax_is_small(N: Norm, p: Proof) -> Theorem:
    each, mass = kernel.conjuncts(p.lemma(softmax_is_a_distribution, n, x))
    same = added_up(p, abs(softmax(x)), "eq", [(1, softmax(x))], lambda i: [there(each, i)])
    known = [same, mass, p.lemma(p_norm_as_a_sum, n, softmax(x))]
    smaller = p.lemma(falls_with_p, n, softmax(x), 1, p_) if N.exponent else p.lemma(maximum_is_least, n, softmax(x), 1)
    return p.algebra(p.goal, *known, smaller)


rows_have_mass_1 = theorem(
    "softmax of rows, maximum", [m, n, A], MAXIMUM(softmax(A)) <= 1, use=Use.ESTIMATE, effort=Effort.QUICK
)


@theorem("softmax of rows, Frobenius", [m, n, A], frobenius(softmax(A)) <= sqrt(m), use=Use.ESTIMATE)
def rows_are_small(p: Proof) -> Theorem:
    each = at_each(
        p, [m], lambda i: EUCLIDEAN(softmax(A[i])) <= 1, lambda i: [EUCLIDEAN.cite(p, softmax_is_small, n, A[i])]
    )
    return p.lemma(of_bounded_rows, m, n, softmax(A), 1, using=[each])


theorem(
    "softmax of rows, ℓ₂",
    [m, n, A],
    EUCLIDEAN(softmax(A)) <= sqrt(m),
    by=lambda p: p.algebra(p.goal, p.lemma(rows_are_small, m, n, A), p.lemma(below_frobenius, m, n, softmax(A))),
    use=Use.ESTIMATE,
)
theorem(
    "psd softmax covariance",
    [n, x, v],
    quadratic_form(_rate, v) >= 0,
    by=lambda p: p.lemma(of_a_covariance, n, softmax(x), v, using=[p.lemma(softmax_is_a_distribution, n, x)]),
    use=Use.BACKWARD,
)


@theorem("softmax monotone", [n, u, v], _change @ (u - v) >= 0, use=Use.PATTERN, when=[softmax(u), softmax(v)])
def monotone(p: Proof) -> Theorem:
    place = p.obtain(p.lemma(softmax_mean_value, n, u, v, u - v), x)
    square = p.lemma(of_a_covariance, n, softmax(x), u - v, using=[p.lemma(softmax_is_a_distribution, n, x)])
    turned = added_up(p, _change * (u - v), "eq", [(1, (u - v) * _change)])
    return p.algebra(p.goal, place, square, turned, kernel.expand(quadratic_form(_rate, u - v)))


square_completed = theorem(
    "covariance square completed",
    [n, w, u, v],
    (u - 4 * v) @ (covariance(w) @ u) == quadratic_form(covariance(w), u - 2 * v) - 4 * (v @ (covariance(w) @ v)),
    effort=Effort.QUICK,
)


@theorem(
    "softmax co-coercive",
    [n, u, v],
    2 * (_change @ _change) <= _change @ (u - v),
    use=Use.PATTERN,
    when=[softmax(u), softmax(v)],
)
def cocoercive(p: Proof) -> Theorem:
    """Take the mean value theorem at the form d − 4c, for the changes d of the scores and c of the weights."""
    d, J = u - v, _rate
    place = p.obtain(p.lemma(softmax_mean_value, n, u, v, d - 4 * _change), x)
    square = p.lemma(of_a_covariance, n, softmax(x), d - 2 * _change, using=[p.lemma(softmax_is_a_distribution, n, x)])
    completed = p.lemma(square_completed, n, softmax(x), d, _change)
    size = p.lemma(p_norm_squared, n, _change)
    small = p.algebra(
        _change @ (J @ _change) <= _change @ _change / 2,
        p.lemma(hoelder, n, _change, J @ _change, 2, 2),
        _rate_is_small(EUCLIDEAN, p, _change),
        size,
    )
    spread = added_up(p, (d - 4 * _change) * _change, "eq", [(1, _change * d), (-4, _change * _change)])
    return p.algebra(p.goal, place, square, completed, small, spread, size)
