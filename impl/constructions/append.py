"""Lemma D.2, repaired: the map that appends 1 or prepends 0, and a ReLU network for it."""

from attnproof.impl.constructions import threshold
from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.functions import eye
from attnproof.spec.language.indices import Index
from attnproof.spec.language.systems import constant_matrix, construction
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.attention import Affine


@construction
def blend(xp: Arithmetic[S], t: S, v: Vec[S], tau: S | None = None) -> Vec[S]:
    """g·(v, 1) + (1 − g)·(0, v), where g falls from 1 at t = 1 to 0 at t = τ. The default τ is 2."""
    zero, one = xp.number(0), xp.number(1)
    g = 1 - threshold.ramp(xp, t, one, xp.number(2) if tau is None else tau)
    return g * v.append(one) + (1 - g) * v.prepend(zero)


@construction
def append(xp: Arithmetic[S], x: Vec[S], tau: S | None = None) -> Vec[S]:
    """(x, 1) if the last coordinate is at most 1, and (0, x) if it is at least τ (Lemma D.2, repaired).

    >>> from attnproof.impl import Floats
    >>> from attnproof.spec import Vec
    >>> [float(t) for t in append(Floats(), Vec.of([7, 3]))]
    [0.0, 7.0, 3.0]
    """
    return blend(xp, x.last, x, tau)


@construction
def append_layers(xp: Arithmetic[S], ell: Index, radius: S, tau: S | None = None) -> list[Affine[S]]:
    """relu((x, 1) + B − 2B·r) + relu((0, x) + B − 2B·(1 − r)) − B, where r ramps from x[−1] = 1 to τ.

    It meets the repaired Lemma D.2 where every |xᵢ| ≤ radius, with B = max(radius, 1). The first layer holds
    x + B and the two hinges of the ramp. The two hidden layers have widths ℓ + 2 and 2ℓ + 2.

    >>> from attnproof.impl import Floats
    >>> from attnproof.spec import Vec, relu_network
    >>> [float(t) for t in relu_network(Floats(), append_layers(Floats(), 1, 4), Vec.of([0.5]))]
    [0.5, 1.0]
    """
    zero, one = xp.number(0), xp.number(1)
    tau = xp.number(2) if tau is None else tau
    big = xp.max(radius, one)
    gain = 2 * big / (tau - 1)
    identity, wide = (constant_matrix(xp, eye(n)) for n in (ell, ell + 1))
    nothing = xp.repeat(ell, zero)
    low = identity.append(nothing).map(lambda row: row.append(-gain).append(gain))
    high = identity.prepend(nothing).map(lambda row: row.append(gain).append(-gain))
    return [
        Affine(identity.append(identity.last).append(identity.last), xp.repeat(ell, big).append(-one).append(-tau)),
        Affine(low.concat(high), nothing.append(1 + big).concat(xp.repeat(ell, -2 * big).prepend(-big))),
        Affine(wide.map(lambda row: row.concat(row)), xp.repeat(ell + 1, -big)),
    ]
