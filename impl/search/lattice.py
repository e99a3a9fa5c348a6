"""Keys on a lattice, at any precision: the fall-back for smooth targets.

Interpolation in wᵢ = exp(h·uᵢ) is an exp network with slopes h·(0, 1, −1, 2, …) along each axis. In Newton's
form at Leja's nodes, each multi-index α adds one node and one unit, with a surplus that measures what it is
worth; the set of indices grows where the surpluses are large. The error falls geometrically for an analytic
target, and the price is large values that cancel.

Any other smooth σ interpolates at the same nodes with the same slopes made small, because the span of the
σ(b + h·α·u) tends to that of the monomials u^α.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb, arb_mat

from attnproof.impl.models.exact_context import SCORE
from attnproof.impl.numbers.balls import Ball, Balls
from attnproof.impl.numbers.precision import precision
from attnproof.impl.search.effort import require_time
from attnproof.impl.search.target import Target, middle
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.terms import Real
from attnproof.spec.numerals import magnitude

Index: TypeAlias = tuple[int, ...]
Table: TypeAlias = dict[Index, list[arb]]  # a coefficient for each output

_STEP, _BIAS = Fraction(1, 4), Fraction(23, 32)
_MAX_DEGREE, _MAX_UNITS, _MAX_COLLOCATED = 600, 8000, 350


class Units(NamedTuple):
    """Keys that meet (u, 1), values in the target's units, and the bits that these need."""

    keys: list[list[Fraction]]
    values: list[list[Fraction]]
    bits: int


@cache
def _nodes() -> list[float]:
    """Each maximises the product of its distances to the earlier ones. The first breaks all symmetry."""
    grid, nodes = np.cos(np.linspace(0, np.pi, 8 * _MAX_DEGREE)), [0.3203125]
    logs = np.zeros(len(grid))
    for _ in range(_MAX_DEGREE):
        logs += np.log(np.abs(grid - nodes[-1]) + 1e-300)
        nodes.append(float(grid[logs.argmax()]))
    return nodes


def _slope(k: int) -> int:
    return (k + 1) // 2 if k % 2 else -(k // 2)


def _with(index: Index, axis: int, k: int) -> Index:
    return (*index[:axis], k, *index[axis + 1 :])


def _below(index: Index) -> Iterator[Index]:
    return (_with(index, axis, k - 1) for axis, k in enumerate(index) if k)


class Lattice:
    """Methods raise ArithmeticError if the target is undefined at a node, or needs too many units."""

    def __init__(self, target: Target) -> None:
        self.target, self._d = target, len(target.axes)
        self._bits = 96 + max(0, magnitude((target.scale + max(map(abs, target.offset))) / target.eps))
        self._basis: list[list[arb]] = []  # [k][j]: the Newton polynomial j at node k; it is 1 at node j
        self._heights: list[arb] = []  # what each was divided by to make it so
        self._powers: list[arb] = []
        self._stages: dict[Index, list[list[arb]]] = {}  # f at a node, then differenced along each axis
        self._sizes: dict[Index, float] = {}  # the surpluses, in units of ε
        self._frontier: list[tuple[float, Index]] = []

    def _f(self, index: Index) -> list[arb]:
        found = self.target.precisely([_nodes()[k] for k in index], self.target.eps / 2**32)
        if found is None:
            raise ArithmeticError("the target is undefined at a node")
        return [y.value.mid() for y in found]

    def _visit(self, index: Index) -> None:
        if index in self._stages:
            return
        if max(index) >= _MAX_DEGREE or len(self._stages) >= _MAX_UNITS:
            raise OverflowError("the surpluses fall too slowly")
        for lower in _below(index):
            self._visit(lower)
        if (k := len(self._basis)) == max(index):
            w, products = (arb(_nodes()[k]) * float(_STEP)).exp(), [arb(1)]
            for j, earlier in enumerate(self._powers):
                products.append(products[-1] * (w - earlier) / (w if j % 2 else 1))
            self._powers.append(w)
            self._heights.append(products[-1])
            self._basis.append([p / height for p, height in zip(products, self._heights, strict=True)])
        stages = [self._f(index)]
        for axis, k in enumerate(index):
            rest = stages[-1]
            for j in range(k):
                surplus, weight = self._stages[_with(index, axis, j)][axis + 1], self._basis[k][j]
                rest = [y - c * weight for y, c in zip(rest, surplus, strict=True)]
            stages.append([y.mid() for y in rest])
        self._stages[index], eps = stages, Balls(64).number(self.target.eps).value
        self._sizes[index] = max(float(abs(c / eps).mid()) for c in stages[-1])
        heapq.heappush(self._frontier, (-self._sizes[index] if any(index) else -math.inf, index))

    def indices(self, share: float) -> list[Index]:
        """A set, closed downwards, such that the surpluses outside it sum to less than share·ε."""
        with precision(self._bits):
            self._visit((0,) * self._d)
            while self._frontier[0][0] < -share / 32:
                index = heapq.heappop(self._frontier)[1]
                for axis, step in itertools.product(range(self._d), (1, 2)):  # one surplus may be small by luck
                    self._visit(_with(index, axis, index[axis] + step))
        ranked = sorted(self._sizes, key=lambda index: self._sizes[index])
        dropped = int(np.searchsorted(np.cumsum([self._sizes[index] for index in ranked]), share))
        kept, waiting = {(0,) * self._d}, ranked[dropped:]
        while waiting:
            if (index := waiting.pop()) not in kept:
                kept.add(index)
                waiting += _below(index)
        return sorted(kept)

    def exponentials(self, indices: Sequence[Index]) -> Units:
        """The interpolant, multiplied out."""
        with precision(self._bits + 6 * max(map(sum, indices))):
            product, expansions = {0: arb(1)}, []
            for k in range(max(map(max, indices)) + 1):
                expansions.append([product[_slope(j)] / self._heights[k].mid() for j in range(k + 1)])
                w, shift, zero = self._powers[k].mid(), k % 2, arb(0)
                exponents = range(min(product), max(product) + 2)
                product = {e - shift: product.get(e - 1, zero) - w * product.get(e, zero) for e in exponents}
            table = in_powers({index: self._stages[index][-1] for index in indices}, expansions, self.target.deadline)
        keys = [[*(_STEP * _slope(k) for k in index), Fraction(0)] for index in indices]
        return units_of(self.target, keys, [[middle(c) for c in table[index]] for index in indices])

    def collocated(self, indices: Sequence[Index], activation: Real, reach: Fraction) -> Units:
        """Interpolation by σ, with every score within `reach` of a bias at which σ is likely to be smooth."""
        if len(indices) > _MAX_COLLOCATED:
            raise OverflowError("the linear system is too large")
        degree = max(map(sum, indices)) + 1
        step = reach / 2 ** degree.bit_length()
        keys = [[*(step * _slope(k) for k in index), _BIAS] for index in indices]
        xp = Balls(self._bits + degree * (4 - magnitude(step)))
        rows = []
        with precision(xp.bits):
            slopes = arb_mat([[xp.number(k).value for k in key] for key in keys])
            for index in indices:
                require_time(self.target.deadline)
                scores = (slopes * arb_mat([[_nodes()[k]] for k in index] + [[1.0]])).entries()
                rows.append([evaluate(activation, xp, {SCORE: Ball(s, xp.bits)}).value for s in scores])
            values = arb_mat(rows).solve(arb_mat([self._f(index) for index in indices]), algorithm="approx")
        return units_of(self.target, keys, [[middle(c) for c in row] for row in values.tolist()])


def units_of(target: Target, keys: list[list[Fraction]], values: list[list[Fraction]]) -> Units:
    steepest = max(sum(map(abs, key)) for key in keys)
    distance = max(abs(c) / r if r else 0 for c, r in zip(target.centre, target.radius, strict=True))
    swing = sum(max(map(abs, value)) for value in values) * (1 + steepest * (1 + distance))
    return Units(keys, values, max(53, magnitude(swing / target.eps) + math.ceil(1.5 * highest_score(keys)) + 8))


def highest_score(keys: list[list[Fraction]]) -> Fraction:
    return max(sum(map(abs, key[:-1]), key[-1]) for key in keys)


def in_powers(table: Table, expansions: Sequence[Sequence[arb]], deadline: float) -> Table:
    """Change a product basis, along each axis: its function k is the sum of expansions[k][j] times power j."""
    for axis in range(len(next(iter(table)))):
        sums = {index: [arb(0)] * len(row) for index, row in table.items()}
        for index, row in table.items():
            require_time(deadline)
            for j, weight in enumerate(expansions[index[axis]]):
                lower = _with(index, axis, j)
                sums[lower] = [s + c * weight for s, c in zip(sums[lower], row, strict=True)]
        table = sums
    return table
