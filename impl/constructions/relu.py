"""Lemmas D.1 and D.2 as ReLU networks with explicit weights. Run them with `spec.relu_network`."""

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.literals import exact_arguments
from attnproof.spec.language.vectors import Index, Matrix, Vec, choose, tabulated
from attnproof.spec.transformer.attention import Affine


def _identity(xp: Arithmetic[S], n: Index) -> Matrix[S]:
    return tabulated(n, lambda i: tabulated(n, lambda k: choose(i == k, lambda: xp.number(1), lambda: xp.number(0))))


@exact_arguments
def threshold_layers(xp: Arithmetic[S], ell: Index, a: S, b: S) -> list[Affine[S]]:
    """1 − relu(1 − Σ g(xᵢ)), with g(t) = (relu(t − a) − relu(t − b))/(b − a).

    It meets Lemma D.1 on all of ℝ^ℓ. The two hidden layers have widths 2ℓ and 1.
    """
    one, slope, identity = xp.number(1), 1 / (b - a), _identity(xp, ell)
    return [
        Affine(identity.concat(identity), Vec.repeat(ell, -a).concat(Vec.repeat(ell, -b))),
        Affine(Vec.of([Vec.repeat(ell, -slope).concat(Vec.repeat(ell, slope))]), Vec.of([one])),
        Affine(Vec.of([Vec.of([-one])]), Vec.of([one])),
    ]


@exact_arguments
def append_layers(xp: Arithmetic[S], ell: Index, radius: S, tau: S | None = None) -> list[Affine[S]]:
    """relu((x, 1) + B − 2B·r) + relu((0, x) + B − 2B·(1 − r)) − B, where r ramps from x_ℓ = 1 to τ.

    It meets the repaired Lemma D.2 where every |xᵢ| ≤ radius, with B = max(radius, 1). The first layer holds
    x + B and the two hinges of the ramp. The two hidden layers have widths ℓ + 2 and 2ℓ + 2.
    """
    zero, one = xp.number(0), xp.number(1)
    tau = xp.number(2) if tau is None else tau
    big = xp.max(radius, one)
    gain = 2 * big / (tau - 1)
    identity, nothing, wide = _identity(xp, ell), Vec.repeat(ell, zero), _identity(xp, ell + 1)
    low = identity.append(nothing).map(lambda row: row.append(-gain).append(gain))
    high = identity.prepend(nothing).map(lambda row: row.append(gain).append(-gain))
    return [
        Affine(identity.append(identity.last).append(identity.last), Vec.repeat(ell, big).append(-one).append(-tau)),
        Affine(low.concat(high), nothing.append(1 + big).concat(Vec.repeat(ell, -2 * big).prepend(-big))),
        Affine(wide.map(lambda row: row.concat(row)), Vec.repeat(ell + 1, -big)),
    ]
