"""Contradictions among the signs of polynomials, as Coq tactics that need only linear arithmetic.

This is a search for a Positivstellensatz certificate, in a tree of cases. Equations eliminate variables. Then
products of the known signs, and squares, are added until the system has no solution even with each monomial
taken for a variable of its own.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, combinations_with_replacement, count, islice
from operator import mul
from typing import Literal, TypeAlias

import z3
from flint import fmpq, fmpq_mpoly

Relation: TypeAlias = Literal["Zero", "Positive", "Nonnegative", "Nonzero", "Any"]
Monomial: TypeAlias = tuple[int, ...]

_SMT = {"Zero": "(= {} 0.0)", "Positive": "(> {} 0.0)", "Nonnegative": "(>= {} 0.0)", "Nonzero": "(not (= {} 0.0))"}
_MOST_PRODUCTS, _MOST_SYSTEMS, _RESOURCES = 2500, 400, 3_000_000


@dataclass(frozen=True, eq=False)
class Sign:
    """What is known of a polynomial. It has a `proof`, is a product of `factors`, or is linear `from_` others."""

    polynomial: fmpq_mpoly
    relation: Relation
    proof: str = ""
    factors: tuple[Sign, ...] = ()
    from_: tuple[Sign, ...] = ()

    @cached_property
    def terms(self) -> dict[Monomial, fmpq]:
        return {tuple(map(int, m)): c for m, c in zip(self.polynomial.monoms(), self.polynomial.coeffs(), strict=True)}


def linearised(polynomial: fmpq_mpoly, names: dict[Monomial, str]) -> str:
    """In SMT-LIB, with a variable for each monomial."""
    summands = []
    for exponents, c in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        size = f"(/ {abs(c.p)}.0 {c.q}.0)"
        size = f"(- {size})" if c < 0 else size
        monomial = tuple(map(int, exponents))
        summands.append(f"(* {size} {names.setdefault(monomial, f'm{len(names)}')})" if any(monomial) else size)
    return f"(+ 0.0 0.0 {' '.join(summands)})"


class Linear:
    """Z3 on linear problems."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._run("(set-option :produce-unsat-cores true)")

    def _run(self, commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), commands)).strip()

    def unsat_core(self, declarations: str, formulas: Sequence[str]) -> list[int] | None:
        switched = "".join(f"(declare-const s{k} Bool)(assert (=> s{k} {f}))" for k, f in enumerate(formulas))
        script = f"(push)(set-option :rlimit {_RESOURCES}){declarations}{switched}"
        switches = " ".join(f"s{k}" for k in range(len(formulas)))
        try:
            if self._run(f"{script}(check-sat-assuming ({switches}))") != "unsat":
                return None
            return sorted(int(name[1:]) for name in self._run("(get-unsat-core)").strip("()").split())
        except z3.Z3Exception:  # the resources ran out
            return None
        finally:
            self._run("(set-option :rlimit 0)(pop)")

    def conflict(self, signs: Sequence[Sign]) -> list[Sign] | None:
        """Some of the signs that contradict each other linearly."""
        names: dict[Monomial, str] = {}
        formulas = [_SMT[sign.relation].format(linearised(sign.polynomial, names)) for sign in signs]
        core = self.unsat_core("".join(f"(declare-const {name} Real)" for name in names.values()), formulas)
        return None if core is None else [signs[k] for k in core]


def written(polynomial: fmpq_mpoly) -> str:
    names = polynomial.context().names()
    summands = []
    for exponents, c in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        powers = [name for name, k in zip(names, exponents, strict=True) for _ in range(int(k))]
        summands.append(" * ".join([*([f"({c})"] if c != 1 or not powers else []), *powers]))
    return f"({' + '.join(summands) or '0'})"


def _product(*factors: Sign) -> Sign:
    if len(factors) == 1:
        return factors[0]
    relations = {factor.relation for factor in factors}
    rest = relations - {"Positive"}
    relation: Relation = (
        "Zero" if "Zero" in rest else "Positive" if not rest else min(rest) if len(rest) == 1 else "Any"
    )
    return Sign(reduce(mul, (factor.polynomial for factor in factors)), relation, factors=factors)


def _any(polynomial: fmpq_mpoly) -> Sign:
    return Sign(polynomial, "Any", f"(any {written(polynomial)})")


def _coefficients(polynomial: fmpq_mpoly, x: int) -> list[fmpq_mpoly]:
    """As a polynomial in the x-th variable, from the constant term up."""
    parts: list[dict[Monomial, fmpq]] = [{} for _ in range(max(int(polynomial.degrees()[x]), 0) + 1)]
    for m, c in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        parts[int(m[x])][tuple(0 if k == x else int(e) for k, e in enumerate(m))] = c
    return [polynomial.context().from_dict(part) for part in parts]


def _useful(signs: list[Sign]) -> list[Sign]:
    """Without those that have a monomial which no other can cancel."""
    while True:
        sides: dict[Monomial, list[int]] = defaultdict(lambda: [0, 0, 0])
        for sign in signs:
            for m, c in sign.terms.items():
                sides[m][2 if sign.relation in ("Zero", "Nonzero") else int(c > 0)] += 1
        stuck = {m for m, (low, high, both) in sides.items() if any(m) and (low > 0) + (high > 0) + both < 2}
        if not stuck:
            return signs
        signs = [sign for sign in signs if stuck.isdisjoint(sign.terms)]


def _distinct(signs: Sequence[Sign]) -> list[Sign]:
    """One of each sign up to a positive factor, and none that is plainly true."""
    kept: dict[tuple[str, str], Sign] = {}
    for sign in signs:
        p = sign.polynomial
        if p.is_constant():
            value = p.leading_coefficient() if not p.is_zero() else fmpq(0)
            if {"Zero": value == 0, "Positive": value > 0, "Nonnegative": value >= 0}.get(sign.relation, value != 0):
                continue
        scaled = p if p.is_zero() else p / abs(p.leading_coefficient())
        kept.setdefault((str(scaled), sign.relation), sign)
    return [sign for (p, relation), sign in kept.items() if relation != "Nonnegative" or (p, "Positive") not in kept]


class _GivenUp(Exception):
    """The search has used up its allowance."""


class Search:
    """One search. `needed` picks from a contradictory system the signs that matter, or returns them all."""

    def __init__(self, linear: Linear, needed: Callable[[list[Sign]], list[Sign]]) -> None:
        self._linear, self._needed = linear, needed
        self._serial = count()
        self._systems = 0

    def refutation(self, signs: Sequence[Sign]) -> str | None:
        """Tactics that prove False."""
        for depth in (0, 2, 4, 7):
            self._systems = 0
            try:
                if (found := self._refuted(list(signs), depth)) is not None:
                    return found
            except _GivenUp:
                continue
        return None

    def _closed(self, signs: list[Sign]) -> str | None:
        self._systems += 1
        if self._systems > _MOST_SYSTEMS:
            raise _GivenUp
        signs = _useful(signs)
        if not signs or (conflict := self._linear.conflict(signs)) is None:
            return None
        lines: list[str] = []
        names: dict[Sign, str] = {}

        def proof(sign: Sign) -> str:
            if sign.factors:
                return reduce(lambda s, t: f"(times {s} {t})", map(proof, sign.factors))
            if sign.from_ and sign not in names:
                reasons = " ".join(map(proof, sign.from_))
                names[sign] = f"d{len(names)}"
                statement = f"is {sign.relation} {written(sign.polynomial)}"
                lines.append(f"assert ({names[sign]} : {statement}) by (generalize {reasons}; linear).")
            return sign.proof or names[sign]

        last = f"generalize {' '.join(map(proof, conflict))}; linear."
        return " ".join([*lines, last])

    def _refuted(self, signs: list[Sign], depth: int, prune: bool = True) -> str | None:
        """A sign that a split has just settled is never `needed`, so there is no pruning then."""
        signs = _distinct(signs)
        if (found := self._closed(signs)) is not None:
            return found
        pivots = list(self._pivots(signs))
        for equation, x, factor in pivots:
            if factor.is_constant():
                return self._refuted(self._eliminated(signs, equation, x, None), depth)
        if (found := self._closed(self._products(signs, 2))) is not None:
            return found
        if prune and len(fewer := self._needed(signs)) < len(signs):
            return self._refuted(fewer, depth)
        if (depth or not pivots) and (found := self._closed(self._products(signs, 3))) is not None:
            return found
        for equation, x, factor in pivots[: 1 + (depth > 2)]:
            if (known := self._strict(signs, factor)) is None:
                found = self._split(signs, factor, depth)
            else:
                found = self._refuted(self._eliminated(signs, equation, x, known), depth)
            if found is not None:
                return found
        if depth > 0 and (found := self._closed(self._products(signs, 4))) is not None:
            return found
        for polynomial in islice(self._undecided(signs), 2 if depth else 0):
            if (found := self._split(signs, polynomial, depth - 1)) is not None:
                return found
        for fewer in islice(self._projections(signs), 2 if depth else 0):
            if (found := self._refuted(fewer, depth - 1)) is not None:
                return found
        return None

    def _split(self, signs: list[Sign], p: fmpq_mpoly, depth: int) -> str | None:
        name, branches = f"c{next(self._serial)}", []
        for case in (Sign(p, "Positive", name), Sign(p, "Zero", name), Sign(-p, "Positive", name)):
            others = [
                s for s in signs if case.relation == "Zero" or s.relation != "Nonzero" or not _multiple(s.polynomial, p)
            ]
            if case.relation == "Zero" and any(s.relation == "Zero" and _multiple(s.polynomial, p) for s in signs):
                return None
            if (branch := self._refuted([case, *others], depth, prune=False)) is None:
                return None
            branches.append(f"{{ {branch} }}")
        return f"destruct (trichotomy {written(p)}) as [{name} | [{name} | {name}]]. {' '.join(branches)}"

    @staticmethod
    def _strict(signs: list[Sign], p: fmpq_mpoly) -> Sign | None:
        """A positive multiple of p or of −p."""
        return next((s for s in signs if s.relation == "Positive" and _multiple(s.polynomial, p)), None)

    @staticmethod
    def _pivots(signs: list[Sign]) -> Iterator[tuple[Sign, int, fmpq_mpoly]]:
        """Equations a·x + b = 0 with their x and a, the simplest a first, and then the latest x."""
        found = [
            (sign, x, _coefficients(sign.polynomial, x)[1])
            for sign in signs
            if sign.relation == "Zero"
            for x, degree in enumerate(sign.polynomial.degrees())
            if degree == 1
        ]
        decided = [s.polynomial for s in signs if s.relation in ("Positive", "Nonzero")]

        def cost(pivot: tuple[Sign, int, fmpq_mpoly]) -> tuple[bool, bool, int]:
            return not pivot[2].is_constant(), not any(_multiple(p, pivot[2]) for p in decided), -pivot[1]

        return iter(sorted(found, key=cost))

    @staticmethod
    def _eliminated(signs: list[Sign], equation: Sign, x: int, positive: Sign | None) -> list[Sign]:
        """Pseudo-division of the other signs by the equation, whose factor at x is constant or like `positive`."""
        factor, result = _coefficients(equation.polynomial, x)[1], []
        for sign in signs:
            if sign is not equation and (degree := int(sign.polynomial.degrees()[x])) > 0:
                scaled = sign if positive is None else _product(sign, *[positive] * degree)
                rest, quotient = scaled.polynomial, factor.context().from_dict({})
                while (k := int(rest.degrees()[x])) > 0:
                    part = _coefficients(rest, x)[k] / factor * factor.context().gen(x) ** (k - 1)
                    rest, quotient = rest - part * equation.polynomial, quotient + part
                result.append(Sign(rest, sign.relation, from_=(scaled, _product(equation, _any(quotient)))))
            elif sign is not equation:
                result.append(sign)
        return result

    @staticmethod
    def _squares(signs: list[Sign]) -> list[Sign]:
        """Those of even monomials, of repeated factors, and those that complete a square."""
        context = signs[0].polynomial.context()
        roots: list[fmpq_mpoly] = []
        for sign in signs:
            p = sign.polynomial
            halves = [tuple(k // 2 for k in m) for m in sign.terms if max(m) > 1]
            monomials = [context.from_dict({m: 1}) for m in dict.fromkeys(halves)]
            roots += [*monomials, *(f for f, k in p.factor()[1] if k > 1)]
            roots += [root for u, v in combinations(monomials[:5], 2) for root in (u - v, u + v)]
            while quadratic := [x for x, k in enumerate(p.degrees()) if k == 2]:
                roots += [p.derivative(x) for x in quadratic] if p is sign.polynomial else []
                x = min(quadratic, key=lambda x: _coefficients(p, x)[2].total_degree())
                c, b, a = _coefficients(p, x)
                roots.append(p.derivative(x))
                if not a.is_constant():
                    break
                p = c - b * b / (4 * a)
        return _distinct([Sign(root * root, "Nonnegative", f"(square {written(root)})") for root in roots])

    def _products(self, signs: list[Sign], most: int) -> list[Sign]:
        """Products of so many signs, and each equation times the monomials that make it meet them."""
        if not signs:
            return []
        ordered = [sign for sign in signs if sign.relation in ("Positive", "Nonnegative")]
        squares = self._squares(signs)
        highest = max(int(sign.polynomial.total_degree()) for sign in signs) + most - 1

        def choices() -> Iterator[tuple[Sign, ...]]:
            for k in range(1, most + 1):
                yield from combinations_with_replacement(ordered, k)
                yield from ((s, *rest) for s in squares for rest in combinations_with_replacement(ordered, k - 1))

        low = (
            c for c in islice(choices(), 20 * _MOST_PRODUCTS) if sum(s.polynomial.total_degree() for s in c) <= highest
        )
        found = [_product(*choice) for choice in islice(low, _MOST_PRODUCTS)]
        nonzero = [sign for sign in signs if sign.relation == "Nonzero"]
        units = [sign for sign in signs if sign.relation in ("Positive", "Nonzero")]
        found += [*nonzero, *(_product(s, t) for s in nonzero for t in units if most > 2)]
        equations = [sign for sign in signs if sign.relation == "Zero"]
        found += equations
        context, seen, start = signs[0].polynomial.context(), set[tuple[Sign, Monomial]](), 0
        for _ in range(most):
            targets, start = dict.fromkeys(m for sign in found[start:] for m in sign.terms), len(found)
            for equation in equations:
                for m in equation.terms:
                    for target in targets if any(m) else ():
                        by = tuple(a - b for a, b in zip(target, m, strict=True))
                        if min(by) >= 0 and any(by) and (equation, by) not in seen and len(seen) < _MOST_PRODUCTS:
                            seen.add((equation, by))
                            found.append(_product(equation, _any(context.from_dict({by: 1}))))
        return found

    def _undecided(self, signs: list[Sign]) -> Iterator[fmpq_mpoly]:
        """Polynomials whose sign would help: those said to be nonzero, then factors, then variables in products."""
        candidates = [f for s in signs if s.relation == "Nonzero" for f in [s.polynomial]]
        candidates += [f for s in signs if len(factors := s.polynomial.factor()[1]) > 1 for f, _ in factors]
        mixed = [m for sign in signs for m in sign.terms if sum(m) > 1]
        variables = signs[0].polynomial.context().gens() if signs else ()
        ranked = sorted(enumerate(variables), key=lambda pair: -sum(m[pair[0]] > 0 for m in mixed))
        candidates += [x for k, x in ranked if any(m[k] for m in mixed)]
        decided = [sign.polynomial for sign in signs if sign.relation in ("Positive", "Zero")]
        for p in candidates:
            if not any(_multiple(q, p) for q in decided):
                decided.append(p)
                yield p

    def _projections(self, signs: list[Sign]) -> Iterator[list[Sign]]:
        """Fourier–Motzkin elimination of a variable that is linear throughout, with factors of known sign."""
        for x in reversed(range(signs[0].polynomial.context().nvars() if signs else 0)):
            having = [sign for sign in signs if sign.polynomial.degrees()[x] > 0]
            if not having or any(s.polynomial.degrees()[x] > 1 or s.relation in ("Zero", "Nonzero") for s in having):
                continue
            bounds: dict[bool, list[tuple[Sign, Sign]]] = {True: [], False: []}
            for sign in having:
                a = _coefficients(sign.polynomial, x)[1]
                one = Sign(a / a, "Positive", "(Rlt_0_1 : is Positive 1)")
                if (size := one if a.is_constant() else self._strict(signs, a)) is not None:
                    bounds[(a / size.polynomial).leading_coefficient() > 0].append((sign, size))
            if len(bounds[True]) + len(bounds[False]) == len(having):
                pairs = [(_product(s, b), _product(t, a)) for s, a in bounds[True] for t, b in bounds[False]]
                yield [*(sign for sign in signs if sign not in having), *(_cancelled(s, t, x) for s, t in pairs)]


def _cancelled(s: Sign, t: Sign, x: int) -> Sign:
    a, b = (abs(_coefficients(sign.polynomial, x)[1].leading_coefficient()) for sign in (s, t))
    relation: Relation = "Positive" if "Positive" in (s.relation, t.relation) else "Nonnegative"
    return Sign(s.polynomial * b + t.polynomial * a, relation, from_=(s, t))


def _multiple(p: fmpq_mpoly, q: fmpq_mpoly) -> bool:
    return not p.is_zero() and not q.is_zero() and p * q.leading_coefficient() == q * p.leading_coefficient()
