"""The claims that rest on calculus are sharp where they say so: each false variant is refuted."""

from dataclasses import replace

import pytest

from attnproof import verify_claims
from attnproof.impl.constructions.gelu import product
from attnproof.impl.numbers.multiprecision import Multiprecision
from attnproof.spec import TERMS, cos, every, pi, some, sqrt
from attnproof.spec import gelu as GELU
from attnproof.spec.lemmas import gelu, zeros
from attnproof.verify import counterexample

x, y = gelu.x, gelu.y
ERROR = product(TERMS, x, y) - x * y
distinct, ordered, vanishing = zeros.ZEROS.hypotheses
N = zeros.N

FALSE_VARIANTS = {
    "half the gain": (gelu.multiplies(product(TERMS, x, y) / 2), {"x": 0.1, "y": 0.1}),
    "cubes without signs": (
        replace(gelu.multiplies(ERROR), conclusion=abs(ERROR) <= 1000 * abs(x**3 + y**3)),
        {"x": 1, "y": -1},
    ),
    "a smaller quartic term": (
        replace(gelu.TAYLOR, conclusion=x / 2 + x**2 / sqrt(2 * pi) - GELU(x) <= x**4 / (7 * sqrt(2 * pi))),
        {"x": 0.1},
    ),
    "equal rates": (
        replace(zeros.ZEROS, hypotheses=[ordered, vanishing]),
        {"k": 2, "a": [1, -1], "b": [1, 1], "x": [0, 1]},
    ),
    "a zero counted twice": (
        replace(
            zeros.ZEROS, hypotheses=[distinct, every(zeros.k - 1, lambda i: zeros.x[i] <= zeros.x[i + 1]), vanishing]
        ),
        {"k": 2, "a": [1, -1], "b": [0, 1], "x": [0, 0]},
    ),
    "one point fewer": (
        replace(zeros.VOCABULARY, conclusion=some(N, lambda t: abs(zeros.output(t / N) - cos(pi * t)) >= 1)),
        {"N": 2, "L": 2, "w": [-10, 10], "c": [5, 0], "token": [0, 1], "v": [1, -1]},
    ),
}


def test_the_claims_are_proved_with_no_step_in_arb(findings):
    verdicts = {finding.id: finding.verdict for finding in findings}
    names = ("feedforward.gelu", "feedforward.gelu.taylor", "limits.zeros", "limits.vocabulary")
    assert [verdicts[name] for name in names] == ["proved"] * 4


@pytest.mark.parametrize("name", FALSE_VARIANTS)
def test_a_false_variant_is_refuted(name):
    claim, witness = FALSE_VARIANTS[name]
    (finding,) = verify_claims(counterexample(replace(claim, id="variant", expected="refuted"), witness))
    assert finding.verdict == "refuted"


def test_the_gelu_units_multiply_numbers():
    xp = Multiprecision(100)
    assert float(product(xp, xp.number(3) / 1000, xp.number(-2) / 1000)) == pytest.approx(-6e-6, abs=(81 + 16) / 12e12)
