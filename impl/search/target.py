"""A target in its own coordinates: x = centre + radius·u and f = offset + scale·g, with u and g in [−1, 1].

A search then meets the same problem on a tiny, huge or far-off box, and for tiny or huge values. Variables
that nothing depends on are left out of u.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb

from attnproof.impl.numbers.balls import Ball, Balls
from attnproof.impl.numbers.precision import precision
from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Array, FastFloats
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.terms import Prop, Real, Term, all_of, where
from attnproof.spec.numerals import magnitude


def clamped(q: Fraction) -> float:
    """A float for q that can be squared."""
    return float(q) if abs(q) < 10**100 else 1e100 if q > 0 else -1e100


def middle(ball: arb) -> Fraction:
    """The midpoint, or 0 if that is too small to write out."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if exponent > -(2**18) else Fraction(0)


@dataclass(frozen=True, eq=False)
class Target:
    formulas: tuple[Real, ...]
    variables: tuple[Real, ...]
    conditions: tuple[Prop, ...]
    eps: Fraction
    centre: tuple[Fraction, ...]
    radius: tuple[Fraction, ...]
    offset: tuple[Fraction, ...]
    scale: Fraction
    deadline: float = math.inf

    @cached_property
    def axes(self) -> list[int]:
        """The variables that u stands for; at least one."""
        used = frozenset().union(*(term.free for term in (*self.formulas, *self.conditions)))
        return [i for i, x in enumerate(self.variables) if self.radius[i] and x.free <= used] or [0]

    @property
    def tolerance(self) -> float:
        """ε, as an error in g."""
        return clamped(self.eps / self.scale)

    def place(self, u: Sequence[float]) -> list[Fraction]:
        x = list(self.centre)
        for i, coordinate in zip(self.axes, u, strict=True):
            x[i] += self.radius[i] * Fraction(coordinate)
        return x

    def coordinates(self, x: Sequence[Fraction]) -> list[float]:
        return [clamped((x[i] - self.centre[i]) / (self.radius[i] or 1)) for i in self.axes]

    def precisely(self, u: Sequence[float], error: Fraction) -> list[Ball] | None:
        """f to within `error`, whether or not the conditions hold; None where it seems to be undefined."""
        require_time(self.deadline)
        x, found = self.place(u), None
        bits = 80 + max(0, magnitude(max(self.scale, *map(abs, self.offset)) / error))
        for xp in (Balls(bits), Balls(4 * bits), Balls(16 * bits + 4000)):
            point: dict[Term, Ball] = dict(zip(self.variables, map(xp.number, x), strict=True))
            with suppress(ArithmeticError):
                found = [evaluate(formula, xp, point) for formula in self.formulas]
                if all(y.value.rad() < xp.number(error).value for y in found):
                    break
        return found

    def in_balls(self, points: Array) -> Array:
        """g at each point, and NaN where it is undefined."""
        rows = np.full((len(points), len(self.formulas)), np.nan)
        xp = Balls(80 + max(0, magnitude(max(self.scale, *map(abs, self.offset)) / self.scale)))
        offset, scale = [xp.number(y).value for y in self.offset], xp.number(self.scale).value
        for row, u in zip(rows, points.tolist(), strict=True):
            if found := self.precisely(u, self.scale / 2**60):
                with precision(xp.bits):
                    row[:] = [_float((y.value - mid) / scale) for y, mid in zip(found, offset, strict=True)]
        return rows

    def in_floats(self, points: Array) -> Array:
        """The same at far less cost, but perhaps wrongly."""
        try:
            columns = [self._batch(formula, points) for formula in self.formulas]
            return (np.column_stack(columns) - [float(y) for y in self.offset]) / float(self.scale)
        except OverflowError:
            return np.full((len(points), len(self.formulas)), np.nan)

    def inside(self, points: Array) -> Array:
        """The points at which the conditions seem to hold, as 1 among 0s."""
        with suppress(OverflowError):
            if self.conditions:
                return np.nan_to_num(self._batch(where(all_of(*self.conditions), 1, 0), points))
        return np.ones(len(points))

    def _batch(self, term: Real, points: Array) -> Array:
        x: list[Array] = [np.asarray(float(c)) for c in self.centre]
        for i, column in zip(self.axes, points.T, strict=True):
            x[i] = x[i] + float(self.radius[i]) * column
        found = evaluate(term, FastFloats(), dict(zip(self.variables, x, strict=True)))
        return np.broadcast_to(found, len(points))


def _float(y: arb) -> float:
    return max(min(float(y.mid()), 1e100), -1e100)
