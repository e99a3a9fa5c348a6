"""Each unit of a hidden layer has one kink, so that w units make w + 1 pieces."""

from collections.abc import Iterator
from functools import partial

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    any_of,
    every,
    exists,
    implies,
    integer,
    maximum,
    minimum,
    relu,
    vector,
    where,
)
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.variables import ArrayVariable
from attnproof.spec.lemmas import kinks as stated
from attnproof.spec.lemmas.kinks import biases, gains, has_pieces, offset, w, weights
from attnproof.spec.lemmas.pieces import eps, fits, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover import derived
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import upto
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part

PLACE = 22
CLAIMS = ["limits.pieces.count", "limits.pieces.width"]


def _units(t: Real) -> Real:
    return weights @ gains.zip(biases, lambda gain, bias: relu(gain * t + bias))


k = integer("k")


def _lines(j: Index) -> list[ArrayVariable[Real]]:
    """Names for j cuts, and for the slopes and intercepts of j + 1 pieces."""
    return [vector("t", j), vector("p", j + 1), vector("q", j + 1)]


def _in_pieces(j: Int) -> Prop:
    """The first j units make j + 1 pieces."""
    m = integer("m")
    return substitute(exists(_lines(m), has_pieces(upto(_units(x), m) + offset, *_lines(m))), {m: j})


def _one_more_unit(p: Proof, j: Int) -> Theorem:
    """Insert the unit's kink among the cuts. The pieces to its right move up by one place."""
    cuts, slopes, intercepts = _lines(j)
    (known,) = p.set_aside(_in_pieces(j))
    in_order, affine = kernel.conjuncts(p.obtain(known, cuts, slopes, intercepts))
    a, b = gains[j], biases[j]
    kink = -b / a

    def cut(i: Index) -> Real:
        lowered = where(i == j, kink, minimum(cuts[i], kink))
        return where(i == 0, lowered, maximum(cuts[i - 1], lowered))

    def is_left(i: Index) -> Prop:
        return any_of(i == 0, (i <= j) & (cuts[i - 1] <= kink))

    def is_on(i: Index) -> Prop:
        return any_of((a == 0) & (b > 0), is_left(i) & (a < 0), ~is_left(i) & (a > 0))

    def coefficient(old: Vec[Real], own: Real, i: Index) -> Real:
        return where(is_left(i), old[i], old[i - 1]) + where(is_on(i), weights[j] * own, 0)

    p.exhibit(
        Vec(j + 1, cut), Vec(j + 2, partial(coefficient, slopes, a)), Vec(j + 2, partial(coefficient, intercepts, b))
    )
    last_part(p, in_order)
    p.fix(k, x)
    before = p.apply(affine, where(is_left(k), k, k - 1), x, using=[in_order])
    side = p.show(implies(is_left(k), x <= kink) & implies(~is_left(k), x >= kink), in_order)
    unit = p.algebra(relu(a * x + b) == where(is_on(k), a * x + b, 0), side)
    added = p.show(upto(_units(x), j + 1) == upto(_units(x), j) + weights[j] * relu(a * x + b))
    return p.algebra(p.goal, before, unit, added)


@proves(stated.LIMITS_COUNT)
def few_pieces(p: Proof) -> Theorem:
    constant = p.nested(_in_pieces(as_int(0)), lambda inner: inner.exhibit(*(Vec.repeat(w, t) for t in (0, 0, offset))))
    found = p.induct(w, _in_pieces, _one_more_unit, using=[constant], why="The kink of each unit cuts one piece in two")
    in_order, affine = kernel.conjuncts(p.obtain(found, *stated.lines))
    p.exhibit(*stated.lines)
    last_part(p, in_order)
    p.fix(k, x)
    return p.show(p.goal, p.apply(affine, k, x))


@proves(stated.LIMITS_WIDTH)
def narrow(p: Proof) -> Theorem:
    """A piece that lies outside [0, 1] shrinks to a point, where a constant fits."""
    (close,), (cuts, slopes, intercepts) = p.set_aside(p.hypotheses[-1]), stated.lines
    found = p.lemma(few_pieces, w, gains, biases, weights, offset, why="The layer has at most w + 1 pieces")
    affine = kernel.conjuncts(p.obtain(found, *stated.lines))[1]
    ends = Vec(w + 2, lambda i: where(i == 0, 0, where(i > w, 1, minimum(maximum(cuts[i - 1], 0), 1))))
    a = Vec(w + 1, lambda i: where(ends[i] < ends[i + 1], slopes[i], 0))
    b = Vec(w + 1, lambda i: where(ends[i] < ends[i + 1], intercepts[i], ends[i] * ends[i]))

    def piece(q: Proof) -> Theorem:
        q.fix(k, x)
        known = derived.at(q.apply(affine, k), x), derived.at(close, x), q.apply(close, 0)
        return q.algebra(q.goal, known, k <= w, ends[k] <= x, x <= ends[k + 1])

    each = p.nested(every(w + 1, lambda i: fits(a[i] * x + b[i], ends[i], ends[i + 1])), piece)
    return p.lemma("limits.pieces", w + 1, ends, a, b, eps, using=each, why="So many pieces cannot err by less")


def arguments() -> Iterator[Argument]:
    yield from (few_pieces, narrow)
