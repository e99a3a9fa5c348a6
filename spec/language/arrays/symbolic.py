"""An array in a claim: a shape, and one entry with an index bound for each axis. Indexing substitutes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from weakref import WeakKeyDictionary

from attnproof.spec.language.arrays.entries import Entries, Part, balanced, looked_up
from attnproof.spec.language.binders import bind, call, fresh_index, rebuild, replaced, substitute
from attnproof.spec.language.constants import carried_out
from attnproof.spec.language.indices import Index, as_index, as_int, as_length, collected
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import FALSE, TRUE, Int, Prop, Real, Term, apply, expect, make, number, subterms

SHORT = 24  # a sum of up to so many terms is written out
_LARGE = 300  # an entry of more subterms, or a table of more entries, stands once and is referred to
_STEPS = {"sum": "add", "prod": "mul", "greatest": "max"}


class Formula(Entries):
    """`entry` speaks of the `indices`, which are new variables that occur nowhere else. `form` is its notation."""

    def __init__(self, lengths: Sequence[Index], indices: Sequence[Int], entry: Term, form: Term | None = None) -> None:
        self.lengths, self.indices = tuple(map(as_length, lengths)), tuple(indices)
        self._entry, self._form = entry, form
        self._read: dict[tuple[int, ...], Term] = {}

    def __reduce__(self) -> tuple[Callable[..., Formula], tuple[object, ...]]:
        return of_term, (self.term, self.lengths)

    @property
    def entry(self) -> Term:
        return self._entry

    @property
    def form(self) -> Term | None:
        return self._form

    @property
    def holds_truths(self) -> bool:
        return self.entry.sort == "prop"

    @property
    def has_variables(self) -> bool:
        return bool(self.term.free)

    def at(self, *index: Index) -> Term:
        known = tuple(i for i in index if isinstance(i, int))
        if len(known) < self.ndim:
            return self._with(index)
        if known not in self._read:
            self._read[known] = self._with(index)
        return self._read[known]

    def _with(self, index: Sequence[Index]) -> Term:
        """On an axis of known length, a known index also settles the branches that ask for it."""
        known: dict[Term, Term] = {}
        others: dict[Term, Term] = {}
        for variable, i, n in zip(self.indices, index, self.lengths, strict=False):
            (known if isinstance(i, int) and isinstance(n, int) else others)[variable] = as_int(i)
        entry = replaced(self.entry, known, _settled) if known else self.entry
        return substitute(entry, others) if others else entry

    def row(self, i: Index) -> Formula:
        form = None if self.form is None else notation("[]", self, i)
        if self.form is not None and self.form.data == "whole":
            form = notation("whole", call(self.form.args[0], as_int(i)), *self.lengths[1:])
        return Formula(self.lengths[1:], self.indices[1:], self._with([i]), form)

    def like(self, lengths: Sequence[Index], entry: Callable[..., Term]) -> Formula:
        return built(lengths, entry)

    def fold(self, op: str, length: Index, entry: Callable[[Index], Real]) -> Real:
        if isinstance(length, int) and 0 < length <= SHORT:
            return written_out(op, [entry(k) for k in range(length)])
        i = fresh_index()
        return expect(Real, make(op, (bind("lam", i, entry(i), (as_int(length),)), as_int(length))))

    def typed_as(self, symbol: str, *parts: Part) -> Formula:
        if not self.ndim or any(isinstance(part, Entries) and not isinstance(part, Formula) for part in parts):
            return self
        return Formula(self.lengths, self.indices, self.entry, notation(symbol, *parts))

    def typed_as_one(self, symbol: str, *parts: Part) -> Formula:
        form, own = notation(symbol, *parts), frozenset().union(*(i.free for i in self.indices))
        varying = subterms(self.entry, enter=lambda t: not own.isdisjoint(t.free))
        is_large = next(islice(varying, _LARGE, None), None) is not None
        array = of_term(_reference_to("array", self.term, self), self.lengths) if is_large else self
        return Formula(self.lengths, array.indices, array._noted(form), form)

    def _noted(self, form: Term) -> Term:
        note = notation("entry", form, notation("tuple", *self.lengths), *self.indices) if self.ndim else form
        is_noted = self.entry.op == "guard" and self.entry.args[0].data == "entry"
        return make("guard", (note, self.entry.args[1] if is_noted else self.entry))

    @cached_property
    def term(self) -> Term:
        """The map from its indices to its entries."""
        is_plain = self.form is None or self.form.data == "whole"
        term = self.entry if self.form is None or is_plain else self._noted(self.form)
        for i, n in reversed(list(zip(self.indices, self.lengths, strict=True))):
            term = bind("lam", i, term, (as_int(n),))
        return term

    def substituted(self, values: Mapping[Term, Term]) -> Formula:
        lengths = [n if isinstance(n, int) else as_index(as_int(substitute(n, values))) for n in self.lengths]
        lengths = [n if isinstance(n, int) or n.free else collected(n) for n in lengths]
        return Formula(lengths, self.indices, substitute(self.entry, values))


class Table(Formula):
    """Entries given one by one, in NumPy's order. Its formula is a search among them, and is built when needed."""

    def __init__(self, sizes: Sequence[int], entries: Sequence[Term | Fraction]) -> None:
        self.sizes, self.entries = tuple(sizes), tuple(entries)
        self.lengths, self.indices = tuple(map(as_length, sizes)), tuple(fresh_index() for _ in sizes)

    def __reduce__(self) -> tuple[Callable[..., Formula], tuple[object, ...]]:
        return Table, (self.sizes, self.entries)

    @property
    def holds_truths(self) -> bool:
        return bool(self.entries) and isinstance(self.entries[0], Prop)

    @property
    def has_variables(self) -> bool:
        return any(isinstance(entry, Term) and entry.free for entry in self.entries)

    def at(self, *index: Index) -> Term:
        is_large = len(self.entries) > _LARGE or max(self.sizes) > SHORT
        if is_large and self.entries and not all(isinstance(i, int) for i in index):
            return call(self._reference, *map(as_int, index))
        return self._searched(index) if self.entries else number(0)

    def _searched(self, index: Sequence[Index], axis: int = 0, start: int = 0) -> Term:
        if axis == self.ndim:
            entry = self.entries[start]
            return entry if isinstance(entry, Term) else number(entry)
        size = self.sizes[axis]
        return looked_up(lambda k: self._searched(index, axis + 1, start * size + k), size, index[axis])

    @cached_property
    def _reference(self) -> Term:
        term = self._searched([as_int(make("bound", (), (k, "int"))) for k in reversed(range(self.ndim))])
        for size in reversed(self.sizes):
            term = make("lam", (term, number(size)), "int")
        return _reference_to("table", term, Table(self.sizes, self.entries))

    @cached_property
    def entry(self) -> Term:
        return self.at(*self.indices)

    @cached_property
    def form(self) -> Term:
        return notation("list", *(self.row(k) for k in range(self.sizes[0])))

    def row(self, i: Index) -> Formula:
        if not isinstance(i, int):
            return built(self.lengths[1:], partial(self.at, i)).typed_as("[]", self, i)
        size = math.prod(self.sizes[1:])
        return Table(self.sizes[1:], self.entries[i * size : (i + 1) * size]) if self.sizes[1:] else single(self.at(i))


def built(lengths: Sequence[Index], entry: Callable[..., Term]) -> Formula:
    indices = [fresh_index() for _ in lengths]
    return Formula(lengths, indices, entry(*indices))


def single(term: Term) -> Formula:
    return Formula((), (), term)


def of_term(term: Term, lengths: Sequence[Index]) -> Formula:
    """The array of this shape that a map from indices stands for."""
    return built(lengths, partial(call, term))


def written_out(op: str, entries: Sequence[Real]) -> Real:
    """A fold of at least one entry, as a chain of its steps."""
    return balanced(partial(apply, _STEPS[op]), entries)


def entries_of_fold(fold: Term) -> list[Real] | None:
    """If their number is known."""
    if not isinstance(n := collected(as_int(fold.args[1].bare)), int):
        return None
    array = of_term(fold.args[0], [max(n, 0)])
    return [array.number(k) for k in range(n)]


def notation(symbol: str, *parts: Part) -> Term:
    """How something was typed. It says nothing, and only the printers read it."""
    return make("notation", tuple(map(_form, parts)), symbol)


def _form(part: Part) -> Term:
    if isinstance(part, Formula):
        if not part.ndim:
            return part.entry
        return notation("array", part.term, *part.lengths) if part.form is None else part.form
    if isinstance(part, str):
        return notation("word " + part)
    return number(part) if isinstance(part, int) else expect(Term, part)


_REFERRED_TO: WeakKeyDictionary[Term, Formula] = WeakKeyDictionary()


def referred_to(reference: Term) -> Formula | None:
    """The array of known shape that a definition without arguments was made for."""
    return _REFERRED_TO.get(reference)


def _reference_to(name: str, function: Term, array: Formula) -> Term:
    """A definition without arguments. Reading it at new indices copies nothing."""
    reference = make("definition", (function,), (name, 0))
    if all(isinstance(n, int) for n in array.lengths):
        _REFERRED_TO[reference] = array
        if name == "table":
            _REFERRED_TO[reference.bare] = array
    return reference


def _settled(term: Term, args: tuple[Term, ...]) -> Term:
    """`term` with other arguments, and its outermost operator carried out if they are numerals or truths."""
    op = term.op
    if op in ("ite", "guard") and args[0] is TRUE:
        return args[1]
    if op == "guard" and args[0].data == "entry" and args[1].op == "num":
        return args[1]
    if op == "ite" and args[0] is FALSE:
        return args[2]
    result = carried_out(rebuild(term, args))
    if op in ("add", "sub") and isinstance(result, Int):
        return as_int(collected(result))
    if op in FOLDS and args[1].op == "num" and 0 < args[1].value <= SHORT and not result.loose:
        return written_out(op, entries_of_fold(result) or ())
    return _read_through(result) if op == "app" and not isinstance(result.sort, tuple) else result


def _read_through(entry: Term) -> Term:
    """A known entry of an array that is referred to is that entry itself."""
    head, index = entry, list[int]()
    while head.op == "app" and head.args[1].op == "num" and isinstance(i := head.args[1], Int):
        head, index = head.args[0], [int(as_index(i)), *index]
    array = _REFERRED_TO.get(head) if head.op == "definition" and index else None
    if array is None or not all(0 <= k < int(n) for k, n in zip(index, array.lengths, strict=True)):
        return entry
    return array.at(*index)
