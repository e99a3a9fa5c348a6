"""The search for few tokens.

Each round adds tokens to the two best fits so far, tries fresh keys too, and descends from all of them. A fit
whose mean error is small enough is reweighted towards the minimax one, by Lawson's rule. Once a fit is good,
tokens are taken away for as long as it stays so.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from attnproof.impl.search import seeds
from attnproof.impl.search.effort import Effort
from attnproof.impl.search.features import Array, Fit, Sigma, queries
from attnproof.impl.search.noise import Noise
from attnproof.impl.search.projection import Charges, LeastSquares, Solution
from attnproof.impl.search.samples import Samples

_LARGEST_JACOBIAN = 12_000_000  # entries


class Growth:
    """`best` is the fit with the least sampled error so far, round-off included."""

    def __init__(
        self, samples: Samples, sigma: Sigma, noise: Noise, effort: Effort, report: Callable[[int, float], None]
    ) -> None:
        self.samples, self.sigma, self.noise, self.effort, self.report = samples, sigma, noise, effort, report
        self.best: tuple[float, Fit] | None = None
        self._random = np.random.default_rng(0)
        self._beam: list[Solution] = []
        self._history: list[tuple[int, float]] = []  # the tokens and the root of the cost after each round
        self._noisy_rounds = 0  # rounds in a row in which round-off, not the fit, was the obstacle

    def fits(self, budget: float, most: int) -> Iterator[Fit]:
        """Fits that meet the goal on the samples, each made with the samples as they then are."""
        while self.effort.spent < budget and self._noisy_rounds < 4 and self._grow(most):
            while (good := self._levelled(self._beam[0])) is not None and self.effort.spent < budget + 5:
                self._beam = [self._shrunk(good)]
                yield self._beam[0].fit

    def _rows(self, tokens: int) -> int:
        d = self.samples.dimension
        return 60 * d + (4 if d == 1 else 3) * tokens * (d + 2)

    def _problem(self, tokens: int, density: int = 1) -> LeastSquares:
        points, targets = self.samples.first(density * self._rows(tokens))
        goal, unit = self.samples.goal, self.noise.unit
        relative = goal / self.samples.size  # values may grow to about its inverse, within 100 and 100,000
        ridge = max(relative * min(max(relative, 1e-5), 1e-2), unit * self.noise.steps(tokens, self.sigma))
        charges = Charges(ridge, unit * self.samples.size, goal / 100 / tokens)
        weights = np.full(len(points), len(points) ** -0.5)
        return LeastSquares(self.sigma, queries(points), targets, weights, charges, self.effort)

    def _stride(self) -> int:
        """A tenth more tokens, or up to a third more while the goal is far at the present rate."""
        if len(self._history) < 3:
            return 1
        (m, before), (n, now) = self._history[-3], self._history[-1]
        rate = math.log(max(before / now, 1.001)) / max(n - m, 1)
        needed = math.log(max(2 * now / self.samples.goal, 1)) / rate
        return 1 + max(n // 10, min(n // 3, int(needed / 4)))

    def _grow(self, most: int) -> bool:
        """One round. False if no more tokens can be tried."""
        present = len(self._beam[0].fit) if self._beam else len(self._history)
        n = min(present + self._stride(), most)
        outputs = self.samples.targets.shape[1]
        if n <= present or self._rows(n) * outputs * n * (self.samples.dimension + 1) > _LARGEST_JACOBIAN:
            return False
        problem, random = self._problem(n), self._random
        starts = []
        for rank, old in enumerate(self._beam):
            if at := problem.solve(old.fit.keys):
                starts += [seeds.grown(problem, at, n - present, random) for _ in range(2 - rank)]
                starts.append(seeds.split(problem, at, min(n - present, present), random))
        starts += [seeds.fresh(problem, n, random) for _ in range(2)]
        if self.sigma is None and self.samples.dimension == 1 and 4 < n < len(self.samples.points) // 4:
            starts.append(seeds.graded(self.samples, n, random))
        self._beam = self._race(problem, starts)
        if self._beam:
            self._history.append((n, math.sqrt(self._beam[0].cost) + 1e-200))
        return bool(self._beam)

    def _race(self, problem: LeastSquares, starts: list[Array]) -> list[Solution]:
        """A short descent from each start, and a long one from the best two."""
        enough = min([self.samples.goal, *(cost for _, cost in self._history[-1:])]) / 4
        heats = [problem.descend(at, 15, 0.15, enough) for keys in starts if (at := problem.solve(keys))]
        heats.sort(key=lambda at: at.cost)
        finals = [problem.descend(at, 80, 1 / (1 + 2 * rank), enough) for rank, at in enumerate(heats[:2])]
        return sorted(finals, key=lambda at: at.cost)

    def _judge(self, fit: Fit, problem: LeastSquares) -> float:
        """The greatest error found, with round-off. Peaks that were missed or stand out become samples."""
        self.effort.charge(len(self.samples.points), len(fit))
        points, targets, errors = self.samples.peaks(fit.errors, 8 + 2 * len(fit) * self.samples.dimension)
        seen = fit.errors(problem.queries[:, :-1], problem.targets)
        notable = min(1.05 * seen.max(), 4 * math.sqrt(np.mean(seen**2)))
        missed = errors > max(notable, self.samples.goal - self.noise.of(fit, points))
        self.samples.add(points[missed], targets[missed])
        error = float(errors.max()) + self.noise.of(fit, problem.queries[:, :-1])
        if self.best is None or error < self.best[0]:
            self.best = error, fit
        self.report(len(fit), error)
        return error

    def _levelled(self, at: Solution) -> Solution | None:
        """A fit with as many tokens that meets the goal, if weighting the worst samples leads to one."""
        n, goal, least = len(at.fit), self.samples.goal, self.best[0] if self.best else math.inf
        problem, limit, shares = self._problem(n), self.effort.spent + 1.5, np.zeros(0)
        errors, noise = [self._judge(at.fit, problem)], self.noise.of(at.fit, problem.queries[:, :-1])
        self._noisy_rounds = (self._noisy_rounds + 1) * (noise > errors[0] / 10 and errors[0] > 0.9 * least)
        while errors[-1] >= goal:
            stalled = len(errors) > 3 and min(errors[-2:]) > 0.95 * min(errors[:-2])
            if at.misfit > goal or errors[-1] > 30 * goal or stalled or self.effort.spent > limit:
                return None
            problem = self._problem(n, density=3)  # few samples would let the error swell between them
            points, m = problem.queries[:, :-1], len(problem.targets)
            shares = np.concatenate([shares[:m], np.full(max(m - len(shares), 0), 1 / m)])
            for _ in range(6):
                misses = at.fit.errors(points, problem.targets)
                if misses.max() + self.noise.of(at.fit, points) < 0.93 * goal or at.misfit > goal:
                    break
                shares *= np.nan_to_num(misses / misses.max()) + 0.02
                shares = shares / shares.sum() + 0.03 / m
                problem = replace(problem, weights=np.sqrt(shares / shares.sum()))
                if (start := problem.solve(at.fit.keys)) is None:
                    return None
                at = problem.descend(start, 3, 0.05)
            errors.append(self._judge(at.fit, problem))
        return at

    def _shrunk(self, good: Solution) -> Solution:
        limit = 1.4 * self.effort.spent
        count = max(1, (len(good.fit) - max([0, *(n for n, _ in self._history[:-1])])) // 2)
        with suppress(TimeoutError):
            while 0 < count < len(good.fit) and self.effort.spent < limit:
                problem = self._problem(len(good.fit) - count)
                finals = self._race(problem, seeds.pruned(problem, good, count, self._random))
                fewer = self._levelled(finals[0]) if finals else None
                good, count = fewer or good, max(count // 2, fewer is not None)
        self._noisy_rounds = 0
        return good
