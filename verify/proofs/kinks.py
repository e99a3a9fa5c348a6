"""Each unit of a hidden layer has one kink, so that w units make w + 1 pieces."""

from collections.abc import Iterator
from functools import partial

from attnproof.spec import (
    Claim,
    Int,
    Prop,
    Real,
    Vec,
    any_of,
    count,
    exists,
    implies,
    integer,
    maximum,
    minimum,
    reals,
    relu,
    vector,
    where,
)
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.variables import ArrayVariable
from attnproof.spec.lemmas import kinks as stated
from attnproof.spec.lemmas.kinks import biases, gains, has_pieces, offset, w, weights
from attnproof.spec.lemmas.pieces import at, eps, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs.pieces import bent, length, start, three_points
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import sides, upto
from attnproof.verify.prover.scripts import Proof

PLACE = 22
CLAIMS = ["limits.pieces.count", "limits.pieces.width"]


def _units(t: Real) -> Real:
    return weights @ gains.zip(biases, lambda gain, bias: relu(gain * t + bias))


def _kinks(t: Real) -> Real:
    """How many units have their kink before t."""
    return count(gains.zip(biases, lambda gain, bias: -bias / gain < t))


gain, bias = reals("a b")
straight = Claim(
    "a unit is affine off its kink",
    [gain, bias, start, length],
    conclusion=any_of(
        length <= 0,
        (start <= -bias / gain) & (-bias / gain < start + length),
        relu(gain * start + bias) + relu(gain * (start + length) + bias)
        == 2 * relu(gain * (start + length / 2) + bias),
    ),
)
as_a_sum = Claim(
    "a layer as a sum", [w, gains, biases, weights, offset, x], conclusion=at(stated.shallow, x) == _units(x) + offset
)


def _kink_or_affine(j: Index) -> Prop:
    u, v, z = (upto(_units(t), j) for t in three_points(start, length))
    gained = upto(_kinks(start + length), j) - upto(_kinks(start), j)
    return (gained >= 1) | ((gained == 0) & (u + z == 2 * v))


@proves(
    Claim(
        "a layer is affine off its kinks",
        [w, gains, biases, weights, start, length],
        hypotheses=[length > 0],
        conclusion=_kink_or_affine(w),
    )
)
def kink_or_affine(p: Proof) -> Theorem:
    return p.induct(w, _kink_or_affine, lambda step, i: [step.lemma(straight, gains[i], biases[i], start, length)])


@proves(stated.LIMITS_WIDTH)
def narrow(p: Proof) -> Theorem:
    (close,) = p.set_aside(p.hypotheses[-1])
    h, bound = 1 / (w + 1), p.goal
    between = Claim(
        "a count lies between 0 and the length", [w, gains, biases, x], conclusion=(_kinks(x) >= 0) & (_kinks(x) <= w)
    )

    def cell(inner: Proof, i: Int) -> list[Theorem]:
        points = three_points(i * h, h)
        sums = [_units(t) + offset for t in points]
        errors = [
            inner.algebra(
                abs(y - t * t) <= eps,
                inner.apply(close, t),
                inner.lemma(as_a_sum, w, gains, biases, weights, offset, t),
            )
            for t, y in zip(points, sums, strict=True)
        ]

        def affine(step: Proof) -> Theorem:
            step.suppose()
            return step.algebra(bound, step.lemma(bent, i * h, h, *sums, eps, using=errors), step.show(w >= 1))

        return [
            inner.nested(implies(sums[0] + sums[2] == 2 * sums[1], bound), affine),
            inner.lemma(kink_or_affine, w, gains, biases, weights, i * h, h),
            inner.show(_kinks((i + 1) * h) == _kinks(i * h + h)),
        ]

    counted = p.induct(
        w + 1,
        lambda i: bound | (_kinks(i * h) >= i),
        cell,
        using=[p.lemma(between, w, gains, biases, as_int(0) * h)],
        why="Of w + 1 equal intervals, each holds a kink or has a second difference that gives the bound",
    )
    return p.algebra(bound, counted, p.lemma(between, w, gains, biases, (w + 1) * h), why="There are only w kinks")


k = integer("k")


def _lines(j: Index) -> list[ArrayVariable[Real]]:
    """Names for j cuts, and for the slopes and intercepts of j + 1 pieces."""
    return [vector("t", j), vector("p", j + 1), vector("q", j + 1)]


def _in_pieces(j: Int) -> Prop:
    """The first j units make j + 1 pieces."""
    m = integer("m")
    return substitute(exists(_lines(m), has_pieces(upto(_units(x), m) + offset, *_lines(m))), {m: j})


def _one_more_unit(j: Int, p: Proof) -> Theorem:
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

    def piece(inner: Proof) -> Theorem:
        inner.fix(k, x)
        before = inner.apply(affine, where(is_left(k), k, k - 1), x, using=[in_order])
        side = inner.show(implies(is_left(k), x <= kink) & implies(~is_left(k), x >= kink), in_order)
        unit = inner.algebra(relu(a * x + b) == where(is_on(k), a * x + b, 0), side)
        added = inner.show(upto(_units(x), j + 1) == upto(_units(x), j) + weights[j] * relu(a * x + b))
        return inner.algebra(inner.goal, before, unit, added)

    p.exhibit(
        Vec(j + 1, cut), Vec(j + 2, partial(coefficient, slopes, a)), Vec(j + 2, partial(coefficient, intercepts, b))
    )
    ordered, pieces = sides(p.goal)
    return kernel.conjoin(p.show(ordered, in_order), p.nested(pieces, piece))


@proves(stated.LIMITS_COUNT)
def few_pieces(p: Proof) -> Theorem:
    constant = p.nested(_in_pieces(as_int(0)), lambda inner: inner.exhibit(*(Vec.repeat(w, t) for t in (0, 0, offset))))
    found = p.induct(
        w,
        _in_pieces,
        lambda step, j: [step.nested(_in_pieces(j + 1), partial(_one_more_unit, j))],
        using=[constant],
        why="The kink of each unit cuts one piece in two",
    )
    in_order, affine = kernel.conjuncts(p.obtain(found, *stated.lines))
    p.exhibit(*stated.lines)

    def piece(inner: Proof) -> Theorem:
        inner.fix(k, x)
        written = inner.lemma(as_a_sum, w, gains, biases, weights, offset, x)
        return inner.algebra(inner.goal, inner.apply(affine, k, x), written)

    return kernel.conjoin(in_order, p.nested(sides(p.goal)[1], piece))


def arguments() -> Iterator[Argument]:
    yield from (few_pieces, narrow)
