"""Exact algebra: a term as a Laurent polynomial, with rational coefficients, in the parts that are not one.

The normal form equals the term wherever the term is defined. It shows that some terms vanish, such as
sin(π) or √2² − 2, and that two conditions speak of one quantity. It shows that a term is nonzero only if
the form is a rational. Whatever would grow too large is left as an opaque part.
"""

from __future__ import annotations

import math
import weakref
import zlib
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import product
from typing import TypeAlias

from flint import fmpz

from attnproof.spec.language.arrays.entries import balanced
from attnproof.spec.language.terms import Real, Term, apply, expect, number, pi, subterms

Monomial: TypeAlias = frozenset[tuple[Term, int]]
Form: TypeAlias = Mapping[Monomial, Fraction]

_UNIT: Monomial = frozenset()
_MAX_PRODUCTS, _MAX_BITS = 400, 100_000
_HALF = Fraction(1, 2)
_ODD = ("sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh", "erf", "cbrt")
_VALUES: dict[tuple[str, Fraction | int], Real] = {
    **{(name, 0): number(0) for name in (*_ODD, "gelu")},
    **{(name, 0): number(1) for name in ("exp", "cosh")},
    **{(name, 1): number(0) for name in ("log", "acosh")},
    ("asin", 1): pi / 2,
    ("asin", _HALF): pi / 6,
    ("atan", 1): pi / 4,
    ("sigmoid", 0): number(_HALF),
    ("softplus", 0): apply("log", 2),
}
_SINES = {Fraction(0): 0, Fraction(1, 6): 1, Fraction(1, 4): 2, Fraction(1, 3): 3, _HALF: 4}  # (2·sin πq)²
_INVERSES = {"exp": "log", "log": "exp", "sin": "asin", "cos": "acos", "tan": "atan", "sinh": "asinh"}
_INVERSES |= {"asinh": "sinh", "tanh": "atanh", "atanh": "tanh", "cosh": "acosh"}


def rational_of(form: Form) -> Fraction | None:
    return form.get(_UNIT, Fraction(0)) if form.keys() <= {_UNIT} else None


_RANKS: dict[int, int] = {}


def _rank(root: Term) -> int:
    """A key for sorting that is the same in every run."""
    for term in subterms(root, enter=lambda t: id(t) not in _RANKS):
        if id(term) not in _RANKS:
            label = f"{term.op} {term.name if term.op == 'var' else hash(term.value) if term.op == 'num' else ''}"
            _RANKS[id(term)] = zlib.crc32(label.encode() + bytes(str([_RANKS[id(a)] for a in term.args]), "ascii"))
            weakref.finalize(term, _RANKS.pop, id(term), None).atexit = False
    return _RANKS[id(root)]


def _order(monomial: Monomial) -> list[tuple[int, int, int]]:
    return sorted((_rank(atom), id(atom), n) for atom, n in monomial)


def term_of(form: Form) -> Real:
    """A term with this form; equal forms give the same term."""
    summands = []
    for monomial in sorted(form, key=_order):
        atoms = sorted(monomial, key=lambda pair: (_rank(pair[0]), id(pair[0])))
        factors = [expect(Real, atom) if n == 1 else expect(Real, atom) ** n for atom, n in atoms]
        p, q = form[monomial].as_integer_ratio()
        if not factors:
            summands.append(number(form[monomial]))
            continue
        top = balanced(
            partial(apply, "mul"),
            factors if p == 1 else [-factors[0], *factors[1:]] if p == -1 else [number(p), *factors],
        )
        summands.append(top if q == 1 else top / q)
    return balanced(partial(apply, "add"), summands or [number(0)])


def _atom(term: Term, n: int = 1) -> Form:
    return {frozenset({(term, n)}): Fraction(1)}


def _scaled(form: Form, q: Fraction | int) -> Form:
    return {monomial: c * q for monomial, c in form.items()} if q else {}


def _sum(a: Form, b: Form) -> Form:
    return {m: c for m in {**a, **b} if (c := a.get(m, Fraction(0)) + b.get(m, 0))}


def _bits(form: Form) -> int:
    return max((c.numerator.bit_length() + c.denominator.bit_length() for c in form.values()), default=0)


def _root(q: Fraction, n: int) -> Fraction | None:
    if q < 0 or n > 64:
        return None
    root = Fraction(int(fmpz(q.numerator).root(n)), int(fmpz(q.denominator).root(n)))
    return root if root**n == q else None


class Algebra:
    """Normal forms, where each key of `equal` is known to equal its value."""

    def __init__(self, *equal: Mapping[Term, Real]) -> None:
        self._equal = equal
        self.forms: dict[Term, Form] = {}

    def form(self, term: Term) -> Form:
        if term not in self.forms:
            other = next((known[term] for known in self._equal if term in known), None)
            if other is not None:
                self.forms[term] = self.form(other)
            elif term.op == "num":
                self.forms[term] = _scaled({_UNIT: Fraction(1)}, term.value)
            elif not term.args or term.op == "ite":
                self.forms[term] = _atom(term)
            else:
                self.forms[term] = self._apply(term.op, *map(self.form, term.args))
        return self.forms[term]

    def _apply(self, op: str, *args: Form) -> Form:
        a, b = args[0], args[-1]
        result: Form | None
        if op in ("add", "sub"):
            result = _sum(a, b if op == "add" else _scaled(b, -1))
            result = result if _bits(result) <= _MAX_BITS else None
        elif op == "neg":
            result = _scaled(a, -1)
        elif op == "mul":
            result = self._product(a, b)
        elif op == "div":
            result = self._quotient(a, b)
        elif op in ("pow", "sqrt"):
            exponent = _HALF if op == "sqrt" else rational_of(b)
            result = {_UNIT: Fraction(1)} if rational_of(a) == 1 else None
            result = result if exponent is None else self._power(a, exponent)
        else:
            result = self._special(op, a) if len(args) == 1 else None
        return _atom(apply(op, *map(term_of, args))) if result is None else result

    def _product(self, a: Form, b: Form) -> Form | None:
        if len(a) * len(b) > _MAX_PRODUCTS or _bits(a) + _bits(b) > _MAX_BITS:
            return None
        total: dict[Monomial, Fraction] = {}
        for (m, c), (k, d) in product(a.items(), b.items()):
            powers = dict(m)
            for atom, n in k:
                powers[atom] = powers.get(atom, 0) + n
            reduced = self._reduced(powers)
            if reduced is None:
                return None
            for monomial, e in reduced.items():
                total[monomial] = total.get(monomial, 0) + c * d * e
        return {monomial: c for monomial, c in total.items() if c}

    def _reduced(self, powers: dict[Term, int]) -> Form | None:
        """A monomial after √u² = u, ∛u³ = u and exp(u)·exp(v) = exp(u + v)."""
        exponentials = [atom for atom, n in powers.items() if atom.op == "exp" and n]
        factor: Form | None = None
        if sum(powers[atom] ** 2 for atom in exponentials) > 1 or any(powers[e] < 0 for e in exponentials):
            exponent: Form = {}
            for atom in exponentials:
                exponent = _sum(exponent, _scaled(self.form(atom.args[0]), powers.pop(atom)))
            factor = self._apply("exp", exponent)
        else:
            for atom, n in powers.items():
                degree = {"sqrt": 2, "cbrt": 3}.get(atom.op)
                if degree and (n >= degree or (n < 0 and atom.args[0].op == "num")):
                    powers[atom] = n % degree
                    factor = self._apply("pow", self.form(atom.args[0]), _scaled({_UNIT: Fraction(1)}, n // degree))
                    break
        rest = {frozenset((atom, n) for atom, n in powers.items() if n): Fraction(1)}
        return rest if factor is None else self._product(rest, factor)

    def _quotient(self, a: Form, b: Form) -> Form | None:
        if not b:
            return None
        monomial, c = next(iter(b.items()))
        if len(b) == 1:
            return self._product(a, {frozenset((atom, -n) for atom, n in monomial): 1 / c})
        if monomial in a and a == _scaled(b, a[monomial] / c):
            return {_UNIT: a[monomial] / c}
        return self._product(a, _atom(term_of(b), -1))

    def _power(self, a: Form, q: Fraction) -> Form | None:
        base, one = rational_of(a), {_UNIT: Fraction(1)}
        if q == 0 or base == 1:
            return one
        if base == 0:
            return {} if q > 0 else None
        if abs(q) * (_bits(a) + 1) > _MAX_BITS:
            return None
        if q.denominator != 1:
            if base is not None and (root := _root(base, q.denominator)) is not None:
                return {_UNIT: root**q.numerator}
            if q.denominator != 2:
                return None
            return self._power(self._square_root(a, base), Fraction(q.numerator))
        if q < 0:
            inverse = self._quotient(one, a)
            return None if inverse is None else self._power(inverse, -q)
        if q == 1:
            return a
        half = self._power(a, Fraction(q // 2))
        square = None if half is None else self._product(half, half)
        return self._product(square, a) if square is not None and q % 2 else square

    def _square_root(self, a: Form, base: Fraction | None) -> Form:
        if base is None or base < 0:
            return _atom(apply("sqrt", term_of(a)))
        inside, outside = base.numerator * base.denominator, Fraction(1, base.denominator)
        for p in (2, 3, 5, 7, 11, 13):
            while inside % (p * p) == 0:
                inside, outside = inside // (p * p), outside * p
        return _scaled(_atom(apply("sqrt", inside)), outside)

    def _special(self, op: str, a: Form) -> Form | None:
        """Known values, inverse functions and symmetries."""
        q = rational_of(a)
        if q is not None and (op, q) in _VALUES:
            return self.form(_VALUES[op, q])
        if op == "acos":
            return _sum(self.form(pi / 2), _scaled(self._apply("asin", a), -1)) if q is not None else None
        if q is not None and op == "cbrt" and (root := _root(q, 3)) is not None:
            return {_UNIT: root}
        if q is not None and q < 0 and op in _ODD:
            return _scaled(self._apply(op, _scaled(a, -1)), -1)
        if q is not None and q > 0 and op == "log":
            return self._logarithm(q)
        if op in ("sin", "cos", "tan") and (turns := rational_of(self._quotient(a, _atom(pi)) or a)) is not None:
            return self._circular(op, turns) if q is None or q == 0 else None
        if len(a) == 1:
            ((monomial, c),) = a.items()
            atom, n = next(iter(monomial), (pi, 0))
            if len(monomial) == 1 and n == 1 and atom.op == _INVERSES.get(op):
                inner = self.form(atom.args[0])
                return inner if c == 1 else self._power(inner, c) if op == "exp" else None
        return None

    def _logarithm(self, q: Fraction) -> Form:
        """log q with the small primes taken out, so that log 6 − log 2 − log 3 vanishes."""
        total: Form = {}
        for n, sign in ((q.numerator, 1), (q.denominator, -1)):
            for p in (2, 3, 5, 7, 11, 13):
                count = 0
                while n % p == 0 and count < 1000:
                    n, count = n // p, count + 1
                total = _sum(total, _scaled(_atom(apply("log", p)), sign * count))
            total = _sum(total, _scaled(_atom(apply("log", n)), sign * (n > 1)))
        return total

    def _circular(self, op: str, turns: Fraction) -> Form | None:
        if op == "tan":
            sine, cosine = self._circular("sin", turns), self._circular("cos", turns)
            return None if sine is None or cosine is None else self._quotient(sine, cosine)
        turns += _HALF if op == "cos" else 0
        sign, part = 1 - 2 * (math.floor(turns) % 2), min(turns % 1, 1 - turns % 1)
        if part not in _SINES:
            return _scaled(_atom(apply("sin", number(part) * pi)), sign)
        return _scaled(self.form(apply("sqrt", _SINES[part])), Fraction(sign, 2))


@cache
def _plain() -> Algebra:
    """One shared memory of forms, so that nested terms do not cost the square of their depth."""
    return Algebra()


@lru_cache(maxsize=1 << 15)
def _canonical(holder: tuple[int, Term]) -> tuple[Real, int]:
    if len(_plain().forms) > 50_000:
        _plain.cache_clear()
    form = _plain().form(holder[1])
    leading = form[max(form, key=_order)] if form else Fraction(1)
    return term_of(_scaled(form, 1 / leading)), 1 if leading > 0 else -1


def canonical(term: Term) -> tuple[Real, int]:
    """(g, ±1) such that the term is a positive multiple of ±g. Multiples of one form share g."""
    return _canonical((id(term), term))


@lru_cache(maxsize=1 << 15)
def affine(term: Term) -> tuple[Real, Fraction, Fraction]:
    """(g, a, b) such that the term is a·g + b, with a ≠ 0. Terms that differ only by such a and b share g."""
    form = dict(_plain().form(term))
    constant = form.pop(_UNIT, Fraction(0))
    leading = form[max(form, key=_order)] if form else Fraction(1)
    return term_of(_scaled(form, 1 / leading)), leading, constant


def linear_form(term: Term) -> tuple[dict[Term, Fraction], Fraction] | None:
    """The slope in each variable and the constant, if the term is such a sum."""
    form, slopes = _plain().form(term), {}
    for monomial in form.keys() - {_UNIT}:
        (x, n), *others = monomial
        if others or n != 1 or x.op != "var":
            return None
        slopes[x] = form[monomial]
    return dict(sorted(slopes.items(), key=lambda pair: pair[0].name)), form.get(_UNIT, Fraction(0))


def _in_powers_of(x: Term, form: Form) -> list[Form]:
    """The coefficients of 1, x and x²; all are 0 if the form is not such a polynomial."""
    parts: list[dict[Monomial, Fraction]] = [{}, {}, {}]
    for monomial, c in form.items():
        powers = dict(monomial)
        degree = powers.pop(x, 0)
        if not 0 <= degree <= 2 or any(x.free <= atom.free for atom in powers):
            return [{}, {}, {}]
        parts[degree][frozenset(powers.items())] = c
    return list(parts)


@lru_cache(maxsize=1 << 14)
def plain_linear_root(term: Term, x: Term) -> tuple[Real, int] | None:
    return linear_root(term, x, {})


def linear_root(term: Term, x: Term, equal: Mapping[Term, Real]) -> tuple[Real, int] | None:
    """(r, ±1) such that the term is a positive multiple of ±(x − r), if there are such."""
    c0, c1, c2 = _in_powers_of(x, Algebra(equal).form(term))
    slope = rational_of(c1)
    return (term_of(_scaled(c0, -1 / slope)), 1 if slope > 0 else -1) if slope and not c2 else None


def solutions(term: Term, x: Term, *equal: Mapping[Term, Real]) -> list[Real]:
    """Proposals for the x at which the term vanishes, if it is linear or quadratic in x."""
    parts = _in_powers_of(x, Algebra(*equal).form(term))
    c0, c1, c2 = map(term_of, parts)
    roots = [-c0 / c1] if parts[1] else []
    if parts[2]:
        roots = [(-c1 + sign * apply("sqrt", c1**2 - 4 * c2 * c0)) / (2 * c2) for sign in (1, -1)]
    return [term_of(Algebra().form(root)) for root in roots]
