"""What the operations need of an array: its lengths, its entry at an index, and a way to build another."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias, TypeVar, cast

from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import Prop, Real, Term, where

E = TypeVar("E")
Part: TypeAlias = "Entries | Term | str | int"  # of a notation
FEW = 12  # longer chains become balanced trees, so that no term is deep


class Entries(ABC):
    """An immutable array. A single number is one without axes.

    Entries are typed as terms. Those of a `Listed` are numbers of another system, and have the same arithmetic.
    """

    lengths: tuple[Index, ...]

    @property
    def ndim(self) -> int:
        return len(self.lengths)

    @property
    def holds_truths(self) -> bool:
        return False

    @abstractmethod
    def at(self, *index: Index) -> Term:
        """The entry at an index that is in range by construction."""

    @abstractmethod
    def row(self, i: Index) -> Entries:
        """The same along the first axis alone."""

    @abstractmethod
    def like(self, lengths: Sequence[Index], entry: Callable[..., Term]) -> Entries:
        """An array of the same kind, built at once. `entry` must treat Python's integers and symbols alike."""

    @abstractmethod
    def fold(self, op: str, length: Index, entry: Callable[[Index], Real]) -> Real:
        """The "sum", "prod" or "greatest" of so many entries of this kind."""

    def number(self, *index: Index) -> Real:
        """The entry as a number, which for a truth value is 1 or 0."""
        return numeric(self.at(*index))

    def typed_as(self, symbol: str, *parts: Part) -> Entries:
        """The same array, which as a whole prints in this notation."""
        return self

    def typed_as_one(self, symbol: str, *parts: Part) -> Entries:
        """The same, where a single entry prints by that notation too, as (A @ x)[i] does."""
        return self


def numeric(entry: Term) -> Real:
    return where(entry, 1, 0) if isinstance(entry, Prop) else cast("Real", entry)


def choice(condition: Prop | bool, then: Callable[[], Term], otherwise: Callable[[], Term]) -> Term:
    """A branch between two numbers or two propositions. On a Python truth value, only the chosen one is computed."""
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    first, second = then(), otherwise()
    if isinstance(first, Prop) and isinstance(second, Prop):
        return (condition & first) | (~condition & second)
    return where(condition, numeric(first), numeric(second))


def looked_up(entry: Callable[[int], Term], length: int, i: Index, start: int = 0) -> Term:
    """entry(i) for one of so many indices from `start`, by bisection if i is a symbol."""
    if isinstance(i, int) or length == 1:
        return entry(i if isinstance(i, int) else start)
    half = 1 if length <= FEW else length // 2
    return choice(
        i == start if half == 1 else i < start + half,
        lambda: looked_up(entry, half, i, start),
        lambda: looked_up(entry, length - half, i, start + half),
    )


def balanced(join: Callable[[E, E], E], items: Sequence[E]) -> E:
    """The items joined from the left, or as a balanced tree if there are many."""
    if len(items) <= FEW:
        return reduce(join, items)
    half = len(items) // 2
    return join(balanced(join, items[:half]), balanced(join, items[half:]))
