"""Binding and substitution. Bound variables are de Bruijn indices, and applications reduce at once."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import cast, overload

from attnproof.spec.language.terms import BINDERS, Prop, Real, Sort, T, Term, as_sort, fits, make, subterms

_serial = count()


def fresh(name: str, sort: Sort) -> Term:
    """A new variable that prints as `name`."""
    return make("var", (), (f"{plain(name)}#{next(_serial)}", sort))


def plain(name: str) -> str:
    """A variable's name without the serial number that `fresh` adds."""
    return name.partition("#")[0]


def call(function: Term, *arguments: Term) -> Term:
    for argument in arguments:
        applied = make("app", (function, argument))
        function = instance(function, argument) if function.op == "lam" else applied
    return function


def bind(op: str, variable: Term, body: Term, shape: tuple[Term, ...] = ()) -> Term:
    """The binder `op` of `variable` over `body`."""
    if variable.op != "var":
        raise TypeError(f"only a variable can be bound, not {variable}")
    closed = _rewrite(
        body, lambda t, _: variable.free <= t.free, lambda _, depth: make("bound", (), (depth, variable.sort))
    )
    return make(op, (closed, *shape), variable.sort, plain(variable.name))


def instance(binder: Term, value: Term) -> Term:
    """The body of `binder` with `value` for its variable."""
    if binder.op not in BINDERS or not fits(value.sort, as_sort(binder.data)):
        raise TypeError(f"{value} does not fit the variable of {binder}")

    def replace(leaf: Term, depth: int) -> Term:
        if leaf.loose - 1 != depth:
            return _shift(leaf, -1)
        if not fits(value.sort, leaf.sort):
            raise TypeError("a bound variable does not have the sort of its binder")
        return _shift(value, depth)

    return _rewrite(binder.args[0], lambda t, depth: t.loose > depth, replace)


def opened(binder: Term) -> tuple[Term, Term]:
    """A fresh variable, and the body of `binder` at it."""
    variable = fresh(binder.hint or "x", as_sort(binder.data))
    return variable, instance(binder, variable)


@overload
def substitute(term: Prop, values: Mapping[Term, Term]) -> Prop: ...
@overload
def substitute(term: Real, values: Mapping[Term, Term]) -> Real: ...
@overload
def substitute(term: Term, values: Mapping[Term, Term]) -> Term: ...
def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """`term` with each free variable in `values` replaced, all at once."""
    for variable, value in values.items():
        if variable.op != "var" or value.loose or not fits(value.sort, variable.sort):
            raise TypeError(f"{value} cannot stand for {variable}")
    names = frozenset().union(*(variable.free for variable in values))
    return _rewrite(term, lambda t, _: not names.isdisjoint(t.free), lambda leaf, _: values[leaf])


def rebuild(term: Term, args: tuple[Term, ...]) -> Term:
    """`term` with other arguments."""
    return call(*args) if term.op == "app" else make(term.op, args, term.data, term.hint)


def transformed(root: T, step: Callable[[Term], Term]) -> T:
    """`root` with `step` applied to each subterm, innermost first."""
    done: dict[Term, Term] = {}
    for term in subterms(root):
        done[term] = step(rebuild(term, tuple(done[arg] for arg in term.args)))
    return cast("T", done[root])


def _shift(term: Term, by: int) -> Term:
    return _rewrite(
        term, lambda t, depth: t.loose > depth, lambda leaf, _: make("bound", (), (leaf.loose - 1 + by, leaf.sort))
    )


def _rewrite(root: Term, affected: Callable[[Term, int], bool], leaf: Callable[[Term, int], Term]) -> Term:
    """Replace the affected leaves; both callbacks learn under how many binders a subterm lies."""
    done: dict[tuple[int, int], Term] = {}

    def visit(term: Term, depth: int) -> Term:
        if not affected(term, depth):
            return term
        if not term.args:
            return leaf(term, depth)
        key = (id(term), depth)
        if key not in done:
            binds = term.op in BINDERS
            args = [visit(arg, depth + (binds and i == 0)) for i, arg in enumerate(term.args)]
            done[key] = rebuild(term, tuple(args))
        return done[key]

    return visit(root, 0)
