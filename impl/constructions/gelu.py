"""A product from three GELU units."""

from attnproof.spec.language.arithmetic import Arithmetic, S


def product(xp: Arithmetic[S], x: S, y: S) -> S:
    """About x·y for small x and y, since gelu(t) = t/2 + t²/√(2π) + O(t⁴)."""
    gain = xp.apply("sqrt", xp.apply("pi") / 2)
    return gain * (xp.apply("gelu", x + y) - xp.apply("gelu", x) - xp.apply("gelu", y))
