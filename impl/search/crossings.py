"""A line and a level that the target crosses often, each time by ε or more. Floats propose them."""

import itertools
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array
from attnproof.impl.search.samples import Samples

_MOST = 2000  # points, each of which is then checked in ball arithmetic


class Crossings(NamedTuple):
    """Formula number `output` seems to be alternately above and below `level` at the points start + t·direction."""

    output: int
    level: Fraction
    start: list[Fraction]
    direction: list[Fraction]
    times: list[Fraction]


def most_crossings(samples: Samples) -> Crossings | None:
    target, d, best = samples.target, samples.dimension, None
    corners = list(itertools.product((1.0, -1.0), repeat=d))[: 2 ** (d - 1)][:8]
    lines = [(np.array(corner), -2 * np.array(corner)) for corner in corners]  # diagonals, then parallels to the axes
    for base, axis in itertools.product(samples.points[-6:], np.eye(d)) if d > 1 else ():
        lines.append((base * (1 - axis) - axis, 2 * axis))
    times = np.linspace(0, 1, 2**14 + 1 if d == 1 else 2**10 + 1)
    for start, direction in lines:
        require_time(target.deadline)
        points = start + np.outer(times, direction)
        values = np.where(target.inside(points)[:, None] > 0, target.in_floats(points), np.nan)
        for output, column in enumerate(values.T):
            known = column[np.isfinite(column)]
            for level in (
                (*np.quantile(known, np.linspace(0.1, 0.9, 9)), (known.min() + known.max()) / 2) if len(known) else ()
            ):
                chosen = _alternating(column - level, target.tolerance * 1.001)
                if best is None or len(chosen) > len(best.times):
                    x, y = target.place(start.tolist()), target.place((start + direction).tolist())
                    height = target.offset[output] + target.scale * Fraction(level)
                    steps = [b - a for a, b in zip(x, y, strict=True)]
                    best = Crossings(output, height, x, steps, [Fraction(times[i]) for i in chosen])
    return best


def _alternating(heights: Array, margin: float) -> list[int]:
    """The middle of each run of heights that pass the margin on one side."""
    clear = np.flatnonzero(np.abs(heights) > margin)
    runs = np.split(clear, 1 + np.flatnonzero(np.diff(np.sign(heights[clear])))[:_MOST])
    return [int(run[len(run) // 2]) for run in runs[:_MOST] if len(run)]
