"""Raising the precision until a computation's exact value is known to the tolerance."""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from attnproof.impl.numbers.blocks import Blocks, Data, Doubles
from attnproof.impl.numbers.enclosures import Enclosures
from attnproof.impl.numbers.exact import Exact
from attnproof.impl.numbers.precision import precision
from attnproof.impl.numbers.reals import Missing, Reals, ball
from attnproof.spec.errors import InputError

TOLERANCE = 1e-9  # times the size of the value, if that is above 1
_BITS = (128, 512, 2048, 8192)


def settled(compute: Callable[[Blocks, Sequence[int]], Data], count: int = 1) -> Doubles:
    """The values for so many inputs, along the first axis. `compute` gives those of the inputs that it is asked for."""
    with np.errstate(all="ignore"):
        xp = Enclosures()
        values = _within_tolerance(xp, compute(xp, range(count)))
        for k in range(count):
            if np.isnan(values[k]).any():
                values[k] = _by_arb(compute, k)[0]
    return values


def _within_tolerance(xp: Blocks, data: Data) -> Doubles:
    """NaN where the error may be larger. A value whose sign is not known becomes 0."""
    values, errors = xp.rounded(data)
    is_close = 2 * errors <= TOLERANCE * np.maximum(abs(values) - errors, 1)
    return np.where(is_close, np.where(abs(values) > errors, values, 0), np.nan)


def _by_arb(compute: Callable[[Blocks, Sequence[int]], Data], k: int) -> Doubles:
    formulas = False
    for bits in _BITS:
        xp = Exact(Reals(bits, formulas))
        with precision(bits):
            data = compute(xp, [k])
            values = _within_tolerance(xp, data)
            unsettled = data[np.isnan(values)].tolist()
            if not unsettled:
                return values
            for x in unsettled:
                if isinstance(x, Missing) and x.is_certain:
                    raise InputError(f"there is no value: {x.cause}")
                if not isinstance(x, Missing) and abs(ball(x)) > sys.float_info.max:
                    raise InputError("a value is too large for float64")
        formulas |= xp.reals.has_doubted
    jump = "a function is at a jump, or too near one" if xp.reals.has_doubted else "too many digits cancel"
    cause = next((x.cause for x in unsettled if isinstance(x, Missing)), jump)
    raise InputError(f"{bits} bits do not settle the answer: {cause}")
