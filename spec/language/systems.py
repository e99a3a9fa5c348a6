"""How exact numbers and arrays enter a number system. They do so only when a construction runs in it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from itertools import product
from numbers import Integral
from typing import ParamSpec, TypeVar, cast

from attnproof.spec.language.arithmetic import Arithmetic, S, Terms
from attnproof.spec.language.arrays.listed import Listed, known_sizes
from attnproof.spec.language.arrays.reading import is_container, symbolic, taken
from attnproof.spec.language.arrays.symbolic import Table
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.floats import weight_value
from attnproof.spec.language.terms import Number, Prop, Real, Term, number, rational, where
from attnproof.spec.language.vectors import Matrix, Vec, vec

P = ParamSpec("P")
R = TypeVar("R")


def constant(xp: Arithmetic[S], value: object) -> S:
    """A Python number or a term as a number of the system. One that is in the system already stays as it is."""
    if isinstance(xp, Terms):
        return cast("S", number(cast("Number", value)))
    if isinstance(value, Term):
        return evaluate(where(value, 1, 0) if isinstance(value, Prop) else value, xp, {})
    if isinstance(value, Fraction | int):
        return xp.number(value)
    if type(value) is float or isinstance(value, Decimal | Integral):
        return xp.number(rational(value, weight_value))
    return xp.own(value)


def evaluated(xp: Arithmetic[S], term: Real, point: Mapping[Term, S]) -> S:
    """A formula at a point. Among terms its other variables stay free, and elsewhere it may have no others."""
    if isinstance(xp, Terms):
        return cast("S", substitute(term, cast("Mapping[Term, Term]", point)) if point else term)
    return evaluate(term, xp, point)


def constant_vector(xp: Arithmetic[S], value: object) -> Vec[S]:
    """An array of any rank, with each entry as a `constant`."""
    if isinstance(xp, Terms):
        return vec(symbolic(value))
    array = taken(value, weight_value)
    if isinstance(array, Listed) and array.system is xp:
        return vec(array)
    if isinstance(array, Listed | Table):
        entries = array.entries
    else:
        entries = tuple(array.at(*index) for index in product(*map(range, known_sizes(array.lengths))))
    result = Listed(array.lengths, [constant(xp, entry) for entry in entries])
    result.system = xp
    return vec(result)


def constant_matrix(xp: Arithmetic[S], value: object) -> Matrix[S]:
    return cast("Matrix[S]", constant_vector(xp, value))


def construction(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function whose first argument is a number system. Its other arguments enter that system, but for
    those that are annotated as an `Index`, so that b − a does not round on the way to a term."""
    signature = inspect.signature(function)

    @wraps(function)
    def entering(*args: P.args, **keywords: P.kwargs) -> R:
        bound = signature.bind(*args, **keywords)
        xp = next(iter(bound.arguments.values()))
        for name, value in bound.arguments.items():
            bound.arguments[name] = _entered(xp, value, signature.parameters[name].annotation)
        return function(*bound.args, **bound.kwargs)

    return entering


def _entered(xp: Arithmetic[S], value: object, annotation: object) -> object:
    if value is None or value is xp or str(annotation) in ("Index", "Int | int") or "Callable" in str(annotation):
        return value
    if is_dataclass(value) and not isinstance(value, type) and not hasattr(value, "__truediv__"):
        return replace(value, **{f.name: _entered(xp, getattr(value, f.name), f.type) for f in fields(value)})
    if isinstance(value, list) and str(annotation).startswith("list"):
        return [_entered(xp, item, object) for item in value]
    rank = str(annotation).count("Vec[")
    if isinstance(value, Vec | list | tuple) or (rank and is_container(value)):
        return xp.of_rank(constant_vector(xp, value), rank)
    return constant(xp, value)
