"""An array of the numbers of another system, such as mpmath's. Constructions run on these, and no claim holds one."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from typing import cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arrays.entries import Entries
from attnproof.spec.language.indices import Index, as_index, shape_text
from attnproof.spec.language.terms import Real, Term


class Listed(Entries):
    """Its entries in NumPy's order. `system` is the number system that they are all known to belong to."""

    system: object = None
    rows: Sequence[object] | None = None  # the arrays of floats that it was given, which a claim reads as a matrix

    def __init__(self, lengths: Sequence[Index], entries: Sequence[object]) -> None:
        self.lengths = self.sizes = known_sizes(lengths)
        self.entries = tuple(entries)

    def at(self, *index: Index) -> Term:
        if len(index) == len(self.sizes) == 1:
            return cast("Term", self.entries[operator.index(index[0])])
        if len(index) == len(self.sizes) == 2:
            return cast("Term", self.entries[operator.index(index[0]) * self.sizes[1] + operator.index(index[1])])
        place = 0
        for i, size in zip(index, self.sizes, strict=True):
            place = place * size + operator.index(i)
        return cast("Term", self.entries[place])

    def row(self, i: Index) -> Listed:
        k, size = operator.index(i), math.prod(self.sizes[1:])
        return Listed(self.sizes[1:], self.entries[k * size : (k + 1) * size])

    def like(self, lengths: Sequence[Index], entry: Callable[..., Term]) -> Listed:
        return Listed(lengths, [entry(*index) for index in product(*map(range, known_sizes(lengths)))])

    def fold(self, op: str, length: Index, entry: Callable[[Index], Real]) -> Real:
        if op == "greatest":
            raise TypeError("in a construction, write xp.greatest(v) for the greatest entry")
        entries = [entry(k) for k in range(operator.index(length))]
        if not entries:
            return cast("Real", int(op == "prod"))
        return reduce(operator.add if op == "sum" else operator.mul, entries)


def known_sizes(lengths: Sequence[Index]) -> tuple[int, ...]:
    if set(map(type, lengths)) <= {int}:
        return cast("tuple[int, ...]", tuple(lengths))
    sizes = tuple(n for n in map(as_index, lengths) if isinstance(n, int))
    if len(sizes) < len(lengths):
        raise InputError(f"only terms have unknown lengths, and running on numbers needs to know {shape_text(lengths)}")
    return sizes
