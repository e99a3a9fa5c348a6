"""Lemma D.1: the thresholding map, and a ReLU network for it. Run layers with `spec.relu_network`."""

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.functions import eye
from attnproof.spec.language.indices import Index
from attnproof.spec.language.systems import constant_matrix, construction
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.attention import Affine


@construction
def ramp(xp: Arithmetic[S], t: S, a: S, b: S) -> S:
    """1 if t ≥ b, (t − a)/(b − a) if a ≤ t < b, and 0 if t < a.

    >>> from attnproof.impl import Floats
    >>> float(ramp(Floats(), 0.5, 0, 2))
    0.25
    """

    def below_b() -> S:
        return xp.branch(a, "le", t, lambda: (t - a) / (b - a), lambda: xp.number(0))

    return xp.branch(b, "le", t, lambda: xp.number(1), below_b)


@construction
def threshold(xp: Arithmetic[S], x: Vec[S], a: S, b: S) -> S:
    """1 − Π(1 − ramp(xᵢ)): 1 once some coordinate reaches b, and 0 while all stay below a (Lemma D.1).

    >>> from attnproof.impl import Floats
    >>> from attnproof.spec import Vec
    >>> float(threshold(Floats(), Vec.of([0.5, -1]), 0, 1))
    0.5
    """
    return 1 - xp.prod(x.map(lambda t: 1 - ramp(xp, t, a, b)))


@construction
def threshold_layers(xp: Arithmetic[S], ell: Index, a: S, b: S) -> list[Affine[S]]:
    """1 − relu(1 − Σ g(xᵢ)), with g(t) = (relu(t − a) − relu(t − b))/(b − a).

    It meets Lemma D.1 on all of ℝ^ℓ. The two hidden layers have widths 2ℓ and 1.

    >>> from attnproof.impl import Floats
    >>> from attnproof.spec import Vec, relu_network
    >>> float(relu_network(Floats(), threshold_layers(Floats(), 2, 0, 1), Vec.of([3, 4]))[0])
    1.0
    """
    one, slope, identity = xp.number(1), 1 / (b - a), constant_matrix(xp, eye(ell))
    return [
        Affine(identity.concat(identity), xp.repeat(ell, -a).concat(xp.repeat(ell, -b))),
        Affine(xp.of([xp.repeat(ell, -slope).concat(xp.repeat(ell, slope))]), xp.of([one])),
        Affine(xp.of([xp.of([-one])]), xp.of([one])),
    ]
