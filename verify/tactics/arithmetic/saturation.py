"""Gathering the instances of quantified premises that Z3 needs, since it is shown no quantifier."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from attnproof.spec.language.binders import fresh, opened
from attnproof.spec.language.combinatorics import counting_word
from attnproof.spec.language.descriptions import is_described
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.operators import UNFOLDINGS
from attnproof.spec.language.sorts import FOLDS, VECTOR, as_sort, fits
from attnproof.spec.language.terms import Prop, Real, T, Term, expect, make, number, subterms
from attnproof.spec.language.variables import as_vector, dimension
from attnproof.spec.language.vectors import as_term
from attnproof.verify.algebra.polynomials import polynomial
from attnproof.verify.algebra.term_order import key, written
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import OverBudget, Theorem, Unproved
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.prover.derived import at, flatten, head_and_arguments, size
from attnproof.verify.prover.driver import Prover
from attnproof.verify.tactics.normal_form.rewriter import Rewriter

_MOST_PREMISES = 250
_COST = 20  # of an instance, or of a look for candidates, for each subterm, in the units of the allowance
Slot = tuple[Term, int]  # a variable, and one of its indices by position


@lru_cache(maxsize=1 << 12)
def _quantifiers(p: Term, asserted: bool) -> tuple[tuple[Prop, bool], ...]:
    """The outermost quantified parts of p, and whether each is there to be instantiated rather than named."""
    if p.op in ("forall", "exists"):
        return ((expect(Prop, p), (p.op == "forall") == asserted),)
    if p.op in ("and", "or", "not", "implies"):
        flips = (p.op == "not" or (p.op == "implies" and position == 0) for position in range(len(p.args)))
        parts = (_quantifiers(part, asserted != flip) for part, flip in zip(p.args, flips, strict=True))
        return tuple(dict.fromkeys(q for found in parts for q in found))
    within = (expect(Prop, t) for t in subterms(p, enter=is_first_order) if t.op in ("forall", "exists"))
    return tuple((q, universal) for q in within for universal in (True, False))


def _indexed(roots: Iterable[Term]) -> Iterator[tuple[Slot, Term]]:
    for term in subterms(*roots):
        if term.op == "app" and term.args[1].sort == "int" and not term.args[1].loose:
            head, arguments = head_and_arguments(term)
            yield (head if head.op == "var" else number(0), len(arguments)), arguments[-1]
        elif term.op == "iterate" and not term.args[2].loose:
            yield (number(0), 0), term.args[2]  # the number of steps is an index too
        elif term.op == "definition" and is_described(term):  # and so is a length of a matrix whose rank is taken
            yield from (((term.args[0], k), n) for k, n in enumerate(term.args) if n.sort == "int" and not n.loose)


@lru_cache(maxsize=1 << 12)
def _indices_in(p: Prop) -> tuple[tuple[Slot, Term], ...]:
    """Those outside its quantifiers."""
    return tuple(_indexed(t for t in subterms(p, enter=_is_connective) if _is_atom(t)))


@lru_cache(maxsize=1 << 12)
def _triggers(_: int, quantified: Term) -> list[tuple[Slot, Real]]:
    """Where the bound index i occurs as i + c, with c."""
    i, body = opened(quantified)
    offsets = ((slot, written(polynomial(as_int(index) - as_int(i)))) for slot, index in _indexed([body]))
    return list({(slot[0], slot[1], id(c)): (slot, c) for slot, c in offsets if not i.free <= c.free}.values())


class Saturation:
    """A goal, and a growing list of premises from which Z3 may be able to derive it.

    With a `rewriter`, each premise is brought to normal form; `stated` keeps the forms in which they came.
    """

    most_candidates = 8  # for one premise in one round

    def __init__(self, prover: Prover, goal: Prop, premises: Sequence[Theorem], rewriter: Rewriter | None = None):
        self.prover, self.goal, self.rewriter = prover, goal, rewriter
        self.premises: dict[Prop, Theorem] = {}
        self.stated: dict[Term, None] = {}
        self.was_hard = False
        self._named: dict[Prop, Term] = {}
        self._open = dict.fromkeys(_quantifiers(goal, False))
        self._sought = set(self._open)
        self._done: dict[Term, set[Term]] = {}  # the values at which each premise has been instantiated
        self._asked: set[frozenset[Prop]] = set()
        self._visible: dict[Term, None] = {}  # the terms that Z3 sees
        self._look_at(goal)
        self.add(*premises)

    def add(self, *theorems: Theorem) -> None:
        for theorem in flatten(theorems):
            if theorem.conclusion not in self.stated and len(self.premises) < _MOST_PREMISES:
                self.stated[theorem.conclusion] = None
                self._open.update(dict.fromkeys(_quantifiers(theorem.conclusion, True)))
                self._keep(theorem)

    def _keep(self, theorem: Theorem) -> None:
        normal = theorem if self.rewriter is None else self.rewriter.theorem(theorem)
        self.premises.setdefault(normal.conclusion, normal)
        self._look_at(normal.conclusion)

    def _look_at(self, root: Term) -> None:
        for term in list(subterms(root, enter=lambda t: t not in self._visible and is_first_order(t))):
            if term.op in UNFOLDINGS and term not in self._visible:
                self._look_at(UNFOLDINGS[term.op](expect(Real, term.args[0])))
            self._visible[term] = None

    def attempt(self, budgets: tuple[int, ...] = BUDGETS[:2], extra: Iterable[Theorem] = ()) -> Theorem | None:
        """Ask Z3, unless it has been asked just this. `extra` premises count for this attempt alone."""
        rewritten = extra if self.rewriter is None else map(self.rewriter.theorem, extra)
        premises = self.premises | {theorem.conclusion: theorem for theorem in rewritten}
        if frozenset(premises) in self._asked:
            return None
        self._asked.add(frozenset(premises))
        try:
            return self.finished(self.prover.decide(self.goal, *premises.values(), budgets=budgets))
        except OverBudget:
            self.was_hard = True
        except Unproved:
            self.was_hard = False
        return None

    def finished(self, theorem: Theorem) -> Theorem:
        """The same theorem, free of the witnesses that were named on the way."""
        for quantified, name in reversed(self._named.items()):
            if kernel.choice(quantified, name) in theorem.hypotheses:
                theorem = kernel.eliminate(quantified, name, theorem)
        return theorem

    def in_sight(self, as_stated: bool = False) -> list[Term]:
        """The terms that Z3 sees, the goal's first, and then if asked those that the normal form has replaced."""
        stated = subterms(*self.stated, enter=is_first_order) if as_stated and self.rewriter is not None else ()
        return list(dict.fromkeys([*self._visible, *stated]))

    def terms(self, *ops: str, as_stated: bool = False) -> list[Real]:
        return [t for t in self.in_sight(as_stated) if t.op in ops and isinstance(t, Real)]

    def distinct(self, terms: Iterable[T]) -> list[T]:
        """The first term of each normal form."""
        first: dict[Term, T] = {}
        for term in terms:
            first.setdefault(term if self.rewriter is None else self.rewriter.of(term).end, term)
        return list(first.values())

    def unfold(self) -> None:
        """Open each fold whose length is a small numeral or has the form k + 1."""
        for fold in (fold for _ in range(2) for fold in self.terms(*FOLDS)):  # an entry may be a fold too
            entries, n = fold.args
            if n.op == "add" and n.args[1] is number(1):
                self.add(kernel.conjuncts(kernel.unfold(fold.op, entries, as_int(n.args[0])))[1])
            elif n.op == "num" and n.value <= 16:
                self.add(kernel.conjuncts(kernel.unfold(fold.op, entries, as_int(n)))[0])
                self.add(
                    *(kernel.conjuncts(kernel.unfold(fold.op, entries, as_int(k)))[1] for k in range(int(n.value)))
                )

    def open_definitions(self) -> bool:
        """Say what each definition in sight stands for, and whether there is one."""
        before = len(self.premises)
        for term in self.terms("app", "definition"):
            head, arguments = head_and_arguments(term)
            if head.op == "definition" and not is_described(head) and not counting_word(head):
                self.add(at(kernel.expand(head), *arguments))
        return len(self.premises) > before

    def instantiate(self, broadly: bool = False, rounds: int = 3) -> None:
        """Name a witness for each existential premise, and instantiate each universal one at what is about."""
        for _ in range(rounds):
            before = len(self.premises)
            while unnamed := [q for q, universal in self._open if not universal and q not in self._named]:
                self._name(unnamed[0])
            universals = [quantified for quantified, universal in self._open if universal]
            if not universals:
                return
            indices = [entry for p in (self.goal, *self.premises) for entry in _indices_in(p)]
            for quantified in universals:
                for value in self._candidates(quantified, indices, broadly)[: self.most_candidates]:
                    if value not in (done := self._done.setdefault(quantified, set())):
                        done.add(value)
                        self._add_instance(quantified, kernel.instantiate(quantified, value))
            if len(self.premises) == before:
                return

    def _name(self, quantified: Prop) -> None:
        name = self._named[quantified] = fresh("i" if quantified.data == "int" else "x", as_sort(quantified.data))
        chosen = kernel.assume(kernel.choice(quantified, name))
        self.prover = self.prover.about(name)
        if quantified.op == "exists" and quantified in self.premises:
            self.prover = self.prover.knowing([kernel.modus_ponens(chosen, self.premises[quantified])])
        if self.rewriter is not None:
            self.rewriter = replace(self.rewriter, prover=self.prover)
        self._add_instance(quantified, chosen)

    def _add_instance(self, quantified: Prop, implication: Theorem) -> None:
        """The implication leads from the quantified premise to an instance, or from an instance to it."""
        self.prover.allowance.spend(0, _COST * size(implication.conclusion))
        leads_from = implication.conclusion.args[0] is quantified
        if leads_from and quantified in self.premises:
            self.add(kernel.modus_ponens(implication, self.premises[quantified]))
            return
        if len(self.premises) < _MOST_PREMISES:
            self.stated[implication.conclusion] = None
            self._open.update(dict.fromkeys(_quantifiers(implication.conclusion.args[leads_from], leads_from)))
            self._keep(implication)

    def _candidates(self, quantified: Prop, indices: list[tuple[Slot, Term]], broadly: bool) -> list[Term]:
        named = [name for name in self._named.values() if _suits(name, quantified)]
        if quantified.data != "int":
            return list(dict.fromkeys([*named, *(t for t in self._values() if _suits(t, quantified))])) or [
                number(0)
            ] * (quantified.data == "real")
        triggers = _triggers(id(quantified), quantified)
        matched: list[Term] = [
            index if c is number(0) else as_int(written(polynomial(as_int(index) - c))).bare
            for (head, position), c in triggers
            for slot, index in indices
            if slot[0] is head and slot[1] == position
        ]
        if triggers and not broadly and (matched or (quantified, True) not in self._sought):
            return list(dict.fromkeys(matched))
        bounded = (p.args[0] for p in self.premises if p.op == "lt" and p.args[0].op == "var")
        others = [*named, *(index for _, index in indices), *(t for t in bounded if t.sort == "int"), number(0)]
        return list(dict.fromkeys([*matched, *others]))

    def _values(self) -> list[Term]:
        """Arguments of unknown functions, and the variables that are about."""
        self.prover.allowance.spend(0, _COST * len(self._visible))
        visible = subterms(self.goal, *self.premises, enter=is_first_order)
        arguments = [t.args[1].args[0] if t.args[1].op == "cut" else t.args[1] for t in visible if t.op == "app"]
        recent = [p for p in reversed(self.premises) if not _quantifiers(p, True)]
        variables = [v for p in (self.goal, *recent) for v in sorted((make("var", (), v) for v in p.free), key=key)]
        wanted = [v for v in variables if v.sort == "real" or (v.free <= self.goal.free and v.sort != "int")]
        return [*arguments, *(_by_entries(v) if v.sort == VECTOR else v for v in wanted)]


@lru_cache(maxsize=256)
def _by_entries(vector: Term) -> Term:
    return as_term(as_vector(vector, dimension("d"))).bare


def _is_connective(term: Term) -> bool:
    return term.op in ("and", "or", "not", "implies", "iff")


def _is_atom(term: Term) -> bool:
    return not _is_connective(term) and term.op not in ("forall", "exists")


def _suits(value: Term, quantified: Prop) -> bool:
    return fits(value.sort, as_sort(quantified.data)) and (value.sort == "int") == (quantified.data == "int")
