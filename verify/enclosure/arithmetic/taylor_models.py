"""Taylor models: a polynomial in the box's coordinates u ∈ [−1, 1]^d, within `remainder` of a function."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from flint import arb, arb_poly

from attnproof.verify.enclosure.arithmetic import coefficients
from attnproof.verify.enclosure.arithmetic.intervals import Interval, around, hull
from attnproof.verify.enclosure.arithmetic.multivariate import Polynomial, Ring, combined, composed
from attnproof.verify.enclosure.arithmetic.rounding import INF, ONE, ZERO, down, up


class TaylorModel:
    """An infinite `remainder`, or a coefficient that is not finite, says nothing."""

    __slots__ = ("_profile", "polynomial", "remainder", "ring")

    def __init__(self, ring: Ring, polynomial: Polynomial, remainder: arb = ZERO) -> None:
        self.ring, self.polynomial, self.remainder = ring, polynomial, up(remainder)
        self._profile: list[arb] | None = None

    @staticmethod
    def within(ring: Ring, span: Interval) -> TaylorModel:
        if not span.finite:
            return TaylorModel(ring, {}, INF)
        return TaylorModel(ring, {0: (span.lo + span.hi) / 2}, (span.hi - span.lo) / 2)

    @property
    def profile(self) -> list[arb]:
        if self._profile is None:
            self._profile = self.ring.profile(self.polynomial)
        return self._profile

    @property
    def constant(self) -> arb:
        return self.polynomial.get(0, ZERO)

    @property
    def norm(self) -> arb:
        return up(sum(self.profile, self.remainder))

    @property
    def span(self) -> Interval:
        spread = sum(self.profile[1:], self.remainder)
        return Interval(down(self.constant - spread), up(self.constant + spread))

    def _match(self, other: TaylorModel) -> None:
        if self.ring.units != other.ring.units or self.ring.order != other.ring.order:
            raise TypeError("models of different orders number their terms differently")

    def plus(self, other: TaylorModel, factor: arb = ONE) -> TaylorModel:
        self._match(other)
        polynomial = combined(self.polynomial, other.polynomial, factor)
        return TaylorModel(self.ring, polynomial, self.remainder + other.remainder * abs(factor))

    def affine(self, factor: arb, shift: arb = ZERO, error: arb = ZERO) -> TaylorModel:
        return TaylorModel(self.ring, {0: shift}, error).plus(self, factor)

    def swept(self, allowance: arb) -> TaylorModel:
        """The model with its least terms moved to the remainder, which grows by about `allowance` at most."""
        least = allowance / max(len(self.polynomial), 1)
        kept = {key: c for key, c in self.polynomial.items() if not abs(c) < least}
        swept = (abs(c) for key, c in self.polynomial.items() if key not in kept)
        return TaylorModel(self.ring, kept, sum(swept, self.remainder))

    def times(self, other: TaylorModel) -> TaylorModel:
        self._match(other)
        a, b = self.profile, other.profile
        tails = list(accumulate(reversed(b)))  # tails[k] bounds the part of degree ≥ p − k
        dropped = sum(map(mul, a[1:], tails), ZERO)
        remainder = dropped + self.remainder * (tails[-1] + other.remainder) + other.remainder * sum(a, ZERO)
        return TaylorModel(self.ring, self.ring.product(self.polynomial, other.polynomial), remainder)

    def power(self, n: int) -> TaylorModel:
        if n <= 1:
            return self if n else TaylorModel(self.ring, {0: ONE})
        half = self.power(n // 2)
        return half.times(half).times(self) if n % 2 else half.times(half)

    def over(self, divisor: TaylorModel, least: arb) -> TaylorModel:
        """a/b = q + (a − q·b)/b for any polynomial q, given that |b| ≥ least > 0."""
        ring, centre = self.ring, divisor.constant.mid()
        if not (least > 0 and abs(centre) > 0):
            return TaylorModel(ring, {}, INF)
        q = TaylorModel(ring, ring.quotient(self.polynomial, {**divisor.polynomial, 0: centre}))
        return TaylorModel(ring, q.polynomial, self.plus(q.times(divisor), -ONE).norm / least)

    def absolute(self, span: Interval) -> TaylorModel:
        """For |s| ≤ 1, |t| − s·t is convex and not negative, so it is greatest at an end of t's span."""
        slope = ((span.hi + span.lo) / (span.hi - span.lo)).mid()
        if not abs(slope) <= 1:
            slope = ONE if span.hi > 0 else -ONE
        gap = max(up(abs(t) - slope * t) for t in span) / 2
        return self.affine(slope, gap, gap)

    def function(self, name: str, span: Interval, worth: arb) -> TaylorModel:
        """f of a function whose values lie in `span`. It gives up if the remainder would exceed `worth`."""
        centre, n = self.constant.mid(), self.ring.order + 1
        span = hull(span, around(centre))
        lagrange = coefficients.derivative_bound(name, span, n) * _reach(span, centre) ** n
        if not lagrange < worth:
            return TaylorModel(self.ring, {}, INF)
        return self._substituted(coefficients.taylor(name, centre, n - 1), lagrange)

    def real_power(self, exponent: arb, span: Interval, worth: arb) -> TaylorModel:
        """A constant power of a positive function whose values lie in `span`."""
        centre, n = self.constant.mid(), self.ring.order + 1
        span, binomials = hull(span, around(centre)), coefficients.binomials(exponent, n)
        lagrange = abs(binomials[n]) * max(up(t ** (exponent - n)) for t in span) * _reach(span, centre) ** n
        if not (span.lo > 0 and lagrange < worth):
            return TaylorModel(self.ring, {}, INF)
        powers = accumulate([1 / centre] * (n - 1), mul, initial=centre**exponent)
        return self._substituted(list(map(mul, binomials, powers)), lagrange)

    def _substituted(self, series: Sequence[arb], lagrange: arb) -> TaylorModel:
        """Σ seriesₖ·(self − centre)ᵏ. It leaves out no more than the same sum in absolute values does."""
        ring, sizes = self.ring, [c.abs_upper() for c in series]
        majorant = [ZERO, *(up(norm) for norm in self.profile[1:])]
        whole = arb_poly(sizes)(sum(majorant, self.remainder + self.constant.rad()))
        kept = composed(sizes, majorant, ring.order)(ONE)
        varying = {key: c for key, c in self.polynomial.items() if key}
        return TaylorModel(ring, ring.composition(series, varying), lagrange + (whole - kept))


def _reach(span: Interval, centre: arb) -> arb:
    return max(up(span.hi - centre), up(centre - span.lo))
