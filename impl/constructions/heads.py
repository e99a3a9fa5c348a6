"""Heads that average, look up a position, or attend to a chosen set."""

from attnproof.impl.constructions.retrieval import rounded
from attnproof.spec.language.functions import zeros
from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import Number, Real
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.layers import Layer
from attnproof.spec.transformer.model import Transformer
from attnproof.spec.transformer.self_attention import Attention
from attnproof.spec.transformer.stream import Stream

LOOKUP = Stream(target=1, value=1, position=1, square=1, found=1, answer=1)
SELECT = Stream(start=1, selected=1)


def mean_head(width: Index) -> Attention:
    """A causal head with zero scores: row i of its result is the mean of the rows 0 to i.

    >>> [float(row[0]) for row in mean_head(1)([[4], [0], [5]], Floats())]
    [4.0, 2.0, 3.0]
    """
    return Attention(scores=zeros((width, width)), mask="causal")


def lookup_head(beta: Number) -> Attention:
    """The score of position j is β·(2aj − j²), which is greatest at the target j = a."""
    s = LOOKUP
    return s.head({"found": s.value}, query=[s.target * beta, beta], key=[2 * s.position, -s.square])


def lookup_transformer(beta: Number = 2) -> Transformer[Vec[Real]]:
    """On tokens (aᵢ, vᵢ), with a position aᵢ and a bit vᵢ: entry i is the bit at position aᵢ, exactly if β ≥ 2.

    >>> [float(bit) for bit in lookup_transformer()([[2, 0], [0, 0], [2, 1]], Floats())]
    [1.0, 0.0, 1.0]
    """
    s = LOOKUP
    return Transformer(
        [Layer(lookup_head(beta), s.feed_forward(answer=rounded(s.found)))],
        embedding=lambda xp, token: token.concat(xp.repeat(4, xp.number(0))),
        positions=lambda i, _: s.vector(position=i, square=i * i),
        readout=lambda _, rows: s.column("answer", rows),
        name="LOOKUP",
    )


def select_head(score: Number) -> Attention:
    """On rows (start, selected) of bits: it attends to the selected tokens, or to the start token if there is none.

    The second coordinate of its result is the weight on the selected tokens, and the first that on the start token.

    >>> [round(float(t), 3) for t in select_head(20)([[1, 0], [0, 0], [0, 1]], Floats())[0]]
    [0.0, 1.0]
    """
    s = SELECT
    return s.head({"start": s.start, "selected": s.selected}, query=score, key=s.selected + s.start / 2)
