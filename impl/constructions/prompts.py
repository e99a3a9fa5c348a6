"""Prompts for a head with weights."""

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.systems import construction
from attnproof.spec.language.vectors import Matrix, Vec
from attnproof.spec.transformer.attention import Projections, Tokens, mix


@construction
def solved_prompt(
    xp: Arithmetic[S], w: Projections[S], G: Matrix[S], R: Matrix[S], A: Matrix[S], B: Matrix[S], context: Tokens[S]
) -> Matrix[S]:
    """The tokens that act as this context, in a head whose query is G·(x, 1) and whose answer R reads out.

    A and B side by side must be a right inverse of λGᵀW_K stacked on R·W_O·W_V. The biases are taken off first.

    >>> from attnproof.spec.transformer.attention import Projections
    >>> xp = Floats()
    >>> def rows(*entries):
    ...     return Vec.of(Vec.of(map(xp.number, row)) for row in entries)
    >>> shift = Affine(rows([1, 0, 0], [0, 1, 0], [0, 0, 1]), rows([0, 0, 1])[0])
    >>> w, G, R = Projections(shift, shift, shift, shift, 1), rows([1, 0], [0, 1], [0, 0]), rows([0, 0, 1])
    >>> [float(t) for t in solved_prompt(xp, w, G, R, G, R.T, Tokens(rows([4, 5]), rows([9])))[0]]
    [4.0, 5.0, 7.0]
    """
    key_offset, value_offset = mix(xp, w.key.bias, G) * w.scale, R @ w.output(xp, w.value.bias)

    def token(key: Vec[S], value: Vec[S]) -> Vec[S]:
        return A @ (key - key_offset) + B @ (value - value_offset)

    return context.keys.zip(context.values, token)
