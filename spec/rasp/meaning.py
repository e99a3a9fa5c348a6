"""What a program means. This is the specification of a compiled transformer.

The same lines run on an array of NumPy, for a given input, and on a `Vec`, for a claim. Both go by `Array` here.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from attnproof.spec.language.definitions import definition
from attnproof.spec.language.functions import arange
from attnproof.spec.language.vectors import Vec
from attnproof.spec.rasp.steps import ENTRYWISE, OPERATORS, Step, in_order, preimages

Array: TypeAlias = NDArray[np.int64]
_PAIRS = 1 << 22  # of positions, which a selector on a given input holds at once


def indices(x: Array) -> Array:
    """0, …, n − 1."""
    return cast("Array", arange(x.shape[-1]) if isinstance(x, Vec) else np.arange(x.shape[-1]))


def full(x: Array, value: object) -> Array:
    """The value at each position."""
    return cast("Array", Vec.repeat(x.shape[-1], value) if isinstance(x, Vec) else np.full(x.shape[-1], value))


def among(x: Array, values: Sequence[int]) -> Array:
    return cast("Array", reduce(operator.or_, [x == value for value in values]) if values else x != x)


def mapped(table: tuple[tuple[int, int], ...], x: Array) -> Array:
    *cases, (result, _) = preimages(table).items()
    found = full(x, result)
    for result, arguments in reversed(cases):
        found = np.where(among(x, arguments), result, found)
    return found


def count(truths: Array) -> Array:
    return full(truths, truths.sum())


def prefix_count(truths: Array) -> Array:
    return np.cumsum(truths)


def select(
    related: tuple[tuple[int, int], ...], mask: str | None, keys: Array, queries: Array, rows: slice | None = None
) -> Array:
    """Row i says which positions j are selected. With `rows`, only those are given."""
    i, j = indices(queries)[:, None], indices(keys)[None, :]
    if rows is not None:
        i, queries = i[rows], queries[rows]
    cases = [(queries[:, None] == query) & among(keys, own)[None, :] for query, own in preimages(related).items()]
    selected = reduce(operator.or_, cases) if cases else (i < j) & (j < i)
    return cast("Array", selected if mask is None else selected & (j <= i if mask == "causal" else j < i))


def width(selected: Array) -> Array:
    return cast("Array", selected.sum(axis=-1))


def first(selected: Array) -> Array:
    """The first selected position, or n if there is none."""
    return cast("Array", np.where(selected, indices(selected), selected.shape[-1]).min(axis=-1))


def last(selected: Array) -> Array:
    """The last selected position, or −1 if there is none."""
    return cast("Array", np.where(selected, indices(selected), -1).max(axis=-1))


def at(values: Array, position: Array, default: int) -> Array:
    is_inside = (position >= 0) & (position < values.shape[-1])
    read = position if isinstance(position, Vec) else np.where(is_inside, position, 0).astype(int)  # NumPy reads both
    return np.where(is_inside, values[read], default)


_READERS: dict[str, Callable[[Array], Array]] = {"width": width, "first": first, "last": last}  # of a selector


class Meaning:
    """The array that each step gives on the input w."""

    def __init__(self, w: Array) -> None:
        self._w, self._is_symbolic = w, isinstance(w, Vec)
        self._arrays: dict[Step, Array] = {}

    def of(self, root: Step) -> Array:
        for step in in_order(root, self._arrays):
            if step.op == "select" and not self._is_symbolic:
                continue  # it has n² entries, so each step that reads it takes a few rows at a time
            array = self._computed(step)
            is_exact = self._is_symbolic or array.dtype == bool
            self._arrays[step] = array if is_exact else array.astype(object)  # Python's integers do not overflow
        return self._arrays[root]

    def _computed(self, step: Step) -> Array:
        if step.op in _READERS and not self._is_symbolic:
            return self._by_rows(_READERS[step.op], step.args[0])
        w, arrays = self._w, [self._arrays[arg] for arg in step.args]
        if step.op in ENTRYWISE:
            return self._entrywise(step, arrays)
        match step.op:
            case "number" | "truth":
                return full(w, _constant(step))
            case "tokens":
                return w
            case "indices":
                return indices(w)
            case "length":
                return full(w, w.shape[-1])
            case "count":
                return self._named(prefix_count if step.mask == "causal" else count)(*arrays)
            case "select":
                return self._named(select, step.pairs, step.mask)(*arrays)
            case "at":
                return self._named(at)(*arrays, *step.numbers)
        return self._named(_READERS[step.op])(*arrays)

    def _by_rows(self, read: Callable[[Array], Array], selector: Step) -> Array:
        keys, queries = (self._arrays[arg] for arg in selector.args)
        size = max(_PAIRS // len(keys), 1)
        blocks = (slice(start, start + size) for start in range(0, len(keys), size))
        return np.concatenate([read(select(selector.pairs, selector.mask, keys, queries, rows)) for rows in blocks])

    @staticmethod
    def _entrywise(step: Step, arrays: Sequence[Array]) -> Array:
        given = [_constant(arg) if arg.is_constant else array for arg, array in zip(step.args, arrays, strict=True)]
        match step.op:
            case "~":
                return ~arrays[0]
            case "where":
                return np.where(arrays[0], given[1], given[2])
            case "map":
                return mapped(step.pairs, arrays[0])
            case "among":
                return among(arrays[0], step.numbers)
        return cast("Callable[..., Array]", OPERATORS[step.op])(*given)

    def _named(self, function: Callable[..., Array], *settings: object) -> Callable[..., Array]:
        """In a claim, a step that looks at other positions goes by its name."""
        applied = partial(function, *settings)
        return definition(function.__name__)(applied) if self._is_symbolic else applied


def _constant(step: Step) -> int:
    return bool(step.numbers[0]) if step.is_truth else step.numbers[0]
