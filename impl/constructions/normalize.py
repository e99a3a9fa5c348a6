"""Lemma D.3, repaired."""

from attnproof.impl.constructions import append
from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.systems import construction
from attnproof.spec.language.vectors import Vec


@construction
def normalize(xp: Arithmetic[S], x: Vec[S], rho: S, tau: S | None = None) -> Vec[S]:
    """`append`, with x / max(‖x‖₁, ρ) in the output (Lemma D.3, repaired).

    >>> from attnproof.impl import Floats
    >>> from attnproof.spec import Vec
    >>> [float(t) for t in normalize(Floats(), Vec.of([3, 1]), 0.5)]
    [0.75, 0.25, 1.0]
    """
    size = xp.max(xp.sum(x.map(xp.abs)), rho)
    return append.blend(xp, x.last, x / size, tau)
