"""A context with exact weights, which can be called on arrays of queries."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeAlias

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.evaluation import evaluate, without_arrays
from attnproof.spec.language.systems import constant_matrix
from attnproof.spec.language.terms import Real, expect, real
from attnproof.spec.language.vectors import Vec
from attnproof.spec.numerals import outward
from attnproof.spec.syntax.lexer import MAX_EXPONENT, decimal
from attnproof.spec.syntax.parser import parse
from attnproof.spec.syntax.vocabulary import FUNCTIONS
from attnproof.spec.transformer.attention import Tokens, query, t_sigma, t_softmax

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Rows: TypeAlias = tuple[tuple[Fraction, ...], ...]

MAX_TOKENS = 1_000_000
SCORE = real("t")
_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_HEX = re.compile(r"([+-]?)0x(?=\.?[0-9a-f])([0-9a-f]*)\.?([0-9a-f]*)(?:p([+-]?[0-9]{1,5}))?")


@dataclass(frozen=True, init=False, repr=False)
class Context:
    """n tokens: `keys` is n × (d + 1) and meets the query (x, 1); `values` is n × d', or flat for d' = 1.

    Weights may be nested lists, arrays or tensors. A float means its binary value, and a string is exact: a
    decimal, p/q or a hex float. `attention` is "softmax", or an elementwise σ: a name or a formula in t.

    >>> context = Context(keys=[[1, 0], [-1, 0]], values=[1, 1], attention="relu")  # relu(x) + relu(−x)
    >>> context([-2.0, 0.5])
    array([2. , 0.5])
    """

    keys: Rows
    values: Rows
    attention: str
    activation: Real | None = field(compare=False)  # σ as a term in t; None for softmax

    def __init__(self, keys: object, values: object, attention: str | Real = "softmax") -> None:
        key_rows, value_rows = read_rows(keys, "keys"), read_rows(values, "values")
        if len(key_rows) != len(value_rows):
            raise InputError(f"there are {len(key_rows)} keys but {len(value_rows)} values")
        if len(key_rows[0]) < 2:
            raise InputError("a key needs d + 1 entries, at least 2: one for each variable, then a bias")
        name, activation = read_attention(attention)
        vars(self).update(keys=key_rows, values=value_rows, attention=name, activation=activation)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def inputs(self) -> int:
        return len(self.keys[0]) - 1

    @property
    def outputs(self) -> int:
        return len(self.values[0])

    @cached_property
    def largest_key(self) -> Fraction:
        return _largest(self.keys)

    @cached_property
    def largest_value(self) -> Fraction:
        return _largest(self.values)

    def sigma(self, xp: Arithmetic[S], score: S) -> S:
        """The elementwise σ at a score, in any number system."""
        if self.activation is None:
            raise InputError("softmax is not applied to one score at a time")
        return evaluate(self.activation, xp, {SCORE: score})

    def definition(self, xp: Arithmetic[S]) -> Callable[[Vec[S]], Vec[S]]:
        """x ↦ T(x) in any number system, by the definition of attention that the lemmas speak of."""
        tokens = tokens_in(xp, self)
        if self.activation is None:
            return lambda x: t_softmax(xp, tokens, query(xp, x))
        return lambda x: t_sigma(xp, partial(self.sigma, xp), tokens, query(xp, x))

    def terms(self, variables: Sequence[Real]) -> tuple[Real, ...]:
        """Each coordinate of T as a formula."""
        tokens, q, sigma = tokens_in(TERMS, self), query(TERMS, Vec.of(variables)), self.activation
        if sigma is None:
            return tuple(map(without_arrays, t_softmax(TERMS, tokens, q)))
        outputs = t_sigma(TERMS, lambda s: expect(Real, substitute(sigma, {SCORE: s})), tokens, q)
        return tuple(map(without_arrays, outputs))

    def __call__(self, queries: ArrayLike) -> NDArray[np.float64]:
        """T at each query: (..., d) gives (..., d'). For d = d' = 1, a flat array stays flat."""
        from attnproof.impl.models.forward import forward

        return forward(self, queries)

    def __repr__(self) -> str:
        key, value = (outward(w, up=True, digits=3) for w in (self.largest_key, self.largest_value))
        shape = f"{len(self)} tokens, {self.attention}, ℝ^{self.inputs} → ℝ^{self.outputs}"
        return f"<Context: {shape}, |keys| ≤ {key}, |values| ≤ {value}>"


def tokens_in(xp: Arithmetic[S], context: Context) -> Tokens[S]:
    """The weights as numbers of this system."""
    return Tokens(*(constant_matrix(xp, rows) for rows in (context.keys, context.values)))


def read_attention(attention: object) -> tuple[str, Real | None]:
    """The name under which an attention is saved, and its σ as a term in t unless it is softmax."""
    text = str(attention).strip()
    if text.lower() == "softmax":
        return "softmax", None
    if text.lower() in FUNCTIONS:
        return text.lower(), parse(f"{text}(t)", Real)
    if isinstance(attention, Real) and len(attention.free) == 1:
        text = str(expect(Real, substitute(attention, {real(next(iter(attention.free))[0]): SCORE})))
    try:
        return text, parse(text, Real, ["t"])
    except InputError as error:
        choices = "softmax, relu, tanh, sigmoid, exp, gelu or a formula in t"
        raise InputError(f"the attention must be {choices}: {error}") from None


def _largest(rows: Rows) -> Fraction:
    p, q = 0, 1
    for row in rows:
        for n, d in map(Fraction.as_integer_ratio, row):  # far quicker than comparing fractions
            if abs(n) * q > p * d:
                p, q = abs(n), d
    return Fraction(p, q)


def _listed(given: object) -> list[object] | None:
    if hasattr(given, "dtype") and hasattr(given, "tolist"):  # an array or a tensor
        given = given.tolist()
    elif getattr(given, "is_Matrix", False) or hasattr(given, "rows"):  # a matrix of SymPy or mpmath
        given = getattr(given, "tolist", list)()
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping) else None


def read_rows(given: object, what: str, tick: Callable[[], None] = lambda: None) -> Rows:
    """Exact weights. `tick` is called for each row."""
    listed = _listed(given)
    if listed is None:
        raise InputError(f"{what} must be a list of rows, one for each token")
    if not listed:
        raise InputError(f"{what} is empty: a context needs at least one token")
    if len(listed) > MAX_TOKENS:
        raise InputError(f"there are {len(listed):,} {what}, past the limit of {MAX_TOKENS:,} tokens")
    rows: list[tuple[Fraction, ...]] = []
    for i, row in enumerate(listed):
        tick()
        entries = row if isinstance(row, list | tuple) else _listed(row)
        try:
            rows.append(tuple(map(_weight, [row] if entries is None else entries)))
        except InputError as error:
            raise InputError(f"{what}[{i}]: {error}") from None
        if not rows[i] or len(rows[i]) != len(rows[0]):
            first = f", but {what}[0] has {len(rows[0])}" if i else ""
            raise InputError(f"{what}[{i}] has {len(rows[i])} entries{first}")
    return tuple(rows)


def _weight(given: object) -> Fraction:
    if type(given) is Fraction:
        return given
    if isinstance(given, float) and math.isfinite(given):
        return Fraction(*given.as_integer_ratio())
    if isinstance(given, str | Decimal):
        return _written(str(given).strip().lower().replace("−", "-"))
    if isinstance(given, numbers.Rational) and not isinstance(given, bool):
        return Fraction(int(given.numerator), int(given.denominator))
    sign, mantissa, exponent, size = getattr(given, "_mpf_", (0, 0, 1, 0))  # mpmath; (0, 0, 1, 0) is no number
    if (mantissa or not exponent) and abs(exponent + size) <= 4 * MAX_EXPONENT:
        return int(-mantissa if sign else mantissa) * Fraction(2) ** int(exponent)
    if isinstance(given, numbers.Real) and not isinstance(given, bool) and hasattr(given, "as_integer_ratio"):
        if math.isfinite(given):
            return Fraction(*given.as_integer_ratio())
    elif getattr(given, "ndim", None) == 0 and hasattr(given, "item") and not isinstance(given, numbers.Number):
        return _weight(given.item())
    raise InputError(f"{given!r:.40} is not a finite number")


def _written(text: str) -> Fraction:
    if len(text) <= 10 * MAX_EXPONENT:
        if re.fullmatch(_DECIMAL, text):
            return decimal(text)
        if (parts := re.fullmatch(r"([+-]?[0-9]+) ?/ ?(0*[1-9][0-9]*)", text)) is not None:
            return Fraction(int(Decimal(parts[1])), int(Decimal(parts[2])))
        if (parts := _HEX.fullmatch(text)) is not None:
            scale = Fraction(2) ** (int(parts[4] or 0) - 4 * len(parts[3]))
            return int(parts[1] + parts[2] + parts[3], 16) * scale
    raise InputError(f"{text!r:.40} is not a finite number: write a decimal with a point, p/q or a hex float")
