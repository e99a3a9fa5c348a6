"""An array from a Python function that gives its rows. The function is called at once, and never later."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attnproof.spec.language.arrays.entries import Entries
from attnproof.spec.language.arrays.reading import stacked, symbolic
from attnproof.spec.language.arrays.symbolic import SHORT, Formula, Table
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.indices import Index, LengthMismatch, as_index, as_int, collected, same_length
from attnproof.spec.language.terms import Int, Term, make


def at_a_symbol(length: Index, row: Callable[[Index], Entries]) -> Formula:
    """From one call, at a new index."""
    i = fresh_index()
    try:
        return _with_first_axis(length, i, symbolic(row(i)))
    except IndexError as error:
        if not str(error).startswith("only integers"):
            raise
        raise TypeError("an array of NumPy cannot be read at an unknown index; index Vec.of(array) instead") from None


def at_each_index(length: int, row: Callable[[Index], Entries]) -> Entries:
    """From a call at each index, in order. If one formula in the index gives all the rows, the array is that."""
    rows = [row(k) for k in range(length)]
    formulas = [array for array in rows if isinstance(array, Formula)]
    if len(formulas) < max(length, 1) or all(isinstance(array, Table) for array in formulas):
        return stacked(rows)
    i, first = fresh_index(), formulas[0]
    if any(array.ndim != first.ndim or not all(map(same_length, array.lengths, first.lengths)) for array in formulas):
        return stacked(rows)
    entry = _generalised([array.at(*first.indices) for array in formulas], i)
    return stacked(rows) if entry is None else Formula((length, *first.lengths), (i, *first.indices), entry)


def typed_entrywise(array: Formula, source: Entries) -> Formula:
    """If each entry of a vector is one function of the source's, it prints as that function of the source."""
    if array.ndim != 1 or source.ndim != 1:
        return array
    entry, argument, own = array.entry, source.at(*array.indices), array.indices[0].free
    if entry.op == "app" and entry.args[1] is argument and not own <= entry.args[0].free:
        return array.typed_as("apply", entry.args[0], source)
    if entry.op == "max" and entry.args[0] is argument and entry.args[1].op == "num":
        return array.typed_as("maximum", source, entry.args[1])
    return array.typed_as(entry.op, source) if len(entry.args) == 1 and entry.args[0] is argument else array


def _with_first_axis(length: Index, i: Int, row: Formula) -> Formula:
    lengths = [collected(as_int(n).bare) if i.free <= as_int(n).free else n for n in row.lengths]
    for n in lengths:
        if i.free <= as_int(n).free:
            raise LengthMismatch(f"the rows of an array must have one length, and row i has {n}; pad them with where()")
    return Formula((length, *map(as_index, lengths)), (i, *row.indices), row.entry)


def _generalised(entries: Sequence[Term], i: Int) -> Term | None:
    """The term that is entries[k] at i = k, if they differ only in integers that rise evenly with k."""
    found: dict[tuple[int, ...], Term | None] = {}

    def common(terms: Sequence[Term], is_index: bool) -> Term | None:
        key = (is_index, *map(id, terms))
        if key not in found:
            found[key] = compared(terms, is_index)
        return found[key]

    def compared(terms: Sequence[Term], is_index: bool) -> Term | None:
        first = terms[0]
        if all(term is first for term in terms):
            return first
        if all(term.op == "num" and term.sort == "int" for term in terms):
            start, step = int(first.value), int(terms[1].value - first.value)
            is_even = all(term.value == start + step * k for k, term in enumerate(terms))
            is_no_accident = is_index or (start, step) == (0, 1) or len(terms) > SHORT
            return as_int(collected(step * i + start)) if is_even and is_no_accident else None
        outline = (first.op, first.data, first.hint, len(first.args))
        if not first.args or any((t.op, t.data, t.hint, len(t.args)) != outline for t in terms):
            return None
        args: list[Term] = []
        for column in zip(*(term.args for term in terms), strict=True):
            if (arg := common(column, first.op in ("app", "notation"))) is None:
                return None
            args.append(arg)
        return make(first.op, tuple(args), first.data, first.hint)

    try:
        return common(entries, is_index=False)
    except RecursionError:
        return None
