"""What storing and running a ReLU network in floating point can change in its output.

The model is that of `head_roundoff`, except that small numbers may be flushed to 0. Adding a product with a
weight of 0 is exact, and so is relu, which brings no two numbers further apart. Each bound is affine in the
radius R of the inputs, and is held as two columns: the multiple of R, and the constant.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from attnproof.impl.models.matrices import Binary64, Exact, exact, largest, product
from attnproof.spec.numerals import magnitude


class NetworkRoundoff(NamedTuple):
    """Where every |xᵢ| ≤ R ≤ `limit`, nothing overflows, and no output moves by more than slope·R + constant."""

    slope: Fraction
    constant: Fraction
    limit: Fraction

    def at(self, radius: Fraction) -> Fraction:
        return self.slope * radius + self.constant

    def radius(self, allowed: Fraction) -> Fraction:
        """A power of two up to which the bound is below `allowed`, within a factor 2 of the greatest; or else 0."""
        most = min((allowed - self.constant) / self.slope, self.limit)
        if most <= 0:
            return Fraction(0)
        power = Fraction(2) ** (magnitude(most) + 1)
        while power >= most:
            power /= 2
        return power


def network_roundoff(layers: Sequence[tuple[Binary64, Binary64]], dtype: str) -> NetworkRoundoff:
    """Against the exact network whose weights and biases round to these."""
    limits = np.finfo(dtype)
    u, tiny = Fraction(float(limits.eps)) / 2, Fraction(float(limits.smallest_normal))
    inputs = layers[0][0].shape[1]
    size: Exact = np.array([[1 + u, tiny]] * inputs)  # bounds both the exact and the computed unit
    error: Exact = np.array([[u, tiny]] * inputs)
    peak = size.max(axis=0)
    for weight, bias in layers:
        # Each term is rounded as a weight (through float64, so twice), as a product, and in each addition.
        k = int(np.count_nonzero(weight, axis=1).max()) + 3
        if k * u >= 1:
            return NetworkRoundoff(Fraction(1), Fraction(0), Fraction(0))
        terms = product(np.abs(weight), size)
        terms[:, 1] += exact(np.abs(bias))
        underflow = 4 * tiny * (size.sum(axis=0) + np.array([0, k]))  # of a weight, or of a result
        added = terms * (k * u / (1 - k * u)) + underflow
        size, error = terms + added, product(np.abs(weight), error) + added
        peak = np.maximum(peak, size.max(axis=0))
    limit = (Fraction(float(limits.max)) - peak[1]) / peak[0]
    return NetworkRoundoff(largest(error[:, 0]), largest(error[:, 1]), limit)
