"""An estimate of what rounding adds to a fit's error. It steers the search and bounds nothing.

Each term Φᵢ·vᵢ is off by some units in the last place, and each score by some units of Σⱼ |kᵢⱼ·qⱼ|.
"""

from dataclasses import dataclass

import numpy as np

from attnproof.impl.search.features import Array, Fit, Sigma, features, queries, slope

SIGNIFICANDS = {"float32": 24, "float64": 53}


@dataclass(frozen=True)
class Noise:
    """With `worst_case`, the errors of a whole forward pass add up; without, only the weights are rounded."""

    unit: float
    box_shift: Array | float = 0.0  # the query is (u + box_shift, 1)
    range_shift: Array | float = 0.0  # and the output is g + range_shift
    worst_case: bool = False

    def steps(self, tokens: int, sigma: Sigma) -> int:
        """The units in the last place by which a term may be off."""
        return (10 * tokens + 50 if sigma is None else tokens + 40) if self.worst_case else 1

    def of(self, fit: Fit, points: Array) -> float:
        points = points[:: 1 + len(points) * len(fit) // 2**19]
        scores, slopes = fit.keys @ queries(points).T, fit.keys[:, :-1]
        keys = np.column_stack([slopes, fit.keys[:, -1] - np.sum(slopes * self.box_shift, axis=1)])
        blur = np.abs(keys) @ np.abs(queries(points + self.box_shift)).T
        blur *= keys.shape[1] + 2 if self.worst_case else 1
        phi = np.abs(features(fit.sigma, scores))
        if fit.sigma is None:
            size = np.abs(fit.values + self.range_shift).T @ phi
            swing = np.abs(fit.values).T @ (phi * blur) + np.sum(phi * blur, axis=0)
            if self.worst_case:  # the bound takes each score at its worst, and sets each value against ‖T‖
                sizes = np.abs(fit.values + self.range_shift) + np.max(np.abs(self.range_shift)) + 1
                size, swing = sizes.T @ phi, (sizes.T * blur.max(axis=1)) @ phi
        else:
            size = np.abs(fit.values).T @ phi + np.max(np.abs(self.range_shift))
            swing = np.abs(fit.values).T @ (np.nan_to_num(np.abs(slope(fit.sigma, scores))) * blur)
        return self.unit * float(np.nan_to_num(self.steps(len(fit), fit.sigma) * size + swing, nan=1e300).max())
