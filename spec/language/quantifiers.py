"""Typed variables, and the quantifiers that bind them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeAlias, TypeVar

from attnproof.spec.language.binders import bind, call, fresh
from attnproof.spec.language.terms import (
    Int,
    Number,
    Prop,
    Real,
    Sort,
    Term,
    all_of,
    expect,
    implies,
    make,
    number,
    real,
)
from attnproof.spec.language.vectors import E, Index, Matrix, Vec, as_int

VECTOR: Sort = ("int", "real")
MATRIX: Sort = ("int", VECTOR)
A = TypeVar("A")


class Array(Vec[E]):
    """A variable that ranges over vectors or matrices."""

    def __init__(self, symbol: Term, shape: tuple[Index, ...], entry: Callable[[Index], E]) -> None:
        super().__init__(shape[0], entry)
        self.symbol = symbol
        self.shape: tuple[Term, ...] = tuple(map(as_int, shape))


class Function(Generic[A, E]):
    """A variable that ranges over functions, or over sets as their membership tests."""

    shape: tuple[Term, ...] = ()

    def __init__(self, symbol: Term, at: Callable[[A], E]) -> None:
        self.symbol = symbol
        self._at = at

    def __call__(self, argument: A) -> E:
        return self._at(argument)


Variable: TypeAlias = (
    "Real | Array[Real] | Array[Vec[Real]] | Function[Number, Real] | Function[Vec[Real], Real]"
    " | Function[Vec[Real], Vec[Real]] | Function[Vec[Real], Prop]"
)


def as_vector(function: Term, length: Index) -> Vec[Real]:
    return Vec(length, lambda i: expect(Real, call(function, as_int(i))))


def as_matrix(function: Term, rows: Index, columns: Index) -> Matrix[Real]:
    return Vec(rows, lambda i: as_vector(call(function, as_int(i)), columns))


def as_term(value: Term | Number | Vec[Real] | Matrix[Real]) -> Term:
    """A number as a term, and a vector or matrix as its map from indices."""
    if isinstance(value, Vec):
        i = expect(Int, fresh("i", "int"))
        return bind("lam", i, as_term(value[i]))
    return value if isinstance(value, Term) else number(value)


def of_vector(length: Index, body: Callable[[Vec[Real]], Term | Number | Vec[Real]]) -> Term:
    """A Python function of a vector, as a term."""
    x = fresh("x", VECTOR)
    return bind("lam", x, as_term(body(as_vector(x, length))))


def of_real(body: Callable[[Real], Term | Number]) -> Term:
    """A Python function of a real number, as a term."""
    t = expect(Real, fresh("t", "real"))
    return bind("lam", t, as_term(body(t)))


def _symbol(name: str, sort: Sort) -> Term:
    return make("var", (), (name, sort))


def reals(names: str) -> list[Real]:
    """Real variables, from names separated by spaces or commas."""
    return [real(name) for name in names.replace(",", " ").split()]


def dimension(name: str) -> Int:
    """A variable that ranges over 1, 2, 3, …"""
    return expect(Int, _symbol(name, "int"))


def vector(name: str, length: Index) -> Array[Real]:
    """A variable that ranges over ℝ^length."""
    symbol = _symbol(name, VECTOR)
    return Array(symbol, (length,), as_vector(symbol, length).__getitem__)


def matrix(name: str, rows: Index, columns: Index) -> Array[Vec[Real]]:
    """A variable that ranges over ℝ^(rows × columns)."""
    symbol = _symbol(name, MATRIX)
    return Array(symbol, (rows, columns), as_matrix(symbol, rows, columns).__getitem__)


def function(name: str) -> Function[Number, Real]:
    """A variable that ranges over the functions ℝ → ℝ."""
    symbol = _symbol(name, ("real", "real"))
    return Function(symbol, lambda t: expect(Real, call(symbol, number(t))))


def scalar_field(name: str) -> Function[Vec[Real], Real]:
    """A variable that ranges over the real functions of a vector."""
    symbol = _symbol(name, (VECTOR, "real"))
    return Function(symbol, lambda x: expect(Real, call(symbol, as_term(x))))


def vector_field(name: str, outputs: Index) -> Function[Vec[Real], Vec[Real]]:
    """A variable that ranges over the functions from vectors to ℝ^outputs."""
    symbol = _symbol(name, (VECTOR, VECTOR))
    return Function(symbol, lambda x: as_vector(call(symbol, as_term(x)), outputs))


def subset(name: str) -> Function[Vec[Real], Prop]:
    """A variable that ranges over the sets of vectors."""
    symbol = _symbol(name, (VECTOR, "prop"))
    return Function(symbol, lambda x: expect(Prop, call(symbol, as_term(x))))


def symbol_of(variable: Variable) -> Term:
    if isinstance(variable, Array | Function):
        return variable.symbol
    if isinstance(variable, Real) and variable.op == "var":
        return variable
    raise TypeError(f"{variable!r} is not a variable; make one with real(), dimension(), vector() or matrix()")


def _quantify(op: str, variables: Sequence[Variable], body: Prop) -> Prop:
    for variable in reversed(variables):
        symbol = symbol_of(variable)
        if isinstance(variable, Int):
            body = implies(variable >= 1, body) if op == "forall" else (variable >= 1) & body
        body = expect(Prop, bind(op, symbol, expect(Prop, body), () if isinstance(variable, Real) else variable.shape))
    return body


def forall(variables: Sequence[Variable], body: Prop) -> Prop:
    return _quantify("forall", variables, body)


def exists(variables: Sequence[Variable], body: Prop) -> Prop:
    return _quantify("exists", variables, body)


def below(i: Int, n: Index) -> Prop:
    """0 ≤ i < n."""
    return all_of(i >= 0, i < n)


def every(n: Index, body: Callable[[Int], Prop]) -> Prop:
    """body(i) holds for every index 0 ≤ i < n."""
    i = expect(Int, fresh("i", "int"))
    return expect(Prop, bind("forall", i, implies(below(i, n), body(i))))


def some(n: Index, body: Callable[[Int], Prop]) -> Prop:
    """body(i) holds for some index 0 ≤ i < n."""
    i = expect(Int, fresh("i", "int"))
    return expect(Prop, bind("exists", i, below(i, n) & body(i)))


def equal(u: Vec[Real], v: Vec[Real]) -> Prop:
    """u = v, entry by entry."""
    entries = u.zip(v, lambda s, t: s == t)
    return every(entries.length, entries.__getitem__)


def index_range(binder: Term) -> Term | None:
    """The n of a quantifier that `every` or `some` made."""
    body = binder.args[0]
    if binder.data != "int" or body.op != ("implies" if binder.op == "forall" else "and") or len(body.args) != 2:
        return None
    i = expect(Int, fresh("i", "int"))
    guard = call(make("lam", (body.args[0],), "int"), i)
    if guard.op != "and" or len(guard.args) != 2 or guard.args[1].op != "lt":
        return None
    n = guard.args[1].args[1]
    return n if isinstance(n, Int) and guard is below(i, n) and not i.free <= n.free else None
