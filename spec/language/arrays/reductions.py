"""Sums, extrema and their like, along axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from attnproof.spec.errors import InputError
from attnproof.spec.language.arrays.entries import Entries, Part, numeric
from attnproof.spec.language.arrays.entrywise import arithmetic, as_truth
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.arrays.shapes import axis_of, moved, reshaped, size_of
from attnproof.spec.language.arrays.symbolic import Formula
from attnproof.spec.language.binders import bind, fresh_index
from attnproof.spec.language.indices import Index, as_int, is_literal
from attnproof.spec.language.terms import Prop, Real, Term, below, expect, implies, where

Axes: TypeAlias = "int | Sequence[int] | None"
Reduction: TypeAlias = Callable[[Entries, Index, Callable[[Index], Term]], Term]
"""From an array, a length and the entries along it, to one entry."""


def _fold(op: str) -> Reduction:
    return lambda array, n, entry: array.fold(op, n, lambda i: numeric(entry(i)))


def quantified(op: str, n: Index, body: Callable[[Index], Term]) -> Prop:
    """For all, or for some, index 0 ≤ i < n."""
    i = fresh_index()
    in_range, holds = below(i, as_int(n)), as_truth(body(i))
    return expect(Prop, bind(op, i, implies(in_range, holds) if op == "forall" else in_range & holds))


def _least(array: Entries, n: Index, entry: Callable[[Index], Term]) -> Real:
    return -array.fold("greatest", n, lambda i: -numeric(entry(i)))


def _first_place_of(extremum: Reduction) -> Reduction:
    def first_place(array: Entries, n: Index, entry: Callable[[Index], Term]) -> Real:
        best = numeric(extremum(array, n, entry))
        return _least(array, n, lambda i: where(numeric(entry(i)) == best, i, n))

    return first_place


REDUCTIONS: dict[str, Reduction] = {
    "sum": _fold("sum"),
    "prod": _fold("prod"),
    "max": _fold("greatest"),
    "min": _least,
    "argmax": _first_place_of(_fold("greatest")),
    "argmin": _first_place_of(_least),
    "all": lambda _, n, entry: quantified("forall", n, entry),
    "any": lambda _, n, entry: quantified("exists", n, entry),
}
_READ_WELL_ALONE = ("sum", "prod", "max", "all", "any")  # as Σ, Π, max, ∀ and ∃


def axes_of(array: Entries, axis: Axes) -> list[int]:
    listed = range(array.ndim) if axis is None else axis if isinstance(axis, Sequence) else [axis]
    axes = sorted(axis_of(k, array.ndim) for k in listed)
    if len(set(axes)) < len(axes):
        raise InputError(f"the axes {axis} name one axis twice")
    return axes


def options(axis: Axes, keepdims: bool = False) -> list[Part]:
    """The keywords, as they were typed."""
    if not isinstance(keepdims, bool):
        raise InputError(f"keepdims is True or False, not {keepdims!r:.40}")
    return [*[f"axis={axis}"] * (axis is not None), *["keepdims=True"] * keepdims]


def reduced(name: str, array: Entries, axis: Axes = None, keepdims: bool = False) -> Entries:
    """By one of the `REDUCTIONS`."""
    if name in ("max", "min") and array.holds_truths:
        name = "any" if name == "max" else "all"
    source = array if name in ("sum", "prod") else symbolic(array)
    axes = axes_of(source, axis)
    if name in ("argmax", "argmin") and len(axes) != 1:
        if axis is not None:
            raise InputError(f"{name} takes one axis, not {axis}")
        place = reduced(name, reshaped(source, [-1])).at()
        return source.like([1] * source.ndim * keepdims, lambda *_: place).typed_as_one(name, source)
    kept = [k for k in range(source.ndim) if keepdims or k not in axes]

    def nested(fixed: dict[int, Index], left: Sequence[int]) -> Term:
        if left:
            return REDUCTIONS[name](source, source.lengths[left[0]], lambda i: nested({**fixed, left[0]: i}, left[1:]))
        entry = source.at(*(fixed[k] for k in range(source.ndim)))
        return as_truth(entry) if name in ("all", "any") else numeric(entry)

    lengths = [1 if k in axes else source.lengths[k] for k in kept]
    result = source.like(lengths, lambda *index: nested(dict(zip(kept, index, strict=True)), axes))
    typed = [source, *options(axis, keepdims)]
    if name in _READ_WELL_ALONE and (result.holds_truths or not result.ndim):
        return result.typed_as(name, *typed)
    return result.typed_as_one(name, *typed)


def mean(array: Entries, axis: Axes = None, keepdims: bool = False, ddof: int = 0) -> Entries:
    count = size_of([array.lengths[k] for k in axes_of(array, axis)])
    divisor = count if is_literal(ddof, 0) else _not_negative(count - ddof)
    result = arithmetic("div", reduced("sum", array, axis, keepdims), divisor)
    return result.typed_as_one("mean", array, *options(axis, keepdims))


def _not_negative(n: Index) -> Real | int:
    return max(n, 0) if isinstance(n, int) else where(n >= 0, n, 0)


def variance(array: Entries, axis: Axes = None, keepdims: bool = False, ddof: int = 0) -> Entries:
    """The sum of the squares around the mean, over their number less `ddof`."""
    centred = arithmetic("sub", array, mean(array, axis, keepdims=True))
    result = mean(arithmetic("mul", centred, centred), axis, keepdims, ddof)
    return result.typed_as_one("var", array, *options(axis, keepdims), *[f"ddof={ddof}"] * (ddof != 0))


def running(op: str, array: Entries, axis: int | None) -> Entries:
    """The "sum" or "prod" up to each entry. Without an axis, the array is read row by row."""
    source = reshaped(array, [-1]) if axis is None and array.ndim != 1 else array
    along = axis_of(0 if axis is None else axis, source.ndim)

    def entry(*index: Index) -> Term:
        return source.fold(op, index[along] + 1, lambda k: source.number(*index[:along], k, *index[along + 1 :]))

    return source.like(source.lengths, entry).typed_as_one("cum" + op, array, *options(axis))


def on_vectors(function: Callable[[Formula], Formula], array: Formula, axis: int) -> Entries:
    """A map from vectors to vectors of the same length, applied along one axis."""
    source = symbolic(moved(array, axis, -1))
    if source.ndim == 1:
        return function(source)

    def entry(*index: Index) -> Term:
        vector = source
        for i in index[:-1]:
            vector = vector.row(i)
        return function(vector).at(index[-1])

    return moved(source.like(source.lengths, entry), -1, axis)
