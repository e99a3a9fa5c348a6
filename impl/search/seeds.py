"""Keys to start a descent from: afresh, or with more or fewer tokens than a fit has."""

import numpy as np
from numpy.random import Generator

from attnproof.impl.search.features import Array
from attnproof.impl.search.projection import LeastSquares, Solution
from attnproof.impl.search.samples import Samples, spread


def fresh(problem: LeastSquares, count: int, random: Generator) -> Array:
    """Gaussian bumps of a random width for softmax, and otherwise ridges through points of the box."""
    d = problem.queries.shape[1] - 1
    across = count ** (1 / d)
    if d == 1:
        centres = np.linspace(-1, 1, count)[:, None] + random.normal(0, 0.2 / count, (count, 1))
    else:
        centres = spread(count + 50, d)[random.integers(50) :][:count]
    if problem.sigma is None:
        beta = across * np.exp(random.uniform(np.log(0.1), np.log(max(across / 4, 1))))
        return np.column_stack([2 * beta * centres, -beta * np.sum(centres**2, axis=1)])
    slopes = _directions(count, d, random) * across ** random.random() * random.uniform(0.3, 1, (count, 1))
    return _defined(problem, np.column_stack([slopes, -np.sum(slopes * centres, axis=1)]), random)


def graded(samples: Samples, count: int, random: Generator) -> Array:
    """For softmax in one variable: tokens that hand over more often, and more sharply, where f is rough."""
    points, targets = samples.first()
    u, order = np.unique(points[:, 0], return_index=True)
    slopes = np.diff(targets[order], axis=0) / np.diff(u)[:, None]
    sags = np.abs(np.diff(slopes, axis=0)).max(axis=1) * (u[2:] - u[:-2])
    effort = np.cumsum(sags ** random.uniform(0.2, 0.5) + 1e-200)
    cuts = np.interp(np.linspace(0, effort[-1], count + 1), effort, u[1:-1])
    steps = random.uniform(1, 6) / ((cuts[2:] - cuts[:-2]) / 2 + 1e-12)
    keys = np.cumsum(np.vstack([[0, 0], np.column_stack([steps, -steps * cuts[1:-1]])]), axis=0)
    return np.asarray(keys - keys[count // 2])


def _directions(count: int, d: int, random: Generator) -> Array:
    vectors = random.standard_normal((count, d))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _defined(problem: LeastSquares, keys: Array, random: Generator) -> Array:
    """The keys, with those that leave the domain of σ, as for log t, flattened and moved at random."""
    for attempt in range(12):
        if problem.sigma is None:
            break
        bad = ~np.isfinite(np.sum(problem.sigma(keys @ problem.queries.T) ** 2, axis=1))
        if not bad.any():
            break
        keys[bad, :-1] /= 2
        keys[bad, -1] = random.normal(0, 1 + attempt % 4, bad.sum())
    return keys


def grown(problem: LeastSquares, at: Solution, count: int, random: Generator) -> Array:
    """The keys and `count` more, chosen among random ones by how much of the residual each explains."""
    keys, (m, width), tries = at.fit.keys, problem.queries.shape, 24 + 4 * count
    problem.effort.charge(m, tries)
    misses = np.sum(at.residual[:m] ** 2, axis=1) + 1e-200
    places = random.choice(m, tries, p=misses / misses.sum())
    local, points = keys[:, :-1], problem.queries[:, :-1]
    steepest = 2 + 3 * np.abs(local - (local.mean(axis=0) if problem.sigma is None else 0)).max()
    slopes = _directions(tries, width - 1, random) * 0.3 * (steepest / 0.3) ** random.random((tries, 1))
    if problem.sigma is None:
        slopes += at.phi[:, places].T @ local
        log_normaliser = (keys @ problem.queries.T).max(axis=0) - np.log(at.phi.max(axis=0))
        logs = slopes @ points.T - log_normaliser
        biases = random.uniform(-4, 0, tries) - logs.max(axis=1)
        new, columns = np.column_stack([slopes, biases]), np.exp(np.maximum(logs + biases[:, None], -300))
    else:
        biases = random.normal(0, 0.1, tries) - np.sum(slopes * points[places], axis=1)
        new = _defined(problem, np.column_stack([slopes, biases]), random)
        columns = problem.sigma(new @ problem.queries.T)
    columns = np.hstack([columns * problem.weights, np.zeros((tries, len(keys)))])
    columns[~np.isfinite(np.sum(columns**2, axis=1))] = 0
    floor = problem.charges.ridge**2 * (1 + np.sum(columns**2, axis=1))
    columns -= columns @ at.basis @ at.basis.T
    chosen: list[int] = []
    for _ in range(count):
        lengths = np.sum(columns**2, axis=1) + floor
        gains = np.sum((columns @ at.residual) ** 2, axis=1) / lengths
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        columns -= np.outer(columns @ columns[best] / lengths[best], columns[best])
    return np.vstack([keys, new[chosen]])


def split(problem: LeastSquares, at: Solution, count: int, random: Generator) -> Array:
    """The keys, with `count` of them split in two where they matter and the fit is poor."""
    keys, (m, width) = at.fit.keys.copy(), problem.queries.shape
    blame = np.abs(at.phi) / (np.abs(at.phi).max() + 1e-200) * np.sum(at.residual[:m] ** 2, axis=1) + 1e-200
    shares = blame.sum(axis=1) / blame.sum() + 0.1 / len(keys)
    chosen = random.choice(len(keys), count, replace=False, p=shares / shares.sum())
    places = problem.queries[blame[chosen].argmax(axis=1), :-1]
    gaps = np.sort(np.linalg.norm(keys[chosen, None, :-1] - keys[:, :-1], axis=2))[:, min(1, len(keys) - 1)]
    slopes = _directions(count, width - 1, random) * (0.3 * (1 + gaps) ** random.random(count))[:, None]
    apart = np.column_stack([slopes, random.normal(0, 0.3, count) - np.sum(slopes * places, axis=1)])
    if at.fit.sigma is None:
        keys[chosen, -1] -= np.log(2)
    twins = keys[chosen] - apart
    keys[chosen] += apart
    return np.vstack([keys, twins])


def pruned(problem: LeastSquares, at: Solution, count: int, random: Generator) -> list[Array]:
    """Three ways to leave out `count` tokens, among those of a random few dozen that are missed least."""
    keys = at.fit.keys
    tried = random.permutation(len(keys))[: 24 + 2 * count]
    fewer = (problem.solve(np.delete(keys, i, axis=0)) for i in tried)
    ranked = tried[np.argsort([found.cost if found else np.inf for found in fewer], kind="stable")]
    return [np.delete(keys, ranked[i : i + count], axis=0) for i in range(min(3, len(ranked) - count + 1))]
