"""The note's context for softmax attention, its repair, and attention that cannot overflow."""

from attnproof.impl.constructions import elementwise
from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.systems import construction
from attnproof.spec.language.vectors import Matrix, Vec, shape_of
from attnproof.spec.transformer.attention import Network, Tokens, mix, scores, softmax


@construction
def printed_context(xp: Arithmetic[S], net: Network[S], shift: S) -> Tokens[S]:
    """keyᵢ = (aᵢ, bᵢ − C) and valueᵢ = exp(C)·cᵢ, as the note prints it. Softmax turns it into N/z, not N.

    >>> from attnproof.spec import TERMS, Network, Vec, real
    >>> net = Network(Vec.of([Vec.of([2])]), Vec.of([1]), Vec.of([Vec.of([3])]))
    >>> printed_context(TERMS, net, real("C")).keys
    Vec([Vec([2, 1 - C])])
    """
    gain = xp.exp(shift)
    values = gain * net.c
    return elementwise.network_to_context(Network(net.a, net.b - shift, values))


@construction
def anchored_context(xp: Arithmetic[S], net: Network[S], shift: S) -> Tokens[S]:
    """The note's context and one more token, with key 0 and value 0. Softmax turns it into N/(1 + z).

    >>> from attnproof.spec import TERMS, Network, Vec, real
    >>> net = Network(Vec.of([Vec.of([2])]), Vec.of([1]), Vec.of([Vec.of([3])]))
    >>> anchored_context(TERMS, net, real("C")).values
    Vec([Vec([exp(C)*3]), Vec([0])])
    """
    context = printed_context(xp, net, shift)

    def with_zero_row(rows: Matrix[S]) -> Matrix[S]:
        return rows.append(xp.repeat(shape_of(rows)[1], xp.number(0)))

    return Tokens(with_zero_row(context.keys), with_zero_row(context.values))


@construction
def anchor_shift(xp: Arithmetic[S], m: S, s: S, eps: S) -> S:
    """C = ln(2(M + 1)S/ε), which brings the anchored context within ε/2 of N if ‖N‖ ≤ M and Σ exp ≤ S.

    >>> from attnproof.spec import TERMS
    >>> anchor_shift(TERMS, 1, 3, 0.1)
    log(2*(1 + 1)*3/0.1)
    """
    return xp.log(2 * (m + 1) * s / eps)


@construction
def softmax_attention(xp: Arithmetic[S], context: Tokens[S], q: Vec[S]) -> Vec[S]:
    """T_softmax, with the greatest score subtracted so that no exponential overflows.

    >>> from attnproof.impl import Floats
    >>> from attnproof.spec import Tokens, Vec
    >>> tokens = Tokens(Vec.of([Vec.of([1000]), Vec.of([0])]), Vec.of([Vec.of([5]), Vec.of([0])]))
    >>> float(softmax_attention(Floats(), tokens, Vec.of([1]))[0])
    5.0
    """
    s = scores(xp, context.keys, q)
    top = xp.greatest(s)
    return mix(xp, softmax(xp, s - top), context.values)
