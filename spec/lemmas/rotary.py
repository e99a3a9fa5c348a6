"""The rotary encoding of positions."""

from attnproof.spec import Claim, dimension, integer, rotate, vector

h, i, j = dimension("h"), integer("i"), integer("j")
q, k, theta = vector("q", h + h), vector("k", h + h), vector("θ", h)

ROPE = Claim(
    "position.rope",
    [h, q, k, theta, i, j],
    conclusion=rotate(q, i, theta) @ rotate(k, j, theta) == q @ rotate(k, j - i, theta),
    says="With rotary encodings of any angles, a score depends on the two positions only through j − i.",
    source="after Su et al.",
    notation={"Rᵢq": rotate(q, i, theta), "Rⱼk": rotate(k, j, theta), "Rk": rotate(k, j - i, theta)},
)
