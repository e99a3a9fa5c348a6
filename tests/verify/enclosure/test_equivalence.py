"""An equivalence has a truth value at a point."""

import pytest

from attnproof.impl import Floats
from attnproof.spec import exp, iff, log, where
from attnproof.spec.language.evaluation import evaluate
from attnproof.verify.enclosure.points import truth


@pytest.mark.parametrize("a", [2, 3])
@pytest.mark.parametrize("b", [2, 3])
def test_both_sides_are_evaluated(a, b):
    p = iff(exp(1) < a, exp(1) < b)
    assert truth(p) is (a == b)
    assert evaluate(where(p, 1, 0), Floats(), {}) == (a == b)


def test_an_undefined_side_settles_nothing():
    assert truth(iff(log(-1) < 0, log(-1) < 0)) is None
