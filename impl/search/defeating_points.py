"""A polynomial σ makes T a polynomial of the same degree. This file finds points that defeat them all."""

import itertools
import math
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.polynomial.chebyshev import chebvander

from attnproof.impl.search.samples import Samples


def monomials(dimension: int, degree: int, most: int = 130) -> list[tuple[int, ...]]:
    """The exponents of total degree at most `degree`. OverflowError if there are more than `most`."""
    if math.comb(degree + dimension, dimension) > most:
        raise OverflowError("too many monomials")
    choices = itertools.combinations_with_replacement(range(dimension + 1), degree)
    return sorted(tuple(choice.count(axis) for axis in range(dimension)) for choice in choices)


def alternation(samples: Samples, degree: int, output: int) -> list[tuple[list[Fraction], Fraction]]:
    """Points x and weights w such that Σ w·p(x) = 0 for each polynomial p, and |Σ w·f(x)| / Σ |w| is large.

    A linear programme, the dual of the minimax fit, picks the points. The weights are then found exactly.
    """
    from scipy.optimize import linprog

    exponents, (points, targets) = monomials(samples.dimension, degree), samples.first(1000)
    points = np.round(points * 2**20) / 2**20
    if samples.target.conditions:  # keep clear of the boundary, which floats place only roughly
        nudges = 1e-9 * np.vstack([np.eye(samples.dimension), -np.eye(samples.dimension)])
        clear = np.all([samples.target.inside(points + nudge) > 0 for nudge in nudges], axis=0)
        points, targets = points[clear], targets[clear]
    table = chebvander(points, degree)
    basis = np.array([np.prod(table[:, range(samples.dimension), alpha], axis=1) for alpha in exponents])
    y = targets[:, output] - basis.T @ np.linalg.lstsq(basis.T, targets[:, output])[0]
    if not len(y) or not y.any():
        return []
    y /= np.abs(y).max()
    equations = np.vstack([np.hstack([basis, -basis]), np.ones(2 * len(y))])
    solved = linprog(np.concatenate([-y, y]), A_eq=equations, b_eq=np.eye(len(equations))[-1], method="highs-ds")
    if solved.x is None:
        return []
    weights = solved.x[: len(y)] - solved.x[len(y) :]
    support = np.argsort(-np.abs(weights), kind="stable")[: len(exponents) + 1]
    exact = [[fmpq(*u.as_integer_ratio()) for u in point] for point in points[support].tolist()]
    rows = [
        [math.prod((u**k for u, k in zip(p, alpha, strict=True)), start=fmpq(1)) for p in exact] for alpha in exponents
    ]
    kernel, count = fmpq_mat(rows).numer_denom()[0].nullspace()
    vectors = [[int(w) for w in column] for column in kernel.transpose().tolist()[:count]]
    shares = [[Fraction(w, sum(map(abs, vector))) for w in vector] for vector in vectors]
    best = max(shares, key=lambda share: abs(y[support] @ np.array(share, dtype=float)), default=[])
    return [(samples.target.place(u), w) for u, w in zip(points[support].tolist(), best, strict=False) if w]
