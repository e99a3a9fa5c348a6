"""Operations entry by entry, with NumPy's broadcasting."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import cast

from attnproof.spec.language.arrays.entries import Entries, choice, numeric
from attnproof.spec.language.arrays.reading import operands, symbolic
from attnproof.spec.language.indices import Index, LengthMismatch, is_literal, same_length, shape_text
from attnproof.spec.language.terms import Prop, Real, Term, iff, prop

ARITHMETIC: dict[str, Callable[..., Real]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "pow", "mod", "floordiv")},
    "div": operator.truediv,
}


def broadcast(*shapes: Sequence[Index]) -> list[Index]:
    """The common shape. From the last axis on, each pair of lengths must be the same, or one of them the literal 1."""
    common: list[Index] = [1] * max(map(len, shapes))
    for shape in shapes:
        for axis, n in enumerate(shape, len(common) - len(shape)):
            if not (is_literal(n, 1) or is_literal(common[axis], 1) or same_length(common[axis], n)):
                raise LengthMismatch(
                    f"the shapes {' and '.join(map(shape_text, shapes))} do not broadcast, since the lengths "
                    f"{common[axis]} and {n} differ: use one length for both, or add an axis as in x[:, None]"
                )
            if is_literal(common[axis], 1):
                common[axis] = n
    return common


def within(lengths: Sequence[Index], index: Sequence[Index]) -> list[Index]:
    """The index into an array of these lengths, from one into a shape that it is broadcast to."""
    own = index[len(index) - len(lengths) :]
    return [0 if is_literal(n, 1) else i for n, i in zip(lengths, own, strict=True)]


def entrywise(symbol: str, operation: Callable[..., Term], arrays: Sequence[Entries]) -> Entries:
    def entry(*index: Index) -> Term:
        return operation(*(array.at(*within(array.lengths, index)) for array in arrays))

    return arrays[0].like(broadcast(*(array.lengths for array in arrays)), entry).typed_as(symbol, *arrays)


def function(name: str, of_numbers: Callable[..., Term], *given: object) -> Entries:
    """A function of numbers in a claim."""
    return entrywise(name, lambda *entries: of_numbers(*map(numeric, entries)), [*map(symbolic, given)])


def arithmetic(op: str, *given: object) -> Entries:
    arrays = operands(*given)
    if op == "mul" and all(array.holds_truths for array in arrays):
        return logic("and", *arrays)
    require_a_number(*arrays)
    return entrywise(op, lambda *entries: ARITHMETIC[op](*map(numeric, entries)), arrays)


def require_a_number(*arrays: Entries) -> None:
    if all(array.holds_truths for array in arrays):
        raise TypeError("on truth values alone, NumPy's arithmetic is logic: write |, & and ~, or where(p, 1, 0)")


def comparison(op: str, left: object, right: object) -> Entries:
    """One of "lt", "le", "eq" and "ne"."""

    def compared(s: Term, t: Term) -> Prop:
        if op == "ne":
            return ~agree(s, t)
        return agree(s, t) if op == "eq" else prop(op, numeric(s), numeric(t))

    return entrywise(op, compared, [symbolic(left), symbolic(right)])


def agree(s: Term, t: Term) -> Prop:
    return iff(s, t) if isinstance(s, Prop) and isinstance(t, Prop) else prop("eq", numeric(s), numeric(t))


def logic(op: str, *given: object) -> Entries:
    """One of "and", "or" and "not"."""
    arrays = [symbolic(operand) for operand in given]
    if not all(array.holds_truths for array in arrays):
        raise TypeError("&, | and ~ take truth values: put each comparison in brackets, as in (x > 0) & (x < 1)")
    return entrywise(op, lambda *entries: prop(op, *entries), arrays)


def as_truth(entry: Term) -> Prop:
    """As in NumPy, a number is true unless it is 0."""
    return entry if isinstance(entry, Prop) else cast("Real", entry) != 0


def selection(condition: object, then: object, otherwise: object) -> Entries:
    def selected(test: Term, s: Term, t: Term) -> Term:
        return choice(as_truth(test), lambda: s, lambda: t)

    return entrywise("where", selected, [symbolic(condition), symbolic(then), symbolic(otherwise)])
