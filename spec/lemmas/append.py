"""Lemma D.2: a continuous function that appends 1 or prepends 0. It needs a gap between the two cases."""

from collections.abc import Callable
from dataclasses import replace

from attnproof.spec.claim import Claim
from attnproof.spec.language.analysis import continuous
from attnproof.spec.language.quantifiers import equal, every, exists, forall
from attnproof.spec.language.terms import TRUE, Prop, Real, all_of, implies, number
from attnproof.spec.language.variables import dimension, reals, vector, vector_field
from attnproof.spec.language.vectors import Vec

ell = dimension("ℓ")
tau, radius = reals("τ R")
x = vector("x", ell)
unknown = vector_field("f", ell + 1)
Candidate = Callable[[Vec[Real]], Vec[Real]]


def cases(f: Candidate, v: Vec[Real], high: Prop, region: Prop = TRUE) -> tuple[Prop, Prop]:
    """In the region, f(x) is (v, 1) if x_ℓ ≤ 1, and (0, v) if x is `high`."""

    def case(condition: Prop, value: Vec[Real]) -> Prop:
        return forall([x], implies(condition if region is TRUE else region & condition, equal(f(x), value)))

    return case(x.last <= 1, v.append(number(1))), case(high, v.prepend(number(0)))


APPEND_PRINTED = Claim(
    "append.printed",
    [ell],
    conclusion=exists([unknown], all_of(continuous(ell, unknown), *cases(unknown, x, ~(x.last <= 1)))),
    says="Some continuous f is (x, 1) if x_ℓ ≤ 1 and (0, x) otherwise.",
    source="blueprint, Lemma D.2 as printed",
    expected="refuted",
    repaired_by="append",
)


def append(f: Candidate, region: Prop = TRUE) -> Claim:
    return Claim(
        "append",
        [ell, tau] if region is TRUE else [ell, tau, radius],
        hypotheses=[tau > 1],
        conclusion=all_of(continuous(ell, f), *cases(f, x, x.last >= tau, region)),
        says="For any τ > 1, the blend is continuous, (x, 1) if x_ℓ ≤ 1, and (0, x) if x_ℓ ≥ τ.",
        source="blueprint, Lemma D.2, repaired",
        notation={"f": f(x)},
    )


def append_relu(f: Candidate) -> Claim:
    return replace(
        append(f, every(ell, lambda i: abs(x[i]) <= radius)),
        id="append.relu",
        says="A ReLU network with hidden layers of widths ℓ + 2 and 2ℓ + 2 meets the repaired Lemma D.2 on the "
        "box |xᵢ| ≤ R.",
        source="blueprint, Lemma D.2, with weights",
    )
