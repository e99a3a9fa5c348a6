"""Weights are exact: numbers or terms. They enter a number system only when a transformer runs in it."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from numbers import Integral
from typing import cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import Arithmetic, S, Terms
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.indices import Index
from attnproof.spec.language.literals import Literal
from attnproof.spec.language.terms import Constant, Int, Number, Real, Term, number
from attnproof.spec.language.vectors import Matrix, Vec, shape_of


def constant(xp: Arithmetic[S], value: object) -> S:
    """A Python number or a term as a number of the system. One that is in the system already stays as it is."""
    if isinstance(value, Literal) and isinstance(value.exact, Fraction) and not isinstance(xp, Terms):
        return xp.number(value.exact)
    if isinstance(xp, Terms) or isinstance(value, Real | Constant | Fraction | int | float):
        return evaluated(xp, number(cast("Number", value)), {})
    return cast("S", value)


def evaluated(xp: Arithmetic[S], term: Real, point: Mapping[Term, S]) -> S:
    """A formula at a point. Among terms its other variables stay free, and elsewhere it may have no others."""
    if isinstance(xp, Terms):
        return cast("S", substitute(term, cast("Mapping[Term, Term]", point)) if point else term)
    return xp.number(term.value) if term.op == "num" else evaluate(term, xp, point)


def constant_vector(xp: Arithmetic[S], v: Vec[object]) -> Vec[S]:
    return v.map(lambda entry: constant(xp, entry))


def constant_matrix(xp: Arithmetic[S], rows: Matrix[object]) -> Matrix[S]:
    return rows.map(lambda row: constant_vector(xp, row))


def as_vec(value: object) -> Vec[object]:
    """Nested lists or an array as a vector."""
    if isinstance(value, Vec):
        return value
    listed = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(listed, Iterable) or isinstance(listed, str):
        raise InputError(f"expected a vector, a list or an array, not {value!r:.40}")
    return Vec.of(as_vec(entry) if _has_entries(entry) else _checked(entry) for entry in listed)


def _checked(entry: object) -> object:
    if entry is None or isinstance(entry, str | bytes | complex):
        raise InputError(f"expected a real number, not {entry!r:.40}")
    return entry


def _has_entries(value: object) -> bool:
    return isinstance(value, Vec | list | tuple) or bool(getattr(type(value), "ndim", 0) and getattr(value, "ndim", 0))


def as_matrix(value: object, what: str) -> Matrix[object]:
    rows = as_vec(value)
    if len(shape_of(rows)) != 2:
        raise InputError(f"{what} must be a matrix, and this has the shape {shape_of(rows)}")
    return cast("Matrix[object]", rows)


def require_sizes(**sizes: Index) -> None:
    """Each is a positive integer, or an integer term."""
    for name, size in sizes.items():
        if not isinstance(size, Int | Integral) or (isinstance(size, Integral) and int(size) < 1):
            raise InputError(f"{name} must be a positive integer, not {size!r:.40}")
