"""What a float means. Python rounds before a claim sees the number, so only a float that shows no rounding is read."""

import math
import sys
from fractions import Fraction

from attnproof.spec.errors import InputError

DIGITS = 12
_SMALL_MULTIPLE = 1 << 16
_CONSTANTS = {math.pi: "pi", math.e: "exp(1)", math.log(2): "log(2)", math.sqrt(2 / math.pi): "sqrt(2 / pi)"}


def binary_value(value: float) -> Fraction:
    if not math.isfinite(value):
        advice = "; for a mask, weigh by where(mask, exp(s), 0)" if value == -math.inf else ""
        raise InputError(f"{value} is not a finite number{advice}")
    return Fraction(value)


def evident_value(value: float) -> Fraction | None:
    """A small multiple of a power of two is itself, and a float of up to 12 digits is that decimal."""
    binary = binary_value(value)
    odd_part = abs(binary.numerator) // (binary.numerator & -binary.numerator or 1)
    if odd_part < _SMALL_MULTIPLE and abs(value) >= sys.float_info.min:
        return binary
    return Fraction(repr(float(value))) if float(f"{value:.{DIGITS}g}") == value else None


def lone_value(value: float) -> Fraction:
    """The meaning of a float that stands alone. One that may have been rounded is refused."""
    if (evident := evident_value(value)) is not None:
        return evident
    value = float(value)
    advice = rounded_from(value) or "the same steps with number(), pi, sqrt() and the other functions of attnproof.spec"
    raise InputError(
        f"the float {value!r} has been rounded by Python: write {advice}, or exact({value!r}) for its binary value"
    )


def weight_value(value: float) -> Fraction:
    """The meaning of a float among weights: the evident one if it has one, and else its binary value."""
    evident = evident_value(value)
    return Fraction(value) if evident is None else evident


def rounded_from(value: float) -> str | None:
    """How to write the simple constant that this float is a rounding of, if there is one."""
    if not 1e-3 < abs(value) < 1e3:
        return None
    if (q := _simple_fraction(value)) is not None:
        return f"number({q.numerator})" + (f" / {q.denominator}" if q.denominator > 1 else "")
    for constant, name in _CONSTANTS.items():
        if (q := _simple_fraction(value / constant)) is not None:
            factor = {1: "", -1: "-"}.get(q.numerator, f"{q.numerator} * ")
            return factor + name + (f" / {q.denominator}" if q.denominator > 1 else "")
    if (q := _simple_fraction(value * value)) is None:
        return None
    sign, (above, below) = "-" if value < 0 else "", q.as_integer_ratio()
    if above == 1 or below == 1:
        return f"{sign}sqrt({above})" if below == 1 else f"{sign}1 / sqrt({below})"
    return f"{sign}sqrt(number({above}) / {below})"


def _simple_fraction(value: float) -> Fraction | None:
    """It is so simple that a weight drawn at random comes as near to one about once in 10⁸."""
    rest, (p, earlier_p), (q, earlier_q) = abs(value), (1, 0), (0, 1)
    while rest <= 10**6:  # the convergents of its continued fraction
        whole = math.floor(rest)
        p, earlier_p, q, earlier_q = whole * p + earlier_p, p, whole * q + earlier_q, q
        if p * q > 10**6:
            return None
        if math.isclose(p / q, abs(value), rel_tol=1e-15):
            return Fraction(p if value > 0 else -p, q)
        rest = 1 / (rest - whole) if rest > whole else math.inf
    return None
