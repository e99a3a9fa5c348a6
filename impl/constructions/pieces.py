"""Piecewise affine functions as feed-forward layers: any one in a single layer, and the square by depth."""

from itertools import pairwise
from typing import cast

from attnproof.impl.constructions.gadgets import is_known_to_be
from attnproof.spec.errors import InputError
from attnproof.spec.language.indices import Index, minus
from attnproof.spec.language.terms import Real, number
from attnproof.spec.language.vectors import Vec, choose, tabulated
from attnproof.spec.transformer.attention import Affine
from attnproof.spec.transformer.constants import as_vec
from attnproof.spec.transformer.layers import FeedForward, Layer, Stack


def pieces_layer(knots: Vec[Real], values: Vec[Real]) -> FeedForward:
    """The interpolant of these values at increasing knots, continued at both ends, with a unit for each knot.

    >>> tent = pieces_layer([0, 1, 3], [0, 2, 0])
    >>> [float(row[0]) for row in tent([[-1], [0.5], [2]], Floats())]
    [-2.0, 1.0, 1.0]
    """
    x, y = (cast("Vec[Real]", as_vec(v)) for v in (knots, values))
    n = minus(x.zip(y, lambda *_: 0).length, 1)
    if isinstance(n, int) and (n < 1 or any(is_known_to_be(t, "le", s) for s, t in pairwise(x))):
        raise InputError("the knots must increase, and there must be at least two")
    return bent_line(x, y[0], tabulated(n, lambda k: (y[k + 1] - y[k]) / (x[k + 1] - x[k])))


def bent_line(x: Vec[Real], start: Real, slopes: Vec[Real]) -> FeedForward:
    """`start` at the first knot, with these slopes between the knots x. The last unit continues it to the left."""
    n = slopes.length
    bends = tabulated(n, lambda k: slopes[k] - choose(k == 0, lambda: number(0), lambda: slopes[k - 1]))
    one = Vec.of([number(1)])
    return FeedForward(
        Affine(Vec.repeat(n, one).append(-one), (-x.without_last()).append(x[0])),
        Affine(Vec.of([bends.append(-slopes[0])]), Vec.of([start])),
    )


def square_stack(depth: Index) -> Stack:
    """(x, x) ↦ (a sawtooth, about x²) on [0, 1]. Each layer has two units, and quarters the error.

    Layer k replaces the first slot g by the tent 2·relu(g) − 4·relu(g − 1/2), and takes tent/4ᵏ⁺¹ off the second.

    >>> float(square_stack(3)([[0.375, 0.375]], Floats())[0][1])
    0.140625
    """

    def layer(k: Index) -> Layer:
        share = 1 / number(4) ** (k + 1)
        hidden = Affine(Vec.repeat(2, Vec.of([number(1), number(0)])), Vec.of([number(0), number(-0.5)]))
        output = Vec.of([Vec.of([number(1), number(-4)]), Vec.of([-2 * share, 4 * share])])
        return Layer(feed_forward=FeedForward(hidden, output))

    return Stack(depth, layer)
