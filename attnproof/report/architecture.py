"""The formulas of `transformer.html`: a transformer's weights, with the slots of its residual stream by name."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from attnproof.spec import TERMS, Real, Stream, Transformer, Vec, number
from attnproof.spec.language.arrays.symbolic import notation
from attnproof.spec.language.binders import call, fresh, fresh_index, substitute, transformed
from attnproof.spec.language.indices import Index, as_int, is_evidently_at_least, monomials, same_length
from attnproof.spec.language.terms import Term, expect, make, subterms
from attnproof.spec.language.vectors import as_term, shape_of, tabulated
from attnproof.spec.syntax.printer import Notation, Printer
from attnproof.spec.syntax.tidying import SQUARES
from attnproof.spec.transformer.description import head_in_words
from attnproof.spec.transformer.slots import AffineForm, Sparse, laid_out
from attnproof.spec.transformer.stream import stream_of


def tex(value: object, names: "Notation | None" = None) -> str:
    return Printer(True, as_term(value), names, SQUARES).whole(as_term(value))


def is_computed(value: object) -> bool:
    """Whether it holds a definition, whose name may have other primes here than in the statement."""
    return any(t.op == "definition" for t in subterms(as_term(value)))


def word(name: str, *indices: Index) -> Real:
    """A number that prints as this name, upright, so that it is not taken for a variable of the claim."""
    shown = notation("word " + (name if name.rstrip("′").isidentifier() else f"⟨{name}⟩"))
    return expect(Real, make("guard", (notation("[]", shown, *indices), fresh("t", "real"))))


def form(row: AffineForm, read: Callable[[str], Real] = word) -> Real:
    """`read` gives what a slot holds, from its name or else its first coordinate."""
    total = number(0)
    for block in row.blocks:
        x = read(block.columns.name or str(block.columns.start))
        is_sum = block.full and not same_length(block.columns.width, 1)
        total += block.factor * (expect(Real, make("guard", (notation("sum", x), x))) if is_sum else x)
    return total if row.bias is None else total + row.bias


def writes(first: Sparse, output: Sparse, stream: Stream, unit: Callable[[Real], Real] = number) -> dict[str, Real]:
    """What is added to each slot by the first map, then `unit` on each of its rows, and then the output."""
    hidden, rows = (
        {str(place.start): row for place, row in zip(laid_out([row.width for row in m.rows])[0], m.rows, strict=True)}
        for m in (first, output)
    )
    written = {name: rows[str(stream.slots[name].start)] for name in output.writes}
    return {name: form(row, lambda start: unit(form(hidden[start]))) for name, row in written.items()}


def within(term: Term, indices: Sequence[Term], lengths: Sequence[Index]) -> Term:
    """The term without the branches that are not taken while each of these indices is below its length."""
    ends = [dict(zip(indices, map(as_int, at), strict=True)) for at in product(*((0, n - 1) for n in lengths))]

    def exceeds(larger: Term, smaller: Term, by: int) -> bool:
        gap = as_int(larger) - as_int(smaller)
        is_linear = all(len(m) <= 1 and all(t.op == "var" for t in m) for m in monomials(gap))  # so least at an end
        return is_linear and all(is_evidently_at_least(as_int(substitute(gap, end)), by) for end in ends)

    def step(t: Term) -> Term:
        if t.op != "ite" or t.args[0].op not in ("lt", "eq") or any(side.sort != "int" for side in t.args[0].args):
            return t
        (x, y), (test, then, otherwise) = t.args[0].args, t.args
        if test.op == "lt":
            return then if then is otherwise or exceeds(y, x, 1) else otherwise if exceeds(x, y, 0) else t
        return then if same_length(as_int(x), as_int(y)) else otherwise if exceeds(x, y, 1) or exceeds(y, x, 1) else t

    return transformed(term, step)


def answer(model: Transformer[object], tokens: object, size: Index, stream: Stream | None) -> tuple[list[Term], Term]:
    """The indices of an entry of the answer, and that entry, from the last layer's slots or its rows X."""

    def row(stream: Stream, at: Index) -> Vec[Real]:
        wide = {name: tabulated(slot.width, partial(word, name, at)) for name, slot in stream.slots.items()}
        return stream.vector(**{name: word(name, at) if same_length(v.length, 1) else v for name, v in wide.items()})

    rows = model.last_rows(tokens, size) if stream is None else tabulated(size, partial(row, stream))
    given = rows if model.readout is None else model.readout(TERMS, rows)
    indices: list[Term] = [fresh_index("r" if axis else "i") for axis, _ in enumerate(shape_of(given))]
    return indices, within(call(as_term(given), *indices), indices, shape_of(given))


FUNCTIONS = (tex, is_computed, word, form, writes, within, answer, fresh_index, head_in_words, same_length, stream_of)
