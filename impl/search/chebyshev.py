"""A truncated Chebyshev series in several variables, as an exp network: the fall-back for smooth targets.

A cosine transform on a grid gives the coefficients in t = exp(h·u), rescaled. With a small h, t is nearly u, so the sum
of the coefficients that are left out is nearly the bound that the engine finds from one model of the whole box.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from scipy.fft import dctn

from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array
from attnproof.impl.search.lattice import Index, Units
from attnproof.impl.search.target import Target
from attnproof.impl.search.weierstrass import inverse_coordinate, multiplied_out

_STEP = Fraction(1, 256)
_MAX_POINTS, _MAX_UNITS, _BATCH = 6_000_000, 12_000, 200_000
_NOISE = 2e-16  # the size of a coefficient that is only round-off


def chebyshev_networks(target: Target) -> Iterator[Units]:
    """Ever longer networks. There are none if the series converges slowly, or the target is undefined on the box."""
    series = _resolved(target)
    if series is None:
        return
    sizes = np.abs(series).max(axis=-1)
    sizes[sizes < _NOISE] = 0
    order = np.argsort(sizes, axis=None, kind="stable")
    left_out = np.cumsum(sizes.ravel()[order])
    for share in (0.7, 0.2):
        kept = np.zeros(sizes.shape, dtype=bool)
        kept.flat[[0, *order[left_out > share * target.tolerance]]] = True
        for axis in range(kept.ndim):  # close it downwards
            kept = np.flip(np.logical_or.accumulate(np.flip(kept, axis), axis), axis)
        if kept.sum() > _MAX_UNITS:
            return
        indices: list[Index] = [tuple(index) for index in np.argwhere(kept).tolist()]
        yield multiplied_out(target, indices, series[kept], _STEP)


def _resolved(target: Target) -> Array | None:
    """The coefficients on a grid so fine that the last two along each axis are negligible."""
    counts = np.full(len(target.axes), 5)
    while counts.prod() <= _MAX_POINTS:
        series = _coefficients(target, counts.tolist())
        if not np.isfinite(series).all():
            return None
        sizes = np.where(np.abs(series) < _NOISE, 0, np.abs(series))
        tails = np.array([np.take(sizes, [-2, -1], axis).sum() for axis in range(len(counts))])
        if (tails < target.tolerance / 4).all():
            return series
        counts += (tails >= target.tolerance / 4) * (2 + counts // 6)
    return None


def _coefficients(target: Target, counts: list[int]) -> Array:
    nodes = [inverse_coordinate(np.cos(np.pi * (np.arange(n) + 0.5) / n), _STEP) for n in counts]
    total, batches = int(np.prod(counts)), []
    for start in range(0, total, _BATCH):
        require_time(target.deadline)
        places = np.unravel_index(np.arange(start, min(start + _BATCH, total)), counts)
        batches.append(target.in_floats(np.column_stack([u[k] for u, k in zip(nodes, places, strict=True)])))
    series: Array = dctn(np.vstack(batches).reshape(*counts, -1), axes=range(len(counts))) / total
    for axis in range(len(counts)):
        np.moveaxis(series, axis, 0)[0] /= 2
    return series
