"""Definitions and recursion. Neither adds an axiom, so neither can make the logic inconsistent.

A definition is a term that holds its own body, and a recursion holds its own step, which sees only the value
before. So there is no way to write one that is circular or ill-founded.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar, cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import Arithmetic, Terms
from attnproof.spec.language.binders import bind, call, fresh, fresh_index, substitute
from attnproof.spec.language.indices import Index, as_index, as_int, same_length
from attnproof.spec.language.literals import Literal, literal
from attnproof.spec.language.sorts import Sort
from attnproof.spec.language.terms import Term, make
from attnproof.spec.language.vectors import LengthMismatch, Vec, as_term, shape_of, tabulated

P = ParamSpec("P")
R = TypeVar("R")
_BEING_DEFINED: ContextVar[tuple[object, ...]] = ContextVar("being defined", default=())


def as_value(term: Term, shape: Sequence[Index]) -> object:
    """The number, vector or matrix of this shape that a term stands for."""
    if not shape:
        return term
    return tabulated(shape[0], lambda i: as_value(call(term, as_int(i)), shape[1:]))


def definition(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorate a function of numbers, vectors and matrices, so that its value is a term that prints by this name.

    The prover opens it when it needs to. Given a number system other than `TERMS`, or vectors whose lengths are
    all known, the function just runs.

    >>> from attnproof.spec import dimension, total, vector
    >>> @definition("mean")
    ... def mean(v):
    ...     return total(v) / v.length
    >>> mean(vector("x", dimension("n"))) + 1
    mean(x) + 1
    """
    if not isinstance(name, str):
        raise InputError('a definition needs its name, as in @definition("LN")')

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def named(*args: P.args, **keywords: P.kwargs) -> R:
            exact = {key: literal(value) for key, value in keywords.items()}

            def body(*values: object) -> object:
                return cast("Callable[..., object]", function)(*values, **exact)

            if function in _BEING_DEFINED.get():
                raise InputError(f"the definition of {name} is circular; for a recursion on an integer use iterate()")
            token = _BEING_DEFINED.set((*_BEING_DEFINED.get(), function))
            try:
                return cast("R", _applied(name, body, [literal(arg) for arg in args]))
            finally:
                _BEING_DEFINED.reset(token)

        return named

    return decorate


def _applied(name: str, body: Callable[..., object], args: Sequence[object]) -> object:
    if any(isinstance(arg, Arithmetic) and not isinstance(arg, Terms) for arg in args):
        return body(*args)
    lengths = [n for arg in args for n in shape_of(arg)]
    if lengths and all(isinstance(n, int) for n in lengths):
        return body(*args)
    try:
        return _abstracted(name, body, args, [n for n in lengths if not isinstance(n, int)])
    except LengthMismatch:  # the body ties an argument's length to a variable of the claim
        return _abstracted(name, body, args, [])


def _abstracted(name: str, body: Callable[..., object], args: Sequence[object], general: Sequence[Index]) -> object:
    """The body at a new variable for each argument and each of the `general` lengths, applied to the arguments."""
    actual: dict[Term, Term] = {}
    sizes: list[tuple[Index, Index]] = []
    for n in general:
        if not any(same_length(n, other) for other, _ in sizes):
            sizes.append((n, fresh_index("n")))
            actual[as_int(sizes[-1][1])] = as_int(n)
    shapes: dict[Term, tuple[Term, ...]] = {}
    formal: list[object] = []
    for arg in args:
        if isinstance(arg, Term | Vec | Literal):
            shape = [next((size for other, size in sizes if same_length(n, other)), n) for n in shape_of(arg)]
            term = as_term(arg)
            variable = fresh("x", term.sort)
            actual[variable], shapes[variable] = term, tuple(map(as_int, shape))
            arg = as_value(variable, shape)
        formal.append(arg)
    result = body(*formal)
    function = as_term(result)
    for variable in reversed(actual):
        function = bind("lam", variable, function, shapes.get(variable, ()), "" if variable in shapes else "m")
    applied = make("definition", (function, *actual.values()), (name, len(sizes)))
    return as_value(applied, [as_int(substitute(as_int(n), actual)) for n in shape_of(result)])


def iterate(step: Callable[[Index, R], R], start: R, times: Index) -> R:
    """x₀ = start and xₖ₊₁ = step(k, xₖ), at k = times. The state is a number, a vector or a matrix.

    >>> from attnproof.spec import dimension, real
    >>> iterate(lambda k, t: t * t, real("x"), 2)
    x*x*(x*x)
    >>> iterate(lambda k, t: t * t, real("x"), dimension("m"))
    iterate(k, t ↦ t*t; x; m)
    """
    times, state = as_index(times), literal(start)
    if isinstance(times, int):
        for layer in range(times):
            state = literal(step(literal(layer), state))
        return state
    shape, first = shape_of(state), as_term(state)
    k, before = fresh_index("k"), fresh("x", _real(first.sort))
    after = step(k, cast("R", as_value(before, shape)))
    if len(shape_of(after)) != len(shape) or not all(map(same_length, shape, shape_of(after))):
        raise InputError(f"a step must keep the shape of its state, {shape}, and this one gives {shape_of(after)}")
    function = bind("lam", k, bind("lam", before, as_term(after), tuple(map(as_int, shape))), name="k")
    return cast("R", as_value(make("iterate", (function, first, times)), shape))


def _real(sort: Sort) -> Sort:
    return (sort[0], _real(sort[1])) if isinstance(sort, tuple) else "real" if sort == "int" else sort
