"""Bends telescope, tents halve, and a second difference shows how far x² is from affine."""

from collections.abc import Iterator

from attnproof.impl.constructions import pieces as built
from attnproof.spec import (
    Claim,
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    every,
    floor,
    implies,
    integer,
    minimum,
    reals,
    relu,
    some,
    total,
    vector,
    where,
)
from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas import pieces as stated
from attnproof.spec.lemmas.gadgets import on
from attnproof.spec.lemmas.pieces import P, a, at, b, ends, eps, knots, m, n, slopes, values, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import law, sides, upto
from attnproof.verify.prover.scripts import Proof

PLACE = 21
CLAIMS = ["feedforward.pieces", "feedforward.square", "limits.pieces", "limits.pieces.tight"]
k, s = integer("k"), vector("s", n)


def _hinges(slope: Vec[Real]) -> Real:
    return total(Vec(n, lambda i: (slope[i] - where(i == 0, 0, slope[i - 1])) * relu(x - knots[i])))


def _line(i: Int) -> Real:
    return values[i] + s[i] * (x - knots[i])


@proves(
    Claim(
        "bends telescope",
        [n, knots, values, s, x, k],
        hypotheses=[
            every(
                n, lambda i: (knots[i] < knots[i + 1]) & (values[i + 1] == values[i] + s[i] * (knots[i + 1] - knots[i]))
            ),
            below(k, n),
            stated.in_piece(k),
        ],
        conclusion=_hinges(s) - s[0] * relu(knots[0] - x) + values[0] == _line(k),
    )
)
def telescope(p: Proof) -> Theorem:
    (joined,) = p.set_aside(p.hypotheses[1])

    def so_far(j: Int) -> Real:
        return upto(_hinges(s), j) - s[0] * relu(knots[0] - x) + values[0]

    def before(j: Int) -> Prop:
        """Up to piece k, each bend that x has passed turns one line into the next."""
        return implies((j == 0) | (knots[j] <= x), so_far(j + 1) == _line(j))

    def after(j: Int) -> Prop:
        return implies(j < n, x <= knots[j]) & (so_far(j) == _line(k))

    reached = p.induct(k, before, lambda step, j: [step.apply(joined, j), step.unfold(upto(_hinges(s), j + 1 + 1))])

    def onwards(j: Int) -> Prop:
        return implies(j >= k + 1, after(j))

    return p.induct(n, onwards, lambda step, j: [step.apply(joined, j)], using=[reached])


def _pieces(p: Proof) -> Theorem:
    (increasing,) = p.set_aside(p.hypotheses[-1])
    layer = Claim(
        "the layer as a sum",
        [n, knots, values, s, x],
        conclusion=at(built.bent_line(knots, values[0], s), x) == _hinges(s) - s[0] * relu(knots[0] - x) + values[0],
    )
    written = p.lemma(layer, n, knots, values, slopes, x, why="Each unit changes the slope at its knot")
    joined = p.each(
        every(
            n,
            lambda i: (knots[i] < knots[i + 1]) & (values[i + 1] == values[i] + slopes[i] * (knots[i + 1] - knots[i])),
        ),
        lambda inner, i: [inner.algebra(inner.goal, inner.apply(increasing, i))],
    )
    p.fix(k)
    return p.algebra(
        p.goal, written, p.lemma(telescope, n, knots, values, slopes, x, k, using=[joined], why="The changes telescope")
    )


def _square(p: Proof) -> Theorem:
    def state(depth: Index) -> Vec[Real]:
        return on(built.square_stack(depth), Vec.of([x, x]))

    def invariant(j: Int) -> Prop:
        g, f = state(j)
        return all_of(
            g >= 0, g <= 1, (f - x * x) * 4**j == g * (1 - g), 2**j > 0, 4**j > 0, implies(x * 2**j <= 1, g == x * 2**j)
        )

    held = p.induct(m, invariant, why="The tent g' of g has g' + g'(1 − g') = 4g(1 − g), so the error is quartered")
    powers = [law("power step", base, m) for base in (2, 4)]
    given = p.show(x >= 0)
    return kernel.conjoin(*(p.algebra(part, held, given, *powers) for part in sides(p.goal)))


start, length, left, middle, right = reals("s h u v w")
bent = Claim(
    "a second difference",
    [start, length, left, middle, right, eps],
    hypotheses=[
        left + right == 2 * middle,
        *(abs(y - t * t) <= eps for y, t in ((left, start), (middle, start + length / 2), (right, start + length))),
    ],
    conclusion=length * length <= 8 * eps,
)


@proves(stated.LIMITS_PIECES)
def few_pieces(p: Proof) -> Theorem:
    (close,) = p.set_aside(p.hypotheses[-1])
    long = p.induct(P, lambda j: some(j, lambda i: ends[i + 1] - ends[i] >= 1 / P) | (ends[j] < j / P), start=1)
    found = p.obtain(
        p.show(some(P, lambda i: ends[i + 1] - ends[i] >= 1 / P), long, why="Some piece has length at least 1/P"), k
    )
    points = [ends[k], ends[k] + 1 / P / 2, ends[k] + 1 / P]
    errors = [p.apply(close, k, t, using=[found]) for t in points]
    curved = p.lemma(
        bent,
        ends[k],
        1 / P,
        *(a[k] * t + b[k] for t in points),
        eps,
        using=errors,
        why="There the second difference of x² is 1/(2P²), and that of the piece is 0",
    )
    return p.algebra(p.goal, curved, p.show(P >= 1))


def _tight(p: Proof) -> Theorem:
    p.fix(x)
    grid = Vec(P + 1, lambda i: i / P)
    lowered = grid.map(lambda t: t * t - 1 / (8 * P * P))
    found = p.obtain(
        p.nested(
            some(P, lambda i: (i <= x * P) & (x * P <= i + 1)),
            lambda inner: inner.exhibit(minimum(floor(x * P), P - 1)),
        ),
        k,
    )
    chord = p.lemma(
        "feedforward.pieces",
        P,
        grid,
        lowered,
        x,
        k,
        using=[found],
        why="The layer is the lowered chord over the interval that holds x",
    )
    value = at(built.pieces_layer(grid, lowered), x)
    t = x * P - k
    error = p.show(value - x * x == (t * (1 - t) - 0.125) / (P * P), chord)
    return p.lemma(small, value - x * x, t, P, using=[error, found], why="A chord exceeds x² by between 0 and 1/(4P²)")


small = Claim(
    "the error of a lowered chord",
    [left, start, P],
    hypotheses=[start >= 0, start <= 1, left == (start * (1 - start) - 0.125) / (P * P)],
    conclusion=abs(left) <= 1 / (8 * P * P),
)


def arguments() -> Iterator[Argument]:
    yield Argument(stated.pieces(built.pieces_layer), _pieces)
    yield Argument(stated.square(built.square_stack), _square)
    yield few_pieces
    yield Argument(stated.tight(built.pieces_layer), _tight)
