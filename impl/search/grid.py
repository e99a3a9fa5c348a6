"""The direct construction: a Gaussian bump at each point of a grid, with the target's own value there.

The error falls in proportion to the spacing for a Lipschitz target, so each trial predicts the next grid.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from attnproof.impl.constructions.direct import gaussian_context
from attnproof.impl.numbers.floats import Floats
from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array, Fit, features
from attnproof.impl.search.samples import Samples
from attnproof.spec.language.vectors import listing

_SHARPNESS = (2.0, 3.0, 4.5)  # β·spacing²


@dataclass(frozen=True)
class Grid:
    centres: KDTree
    values: Array
    beta: float

    def errors(self, points: Array, targets: Array) -> Array:
        """‖T − f‖, from the nearest centres alone."""
        nearest = list(range(1, 1 + min(self.centres.n, 2 + 4**self.centres.m, 100)))
        distances, indices = self.centres.query(points, nearest)
        weights = features(None, -self.beta * np.asarray(distances).T ** 2)
        return np.asarray(np.abs(np.einsum("km,mkj->mj", weights, self.values[indices]) - targets).max(axis=1))

    def fit(self) -> Fit:
        """Every token at once: each scalar is a batch with an entry for each centre."""
        centres, values = listing([listing(self.centres.data.T)]), listing([listing(self.values.T)])
        context = gaussian_context(Floats(), centres, values, np.asarray(self.beta))
        return Fit(None, np.array(context.keys[0]).T, np.array(context.values[0]).T)


def _trial(samples: Samples, across: int) -> tuple[float, Grid | None]:
    d = samples.dimension
    centres = np.stack(np.meshgrid(*[np.linspace(-1, 1, across)] * d, indexing="ij"), axis=-1).reshape(-1, d)
    values = samples.values(centres)
    kept = np.isfinite(values).all(axis=1)
    if not kept.any():
        return 2 * samples.goal, None
    tree, trials = KDTree(centres[kept]), []
    for sharpness in _SHARPNESS:
        require_time(samples.target.deadline)
        grid = Grid(tree, values[kept], sharpness * ((across - 1) / 2) ** 2)
        trials.append((float(samples.peaks(grid.errors, 32)[2].max()), grid))
    return min(trials, key=lambda trial: trial[0])


def gridded(samples: Samples, most: int) -> Fit | int:
    """A grid that meets the goal on the samples, or else about how many tokens, over `most`, one would take."""
    across = 3
    while (tokens := across**samples.dimension) <= most:
        error, grid = _trial(samples, across)
        if grid is not None and error < samples.goal:
            return grid.fit()
        factor = min(error / samples.goal, 1e30 if tokens > 200 else 3)
        across = 1 + math.ceil((across - 1) * max(factor, 1.03))
    return int(tokens)
