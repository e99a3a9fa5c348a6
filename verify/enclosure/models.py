"""Taylor models: a polynomial in the box's coordinates u ∈ [−1, 1]^d, within `rest` of a function."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from flint import arb, arb_poly, arb_series

from attnproof.verify.enclosure import series
from attnproof.verify.enclosure.balls import INF, ONE, ZERO, down, up
from attnproof.verify.enclosure.intervals import Interval, around, hull
from attnproof.verify.enclosure.polynomials import Polynomial, Ring, combined, composed


class Model:
    """An infinite `rest`, or a coefficient that is not finite, says nothing."""

    __slots__ = ("_profile", "polynomial", "rest", "ring")

    def __init__(self, ring: Ring, polynomial: Polynomial, rest: arb = ZERO) -> None:
        self.ring, self.polynomial, self.rest = ring, polynomial, up(rest)
        self._profile: list[arb] | None = None

    @staticmethod
    def within(ring: Ring, span: Interval) -> Model:
        if not span.finite:
            return Model(ring, {}, INF)
        return Model(ring, {0: (span.lo + span.hi) / 2}, (span.hi - span.lo) / 2)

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
        return up(sum(self.profile, self.rest))

    @property
    def span(self) -> Interval:
        spread = sum(self.profile[1:], self.rest)
        return Interval(down(self.constant - spread), up(self.constant + spread))

    def _match(self, other: Model) -> None:
        if self.ring.units != other.ring.units or self.ring.order != other.ring.order:
            raise TypeError("models of different orders number their terms differently")

    def plus(self, other: Model, factor: arb = ONE) -> Model:
        self._match(other)
        polynomial = combined(self.polynomial, other.polynomial, factor)
        return Model(self.ring, polynomial, self.rest + other.rest * abs(factor))

    def affine(self, factor: arb, shift: arb = ZERO, error: arb = ZERO) -> Model:
        return Model(self.ring, {0: shift}, error).plus(self, factor)

    def times(self, other: Model) -> Model:
        self._match(other)
        a, b = self.profile, other.profile
        tails = list(accumulate(reversed(b)))  # tails[k] bounds the part of degree ≥ p − k
        dropped = sum(map(mul, a[1:], tails), ZERO)
        rest = dropped + self.rest * (tails[-1] + other.rest) + other.rest * sum(a, ZERO)
        return Model(self.ring, self.ring.product(self.polynomial, other.polynomial), rest)

    def power(self, n: int) -> Model:
        if n <= 1:
            return self if n else Model(self.ring, {0: ONE})
        half = self.power(n // 2)
        return half.times(half).times(self) if n % 2 else half.times(half)

    def over(self, divisor: Model, least: arb) -> Model:
        """a/b = q + (a − q·b)/b for any polynomial q, given that |b| ≥ least > 0."""
        ring, centre = self.ring, divisor.constant.mid()
        if not (least > 0 and abs(centre) > 0):
            return Model(ring, {}, INF)
        b = {**divisor.polynomial, 0: centre}
        if ring.limit <= 900:
            top, bottom = (arb_series([c.mid() for c in ring.dense(p)], prec=ring.limit) for p in (self.polynomial, b))
            guess = ring.sparse((top / bottom).coeffs())
            guess = {key: c for key, c in guess.items() if ring.exponents(key)[0] >= 0}
        else:
            geometric = list(accumulate([-1 / centre] * ring.order, mul, initial=1 / centre))
            guess = ring.product(self.polynomial, ring.composition(geometric, {k: c for k, c in b.items() if k}))
        q = Model(ring, {key: c.mid() for key, c in guess.items()})
        return Model(ring, q.polynomial, self.plus(q.times(divisor), -ONE).norm / least)

    def absolute(self, span: Interval) -> Model:
        """For |s| ≤ 1, |t| − s·t is convex and not negative, so it is greatest at an end of t's span."""
        slope = ((span.hi + span.lo) / (span.hi - span.lo)).mid()
        if not abs(slope) <= 1:
            slope = ONE if span.hi > 0 else -ONE
        gap = max(up(abs(t) - slope * t) for t in span) / 2
        return self.affine(slope, gap, gap)

    def function(self, name: str, span: Interval, worth: arb) -> Model:
        """f of a function whose values lie in `span`. It gives up if the remainder would exceed `worth`."""
        centre, n = self.constant.mid(), self.ring.order + 1
        span = hull(span, around(centre))
        lagrange = series.derivative_bound(name, span, n) * _reach(span, centre) ** n
        if not lagrange < worth:
            return Model(self.ring, {}, INF)
        return self._substituted(series.coefficients(name, centre, n - 1), lagrange)

    def real_power(self, exponent: arb, span: Interval, worth: arb) -> Model:
        """A constant power of a positive function whose values lie in `span`."""
        centre, n = self.constant.mid(), self.ring.order + 1
        span, binomials = hull(span, around(centre)), series.binomials(exponent, n)
        lagrange = abs(binomials[n]) * max(up(t ** (exponent - n)) for t in span) * _reach(span, centre) ** n
        if not (span.lo > 0 and lagrange < worth):
            return Model(self.ring, {}, INF)
        powers = accumulate([1 / centre] * (n - 1), mul, initial=centre**exponent)
        return self._substituted(list(map(mul, binomials, powers)), lagrange)

    def _substituted(self, taylor: Sequence[arb], lagrange: arb) -> Model:
        """Σ taylorₖ·(self − centre)ᵏ. It leaves out no more than the same sum in absolute values does."""
        ring, sizes = self.ring, [c.abs_upper() for c in taylor]
        majorant = [ZERO, *(up(norm) for norm in self.profile[1:])]
        whole = arb_poly(sizes)(sum(majorant, self.rest + self.constant.rad()))
        kept = composed(sizes, majorant, ring.order)(ONE)
        varying = {key: c for key, c in self.polynomial.items() if key}
        return Model(ring, ring.composition(taylor, varying), lagrange + (whole - kept))


def _reach(span: Interval, centre: arb) -> arb:
    return max(up(span.hi - centre), up(centre - span.lo))
