"""How a weighted mean depends on its weights."""

from attnproof.spec import (
    Int,
    Vec,
    all_of,
    dimension,
    every,
    exp,
    greatest,
    implies,
    integer,
    least,
    norm1,
    reals,
    softmax,
    total,
    vector,
    where,
)
from attnproof.spec.language.terms import below
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.softmax import softmax_weights
from attnproof.verify.library.sums import sum_at_most, sum_equal, sum_triangle
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

n, k = dimension("n"), integer("k")
a, c, D, E = reals("a c D E")
w, r, s, t, u, v = (vector(name, n) for name in "wrstuv")
mean = w @ v / total(w)


mean_between_values = theorem(
    "attended between the values",
    [n, w, v],
    (least(v) <= mean) & (mean <= greatest(v)),
    [every(n, lambda j: w[j] >= 0), total(w) > 0],
    effort=Effort.FULL,
)


masses_order = theorem(
    "attended masses",
    [n, s, t, c],
    every(n, lambda j: exp(s[j]) <= exp(c) * exp(t[j])) & (total(s.map(exp)) <= exp(c) * total(t.map(exp))),
    [every(n, lambda j: s[j] <= c + t[j])],
    effort=Effort.FULL,
)


@theorem(
    "attended with close ratios",
    [n, w, r, a, E],
    norm1(w - r) <= 2 * (E - 1) / (E + 1),
    [
        all_of(a > 0, E >= 1, total(w) == 1, total(r) == 1),
        every(n, lambda j: all_of(w[j] >= 0, a * w[j] <= r[j], r[j] <= a * E * E * w[j])),
    ],
    effort=Effort.QUICK,
)
def weights_with_close_ratios(p: Proof) -> Theorem:
    """The distance is 2(R − W), where W and R are the two weights of the set on which r is the greater."""
    given, each = p.set_aside(all_of(*p.hypotheses[-5:-1]), p.hypotheses[-1])
    x, y = (w.zip(r, lambda s, t: where(s < t, s, 0)), w.zip(r, lambda s, t: where(s < t, t, 0)))
    W, R = total(x), total(y)

    def at(q: Proof, j: Int) -> list[Theorem]:
        return [q.apply(each, j)]

    distance = p.show(
        norm1(w - r) == 2 * (R - W) + total(w) - total(r), sum_equal(p, (w - r).map(abs), 2 * (y - x) + w - r)
    )
    inside = p.show((W >= 0) & (a * E * E * W >= R), sum_at_most(p, 0 * x, x, at), sum_at_most(p, y, a * E * E * x, at))
    outside = p.show(
        (total(w) >= W) & (a * (total(w) - W) <= total(r) - R),
        sum_at_most(p, x, w, at),
        sum_at_most(p, a * (w - x), r - y, at),
    )
    D = 1 + (E * E - 1) * W
    odds = p.algebra(
        (E + 1) * R * D <= (E + 1) * E * E * W, p.algebra(R * D <= E * E * W, inside, outside, given), given
    )
    square = p.algebra((E + 1) * E * E * W <= ((E + 1) * W + E - 1) * D, given)  # by (E − 1)((E + 1)W − 1)²
    scaled = p.algebra((E + 1) * (R - W) * D <= (E - 1) * D, odds, square)
    return p.algebra(
        p.goal, distance, p.algebra((E + 1) * (R - W) <= E - 1, scaled, p.algebra(D > 0, inside, given)), given
    )


in_range = every(n, lambda j: (a <= v[j]) & (v[j] <= a + D))


@theorem(
    "attended with other weights",
    [n, w, r, v, a, D],
    2 * abs(w @ v - r @ v) <= D * norm1(w - r),
    [total(w) == 1, total(r) == 1, in_range],
    effort=Effort.QUICK,
)
def mean_with_other_weights(p: Proof) -> Theorem:
    """Measure the values from the middle of their range."""
    terms = (w - r).zip(v, lambda x, y: x * (2 * y - 2 * a - D))
    bounded = sum_at_most(p, terms.map(abs), D * (w - r).map(abs))
    left = p.show(total(terms) == 2 * (w @ v - r @ v) - (2 * a + D) * (total(w) - total(r)))
    right = p.show(total(D * (w - r).map(abs)) == D * norm1(w - r))
    return p.algebra(p.goal, p.lemma(sum_triangle, n, terms), bounded, left, right, p.show(total(w) == total(r)))


mean_with_other_values = theorem(
    "attended with other values",
    [n, s, u, v, c],
    softmax(s) @ u <= softmax(s) @ v + c,
    [every(n, lambda j: u[j] <= v[j] + c)],
    effort=Effort.FULL,
)


@theorem(
    "attended with one token changed",
    [n, w, r, u, v, k, E, a, D, c],
    w @ u - r @ v <= D * c,
    [
        all_of(below(k, n), total(w) == 1, total(r) == 1, w[k] <= c, r[k] <= c),
        every(n, lambda j: all_of(w[j] >= 0, r[j] >= 0, a <= u[j], u[j] <= a + D, a <= v[j], v[j] <= a + D)),
        every(n, lambda j: implies(j != k, (w[j] == E * r[j]) & (u[j] == v[j]))),
    ],
    effort=Effort.QUICK,
)
def mean_with_one_token_changed(p: Proof) -> Theorem:
    """The other weights all rise or all fall. If they rise, they gain just what the token k loses."""
    ranges, others = p.set_aside(*p.hypotheses[-2:])
    gained = where(E > 1, D, 0)
    terms = w.zip(u, lambda x, y: x * (y - a)) - r.zip(v, lambda x, y: x * (y - a))
    bounds = gained * (w - r) + Vec(n, lambda j: where(j == k, D * c, 0))

    def term(q: Proof, j: Int) -> list[Theorem]:
        return [q.apply(ranges, j), q.show(implies(j != k, (w[j] == E * r[j]) & (u[j] == v[j])), others)]

    added = sum_at_most(p, terms, bounds, term)
    left = p.show(total(terms) == w @ u - r @ v - a * (total(w) - total(r)))
    right = p.show(total(bounds) == gained * (total(w) - total(r)) + D * c)
    return p.algebra(p.goal, added, left, right, p.show(total(w) == total(r)))


@theorem(
    "attended near one value",
    [n, s, v, k],
    abs(softmax(s) @ v - v[k]) <= 1 - softmax(s)[k],
    [below(k, n), every(n, lambda j: abs(v[j] - v[k]) <= 1)],
    effort=Effort.QUICK,
)
def mean_near_one_value(p: Proof) -> Theorem:
    shares, known = softmax(s), p.lemma(softmax_weights, n, s)
    terms, off = shares.zip(v, lambda x, y: x * (y - v[k])), Vec(n, lambda j: where(j == k, 0, shares[j]))
    sums = p.show((total(terms) == shares @ v - v[k] * total(shares)) & (total(off) == total(shares) - shares[k]))
    return p.algebra(p.goal, sums, known, p.lemma(sum_triangle, n, terms), sum_at_most(p, terms.map(abs), off))


@theorem(
    "attended within a bound",
    [n, s, v, c],
    abs(softmax(s) @ v) <= c,
    [every(n, lambda j: abs(v[j]) <= c)],
    effort=Effort.QUICK,
)
def mean_within_a_bound(p: Proof) -> Theorem:
    sides = [p.lemma(mean_with_other_values, n, s, *way, c) for way in ((v, 0 * v), (0 * v, v))]
    return p.algebra(p.goal, *sides, p.show(softmax(s) @ (0 * v) == 0))
