"""Matrices without rounding: arrays of binary64 numbers as given, and arrays of fractions as computed."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import Arithmetic, Relation

Binary64: TypeAlias = NDArray[np.float64]
Exact: TypeAlias = NDArray[np.object_]  # of fractions; a float beside one would round the result


class Rationals(Arithmetic[Fraction]):
    """Fractions, for the constructions that need no function but max."""

    def number(self, value: Fraction | int) -> Fraction:
        return Fraction(value)

    def apply(self, function: str, *args: Fraction) -> Fraction:
        if function != "max":
            raise ArithmeticError(f"{function} is not computed in fractions")
        return max(args)

    def branch(
        self,
        u: Fraction,
        relation: Relation,
        v: Fraction,
        then: Callable[[], Fraction],
        otherwise: Callable[[], Fraction],
    ) -> Fraction:
        return then() if getattr(operator, relation)(u, v) else otherwise()


def floats(given: object, what: str, shape: tuple[int | None, ...]) -> Binary64:
    """A read-only copy of a list, array or tensor, in which nothing is rounded. None matches any length."""
    if hasattr(given, "detach") and hasattr(given, "is_floating_point"):  # a tensor, perhaps in bfloat16
        tensor = given.detach().cpu()
        given = (tensor.double() if given.is_floating_point() else tensor).numpy()
    try:
        source = np.asarray(given)
        if source.dtype.kind not in "fiuO":
            raise TypeError
        array = source.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be a rectangular array of real numbers") from None
    if array.ndim != len(shape) or any(n not in (None, m) or not m for n, m in zip(shape, array.shape, strict=True)):
        wanted = ", ".join("any" if n is None else str(n) for n in shape)
        raise InputError(f"{what} has shape {array.shape}, but must have shape ({wanted})")
    if not np.isfinite(array).all():
        raise InputError(f"{what} holds a number that is not finite")
    if not np.array_equal(array if source.dtype.kind == "f" else array.astype(object), source):
        raise InputError(f"{what} holds a number that float64 would round")
    array.setflags(write=False)
    return array


def exact(array: Binary64 | Exact) -> Exact:
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(array), dtype=object)


def largest(array: Binary64 | Exact) -> Fraction:
    """The greatest absolute value."""
    return Fraction(np.abs(array).max())


def product(*factors: Binary64 | Exact) -> Exact:
    """The exact matrix product, computed in integers from the left."""
    numerators, denominators = zip(*map(_integers, factors), strict=True)
    return np.asarray(exact(reduce(np.matmul, numerators)) / math.prod(denominators))


def _integers(array: Binary64 | Exact) -> tuple[Exact, int]:
    """Integers, and the common denominator that turns them into the array."""
    if array.dtype == object:
        denominator = math.lcm(*(entry.as_integer_ratio()[1] for entry in array.ravel().tolist()))
        return np.asarray(np.frompyfunc(int, 1, 1)(array * denominator)), denominator
    mantissas, exponents = np.frexp(np.asarray(array, np.float64))
    lowest = min(int(exponents.min()), 53)
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    return whole << (exponents - lowest).astype(object), 1 << 53 - lowest


def rounded(array: Binary64 | Exact, dtype: str) -> Binary64:
    """The nearest numbers of the dtype, held in float64. A fraction passes through float64 on the way."""
    if not (np.abs(array) <= float(np.finfo(dtype).max)).all():
        raise InputError(f"a weight is too large for {dtype}")
    return array.astype(np.float64).astype(dtype).astype(np.float64)
