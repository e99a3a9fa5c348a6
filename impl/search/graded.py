"""Keys in geometric progression: the fall-back in one variable for a target that is singular at an end, as √x is at 0.

A power of the distance t from the end is an integral of exp(−λt) over log λ, on which the trapezoidal rule converges
geometrically. So about log²(1/ε) units do, where a broken line needs ε^(−1/2). Least squares finds their values.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array
from attnproof.impl.search.lattice import Units, units_of
from attnproof.impl.search.target import Target

_DEEPEST = 200  # halvings of the distance to an end
_RATIOS = (8, 5, 4, 3, 2.5, 2.1, 1.8, 1.6, 1.45, 1.33)


def graded_networks(target: Target, goal: float) -> Iterator[Units]:
    """Ever longer networks that meet the goal on their samples."""
    depths = {end: _depth(target, end, goal) for end in (-1, 1)}
    if not 6 < max(depths.values()) < _DEEPEST:
        return
    u = [Fraction(c) for c in np.cos(np.linspace(0, np.pi, 600))]
    u += [end * (1 - Fraction(2 ** (-k / 12))) for end, depth in depths.items() for k in range(12 * (depth + 12))]
    targets = _values(target, u)
    if not np.isfinite(targets).all():
        return
    distances = {end: np.array([float(1 - end * at) for at in u]) for end in depths}
    for rank, ratio in enumerate(_RATIOS):
        require_time(target.deadline)
        rates = [(1, 0.0)]
        for end, depth in depths.items():
            rates += [(end, k / 2) for k in range(1, 2 + rank)]
            first = (2 + rank) / 2 * ratio**0.5
            rates += [(end, first * ratio**k) for k in range(math.ceil(math.log(2**depth * 2 / first, ratio)) + 1)] * (
                depth > 4
            )
        matrix = np.column_stack([np.exp(-rate * distances[end]) for end, rate in rates])
        values = np.linalg.lstsq(matrix, targets, rcond=1e-14)[0]
        if np.abs(matrix @ values - targets).max() < goal:
            rows = [[target.scale * Fraction(v) for v in row] for row in values.tolist()]
            rows[0] = [v + y for v, y in zip(rows[0], target.offset, strict=True)]
            yield units_of(target, [[end * Fraction(rate), -Fraction(rate)] for end, rate in rates], rows)


def _values(target: Target, u: list[Fraction]) -> Array:
    return target.in_balls(np.array([[at] for at in u], dtype=object))


def _depth(target: Target, end: int, goal: float) -> int:
    """How often the distance to this end must be halved before the target looks like a polynomial there."""
    signs = np.array([(-1) ** k * math.comb(8, k) for k in range(9)])
    for depth in range(_DEEPEST):
        values = _values(target, [end * (1 - Fraction(k, 8 << depth)) for k in range(9)])
        if np.abs(signs @ values).max() < goal / 2:
            return depth
    return _DEEPEST
