"""From a target's own coordinates to the weights that are saved."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from attnproof.impl.constructions.elementwise import context_to_network
from attnproof.impl.constructions.softmax import anchor_shift, anchored_context
from attnproof.impl.models.exact_context import SCORE, Context, read_attention, tokens_in
from attnproof.impl.numbers.balls import Balls
from attnproof.impl.search.effort import require_time
from attnproof.impl.search.features import Fit
from attnproof.impl.search.target import Target
from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.terms import Real
from attnproof.spec.numerals import magnitude
from attnproof.spec.transformer.attention import Network

Row = Sequence[Fraction]
_BIASES = tuple(Fraction(b) for b in (1, -1, 0, 0.5, 4, -4, 64, -64, 2**16))


def rounded(weight: Fraction, bits: int) -> Fraction:
    """The nearest binary number of `bits` significant bits, whatever its exponent."""
    exponent = magnitude(weight)
    unit = Fraction(2) ** (exponent + (abs(weight) >= Fraction(2) ** exponent) - bits)
    return round(weight / unit) * unit


def written(target: Target, keys: Iterable[Row], values: Iterable[Row], attention: str, bits: int) -> Context:
    """The context whose keys meet (x, 1) as the given ones meet (u, 1), rounded to `bits`."""
    key_rows, value_rows = [], []
    for key, value in zip(keys, values, strict=True):
        require_time(target.deadline)
        slopes = [Fraction(0)] * len(target.centre)
        for i, slope in zip(target.axes, key, strict=False):
            slopes[i] = rounded(slope / target.radius[i], bits) if target.radius[i] else slopes[i]
        bias = key[-1] - sum(slope * c for slope, c in zip(slopes, target.centre, strict=True))
        key_rows.append([*slopes, rounded(bias, bits)])
        value_rows.append([rounded(weight, bits) for weight in value])
    return Context(key_rows, value_rows, attention)


def context_of(target: Target, fit: Fit, attention: str, bits: int) -> Context:
    """Softmax weights sum to 1, so each value takes the offset. Any other attention spends a token on it."""
    activation = read_attention(attention)[1]
    offset = target.offset if activation is None else [Fraction(0)] * len(target.offset)
    keys, values = [], []
    for key, value in zip(fit.keys, fit.values, strict=True):
        require_time(target.deadline)
        keys.append([Fraction(k) for k in key.tolist()])
        values.append([target.scale * Fraction(v) + y for v, y in zip(value.tolist(), offset, strict=True)])
    if activation is not None and any(target.offset) and (constant := _constant(activation, bits)):
        kept = [i for i, value in enumerate(values) if any(value)]
        keys = [*(keys[i] for i in kept), [Fraction(0)] * len(target.axes) + [constant[0]]]
        values = [*(values[i] for i in kept), [y / constant[1] for y in target.offset]]
    return written(target, keys, values, attention, bits)


def _constant(activation: Real, bits: int) -> tuple[Fraction, Fraction] | None:
    """A bias b with σ(b) ≠ 0, and σ(b)."""
    xp = Balls(bits + 64)
    for bias in _BIASES:
        with suppress(ArithmeticError):
            height = evaluate(activation, xp, {SCORE: xp.number(bias)})
            if height.lower * height.upper > 0:
                return bias, height.lower
    return None


def network_of(xp: Arithmetic[S], context: Context) -> Network[S]:
    return context_to_network(tokens_in(xp, context))


def shift_for(m: Fraction, s: Fraction, eps: Fraction) -> int:
    """A whole C that is at least ln(2(M + 1)S/ε)."""
    xp = Balls()
    return math.ceil(anchor_shift(xp, xp.number(m), xp.number(s), xp.number(eps)).upper)


def with_anchor(net: Context, shift: int, bits: int) -> Context:
    """The anchored softmax context for an exp network, rounded to `bits`."""
    xp = Balls(bits + 64)
    exact = anchored_context(xp, network_of(xp, net), xp.number(shift))
    keys, values = ([[rounded(w.lower, bits) for w in row] for row in m] for m in (exact.keys, exact.values))
    return Context(keys, values)
