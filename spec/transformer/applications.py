"""For reports: the parts that gave a matrix of a claim outside any `Transformer`, and the rows that they were given."""

from collections.abc import MutableMapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.binders import call, fresh_index
from attnproof.spec.language.indices import Index, same_length
from attnproof.spec.language.terms import Term
from attnproof.spec.language.vectors import Vec, shape_of


class Application(NamedTuple):
    parts: tuple[object, ...]
    rows: Vec[object]
    shape: tuple[Index, ...] | None  # of the result, if that is the rows after the parts


APPLIED: MutableMapping[Term, Application] = WeakKeyDictionary()


def remember(part: object, rows: Vec[object], result: Vec[object], gives_rows: bool = True) -> None:
    """If the rows are all that earlier parts gave, this one continues them."""
    before, after = _source(rows), _source(result)
    if after is None or after is before:
        return
    earlier = None if before is None else APPLIED.get(before)
    if earlier is None or earlier.shape is None or not all(map(same_length, earlier.shape, shape_of(rows))):
        earlier = Application((), rows, None)
    APPLIED[after] = Application((*earlier.parts, part), earlier.rows, shape_of(result) if gives_rows else None)


def _source(matrix: Vec[object]) -> Term | None:
    """The bare definition or recursion whose entry i, j is the matrix's. A short matrix has it as its notation."""
    array, i, j = symbolic(matrix), fresh_index(), fresh_index()
    form = array.form
    entry = (call(form.args[0].args[0], i, j) if form is not None and form.data == "as" else array.at(i, j)).bare
    source = entry.args[0].args[0] if entry.op == "app" and entry.args[0].op == "app" else entry
    is_whole = source is not entry and call(source, i, j) is entry and source.free.isdisjoint(i.free | j.free)
    return source if is_whole and source.op in ("definition", "iterate") else None
