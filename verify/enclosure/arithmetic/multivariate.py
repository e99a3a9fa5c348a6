"""Polynomials in u ∈ [−1, 1]^d of total degree ≤ p, with ball coefficients.

A polynomial maps keys to coefficients. The key of u^α has the digits (|α|, α_d, …, α₂) in base p + 1, so
keys add when monomials multiply, and the degree is ≤ p exactly when the key is below `limit`. Read as
exponents of one variable, the keys turn a product into one of Arb's (Kronecker substitution).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import comb
from operator import mul
from typing import TypeAlias

from flint import arb, arb_mat, arb_poly

from attnproof.verify.enclosure.arithmetic.rounding import ONE, ZERO

Polynomial: TypeAlias = Mapping[int, arb]

MAX_ORDER = (2, 360, 26, 12, 7, 5, 4, 3, 3)  # by the number of variables: a few hundred coefficients at most


class Ring:
    def __init__(self, d: int, order: int) -> None:
        self.d, self.order = d, order
        self.top = (order + 1) ** max(d - 1, 0)
        self.limit = self.top * (order + 1)
        self.units = [self.top + (j and (order + 1) ** (j - 1)) for j in range(d)]
        self._exponents: dict[int, tuple[int, ...]] = {}

    def exponents(self, key: int) -> tuple[int, ...]:
        if key not in self._exponents:
            later = [key // (self.order + 1) ** j % (self.order + 1) for j in range(self.d - 1)]
            self._exponents[key] = (key // self.top - sum(later), *later)
        return self._exponents[key]

    def dense(self, a: Polynomial) -> list[arb]:
        return [a.get(key, ZERO) for key in range(max(a, default=0) + 1)]

    def sparse(self, coefficients: Sequence[arb]) -> Polynomial:
        return {key: c for key, c in enumerate(coefficients[: self.limit]) if not c.is_zero()}

    def product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        """a·b without its terms of degree above p."""
        if len(a) * len(b) > comb(2 * self.d, self.d) * self.limit * self.d:
            return self.sparse((arb_poly(self.dense(a)) * arb_poly(self.dense(b))).truncate(self.limit).coeffs())
        total: dict[int, arb] = {}
        shorter, longer = (a, sorted(b.items())) if len(a) < len(b) else (b, sorted(a.items()))
        for key, c in shorter.items():
            room = self.limit - key
            for other, e in longer:
                if other >= room:
                    break
                other += key
                total[other] = total[other] + c * e if other in total else c * e
        return total

    def composition(self, outer: Sequence[arb], inner: Polynomial) -> Polynomial:
        """Σ outerₖ·innerᵏ without its terms of degree above p."""
        if self.d == 1:
            return self.sparse(composed(outer, self.dense(inner), self.order).coeffs())
        total: Polynomial = {0: outer[0]}
        power: Polynomial = {0: ONE}
        for c in outer[1:]:
            power = self.product(power, inner)
            total = combined(total, power, c)
        return total

    def profile(self, a: Polynomial) -> list[arb]:
        """For each degree, the sum of the absolute coefficients: a bound on that part."""
        norms, top = [ZERO] * (self.order + 1), self.top
        for key, c in a.items():
            norms[key // top] += c.abs_upper()
        return norms

    def chebyshev(self, a: Polynomial) -> Polynomial:
        """The coefficients in the basis ∏ T_αⱼ(uⱼ), whose members all lie in [−1, 1]."""
        if self.d == 1 and len(a) > 8:
            dense = self.dense(a)
            return self.sparse((_conversion(len(dense)) * arb_mat(len(dense), 1, dense)).entries())
        for j, unit in enumerate(self.units):
            converted: dict[int, arb] = {}
            for key, c in a.items():
                for share in _shares(self.exponents(key)[j]):
                    converted[key] = converted[key] + c * share if key in converted else c * share
                    key -= 2 * unit
            a = converted
        return a

    def monomials(self, columns: Mapping[int, Sequence[arb]], first: list[arb]) -> dict[int, list[arb]]:
        """For each α in the variables j of `columns`, the row firstᵢ·∏ⱼ columns[j]ᵢ^αⱼ."""
        rows = {0: first}
        for j, column in columns.items():
            for key, row in list(rows.items()):
                for raised in range(key + self.units[j], self.limit, self.units[j]):
                    row = rows[raised] = list(map(mul, row, column))
        return rows


@lru_cache(maxsize=64)
def ring_of(d: int, order: int) -> Ring:
    return Ring(d, order)


@cache
def _shares(n: int) -> list[arb]:
    """uⁿ = Σₖ shareₖ·T_{n−2k}(u). Each share is exact at any precision."""
    return [arb((comb(n, k), (2 * k < n) - n)) for k in range(n // 2 + 1)]


@lru_cache(maxsize=32)
def _conversion(size: int) -> arb_mat:
    rows = range(size)
    return arb_mat([[_shares(n)[(n - k) // 2] if n >= k and (n - k) % 2 == 0 else ZERO for n in rows] for k in rows])


def combined(a: Polynomial, b: Polynomial, factor: arb) -> Polynomial:
    """a + factor·b."""
    return {**a, **{key: a[key] + c * factor if key in a else c * factor for key, c in b.items()}}


def composed(outer: Sequence[arb], inner: Sequence[arb], order: int) -> arb_poly:
    """outer ∘ inner up to this degree, in one variable."""
    h = arb_poly(list(inner))
    if h.degree() == 1 and inner[0].is_zero():
        return arb_poly(list(map(mul, outer[: order + 1], accumulate([inner[1]] * order, mul, initial=ONE))))
    if h.degree() <= 2:
        return arb_poly(list(outer))(h).truncate(order + 1)
    total = arb_poly([])
    for c in reversed(outer):
        total = (total * h).truncate(order + 1) + c
    return total
