"""Positional encodings: one to add to the embeddings, and one that rotates queries and keys."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, cast, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S, Terms
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.indices import Index, LengthMismatch, as_int, collected, same_length, shape_text
from attnproof.spec.language.operators import cos, sin
from attnproof.spec.language.systems import constant, constant_vector
from attnproof.spec.language.terms import Int, Number, Real, weight, where
from attnproof.spec.language.vectors import Vec, as_value, expect_vector, shape_of, tabulated
from attnproof.spec.transformer.constants import Traced

Positions: TypeAlias = Callable[[Int, Int], Vec[Real]]
"""(i, n) ↦ the vector that is added at position i of n."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """A user's function of i and n, called once."""

    entries: Traced
    width: Traced

    @staticmethod
    def of(positions: Positions) -> "Encoding":
        if not callable(positions):
            raise InputError("positions is a function of i and n; for a table P, write lambda i, n: Vec.of(P)[i]")
        i, n = fresh_index(), fresh_index("n")
        vector = expect_vector(positions(i, n))
        if vector.ndim != 1:
            raise InputError(f"positions must give a vector for each i, not the shape {shape_text(shape_of(vector))}")
        return Encoding(Traced.over([i, n], vector), Traced.over([i, n], vector.length))

    def __call__(self, i: Int, n: Int) -> Vec[Real]:
        return cast("Vec[Real]", as_value(self.entries(i, n), [collected(as_int(self.width(i, n)))]))


def sinusoidal(width: Index, base: Number = 10_000) -> Positions:
    """Coordinates 2t and 2t + 1 at position i are the sine and cosine of i / base^(2t/width).

    >>> sinusoidal(4)(integer("i"), dimension("n"))[3]
    cos(i/10000^0.5)
    """

    def entry(i: Int, k: Index) -> Real:
        angle = i / weight(base) ** (as_int(k - k % 2) / width)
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
    v, turns = constant_vector(system, x), constant_vector(system, angles).__rmul__(constant(system, position))
    c, s = turns._each(lambda t: system.apply("cos", t)), turns._each(lambda t: system.apply("sin", t))
    first = system.vector(h, lambda t: v._at(t) * c._at(t) - v._at(h + t) * s._at(t))
    return first.concat(system.vector(h, lambda t: v._at(t) * s._at(t) + v._at(h + t) * c._at(t)))
