"""The kernel believes its facts, so those that can be evaluated are held against Arb."""

from fractions import Fraction
from itertools import product

import pytest

from attnproof.spec import exp, forall, implies, number, real, tanh
from attnproof.spec.language.binders import substitute
from attnproof.verify.enclosure.points import truth
from attnproof.verify.judge.cases import cases
from attnproof.verify.kernel.facts import FACTS

NUMERICAL = [name for name, fact in FACTS.items() if fact.family in ("laws of exp", "ranges of functions")]
VALUES = [number(Fraction(q)) for q in (-5, -1, "-1/3", 0, "1/7", 1, 4)]


def fails_somewhere(statement):
    for case in cases(statement):
        variables = [v for v, _ in case.variables]
        for values in product(VALUES, repeat=len(variables)):
            point = dict(zip(variables, values, strict=True))
            given = [truth(substitute(p, point), most_bits=256) for p in case.given]
            if all(given) and truth(substitute(case.goal, point), most_bits=256) is False:
                return True
    return False


@pytest.mark.parametrize("name", NUMERICAL)
def test_no_sample_contradicts_a_fact(name):
    assert not fails_somewhere(FACTS[name].statement)


def test_a_false_law_is_noticed():
    t = real("t")
    assert fails_somewhere(forall([t], tanh(t) * (exp(2 * t) + 1) == exp(2 * t) - 1 + 1e-30))
    assert fails_somewhere(forall([t], implies(t <= 0, exp(t) > 1 + t)))
