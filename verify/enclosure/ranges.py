"""The range of each operator from the ranges of its arguments, after showing that they lie in its domain."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING

from flint import arb

from attnproof.spec.language.operators import cos, exp, log
from attnproof.spec.language.terms import Real, Term, expect, number, where
from attnproof.verify.enclosure import intervals
from attnproof.verify.enclosure.balls import INF, ONE
from attnproof.verify.enclosure.intervals import FUNCTIONS, UNIT, Interval, hull, meet
from attnproof.verify.enclosure.limits import tempered, vanishing_quotient
from attnproof.verify.enclosure.signs import MINUS, NIL, NONZERO, PLUS, Doubt, Empty, arguments, difference

if TYPE_CHECKING:
    from attnproof.verify.enclosure.scope import Scope

_ZERO = number(0)


def evaluate(scope: Scope, term: Term) -> Interval:
    op = term.op
    if op == "num":
        return intervals.constant(term.value)
    if op == "pi":
        return intervals.around(arb.pi())
    if op == "ite":
        return _branch(scope, term)
    if op not in FUNCTIONS and op not in _BINARY and op not in _PIECEWISE:
        raise Doubt(term, None, certain=op == "undefined")
    u, v = arguments(term)
    a, b = scope.range(u), scope.range(v)
    if op in _RING:
        span = intervals.integer_power(a, 2) if op == "mul" and u is v else _RING[op](a, b)
        return span if span.finite or not scope.facts else meet(span, tempered(scope, expect(Real, term)))
    if op == "div":
        return _quotient(scope, term, u, v)
    if op == "pow":
        return _power(scope, term, u, v)
    if op in _PIECEWISE:
        return _floor(scope, term, u) if op == "floor" else _kink(scope, term, u, v)
    return FUNCTIONS[op](_inside_domain(scope, term, u))


_RING = {"add": intervals.add, "sub": intervals.sub, "mul": intervals.mul}
_BINARY = frozenset({*_RING, "div", "pow"})
_PIECEWISE = frozenset({"abs", "relu", "min", "max", "sign", "floor"})


def _inside_domain(scope: Scope, term: Term, u: Real) -> Interval:
    op, a = term.op, scope.range(u)
    allowed = PLUS if op in ("log", "atanh") else PLUS | NIL
    if op in ("log", "sqrt") and not a.lo > 0:
        scope.need(term, u, allowed)
        return scope.clipped(u)
    if op in ("asin", "acos", "atanh") and not a.magnitude < 1:
        scope.need(term, 1 - u, allowed)
        scope.need(term, 1 + u, allowed)
        return meet(a, UNIT)
    if op == "acosh":
        scope.need(term, u - 1, allowed)
        return meet(a, Interval(ONE, INF))
    if op == "tan":
        scope.need(term, cos(u), NONZERO)
    return a


def _quotient(scope: Scope, term: Term, u: Real, v: Real) -> Interval:
    if not scope.range(v).mignitude > 0:
        if (limit := vanishing_quotient(scope, u, v)) is not None:
            return limit
        scope.need(term, v, NONZERO)
    return intervals.mul(scope.range(u), intervals.reciprocal(scope.clipped(v)))


def _power(scope: Scope, term: Term, u: Real, v: Real) -> Interval:
    a, b = scope.range(u), scope.range(v)
    q = v.value if v.op == "num" else None if a.lo > 0 and v.free else scope.exact(v)
    if q is not None and v.op != "num":
        scope.chosen[v] = number(q)
    if q is not None and q.denominator == 1:
        if q < 0:
            scope.need(term, u, NONZERO)
        return intervals.integer_power(scope.clipped(u) if q < 0 else a, int(q))
    if not a.lo > 0:
        try:
            scope.need(term, u, PLUS | NIL if scope.signs(v) <= PLUS | NIL else PLUS)
        except Doubt as doubt:
            if scope.signs(u, insist=True) == NIL:
                doubt.certain = scope.signs(v) == MINUS
            elif q is None and b.ball.contains_integer():
                doubt.certain = False
            raise
        if not b.mignitude > 0:
            positive = exp(v * log(u))
            return scope.range(where(u > 0, positive, where(v == 0, 1, 0)) if 0 in scope.signs(u) else positive)
    return intervals.power(scope.clipped(u), scope.clipped(v))


def _choose(scope: Scope, term: Term, piece: Real) -> Interval:
    result = scope.range(piece)
    scope.chosen[term] = piece
    return result


def _branch(scope: Scope, term: Term) -> Interval:
    condition, pieces = term.args[0], {True: term.args[1], False: term.args[2]}
    holds = scope.truth(condition)
    if holds is not None:
        return _choose(scope, term, expect(Real, pieces[holds]))
    ranges = []
    for holds, piece in pieces.items():
        try:
            with suppress(Empty):
                ranges.append(scope.assuming(condition, holds).range(piece))
        except Doubt as doubt:
            doubt.certain = False
            raise
    if not ranges:
        raise Empty
    return reduce(hull, ranges)


def _kink(scope: Scope, term: Term, u: Real, v: Real) -> Interval:
    """abs, relu, min, max and sign, which all turn on the sign of one term."""
    op, v = term.op, v if term.op in ("min", "max") else _ZERO
    gap = difference(u, v)
    signs = scope.signs(gap)
    if op == "sign":
        if len(signs) == 1:
            return _choose(scope, term, number(min(signs)))
        scope.fork(gap, *(frozenset({s}) for s in sorted(signs)))
        return Interval(arb(min(signs)), arb(max(signs)))
    if not signs >= NONZERO:
        above, below = (u, -u) if op == "abs" else (v, u) if op == "min" else (u, v)
        _choose(scope, term, below if -1 in signs else above)
    else:
        scope.fork(gap, MINUS | NIL, NIL | PLUS)
    a, b, pick = scope.range(u), scope.range(v), min if op == "min" else max
    return intervals.absolute(scope.clipped(u)) if op == "abs" else Interval(pick(a.lo, b.lo), pick(a.hi, b.hi))


def _floor(scope: Scope, term: Term, u: Real) -> Interval:
    steps = intervals.rising(arb.floor, scope.range(u))
    if steps.hi - steps.lo <= 1 and steps.magnitude < 1e300 and (top := steps.hi.unique_fmpz()) is not None:
        short = steps.lo < steps.hi and scope.decide(u - int(top), MINUS)
        if short is not None:
            return _choose(scope, term, number(int(top) - short))
    return steps
