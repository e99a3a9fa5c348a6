"""Combs: means of ReLUs whose arguments are in arithmetic progression. They count, and they square."""

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    definition,
    dimension,
    every,
    implies,
    integer,
    minimum,
    reals,
    relu,
    total,
    vector,
    where,
)
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import Number, number
from attnproof.verify import library  # noqa: F401  a proof may use only what is declared before it
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

n, length, start = dimension("n"), integer("L"), integer("s")
u, v, z, h = reals("u v z h")


def teeth(first: Real, step: Real, count: Index) -> Real:
    return total(Vec(count, lambda k: relu(first + k * step)))


@definition("comb")
def _comb(first: Real, step: Real, count: Int) -> Real:
    return teeth(first, step, count) / count


def comb(first: Real, step: Number, count: Int) -> Real:
    """The mean of relu(first + k·step) over k < count. It is one definition, even where the step is an integer."""
    return substitute(_comb(u, v, n), {u: first.bare, v: number(step).bare, n: count})


comb_without_a_step = theorem("comb without a step", [n, u], comb(u, 0, n) == relu(u), effort=Effort.QUICK)


@theorem(
    "comb that counts",
    [n, u, v, z],
    all_of(z <= n * (comb(u, v, n) - comb(u - 1, v, n)), n * (comb(u, v, n) - comb(u - 1, v, n)) <= minimum(z + 1, n)),
    [all_of(v <= -1, u == -v * z, z >= 0, z <= n)],
    effort=Effort.QUICK,
)
def comb_that_counts(p: Proof) -> Theorem:
    """Tooth k adds 1 if k ≤ z − 1, nothing if k ≥ z, and at least z − k between."""

    def so_far(k: Int) -> Prop:
        steps = teeth(u, v, k) - teeth(u - 1, v, k)
        return (minimum(z, k) <= steps) & (steps <= minimum(z + 1, k))

    return p.algebra(p.goal, p.induct(n, so_far), z <= n)


@theorem(
    "comb that squares",
    [n, z, h],
    all_of(z * z - h * h / 4 <= 2 * n * h * comb(z - h / 2, -h, n), 2 * n * h * comb(z - h / 2, -h, n) <= z * z),
    [all_of(h > 0, z >= 0, z <= n * h)],
)
def comb_that_squares(p: Proof) -> Theorem:
    """It is the greatest of the tangents of z² at 0, h, 2h, …."""

    def so_far(k: Int) -> Prop:
        top = 2 * h * teeth(z - h / 2, -h, k)
        close = (z * z - h * h / 4 <= top) & (top <= z * z)
        return implies(z >= k * h, top == 2 * k * h * z - k * h * k * h) & implies(z <= k * h, close)

    return p.algebra(p.goal, p.induct(n, so_far), p.show(all_of(*p.hypotheses)))


long, short = vector("v", length), vector("w", n)


comb_in_a_window = theorem(
    "comb in a window",
    [length, n, start, long, short],
    total(long) == total(short),
    [
        start >= 0,
        start + n <= length,
        every(length, lambda i: long[i] == where((start <= i) & (i < start + n), short[i - start], 0)),
    ],
    effort=Effort.QUICK,
)
