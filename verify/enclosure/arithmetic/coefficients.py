"""Taylor coefficients of the smooth functions at a point, and bounds on |f⁽ⁿ⁾|/n! over an interval."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from math import factorial

from flint import arb, arb_series

from attnproof.verify.enclosure.arithmetic.intervals import Interval, softplus
from attnproof.verify.enclosure.arithmetic.rounding import INF, ONE, up


def _sigmoid(s: arb_series) -> arb_series:
    if s[0] > 0:
        return 1 / (1 + (-s).exp())
    rise = s.exp()
    return rise / (1 + rise)


def _integral(
    start: Callable[[arb], arb], slope: Callable[[arb_series], arb_series]
) -> Callable[[arb_series], arb_series]:
    return lambda s: slope(s).integral() + start(s[0])


_SERIES: dict[str, Callable[[arb_series], arb_series]] = {
    **{name: getattr(arb_series, name) for name in ("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "erf")},
    "sinh": lambda s: (s.exp() - (-s).exp()) / 2,
    "cosh": lambda s: (s.exp() + (-s).exp()) / 2,
    "tanh": lambda s: 2 * _sigmoid(2 * s) - 1,
    "sigmoid": _sigmoid,
    "softplus": _integral(softplus, _sigmoid),
    "gelu": lambda s: s * (-s / arb(2).sqrt()).erfc() / 2,
    "asinh": _integral(arb.asinh, lambda s: (1 + s * s).rsqrt()),
    "acosh": _integral(arb.acosh, lambda s: ((s - 1) * (s + 1)).rsqrt()),
    "atanh": _integral(arb.atanh, lambda s: 1 / ((1 - s) * (1 + s))),
}
SMOOTH = frozenset(_SERIES)


def taylor(name: str, at: arb, order: int) -> list[arb]:
    """f⁽ᵏ⁾(at)/k! for k ≤ order. They are NaN where f is not smooth."""
    try:
        series = _SERIES[name](arb_series([at, ONE], prec=order + 1))
    except (ValueError, ZeroDivisionError):
        return [arb.nan()] * (order + 1)
    if series.prec <= order:  # Arb would read the missing terms as 0
        return [arb.nan()] * (order + 1)
    listed = series.coeffs()[: order + 1]
    return listed + [arb(0)] * (order + 1 - len(listed))


def _tanh(m: arb, n: int) -> arb:
    """tanh z = Σ 1/(z − pole) over the poles iπ(k + ½), and Σ |x − pole|⁻² = tanh(x)/x ≤ 1."""
    return (m * m + arb.pi() ** 2 / 4).rsqrt() ** (n - 1)


def _erf(m: arb, n: int) -> arb:
    """By Cramér's bound |Hₖ(x)|·exp(−x²/2) ≤ 1.09·√(2ᵏk!), and 1.09·2/√π < 1.25."""
    return 1.25 * arb(2 ** (n - 1) * factorial(n - 1)).sqrt() * (-m * m / 2).exp() / factorial(n)


def _gelu(m: arb, n: int) -> arb:
    """gelu⁽ⁿ⁾ = Φ⁽ⁿ⁻¹⁾ − Φ⁽ⁿ⁺¹⁾ for n ≥ 2, with Φ(x) = (1 + erf(x/√2))/2, since Φ″ = −xΦ′."""
    root = arb(2).sqrt()
    return sum((_erf(m / root, k) * factorial(k) / root**k for k in (n - 1, n + 1)), arb(0)) / (2 * factorial(n))


_BOUNDS: dict[str, Callable[[Interval, int], arb]] = {
    "exp": lambda a, n: a.hi.exp() / factorial(n),
    "log": lambda a, n: 1 / (n * a.lo**n) if a.lo > 0 else INF,
    "sin": lambda _, n: ONE / factorial(n),
    "cos": lambda _, n: ONE / factorial(n),
    "sinh": lambda a, n: a.magnitude.cosh() / factorial(n),
    "cosh": lambda a, n: a.magnitude.cosh() / factorial(n),
    "atan": lambda a, n: (1 + a.mignitude * a.mignitude).rsqrt() ** n / n,
    "tanh": lambda a, n: _tanh(a.mignitude, n),
    "sigmoid": lambda a, n: _tanh(a.mignitude / 2, n) / 2 ** (n + 1),
    "softplus": lambda a, n: _tanh(a.mignitude / 2, n - 1) / (n * 2**n),
    "erf": lambda a, n: _erf(a.mignitude, n),
    "gelu": lambda a, n: _gelu(a.mignitude, n),
}


def derivative_bound(name: str, span: Interval, n: int) -> arb:
    """A bound on |f⁽ⁿ⁾|/n! over the interval, for n ≥ 2; infinite unless f is smooth there."""
    if name in _BOUNDS:
        return up(_BOUNDS[name](span, n))
    listed = taylor(name, span.ball, n)
    return up(abs(listed[n])) if all(c.is_finite() for c in listed) else INF


def binomials(exponent: arb, order: int) -> list[arb]:
    """The coefficients of (1 + h)^exponent."""
    return list(accumulate(range(order), lambda c, k: c * (exponent - k) / (k + 1), initial=ONE))


@cache
def factorials(exponents: tuple[int, ...]) -> int:
    """α! = ∏ αⱼ!."""
    return factorial(exponents[0]) * factorials(exponents[1:]) if exponents else 1
