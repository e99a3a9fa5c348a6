"""Derivatives of terms. Where a derivative is defined on a box, the term is differentiable there."""

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce

from attnproof.spec.language.operators import FUNCTIONS, UNFOLDINGS, log
from attnproof.spec.language.terms import UNDEFINED, Real, Term, expect, number, where

_ZERO, _ONE = number(0), number(1)
_RULES: dict[str, Callable[[Real], Real]] = {
    "neg": lambda _: number(-1),
    **{name: row.derivative for name, row in FUNCTIONS.items() if row.derivative is not None},
}


def _times(a: Real, b: Real) -> Real:
    return _ZERO if a is _ZERO or b is _ZERO else b if a is _ONE else a if b is _ONE else a * b


def _plus(a: Real, b: Real) -> Real:
    return b if a is _ZERO else a if b is _ZERO else a + b


def derivative(root: Term, x: Term, chosen: Mapping[Term, Real], *, kinks: bool = False) -> Real:
    """∂root/∂x, where each key of `chosen` equals its value. It is `undefined` across any other kink or jump.

    With `kinks`, it is defined across abs, relu, min and max, and is the derivative almost everywhere.
    """
    done: dict[Term, Real] = {x: _ONE}

    def slope(term: Term) -> Real:
        if term not in done:
            done[term] = rule(term) if x.free <= term.free else _ZERO
        return done[term]

    def rule(term: Term) -> Real:
        if term in chosen:
            return slope(chosen[term])
        if term.op in ("ite", "var"):
            return UNDEFINED
        op, u, v = term.op, expect(Real, term.args[0]), expect(Real, term.args[-1])
        if op in _RULES:
            return _times(_RULES[op](u), slope(u))
        if kinks and op in ("abs", "relu", "min", "max"):
            v = {"abs": -u, "relu": _ZERO}.get(op, v)
            return where(v < u if op == "min" else u < v, slope(v), slope(u))
        if op in ("add", "sub"):
            return _plus(slope(u), _times(number(1 if op == "add" else -1), slope(v)))
        if op == "mul":
            return _plus(_times(slope(u), v), _times(u, slope(v)))
        if op == "div":
            return _plus(_times(slope(u), 1 / v), _times(-u / v**2, slope(v)))
        if op == "pow" and v is not _ZERO:
            lowered = number(v.value - 1) if v.op == "num" else v - 1
            return _plus(_times(v * u**lowered, slope(u)), _times(u**v * log(u), slope(v)))
        return slope(UNFOLDINGS[op](u)) if op in UNFOLDINGS else _ZERO if op == "pow" else UNDEFINED

    return slope(root)


@lru_cache(maxsize=256)
def plain_derivative(root: Term, x: Term) -> Real:
    return derivative(root, x, {})


def directional(root: Term, direction: Mapping[Term, Real], chosen: Mapping[Term, Real]) -> Real:
    return reduce(_plus, (_times(derivative(root, x, chosen), h) for x, h in direction.items()))
