"""The loop that brings a term to normal form: a polynomial in unknowns, each of which its own rule leaves alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from attnproof.spec.language.indices import as_int
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import Int, Prop, Real, Term, below, expect, number
from attnproof.verify.algebra.polynomials import Monomial, Polynomial, TooLarge, is_arithmetic, polynomial
from attnproof.verify.algebra.term_order import factors, monomials, split, unknowns, written
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.derived import Calculation, flipped, rewritten, sides
from attnproof.verify.prover.driver import Effort, Prover
from attnproof.verify.prover.uses import Use
from attnproof.verify.tactics.normal_form.views import viewed

Procedure = Callable[["Rewriter", Calculation], Calculation]  # it goes on from an unknown to its normal form
_MOST_TERMS = 600
_TOO_LARGE = 500_000  # the work that is lost before a polynomial turns out too large
_CONNECTIVES = frozenset({"and", "or", "not", "implies", "iff", "lt", "le", "eq"})


@dataclass(frozen=True, eq=False)
class Rewriter:
    """With `peels`, a sum over n + 1 or m + n terms is split, so that sums of related lengths can be compared.

    A fold whose length is a multiple of one of the `strides` is taken in blocks.
    """

    prover: Prover
    procedure: Procedure
    peels: bool = False
    strides: tuple[Int, ...] = ()

    def of(self, term: Term) -> Calculation:
        """From the term to its normal form. The result is shared: do not extend it."""
        if not term.args:
            return Calculation(term)
        home = self._at_home(term)
        memory, name = home.prover.context.memory, self._name_of(term)
        if name not in memory:
            self.prover.allowance.spend_on(400, term)
            memory[name] = Calculation(term)  # a rule that comes back to its own term leaves it alone
            try:
                found = memory[name] = home._normal(term)
            except (Unproved, TooLarge) as failure:
                self.prover.allowance.spend(0, _TOO_LARGE * isinstance(failure, TooLarge))
                return Calculation(term)
            except BaseException:
                del memory[name]
                raise
            home.settle(found.end)
            self.prover.allowance.spend_on(0, found.end)
        found_before = memory[name]
        assert isinstance(found_before, Calculation)
        return found_before

    def settle(self, term: Term) -> None:
        """Take a term to be in normal form."""
        memory = self._at_home(term).prover.context.memory
        memory.setdefault(self._name_of(term), Calculation(term))

    def finish(self, calculation: Calculation) -> Calculation:
        return calculation.by(self.of(calculation.end))

    def arguments(self, calculation: Calculation) -> Calculation:
        scalars = (arg for arg in calculation.end.args if not isinstance(arg.sort, tuple))
        is_indexed = calculation.end.op in (*FOLDS, "app", "definition")
        return calculation.inside(*map(self.of_index if is_indexed else self.of, scalars))

    def of_index(self, term: Term) -> Calculation:
        """An integer stays as it is if its normal form is not visibly one, as n(n − 1)/2 is not."""
        normal = self.of(term)
        if term.sort != "int" or normal.end.sort == "int":
            return normal
        is_whole = all(is_integer_monomial(*part) for part in polynomial(normal.end).items())
        return Calculation(term).by(normal).to(as_int(normal.end)) if is_whole else Calculation(term)

    def theorem(self, premise: Theorem) -> Theorem:
        return self.of(premise.conclusion).forward(premise)

    def under(self, i: Int, n: Term, *conditions: Prop) -> Rewriter:
        """For the entry at a new index i below n."""
        return replace(self, prover=self.prover.about(i, below(i, as_int(n)), *conditions))

    def shown(self, p: Prop) -> Theorem | None:
        """A side condition, if it comes easily."""
        return self.prover.at_most(Effort.SIDE).attempt(p)

    def applies(self, calculation: Calculation, general: Theorem, backwards: bool = False) -> bool:
        """Go on by the equation that ends this theorem, if its premises come easily."""
        while general.conclusion.op == "implies":
            if (premise := self.shown(sides(general.conclusion)[0])) is None:
                return False
            general = kernel.modus_ponens(general, premise)
        equation = flipped(general) if backwards else general
        calculation.to_equal_arguments(equation.conclusion.args[0]).by(equation)
        return True

    def shown_of(self, calculation: Calculation, statement: Callable[[Real], Prop]) -> Theorem | None:
        """A side condition on the end of a calculation, which may be easier to see at its start."""
        start, end = statement(expect(Real, calculation.start)), statement(calculation.value)
        if start is not end and (found := self.shown(start)) is not None:
            found = rewritten(found, end, calculation.theorem)
            self.note(found)
            return found
        return self.shown(end)

    def note(self, side_condition: Theorem) -> None:
        """It is not kept if it supposes something about an index of which it does not speak."""
        home = self.prover.at_most(Effort.SIDE).home(side_condition.conclusion)
        if home.context is self.prover.home(side_condition.conclusion, *side_condition.hypotheses).context:
            home.context.memory[side_condition.conclusion, home.effort, home.tactics] = side_condition

    def nonzero(self, p: Polynomial) -> list[Theorem]:
        """t ≠ 0 for the unknowns t that the polynomial divides by, as far as that comes easily."""
        divisors = (expect(Real, t.args[1]) for t in unknowns(p) if t.op == "div" and is_unknown(t.args[1]))
        return [found for t in divisors if (found := self.shown(is_nonzero(t))) is not None]

    def by_a_declared_rewrite(self, calculation: Calculation, as_typed: bool = False) -> bool:
        """Take one step by a theorem whose left side is the end, if its premises come easily.

        Unless the term is `as_typed`, its arguments are in normal form, and may be viewed as a pattern needs.
        """
        term, library = calculation.end, self.prover.library
        for lemma, rule in library.about(Use.REWRITE, term):
            left = rule.conclusion.args[0]
            if library.keeps_names and rule.is_a_closed_form and library.knows_by_name(term):
                continue
            seen = viewed(left, term, as_typed)
            values = None if seen is None else rule.values_for(left, seen)
            equation = None if values is None else self.prover.at_most(Effort.SIDE).by_rule(lemma, rule, values)
            if equation is not None:
                calculation.to_equal_arguments(equation.conclusion.args[0]).by(equation)
                return True
        return False

    def _name_of(self, term: Term) -> tuple[object, ...]:
        return "normal", id(term), self.peels, *self.strides

    def _at_home(self, term: Term) -> Rewriter:
        prover = self.prover.home(term)
        return self if prover is self.prover else replace(self, prover=prover)

    def _normal(self, term: Term) -> Calculation:
        calculation = Calculation(term)
        if term.op in _CONNECTIVES:
            return self.arguments(calculation)
        if is_unknown(term):
            return self.procedure(self, calculation)
        parts = [self.of(t) for t in unknowns(polynomial(term))]
        calculation.to(written(polynomial(term))).inside(*parts)
        return self.collected(calculation)

    def collected(self, calculation: Calculation) -> Calculation:
        """Multiply out a polynomial whose unknowns are in normal form, cancel, and lower the powers that allow it."""
        p = polynomial(calculation.end)
        if len(p) > _MOST_TERMS:
            return calculation
        meeting = {t: None for m in p for t, _ in m if any(s.op == "div" and s.args[1] is t for s, _ in m)}
        nonzero = [found for t in meeting if (found := self.shown(is_nonzero(expect(Real, t)))) is not None]
        if nonzero:
            calculation.to(written(polynomial(calculation.end, divisors_of(nonzero))), *nonzero)
            p = polynomial(calculation.end)
        for t in dict.fromkeys(t for monomial, _ in monomials(p) for t, k in factors(monomial) if k >= 2):
            if self.by_a_declared_rewrite(square := Calculation(t**2)):
                calculation.to(_in_squares(p, t)).inside(square)
                return self.finish(calculation)
        return calculation.to(written(p))


def is_unknown(term: Term) -> bool:
    if term.op == "div":
        return term.args[0] is number(1) and not _is_constant(term.args[1])
    return not is_arithmetic(term)


def by_factors(term: Term, variable: Term) -> dict[Monomial, Real]:
    """The constant before each product of the factors that depend on the variable."""
    groups: dict[Monomial, Polynomial] = {}
    for monomial, c in monomials(polynomial(term)):
        constant, varying = split(monomial, variable)
        groups.setdefault(varying, {})[constant] = c
    return {varying: written(constant) for varying, constant in groups.items()}


def is_integer_monomial(monomial: Monomial, coefficient: Fraction) -> bool:
    return coefficient.denominator == 1 and all(t.sort == "int" and 0 < k <= 8 for t, k in monomial)


def _is_constant(term: Term) -> bool:
    return not term.free and list(polynomial(term)) == [frozenset()]


def is_nonzero(t: Real) -> Prop:
    return ~kernel.agree(t, number(0))


def divisors_of(nonzero: list[Theorem]) -> set[Term]:
    return {theorem.conclusion.args[0].args[0] for theorem in nonzero}


def _in_squares(p: Polynomial, t: Real) -> Real:
    """The polynomial, with each tᵏ written as a power of t², times t if k is odd."""
    by_power: dict[int, dict[frozenset[tuple[Term, int]], Fraction]] = {}
    for monomial, coefficient in p.items():
        k = dict(monomial).get(t, 0)
        rest = frozenset((s, j if s is not t else 1) for s, j in monomial if s is not t or k % 2)
        by_power.setdefault(k // 2, {})[rest] = coefficient
    return sum((written(rest) * (t**2) ** k for k, rest in sorted(by_power.items())), number(0))
