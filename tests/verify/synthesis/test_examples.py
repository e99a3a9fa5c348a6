"""Each example is certified, and stops being so when its context or its ε is spoilt."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest

from attnproof import Context
from attnproof.impl.constructions.softmax import printed_context
from attnproof.impl.search import saved_weights as weights
from attnproof.verify.enclosure.problem import Goal
from attnproof.verify.synthesis import anchoring
from attnproof.verify.synthesis.examples import EXAMPLES

BY_ID = {example.id: example for example in EXAMPLES}
each = pytest.mark.parametrize("name", BY_ID)


@cache
def run(name):
    return BY_ID[name].run()


@each
def test_certified(name):
    outcome = run(name)
    assert outcome.verdict == "certified"
    assert 0 < outcome.found.lower <= outcome.found.upper < BY_ID[name].task.eps


@each
def test_an_eps_below_the_true_error(name):
    outcome = run(name)
    assert outcome.task.certify(outcome.context, Goal(outcome.found.lower * Fraction(999, 1000))).verdict == "refuted"


@each
def test_a_disturbed_weight(name):
    outcome = run(name)
    context = outcome.context
    values = [list(row) for row in context.values]
    heaviest = max(values, key=lambda row: abs(row[-1]))
    heaviest[-1] *= 1 + 100 * outcome.task.eps
    assert outcome.task.certify(Context(context.keys, values, context.attention)).verdict == "refuted"


@pytest.mark.parametrize("name", ["example.sin", "example.precise"])
def test_the_anchor_removed(name, monkeypatch):
    monkeypatch.setattr(weights, "anchored_context", printed_context)
    assert BY_ID[name].run().verdict == "undecided"


def test_a_shift_that_is_too_small(monkeypatch):
    monkeypatch.setattr(anchoring, "shift_for", lambda *bounds: weights.shift_for(*bounds) - 5)
    assert BY_ID["example.sin"].run().verdict == "undecided"


def test_only_high_precision_reaches_1e_30():
    outcome = run("example.precise")
    keys, values = (
        [[float(w) for w in row] for row in rows] for rows in (outcome.context.keys, outcome.context.values)
    )
    assert outcome.task.certify(Context(keys, values)).verdict == "refuted"


def test_a_route_that_cannot_reach_eps_is_undecided():
    example = BY_ID["example.direct"]
    assert replace(example, task=replace(example.task, eps=Fraction(1, 10**9))).run().verdict == "undecided"
