"""Typed terms: the one language of formulas, constructions and claims.

Terms are immutable and interned, so two terms are the same exactly when ``a is b``; ``a == b`` builds the
proposition. Nothing is simplified, so ``x/x`` keeps its divisor. The operators:

=============================  ==========================================================================
num, var, bound                a rational in ``value``; a free variable; a de Bruijn index
pi, undefined                  constants; ``undefined`` ends a branch list that may have no true condition
add, sub, mul, div, pow, neg   arithmetic
min, max, exp, log, …          functions; `operators` has their table
ite                            (condition, then, otherwise); only the chosen branch must be defined
lt, le, eq                     comparisons
and, or, not, implies          read from the left and only as far as needed; ``and`` of nothing is true
lam, app, forall, exists       binders hold (body, *shape); the shape only says which indices are in range
sum, prod, greatest            folds (lam, n) over the indices 0 ≤ i < n
named                          a predicate such as "continuous", whose meaning named facts give
=============================  ==========================================================================
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NoReturn, TypeAlias, TypeVar, overload
from weakref import WeakValueDictionary

from attnproof.spec.errors import InputError

Sort: TypeAlias = "Literal['real', 'int', 'prop'] | tuple[Sort, Sort]"
Data: TypeAlias = "Fraction | str | tuple[str, Sort] | tuple[int, Sort] | Sort | None"
Number: TypeAlias = "Real | Fraction | int | float"

BINDERS = frozenset({"lam", "forall", "exists"})
FOLDS = frozenset({"sum", "prod", "greatest"})


class Term:
    """A node of the syntax graph. Build one with operators, the functions of this package, or `make`."""

    __slots__ = ("__weakref__", "args", "data", "free", "hint", "loose", "op", "sort")
    op: str
    args: tuple[Term, ...]
    data: Data
    sort: Sort
    free: frozenset[tuple[str, Sort]]  # the (name, sort) of each free variable
    loose: int  # one more than the largest de Bruijn index that points outside this term
    hint: str  # the name under which a binder's variable prints; no part of the term's identity

    def __init__(self, *_: object) -> None:
        raise TypeError("make a variable with real(), dimension() or vector(), and a constant with number()")

    @property
    def value(self) -> Fraction:
        if not isinstance(self.data, Fraction):
            raise TypeError(f"{self} is not a numeral")
        return self.data

    @property
    def name(self) -> str:
        name = self.data[0] if isinstance(self.data, tuple) else self.data
        if self.op not in ("var", "named") or not isinstance(name, str):
            raise TypeError(f"{self} has no name")
        return name

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a symbolic term has no truth value: write &, |, ~ for and, or, not; (a < x) & (x < b) for "
            "a < x < b; where() for if; and maximum(), minimum() for max, min"
        )

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[object, ...]]:
        return make, (self.op, self.args, self.data, self.hint)

    def __repr__(self) -> str:
        from attnproof.spec.syntax.printer import text

        return text(self)


class Prop(Term):
    """A proposition. Combine with ``&``, ``|``, ``~`` and `implies`."""

    __slots__ = ()

    def __and__(self, other: Prop) -> Prop:
        return prop("and", self, other)

    def __or__(self, other: Prop) -> Prop:
        return prop("or", self, other)

    def __invert__(self) -> Prop:
        return prop("not", self)


class Real(Term):
    """A real number. A Python float beside one stands for the decimal that it prints as."""

    __slots__ = ()
    __hash__ = object.__hash__

    def __add__(self, other: Number) -> Real:
        return apply("add", self, other)

    def __radd__(self, other: Number) -> Real:
        return apply("add", other, self)

    def __sub__(self, other: Number) -> Real:
        return apply("sub", self, other)

    def __rsub__(self, other: Number) -> Real:
        return apply("sub", other, self)

    def __mul__(self, other: Number) -> Real:
        return apply("mul", self, other)

    def __rmul__(self, other: Number) -> Real:
        return apply("mul", other, self)

    def __truediv__(self, other: Number) -> Real:
        return apply("div", self, other)

    def __rtruediv__(self, other: Number) -> Real:
        return apply("div", other, self)

    def __pow__(self, other: Number) -> Real:
        return apply("pow", self, other)

    def __rpow__(self, other: Number) -> Real:
        return apply("pow", other, self)

    def __neg__(self) -> Real:
        return apply("neg", self)

    def __abs__(self) -> Real:
        return apply("abs", self)

    def __lt__(self, other: Number) -> Prop:
        return prop("lt", self, number(other))

    def __le__(self, other: Number) -> Prop:
        return prop("le", self, number(other))

    def __gt__(self, other: Number) -> Prop:
        return prop("lt", number(other), self)

    def __ge__(self, other: Number) -> Prop:
        return prop("le", number(other), self)

    def __eq__(self, other: Number) -> Prop:  # type: ignore[override]
        # Python asks an Int on the right first. Putting it back there keeps x == 0 from printing as 0 == x.
        swapped = isinstance(self, Int) and type(other) is Real
        return prop("eq", number(other), self) if swapped else prop("eq", self, number(other))

    def __ne__(self, other: Number) -> Prop:  # type: ignore[override]
        return ~(self == other)


class Int(Real):
    """An integer, such as an index or a dimension."""

    __slots__ = ()

    @overload
    def __add__(self, other: Int | int) -> Int: ...
    @overload
    def __add__(self, other: Number) -> Real: ...
    def __add__(self, other: Number) -> Real:
        return apply("add", self, other)

    @overload
    def __sub__(self, other: Int | int) -> Int: ...
    @overload
    def __sub__(self, other: Number) -> Real: ...
    def __sub__(self, other: Number) -> Real:
        return apply("sub", self, other)


def fits(actual: Sort, wanted: Sort) -> bool:
    """Whether a term of sort `actual` may stand where `wanted` is asked for: integers are reals."""
    if isinstance(actual, tuple) and isinstance(wanted, tuple):
        return actual[0] == wanted[0] and fits(actual[1], wanted[1])
    return actual == wanted or (actual, wanted) == ("int", "real")


_PROP: tuple[Sort, ...] = ("prop",)
_INT: tuple[Sort, ...] = ("int",)
SIGNATURES: dict[str, tuple[tuple[Sort, ...], Sort]] = {
    **dict.fromkeys(("pi", "undefined"), ((), "real")),
    "neg": (("real",), "real"),
    **dict.fromkeys(("add", "sub", "mul", "div", "pow", "min", "max"), (("real", "real"), "real")),
    **dict.fromkeys(("lt", "le", "eq"), (("real", "real"), "prop")),
    **dict.fromkeys(FOLDS, ((("int", "real"), "int"), "real")),
    "ite": (("prop", "real", "real"), "real"),
    "not": (("prop",), "prop"),
    "implies": (("prop", "prop"), "prop"),
}


def as_sort(data: object) -> Sort:
    """`data`, checked to be a sort."""
    match data:
        case "real" | "int" | "prop":
            return data
        case (domain, codomain):
            return as_sort(domain), as_sort(codomain)
    raise TypeError(f"{data!r} is not a sort")


def _sort_of(op: str, args: tuple[Term, ...], data: Data) -> Sort:
    wanted: tuple[Sort, ...]
    result: Sort
    if op in SIGNATURES and data is None:
        wanted, result = SIGNATURES[op]
        if op in ("add", "sub", "mul", "neg", "ite") and all(a.sort != "real" for a in args):
            result = "int"
    elif op == "num" and isinstance(data, Fraction):
        wanted, result = (), "int" if data.denominator == 1 else "real"
    elif op in ("var", "bound") and isinstance(data, tuple):
        wanted, result = (), as_sort(data[1])
    elif op in ("and", "or") and data is None:
        wanted, result = _PROP * len(args), "prop"
    elif op == "named":
        wanted, result = tuple(a.sort for a in args), "prop"
    elif op == "lam":
        wanted, result = (args[0].sort,), (as_sort(data), args[0].sort)
    elif op in BINDERS:
        wanted, result = _PROP + _INT * len(args[1:]), "prop"
    elif op == "app" and isinstance(args[0].sort, tuple):
        wanted, result = (args[0].sort, args[0].sort[0]), args[0].sort[1]
    else:
        raise TypeError(f"{op!r} is not an operator on these arguments")
    if len(args) != len(wanted) or not all(fits(a.sort, w) for a, w in zip(args, wanted, strict=True)):
        raise TypeError(f"{op} takes {wanted}, not {tuple(a.sort for a in args)}")
    return result


_INTERNED: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()
_CLASSES: dict[Sort, type[Term]] = {"real": Real, "int": Int, "prop": Prop}


def make(op: str, args: tuple[Term, ...] = (), data: Data = None, hint: str = "") -> Term:
    """The one term with this operator, arguments and data. An ill-sorted one raises TypeError."""
    key = (op, data, *map(id, args))
    term = _INTERNED.get(key)
    if term is not None:
        return term
    for arg in args:
        if not isinstance(arg, Term):
            raise TypeError(f"{op} needs symbolic terms, not the Python value {arg!r}")
    sort = _sort_of(op, args, data)
    free = frozenset().union(*(a.free for a in args))
    loose = max((a.loose - (op in BINDERS and i == 0) for i, a in enumerate(args)), default=0)
    match op, data:
        case "var", (str(name), _):
            free = frozenset({(name, sort)})
        case "bound", (int(index), _):
            loose = index + 1
    term = object.__new__(_CLASSES.get(sort, Term))
    fields = {"op": op, "args": args, "data": data, "sort": sort, "free": free, "loose": max(loose, 0)}
    for field, content in {**fields, "hint": hint}.items():
        object.__setattr__(term, field, content)
    return _INTERNED.setdefault(key, term)


T = TypeVar("T", bound=Term)


def expect(kind: type[T], term: object) -> T:
    """`term`, checked to be of the given kind."""
    if not isinstance(term, kind):
        raise TypeError(f"expected a symbolic {kind.__name__}, not {type(term).__name__} {term!r}")
    return term


def number(value: Number) -> Real:
    """An exact constant. A float means its decimal form, so 0.1 is 1/10."""
    if isinstance(value, Real):
        return value
    given: object = value
    if isinstance(given, numbers.Rational) and not isinstance(given, bool):
        return expect(Real, make("num", (), Fraction(int(given.numerator), int(given.denominator))))
    if isinstance(given, float | Decimal):
        if not math.isfinite(given):
            raise InputError(f"{given} is not a finite number")
        return expect(Real, make("num", (), Fraction(str(given))))
    raise TypeError(f"expected a number or a symbolic Real, not {type(given).__name__} {given!r}")


def apply(op: str, *args: Number) -> Real:
    return expect(Real, make(op, tuple(map(number, args))))


def prop(op: str, *args: Term) -> Prop:
    return expect(Prop, make(op, args))


def real(name: str) -> Real:
    """The real variable of this name."""
    return expect(Real, make("var", (), (name, "real")))


def where(condition: Prop, then: Number, otherwise: Number) -> Real:
    """`then` if the condition holds, else `otherwise`."""
    return expect(Real, make("ite", (condition, number(then), number(otherwise))))


def all_of(*parts: Prop) -> Prop:
    return expect(Prop, parts[0]) if len(parts) == 1 else prop("and", *parts)


def any_of(*parts: Prop) -> Prop:
    return expect(Prop, parts[0]) if len(parts) == 1 else prop("or", *parts)


def implies(premise: Prop, conclusion: Prop) -> Prop:
    return prop("implies", premise, conclusion)


def subterms(*roots: Term, enter: Callable[[Term], bool] = lambda _: True) -> Iterator[Term]:
    """Each distinct subterm once, arguments first, descending only into terms that `enter` accepts."""
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, finished = stack.pop()
        if finished:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            if enter(term):
                stack.extend((arg, False) for arg in reversed(term.args))


TRUE, FALSE = all_of(), any_of()
pi = apply("pi")
UNDEFINED = apply("undefined")
