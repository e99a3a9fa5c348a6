"""Transformers that recognise three languages of bit strings, at every length."""

from attnproof.spec.language.terms import Int, Number, Real, weight, where
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.layers import Layer
from attnproof.spec.transformer.model import Transformer
from attnproof.spec.transformer.stream import Stream

FIRST = Stream(bit=1, first=1, both=1, logit=1)
PARITY = Stream(bit=1, start=1, position=1, sign=1, ones=1, unit=1, hit=1, logit=1)
DYCK = Stream(step=1, mean=1, deficit=1, error=1)


def first_transformer(c: Number = 1) -> Transformer[Real]:
    """Its logit is positive if the first bit is 1, and else negative. c is that bit's score.

    >>> bool(first_transformer()([1, 0, 0], Floats()) > 0)
    True
    """
    s = FIRST
    return Transformer(
        [
            Layer(feed_forward=s.feed_forward(both=(s.bit + s.first - 1).relu())),
            Layer(s.head({"logit": s.both - s.first / 2}, query=c, key=s.first)),
        ],
        embedding=[s.vector(bit=0), s.vector(bit=1)],
        start=0,
        positions=lambda i, _: s.vector(first=where(i == 1, 1, 0)),
        readout=lambda _, rows: s.column("logit", rows)[0],
        name="FIRST",
    )


def parity_transformer(c: Number = 1) -> Transformer[Real]:
    """Its logit is positive if the number of ones is odd, and else negative. c > 0 scales the second layer's scores.

    With k ones and N positions, the first layer writes 1/N at position k and 0 elsewhere. The second compares what
    two heads see of it, of which one favours the odd positions and one the even.

    >>> [bool(parity_transformer()(bits, Floats()) > 0) for bits in ([1, 0, 1], [1, 1, 1])]
    [False, True]
    """
    s = PARITY
    z, u = s.ones - s.position, s.unit

    def positions(i: Int, size: Int) -> Vec[Real]:
        return s.vector(start=where(i == 0, 1, 0), position=i / size, sign=where(i % 2 == 0, 1, -1))

    count = s.head({"ones": s.bit, "unit": s.start})
    mark = s.feed_forward(hit=(z + u).relu() - 2 * z.relu() + (z - u).relu())
    odd = s.head({"logit": s.hit}, query=-weight(c), key=s.sign)
    even = s.head({"logit": -s.hit}, query=c, key=s.sign)
    return Transformer(
        [Layer(count, mark), Layer([odd, even])],
        embedding=[s.vector(bit=0), s.vector(bit=1)],
        start=0,
        positions=positions,
        readout=lambda _, rows: s.column("logit", rows)[0],
        name="PARITY",
    )


def dyck_transformer() -> Transformer[Real]:
    """With 0 for "(" and 1 for ")", it gives 0 on n balanced brackets, and at least 1/n² on any others.

    >>> [float(dyck_transformer()(w, Floats())) for w in ([0, 1], [1, 0])]
    [0.0, 0.5]
    """
    s = DYCK
    above, below = s.mean.relu(), (-s.mean).relu()
    return Transformer(
        [
            Layer(s.head({"mean": s.step}, mask="causal"), s.feed_forward(deficit=below, error=above + below)),
            Layer(s.head({"error": s.deficit}, mask="causal")),
        ],
        embedding=[s.vector(step=1), s.vector(step=-1)],
        readout=lambda _, rows: s.column("error", rows).last,
        name="DYCK",
    )
