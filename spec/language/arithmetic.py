"""The arithmetic over which every definition and construction is written once."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Generic, Literal, TypeAlias, cast

from attnproof.spec.language.terms import Real, apply, number, prop, where
from attnproof.spec.language.vectors import S as S
from attnproof.spec.language.vectors import Scalar as Scalar
from attnproof.spec.language.vectors import Vec, fold, tabulated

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

    def exp(self, t: S) -> S:
        return self.apply("exp", t)

    def log(self, t: S) -> S:
        return self.apply("log", t)

    def abs(self, t: S) -> S:
        return self.apply("abs", t)

    def max(self, u: S, v: S) -> S:
        return self.apply("max", u, v)

    def relu(self, t: S) -> S:
        return self.max(t, self.number(0))

    def fold(self, op: str, v: Vec[S]) -> S:
        steps: dict[str, Callable[[S, S], S]] = {"sum": operator.add, "prod": operator.mul, "greatest": self.max}
        return reduce(steps[op], v)

    def sum(self, v: Vec[S]) -> S:
        return self.fold("sum", v)

    def prod(self, v: Vec[S]) -> S:
        return self.fold("prod", v)

    def greatest(self, v: Vec[S]) -> S:
        return self.fold("greatest", v)

    def dot(self, u: Vec[S], v: Vec[S]) -> S:
        return self.sum(u.zip(v, lambda s, t: s * t))

    def rows(self, matrix: Vec[Vec[S]], function: Callable[[S, Vec[S]], Vec[S]]) -> Vec[Vec[S]]:
        """The matrix whose row i is function(i, matrix[i]). A system may take all the rows as one batch."""
        return tabulated(matrix.length, lambda i: function(self.number(cast("int", i)), matrix._at(i)))

    def norm(self, v: Vec[S]) -> S:
        """The maximum norm."""
        return self.greatest(v.map(self.abs))

    def distance(self, u: Vec[S], v: Vec[S]) -> S:
        """‖u − v‖ in the maximum norm."""
        return self.norm(u.zip(v, lambda s, t: s - t))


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

    def fold(self, op: str, v: Vec[Real]) -> Real:
        return fold(op, v)

    def dot(self, u: Vec[Real], v: Vec[Real]) -> Real:
        return super().dot(u.map(number), v.map(number))

    def distance(self, u: Vec[Real], v: Vec[Real]) -> Real:
        return super().distance(u.map(number), v.map(number))


TERMS = Terms()
