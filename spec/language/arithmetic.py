"""The arithmetic over which every definition and construction is written once."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Generic, Literal, TypeAlias, cast

from attnproof.spec.language.arrays.listed import Listed, known_sizes
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.arrays.symbolic import written_out
from attnproof.spec.language.indices import Index, LengthMismatch, same_length
from attnproof.spec.language.terms import Real, apply, number, prop, where
from attnproof.spec.language.vectors import E, Vec, listing, tabulated, vec
from attnproof.spec.language.vectors import S as S
from attnproof.spec.language.vectors import Scalar as Scalar

Relation: TypeAlias = Literal["lt", "le", "eq"]


class Arithmetic(ABC, Generic[S]):
    """A number system. A new one supplies `number`, `apply` and `branch`.

    >>> def mean(xp, v):
    ...     return xp.sum(v) / v.length
    >>> from attnproof.spec import vector
    >>> mean(TERMS, vector("v", 2))
    (v[0] + v[1])/2
    """

    @abstractmethod
    def number(self, value: Fraction | int) -> S:
        """A constant."""

    @abstractmethod
    def apply(self, function: str, *args: S) -> S:
        """The function that terms call by this name, such as "exp", "max", "pow" or "pi"."""

    @abstractmethod
    def branch(self, u: S, relation: Relation, v: S, then: Callable[[], S], otherwise: Callable[[], S]) -> S:
        """``then()`` where u and v stand in the relation, and ``otherwise()`` elsewhere."""

    def own(self, value: object) -> S:
        """A number that is of this system already, or a numeral."""
        return self.number(value.value) if isinstance(value, Real) and value.op == "num" else cast("S", value)

    def vector(self, length: Index, entry: Callable[[Index], E]) -> Vec[E]:
        """The array with these rows. `entry` must treat Python's integers and symbols alike."""
        return listing(map(entry, range(*known_sizes([length]))))

    def of(self, entries: Sequence[E]) -> Vec[E]:
        return listing(entries)

    def repeat(self, length: Index, entry: E) -> Vec[E]:
        return self.vector(length, lambda _: entry)

    def of_rank(self, array: Vec[E], rank: int) -> Vec[E]:
        """An argument that should have so many axes. A system with batches reads any further axes as those."""
        return array

    def exp(self, t: S) -> S:
        return self.apply("exp", self.own(t))

    def log(self, t: S) -> S:
        return self.apply("log", self.own(t))

    def abs(self, t: S) -> S:
        return self.apply("abs", self.own(t))

    def max(self, u: S, v: S) -> S:
        return self.apply("max", self.own(u), self.own(v))

    def relu(self, t: S) -> S:
        return self.max(t, self.number(0))

    def fold(self, op: str, v: Vec[S]) -> S:
        steps: dict[str, Callable[[S, S], S]] = {"sum": operator.add, "prod": operator.mul, "greatest": self.max}
        return reduce(steps[op], map(self.own, v)) if len(v) or op == "greatest" else self.number(int(op == "prod"))

    def sum(self, v: Vec[S]) -> S:
        return self.fold("sum", v)

    def prod(self, v: Vec[S]) -> S:
        return self.fold("prod", v)

    def greatest(self, v: Vec[S]) -> S:
        return self.fold("greatest", v)

    def dot(self, u: Vec[S], v: Vec[S]) -> S:
        return self.sum(_paired(u, v) * v)

    def rows(self, matrix: Vec[Vec[S]], function: Callable[[S, Vec[S]], Vec[S]]) -> Vec[Vec[S]]:
        """The matrix whose row i is function(i, matrix[i]). A system may take all the rows as one batch."""
        return self.vector(matrix.length, lambda i: function(self.number(cast("int", i)), matrix._at(i)))

    def norm(self, v: Vec[S]) -> S:
        """The maximum norm."""
        return self.greatest(v._each(self.abs))

    def distance(self, u: Vec[S], v: Vec[S]) -> S:
        """‖u − v‖ in the maximum norm."""
        return self.norm(_paired(u, v) - v)


def _paired(u: Vec[S], v: Vec[S]) -> Vec[S]:
    if not same_length(u.length, v.length):
        raise LengthMismatch(f"vectors of lengths {u.length} and {v.length} do not match")
    return u


class Terms(Arithmetic[Real]):
    """Symbolic terms, with vectors of unknown length: the system in which claims are stated and proved."""

    def number(self, value: Fraction | int) -> Real:
        return number(value)

    def apply(self, function: str, *args: Real) -> Real:
        return apply(function, *args)

    def branch(
        self, u: Real, relation: Relation, v: Real, then: Callable[[], Real], otherwise: Callable[[], Real]
    ) -> Real:
        return where(prop(relation, number(u), number(v)), then(), otherwise())

    def vector(self, length: Index, entry: Callable[[Index], E]) -> Vec[E]:
        return tabulated(length, entry)

    def of(self, entries: Sequence[E]) -> Vec[E]:
        return vec(symbolic(entries))

    def repeat(self, length: Index, entry: E) -> Vec[E]:
        return Vec.repeat(length, entry)

    def fold(self, op: str, v: Vec[Real]) -> Real:
        if isinstance(v.content, Listed) and len(v):
            return written_out(op, list(v))
        array = symbolic(v)
        return array.fold(op, array.lengths[0], array.number)


TERMS = Terms()
