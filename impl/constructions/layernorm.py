"""The layer-norm hash."""

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.systems import construction
from attnproof.spec.language.vectors import Vec


@construction
def layer_norm_hash(xp: Arithmetic[S], a: S) -> Vec[S]:
    """φ(a) = (a, 1, −a, −1)/√(2a² + 2), a unit vector that layer norm finds from any positive multiple of (a, 1).

    >>> [float(t) for t in layer_norm_hash(Floats(), 1)]
    [0.5, 0.5, -0.5, -0.5]
    """
    one = xp.number(1)
    return xp.of([a, one, -a, -one]) / xp.apply("sqrt", 2 * a * a + 2)
