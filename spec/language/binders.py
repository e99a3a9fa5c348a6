"""Binding and substitution. Bound variables are de Bruijn indices, and applications reduce at once."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import cast, overload

from attnproof.spec.language.sorts import BINDERS, Sort, as_sort, fits
from attnproof.spec.language.terms import Int, Prop, Real, T, Term, below, expect, make, subterms, where

_serial = count()


def fresh(name: str, sort: Sort) -> Term:
    """A new variable that prints as `name`."""
    return make("var", (), (f"{plain(name)}#{next(_serial)}", sort))


def fresh_index(name: str = "i") -> Int:
    return expect(Int, fresh(name, "int"))


def plain(name: str) -> str:
    """A variable's name without the serial number that `fresh` adds."""
    return name.partition("#")[0]


def unused_name(binder: Term, taken: Collection[str]) -> str:
    """The name under which a binder's variable is shown: its own, or for an index i, j, k, …, if that is free."""
    own = [binder.hint] if binder.hint else {"int": "ijklpqr", "real": "tsuw"}.get(str(binder.data), "xyzuvw")
    primed = (own[0] + "'" * k for k in count(1))
    return next(name for name in chain(own, primed) if name not in taken)


def call(function: Term, *arguments: Term) -> Term:
    """The function's value at the arguments, one after the other."""
    for argument in arguments:
        if function.op == "lam":
            function = instance(function, argument)
        elif function.op == "cut":
            vector, n = function.args
            function = expect(Real, call(vector, argument))
            if not (argument.op == n.op == "num" and 0 <= argument.value < n.value):
                function = where(below(expect(Int, argument), expect(Int, n)), function, 0)
        else:
            function = make("app", (function, argument))
    return function


def bind(op: str, variable: Term, body: Term, lengths: tuple[Term, ...] = (), name: str = "") -> Term:
    """The binder `op` of `variable` over `body`. `lengths` and `name` are annotations."""
    if variable.op != "var":
        raise TypeError(f"only a variable can be bound, not {variable}")
    closed = _rewrite(
        body, lambda t, _: variable.free <= t.free, lambda _, depth: make("bound", (), (depth, variable.sort))
    )
    return make(op, (closed, *lengths), variable.sort, name)


def instance(binder: Term, value: Term) -> Term:
    """The body of `binder` with `value` for its variable."""
    return _instance(id(binder), id(value), binder, value)


@lru_cache(maxsize=1 << 11)
def _instance(_: int, __: int, binder: Term, value: Term) -> Term:
    """The ids come first, so that the cache never compares two different terms."""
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
    variable = fresh(binder.hint or ("i" if binder.data == "int" else "x"), as_sort(binder.data))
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
    return replaced(term, values, rebuild)


def replaced(term: Term, values: Mapping[Term, Term], rebuilt: Callable[[Term, tuple[Term, ...]], Term]) -> Term:
    """As `substitute`, with each term above a variable `rebuilt` from its new arguments."""
    names = frozenset().union(*(variable.free for variable in values))
    by_variable = {variable.bare: value for variable, value in values.items()}
    return _rewrite(term, lambda t, _: not names.isdisjoint(t.free), lambda leaf, _: by_variable[leaf.bare], rebuilt)


def rebuild(term: Term, args: tuple[Term, ...]) -> Term:
    """`term` with other arguments."""
    if term.op == "app" and args[0].op in ("lam", "cut"):
        return call(*args)
    return make(term.op, args, term.data, term.hint)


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


def _rewrite(
    root: Term,
    affected: Callable[[Term, int], bool],
    leaf: Callable[[Term, int], Term],
    rebuilt: Callable[[Term, tuple[Term, ...]], Term] = rebuild,
) -> Term:
    """Replace the affected leaves; both callbacks learn under how many binders a subterm lies."""
    if not affected(root, 0):
        return root
    if not root.args:
        return leaf(root, 0)
    done: dict[tuple[int, int], Term] = {}  # by id and depth
    above: list[tuple[Term, int, list[Term], Iterator[Term]]] = []
    term, depth, new, rest = root, 0, list[Term](), iter(root.args)  # its arguments: those rewritten, and the rest
    while True:
        for arg in rest:
            inside = depth if new or term.op not in BINDERS else depth + 1  # a binder binds in its first argument alone
            if not affected(arg, inside):
                new.append(arg)
            elif (known := done.get((id(arg), inside))) is not None:
                new.append(known)
            elif not arg.args:
                done[id(arg), inside] = known = leaf(arg, inside)
                new.append(known)
            else:
                above.append((term, depth, new, rest))
                term, depth, new, rest = arg, inside, [], iter(arg.args)
                break
        else:
            done[id(term), depth] = whole = rebuilt(term, tuple(new))
            if not above:
                return whole
            term, depth, new, rest = above.pop()
            new.append(whole)
