"""Heads that favour one position k. Each mass is exp(sⱼ), or 0 under a mask, and the weight off k is 1 − mₖ/Σm."""

from fractions import Fraction

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    dimension,
    dot,
    every,
    exp,
    implies,
    integer,
    number,
    reals,
    total,
    vector,
    where,
)
from attnproof.spec.language.terms import below
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.exponential import exp_as_a_power, exp_order
from attnproof.verify.library.heads import head_ratio, mean
from attnproof.verify.prover.derived import law, upto
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

n, k = dimension("n"), integer("k")
low, high, gap = reals("a b γ")
m, s, v = (vector(name, n) for name in "msv")
Z = total(m)


def weight_off(masses: Vec[Real], place: Int) -> Real:
    return 1 - masses[place] / total(masses)


def is_behind(mass: Real, score: Real, bound: Real) -> Prop:
    """A position is not seen, or its score is at most the bound."""
    return (mass == 0) | ((mass == exp(score)) & (score <= bound))


def _step(j: Int, *folds: Real) -> list[Theorem]:
    return [kernel.unfold("sum", fold.bare.args[0], j) for fold in folds]


@theorem(
    "head between its values",
    [n, m, v, k, low, high],
    all_of(Z > 0, low <= mean(m, v), mean(m, v) <= high, abs(mean(m, v) - v[k]) <= (high - low) * weight_off(m, k)),
    [below(k, n), m[k] > 0, every(n, lambda j: all_of(m[j] >= 0, low <= v[j], v[j] <= high))],
)
def head_between_its_values(p: Proof) -> Theorem:
    (each,) = p.set_aside(p.hypotheses[-1])

    def others(j: Int) -> Prop:
        mass, weighted = upto(Z, j) - where(k < j, m[k], 0), upto(dot(m, v), j) - where(k < j, m[k] * v[k], 0)
        return all_of(mass >= 0, low * mass <= weighted, weighted <= high * mass)

    def one_more(q: Proof, j: Int) -> list[Theorem]:
        term = q.algebra((low * m[j] <= m[j] * v[j]) & (m[j] * v[j] <= high * m[j]), q.apply(each, j))
        return [q.algebra(q.goal, others(j), term, q.apply(each, j), j >= 0, *_step(j, Z, dot(m, v)))]

    sums, own = p.induct(n, others, one_more), p.apply(each, k)
    positive, rest, away = p.algebra(Z > 0, sums, m[k] > 0, k < n), Z - m[k], mean(m, v) - v[k]
    ratio = p.lemma(head_ratio, n, m, v, using=[positive])
    apart = p.algebra(((low - v[k]) * rest <= away * Z) & (away * Z <= (high - v[k]) * rest), sums, ratio, k < n)
    share = p.algebra(weight_off(m, k) * Z == rest, positive)
    in_range = p.algebra((weight_off(m, k) >= 0) & (weight_off(m, k) <= 1), share, positive, sums, m[k] > 0, k < n)
    scaled = ((low - v[k]) * weight_off(m, k) <= away) & (away <= (high - v[k]) * weight_off(m, k))
    return p.algebra(p.goal, p.algebra(scaled, apart, share, positive), in_range, own, positive)


head_with_a_gap = theorem(
    "head with a gap",
    [n, m, s, k, gap],
    weight_off(m, k) <= (n - 1) / (n - 1 + exp(gap)),
    [below(k, n), m[k] == exp(s[k]), every(n, lambda j: implies(j != k, is_behind(m[j], s[j], s[k] - gap)))],
    effort=Effort.FULL,
)


@theorem("parabola falls", [low, high, gap, k], low <= high - gap * abs(k), [gap > 0, low == high - gap * k**2])
def parabola_falls(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.algebra(abs(k) <= k**2), *p.hypotheses)


@theorem(
    "head with falling scores",
    [n, m, s, k, gap],
    (weight_off(m, k) <= 2 / (1 + exp(gap))) & implies(gap >= 2, weight_off(m, k) < 0.25),
    [below(k, n), gap > 0, m[k] == exp(s[k]), every(n, lambda j: is_behind(m[j], s[j], s[k] - gap * abs(j - k)))],
)
def head_with_falling_scores(p: Proof) -> Theorem:
    """On each side of k, the masses lie below a geometric series. And exp(2) ≥ (1 + 1/32)⁶⁴ > 7."""
    (falling,) = p.set_aside(p.hypotheses[-1])
    E = exp(gap)

    def top(j: Real) -> Real:
        return s[k] - gap * abs(j - k)

    def so_far(j: Int) -> Prop:
        series = where(j <= k, exp(top(j)), (E + 1) * m[k] - exp(top(j - 1)))
        return (upto(Z, j) >= where(k < j, m[k], 0)) & ((E - 1) * upto(Z, j) <= series)

    def one_more(q: Proof, j: Int) -> list[Theorem]:
        laws = p.use(exp_order, s[j], top(j)), law("exp positive", s[j]), law("exp positive", top(j))
        light = q.algebra((m[j] >= 0) & (m[j] <= exp(top(j))), q.apply(falling, j), *laws)
        rises = q.algebra(implies(j < k, exp(top(j + 1)) == exp(top(j)) * E), law("exp of a sum", top(j), gap))
        falls = q.algebra(implies(j > k, exp(top(j - 1)) == exp(top(j)) * E), law("exp of a sum", top(j), gap))
        return [q.show(q.goal, light, rises, falls, steep, so_far(j), j >= 0, *_step(j, Z))]

    steep = p.algebra(E > 1, law("exp above its tangent", gap), gap > 0)
    sums = p.induct(n, so_far, one_more)
    signs = p.algebra(m[k] > 0, m[k] == exp(s[k]), law("exp positive", s[k])), law("exp positive", top(n - 1))
    bound = p.algebra(weight_off(m, k) <= 2 / (1 + E), sums, *signs, steep, k < n)
    small = number(Fraction(1, 32))
    at_two = p.algebra(exp(2) > 7, p.use(exp_as_a_power, 2, small, 64), law("exp above its tangent", small))
    return p.algebra(p.goal, bound, p.algebra(implies(gap >= 2, E > 7), at_two, p.use(exp_order, 2, gap)))
