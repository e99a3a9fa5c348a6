"""Indices and lengths: Python integers where they are known, and integer terms elsewhere."""

import numbers
from collections import Counter
from typing import TypeAlias

from attnproof.spec.language.literals import native
from attnproof.spec.language.terms import Int, Term, expect, number

Index: TypeAlias = "Int | int"


def as_int(index: Term | int) -> Int:
    return expect(Int, index if isinstance(index, Term) else number(index))


def as_index(index: Index) -> Index:
    """A Python int if the value is known, and otherwise an integer term."""
    given: object = native(index)
    if isinstance(given, numbers.Integral) and not isinstance(given, bool):
        return int(given)
    if not isinstance(given, Int):
        raise TypeError(f"an index or a length must be an integer, not {given!r}")
    return int(given.value) if given.op == "num" else given


def plus(m: Index, n: Index) -> Index:
    return m + n if isinstance(m, int) and isinstance(n, int) else as_int(m) + n


def minus(m: Index, n: Index) -> Index:
    if isinstance(m, int) and isinstance(n, int):
        return m - n
    if isinstance(m, Int) and m.op == "add" and m.args[1] is number(n):
        return expect(Int, m.args[0])
    return as_int(m) - n


def _coefficients(index: Term) -> Counter[Term]:
    """The index as a linear combination of its other parts. The constant is the coefficient of 1."""
    coefficients: Counter[Term] = Counter()
    parts: list[tuple[Term, int]] = [(index, 1)]
    for term, factor in parts:  # the list grows
        if term.op in ("add", "sub"):
            parts += [(term.args[0], factor), (term.args[1], factor if term.op == "add" else -factor)]
        elif term.op == "mul" and term.args[0].op == "num":
            parts.append((term.args[1], factor * int(term.args[0].value)))
        elif term.op == "num":
            coefficients[number(1)] += factor * int(term.value)
        else:
            coefficients[term] += factor
    return coefficients


def same_length(m: Index, n: Index) -> bool:
    """Whether two lengths are the same linear combination, as ℓ + ℓ and 2ℓ are."""
    return not any(_coefficients((as_int(m) - n).bare).values())


def collected(index: Index) -> Index:
    """With like terms collected, as 2ℓ + 3 for ℓ + 1 + ℓ + 2. Only a sum of variables changes."""
    coefficients = _coefficients(as_int(index))
    constant = coefficients.pop(number(1), 0)
    if any(term.op != "var" for term in coefficients):
        return index
    terms = [(c, as_int(x) if abs(c) == 1 else abs(c) * as_int(x)) for x, c in coefficients.items()]
    total: Index = 0
    for c, term in [*sorted(terms, key=lambda pair: pair[0] < 0), (constant, as_int(abs(constant)))]:
        if c != 0:
            total = total - term if c < 0 else term if isinstance(total, int) else total + term
    return as_index(total) if any(coefficients.values()) else constant
