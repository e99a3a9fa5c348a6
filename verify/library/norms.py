"""Norms and inner products: the inequalities of Cauchy and Schwarz, of Hölder, and of the triangle."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from attnproof.spec import (
    dimension,
    distance,
    dot,
    every,
    forall,
    integer,
    norm,
    norm1,
    norm2,
    number,
    real,
    total,
    vector,
)
from attnproof.spec.language.binders import bind, fresh_index
from attnproof.spec.language.terms import Term, all_of
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.monomials import factors_of, product_of
from attnproof.verify.library.sums import sum_of_nonnegatives
from attnproof.verify.prover.derived import entry
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

m, n = integer("m"), dimension("n")
a, b, r = vector("a", m), vector("b", m), vector("r", m)
u, v, w = vector("u", n), vector("v", n), vector("w", n)


def _sums_of_squares(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Two sums, or one and Σ1, whose entries multiply to a square."""
    i, has_abs = fresh_index(), any(t.op == "abs" for t in terms)
    for length in dict.fromkeys(t.args[1] for t in terms if t.op == "sum"):
        bodies = [number(1), *dict.fromkeys(entry(t, i) for t in terms if t.op == "sum" and t.args[1] is length)]
        for first, second in combinations(bodies, 2):
            powers = factors_of(first * second)
            if all(k % 2 == 0 or not i.free <= t.free for t, k in powers.items()) and all(
                i.free <= t.free for t in powers
            ):
                root = product_of({t: k // 2 for t, k in powers.items()})
                for middle in [root, abs(root)] if has_abs else [root]:
                    yield [length, *(bind("lam", i, body) for body in (first, second, middle))]


@theorem(
    "norm Cauchy-Schwarz, weighted",
    [m, a, b, r],
    all_of(total(r) ** 2 <= total(a) * total(b), total(a) >= 0, total(b) >= 0),
    [every(m, lambda i: all_of(a[i] >= 0, b[i] >= 0, r[i] ** 2 <= a[i] * b[i]))],
    effort=Effort.QUICK,
    when=[total(r)],
    guess=_sums_of_squares,
    use=Use.PATTERN,
)
def cauchy_schwarz_weighted(p: Proof) -> Theorem:
    """The quadratic Σ(aᵢx² − 2rᵢx + bᵢ) is never negative, so it has at most one root."""
    A, B, R, x = total(a), total(b), total(r), real("x")

    def never_negative(inner: Proof) -> Theorem:
        inner.fix(x)
        terms = a * x**2 - r * (2 * x) + b
        return inner.lemma(sum_of_nonnegatives, m, terms)

    quadratic = p.nested(forall([x], A * x**2 - 2 * R * x + B >= 0), never_negative)
    return p.show(p.goal, p.apply(quadratic, R / A), p.apply(quadratic, (B + 1) / R))


@theorem("norm Cauchy-Schwarz", [n, u, v], dot(u, v) ** 2 <= dot(u, u) * dot(v, v))
def cauchy_schwarz(p: Proof) -> Theorem:
    return p.lemma(cauchy_schwarz_weighted, n, *(s.zip(t, lambda x, y: x * y) for s, t in ((u, u), (v, v), (u, v))))


@theorem(
    "norm triangle, Euclidean",
    [n, u, v],
    norm2(u + v) <= norm2(u) + norm2(v),
    effort=Effort.FULL,
    when=[norm2(u), norm2(v)],
    use=Use.PATTERN,
)
def norm2_triangle(p: Proof) -> Theorem:
    return p.lemma(cauchy_schwarz, n, u, v)


@theorem(
    "norm of a difference",
    [n, u, v],
    norm2(u - v) <= norm2(u) + norm2(v),
    effort=Effort.QUICK,
    when=[norm2(u), norm2(v)],
    use=Use.PATTERN,
)
def norm2_of_a_difference(p: Proof) -> Theorem:
    return p.lemma(norm2_triangle, n, u, -v)


norm1_triangle = theorem("norm triangle, ℓ₁", [n, u, v], norm1(u + v) <= norm1(u) + norm1(v), effort=Effort.FULL)
norm_triangle = theorem("norm triangle, maximum", [n, u, v], norm(u + v) <= norm(u) + norm(v), effort=Effort.FULL)
distance_triangle = theorem(
    "norm distances add", [n, u, v, w], distance(u, w) <= distance(u, v) + distance(v, w), effort=Effort.FULL
)
hoelder = theorem("norm Hölder", [n, u, v], abs(dot(u, v)) <= norm(u) * norm1(v), effort=Effort.FULL)
norm_order = theorem("norm order", [n, v], (norm(v) <= norm2(v)) & (norm2(v) <= norm1(v)), effort=Effort.FULL)
