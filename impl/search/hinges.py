"""Broken lines: the fall-back in one variable, which needs no smoothness and about ε^(−1/2) tokens.

Each piece runs as far as a line from the last knot can stay in a tube around the target. A σ that looks like
a hinge from afar (ReLU, GELU, softplus) then spends one token on each knot. Softmax spends two on each piece:
their close keys give a·tanh(δt)/δ ≈ a·t, and steep differences between the pairs pick the piece.
"""

from collections.abc import Callable

import numpy as np

from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array, Fit, Sigma
from attnproof.impl.search.samples import Samples

_MAX_POINTS = 2_000_000


def asymptotes(sigma: Callable[[Array], Array], far: float) -> tuple[float, float] | None:
    """The slopes of σ on the left and on the right, if they differ and σ(far·t)/far is that hinge."""
    t = np.array([-1, -0.37, -0.01, 0.01, 0.37, 1])
    slopes = sigma(far * t) / (far * t)
    if not np.isfinite(slopes).all():
        return None
    left, right = float(slopes[0]), float(slopes[-1])
    wobble = max(np.ptp(slopes[:3]), np.ptp(slopes[3:]))
    return (left, right) if wobble < 1e-9 * abs(right - left) and abs(right - left) > 1e-6 else None


def hinged(samples: Samples, sigma: Sigma) -> Fit | None:
    """None if σ is no hinge, or the pieces would be too many."""
    ends = None if sigma is None else asymptotes(sigma, 1e13)
    if samples.dimension > 1 or (sigma is not None and ends is None) or not (graph := _graph(samples)):
        return None
    sharp = sigma is not None and asymptotes(sigma, 1) is not None
    knots, heights = _broken_line(samples, *graph, samples.goal * (1 if sharp else 0.85))
    widths, leeway = np.diff(knots), samples.goal / 10
    slopes = np.diff(heights, axis=0) / widths[:, None]
    bends = np.diff(slopes, axis=0)
    steepness = np.maximum(np.abs(bends).max(axis=1) / leeway, 30 / np.minimum(widths[1:], widths[:-1]))
    if sigma is None or ends is None:
        envelope = np.cumsum(np.vstack([[0, 0], steepness[:, None] * _through(knots[1:-1])]), axis=0)
        envelope -= envelope[len(envelope) // 2]
        rise = np.abs(slopes).max(axis=1) * widths
        gaps = np.sqrt(8 * leeway / np.maximum(rise, 32 * leeway)) / widths
        apart = gaps[:, None] * _through((knots[1:] + knots[:-1]) / 2)
        level, swing = (heights[1:] + heights[:-1]) / 2, slopes / gaps[:, None]
        return Fit(None, np.vstack([envelope + apart, envelope - apart]), np.vstack([level + swing, level - swing]))
    steepness = np.ones(len(bends)) if sharp else 3 * steepness
    keys = steepness[:, None] * _through(knots[1:-1])
    values = bends / (steepness * (ends[1] - ends[0]))[:, None]
    outer = _through(np.array([knots[0] - 1, knots[-1] + 1])) * [[1], [-1]]  # kinks outside the box
    outer *= (1 if abs(ends[1]) >= abs(ends[0]) else -1) * (1 if sharp else 1e3)
    at_ends = np.column_stack([knots[[0, -1]], [1, 1]])
    columns, rest = sigma(at_ends @ outer.T), heights[[0, -1]] - sigma(at_ends @ keys.T) @ values
    if not (np.isfinite(columns).all() and np.isfinite(rest).all()):
        return None
    line = np.linalg.lstsq(columns, rest)[0]
    return Fit(sigma, np.vstack([outer, keys]), np.vstack([line, values]))


def _through(roots: Array) -> Array:
    """The keys whose scores are u − root."""
    return np.column_stack([np.ones(len(roots)), -roots])


def _graph(samples: Samples) -> tuple[Array, Array] | None:
    """Sorted samples, so close that chords follow the target to a small part of the goal."""
    points, y = samples.first()
    u, order = np.unique(points[:, 0], return_index=True)
    y, rough = y[order], np.arange(len(u) - 1)
    while len(rough):
        require_time(samples.target.deadline)
        if len(u) + len(rough) > _MAX_POINTS:
            return None
        middle = (u[rough] + u[rough + 1]) / 2
        found = samples.values(middle[:, None])
        sag = np.abs(found - (y[rough] + y[rough + 1]) / 2).max(axis=1)
        cut = (sag > samples.goal / 400) & (sag < np.inf) & (u[rough + 1] - u[rough] > 1e-14)
        u, y = np.insert(u, rough[cut] + 1, middle[cut]), np.insert(y, rough[cut] + 1, found[cut], axis=0)
        left = rough[cut] + np.arange(cut.sum())
        rough = np.column_stack([left, left + 1]).ravel()
    return (u, y) if len(u) > 1 else None


def _broken_line(samples: Samples, u: Array, y: Array, tube: float) -> tuple[Array, Array]:
    knots, heights, window = [0], [y[0]], 256
    while (start := knots[-1]) < len(u) - 1:
        require_time(samples.target.deadline)
        ahead = slice(start + 1, start + 1 + window)
        run, rise = (u[ahead] - u[start])[:, None], y[ahead] - heights[-1]
        least, most = np.maximum.accumulate((rise - tube) / run), np.minimum.accumulate((rise + tube) / run)
        reached = int(np.sum((least <= most).all(axis=1)))
        if reached == window:
            window *= 4
            continue
        last, window = reached - 1, 4 * reached + 64
        knots.append(start + reached)
        heights.append(heights[-1] + run[last] * np.clip(rise[last] / run[last], least[last], most[last]))
    return u[knots], np.array(heights)
