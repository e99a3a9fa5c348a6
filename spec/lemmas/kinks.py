"""One hidden layer of w ReLUs has w + 1 affine pieces, which limits how well it approximates."""

from attnproof.spec import (
    Affine,
    Claim,
    FeedForward,
    Int,
    Prop,
    Real,
    Vec,
    dimension,
    every,
    exists,
    forall,
    implies,
    real,
    vector,
)
from attnproof.spec.lemmas.pieces import at, eps, fits, x

w, offset = dimension("w"), real("c")
gains, biases, weights = vector("a", w), vector("b", w), vector("u", w)
shallow = FeedForward(Affine(gains[:, None], biases), Affine(Vec.of([weights]), Vec.of([offset])))


def has_pieces(value: Real, cuts: Vec[Real], slope: Vec[Real], intercept: Vec[Real]) -> Prop:
    """The cuts are in order, and between them and beyond them the value, which speaks of x, is affine."""
    last = cuts.length

    def is_affine(k: Int) -> Prop:
        inside = ((k == 0) | (cuts[k - 1] <= x)) & ((k == last) | (x <= cuts[k]))
        return forall([x], implies(inside, value == slope[k] * x + intercept[k]))

    return every(last - 1, lambda k: cuts[k] <= cuts[k + 1]) & every(last + 1, is_affine)


lines = vector("t", w), vector("p", w + 1), vector("q", w + 1)
LIMITS_COUNT = Claim(
    "limits.pieces.count",
    [w, gains, biases, weights, offset],
    conclusion=exists(lines, has_pieces(at(shallow, x), *lines)),
    says="One hidden layer of w ReLUs has at most w + 1 affine pieces on the whole line.",
    source="after Yarotsky 2017",
    notation={"N": at(shallow, x)},
)

LIMITS_WIDTH = Claim(
    "limits.pieces.width",
    [w, gains, biases, weights, offset, eps],
    hypotheses=[fits(at(shallow, x), 0, 1)],
    conclusion=eps >= 1 / (8 * (w + 1) * (w + 1)),
    says="One hidden layer of w ReLUs errs on x² over [0, 1] as w + 1 pieces must: by at least 1/(8(w + 1)²).",
    source="after Yarotsky 2017",
    notation={"N": at(shallow, x)},
)
