"""Methods that differentiate: from a point where the goal holds, from two such points, or from infinity."""

import math
from collections.abc import Callable
from contextlib import suppress

from attnproof.spec.language.binders import bind, substitute
from attnproof.spec.language.terms import Prop, Real, number, real
from attnproof.verify.algebra.polynomials import polynomial
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.derived import at, sides
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.tactics.analysis.anchors import Anchor, anchors
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.formulas import transcendentals
from attnproof.verify.tactics.analysis.mean_value import from_infinity, monotone
from attnproof.verify.tactics.analysis.questions import Sign, method
from attnproof.verify.tactics.analysis.regions import Region

_DEEPEST = 9  # so many methods that differentiate may be under way
FAR = 1024  # where the rates at which functions settle are of use


def _new_variable(question: Sign) -> Real:
    """Its name depends on the question alone, so that answers can be used again."""
    taken = {t.name for t in question.region.variables}
    return next(real(name) for k in range(1, len(taken) + 2) if (name := f"ξ{k}#") not in taken)


def _may_differentiate(question: Sign) -> bool:
    return question.is_smooth and question.depth(from_an_easy_zero, from_a_zero, from_a_point, from_a_limit) <= _DEEPEST


def _between(question: Sign, x: Real, y: Real, ranged: Theorem) -> Sign:
    """The region for a point y in a range that ends near x. It keeps what y shares with x, and forgets x."""
    region = question.region.given(ranged)
    kept = [theorem for theorem in region.prover.known if not x.free <= theorem.conclusion.free]
    for p in question.region.facts:
        if x.free <= p.free and not transcendentals(p) and (found := region.follows(substitute(p, {x: y}))):
            kept.append(found)
    others = [t for t in question.region.variables if t is not x]
    return question._replace(region=Region(region.prover.only(()).knowing(kept), [*others, y]))


def _moves(question: Sign, x: Real, ends: tuple[Real, Real], rising: bool) -> Theorem:
    """The term rises or falls as x goes from one end to the other. The region has them in increasing order."""
    y = _new_variable(question)
    term = substitute(question.term, {x: y})
    inside = _between(question, x, y, kernel.assume((ends[0] < y) & (y < ends[1])))
    signed = inside.about(slope(term, y) if rising else -slope(term, y)).answer()

    def side(ranged: Theorem, p: Prop) -> Theorem:
        return question.given(ranged).shown(p)

    return monotone(question.region.prover.at_most(Effort.QUICK), term, y, ends, signed, side)


def _from(question: Sign, anchor: Anchor) -> Theorem:
    x, c = anchor.x, anchor.at
    if anchor.divisor is not None:
        divisor = question.about(anchor.divisor, strict=True).answer()
        quotient = _from(question.about(question.term / anchor.divisor), anchor._replace(divisor=None))
        return by_form(question.goal, [divisor, quotient], [question.term, anchor.divisor])
    there, strict_there = substitute(question.term, {x: c}), question.strict and not anchor.touches
    start = question.about(there, strict_there).answer()

    def each(inside: Sign, k: int) -> Theorem:
        if k == 0:
            step = kernel.congruence(there, question.term, kernel.assume(kernel.agree(x, c)))
        else:
            on_the_way = inside._replace(strict=question.strict and not strict_there)
            step = _moves(on_the_way, x, (c, x) if k == 1 else (x, c), rising=k == 1)
        return by_form(question.goal, [start, step], [there, question.term])

    return question.cases([kernel.agree(x, c), c < x, x < c], each)


def _by_an_anchor(question: Sign, wanted: Callable[[Anchor], bool], most: int) -> Theorem | None:
    if not _may_differentiate(question) or not transcendentals(question.term):
        return None
    found = question.region.prover.remembered(
        ("anchors", question.goal), lambda: anchors(question.term, question.region)
    )
    for anchor in list(filter(wanted, found))[:most]:
        with suppress(Unproved):
            return _from(question, anchor)
    return None


@method
def from_an_easy_zero(question: Sign) -> Theorem | None:
    """From a point where the term is 0, if the derivative's factors are simple enough to make short work."""
    if len(polynomial(question.term)) == 1 or question.region.points.sign(question.term) == 0:  # algebra is apter
        return None
    return _by_an_anchor(question, lambda anchor: anchor.touches and anchor.is_easy, 1)


@method
def from_a_zero(question: Sign) -> Theorem | None:
    """From a point where the term is 0, by the sign of the derivative on each side."""
    return _by_an_anchor(question, lambda anchor: anchor.touches, 3)


@method
def from_a_point(question: Sign) -> Theorem | None:
    """The same, from an end of the range or a minimum, where the term is positive."""
    return _by_an_anchor(question, lambda anchor: not anchor.touches, 2)


@method
def from_a_limit(question: Sign) -> Theorem | None:
    """A term that falls all the way to 0 at infinity is not negative."""
    region, term = question.region, question.term
    if not _may_differentiate(question) or len(region.variables) != 1:
        return None
    (x,), y = region.variables, _new_variable(question)
    direction = -(region.points.sign(slope(term, x)) or 0)
    if not direction or math.isfinite(region.box[x][direction > 0]) or not region.vanishes(term, x, direction):
        return None
    start = x + direction if question.strict else x
    rule = at(from_infinity(direction), bind("lam", x, term), start, number(FAR))
    past = sides(at(kernel.assume(sides(rule.conclusion)[0]), y).conclusion)[0]
    beyond = question.given(kernel.assume(past))._replace(strict=False)
    limit = beyond.about(substitute(term, {x: y}) * (direction * y) + 1).without(from_a_limit).answer()
    falling = _moves(beyond, x, (start, y) if direction > 0 else (y, start), rising=direction < 0)
    found = kernel.modus_ponens(rule, kernel.generalize(y, kernel.discharge(past, kernel.conjoin(falling, limit))))
    if not question.strict:
        return found
    first = _moves(question, x, (x, start) if direction > 0 else (start, x), rising=direction < 0)
    return by_form(question.goal, [first, found], [term, substitute(term, {x: start})])
