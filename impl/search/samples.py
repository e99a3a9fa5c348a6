"""The points on which a fit is made and judged: a fixed pool, and hard points that earlier fits missed."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from attnproof.impl.search.features import Array
from attnproof.impl.search.target import Target, clamped, middle

_HARD_POINTS = 3000


class NoSamples(Exception):
    """No point was found at which the target has a value."""


def spread(count: int, dimension: int) -> Array:
    """Multiples of a generalised golden ratio: every initial run of them is evenly spread in [−1, 1]^d."""
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / (dimension + 1))
    return 2 * ((0.5 + np.outer(np.arange(count), ratio ** -np.arange(1.0, dimension + 1))) % 1) - 1


def _box_points(count: int, dimension: int) -> Array:
    """The corners, then points that thicken towards the faces as Chebyshev's do."""
    bent = (1 if dimension == 1 else 1.03) * np.sin(np.pi / 2 * spread(count, dimension))
    return np.vstack([list(itertools.product((-1.0, 1.0), repeat=dimension)), bent.clip(-1, 1)])


def _zoomed(target: Target) -> Target:
    """The target on a box that its region fills fairly well, or without conditions that no sample meets."""
    for _ in range(40 if target.conditions else 0):
        d = len(target.axes)
        points = _box_points(100_000, d)
        kept = points[target.inside(points) > 0]
        if not len(kept):
            return replace(target, conditions=())
        margin = 4 * len(points) ** (-1 / d)
        low, high = (kept.min(axis=0) - margin).clip(-1, 1), (kept.max(axis=0) + margin).clip(-1, 1)
        if np.prod((high - low) / 2) > 0.5:
            return target if len(kept) > 200 else replace(target, conditions=())
        sides = list(zip(target.place(low.tolist()), target.place(high.tolist()), strict=True))
        centre, radius = tuple((a + b) / 2 for a, b in sides), tuple((b - a) / 2 for a, b in sides)
        target = replace(target, centre=centre, radius=radius)
    return target


def _pool(target: Target) -> Array:
    """Points of the region, a quarter of them on its boundary."""
    d = len(target.axes)
    count = min(2000 * d**2, 20_000)
    if not target.conditions:
        return _box_points(count, d)
    points = _box_points(100_000, d)
    inside = target.inside(points) > 0
    pool, outer = points[inside][:count], points[~inside]
    edge = slice(3, 4 * min(len(pool) // 4, len(outer)), 4)
    near, far = pool[edge], outer[: len(pool[edge])]
    for _ in range(40):
        between = (near + far) / 2
        holds = target.inside(between)[:, None] > 0
        near, far = np.where(holds, between, near), np.where(holds, far, between)
    pool[edge] = near
    return pool


class Samples:
    """`target` is rescaled to its sampled range, and centred if an offset is free or worth a token."""

    def __init__(self, target: Target, *, free_offset: bool) -> None:
        target = _zoomed(target)
        self.points = _pool(target)
        self.target = self._rescaled(target, free_offset)
        # The share of ε that a sampled error may take. A thin margin is dear to certify in many variables.
        self.aim = (0.95, 0.9, 0.8, 0.7)[min(self.dimension, 4) - 1]
        self._random = np.random.default_rng(0)
        self._trust_floats = True
        self._hard = self.points[:0], np.zeros((0, len(target.formulas)))
        self._fill()
        if not len(self.points):
            raise NoSamples

    def _rescaled(self, target: Target, free_offset: bool) -> Target:
        found = [y for u in self.points[:40].tolist() if (y := target.precisely(u, target.eps / 1024))]
        if not found:
            raise NoSamples
        columns = [[middle(y.value) for y in column] for column in zip(*found, strict=True)]
        offset = tuple((min(column) + max(column)) / 2 for column in columns)
        scale = max(target.eps, *((max(column) - min(column)) / 2 for column in columns))
        if not free_offset and scale > target.eps and max(map(abs, offset)) < 1000 * scale:
            offset, scale = target.offset, scale + max(map(abs, offset))
        return replace(target, offset=offset, scale=scale)

    def _fill(self) -> None:
        self.confirmed(self.points[:12], self.target.in_floats(self.points[:12]))
        if not self._trust_floats:
            self.points = self.points[:6000]
        targets = self.values(self.points)
        defined = np.isfinite(targets).all(axis=1)
        self.points, self.targets = self.points[defined], targets[defined]

    @property
    def dimension(self) -> int:
        return len(self.target.axes)

    @property
    def goal(self) -> float:
        return self.aim * self.target.tolerance

    @property
    def size(self) -> float:
        """The largest target seen, at least 1. It is far more only if rescaling missed a narrow feature."""
        return float(max(np.abs(self.targets).max(), np.abs(self._hard[1]).max(initial=1)))

    def values(self, points: Array) -> Array:
        """The target at each point; not finite where it is undefined or outside the region."""
        found = self.target.in_floats(points) if self._trust_floats else self.target.in_balls(points)
        return np.where(self.target.inside(points)[:, None] > 0, found, np.nan)

    def confirmed(self, points: Array, targets: Array) -> Array:
        """The targets again, from Arb. If the floats were wrong, they are not used from now on."""
        if not self._trust_floats:
            return targets
        exact = self.target.in_balls(points)
        defined = np.isfinite(exact)
        if not np.all(np.abs(exact - targets)[defined] < max(self.goal / 100, 1e-14)):
            self._trust_floats = False
            self._fill()
        return np.where(defined, exact, targets)

    def first(self, count: int | None = None) -> tuple[Array, Array]:
        """So many points of the pool and all the hard ones, with their targets."""
        points, targets = self._hard
        return np.vstack([self.points[:count], points]), np.vstack([self.targets[:count], targets])

    def add(self, points: Array, targets: Array) -> None:
        defined = np.isfinite(targets).all(axis=1)
        old_points, old_targets = self._hard
        self._hard = (
            np.vstack([old_points, points[defined]])[-_HARD_POINTS:],
            np.vstack([old_targets, targets[defined]])[-_HARD_POINTS:],
        )

    def learn(self, x: Sequence[Fraction]) -> None:
        """Add a point of the domain where a proposal failed, and neighbours at all distances."""
        centre = np.array([self.target.coordinates(x)])
        steps = 0.25 ** np.arange(2, 22)[:, None] * self._random.standard_normal((20, self.dimension))
        around = np.clip(centre + np.vstack([steps, -steps]), -1, 1)
        points = np.vstack([centre, around[self.target.inside(around) > 0]])
        targets = self.target.in_balls(points)
        differs = np.abs(targets - targets[0]).max(axis=1) > self.goal / 4
        differs[0] = True
        self.add(points[differs], targets[differs])

    def peaks(self, errors: Callable[[Array, Array], Array], count: int) -> tuple[Array, Array, Array]:
        """Points where the error is locally greatest, with their targets and errors.

        The worst points that lie apart are improved by random steps of all lengths.
        """
        points, targets = self.first()
        found = errors(points, targets)
        spacing = min(0.5, 2 * (8 * count) ** (-1 / self.dimension))
        order = np.argsort(-found, kind="stable")[: max(len(found) // 4, count)]
        cells = np.floor(np.arcsin(points[order].clip(-1, 1)) / spacing) @ np.e ** np.arange(self.dimension)
        chosen = order[np.sort(np.unique(cells, return_index=True)[1])[:count]]
        points, targets, found = points[chosen], targets[chosen], found[chosen]
        tries = 8 if self._trust_floats else 3
        for longest in spacing * np.array([1, 0.3, 0.1, 0.01]):
            moved = np.repeat(points, tries, axis=0)
            lengths = longest * 0.001 ** (self._random.random((len(moved), 1)) ** 2)
            moved = np.clip(moved + lengths * self._random.standard_normal(moved.shape), -1, 1)
            values = self.values(moved)
            tried = np.where(np.isfinite(values).all(axis=1), errors(moved, values), -1).reshape(-1, tries)
            better = tried.max(axis=1) > found
            best = (tries * np.arange(len(points)) + tried.argmax(axis=1))[better]
            points[better], targets[better] = moved[best], values[best]
            found = np.maximum(found, tried.max(axis=1))
        worst = np.argsort(-found, kind="stable")[:4]
        targets[worst] = self.confirmed(points[worst], targets[worst])
        return points, targets, errors(points, targets)

    @property
    def shifts(self) -> tuple[Array, Array]:
        """How far the box and the range are from 0: centre/radius and offset/scale."""
        target = self.target
        offset = [clamped(y / target.scale) for y in target.offset]
        return -np.array(target.coordinates([Fraction(0)] * len(target.centre))), np.array(offset)
