"""Three GELU units multiply two small numbers, with an error of the fourth order."""

from attnproof.spec import Claim, Real, gelu, pi, reals, sqrt

x, y = reals("x y")
_SOURCE = 'Transformer Cookbook (draft), "Multiplication", after Akyürek et al., with a bound of our own'
_remainder = x / 2 + x**2 / sqrt(2 * pi) - gelu(x)

TAYLOR = Claim(
    "feedforward.gelu.taylor",
    [x],
    conclusion=(_remainder >= 0) & (_remainder <= x**4 / (6 * sqrt(2 * pi))),
    says="For all real x, gelu(x) lies below x/2 + x²/√(2π), by at most x⁴/(6√(2π)).",
    source=_SOURCE,
)


def multiplies(product: Real) -> Claim:
    error = product - x * y
    return Claim(
        "feedforward.gelu",
        [x, y],
        conclusion=(-((x + y) ** 4) / 12 <= error) & (error <= (x**4 + y**4) / 12),
        says="For all real x and y, √(π/2)·(gelu(x + y) − gelu(x) − gelu(y)) − xy lies between −(x + y)⁴/12 and "
        "(x⁴ + y⁴)/12.",
        source=_SOURCE,
    )
