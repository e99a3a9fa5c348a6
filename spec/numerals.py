"""Rational numbers in writing: exactly, or rounded in a stated direction."""

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction


def numeral(value: Fraction) -> str:
    """The exact value: a decimal if it has one, and p/q otherwise."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    fives = round(math.log(value.denominator >> twos, 5))
    if value.denominator >> twos != 5**fives:
        return ratio(value)
    places = max(twos, fives)
    sign, digits, _ = Decimal(value.numerator * 10**places // value.denominator).as_tuple()
    return _short(Decimal((sign, digits, -places)))


def ratio(value: Fraction) -> str:
    """p/q, or p alone. Unlike `str`, it takes more than 4300 digits."""
    p, q = (format(Decimal(n), "f") for n in value.as_integer_ratio())
    return p if q == "1" else f"{p}/{q}"


def outward(value: Fraction | float, *, up: bool, digits: int = 12) -> str:
    """A decimal that is no smaller (`up`) or no larger than the value, or "inf"."""
    if isinstance(value, float) and math.isinf(value):
        return "inf" if value > 0 else "-inf"
    context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR, MIN_EMIN, MAX_EMAX)
    p, q = value.as_integer_ratio()
    return _short(context.divide(Decimal(p), Decimal(q)))


def magnitude(q: Fraction) -> int:
    """log₂|q| to within 1, for q of any size."""
    return q.numerator.bit_length() - q.denominator.bit_length()


def is_writable_power(base: Fraction, exponent: Fraction) -> bool:
    """Whether base^exponent is a fraction by its form, and one of at most a million bits."""
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    return exponent.denominator == 1 and (base != 0 or exponent >= 0) and bits * abs(exponent) <= 10**6


def _short(value: Decimal) -> str:
    exact = Context(len(value.as_tuple().digits), Emin=MIN_EMIN, Emax=MAX_EMAX)
    value = value.normalize(exact)
    return format(value, "f" if -4 < value.adjusted() < 7 else "e").replace("e+", "e")
