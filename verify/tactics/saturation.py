"""Gathering the instances that Z3 needs: of quantified premises, of folds, and of the laws of functions."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations

from attnproof.spec.language.binders import fresh
from attnproof.spec.language.operators import UNFOLDINGS
from attnproof.spec.language.terms import (
    FOLDS,
    Int,
    Prop,
    Real,
    Sort,
    Term,
    as_sort,
    expect,
    fits,
    make,
    number,
    subterms,
)
from attnproof.spec.language.variables import as_vector, dimension
from attnproof.spec.language.vectors import as_term
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.tactics.derived import law

_MOST_PREMISES = 400
_MOST_CANDIDATES = 8
_ADDITIVE = ("add", "sub", "neg")


def _quantifiers(p: Term, asserted: bool) -> Iterator[tuple[Prop, bool]]:
    """The outermost quantified parts of p, and whether each is there to be instantiated rather than named."""
    if p.op in ("forall", "exists"):
        yield expect(Prop, p), (p.op == "forall") == asserted
    elif p.op in ("and", "or", "not", "implies"):
        for position, part in enumerate(p.args):
            yield from _quantifiers(part, asserted != (p.op == "not" or (p.op == "implies" and position == 0)))


class Saturation:
    """A goal, and a growing list of premises from which Z3 may be able to derive it."""

    def __init__(self, goal: Prop, premises: Sequence[Theorem]) -> None:
        self.goal = goal = goal.bare
        self.premises: dict[Prop, Theorem] = {p.conclusion: p for p in premises}
        self._named: dict[Prop, Term] = {}
        self._open: list[tuple[Prop, bool]] = []
        self._done: set[tuple[int, int]] = set()
        for p, asserted in [(goal, False), *((p, True) for p in self.premises)]:
            self._open.extend(_quantifiers(p, asserted))

    def close(self, budgets: tuple[int, ...], deadline: float | None, first: int | None = None) -> Theorem:
        """Ask Z3, with all the premises or the `first` so many."""
        premises = list(self.premises.values())[:first]
        theorem = kernel.decide(self.goal, *premises, budgets=budgets, deadline=deadline)
        for quantified, name in reversed(self._named.items()):
            theorem = kernel.eliminate(quantified, name, theorem)
        return theorem

    def unfold(self) -> None:
        """Open each fold whose length is a small numeral or has the form k + 1."""
        for fold in self.terms(*FOLDS):
            n = fold.args[1]
            if n.op == "add" and n.args[1] is number(1):
                self._add(kernel.conjuncts(kernel.unfold(fold.op, fold.args[0], expect(Int, n.args[0])))[1])
            elif n.op == "num" and n.value <= 16:
                self._add(kernel.conjuncts(kernel.unfold(fold.op, fold.args[0], expect(Int, n)))[0])
                for k in range(int(n.value)):
                    self._add(kernel.conjuncts(kernel.unfold(fold.op, fold.args[0], expect(Int, number(k))))[1])

    def instantiate(self) -> None:
        """Name a witness for each existential premise, and instantiate each universal one at what is about."""
        for _ in range(3):
            for quantified, universal in self._open:  # the list grows as bodies are opened
                if not universal and quantified not in self._named:
                    name = self._named[quantified] = fresh(
                        "i" if quantified.data == "int" else "x", as_sort(quantified.data)
                    )
                    self._add_instance(kernel.assume(kernel.choice(quantified, name)), quantified.op == "exists")
            candidates = self._candidates()
            for quantified, universal in list(self._open):
                fitting = [c for c in candidates if _suits(c, quantified)] if universal else []
                if universal and not fitting and quantified.data in ("int", "real"):
                    fitting = [number(0)]
                for value in fitting[:_MOST_CANDIDATES]:
                    if (id(quantified), id(value)) not in self._done and len(self.premises) < _MOST_PREMISES:
                        self._done.add((id(quantified), id(value)))
                        self._add_instance(kernel.instantiate(quantified, value), quantified.op == "forall")

    def add_laws(self) -> None:
        """The ranges of the functions that occur, and the order of the exponentials."""
        for term in self.terms("log"):
            self._add(law("exp of log", expect(Real, term.args[0])))
        exponents = [expect(Real, term.args[0]) for term in self.terms("exp")]
        for t in exponents:
            self._add(law("exp positive", t))
        if len(exponents) <= 5:
            for s, t in permutations(exponents, 2):
                self._add(law("exp increasing", s, t))
        for term in self.terms("sin", "cos"):
            self._add(law("Pythagoras", expect(Real, term.args[0])))
        for term in self.terms("tanh", "erf", "pi"):
            self._add(law(f"range of {term.op}", *(expect(Real, arg) for arg in term.args)))

    def add_exp_algebra(self) -> None:
        """exp of each sum, difference and negation as a product, and each exp compared with exp(0)."""
        for t in [expect(Real, term.args[0]) for term in self.terms("exp")][:6]:
            self._split(t)
            for theorem in (law("exp of 0"), law("exp increasing", t, 0), law("exp above its tangent", t)):
                self._add(theorem)
        self.add_laws()

    def relate_exponentials(self) -> None:
        """Laws that tie the goal's few exponentials, logarithms and tanh's to one another."""
        own = Saturation(self.goal, [])
        exponents = [expect(Real, term.args[0]) for term in own.terms("exp")]
        for term in own.terms("tanh")[:3]:
            self._add(law("tanh by exp", t := expect(Real, term.args[0])))
            exponents.append(2 * t)
        if not (exponents or own.terms("log")) or len(exponents) > 3:
            return
        for s, t in combinations_with_replacement(exponents, 2):
            self._add(law("exp of a sum", s, t))
        for t in exponents:
            for theorem in (law("exp positive", t), law("exp of a sum", t, -t), law("exp above its tangent", -t)):
                self._add(theorem)
        self._add(law("exp of 0"))
        if own.terms("log") and self.goal.op in ("eq", "le", "lt"):  # take exp of both sides
            u, v = (expect(Real, side) for side in self.goal.args)
            self._add(law("exp increasing", u, v))
            self._add(law("exp increasing", v, u))
            for part in subterms(u, v, enter=lambda term: term.op in _ADDITIVE):
                self._split(expect(Real, part))

    def _split(self, t: Real) -> None:
        if t.op in _ADDITIVE:
            parts = [expect(Real, arg) for arg in t.args]
            self._add(law("exp of a sum", *(parts if t.op == "add" else [t, parts[-1]])))

    def _add(self, theorem: Theorem) -> None:
        self.premises.setdefault(theorem.conclusion, theorem)

    def add_lemma(self, theorem: Theorem) -> None:
        if theorem.conclusion not in self.premises:
            self._open.extend(_quantifiers(theorem.conclusion, True))
        self._add(theorem)

    def _add_instance(self, implication: Theorem, body_follows: bool) -> None:
        self._add(implication)
        self._open.extend(_quantifiers(implication.conclusion.args[body_follows], body_follows))

    def terms(self, *ops: str) -> list[Real]:
        found = list(subterms(self.goal, *self.premises, enter=is_first_order))
        meanings = [UNFOLDINGS[t.op](expect(Real, t.args[0])) for t in found if t.op in UNFOLDINGS]
        return [t for t in subterms(*found, *meanings, enter=is_first_order) if t.op in ops and isinstance(t, Real)]

    def _candidates(self) -> list[Term]:
        """Arguments of unknown functions, named witnesses, and the variables that are about."""
        visible = subterms(self.goal, *self.premises, enter=is_first_order)
        arguments = [t.args[1] for t in visible if t.op == "app"]
        recent = [p for p in reversed(self.premises) if not any(_quantifiers(p, True))]
        free = dict.fromkeys(v for p in (self.goal, *recent) for v in sorted(p.free, key=_in_order_made))
        wanted = (v for v in free if v[1] == "real" or (v in self.goal.free and v[1] != "int"))
        variables = [make("var", (), variable) for variable in wanted]
        expanded = [as_term(as_vector(v, dimension("d"))).bare if v.sort == ("int", "real") else v for v in variables]
        return list(dict.fromkeys([*self._named.values(), *arguments, *expanded]))


def _in_order_made(variable: tuple[str, Sort]) -> tuple[str, int, str]:
    name, _, serial = variable[0].partition("#")
    return name, int(serial) if serial.isdecimal() else -1, str(variable[1])


def _suits(value: Term, quantified: Prop) -> bool:
    return fits(value.sort, as_sort(quantified.data)) and (value.sort == "int") == (quantified.data == "int")
