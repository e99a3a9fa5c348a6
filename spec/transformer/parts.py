"""What the parts of a transformer share: affine maps, and the way in which each is called."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TypeAlias, cast, overload

from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S, Terms
from attnproof.spec.language.systems import constant_matrix, constant_vector
from attnproof.spec.language.terms import Real
from attnproof.spec.language.vectors import Matrix, Vec
from attnproof.spec.transformer.applications import remember
from attnproof.spec.transformer.attention import Affine
from attnproof.spec.transformer.constants import as_matrix, as_vec
from attnproof.spec.transformer.naming import named
from attnproof.spec.transformer.slots import Sparse

Map: TypeAlias = "Matrix[Real] | Affine[Real] | Sparse | None"
"""x ↦ Wx, x ↦ Wx + b, the same from slots, or the identity."""


def checked(weights: Map, what: str) -> Map:
    """The map, with lists and arrays as vectors."""
    if weights is None or isinstance(weights, Sparse):
        return weights
    if isinstance(weights, Affine):
        return Affine(cast("Matrix[Real]", as_matrix(weights.weight, what)), cast("Vec[Real]", as_vec(weights.bias)))
    return cast("Matrix[Real]", as_matrix(weights, what))


def linear(xp: Arithmetic[S], weights: Map) -> Callable[[Vec[S]], Vec[S]]:
    """The map as a function in a number system."""
    if weights is None:
        return lambda x: x
    if isinstance(weights, Sparse):
        return partial(weights, xp)
    if isinstance(weights, Affine):
        return partial(Affine(constant_matrix(xp, weights.weight), constant_vector(xp, weights.bias)), xp)
    rows = constant_matrix(xp, weights)
    return lambda x: rows @ x


def sequence(xp: Arithmetic[S], rows: object) -> Matrix[S]:
    """A matrix in a number system."""
    given = xp.of_rank(constant_vector(xp, rows), 2) if isinstance(rows, Vec) and rows.ndim > 2 else rows
    return constant_matrix(xp, as_matrix(given, "a sequence"))


class Part(ABC):
    """A map from sequences to sequences. A sequence is a matrix with a row for each position, counted from 0."""

    @property
    @abstractmethod
    def name(self) -> str:
        """How it prints."""

    @abstractmethod
    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        """What it computes."""

    def apply(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        """The formula, which among terms goes by its name."""
        if not isinstance(xp, Terms):
            return self.formula(xp, rows)
        return named(self.name, self, lambda part, x: part.formula(xp, x), rows)

    @overload
    def __call__(self, rows: object) -> Matrix[Real]: ...
    @overload
    def __call__(self, rows: object, xp: Arithmetic[S]) -> Matrix[S]: ...
    def __call__(self, rows: object, xp: Arithmetic[S] | Terms = TERMS) -> object:
        system = cast("Arithmetic[S]", xp)
        result = self.apply(system, given := sequence(system, rows))
        if isinstance(xp, Terms):
            remember(self, given, result)
        return result
