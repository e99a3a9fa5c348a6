"""Typed terms as the nodes of one graph: the language of formulas, constructions and claims.

Terms are immutable and interned, so two terms are the same exactly when ``a is b``; ``a == b`` builds the
proposition. Nothing is simplified, so ``x/x`` keeps its divisor. The operators:

=============================  ==========================================================================
num, var, bound                a rational in ``value``; a free variable; a de Bruijn index
pi, undefined                  constants; ``undefined`` ends a branch list that may have no true condition
add, sub, mul, div, pow, neg   arithmetic
min, max, exp, log, …          functions; `operators` has their table
ite                            (condition, then, otherwise); only the chosen branch must be defined
lt, le, eq                     comparisons
and, or, not, implies, iff     ``and`` of nothing is true, and ``or`` of nothing is false
lam, app, forall, exists       binders and application; a vector is a map from all integers
sum, prod, greatest            folds (vector, n) over the indices 0 ≤ i < n
cut                            (vector, n): its first n entries, and 0 elsewhere
definition                     (function, *arguments): the function's value, under a name
iterate                        (step, start, k): start if k ≤ 0, else step(k − 1)(iterate(step, start, k − 1))
named                          a predicate such as "continuous", whose meaning named facts give
the                            (property): a number that has the property, if any has; else unspecified
guard                          (condition, value): the value, which is defined only under the condition
notation                       in place of a guard's condition: how the value was typed, such as (A @ x)[i]
=============================  ==========================================================================

Guards, hints and the lengths that follow a binder's body are annotations. They say how a term prints and where
it is defined, and never what it equals. ``term.bare`` is the term without them, which is all that the kernel sees.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from threading import Lock
from typing import ClassVar, NoReturn, Self, TypeAlias, TypeVar, cast
from weakref import ref

from attnproof.spec.language.sorts import BINDERS, Data, Sort, sort_of

T = TypeVar("T", bound="Term")
Variables: TypeAlias = frozenset[tuple[str, Sort]]  # the name and the sort of each
KNOWN = "known"  # the hint of a numeral that Python code may compute with


class NumPyOperand:
    """NumPy hands its functions over when they meet one of these. `syntax/numpy_functions.py` says what each does."""

    __slots__ = ()
    _numpy: ClassVar[list[Callable[[object, tuple[object, ...], dict[str, object]], object]]] = []

    def __array_ufunc__(self, ufunc: object, method: str, *args: object, **keywords: object) -> object:
        return self._numpy[0](ufunc if method == "__call__" else getattr(ufunc, method), args, keywords)

    def __array_function__(
        self, function: object, types: object, args: tuple[object, ...], keywords: dict[str, object]
    ) -> object:
        return self._numpy[0](function, args, keywords)


class Term(NumPyOperand):
    """A node of the syntax graph. Build one with operators, the functions of this package, or `make`."""

    __slots__ = ("__weakref__", "_bare", "_is_bare", "args", "data", "free", "hint", "loose", "op", "sort")
    op: str
    args: tuple[Term, ...]
    data: Data
    sort: Sort
    free: Variables
    loose: int  # one more than the largest de Bruijn index that points outside this term
    hint: str  # a bound variable's name, an integer's range, or an array variable's shape
    _is_bare: bool
    _bare: Self | None  # found when it is first asked for
    _printer: ClassVar[list[Callable[[Term], str]]] = []  # the printers of text and of LaTeX enter themselves here

    def __init__(self, *_: object) -> None:
        raise TypeError("make a variable with real(), dimension() or vector(), and a constant with number()")

    @property
    def bare(self) -> Self:
        """The same term without annotations. Terms that differ only in bound names have one bare form."""
        if self._is_bare:
            return self
        return _found_bare(self) if self._bare is None else self._bare

    @property
    def value(self) -> Fraction:
        if not isinstance(self.data, Fraction):
            raise TypeError(f"{self} is not a numeral")
        return self.data

    @property
    def name(self) -> str:
        name = self.data[0] if isinstance(self.data, tuple) else self.data
        if self.op not in ("var", "named", "definition") or not isinstance(name, str):
            raise TypeError(f"{self} has no name")
        return name

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __bool__(self) -> bool:
        raise TypeError(
            "a symbolic term has no truth value: write &, |, ~ for and, or, not; (a < x) & (x < b) for "
            "a < x < b; where() for if; and maximum(), minimum() for max, min"
        )

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[object, ...]]:
        return make, (self.op, self.args, self.data, self.hint)

    def __repr__(self) -> str:
        return self._printer[0](self)

    def _repr_latex_(self) -> str:
        return f"${self._printer[1](self)}$"


# A key holds the ids of a term's arguments. They cannot be used again while the term lives, since it holds them.
_INTERNED: dict[tuple[object, ...], ref[Term]] = {}
_SWEEP_AT = [100_000]  # the size at which the keys of dead terms are next removed
_INTERNING = Lock()
CLASSES: dict[Sort, type[Term]] = {}  # `terms.py` enters them
KNOWN_CLASSES: dict[Sort, type[Term]] = {}  # `known.py` enters them
_NO_VARIABLES: Variables = frozenset()


class _Draft(Term):
    """A term whose fields are being filled in."""

    __slots__ = ()
    __setattr__ = cast("Callable[..., NoReturn]", object.__setattr__)


_new_draft: Callable[[], Term] = partial(object.__new__, _Draft)


def make(op: str, args: tuple[Term, ...] = (), data: Data = None, hint: str = "") -> Term:
    """The one term with this operator, arguments and data. An ill-sorted one raises TypeError."""
    key = (op, data, hint, id(args[0]), id(args[1])) if len(args) == 2 else (op, data, hint, *map(id, args))
    if (interned := _INTERNED.get(key)) is not None and (term := interned()) is not None:
        return term
    free, loose, is_bare = _NO_VARIABLES, 0, not hint and op != "guard" and (op not in BINDERS or len(args) == 1)
    sorts: list[Sort] = []
    for arg in args:
        if not isinstance(arg, Term):
            raise TypeError(f"{op} needs symbolic terms, not the Python value {arg!r}")
        if (own := arg.free) and own is not free:
            free = _union(free, own) if free else own
        if arg.loose > loose:
            loose = arg.loose - (not sorts and op in BINDERS)  # a binder binds in its first argument alone
        is_bare = is_bare and arg._is_bare
        sorts.append(arg.sort)
    sort = sort_of(op, tuple(sorts), data)
    if op == "var":
        free = frozenset({(cast("tuple[str, Sort]", data)[0], sort)})
    elif op == "bound":
        loose = cast("tuple[int, Sort]", data)[0] + 1
    term = _new_draft()
    term.op, term.args, term.data = op, args, data
    term.sort, term.free, term.loose = sort, free, loose
    term.hint, term._is_bare, term._bare = hint, is_bare, None
    term.__class__ = (KNOWN_CLASSES if op == "num" and hint == KNOWN else CLASSES).get(sort, Term)
    with _INTERNING:
        if (other := _INTERNED.setdefault(key, ref(term))()) is None:  # the key was that of a dead term
            _INTERNED[key], other = ref(term), term
        if len(_INTERNED) > _SWEEP_AT[0]:
            _sweep()
    return other  # it is not `term` if another thread has just made one


@lru_cache(maxsize=1 << 12)
def _union(first: Variables, second: Variables) -> Variables:
    """Neighbouring terms have the same variables, and share one set of them."""
    return first if second <= first else second if first <= second else first | second


def _sweep() -> None:
    for key in [key for key, interned in _INTERNED.items() if interned() is None]:
        del _INTERNED[key]
    _SWEEP_AT[0] = 100_000 + 2 * len(_INTERNED)


def _found_bare(root: T) -> T:
    """Find and keep the bare form of a term that has annotations, from the inside out."""
    waiting: list[Term] = [root]
    while waiting:
        term = waiting[-1]
        kept = term.args[1:] if term.op == "guard" else term.args[:1] if term.op in BINDERS else term.args
        if missing := [arg for arg in kept if not arg._is_bare and arg._bare is None]:
            waiting += missing
        else:
            args = tuple([arg.bare for arg in kept])
            bare = args[0] if term.op == "guard" else make(term.op, args, term.data)
            object.__setattr__(waiting.pop(), "_bare", bare)
    return root.bare


def subterms(*roots: Term, enter: Callable[[Term], bool] = lambda _: True) -> Iterator[Term]:
    """Each distinct subterm once, arguments first, descending only into terms that `enter` accepts."""
    seen: set[Term] = set()
    above: list[tuple[Term, Iterator[Term]]] = []  # each term that has been entered, with those beside it
    rest = iter(roots)
    while True:
        for term in rest:
            if term not in seen:
                seen.add(term)
                if term.args and enter(term):
                    above.append((term, rest))
                    rest = iter(term.args)
                    break
                yield term
        else:
            if not above:
                return
            term, rest = above.pop()
            yield term
