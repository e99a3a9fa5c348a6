"""Positional encodings: one to add to the embeddings, and one that rotates queries and keys."""

from collections.abc import Callable
from typing import TypeAlias, cast, overload

from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S, Terms
from attnproof.spec.language.indices import Index, as_int, same_length
from attnproof.spec.language.operators import cos, sin
from attnproof.spec.language.terms import Int, Number, Real, number, where
from attnproof.spec.language.vectors import LengthMismatch, Vec, expect_vector, tabulated
from attnproof.spec.transformer.constants import constant, constant_vector

Positions: TypeAlias = Callable[[Int, Int], Vec[Real]]
"""(i, n) ↦ the vector that is added at position i of n."""


def sinusoidal(width: Index, base: Number = 10_000) -> Positions:
    """Coordinates 2t and 2t + 1 at position i are the sine and cosine of i / base^(2t/width).

    >>> sinusoidal(4)(integer("i"), dimension("n"))[3]
    cos(i/10000^(2/4))
    """

    def entry(i: Int, k: Index) -> Real:
        angle = i / number(base) ** (as_int(k - k % 2) / width)
        if isinstance(k, int):
            return cos(angle) if k % 2 else sin(angle)
        return where(k % 2 == 0, sin(angle), cos(angle))

    return lambda i, _: tabulated(width, lambda k: entry(i, k))


@overload
def rotate(x: Vec[Real], position: Number, angles: Vec[Real]) -> Vec[Real]: ...
@overload
def rotate(x: Vec[S], position: S, angles: Vec[Real], xp: Arithmetic[S]) -> Vec[S]: ...
def rotate(x: Vec[object], position: object, angles: Vec[Real], xp: Arithmetic[S] | Terms = TERMS) -> Vec[object]:
    """The rotary encoding. With h angles, it turns the pair (x[t], x[h + t]) by position · angles[t].

    >>> rotate(vector("x", 2), integer("m"), vector("θ", 1))[0]
    x[0]*cos(m*θ[0]) - x[1]*sin(m*θ[0])
    """
    system, h = cast("Arithmetic[S]", xp), expect_vector(angles).length
    if not same_length(expect_vector(x).length, h + h):
        raise LengthMismatch(f"{h} angles turn a vector of length {h + h}, not {x.length}")
    m, v = constant(system, position), cast("Vec[S]", x)
    turns = constant_vector(system, angles).map(lambda angle: m * angle)
    c, s = turns.map(lambda t: system.apply("cos", t)), turns.map(lambda t: system.apply("sin", t))
    first = tabulated(h, lambda t: v._at(t) * c._at(t) - v._at(h + t) * s._at(t))
    return first.concat(tabulated(h, lambda t: v._at(t) * s._at(t) + v._at(h + t) * c._at(t)))
