"""Midpoints and radii in binary64, held as the real and imaginary parts of one array. NaN is a missing value.

The bounds assume that +, −, × and ÷ round to nearest, that a matrix product sums its products in some order, and that
NumPy's exp is within 8 units in the last place. Arb computes the other functions. An exact result keeps the radius 0.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb
from numpy.typing import NDArray

from attnproof.impl.numbers.balls import arb_function
from attnproof.impl.numbers.blocks import Block, Blocks, Data, Doubles
from attnproof.impl.numbers.precision import precision
from attnproof.spec.language.arithmetic import Relation

_ROUNDOFF = 2.0**-53
_UNDERFLOW = 2.0**-1000  # more than all that one operation loses to underflow
_SLACK = 1 + 2.0**-24  # covers the rounding of a radius, and errors of second order, in sums of up to 2²⁷ terms


def _parts(data: Data) -> tuple[Doubles, Doubles]:
    return np.asarray(data.real, dtype=np.float64), np.asarray(data.imag, dtype=np.float64)


def _packed(mid: Doubles, rad: Doubles) -> Data:
    data = np.empty(np.broadcast(mid, rad).shape, dtype=np.complex128)
    data.real, data.imag = mid, rad * _SLACK
    data[~np.isfinite(data)] = complex(math.nan, math.nan)
    return data


def _add(x: Data, y: Data) -> Data:
    (a, r), (b, s) = _parts(x), _parts(y)
    total = a + b
    from_b = total - a
    lost = (a - (total - from_b)) + (b - from_b)  # exactly, by Knuth's two-sum
    return _packed(total, r + s + abs(lost))


def _subtract(x: Data, y: Data) -> Data:
    return _add(x, np.negative(np.conj(y)))


def _is_short(a: Doubles) -> NDArray[np.bool_]:
    """Whether it has at most 24 bits and a moderate size, so that the product of two is exact."""
    return np.asarray(a.astype(np.float32) == a)


def _multiply(x: Data, y: Data) -> Data:
    (a, r), (b, s) = _parts(x), _parts(y)
    is_exact = ((r == 0) & _is_short(a) & (s == 0) & _is_short(b)) | (x == 0) | (y == 0)
    return _packed(a * b, np.where(is_exact, 0, abs(a) * s + r * (abs(b) + s) + _ROUNDOFF * abs(a * b) + _UNDERFLOW))


def _divide(x: Data, y: Data) -> Data:
    (a, r), (b, s) = _parts(x), _parts(y)
    q, least = np.asarray(a / b), np.where(abs(b) > s, abs(b) - s, math.nan)
    is_exact = (r == 0) & (s == 0) & _is_short(q) & _is_short(b) & (q * b == a)
    is_exact |= (x == 0) & (least > 0)
    spread = (r + (abs(q) + _UNDERFLOW) * s + _UNDERFLOW) / least
    return _packed(q, np.where(is_exact, 0, spread + _ROUNDOFF * abs(q) + _UNDERFLOW))


def _max(x: Data, y: Data) -> Data:
    (a, r), (b, s) = _parts(x), _parts(y)
    are_apart = abs(a - b) > (r + s) * _SLACK
    return _packed(np.maximum(a, b), np.where(are_apart, np.where(a > b, r, s), np.maximum(r, s)))


def _exp(x: Data) -> Data:
    a, r = _parts(x)
    return _packed(np.exp(a), np.where(x == 0, 0, np.exp(a + r) * (np.minimum(r, 1) + 16 * _ROUNDOFF) + _UNDERFLOW))


def enclosure(ball: arb) -> complex:
    """A ball as a midpoint and a radius."""
    if not ball.is_finite() or not math.isfinite(mid := float(ball)):
        return complex(math.nan, math.nan)
    error = abs(ball - mid).upper()
    return complex(mid, 0 if error.is_zero() else float(error) * _SLACK + _UNDERFLOW)


def _by_arb(function: str, *args: Data) -> Data:
    found: dict[tuple[complex, ...], complex] = {}

    def entry(*point: complex) -> complex:
        if point not in found:
            balls = [arb(t.real, t.imag) for t in point if math.isfinite(t.imag)]
            found[point] = enclosure(arb_function(function)(*balls) if len(balls) == len(point) else arb.nan())
        return found[point]

    with precision(80):
        return np.asarray(np.frompyfunc(entry, len(args), 1)(*args) if args else entry(), dtype=np.complex128)


def _of_fraction(value: Fraction | int) -> complex:
    try:
        mid = float(value)
    except OverflowError:
        return complex(math.nan, math.nan)
    is_exact = mid.as_integer_ratio() == value.as_integer_ratio()
    return complex(mid, 0 if is_exact else (_ROUNDOFF * abs(mid) + _UNDERFLOW) * _SLACK)


_OPERATIONS: dict[str, Callable[..., Data]] = {
    "add": _add,
    "sub": _subtract,
    "mul": _multiply,
    "div": _divide,
    "max": _max,
    "exp": _exp,
}


class Enclosures(Blocks):
    """The first and quickest precision of a checked run."""

    def numbers(self, values: Sequence[Fraction | int]) -> Data:
        return np.array([_of_fraction(value) for value in values], dtype=np.complex128)

    def missing(self, cause: str, *, is_certain: bool = True) -> Block:
        return Block(self, np.array(complex(math.nan, math.nan)))

    def entrywise(self, function: str, *args: Data) -> Data:
        return _OPERATIONS.get(function, partial(_by_arb, function))(*args)

    def branch(
        self, u: Block, relation: Relation, v: Block, then: Callable[[], Block], otherwise: Callable[[], Block]
    ) -> Block:
        gap, rad = _parts((self.own(u) - v).data)
        is_decided, holds = (abs(gap) > rad) | (rad == 0), getattr(operator, relation)(gap, 0)
        if is_decided.all() and (holds.all() or not holds.any()):
            chosen = self.own(then() if holds.all() else otherwise()).data
            return Block(self, np.broadcast_arrays(chosen, gap)[0])
        yes, no = self.own(then()).data, self.own(otherwise()).data
        chosen = np.where(holds, yes, no)
        if is_decided.all():
            return Block(self, chosen)
        (a, r), (b, s) = _parts(yes), _parts(no)
        either = _packed(_parts(chosen)[0], np.where(np.isnan(gap), math.nan, abs(a - b) + np.maximum(r, s)))
        return Block(self, np.where(is_decided, chosen, either))

    def product(self, left: Data, right: Data) -> Data:
        (a, r), (b, s) = (map(np.ascontiguousarray, _parts(data)) for data in (left, right))
        size_a, size_b = abs(a), abs(b)
        size = size_a @ size_b
        if not (r.any() or s.any() or (a != a.round()).any() or (b != b.round()).any()) and (size < 2.0**52).all():
            return _packed(a @ b, np.zeros(()))
        # An addition errs by one roundoff of its result, and also by no more than either operand. So of the terms
        # of a row, the slight ones cost their own size at each addition, and only the others count as roundoffs.
        is_slight = size_a <= 2.0**-90 * size_a.max(axis=-1, keepdims=True)
        roundoff = _ROUNDOFF * (~is_slight).sum(axis=-1, keepdims=True) * size
        rad = roundoff + size_a @ s + (r + 2 * a.shape[-1] * size_a * is_slight) @ (size_b + s)
        is_zero = (left != 0).astype(np.float32) @ (right != 0).astype(np.float32) == 0
        is_missing = np.isnan(a).any(axis=-1, keepdims=True) | np.isnan(b).any(axis=-2, keepdims=True)
        return _packed(np.where(is_missing, math.nan, a @ b), np.where(is_zero, 0, rad + _UNDERFLOW))

    def leaders(self, scores: Data, seen: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.asarray(np.where(seen, _parts(scores)[0], -math.inf).argmax(axis=-1, keepdims=True))

    def rounded(self, data: Data) -> tuple[Doubles, Doubles]:
        return _parts(data)
