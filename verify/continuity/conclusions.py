"""The question that is asked, and what is found."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from attnproof.spec.language.terms import Prop, Real, Term, apply, number
from attnproof.spec.numerals import outward, ratio
from attnproof.spec.verdict import Verdict
from attnproof.verify.continuity.pieces import ONE, ZERO, operands
from attnproof.verify.enclosure.points import Enclosure, value
from attnproof.verify.enclosure.ranges.normal_forms import Algebra
from attnproof.verify.kernel.definedness import defined

AGREE, SERIES, SQUEEZE = "the pieces agree", "the limit agrees, by series", "the limit agrees, by a squeeze"
JUMP, OPEN = "discontinuous", "undecided"
OUTCOMES = (AGREE, SERIES, SQUEEZE, OPEN, JUMP)  # a boundary that is met twice keeps the later of these


@dataclass(frozen=True, eq=False)
class ContinuityDomain:
    """The points between the ends, None being infinite, at which every condition is defined and true.

    Continuity is asked in the other variables for each fixed value of the `parameters`.
    """

    variables: tuple[Real, ...]
    ends: tuple[tuple[Real | None, Real | None], ...]
    conditions: tuple[Prop, ...] = ()
    parameters: frozenset[Term] = frozenset()

    @property
    def moving(self) -> list[Real]:
        return [x for x in self.variables if x not in self.parameters]

    @property
    def facts(self) -> tuple[Prop, ...]:
        facts: list[Prop] = []
        for x, (low, high) in zip(self.variables, self.ends, strict=True):
            facts += ([] if low is None else [low <= x]) + ([] if high is None else [x <= high])
        return (*facts, *(fact for condition in self.conditions for fact in (defined(condition), condition)))

    def __str__(self) -> str:
        sides = []
        for x, (low, high) in zip(self.variables, self.ends, strict=True):
            span = ("(-inf" if low is None else f"[{low}") + (", inf)" if high is None else f", {high}]")
            sides.append(f"{x} in {'ℝ' if low is high is None else span}" + " (fixed)" * (x in self.parameters))
        return ", ".join([*sides, *map(str, self.conditions)]) or "no variables"


class Boundary(NamedTuple):
    """An equation at which one piece ends, and what was shown there."""

    where: str
    outcome: str


@dataclass(frozen=True, eq=False)
class Conclusion:
    verdict: Verdict
    reason: str = ""
    point: Mapping[Term, Real] | None = None
    within: Fraction | None = None  # if the fault has no closed form, how far from the point it may lie
    jump: tuple[Fraction | float, Fraction | float] | None = None
    values: tuple[tuple[str, str], ...] = ()  # how the point is approached, and what the formula then tends to
    assumes: tuple[str, ...] = ()
    kernel: bool = False


def tidy(term: Real) -> Real:
    """The same value as people write it: 3*pi/4 - 1, not -1 + 0.75*pi."""
    total, summands = None, []
    for monomial, c in Algebra().form(term).items():
        top: list[Real] = []
        bottom: list[Real] = []
        for atom, n in sorted(monomial, key=lambda factor: str(factor[0])):
            shown = apply(atom.op, *map(tidy, operands(atom))) if len(atom.args) == 1 else atom
            if isinstance(shown, Real):
                (top if n > 0 else bottom).append(shown if abs(n) == 1 else shown ** abs(n))
        part = _product(abs(c.numerator), top)
        summands.append((c < 0, part if c.denominator == 1 and not bottom else part / _product(c.denominator, bottom)))
    for negative, part in sorted(summands, key=lambda summand: (summand[0], str(summand[1]))):
        total = (-part if negative else part) if total is None else total - part if negative else total + part
    return ZERO if total is None else total


def _product(c: int, factors: list[Real]) -> Real:
    product = number(c)
    for factor in factors:
        product = factor if product is ONE else product * factor
    return product


def shown(constant: Real | float) -> str:
    """A constant for reading: exactly if that is short, and with its leading digits if it is irrational."""
    if isinstance(constant, float):
        return outward(constant, up=True)
    if constant.op == "num" and len(exact := min(str(constant), ratio(constant.value), key=len)) <= 60:
        return exact
    found, text = value(constant), "" if constant.op == "num" else str(tidy(constant))
    digits = f"≈ {outward(found.lower, up=False, digits=15)}" if isinstance(found, Enclosure) else ""
    return f"{text if len(text) <= 40 or not digits else ''} {digits}".strip()
