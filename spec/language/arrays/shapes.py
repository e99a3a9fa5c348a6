"""The same entries in another arrangement: transposed, reshaped or joined."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce

from attnproof.spec.errors import InputError
from attnproof.spec.language.arrays.entries import Entries, choice
from attnproof.spec.language.arrays.indexing import guarded
from attnproof.spec.language.arrays.reading import alike, stacked, taken
from attnproof.spec.language.arrays.symbolic import Formula, notation
from attnproof.spec.language.indices import (
    Index,
    LengthMismatch,
    as_count,
    as_index,
    as_int,
    is_literal,
    minus,
    monomials,
    plus,
    same_length,
    shape_text,
    times,
)
from attnproof.spec.language.terms import Prop, Term, below


def axis_of(axis: object, ndim: int) -> int:
    if isinstance(axis, bool) or not hasattr(axis, "__index__") or not -ndim <= operator.index(axis) < ndim:
        raise InputError(f"this array has the axes {', '.join(map(str, range(ndim))) or '(none)'}, and no axis {axis}")
    return operator.index(axis) % ndim


def transposed(array: Entries, axes: Sequence[int] | None = None) -> Entries:
    order = list(reversed(range(array.ndim))) if axes is None else [axis_of(axis, array.ndim) for axis in axes]
    if sorted(order) != list(range(array.ndim)):
        raise InputError(f"a transposition names each of the {array.ndim} axes once, unlike {tuple(order)}")
    if order == sorted(order):
        return array
    back = [order.index(axis) for axis in range(array.ndim)]
    result = array.like([array.lengths[axis] for axis in order], lambda *index: array.at(*(index[k] for k in back)))
    return result.typed_as("T", array) if array.ndim == 2 else result.typed_as("transpose", array, str(tuple(order)))


def moved(array: Entries, source: int, destination: int) -> Entries:
    """With one axis at another place."""
    order = list(range(array.ndim))
    order.insert(axis_of(destination, array.ndim), order.pop(axis_of(source, array.ndim)))
    return transposed(array, order)


def size_of(lengths: Sequence[Index]) -> Index:
    return reduce(times, [1, *map(as_count, lengths)])


def reshaped(array: Entries, shape: Sequence[Index]) -> Entries:
    """In row-major order. That the sizes agree is a condition for being defined, where their form does not show it."""
    old, new = list(array.lengths), _completed([as_index(n) for n in shape], array.lengths)
    conditions: list[Prop] = []
    if not same_length(size_of(old), size_of(new)):
        if not any(t.op != "var" for monomial in monomials(size_of(new) - size_of(old)) for t in monomial):
            raise LengthMismatch(f"an array of the shape {shape_text(old)} cannot take the shape {shape_text(new)}")
        conditions.append(as_int(size_of(new)) == size_of(old))
    front = _in_common(old, new)
    back = _in_common(old[front:][::-1], new[front:][::-1])

    def entry(*index: Index) -> Term:
        place: Index = 0
        for i, n in list(zip(index, new, strict=True))[front : len(new) - back]:
            place = place if is_literal(n, 1) else i if is_literal(place, 0) else plus(times(place, n), i)
        middle, source = old[front : len(old) - back], list[Index]()
        for axis in reversed(range(len(middle))):
            if is_literal(middle[axis], 1) or all(is_literal(n, 1) for n in middle[:axis]):
                source.insert(0, 0 if is_literal(middle[axis], 1) else place)
            else:
                source.insert(0, place % middle[axis])
                place = place // middle[axis]
        return guarded(conditions, array.at(*index[:front], *source, *index[len(new) - back :]))

    lengths = [n if isinstance(n, int) else as_int(guarded(conditions, n)) for n in new]
    return array.like(lengths, entry).typed_as_one("reshape", array, notation("tuple", *new))


def _in_common(old: Sequence[Index], new: Sequence[Index]) -> int:
    """How many of the first axes stay as they are."""
    return next((k for k, same in enumerate(map(same_length, old, new)) if not same), min(len(old), len(new)))


def _completed(new: list[Index], old: Sequence[Index]) -> list[Index]:
    """With the length that −1 stands for."""
    gaps = [k for k, n in enumerate(new) if is_literal(n, -1)]
    if len(gaps) != 1:
        return new
    above, below_ = [f for n in old for f in _factors(n)], list[Index]()
    for factor in (f for k, n in enumerate(new) if k != gaps[0] for f in _factors(n)):
        same = next((k for k, other in enumerate(above) if same_length(factor, other)), None)
        if same is None:
            below_.append(factor)
        else:
            del above[same]
    divisor = size_of(below_)
    if is_literal(divisor, 0):
        raise LengthMismatch("beside a length of 0, −1 stands for no length; write the length itself")
    return [
        *new[: gaps[0]],
        size_of(above) if is_literal(divisor, 1) else size_of(above) // divisor,
        *new[gaps[0] + 1 :],
    ]


def _factors(n: Index) -> list[Index]:
    if isinstance(n, int) or n.op != "mul":
        return [n]
    return [factor for side in n.args for factor in _factors(as_index(as_int(side)))]


def joined(left: Entries, right: Entries) -> Entries:
    """One after the other, along the first axis."""
    left, right = alike(left, right)
    if not left.ndim or left.ndim != right.ndim or not all(map(same_length, left.lengths[1:], right.lengths[1:])):
        shapes = f"{shape_text(left.lengths)} and {shape_text(right.lengths)}"
        raise LengthMismatch(f"arrays of the shapes {shapes} cannot be joined: all their other lengths must agree")
    n, m = left.lengths[0], right.lengths[0]

    def entry(i: Index, *rest: Index) -> Term:
        return choice(i < n, lambda: _in_range(left, i, rest), lambda: _in_range(right, minus(i, n), rest))

    return left.like([plus(as_count(n), as_count(m)), *left.lengths[1:]], entry)


def _in_range(array: Entries, i: Index, rest: Sequence[Index]) -> Term:
    value = array.at(i, *rest)
    return guarded([below(as_int(i), array.lengths[0])], value) if isinstance(array, Formula) else value


def with_row(array: Entries, row: Entries, *, first: bool) -> Entries:
    """With one more row, at the start or at the end."""
    n, lengths = array.lengths[0], array.lengths[1:]
    if len(lengths) != row.ndim or not all(map(same_length, lengths, row.lengths)):
        raise LengthMismatch(f"a row of this array is {shape_text(lengths)}, not {shape_text(row.lengths)}")

    def entry(i: Index, *rest: Index) -> Term:
        if first:
            return choice(i == 0, lambda: row.at(*rest), lambda: array.at(i - 1, *rest))
        return choice(i < n, lambda: array.at(i, *rest), lambda: row.at(*rest))

    return array.like([as_count(n) + 1, *lengths], entry).typed_as("prepend" if first else "append", array, row)


def concatenated(operands: Sequence[object], axis: int) -> Entries:
    arrays = alike(*map(taken, _listed(operands)))
    axis = axis_of(axis, min(array.ndim for array in arrays))
    result = moved(reduce(joined, [moved(array, axis, 0) for array in arrays]), 0, axis)
    return result.typed_as_one("concatenate", *_with_axis(arrays, axis))


def stacked_along(operands: Sequence[object], axis: int) -> Entries:
    arrays = alike(*map(taken, _listed(operands)))
    return moved(stacked(arrays), 0, axis).typed_as_one("stack", *_with_axis(arrays, axis))


def _listed(operands: object) -> Sequence[object]:
    if not isinstance(operands, list | tuple) or not operands:
        raise InputError(f"the first argument is a list of arrays, as in concatenate([x, y]), not {operands!r:.40}")
    return operands


def _with_axis(arrays: Sequence[Entries], axis: int) -> list[Term | str]:
    return [notation("list", *arrays), *[f"axis={axis}"] * (axis != 0)] if isinstance(arrays[0], Formula) else []
