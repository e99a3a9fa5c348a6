"""Refutations: an exact point of the region at which the formula is undefined, or from which a limit differs.

Points and paths are guessed freely. A guess counts only when its germ shows that the path stays in the region
and tends to the point, and Arb shows that the limit along it is not the formula's value.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice, product
from typing import NamedTuple

from attnproof.spec.language.operators import own_domain
from attnproof.spec.language.terms import Prop, Real, Term, all_of, number, real
from attnproof.spec.verdict import Verdict
from attnproof.verify.continuity import boxes
from attnproof.verify.continuity.asymptotics import Undefined, Unknown
from attnproof.verify.continuity.brackets import bracketed, oscillation
from attnproof.verify.continuity.conclusions import Conclusion, ContinuityDomain, shown, tidy
from attnproof.verify.continuity.convergence import DEPTHS
from attnproof.verify.continuity.germs import Germ
from attnproof.verify.continuity.identities import Identities
from attnproof.verify.continuity.infeasibility import Infeasibility, Subproblem, conjuncts
from attnproof.verify.continuity.laws import is_algebraic
from attnproof.verify.continuity.pieces import ONE, ZERO, gap, replaced, variables_of
from attnproof.verify.continuity.solving import covers
from attnproof.verify.enclosure.arithmetic.rationals import middle
from attnproof.verify.enclosure.points import Enclosure, Point, value
from attnproof.verify.kernel.smt import Root

_T = real("t#")
_SIMPLE = tuple(number(Fraction(q)) for q in (0, 1, 2, -1, -2, 0.5))
_PHASES = (Fraction(1, 4), Fraction(3, 4), Fraction(0), Fraction(1, 2))
_MOST_POINTS, _MOST_VALUES, _MOST_PATHS = 12, 3, 80


class Approach(NamedTuple):
    """The limits along a path. It is `whole` if there are no others: none for a path outside the region."""

    limits: tuple[Real | float, ...]
    whole: bool


class Refuter:
    def __init__(self, f: Real, region: ContinuityDomain, prover: Infeasibility, size: Fraction = Fraction(0)) -> None:
        self.f, self.region, self.prover, self.size = f, region, prover, size
        self.inside = all_of(*region.facts)
        self.identities = Identities()

    def cases(self, case: Subproblem) -> Iterator[Subproblem]:
        """Cases with a constant for each variable, or for all but one that an unsolved equation holds."""
        for part in islice(self.prover.survivors(case, solved=True), _MOST_POINTS):
            mentioned = variables_of(*part.facts, *part.values.values())
            left = [x for x in self.region.variables if x not in part.values]
            left += [k for k in mentioned if k.sort == "int"]
            if not left or (len(left) == 1 and any(fact.op == "eq" and fact.free for fact in part.facts)):
                yield part
            if left:
                trials = (self.cases(part.where(left[-1], v, self.identities)) for v in self._values(part, left[-1]))
                fruitful = (first for trial in trials if (first := list(islice(trial, 2))))
                yield from (found for first in islice(fruitful, _MOST_VALUES) for found in first)

    def _values(self, case: Subproblem, x: Real) -> Iterator[Real]:
        yield from (v for v in _SIMPLE if x.sort == "real" or v.sort == "int")
        guess = self.prover.ask(*case.facts).model.get(x, Fraction(3))
        guess = guess.near if isinstance(guess, Root) else guess
        low, high = boxes.ends(case.facts, x)
        guesses = [guess.limit_denominator(16), guess, *(end for end in (low, high) if end is not None)]
        if x.sort == "int":
            yield from map(number, dict.fromkeys(math.floor(q) + d for q in guesses for d in (0, 1, -1)))
            return
        yield from (c for c, _, strict in boxes.stated(case.facts, x) if not strict)
        guesses = guesses[:2] + ([] if low is None or high is None else [(low + high) / 2, (2 * low + high) / 3])
        yield from map(number, dict.fromkeys(guesses))
        own = [fact for fact in case.facts if fact.free == x.free and fact.op != "eq"]
        if is_algebraic(*own):  # otherwise Z3's guess may be far from any true point
            return
        low = low if low is not None else Fraction(-32) if high is None else high - 64
        box: boxes.Box = {x: (low, low + 64 if high is None else max(low, high))}
        for found in islice(boxes.bisected(own, box, self.prover.deadline, bits=12), 2 * _MOST_VALUES):
            yield number(middle(*found[x]))

    def member(self) -> Point | None:
        """A point of the region."""
        points = map(self._point, islice(self.cases(Subproblem(self.region.facts)), _MOST_POINTS))
        return next((point for point in points if point is not None), None)

    def _point(self, case: Subproblem) -> Point | None:
        if all(x in case.values for x in self.region.variables):
            point: Point = {x: self.identities.normal(case.values[x]) for x in self.region.variables}
            with suppress(Unknown, Undefined):
                if all(isinstance(value(c), Enclosure) for c in point.values()) and self._at(point).truth(self.inside):
                    return point
        return None

    def _at(self, point: Point) -> Germ:
        return Germ({x: (c,) for x, c in point.items()}, self.identities, 1)

    def search(self, facts: Sequence[Prop], near: Sequence[Prop] = ()) -> Conclusion | None:
        """A fault at a point that satisfies the facts, perhaps seen from where the literals `near` hold."""
        if not self.region.variables:
            return self.examine({}, near)
        examined: set[str] = set()
        for case in islice(self.cases(Subproblem(tuple(facts))), _MOST_POINTS):
            point = self._point(case)
            if point and str(point) in examined:
                continue
            examined.add(str(point))
            found = self.examine(point, near) if point else bracketed(self.f, self.region, self.prover, case)
            if found and (found.jump is None or found.jump[0] > self.size):
                return found
        return None

    def examine(self, point: Point, near: Sequence[Prop]) -> Conclusion | None:
        witness = {x: c if c.op == "num" else tidy(c) for x, c in point.items()}
        try:
            here = self._at(point).limit(self.f)
        except Undefined:
            return Conclusion(Verdict.REFUTED, self._cause(point), witness)
        except Unknown:
            return None
        approaches: dict[str, Approach] = {}
        paths: dict[str, Mapping[Term, Real]] = {}
        lines = 2 * len(self.region.moving)
        lower: Fraction | float = Fraction(0)
        for n, (name, path) in enumerate(islice(self._paths(point, near), _MOST_PATHS)):
            paths[name], approaches[name] = path, self._approach(path, point)
            lower, upper = _spread([here, *(v for found in approaches.values() for v in found.limits)])
            if lower > self.size and n + 1 >= lines + 4 * (lines > 2):
                break
        if not lower:
            return None
        if lines > 2 or not all(found.whole for found in approaches.values()):
            upper = max(upper, oscillation(self.f, self.region, point, lower))
        differing = {
            name: " or ".join(dict.fromkeys(map(shown, found.limits)))
            for name, found in approaches.items()
            if any(_spread([here, v])[0] for v in found.limits)
        }
        firsts = {limits: name for name, limits in reversed(differing.items())}
        values = (("at the witness", shown(here)), *((k, v) for k, v in differing.items() if firsts[v] == k))
        reason = "a limit differs from the value" + self._moved([paths[name] for name in differing], point)
        return Conclusion(Verdict.REFUTED, reason, witness, None, (lower, upper), values)

    def _moved(self, paths: Sequence[Mapping[Term, Real]], point: Point) -> str:
        """Whether the fault also counts for a reader who takes all variables but the first as parameters."""
        first, *others = self.region.moving
        moved = min(([x for x in others if path[x] is not point[x]] for path in paths), key=len)
        if not moved:
            return f", with only {first} moving" if others else ""
        return f" when {moved[0]} moves; if {moved[0]} is meant to be fixed, name it with --parameter"

    def _cause(self, point: Point) -> str:
        germ = self._at(point)
        with suppress(Undefined, Unknown):
            germ.of(self.f)
        part = germ.culprit
        if part is None or part.op == "undefined":
            return "undefined at the witness: no branch applies"
        return f"undefined at the witness: {part!s:.200} needs {own_domain(part)!s:.200}"

    def _approach(self, path: Mapping[Term, Real], point: Point) -> Approach:
        """Follow x = path[x], a term in t."""
        f, inside = replaced(self.f, path), replaced(self.inside, path)
        limits: list[Real | float] = []
        for phase in (None, *_PHASES):
            for depth in DEPTHS:
                germ = Germ({_T: (ZERO, ONE)}, self.identities, depth, phase=phase)
                try:
                    ends = [(germ.limit(path[x]), c) for x, c in point.items()]
                    if not all(isinstance(end, Real) and self.identities.vanishes(end - c) for end, c in ends):
                        return Approach((), False)
                    limits += [germ.limit(f)] if germ.truth(inside) else []
                except Unknown:
                    if not germ.oscillates or depth > 2:
                        continue
                except Undefined:
                    pass
                else:
                    if phase is None:
                        return Approach(tuple(limits), True)
                break
            if phase is None and not germ.oscillates:
                break
        return Approach(tuple(limits), False)

    def _paths(self, point: Point, near: Sequence[Prop]) -> Iterator[tuple[str, dict[Term, Real]]]:
        moving, t = self.region.moving, real("t" if real("t") not in point else "s")

        def named(steps: Mapping[Term, Real]) -> tuple[str, dict[Term, Real]]:
            ways = ", ".join(f"{x} = {tidy(replaced(step, {_T: t}))}" for x, step in steps.items())
            return f"along {ways} as {t} → 0+", {**point, **steps}

        for x, s in product(moving, (-1, 1)):
            yield f"as {x} {'rises' if s < 0 else 'falls'} to it", {**point, x: point[x] + s * _T}
        if len(moving) < 2:
            return
        for (x, y), a, b in product(combinations(moving[:3], 2), (1, -1), (1, -1)):
            yield named({x: point[x] + a * _T, y: point[y] + b * _T})
        if (steps := self._towards(point, near)) is not None:
            yield named(steps)
        literals = [p for fact in (*near, *self.region.conditions) for p in conjuncts(fact) if p.op != "or"]
        curves = [root for p in literals for cover in covers(gap(p), moving, self.identities) for root in cover]
        for (x, curve), s, offset in product(curves[:6], (1, -1), (ZERO, _T**6, -(_T**6))):
            for y in [y for y in moving if y is not x][:2]:
                start = {**point, y: point[y] + s * _T}
                start |= {k: ZERO for k in variables_of(curve) if k not in point}
                yield named({x: replaced(curve, start) + offset, y: start[y]})
        for n, (x, y), s in product((2, 3), product(moving[:3], repeat=2), (1, -1)):
            if x is not y:
                yield named({x: point[x] + s * _T, y: point[y] + _T**n})

    def _towards(self, point: Point, near: Sequence[Prop]) -> dict[Term, Real] | None:
        """The straight line to some point of the piece close by."""
        step = Fraction(1, 2**20)
        close = [abs(x - point[x]) <= (x not in self.region.parameters) * step for x in self.region.variables]
        model = self.prover.ask(*self.region.facts, *near, *close).model
        steps: dict[Term, Real] = {}
        for x in self.region.moving:
            q, c = model.get(x), value(point[x])
            if q is None or not isinstance(c, Enclosure):
                return None
            slope = ((q.near if isinstance(q, Root) else q) - c.lower) / step
            steps[x] = point[x] + number(slope.limit_denominator(2**30)) * _T
        return steps


def _spread(values: Sequence[Real | float]) -> tuple[Fraction | float, Fraction | float]:
    """Bounds on the largest of these values less the smallest."""
    finite = list(dict.fromkeys(v for v in values if isinstance(v, Real)))
    if any(isinstance(v, float) for v in values):
        return math.inf, math.inf
    lower: Fraction | float = Fraction(0)
    upper = lower
    for u, v in combinations(finite, 2):
        found = value(abs(u - v))
        low, high = found if isinstance(found, Enclosure) else (Fraction(0), math.inf)
        lower, upper = max(lower, low), max(upper, high)
    return lower, upper
