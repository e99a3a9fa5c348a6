"""An exp network as a polynomial in wᵢ = exp(uᵢ): the fall-back for a target with kinks.

Weierstrass's theorem needs no smoothness. The fit is made in Chebyshev's basis, where floats suffice, and is
then multiplied out in high precision, since its values cancel by about a digit for each degree.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import arb, arb_poly
from numpy.polynomial.chebyshev import chebvander

from attnproof.impl.numbers.precision import precision
from attnproof.impl.search.defeating_points import monomials
from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array
from attnproof.impl.search.lattice import Index, Units, in_powers, units_of
from attnproof.impl.search.samples import Samples
from attnproof.impl.search.target import Target, middle
from attnproof.spec.numerals import magnitude

_STEP = Fraction(1)
_MAX_DEGREE, _MAX_UNITS = 400, 1000


def polynomial_networks(samples: Samples) -> Iterator[Units]:
    """Networks of rising degree that meet the goal on the samples. OverflowError once they are too large."""
    degree = 2
    while degree <= _MAX_DEGREE:
        indices = monomials(samples.dimension, degree, _MAX_UNITS)
        coefficients, error = _minimax(samples, indices)
        if error < samples.goal:
            yield multiplied_out(samples.target, indices, coefficients, _STEP)
        elif error * degree**2 > samples.goal * _MAX_DEGREE**2 and degree > 32:
            return
        degree = math.ceil(degree * (1.4 if error > 2 * samples.goal else 1.1))


def _minimax(samples: Samples, indices: list[Index]) -> tuple[Array, float]:
    """Least squares, reweighted by Lawson's rule while the goal is in reach, and the greatest error found."""
    degree, columns = max(map(max, indices)), np.array(indices).T

    def basis(points: Array) -> Array:
        table = chebvander(coordinate(points, _STEP), degree)
        return np.array(np.prod([table[:, axis, column] for axis, column in enumerate(columns)], axis=0))

    def errors(points: Array, targets: Array) -> Array:
        return np.array(np.abs(basis(points) @ coefficients - targets).max(axis=1))

    error = math.inf
    for _ in range(3):
        points, targets = samples.first(200 + 6 * len(indices))
        matrix, shares = basis(points), np.full(len(points), 1 / len(points))
        for _ in range(20):
            require_time(samples.target.deadline)
            roots = np.sqrt(shares)[:, None]
            coefficients: Array = np.linalg.lstsq(roots * matrix, roots * targets, rcond=1e-12)[0]
            misses = np.abs(matrix @ coefficients - targets).max(axis=1)
            least = math.sqrt(shares @ misses**2)  # no polynomial of this degree does better
            if least > samples.goal:
                return coefficients, float(misses.max())
            if misses.max() < max(0.8 * samples.goal, 1.05 * least):
                break
            shares *= misses / misses.max() + 0.01
            shares /= shares.sum()
        points, targets, peaks = samples.peaks(errors, 8 + len(indices))
        samples.add(points[peaks > misses.max()], targets[peaks > misses.max()])
        if (error := float(peaks.max())) < samples.goal:
            break
    return coefficients, error


def multiplied_out(target: Target, indices: list[Index], coefficients: Array, step: Fraction) -> Units:
    """Σ coefficient·∏ T_αⱼ(tⱼ) as an exp network, where t = `coordinate`(u). The indices must be closed downwards."""
    (centre, radius), degree = _interval(step), max(map(max, indices))
    with precision(128 + (4 - magnitude(step)) * max(map(sum, indices))):
        t = arb_poly([-centre, 1]) * (1 / arb(radius))
        chebyshev = [arb_poly([1]), t]
        while len(chebyshev) <= degree:
            chebyshev.append(2 * t * chebyshev[-1] - chebyshev[-2])
        table = {index: [arb(c) for c in row] for index, row in zip(indices, coefficients.tolist(), strict=True)}
        table = in_powers(table, [polynomial.coeffs() for polynomial in chebyshev], target.deadline)
    values = [[target.scale * middle(c) for c in table[index]] for index in indices]
    values[0] = [c + y for c, y in zip(values[0], target.offset, strict=True)]
    return units_of(target, [[*(step * k for k in index), Fraction(0)] for index in indices], values)


def _interval(step: Fraction) -> tuple[float, float]:
    """The centre and radius of the range of exp(step·u)."""
    return math.cosh(step), math.sinh(step)


def coordinate(u: Array, step: Fraction) -> Array:
    """exp(step·u), moved and scaled to lie in [−1, 1]."""
    centre, radius = _interval(step)
    return np.asarray((np.expm1(float(step) * u) - (centre - 1)) / radius)


def inverse_coordinate(t: Array, step: Fraction) -> Array:
    centre, radius = _interval(step)
    return np.asarray(np.log1p(centre - 1 + radius * t) / float(step))
