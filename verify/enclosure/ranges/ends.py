"""Boxes and points with exact coordinates: each a rational, or a term without variables such as π."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

from attnproof.spec.language.terms import Real, Term, number

End: TypeAlias = Fraction | Real
Side: TypeAlias = tuple[End, End]
Box: TypeAlias = Mapping[Term, Side]
Place: TypeAlias = tuple[End, ...]  # a coordinate for each variable of a box, in its order


def same(a: End, b: End) -> bool:
    return a is b or (isinstance(a, Fraction) and isinstance(b, Fraction) and a == b)


def as_end(term: Real) -> End:
    return term.value if term.op == "num" else term


def single_point(box: Box, place: Place) -> Box:
    """The box that holds only this point."""
    return {x: (at, at) for x, at in zip(box, place, strict=True)}


def plus_multiple(total: End, a: Fraction, x: End) -> End:
    """total + a·x."""
    if isinstance(total, Fraction) and isinstance(x, Fraction):
        return total + a * x
    return number(total) + number(a) * number(x)
