"""The analysis in this process, and an opinion on its findings from mpmath."""

import math
from fractions import Fraction
from itertools import product

from attnproof.api.continuity_checks import read_question
from attnproof.impl.numbers.multiprecision import Multiprecision
from attnproof.spec.language.evaluation import evaluate
from attnproof.verify.continuity.analysis import analysed
from attnproof.verify.continuity.search.guessing import Guesser

XP = Multiprecision(700)


def analyse(formula, on=None, assume=None, parameters=()):
    f, region = read_question(formula, on, assume, parameters)
    return analysed(f, region, Guesser)


def at(f, point):
    """The value at rational coordinates, or NaN."""
    try:
        return float(evaluate(f, XP, {x: XP.number(q) for x, q in point.items()}))
    except ArithmeticError:
        return math.nan


def values_around(f, point, radius=Fraction(1, 2**100)):
    steps = product((0, -radius, radius), repeat=len(point))
    return [at(f, {x: q + d for (x, q), d in zip(point.items(), step, strict=True)}) for step in steps]
