"""Terms as Laurent polynomials with rational coefficients, for identities that hold in every field.

Whatever is not a sum, a product, a quotient or a whole power is an unknown. A quotient a/b is a·(1/b), where 1/b is
one more unknown, unless b is a product of powers of terms that are known to be nonzero.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from attnproof.spec.language.terms import Term, make, number, subterms

Monomial: TypeAlias = frozenset[tuple[Term, int]]  # unknowns with their nonzero exponents
Polynomial: TypeAlias = dict[Monomial, Fraction]  # with no zero coefficient
ONE: Monomial = frozenset()
_UNIT = Fraction(1)
_LARGEST_POWER, _MOST_PRODUCTS, _MOST_BITS = 64, 40_000, 1 << 20


class TooLarge(ArithmeticError):
    """The expansion would have too many terms, or too large a coefficient."""


def is_arithmetic(term: Term) -> bool:
    if term.op == "pow":
        exponent = term.args[1]
        return exponent.op == "num" and exponent.sort == "int" and abs(exponent.value) <= _LARGEST_POWER
    return term.op in ("num", "add", "sub", "neg", "mul", "div")


def polynomial(root: Term, nonzero: Collection[Term] = ()) -> Polynomial:
    """The term multiplied out. The `nonzero` terms are not looked into."""
    return dict(_multiplied_out(root, frozenset(nonzero)))  # a copy, so that no caller can change what is remembered


@lru_cache(maxsize=1 << 12)
def _multiplied_out(root: Term, nonzero: frozenset[Term]) -> Polynomial:
    def is_opened(term: Term) -> bool:
        return is_arithmetic(term) and term not in nonzero

    done: dict[Term, Polynomial] = {}
    for term in subterms(root, enter=is_opened):
        done[term] = _combined(term, [done[arg] for arg in term.args], nonzero) if is_opened(term) else unknown(term)
    return done[root]


def _combined(term: Term, parts: list[Polynomial], nonzero: Collection[Term]) -> Polynomial:
    match term.op:
        case "num":
            return constant(term.value)
        case "add":
            return added(parts[0], parts[1])
        case "sub":
            return added(parts[0], scaled(parts[1], -1))
        case "neg":
            return scaled(parts[0], -1)
        case "mul":
            return multiplied(parts[0], parts[1])
        case "div":
            return multiplied(parts[0], _inverse(term.args[1], parts[1], nonzero))
    exponent = int(term.args[1].value)
    base = parts[0] if exponent >= 0 else _inverse(term.args[0], parts[0], nonzero)
    result, products = constant(1), 0
    for _ in range(abs(exponent)):
        products += len(result) * len(base)
        if products > 2 * _MOST_PRODUCTS:
            raise TooLarge
        result = multiplied(result, base)
    return result


def _inverse(term: Term, value: Polynomial, nonzero: Collection[Term]) -> Polynomial:
    if len(value) == 1:
        ((monomial, coefficient),) = value.items()
        if all(factor in nonzero for factor, _ in monomial):
            return {reciprocal(monomial): 1 / coefficient}
    return unknown(make("div", (number(1), term)))


def constant(value: Fraction | int) -> Polynomial:
    return {ONE: Fraction(value)} if value else {}


def unknown(term: Term, power: int = 1) -> Polynomial:
    return {frozenset({(term, power)}): _UNIT}


def rational_of(p: Polynomial) -> Fraction | None:
    """Its value, if it is a constant."""
    return p.get(ONE, Fraction(0)) if p.keys() <= {ONE} else None


def scaled(p: Polynomial, factor: Fraction | int) -> Polynomial:
    return {monomial: c * factor for monomial, c in p.items()} if factor else {}


def added(p: Polynomial, q: Polynomial) -> Polynomial:
    return collected([*p.items(), *q.items()])


def multiplied(p: Polynomial, q: Polynomial) -> Polynomial:
    if len(p) * len(q) > _MOST_PRODUCTS or bits(p) + bits(q) > _MOST_BITS:
        raise TooLarge
    return collected((times(m, n), c * d) for m, c in p.items() for n, d in q.items())


def bits(p: Polynomial) -> int:
    """The length of its longest coefficient."""
    return max((c.numerator.bit_length() + c.denominator.bit_length() for c in p.values()), default=0)


def times(m: Monomial, n: Monomial) -> Monomial:
    if not m or not n:
        return m or n
    powers = dict(m)
    for factor, power in n:
        powers[factor] = powers.get(factor, 0) + power
    return frozenset((factor, power) for factor, power in powers.items() if power)


def reciprocal(monomial: Monomial) -> Monomial:
    return frozenset((factor, -power) for factor, power in monomial)


def lowest_powers(p: Polynomial) -> Monomial:
    """The greatest common divisor of its monomials."""
    powers = [dict(monomial) for monomial in p]
    least = {t: min(of.get(t, 0) for of in powers) for t in {t for of in powers for t in of}}
    return frozenset((t, k) for t, k in least.items() if k)


def coefficients(p: Polynomial, part: Term) -> dict[int, Polynomial]:
    """The coefficient of each power of one of its unknowns."""
    found: dict[int, Polynomial] = {}
    for monomial, c in p.items():
        k = dict(monomial).get(part, 0)
        found.setdefault(k, {})[monomial - {(part, k)}] = c
    return found


def collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    result: Polynomial = {}
    for monomial, coefficient in terms:
        result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return {monomial: c for monomial, c in result.items() if c}
