"""Learning in context: linear attention that descends a gradient, and a context that clips."""

from typing import cast

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.indices import Index
from attnproof.spec.language.systems import constant
from attnproof.spec.language.terms import Number, Real, number, weight
from attnproof.spec.language.vectors import Matrix, Vec, shape_of, tabulated
from attnproof.spec.transformer.attention import Tokens
from attnproof.spec.transformer.constants import as_matrix
from attnproof.spec.transformer.layers import Layer, Stack
from attnproof.spec.transformer.self_attention import Attention
from attnproof.spec.transformer.stream import one_hot


def descent_layers(start: Matrix[Real], rate: Number, examples: Index, depth: Index) -> Stack:
    """On the rows (xⱼ, yⱼ) and a last row (x, −W₀x): that row becomes (x, −Wx), after `depth` steps of descent.

    The steps go from W₀ = `start` down the gradient of Σ‖Wxⱼ − yⱼ‖²/(2N), where N is the number of `examples`.

    >>> [float(t) for t in descent_layers([[0]], 0.5, 1, 2)([[1, 4], [1, 0]], Floats())[1]]
    [1.0, -3.0]
    """
    w = cast("Matrix[Real]", as_matrix(start, "the starting weights"))
    outputs, inputs = shape_of(w)
    zeros = Vec.repeat(outputs, number(0))
    x_part = tabulated(inputs, lambda r: one_hot(inputs, r).concat(zeros))
    residual = tabulated(outputs, lambda r: w[r].concat(-one_hot(outputs, r)))
    value = Vec.repeat(inputs, Vec.repeat(inputs + outputs, number(0))).concat(residual)
    scale = weight(rate) / examples
    head = Attention(x_part, x_part, value, scale=scale, mask=lambda _, j: j < examples, kind="linear")
    return Stack(depth, lambda _: Layer(head))


def clip_context(xp: Arithmetic[S], a: Number, b: Number, pieces: Index, beta: Number) -> Tokens[S]:
    """A token for each anchor L = a + k(b − a)/P, k = 0..P, with the key β(2L, −L²) and the value L.

    Softmax attention to it from the query (z, 1) is close to z clipped to [a, b].

    >>> clip_context(Symbolic(), 0, 2, 2, 5).keys[2][1]
    -20
    """
    low, high, sharpness = (constant(xp, t) for t in (a, b, beta))
    anchors = xp.vector(pieces + 1, lambda k: low + constant(xp, k) * ((high - low) / constant(xp, pieces)))
    keys = anchors.map(lambda anchor: xp.of([2 * sharpness * anchor, -sharpness * anchor * anchor]))
    return Tokens(keys, anchors.map(lambda anchor: xp.of([anchor])))
