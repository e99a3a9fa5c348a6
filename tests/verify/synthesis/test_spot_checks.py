"""A fault in the code that users run makes `attnproof verify` fail, although no certificate depends on that code."""

import numpy as np
import pytest

import attnproof as ap
from attnproof.impl.models import forward
from attnproof.impl.numbers import floats
from attnproof.impl.numbers.multiprecision import Multiprecision

RIGHT_INIT, RIGHT_PASS, RIGHT_TERMS = Multiprecision.__init__, forward._pass, ap.Context.terms


def init_with_max_for_min(xp, bits=256):
    RIGHT_INIT(xp, bits)
    xp._functions["min"] = max


def pass_with_the_biases_negated(context, keys, values, points):
    return RIGHT_PASS(context, np.column_stack([keys[:, :-1], -keys[:, -1]]), values, points)


def terms_with_the_query_negated(context, variables):
    return RIGHT_TERMS(context, [-x for x in variables])


MUTANTS = {
    "Floats gives max": lambda patch: patch.setitem(floats._FUNCTIONS, "max", np.minimum),
    "Floats gives 1 if s < t": lambda patch: patch.setitem(floats._RELATIONS, "lt", np.less_equal),
    "Multiprecision gives min": lambda patch: patch.setattr(Multiprecision, "__init__", init_with_max_for_min),
    "calling the context": lambda patch: patch.setattr(forward, "_pass", pass_with_the_biases_negated),
    "Context.terms": lambda patch: patch.setattr(ap.Context, "terms", terms_with_the_query_negated),
}


@pytest.mark.parametrize("cause", MUTANTS)
@pytest.mark.slow
def test_a_mutant_fails_verify(cause, monkeypatch):
    MUTANTS[cause](monkeypatch)
    findings = ap.verify_claims(["example.tanh"])
    (claim,) = findings.to_json()["claims"]
    assert (findings.exit_status, claim["verdict"]) == (3, "undecided")
    assert cause in str(claim)
