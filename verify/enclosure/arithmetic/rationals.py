"""Simple numbers in an interval: where to cut it, and where something exact may happen."""

import math
from fractions import Fraction

from attnproof.verify.enclosure.arithmetic.intervals import Interval
from attnproof.verify.enclosure.arithmetic.rounding import rational


def simplest(span: Interval) -> list[Fraction]:
    """The rational with the least denominator in a finite interval; none in an infinite one."""
    lo, hi = rational(span.lo, upward=False), rational(span.hi, upward=True)
    if not (isinstance(lo, Fraction) and isinstance(hi, Fraction) and lo <= hi):
        return []
    if lo <= 0 <= hi:
        return [Fraction(0)]
    sign, (a, b) = 1 if lo > 0 else -1, sorted((abs(lo), abs(hi)))
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while math.ceil(a) > b:  # the continued fractions of a and b still agree
        whole = math.floor(a)
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        a, b = 1 / (b - whole), 1 / (a - whole)
    return [sign * Fraction(math.ceil(a) * p + earlier_p, math.ceil(a) * q + earlier_q)]


def middle(lo: Fraction, hi: Fraction) -> Fraction:
    """A short binary fraction near the middle of lo < hi, so that cuts fall on 0 and the integers."""
    (p, q), (r, s) = lo.as_integer_ratio(), hi.as_integer_ratio()
    total, width, scale = p * s + r * q, r * q - p * s, q * s  # the centre is total/(2·scale)
    exponent = width.bit_length() - scale.bit_length() + 1
    while True:
        step, stretch = (scale << exponent, 0) if exponent >= 0 else (scale, -exponent)
        count = ((total << stretch) + step) // (2 * step)
        if 3 * abs(2 * count * step - (total << stretch)) <= width << stretch:
            return Fraction(count << max(exponent, 0), 1 << stretch)
        exponent -= 1
