"""Vectors of known or unknown length. A matrix is a vector of rows. Indices start at 0."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Generic, Protocol, Self, TypeAlias, TypeVar, cast, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import bind, fresh_index
from attnproof.spec.language.indices import Index, as_index, as_int, minus, plus, same_length
from attnproof.spec.language.literals import Literal, literal, native
from attnproof.spec.language.terms import (
    Identity,
    Int,
    Number,
    Prop,
    Real,
    Term,
    below,
    expect,
    make,
    number,
    proposition,
    where,
)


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


E_co = TypeVar("E_co", covariant=True)
E = TypeVar("E")
F = TypeVar("F")
S = TypeVar("S", bound=Scalar)
_SHORT = 12  # longer chains become balanced trees, so that no term is deep


class LengthMismatch(InputError):
    """Two vectors do not have one length."""


class Vec(Generic[E_co]):
    """A vector, from its length and a function that gives the entry at an index.

    An entry at a symbolic index is defined only where that index is in range.

    >>> from attnproof.spec import dimension, vector
    >>> Vec(3, lambda i: i * i)
    Vec([0, 1, 4])
    >>> x = vector("x", dimension("n"))
    >>> (2 * x - x[::-1])[0]
    2*x[0] - x[n - 1 - 0]
    """

    __array_ufunc__ = None  # so that a NumPy number scales a vector, and does not loop over it
    __hash__ = object.__hash__
    length: Index
    _entry: Callable[[Index], E_co]
    _entries: tuple[E_co, ...]
    _shape: tuple[Index, ...] = ()  # once `shape_of` has found it

    def __init__(self, length: Index, entry: Callable[[Index], E_co]) -> None:
        length = as_index(length)
        if isinstance(length, int):
            listed = [_taken(entry(literal(i))) for i in range(length)]
            self._hold(length, lambda i: _looked_up(listed, i))
        else:
            self._hold(length, lambda i: _symbolic(_taken(entry(as_int(i)))))

    def _hold(self, length: Index, entry: Callable[[Index], E_co]) -> None:
        self.length, self._entry = as_index(length), entry
        if isinstance(self.length, int) and self.length < 0:
            raise InputError(f"a vector cannot have {self.length} entries")
        self._entries = tuple(map(entry, range(self.length))) if isinstance(self.length, int) else ()

    def _at(self, i: Index) -> E_co:
        """The entry at an index that is in range by construction."""
        if isinstance(self.length, int):
            return self._entries[i] if isinstance(i, int) else _symbolic(self._entry(i))
        return _symbolic(self._entry(as_int(i)))

    @staticmethod
    def of(entries: Iterable[F]) -> Vec[F]:
        """The vector of these entries. A list of lists is a matrix."""
        listed = [_taken(entry) for entry in entries]
        if not listed:
            raise InputError("a vector needs at least one entry")
        return tabulated(len(listed), lambda i: _looked_up(listed, i))

    @staticmethod
    def repeat(length: Index, entry: F) -> Vec[F]:
        """The vector whose entries are all the same."""
        entry = _taken(entry)
        return tabulated(length, lambda _: entry)

    @overload
    def __getitem__(self, i: Index) -> E_co: ...
    @overload
    def __getitem__(self, i: slice) -> Vec[E_co]: ...
    def __getitem__(self, i: Index | slice) -> E_co | Vec[E_co]:
        if isinstance(i, slice):
            return self._slice(i)
        if type(cast("object", i)) is tuple:
            raise TypeError("one index goes in each bracket: for X[i, j], write X[i][j]")
        n, position = self.length, as_index(i)
        if isinstance(position, int) and isinstance(n, int) and 0 <= position < n:
            return self._entries[position]
        if not isinstance(i, Term) and isinstance(position, int) and (position < 0 or isinstance(n, int)):
            raise IndexError(f"index {i} is outside a vector of length {n}; indices start at 0")
        return guarded(below(as_int(i), n), self._at(as_int(i)))

    def _slice(self, part: slice) -> Vec[E_co]:
        """As for a list, but an end past the vector's is an error and not a shorter slice."""
        n = self.length
        if part.step is not None:
            if (part.start, part.stop, part.step) != (None, None, -1):
                raise InputError("the one slice with a step is [::-1]; for others write Vec(length, lambda i: ...)")
            return tabulated(n, lambda i: self._at(minus(minus(n, 1), i)))
        start, stop = as_index(0 if part.start is None else part.start), as_index(n if part.stop is None else part.stop)
        start, stop = (minus(n, -end) if isinstance(end, int) and end < 0 else end for end in (start, stop))
        if isinstance(start, int) and start == 0:
            return tabulated(stop, self.__getitem__)
        return tabulated(minus(stop, start), lambda i: self[plus(i, start)])

    def __iter__(self) -> Iterator[E_co]:
        if not isinstance(self.length, int):
            raise TypeError(f"cannot loop over {self.length} entries; use map(), total() or every()")
        return (native(entry) if isinstance(native(entry), Fraction) else entry for entry in self._entries)

    def __repr__(self) -> str:
        return f"Vec({list(self._entries)})" if self._entries else f"Vec(length {self.length})"

    def __eq__(self, other: object) -> bool:
        return cast("bool", Identity(self is other, "for u == v on vectors, write equal(u, v)"))

    def __ne__(self, other: object) -> bool:
        return cast("bool", Identity(self is not other, "for u != v on vectors, write ~equal(u, v)"))

    @property
    def last(self) -> E_co:
        return self[self.length - 1]

    def map(self, function: Callable[[E_co], F]) -> Vec[F]:
        """The function applied to each entry."""
        return tabulated(self.length, lambda i: _result(function(self._at(i))))

    def zip(self, other: Vec[E], function: Callable[[E_co, E], F]) -> Vec[F]:
        """The function applied to each pair of entries."""
        if not same_length(self.length, expect_vector(other).length):
            raise LengthMismatch(f"vectors of lengths {self.length} and {other.length} do not match")
        return tabulated(self.length, lambda i: _result(function(self._at(i), other._at(i))))

    def concat(self: Vec[E], other: Vec[E]) -> Vec[E]:
        n, length = self.length, plus(_as_count(self.length), _as_count(other.length))
        return tabulated(length, lambda i: choose(i < n, lambda: self[i], lambda: other[minus(i, n)]))

    def append(self: Vec[E], entry: E) -> Vec[E]:
        n, entry = self.length, _taken(entry)
        return tabulated(_as_count(n) + 1, lambda i: choose(i < n, lambda: self._at(i), lambda: entry))

    def prepend(self: Vec[E], entry: E) -> Vec[E]:
        entry, length = _taken(entry), _as_count(self.length) + 1
        return tabulated(length, lambda i: choose(i == 0, lambda: entry, lambda: self._at(i - 1)))

    def without_last(self) -> Vec[E_co]:
        return tabulated(minus(self.length, 1), self._at)

    def transpose(self: Vec[Vec[F]]) -> Vec[Vec[F]]:
        return tabulated(shape_of(self)[1], lambda j: self.map(lambda row: row._at(j)))

    @property
    def T(self: Vec[Vec[F]]) -> Vec[Vec[F]]:
        """The transpose."""
        return self.transpose()

    def __add__(self: Vec[E], other: Vec[E]) -> Vec[E]:
        return self.zip(other, cast("Callable[[E, E], E]", _entrywise(operator.add)))

    def __sub__(self: Vec[E], other: Vec[E]) -> Vec[E]:
        return self.zip(other, cast("Callable[[E, E], E]", _entrywise(operator.sub)))

    def __neg__(self) -> Vec[E_co]:
        return self.map(cast("Callable[[E_co], E_co]", operator.neg))

    def __mul__(self, factor: Scalar | Number) -> Vec[E_co]:
        factor = _scalar(factor)
        return self.map(lambda entry: operator.mul(_operand(entry), factor))

    def __rmul__(self, factor: Scalar | Number) -> Vec[E_co]:
        factor = _scalar(factor)
        return self.map(lambda entry: operator.mul(factor, _operand(entry)))

    def __truediv__(self, divisor: Scalar | Number) -> Vec[E_co]:
        divisor = _scalar(divisor)
        return self.map(lambda entry: operator.truediv(entry, divisor))

    @overload
    def __matmul__(self: Vec[Vec[S]], other: Vec[Vec[S]]) -> Vec[Vec[S]]: ...
    @overload
    def __matmul__(self: Vec[Vec[S]], other: Vec[S]) -> Vec[S]: ...
    @overload
    def __matmul__(self: Vec[S], other: Vec[Vec[S]]) -> Vec[S]: ...
    @overload
    def __matmul__(self: Vec[S], other: Vec[S]) -> S: ...
    def __matmul__(self, other: Vec[object]) -> object:
        return _product(self, expect_vector(other))


Matrix: TypeAlias = Vec[Vec[E]]


def tabulated(length: Index, entry: Callable[[Index], E]) -> Vec[E]:
    """The library's own constructor: `entry` must treat a Python int and a symbol alike."""
    vector: Vec[E] = Vec.__new__(Vec)
    vector._hold(length, entry)
    return vector


def expect_vector(value: Vec[E]) -> Vec[E]:
    if not isinstance(value, Vec):
        raise TypeError(f"expected a vector, not {type(value).__name__} {value!r}; Vec.of([...]) makes one of a list")
    return value


def shape_of(value: object) -> tuple[Index, ...]:
    """The lengths of a vector, of its rows, and so on. Rows must have one length."""
    if not isinstance(value, Vec):
        return ()
    if not value._shape:
        value._shape = (value.length, *_shape_of_rows(value))
    return value._shape


def _shape_of_rows(value: Vec[object]) -> tuple[Index, ...]:
    first = value._entries[0] if value._entries else value._at(fresh_index())
    if not isinstance(first, Vec):
        return ()
    others = value._entries or (value._at(fresh_index()),)
    if not all(isinstance(row, Vec) and same_length(row.length, first.length) for row in others):
        raise LengthMismatch("the rows of this matrix do not have one length")
    return shape_of(first)


def as_term(value: object) -> Term:
    """A number or a proposition as a term, and a vector or a matrix as its map from indices."""
    if isinstance(value, Vec):
        i = fresh_index()
        return bind("lam", i, as_term(value._at(i)), (as_int(value.length),))
    if isinstance(value, bool):
        return proposition(value)
    return value if isinstance(value, Term) else number(cast("Number", value))


def choose(condition: Prop | bool, then: Callable[[], E], otherwise: Callable[[], E]) -> E:
    """A branch on indices, between numbers, between propositions, or between vectors of one length."""
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    first: object = then()
    second: object = otherwise()
    if isinstance(first, Vec) and isinstance(second, Vec):
        return cast("E", first.zip(second, lambda u, v: choose(condition, lambda: u, lambda: v)))
    if isinstance(first, Prop | bool) and isinstance(second, Prop | bool):
        return cast("E", (condition & first) | (~condition & second))
    return cast("E", where(condition, cast("Number", first), cast("Number", second)))


def guarded(condition: Prop, entry: E) -> E:
    """The same entry, defined only where the condition holds."""
    if isinstance(entry, Vec):
        return cast("E", entry.map(lambda part: guarded(condition, part)))
    if type(entry) is tuple:
        return cast("E", tuple(guarded(condition, part) for part in cast("tuple[object, ...]", entry)))
    return cast("E", make("guard", (condition, as_term(entry))))


def fold(op: str, v: Vec[Real]) -> Real:
    """A sum, product or maximum as a term, written out if the length is known."""
    if not isinstance(expect_vector(v).length, int) or not v._entries:
        return expect(Real, make(op, (as_term(v.map(number)), as_int(v.length))))
    step = {"sum": "add", "prod": "mul", "greatest": "max"}[op]
    return balanced(lambda s, t: expect(Real, make(step, (s, t))), [number(t) for t in v._entries])


def balanced(join: Callable[[E, E], E], items: Sequence[E]) -> E:
    """The items joined from the left, or as a balanced tree if there are many."""
    if len(items) <= _SHORT:
        return reduce(join, items)
    half = len(items) // 2
    return join(balanced(join, items[:half]), balanced(join, items[half:]))


def _looked_up(listed: Sequence[E], i: Index, start: int = 0) -> E:
    """listed[i − start], by bisection if i is a symbol."""
    if isinstance(i, int):
        return listed[i]
    if len(listed) <= 1:
        return listed[0] if listed else cast("E", number(0))
    half = 1 if len(listed) <= _SHORT else len(listed) // 2
    return choose(
        i == start if half == 1 else i < start + half,
        lambda: _looked_up(listed[:half], i, start),
        lambda: _looked_up(listed[half:], i, start + half),
    )


def _as_count(length: Index) -> Index:
    """A length that is to be added to. That of x[2:] may be negative, and then the joined vector is undefined."""
    if isinstance(length, int) or _is_natural(length):
        return length
    return guarded(length >= 0, length)


def _is_natural(n: Term) -> bool:
    if n.op in ("add", "mul"):
        return all(map(_is_natural, n.args))
    if n.op == "guard":
        return n.args[0] is (expect(Int, n.args[1]) >= 0)
    return n.value >= 0 if n.op == "num" else n.op == "var" and not n.hint


def _taken(entry: E) -> E:
    """An entry from a user. On a row that stayed a list, + would concatenate, and NumPy's integers would wrap."""
    is_of_integers = getattr(entry, "ndim", 0) and getattr(getattr(entry, "dtype", None), "kind", "") in ("i", "u")
    return cast("E", Vec.of(cast("list[object]", entry))) if type(entry) is list or is_of_integers else literal(entry)


def _operand(entry: E) -> E:
    if isinstance(entry, tuple):
        raise TypeError("an entry is a tuple, which has no arithmetic; write a matrix's rows as lists")
    return entry


def _symbolic(entry: E) -> E:
    entry = literal(entry)
    return cast("E", entry.term()) if isinstance(entry, Literal) else entry


def _result(entry: E) -> E:
    """NumPy's own floats come from a run in floats, where nothing is exact."""
    return entry if isinstance(entry, float) and type(entry) is not float else _taken(entry)


def _scalar(factor: E) -> E:
    if isinstance(factor, Vec):
        raise TypeError("* and / take a vector and a number; write u @ v, or u.zip(v, lambda s, t: s * t)")
    return literal(factor)


def _entrywise(operation: Callable[[object, object], object]) -> Callable[[object, object], object]:
    def checked(s: object, t: object) -> object:
        if isinstance(s, Vec) != isinstance(t, Vec):
            raise LengthMismatch("a matrix and a vector cannot be added; use map() to add a vector to each row")
        return operation(_operand(s), _operand(t))

    return checked


def _product(left: Vec[object], right: Vec[object]) -> object:
    if len(shape_of(left)) > 1:
        return left.map(lambda row: _product(cast("Vec[object]", row), right))
    if len(shape_of(right)) > 1:
        return cast("Matrix[object]", right).T.map(lambda column: _product(left, column))
    products = left.zip(right, operator.mul)
    if products._entries and not any(isinstance(entry, Term | Literal) for entry in products._entries):
        return reduce(operator.add, products)
    return fold("sum", products)
