"""Softmax contexts for a target whose pieces meet along hyperplanes, such as |x| or max(x, y).

The union of several contexts computes a weighted mean of their outputs. For hyperplanes hⱼ = 0, the sum Σ sⱼ·hⱼ is
greatest for the signs sⱼ that the hⱼ have. So adding a large multiple of it to the keys of each region's context hands
all the weight to the right one, except very near a boundary, where the pieces agree. An affine piece a·x + b needs two
tokens, since tanh(δ·a·x)/δ tends to a·x. All of this is exact, so any ε will do.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from attnproof.impl.models.exact_context import Context
from attnproof.impl.numbers.balls import Balls
from attnproof.impl.search.effort import require_time
from attnproof.impl.search.samples import Samples
from attnproof.impl.search.saved_weights import rounded
from attnproof.impl.search.target import Target, middle
from attnproof.spec.language.binders import rebuild
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.terms import Prop, Real, Term, expect, number, subterms
from attnproof.spec.numerals import magnitude

Row: TypeAlias = tuple[Fraction, ...]  # an affine function: a slope for each variable, then a constant
Signs: TypeAlias = tuple[int, ...]

_MAX_PLANES, _MAX_REGIONS = 40, 64


class Pieces(NamedTuple):
    planes: list[Row]  # each changes by at most 1 from the centre of the box
    regions: dict[Signs, tuple[Real, ...]]  # the target's formulas where the planes have these signs

    def are_affine(self, target: Target) -> bool:
        return all(_affine(f, target) is not None for formulas in self.regions.values() for f in formulas)


class _NewPlane(Exception):
    """A formula turns on the sign of an affine function that is not yet listed."""


def pieces_of(samples: Samples) -> Pieces | None:
    """The regions in which there are samples. None if there are too many."""
    target, points, planes = samples.target, samples.first()[0], list[Row]()
    while len(planes) <= _MAX_PLANES:
        require_time(target.deadline)
        rows = [[*(h[i] * target.radius[i] for i in target.axes), _at(h, target.centre)] for h in planes]
        heights = (
            np.column_stack([points, np.ones(len(points))]) @ np.array(rows, float).reshape(-1, points.shape[1] + 1).T
        )
        seen = sorted(set(map(tuple, np.sign(heights[(np.abs(heights) > 1e-15).all(axis=1)]).astype(int).tolist())))
        if not 0 < len(seen) <= _MAX_REGIONS:
            return None
        try:
            return Pieces(planes, {s: tuple(_resolved(f, target, planes, s) for f in target.formulas) for s in seen})
        except _NewPlane as found:
            planes.append(found.args[0])
        except ArithmeticError:
            return None
    return None


def _at(h: Sequence[Fraction], x: Sequence[Fraction]) -> Fraction:
    return sum((a * c for a, c in zip(h, x, strict=False)), h[-1])


def _swing(h: Sequence[Fraction], target: Target) -> Fraction:
    return sum((abs(a) * r for a, r in zip(h, target.radius, strict=False)), Fraction(0))


def _affine(term: Term, target: Target) -> Row | None:
    """The coefficients, to far better than ε, if the term is written as an affine function."""
    for part in subterms(term, enter=lambda part: bool(part.free)):
        constant_factor = part.op in ("mul", "div") and not (
            part.args[1].free and (part.op == "div" or part.args[0].free)
        )
        if part.free and part.op not in ("var", "add", "sub", "neg") and not constant_factor:
            return None
    xp, variables = Balls(256 + abs(magnitude(target.eps)) + abs(magnitude(target.scale))), target.variables
    *ends, constant = (
        middle(evaluate(term, xp, {y: xp.number(int(y is x)) for y in variables}).value) for x in (*variables, None)
    )
    return (*(rounded(end - constant, xp.bits - 100) for end in ends), constant)


def _resolved(root: Real, target: Target, planes: list[Row], signs: Signs) -> Real:
    """The formula on one region. Kinks and branches that are not affine stay."""
    done: dict[Term, Term] = {}

    def sign(gap: Real) -> int | None:
        if (h := _affine(gap, target)) is None:
            return None
        level, swing = _at(h, target.centre), _swing(h, target)
        if abs(level) >= swing:
            return (level > 0) - (level < 0)
        side = 1 if next(a for a in h if a) > 0 else -1
        plane = tuple(rounded(side * a / swing, 150 + abs(magnitude(target.eps / target.scale))) for a in h)
        if plane not in planes:
            raise _NewPlane(plane)
        return side * signs[planes.index(plane)]

    def holds(p: Term) -> bool | None:
        if p.op in ("lt", "le", "eq"):
            s = sign(value(p.args[0]) - value(p.args[1]))
            return None if s is None else {"lt": s < 0, "le": s <= 0, "eq": s == 0}[p.op]
        parts = [holds(part) for part in p.args]
        return None if None in parts else {"and": all(parts), "or": any(parts), "not": not any(parts)}.get(p.op)

    def value(term: Term) -> Real:
        if term not in done:
            done[term] = chosen(term)
        return expect(Real, done[term])

    def chosen(term: Term) -> Term:
        if term.op == "ite":
            return term if (taken := holds(term.args[0])) is None else value(term.args[1 if taken else 2])
        args = tuple(map(value, term.args))
        if term.op in ("abs", "relu", "sign", "min", "max"):
            u, v = args[0], args[1] if len(args) > 1 else number(0)
            if (s := sign(u - v)) is not None:
                above, below = {"abs": (u, -u), "sign": (number(s),) * 2, "min": (v, u)}.get(term.op, (u, v))
                return above if s > 0 else below
        return rebuild(term, args) if args else term

    return value(root)


def glued(target: Target, pieces: Pieces, fit: Callable[[Target], Context | None]) -> tuple[Context, int] | None:
    """The context, and the bits that its weights need. `fit` is asked for each piece that is not affine."""
    parts: list[tuple[Signs, Context]] = []
    for signs, formulas in pieces.regions.items():
        rows = [_affine(f, target) for f in formulas]
        if None in rows:
            part = fit(_restricted(target, formulas, pieces.planes, signs))
        else:
            part = _affine_context([row for row in rows if row is not None], target)
        if part is None:
            return None
        parts.append((signs, part))
    slopes = [_swing(row, target) for fs in pieces.regions.values() for f in fs if (row := _affine(f, target))]
    scores = max(abs(_at(key, target.centre)) + _swing(key, target) for _, part in parts for key in part.keys)
    steepest = max([*slopes, target.scale * (1 if pieces.are_affine(target) else 16)])
    gain = Fraction(2) ** (magnitude(steepest / target.eps * (1 + scores)) + 2)
    keys, values = [], list[Row]()
    for signs, part in parts:
        gate = [gain * sum(s * h[i] for s, h in zip(signs, pieces.planes, strict=True)) for i in range(part.inputs + 1)]
        keys += [[a + b for a, b in zip(key, gate, strict=True)] for key in part.keys]
        values += part.values
    reach = [abs(c) + r for c, r in zip(target.centre, target.radius, strict=True)]
    size = 1 + max(_at([*map(abs, key)], reach) for key in keys)
    bits = max(53, magnitude(size * max(part.largest_value for _, part in parts) / target.eps) + 8)
    key_rows, value_rows = ([[rounded(w, bits) for w in row] for row in rows] for rows in (keys, values))
    return Context(key_rows, value_rows), bits


def _affine_context(rows: list[Row], target: Target) -> Context:
    """A pair of tokens for each output that varies, within ε/2."""
    levels, swings = [_at(row, target.centre) for row in rows], [_swing(row, target) for row in rows]
    varying = [k for k, swing in enumerate(swings) if swing]
    keys, values = [], []
    for k in varying:
        gap = Fraction(2) ** min(magnitude(target.eps / max(swings)) // 2 - 1, -1)  # the error is below swing·gap²
        delta = gap / Fraction(2) ** (magnitude(swings[k]) + 1)
        for side in (1, -1):
            keys.append([side * delta * a for a in (*rows[k][:-1], rows[k][-1] - levels[k])])
            values.append([level + (j == k) * side * len(varying) / delta for j, level in enumerate(levels)])
    return Context(keys or [[0] * len(rows[0])], values or [levels])


def _restricted(target: Target, formulas: tuple[Real, ...], planes: list[Row], signs: Signs) -> Target:
    """The piece on its region: a plane in one variable cuts the box, and any other becomes a condition."""
    lows, highs = ([c + s * r for c, r in zip(target.centre, target.radius, strict=True)] for s in (-1, 1))
    conditions: list[Prop] = []
    for h, s in zip(planes, signs, strict=True):
        i, *others = (i for i, a in enumerate(h[:-1]) if a)
        if others:
            conditions.append(
                s * sum((number(a) * x for a, x in zip(h, target.variables, strict=False)), number(h[-1])) >= 0
            )
        elif s > 0:
            lows[i] = max(lows[i], -h[-1] / h[i])
        else:
            highs[i] = min(highs[i], -h[-1] / h[i])
    centre, radius = (tuple((b + s * a) / 2 for a, b in zip(lows, highs, strict=True)) for s in (1, -1))
    zero, eps = (Fraction(0),) * len(formulas), target.eps * 3 / 4
    return replace(
        target,
        formulas=formulas,
        conditions=(*target.conditions, *conditions),
        centre=centre,
        radius=radius,
        eps=eps,
        offset=zero,
        scale=eps,
    )
