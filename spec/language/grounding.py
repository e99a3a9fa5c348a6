"""A statement at concrete sizes and values, with its folds and index quantifiers written out."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias, cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.binders import bind, call, instance, opened, rebuild
from attnproof.spec.language.quantifiers import VECTOR, as_term, dimension, index_range, of_real, of_vector
from attnproof.spec.language.terms import (
    FALSE,
    FOLDS,
    TRUE,
    UNDEFINED,
    Number,
    Real,
    Sort,
    T,
    Term,
    as_sort,
    expect,
    fits,
    make,
    number,
    where,
)
from attnproof.spec.language.vectors import Vec

Value: TypeAlias = "Number | Iterable[Value] | Callable[..., object]"
_INDEX_ARITHMETIC: dict[str, Callable[..., int | bool]] = {
    "add": lambda m, n: m + n,
    "sub": lambda m, n: m - n,
    "mul": lambda m, n: m * n,
    "neg": lambda m: -m,
    "lt": lambda m, n: m < n,
    "le": lambda m, n: m <= n,
    "eq": lambda m, n: m == n,
}
_LONGEST = 10_000


def value_of(value: object, sort: Sort) -> Term:
    """A number, a nested list or a Python function as a term of this sort. An index outside a list is undefined."""
    term: Term
    if isinstance(value, Term):
        term = value
    elif callable(value) and isinstance(sort, tuple):
        term = of_vector(dimension("any"), value) if sort[0] == VECTOR else of_real(value)
    elif isinstance(value, Vec) and not isinstance(value.length, int):
        term = as_term(value)
    elif isinstance(value, Iterable) and not isinstance(value, str) and isinstance(sort, tuple):
        term = _table([value_of(entry, sort[1]) for entry in value], sort[1])
    elif isinstance(value, numbers.Real):
        term = number(cast("Number", value))
    else:
        raise InputError(f"{value!r} is not a number, a list or a function of the kind that is needed")
    if not fits(term.sort, sort):
        raise InputError(f"{value!r} is not {'an integer' if sort == 'int' else 'of the kind that is needed'}")
    return term


def _table(entries: list[Term], sort: Sort) -> Term:
    i, j = dimension("row#"), dimension("column#")
    cell = UNDEFINED
    for k, entry in reversed(list(enumerate(entries))):
        cell = where(i == k, expect(Real, entry if sort == "real" else call(entry, j)), cell)
    return bind("lam", i, cell if sort == "real" else bind("lam", j, cell))


def unrolled(root: T, values: Mapping[str, object] | None = None) -> T:
    """The same term, where each fold and index quantifier of a known length is written out.

    A "for all" whose variable is named in `values` is taken at that value, which makes the result a special case.
    """
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term not in done:
            done[term] = rewrite(term)
        return done[term]

    def length(n: Term | None) -> range | None:
        n = None if n is None else visit(n)
        return range(int(n.value)) if n is not None and n.op == "num" and n.value <= _LONGEST else None

    def rewrite(term: Term) -> Term:
        op = term.op
        if op in FOLDS and (indices := length(term.args[1])) is not None:
            entries = [expect(Real, visit(call(term.args[0], number(k)))) for k in indices]
            empty = {"sum": number(0), "prod": number(1), "greatest": UNDEFINED}[op]
            return TERMS.fold(op, Vec.of(entries)) if entries else empty
        if op in ("forall", "exists") and (indices := length(index_range(term))) is not None:
            cases = (visit(instance(term, number(k)).args[1]) for k in indices)
            return make("and" if op == "forall" else "or", tuple(cases))
        if op == "forall" and values and term.hint in values:
            return visit(instance(term, value_of(values[term.hint], as_sort(term.data))))
        if op in ("lam", "forall", "exists"):
            variable, body = opened(term)
            return bind(op, variable, visit(body), tuple(map(visit, term.args[1:])))
        if op == "named":
            return term
        if op == "ite" and (condition := visit(term.args[0])) in (TRUE, FALSE):
            return visit(term.args[1 if condition is TRUE else 2])
        args = tuple(map(visit, term.args))
        if op in _INDEX_ARITHMETIC and all(a.op == "num" and a.sort == "int" for a in args):
            result = _INDEX_ARITHMETIC[op](*(int(a.value) for a in args))
            return (TRUE if result else FALSE) if isinstance(result, bool) else number(result)
        return rebuild(term, args)

    return expect(type(root) if not isinstance(root, Real) else cast("type[T]", Real), visit(root))
