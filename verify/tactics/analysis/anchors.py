"""Guessing where to differentiate from: a value of one variable from which a term only grows, on either side."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

import numpy as np

from attnproof.spec.language.binders import substitute
from attnproof.spec.language.terms import Real
from attnproof.verify.algebra.polynomials import coefficients, polynomial
from attnproof.verify.algebra.term_order import unknowns, written
from attnproof.verify.kernel.rules import Unproved
from attnproof.verify.prover.derived import operands, size
from attnproof.verify.refute.sampling import Samples
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.factors import factored, root
from attnproof.verify.tactics.analysis.formulas import is_transcendental, transcendentals, variables_in
from attnproof.verify.tactics.analysis.regions import Region, closed_forms

_COST = 1000  # of looking at a slope, for each subterm, in the units of the allowance
_SHARES = (0.02, 0.3, 0.7, 1.0)  # of the way from the anchor, at which the slope is looked at


class Anchor(NamedTuple):
    """The term over the `divisor`, which is positive, seems to grow as x moves away from `at`."""

    divisor: Real | None
    x: Real
    at: Real
    touches: bool  # the term is 0 there
    difficulty: tuple[int, int]  # the functions and the subterms in those factors of the slope that mix them

    @property
    def is_easy(self) -> bool:
        return self.difficulty[0] == 0


def _divisors(term: Real, x: Real, points: Samples) -> Iterator[Real | None]:
    """Dividing by the coefficient of a logarithm, or by an exponential, leaves a derivative without it."""
    yield None
    p, guesses = polynomial(term), list[Real]()
    for unknown in (t for t in unknowns(p) if x.free <= t.free and is_transcendental(t) and len(p) > 1):
        by_power = coefficients(p, unknown)
        guesses += [written(by_power[1])] if max(by_power) == 1 else []
        guesses += [unknown] if unknown.op in ("exp", "pow", "cosh", "cos") else []
    for guess in dict.fromkeys(guesses):
        if x.free <= guess.free and (sign := points.sign(guess)) and points.may_hold(sign * guess > 0):
            yield guess if sign > 0 else -guess


def _least(term: Real, x: Real, points: Samples) -> Iterator[Real]:
    """For a term in x alone: closed forms of the place where its slope turns from negative to positive."""
    signs, at = points.signs(slope(term, x)), points.value(x)
    if not ((signs < 0).any() and (signs > 0).any()):
        return
    low, high = at[signs < 0].max(), at[signs > 0].min()
    for _ in range(5 if low < high else 0):
        grid = np.linspace(low, high, 200)
        signs = Samples({x: grid}, len(grid)).signs(slope(term, x))
        low, high = grid[signs < 0].max(initial=low), grid[signs > 0].min(initial=high)
    yield from closed_forms(float(low + high) / 2, 1e-10)


def _places(term: Real, x: Real, region: Region, factors: list[Real]) -> Iterator[Real]:
    """Where a factor of the slope or an argument vanishes, where two arguments meet, and the region's edges."""
    functions = [t for t in transcendentals(term) if x.free <= t.free]
    zeros = [x - y for y in variables_in(term)]
    zeros += [operands(t)[0] - 1 if t.op in ("log", "pow") else operands(t)[0] for t in functions]
    zeros += [operands(t)[1] - k for t in functions if t.op == "pow" for k in (0, 1)]
    pairs = [(s, t) for s, t in combinations(transcendentals(term), 2) if s.op == t.op]
    zeros += [operands(s)[0] - operands(t)[0] for s, t in pairs[:6]]
    zeros += [operands(p)[0] - operands(p)[1] for p in region.facts if p.op in ("lt", "le", "eq")]
    zeros += [x, x - 1, *factors]
    yield from (found for zero in zeros if (found := root(zero, x)) is not None)
    yield from (operands(end.conclusion)[upper] for upper in (False, True) if (end := region.bound(x, upper)))
    if term.free == x.free:
        yield from _least(term, x, region.points)


def _distinct(places: Iterable[Real], points: Samples) -> list[Real]:
    kept: list[Real] = []
    for place in dict.fromkeys(places):
        if not np.isnan(points.value(place)).all() and all(points.sign(place - other) != 0 for other in kept):
            kept.append(place)
    return kept


def _grows_from(term: Real, x: Real, at: Real, points: Samples) -> bool:
    """Whether the term has a value at the anchor that is not negative, and a slope of the right sign on the way."""
    there = substitute(term, {x: at})
    if np.isnan(points.value(there)).mean() > 0.3 or (points.signs(there) < 0).any():
        return False
    start, end = points.value(at), points.value(x)
    tables = {y: np.tile(table, len(_SHARES)) for y, table in points.tables.items()}
    with np.errstate(all="ignore"):
        tables[x] = np.concatenate([start + share * (end - start) for share in _SHARES])
    on_the_way = Samples(tables, len(_SHARES) * points.size)
    directions = np.tile(points.signs(x - at), len(_SHARES))
    is_defined = np.isnan(on_the_way.value(slope(term, x))).mean() < 0.3
    return bool(is_defined and not (directions * on_the_way.signs(slope(term, x)) < 0).any())


def _difficulty(factors: list[Real]) -> tuple[int, int]:
    hard = [factor for factor in factors if not is_transcendental(factor) and transcendentals(factor)]
    return len(transcendentals(*hard)), size(*hard)


def anchors(term: Real, region: Region) -> list[Anchor]:
    """The most promising first: those with the simplest slope."""
    found, points = [], region.points
    for x in variables_in(term) if points.size else ():
        for divisor in _divisors(term, x, points):
            form = term if divisor is None else term / divisor
            with suppress(Unproved):
                factors = [base for base, power in factored(slope(form, x), region.prover).powers if power > 0]
                region.prover.allowance.spend(_COST * size(slope(form, x), *factors))
                for at in _distinct(_places(form, x, region, factors), points):
                    if not x.free <= at.free and _grows_from(form, x, at, points):
                        touches = points.sign(substitute(form, {x: at})) == 0
                        found.append(Anchor(divisor, x, at, touches, _difficulty(factors)))
    return sorted(found, key=lambda anchor: anchor.difficulty)
