"""Lemma D.3: Lemma D.2 with x/‖x‖₁ in the output. It needs the same gap, and a floor under the norm.

The printed index d is unbound, and is read as ℓ.
"""

from attnproof.spec.claim import Claim
from attnproof.spec.language.analysis import continuous
from attnproof.spec.language.folds import total
from attnproof.spec.language.quantifiers import exists
from attnproof.spec.language.terms import Prop, Real, all_of, real
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas.append import Candidate, cases, ell, tau, unknown, x

rho = real("ρ")
size = total(x.map(abs))
direction = x.map(lambda t: t / size)


def nonzero(z: Vec[Real]) -> Prop:
    return total(z.map(abs)) > 0


NORMALIZE_PRINTED = Claim(
    "normalize.printed",
    [ell],
    conclusion=exists(
        [unknown], all_of(continuous(ell, unknown, nonzero), *cases(unknown, direction, ~(x.last <= 1), nonzero(x)))
    ),
    says="Some f, continuous at least on ℝ^ℓ without 0, is (x/‖x‖₁, 1) if x_ℓ ≤ 1 and (0, x/‖x‖₁) otherwise.",
    source="blueprint, Lemma D.3 as printed",
    expected="refuted",
    repaired_by="normalize",
    notation={"S": size},
)


def normalize(f: Candidate) -> Claim:
    return Claim(
        "normalize",
        [ell, tau, rho],
        hypotheses=[tau > 1, rho > 0],
        conclusion=all_of(continuous(ell, f), *cases(f, direction, x.last >= tau, size >= rho)),
        says="With x/max(‖x‖₁, ρ), the blend is continuous on all of ℝ^ℓ, and has the printed values where "
        "‖x‖₁ ≥ ρ and x_ℓ is not between 1 and τ.",
        source="blueprint, Lemma D.3, repaired",
        notation={"S": size, "f": f(x)},
    )
