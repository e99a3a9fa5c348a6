"""A fault in the code that users run makes `attnproof verify` fail, although no certificate depends on that code."""

import inspect

import numpy as np
import pytest

import attnproof as ap
from attnproof.impl.models import exact_context, forward
from attnproof.impl.numbers import floats, multiprecision


def mutate(monkeypatch, owner, name, old, new):
    """Replace a function by its source with one edit."""
    function = getattr(owner, name)
    source = inspect.getsource(function)
    assert old in source
    scope = dict(function.__globals__)
    exec("from __future__ import annotations\nif True:\n" + " " * (source[0] != " ") + source.replace(old, new), scope)
    monkeypatch.setattr(owner, name, scope[name])


MUTANTS = {
    "Floats gives max": lambda patch: patch.setitem(floats._FUNCTIONS, "max", np.minimum),
    "Floats gives 1 if s < t": lambda patch: patch.setitem(floats._RELATIONS, "lt", np.less_equal),
    "Multiprecision gives min": lambda patch: mutate(
        patch, multiprecision.Multiprecision, "__init__", '"min": min', '"min": max'
    ),
    "calling the context": lambda patch: mutate(patch, forward, "_pass", ".T + keys[:, -1]", ".T - keys[:, -1]"),
    "Context.terms": lambda patch: mutate(
        patch, exact_context.Context, "terms", "Vec.of(variables)", "Vec.of(-x for x in variables)"
    ),
}


@pytest.mark.parametrize("cause", MUTANTS)
def test_a_mutant_fails_verify(cause, monkeypatch):
    MUTANTS[cause](monkeypatch)
    findings = ap.verify_claims(["example.tanh"])
    (claim,) = findings.to_json()["claims"]
    assert (findings.exit_status, claim["verdict"]) == (3, "undecided")
    assert cause in str(claim)
