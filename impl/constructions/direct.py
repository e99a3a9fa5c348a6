"""The Gaussian context."""

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.systems import construction
from attnproof.spec.language.vectors import Matrix
from attnproof.spec.transformer.attention import Tokens


@construction
def gaussian_context(xp: Arithmetic[S], centres: Matrix[S], values: Matrix[S], beta: S) -> Tokens[S]:
    """keyᵢ = (2β·cᵢ, −β|cᵢ|²), so that token i weighs in proportion to exp(−β|x − cᵢ|²).

    >>> from attnproof.spec import TERMS, Vec, real
    >>> gaussian_context(TERMS, Vec.of([Vec.of([real("c")])]), Vec.of([Vec.of([0])]), real("β")).keys
    Vec([Vec([2*β*c, -β*(c*c)])])
    """
    return Tokens(centres.map(lambda c: (2 * beta * c).append(-beta * xp.dot(c, c))), values)
