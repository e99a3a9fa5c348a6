"""The bounds on softmax. Each comes from an inequality between terms, added up."""

from collections.abc import Iterator

from attnproof.spec import Int, Vec, all_of, every, exp, greatest, log, norm1, number, softmax, tanh, total, where
from attnproof.spec.lemmas import softmax_bounds as stated
from attnproof.spec.lemmas.softmax_bounds import Z1, Z2, M, beta, delta, gamma, k, m, n, s, t, u, v
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.head_weights import head_with_falling_scores
from attnproof.verify.library.hyperbolic import tanh_below_its_argument
from attnproof.verify.library.means import mean_in_the_hull
from attnproof.verify.library.softmax import logsumexp_near_greatest, softmax_as_a_ratio, softmax_weights
from attnproof.verify.library.sums import sum_at_most, sum_equal
from attnproof.verify.library.weights import masses_order, mean_between_values, weights_with_close_ratios
from attnproof.verify.prover.arguments import Argument, in_parts, proves
from attnproof.verify.prover.derived import law, sides
from attnproof.verify.prover.scripts import Proof

PLACE = 30
CLAIMS = [
    "softmax.hull",
    "softmax.tieless",
    "softmax.hardmax",
    "softmax.merge",
    "softmax.max",
    "softmax.lipschitz",
    "softmax.lipschitz.tight",
]
weights, Z = softmax(s), total(s.map(exp))


@proves(stated.HULL)
def hull(p: Proof) -> None:
    mean = sides(p.goal)[-1]
    known = p.lemma(softmax_weights, n, s, why="Each exp(sⱼ) is positive, and the divisor is their sum")
    p.lemma(mean_in_the_hull, n, weights, v, using=[known], why="Bound each value, and add up")

    def uniform(q: Proof) -> Theorem:
        q.suppose()
        return q.lemma(softmax_as_a_ratio, n, s, v, Vec.repeat(n, number(1)), exp(s[0]))

    p.nested(mean, uniform, why="With equal scores each weight is 1/n")


@proves(stated.TIELESS, example={"n": 1, "s": [0], "k": 0, "γ": 2})
def tieless(p: Proof) -> Theorem:
    why = "On each side of k, the masses lie below a geometric series"
    bound = p.lemma(head_with_falling_scores, n, s.map(exp), s, k, gamma, why=why)
    return p.algebra(p.goal, bound)


@proves(stated.HARDMAX, example={"n": 1, "m": 1, "s": [0], "M": 0, "γ": 1})
def hardmax(p: Proof) -> Theorem:
    peak, gap, is_top = exp(M), exp(-gamma), s.map(lambda score: where(score == M, 1, 0))
    bound, loose, attained = sides(p.goal)
    most = is_top.map(lambda b: peak * (b + (1 - b) * gap))
    upper = p.show(peak * (m + u) >= Z, sum_at_most(p, s.map(exp), most), why="Z is at most exp(M)·(m + u)")
    lower = p.show(peak * m <= Z, sum_at_most(p, peak * is_top, s.map(exp)))
    signs = p.show(all_of(m >= 1, m <= n, peak > 0, gap > 0))

    def apart(q: Proof, j: Int) -> list[Theorem]:
        return [q.algebra(q.goal, lower, signs, law("exp positive", s[j]))]

    errors = weights + (1 / m - 2 * peak / Z) * is_top
    added = sum_equal(p, (weights - stated.hard).map(abs), errors, apart)
    distance = p.show(
        norm1(weights - stated.hard) == 2 - 2 * m * peak / Z,
        added,
        why="The distance is twice the weight off the greatest scores",
    )

    def exactly(q: Proof) -> Theorem:
        q.suppose()
        return q.algebra(q.goal, q.show(peak * (m + u) <= Z, sum_at_most(q, most, s.map(exp))), upper, distance, signs)

    parts = p.algebra(bound, distance, upper, signs), p.algebra(loose, signs), p.nested(attained, exactly)
    return p.show(p.goal, *parts)


@proves(stated.MERGE, example={"n": 2, "s": [0, 0], "v": [0, 1], "b": [True, False]})
def merge(p: Proof) -> Theorem:
    equation = sides(p.goal)[0]
    signs = p.show((Z1 > 0) & (Z2 > 0))
    hulls = [p.lemma(mean_between_values, n, mass, v, using=[signs]) for mass in stated.masses]
    both = stated.masses[0] + stated.masses[1]
    ratio = p.lemma(softmax_as_a_ratio, n, s, v, both, 1)
    sums = p.show((total(both) == Z1 + Z2) & (both @ v == stated.masses[0] @ v + stated.masses[1] @ v))
    split = p.algebra(equation, ratio, sums, signs, why="Split the sums")
    return p.algebra(p.goal, split, signs, *hulls, why="A − A₁ = (A₂ − A₁)·Z₂/(Z₁ + Z₂), and both are means of values")


@proves(stated.MAX)
def maximum(p: Proof) -> Theorem:
    scaled, top = beta * s, greatest(s)
    shares, normaliser = softmax(scaled), total(scaled.map(exp))
    L, positive = log(normaliser), p.show((normaliser > 0) & (beta > 0))

    def tangent(q: Proof, j: Int) -> list[Theorem]:
        x = L - log(n) - scaled[j]
        inverse = q.show((shares[j] > 0) & (shares[j] * exp(x) == 1 / n), positive)
        return [q.algebra(q.goal, inverse, law("exp above its tangent", x))]

    terms = shares.zip(scaled, lambda share, score: share * (L - log(n) - score))
    added = sum_at_most(p, terms, shares.map(lambda share: 1 / n - share), tangent)
    entropy = p.show(L - log(n) <= beta * stated.soft, added, why="The entropy of the weights is at most ln n")
    mean = p.lemma("softmax.hull", n, scaled, s, why="A mean is at most the maximum")
    between = p.lemma(logsumexp_near_greatest, n, scaled, why="The sum lies between its greatest term and n times that")
    return p.algebra(p.goal, entropy, mean, between, positive, p.show(greatest(scaled) == beta * top))


@proves(stated.LIPSCHITZ)
def lipschitz(p: Proof) -> Theorem:
    ratios, *bounds = sides(p.goal)
    E, W, other = exp(delta), total(t.map(exp)), softmax(t)
    apart = p.show((delta >= 0) & every(n, lambda j: abs(s[j] - t[j]) <= delta))
    p.set_aside(p.hypotheses[-1])
    signs = p.show(all_of(Z > 0, W > 0, delta >= 0, E >= 1), apart)
    forth, back = (p.lemma(masses_order, n, x, y, delta, using=[apart]) for x, y in ((s, t), (t, s)))
    square = p.show((exp(2 * delta) == E * E) & (exp(-2 * delta) * E * E == 1))

    def each(q: Proof, j: Int) -> list[Theorem]:
        return [q.show(q.goal, forth, back, signs, square, law("exp positive", s[j]))]

    lowest = Z / (E * W)
    within = every(n, lambda j: (lowest * weights[j] <= other[j]) & (other[j] <= lowest * E * E * weights[j]))
    known: tuple[Theorem, ...] = p.each(within, each, why="The ratios qⱼ/pⱼ lie in some interval [a, a·exp(2δ)]"), signs
    known += tuple(p.lemma(softmax_weights, n, x) for x in (s, t))
    distance = p.lemma(weights_with_close_ratios, n, weights, other, lowest, E, using=known)
    form = p.show(tanh(delta / 2) == (E - 1) / (E + 1))
    linear = p.lemma(tanh_below_its_argument, delta / 2, using=[signs])
    return p.show(p.goal, p.each(ratios, each), p.algebra(all_of(*bounds), distance, form, linear, signs))


def arguments() -> Iterator[Argument]:
    yield from (hull, tieless, hardmax, merge, maximum, lipschitz)
    yield in_parts(stated.LIPSCHITZ_TIGHT, "Each score moves by δ", "The two weights change places")
