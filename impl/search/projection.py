"""Variable projection: least squares over the keys alone, with the values eliminated.

For keys K the values minimise ‖w·(Φ(K)V − f)‖² + ‖λV‖², a linear problem. What remains is a function of K,
whose Jacobian is, after Kaufman, the derivative of Φ(K)V at fixed V projected off the span of Φ.
Levenberg-Marquardt steps descend it, bent to follow its long curved valleys.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr, solve_triangular

from attnproof.impl.search.effort import Effort
from attnproof.impl.search.features import Array, Fit, Sigma, features, slope


@dataclass(frozen=True)
class Solution:
    """The best values for some keys."""

    fit: Fit
    phi: Array
    basis: Array  # orthonormal columns that span the weighted features with their ridge
    residual: Array  # a row for each sample, then one for each token's ridge
    cost: float

    @property
    def misfit(self) -> float:
        """The root mean square error: with these keys, no values bring the maximum error much below it."""
        return math.sqrt(np.mean(np.sum(self.residual[: -len(self.fit)] ** 2, axis=0)))


@dataclass(frozen=True)
class Charges:
    """What keeps weights small: (ridge·v)² for a value, and (keys·k)² + drift²·log(1 + k²) for a key."""

    ridge: float
    keys: float
    drift: float


@dataclass(frozen=True)
class LeastSquares:
    """Weighted samples of a target. The squares of the weights sum to 1."""

    sigma: Sigma
    queries: Array
    targets: Array
    weights: Array
    charges: Charges
    effort: Effort

    def solve(self, keys: Array) -> Solution | None:
        """None if the features overflow or are undefined."""
        (m, outputs), n, charges = self.targets.shape, len(keys), self.charges
        self.effort.charge(m, 2 * n)
        phi = features(self.sigma, keys @ self.queries.T)
        weighted = phi * self.weights
        sizes = self._sizes(weighted)
        if not np.isfinite(weighted.sum() + sizes.sum()):
            return None
        matrix = np.hstack([weighted, np.diag(charges.ridge * sizes)]).T
        basis, triangle = qr(matrix, overwrite_a=True, mode="economic", check_finite=False)
        wanted = np.vstack([self.targets * self.weights[:, None], np.zeros((n, outputs))])
        along = basis.T @ wanted
        residual = basis @ along - wanted
        values = np.asarray(solve_triangular(triangle, along, check_finite=False))
        charge = np.sum((charges.keys * keys) ** 2 + charges.drift**2 * np.log1p(keys**2))
        cost = float(np.sum(residual**2) + charge)
        return (
            Solution(Fit(self.sigma, keys, values), phi, np.asarray(basis), residual, cost) if cost < np.inf else None
        )

    def _sizes(self, weighted: Array) -> Array:
        """What the ridge multiplies each value by. Outside softmax, a key could else absorb its value."""
        if self.sigma is None:
            return np.ones(len(weighted))
        return np.asarray(np.sqrt(np.einsum("im,im->i", weighted, weighted) + 1e-6))

    def _jacobian(self, at: Solution) -> Array:
        """A row for each entry of the keys, and a column for each entry of the residual's transpose."""
        keys, values = at.fit.keys, at.fit.values
        (n, width), (m, outputs) = keys.shape, self.targets.shape
        self.effort.charge(m * outputs, n * width)
        rows = np.zeros((n, width, outputs, m + n))
        if self.sigma is None:
            change = at.phi[:, None] * (values[:, :, None] - values.T @ at.phi)
        else:
            slopes, weighted = slope(self.sigma, keys @ self.queries.T), at.phi * self.weights
            change = slopes[:, None] * values[:, :, None]
            growth = (weighted * slopes * self.weights) @ self.queries / self._sizes(weighted)[:, None]
            rows[range(n), :, :, range(m, m + n)] = self.charges.ridge * growth[:, :, None] * values[:, None]
        np.multiply(change[:, None], (self.queries.T * self.weights)[None, :, None], out=rows[..., :m])
        flat = rows.reshape(-1, m + n)
        flat -= (flat @ at.basis) @ at.basis.T
        return rows.reshape(n * width, -1)

    def descend(self, at: Solution, steps: int, allowance: float, enough: float = 0.0) -> Solution:
        """Stop after so many steps or so much effort, or once √cost stalls or falls to `enough`."""
        damping, costs, limit = at.cost + 1e-200, [at.cost], self.effort.spent + allowance
        while len(costs) <= steps and self.effort.spent < limit and at.cost > enough**2:
            moved = self._step(at, damping)
            if moved is None:
                break
            at, damping = moved
            costs.append(at.cost)
            if len(costs) > 8 and at.cost > 0.98 * costs[-9]:
                break
        return at

    def _step(self, at: Solution, damping: float) -> tuple[Solution, float] | None:
        """A lower point and the next damping. Large keys take large steps."""
        keys = at.fit.keys.ravel()
        reach = np.repeat(np.sqrt(1 + np.sum(at.fit.keys**2, axis=1) / 16), at.fit.keys.shape[1])
        jacobian = self._jacobian(at) * reach[:, None]
        stiffness = self.charges.keys**2 + self.charges.drift**2 / (1 + keys**2)
        if not np.isfinite(np.vdot(jacobian, jacobian)):
            return None
        curvatures, axes = _spectrum(jacobian, stiffness * reach**2)
        gradient = axes.T @ (jacobian @ at.residual.T.ravel() + stiffness * reach * keys)

        def moved(step: Array) -> Solution | None:
            return self.solve((keys - reach * (axes @ step)).reshape(at.fit.keys.shape))

        for _ in range(8):
            step = gradient / (curvatures + damping)
            promised, trial = step @ (gradient + damping * step), moved(step)
            if trial is not None and at.cost - trial.cost < 0.7 * promised:
                surprise = (trial.residual - at.residual).T.ravel() + (axes @ step) @ jacobian
                bend = axes.T @ (jacobian @ surprise) / (curvatures + damping)
                if bend @ bend < step @ step and (bent := moved(step + bend)) and bent.cost < trial.cost:
                    trial = bent
            if trial is not None and trial.cost < at.cost:
                gain = min((at.cost - trial.cost) / promised, 1)
                return trial, damping * max(1 / 5, 1 - (2 * gain - 1) ** 3)
            damping *= 5
        return None


def _spectrum(jacobian: Array, diagonal: Array) -> tuple[Array, Array]:
    """The eigensystem of JJᵀ + diag. A small J goes by QR, which keeps twice the digits."""
    if len(jacobian) > 40:
        curvatures, axes = np.linalg.eigh(jacobian @ jacobian.T + np.diag(diagonal))
        return np.maximum(curvatures, 0), axes
    triangle = np.linalg.qr(np.hstack([jacobian, np.diag(np.sqrt(diagonal))]).T, mode="r")
    _, singular, rows = np.linalg.svd(triangle)
    return singular**2, rows.T
