"""Vectors of known or unknown length. A matrix is a vector of rows. Indices start at 0."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeAlias, TypeVar, cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import Int, Prop, Real, expect, number, where

E = TypeVar("E")
F = TypeVar("F")
G = TypeVar("G")
Index: TypeAlias = "Int | int"


def as_int(index: Index) -> Int:
    return expect(Int, number(index))


def choose(condition: Prop | bool, then: Callable[[], E], otherwise: Callable[[], E]) -> E:
    """A branch on indices, between numbers or between vectors of one length."""
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    first: object = then()
    second: object = otherwise()
    if isinstance(first, Vec) and isinstance(second, Vec):
        return cast("E", first.zip(second, lambda u, v: choose(condition, lambda: u, lambda: v)))
    return cast("E", where(condition, expect(Real, first), expect(Real, second)))


class Vec(Generic[E]):
    """A length, and an entry for each index below it. With a known length, each entry is computed once."""

    def __init__(self, length: Index, entry: Callable[[Index], E]) -> None:
        if isinstance(length, Int) and length.op == "num":
            length = int(length.value)
        self.length = length
        self._entry = entry
        self._entries = tuple(map(entry, range(length))) if isinstance(length, int) else ()

    @staticmethod
    def of(entries: Iterable[F]) -> Vec[F]:
        listed = tuple(entries)
        if not listed:
            raise InputError("a vector needs at least one entry")

        def entry(i: Index, start: int = 0) -> F:
            if isinstance(i, int):
                return listed[i]
            if start == len(listed) - 1:
                return listed[start]
            return choose(i == start, lambda: listed[start], lambda: entry(i, start + 1))

        return Vec(len(listed), entry)

    @staticmethod
    def repeat(length: Index, entry: F) -> Vec[F]:
        return Vec(length, lambda _: entry)

    def __getitem__(self, i: Index) -> E:
        if isinstance(i, int) and (i < 0 or (isinstance(self.length, int) and i >= self.length)):
            raise IndexError(f"index {i} is outside a vector of length {self.length}; indices start at 0")
        return self._entries[i] if isinstance(i, int) and self._entries else self._entry(i)

    def __iter__(self) -> Iterator[E]:
        if not isinstance(self.length, int):
            raise TypeError(f"cannot loop over {self.length} entries; use map(), total() or every()")
        return iter(self._entries)

    def __repr__(self) -> str:
        return f"Vec({list(self._entries)})" if self._entries else f"Vec(length {self.length})"

    @property
    def last(self) -> E:
        return self[self.length - 1]

    def map(self, function: Callable[[E], F]) -> Vec[F]:
        return Vec(self.length, lambda i: function(self[i]))

    def zip(self, other: Vec[F], function: Callable[[E, F], G]) -> Vec[G]:
        if as_int(self.length) is not as_int(other.length):
            raise InputError(f"vectors of lengths {self.length} and {other.length} do not match")
        return Vec(self.length, lambda i: function(self[i], other[i]))

    def concat(self, other: Vec[E]) -> Vec[E]:
        n = self.length
        return Vec(_plus(n, other.length), lambda i: choose(i < n, lambda: self[i], lambda: other[_minus(i, n)]))

    def append(self, entry: E) -> Vec[E]:
        return Vec(self.length + 1, lambda i: choose(i < self.length, lambda: self[i], lambda: entry))

    def prepend(self, entry: E) -> Vec[E]:
        return Vec(self.length + 1, lambda i: choose(i == 0, lambda: entry, lambda: self[i - 1]))

    def without_last(self) -> Vec[E]:
        n = self.length
        if isinstance(n, Int) and n.op == "add" and n.args[1] is number(1):
            return Vec(expect(Int, n.args[0]), self.__getitem__)
        return Vec(n - 1, self.__getitem__)

    def transpose(self: Vec[Vec[F]]) -> Vec[Vec[F]]:
        return Vec(self[0].length, lambda j: self.map(lambda row: row[j]))


def _plus(m: Index, n: Index) -> Index:
    return m + n if isinstance(m, int) and isinstance(n, int) else as_int(m) + n


def _minus(i: Index, n: Index) -> Index:
    return i - n if isinstance(i, int) and isinstance(n, int) else as_int(i) - n


Matrix: TypeAlias = Vec[Vec[E]]
