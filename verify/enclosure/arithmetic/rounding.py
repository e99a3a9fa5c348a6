"""Arb balls to and from exact numbers, rounded outward."""

import math
from fractions import Fraction

from flint import arb, fmpq

ZERO, ONE, INF, NEG_INF = arb(0), arb(1), arb.pos_inf(), arb.neg_inf()
LARGEST = 120_000  # binary exponent; bounds past it are rounded outward, since writing them out could fill memory


def ball(q: Fraction | int) -> arb:
    return arb(fmpq(q.numerator, q.denominator))


def down(x: arb) -> arb:
    """An exact number, or −∞, that is no larger than any point of the ball."""
    end = x.lower()
    return end if end.is_finite() else NEG_INF


def up(x: arb) -> arb:
    end = x.upper()
    return end if end.is_finite() else INF


def rational(x: arb, *, upward: bool) -> Fraction | float:
    """The upper or lower end of a ball, or an infinity."""
    end, outward = (up(x), 1) if upward else (down(x), -1)
    if not end.is_finite():
        return outward * math.inf
    mantissa, exponent = map(int, end.man_exp())
    size, away = exponent + mantissa.bit_length(), mantissa * outward > 0
    if size > LARGEST:
        return outward * math.inf if away else Fraction(-outward << LARGEST - 1)
    if size < -LARGEST:
        return Fraction(outward, 1 << LARGEST) if away else Fraction(0)
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def log2(x: arb) -> int:
    """About log₂|x|, for choosing precisions and orders."""
    end = x.abs_upper()
    if not end.is_finite() or end.is_zero():
        return -LARGEST if end.is_zero() else LARGEST
    mantissa, exponent = end.man_exp()
    return max(-LARGEST, min(LARGEST, int(exponent) + int(mantissa).bit_length()))
