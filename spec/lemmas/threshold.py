"""Lemma D.1: a continuous function that is 1 above b and 0 below a. It holds as printed."""

from collections.abc import Callable
from dataclasses import replace

from attnproof.spec.claim import Claim
from attnproof.spec.language.analysis import continuous
from attnproof.spec.language.quantifiers import every, forall, some
from attnproof.spec.language.terms import Real, all_of, implies
from attnproof.spec.language.variables import dimension, reals, vector
from attnproof.spec.language.vectors import Vec

ell = dimension("ℓ")
a, b = reals("a b")
x = vector("x", ell)
Candidate = Callable[[Vec[Real]], Real]


def threshold(f: Candidate) -> Claim:
    return Claim(
        "threshold",
        [ell, a, b],
        hypotheses=[b > a],
        conclusion=all_of(
            continuous(ell, f),
            forall([x], implies(every(ell, lambda i: x[i] >= b), f(x) == 1)),
            forall([x], implies(every(ell, lambda i: x[i] < a), f(x) == 0)),
        ),
        says="For a < b, f = 1 − Π(1 − g(xᵢ)) is continuous, 1 if all xᵢ ≥ b, and 0 if all xᵢ < a.",
        source="blueprint, Lemma D.1",
        notation={"f": f(x)},
    )


def threshold_some(f: Candidate) -> Claim:
    return Claim(
        "threshold.some",
        [ell, a, b, x],
        hypotheses=[b > a],
        conclusion=all_of(implies(some(ell, lambda i: x[i] >= b), f(x) == 1), f(x) >= 0, f(x) <= 1),
        says="The same f is 1 once some xᵢ ≥ b, and always lies in [0, 1].",
        source="blueprint, Lemma D.1, strengthened",
        notation={"f": f(x)},
    )


def threshold_relu(f: Candidate) -> Claim:
    return replace(
        threshold(f),
        id="threshold.relu",
        says="A ReLU network with hidden layers of widths 2ℓ and 1 meets Lemma D.1 on all of ℝ^ℓ.",
        source="blueprint, Lemma D.1, with weights",
    )
