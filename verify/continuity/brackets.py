"""Faults at a point without a closed form, such as the root of x = cos x, by the intermediate value theorem.

On a short segment, a continuous h that changes sign has a zero. And if f takes a value at most α and one at
least β but none between, then, since the segment is connected, f jumps by β − α or more at some point of it.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice

from attnproof.impl.numbers.precision import precision
from attnproof.spec.language.terms import Prop, Real, Term, all_of, number
from attnproof.spec.numerals import magnitude
from attnproof.spec.verdict import Verdict
from attnproof.verify.continuity import boxes
from attnproof.verify.continuity.conclusions import Conclusion, ContinuityDomain, tidy
from attnproof.verify.continuity.infeasibility import Infeasibility, Subproblem
from attnproof.verify.continuity.pieces import gap, has_switch, regular, replaced
from attnproof.verify.continuity.solving import factors
from attnproof.verify.enclosure.arithmetic.rounding import rational
from attnproof.verify.enclosure.points import Enclosure, Point, truth, value
from attnproof.verify.enclosure.ranges.normal_forms import term_of
from attnproof.verify.enclosure.ranges.scope import Scope
from attnproof.verify.enclosure.ranges.signs import Empty, PossiblyUndefined
from attnproof.verify.kernel.definedness import defined

RADIUS = Fraction(1, 10**25)
_FARTHEST = Fraction(2**64)
_ASSUMES = ("intermediate value theorem",)


def _range(f: Real, box: boxes.Box, given: Prop, bits: int) -> tuple[Fraction | float, Fraction | float]:
    with suppress(PossiblyUndefined, Empty), precision(bits):
        span = Scope(box).assuming(given).range(f)
        return rational(span.lo, upward=False), rational(span.hi, upward=True)
    return -math.inf, math.inf


def oscillation(
    f: Real, region: ContinuityDomain, point: Point, scale: Fraction | float, within: Fraction = Fraction(0)
) -> Fraction | float:
    """An upper bound on limsup − liminf of f `within` this distance of the point: its range close by."""
    bits = 256 + (max(0, -magnitude(scale)) if isinstance(scale, Fraction) else 0)
    box: boxes.Box = {}
    for x, c in point.items():
        at = value(c, bits=bits)
        if not isinstance(at, Enclosure):
            return math.inf
        radius = 0 if x in region.parameters else within + Fraction(1, 2**bits)
        box[x] = at.lower - radius, at.upper + radius
    low, high = _range(f, box, all_of(*region.facts), 2 * bits)
    return high - low if isinstance(low, Fraction) and isinstance(high, Fraction) else math.inf


def _crossings(prover: Infeasibility, case: Subproblem, x: Real) -> Iterator[tuple[Real, Fraction]]:
    """Terms h, each with a decimal within `RADIUS` of which it changes sign."""
    low, high = boxes.ends(case.facts, x)
    box: boxes.Box = {x: (-_FARTHEST if low is None else low, _FARTHEST if high is None else high)}
    equations = [gap(fact) for fact in case.facts if fact.op == "eq"]
    parts = [tidy(term_of(form)) for h in equations for form in factors(prover.identities.numerator(h))]
    for found in islice(boxes.bisected(case.facts, box, prover.deadline, bits=110), 4):
        centre = round(found[x][0] * 10 / RADIUS) * RADIUS / 10
        for h in parts + equations:
            ends = [replaced(h, {x: number(centre + s * RADIUS)}) for s in (-1, 1)]
            if not has_switch(h) and truth(ends[0] * ends[1] < 0):
                yield h, centre


def bracketed(f: Real, region: ContinuityDomain, prover: Infeasibility, case: Subproblem) -> Conclusion | None:
    """A fault on the line that the case leaves free."""
    left = [x for x in region.variables if x not in case.values]
    if len(left) != 1 or any(c.free or not isinstance(value(c), Enclosure) for c in case.values.values()):
        return None
    x, line, inside = left[0], replaced(f, case.values), replaced(all_of(*region.facts), case.values)
    for h, centre in islice(_crossings(prover, case, x), 2):
        segment = (centre - RADIUS <= x) & (x <= centre + RADIUS)
        if not prover.impossible(segment, ~(regular(h) & inside)):
            continue
        point: dict[Term, Real] = {y: number(centre) if y is x else tidy(case.values[y]) for y in region.variables}
        if prover.impossible(segment, h == 0, defined(line)):
            return Conclusion(Verdict.REFUTED, f"undefined where {h} == 0", point, RADIUS, assumes=_ASSUMES)
        if x in region.parameters or not prover.impossible(segment, ~defined(line)):
            continue
        box: boxes.Box = {x: (centre - RADIUS, centre + RADIUS)}
        places = (x == centre - RADIUS, x == centre + RADIUS, h == 0)
        levels = sorted(((*_range(line, box, place, 256), place) for place in places), key=lambda level: level[0])
        for (_, low, below), (high, _, above) in sorted(combinations(levels, 2), key=lambda two: two[0][1] - two[1][0]):
            if not (isinstance(low, Fraction) and isinstance(high, Fraction) and low < high):
                continue
            low, high = low + (high - low) / 2**40, high - (high - low) / 2**40
            if all(
                prover.impossible(segment, *facts)
                for facts in ((below, line > low), (above, line < high), (low < line, line < high))
            ):
                jump = high - low, oscillation(f, region, point, high - low, RADIUS)
                return Conclusion(Verdict.REFUTED, f"a jump where {h} == 0", point, RADIUS, jump, assumes=_ASSUMES)
    return None
