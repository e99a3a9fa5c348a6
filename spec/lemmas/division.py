"""Lemma D.3 with weights. It divides, so a ReLU network can only come close."""

from attnproof.spec import TERMS, Affine, Claim, Real, Vec, dimension, distance, reals, relu_network, vector
from attnproof.spec.lemmas.threshold import has_widths, named_weights

ell, n, m = dimension("ℓ"), dimension("n"), dimension("m")
tau, rho = reals("τ ρ")
x = vector("x", ell)


def normalize_relu(layers: list[Affine[Real]], exact: Vec[Real]) -> Claim:
    """`exact` is the value at x of the map that the claim `normalize` is about."""
    value = relu_network(TERMS, layers, x)
    widths = (2 * ell + 2, 2 * ell + 2, (2 * ell + 1) * n, 2 * ell + 1, (3 * ell + 3) * m, 3 * ell + 3, ell + 1)
    return Claim(
        "normalize.relu",
        [ell, n, m, tau, rho, x],
        hypotheses=[tau > 1, rho > 0],
        conclusion=(distance(value, exact) <= 2 / n + 2 / (m * m)) & has_widths(layers, *widths),
        says="A ReLU network with six hidden layers, of at most (2ℓ + 1)n or (3ℓ + 3)m units, is within 2/n + 2/m² "
        "of the repaired Lemma D.3 on all of ℝ^ℓ.",
        source="blueprint, Lemma D.3, with weights",
        notation={**named_weights(layers), "N": value, "f": exact},
    )
