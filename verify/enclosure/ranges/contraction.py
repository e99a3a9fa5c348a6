"""Shrinking a box by the conditions that are linear in one of its variables."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from attnproof.spec.language.terms import Term
from attnproof.verify.enclosure.arithmetic.rounding import rational
from attnproof.verify.enclosure.ranges.ends import Box
from attnproof.verify.enclosure.ranges.normal_forms import plain_linear_root
from attnproof.verify.enclosure.ranges.scope import Scope
from attnproof.verify.enclosure.ranges.signs import RELATIONS, PossiblyUndefined, difference

_STEPS = 16  # a side shrinks by whole sixteenths, which keeps its ends short


def contracted(box: Box, conditions: Sequence[Term], deadline: float) -> Box:
    """A box within this one that holds each of its points at which the conditions are defined and true."""
    for relation in _relations(conditions):
        term, signs, scope = difference(*relation.args), RELATIONS[relation.op], Scope(box, deadline, effort=0)
        for x, (lo, hi) in scope.box.items():
            if (
                isinstance(lo, Fraction)
                and isinstance(hi, Fraction)
                and lo < hi
                and (found := plain_linear_root(term, x))
            ):
                with suppress(PossiblyUndefined):
                    (least, most), slope, step = scope.range(found[0]), found[1], (hi - lo) / _STEPS
                    low, high = rational(least, upward=False), rational(most, upward=True)
                    first = math.floor((low - lo) / step) if -slope not in signs and lo < low <= hi else 0
                    last = math.ceil((high - lo) / step) if slope not in signs and lo <= high < hi else _STEPS
                    box = {**box, x: (lo + first * step, lo + last * step)}
    return box


def _relations(conditions: Sequence[Term]) -> Iterator[Term]:
    for condition in conditions:
        if condition.op == "and":
            yield from _relations(condition.args)
        elif condition.op in RELATIONS:
            yield condition
