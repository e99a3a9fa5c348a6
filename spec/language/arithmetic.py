"""The arithmetic over which every definition and construction is written once."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Generic, Literal, Protocol, Self, TypeAlias, TypeVar

from attnproof.spec.language.binders import bind, fresh
from attnproof.spec.language.terms import Int, Real, apply, expect, make, number, prop, where
from attnproof.spec.language.vectors import Vec
from attnproof.spec.syntax.vocabulary import balanced

Relation: TypeAlias = Literal["lt", "le", "eq"]


class Scalar(Protocol):
    """What a number of any system offers by itself."""

    def __add__(self, other: Self | int, /) -> Self: ...
    def __radd__(self, other: int, /) -> Self: ...
    def __sub__(self, other: Self | int, /) -> Self: ...
    def __rsub__(self, other: int, /) -> Self: ...
    def __mul__(self, other: Self | int, /) -> Self: ...
    def __rmul__(self, other: int, /) -> Self: ...
    def __truediv__(self, other: Self | int, /) -> Self: ...
    def __rtruediv__(self, other: int, /) -> Self: ...
    def __neg__(self) -> Self: ...


S = TypeVar("S", bound=Scalar)


class Arithmetic(ABC, Generic[S]):
    """A number system. A new one supplies `number`, `apply` and `branch`."""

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
        return where(prop(relation, u, v), then(), otherwise())

    def fold(self, op: str, v: Vec[Real]) -> Real:
        if isinstance(v.length, int):
            return balanced(lambda s, t: Arithmetic.fold(self, op, Vec.of([s, t])), [number(t) for t in v])
        i = expect(Int, fresh("i", "int"))
        return expect(Real, make(op, (bind("lam", i, number(v[i])), v.length)))


TERMS = Terms()
total, product, greatest = TERMS.sum, TERMS.prod, TERMS.greatest
dot, norm, distance = TERMS.dot, TERMS.norm, TERMS.distance
