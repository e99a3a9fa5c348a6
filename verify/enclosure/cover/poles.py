"""A pole with no closed form: a divisor that is continuous on a box and changes sign must vanish in it."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from attnproof.spec.language.operators import FUNCTIONS
from attnproof.spec.language.terms import Real, Term, all_of, subterms
from attnproof.spec.numerals import outward
from attnproof.verify.enclosure.arithmetic.rounding import rational
from attnproof.verify.enclosure.cover.lower_bounds import Witness
from attnproof.verify.enclosure.problem import Problem
from attnproof.verify.enclosure.ranges.ends import Box, Place, single_point
from attnproof.verify.enclosure.ranges.scope import Scope
from attnproof.verify.enclosure.ranges.signs import MINUS, PLUS, PossiblyUndefined, arguments, requirements


def crossing(problem: Problem, box: Box, place: Place, deadline: float) -> Witness | None:
    """The given point of the box, if the box lies in the domain and the target must be undefined somewhere in it."""
    scope, point = Scope(box, deadline), single_point(box, place)
    with suppress(PossiblyUndefined):
        for term in _evaluated(scope, *problem.target) if scope.truth(all_of(*problem.domain.conditions)) else ():
            for factor, (x, side) in ((f, entry) for f in _fatal(term) for entry in box.items()):
                with suppress(PossiblyUndefined):
                    ends = {scope.over({**point, x: (end, end)}).signs(factor) for end in side}
                    if ends == {MINUS, PLUS} and _continuous(scope, factor):
                        lo, hi = scope.range(x)
                        width = outward(rational(hi - lo, upward=True), up=True, digits=1)
                        why = f"{factor!r:.200} changes sign, so {term!r:.200} is undefined"
                        return Witness(place, Fraction(0), f"{why}, within {width} of the witness")
    return None


def _evaluated(scope: Scope, *roots: Term) -> Iterator[Term]:
    """The parts that are evaluated at every point of the box."""
    for term in subterms(*roots, enter=lambda t: t.op != "ite"):
        yield term
        with suppress(PossiblyUndefined):
            if term.op == "ite" and (holds := scope.truth(term.args[0])) is not None:
                yield from _evaluated(scope, term.args[1 if holds else 2])


def _fatal(term: Term) -> Iterator[Real]:
    """Terms at whose zeros this one is undefined."""
    if term.op == "div" or term.op in FUNCTIONS or (term.op == "pow" and term.args[1].op == "num"):
        for culprit, allowed in requirements(term):
            if 0 not in allowed:
                yield from _factors(culprit)


def _factors(term: Real) -> Iterator[Real]:
    """Terms at whose zeros this one is 0, if it is defined."""
    yield term
    positive_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].value > 0
    if term.op in ("mul", "div", "neg", "abs", "sqrt", "cbrt") or positive_power:
        for arg in arguments(term)[: 1 + (term.op == "mul")]:
            yield from _factors(arg)


def _continuous(scope: Scope, root: Real) -> bool:
    """Only a branch, sign and floor can jump, and a power at 0^0."""
    scope.range(root)
    return all(
        (term.op not in ("ite", "sign", "floor") or term in scope.chosen)
        and (term.op != "pow" or not term.args[1].free or scope.range(term.args[0]).mignitude > 0)
        for term in _evaluated(scope, root)
    )
