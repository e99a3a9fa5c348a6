"""The automatic prover: take the goal apart, then give Z3 more and more instances until it closes each part."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from attnproof.spec.language.binders import fresh, opened, rebuild, substitute
from attnproof.spec.language.terms import FOLDS, Int, Prop, Real, Term, expect, implies, number, subterms
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import OverBudget, Theorem, Unproved
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.tactics import closure, folds
from attnproof.verify.tactics.derived import at, flatten, sides, upto
from attnproof.verify.tactics.saturation import Saturation


@dataclass(frozen=True)
class Prover:
    """What is known at a point of a proof. `steps` collects what is worth telling a reader."""

    known: tuple[Theorem, ...] = ()
    deadline: float | None = None
    steps: list[tuple[str, Theorem]] = field(default_factory=list)
    recurring: dict[frozenset[Prop], Theorem | None] | None = None
    may_induct: bool = True
    patient: bool = True  # whether a step that Z3 gave up on gets the largest budget

    def knowing(self, theorems: Iterable[Theorem]) -> Prover:
        return replace(self, known=(*self.known, *flatten(theorems)))

    def prove(self, goal: Prop) -> Theorem:
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise Unproved("the time limit was reached; raise it with --timeout")
        for theorem in self.known:
            if theorem.conclusion is goal:
                return theorem
        if goal.op == "and":
            return kernel.conjoin(*map(self.prove, sides(goal)))
        if goal.op == "implies":
            premise, conclusion = sides(goal)
            return kernel.discharge(premise, self.knowing([kernel.assume(premise)]).prove(conclusion))
        if goal.op == "forall":
            variable, body = opened(goal)
            return kernel.generalize(variable, self.prove(expect(Prop, body)), goal.args[1:])
        if goal.op == "named" and goal.name == "continuous":
            return closure.by_closure(self, goal)
        return self.search(goal)

    def show_defined(self, statement: Prop) -> Theorem:
        """The same divisor recurs under many guards, so first try each with the facts on its own variables."""
        return replace(self, recurring={}).prove(defined(statement))

    def search(self, goal: Prop) -> Theorem:
        """Prove a goal that does not come apart."""
        if self.recurring is not None:
            local = tuple(t for t in self.known if t.conclusion.free <= goal.free and t.conclusion.op != "forall")
            key = frozenset({~goal, *(hypothesis for t in local for hypothesis in t.hypotheses)})
            if key not in self.recurring:
                self.recurring[key] = None
                with suppress(Unproved):
                    self.recurring[key] = Prover(local, self.deadline, may_induct=False, patient=False).search(goal)
            if (theorem := self.recurring[key]) is not None and theorem.conclusion is goal:
                return theorem
        gathered, sizes, hard = Saturation(goal, self.known), [-1], list[int]()
        failure: Unproved | None = None
        for _ in _stages(gathered):
            if len(hard) == 1 + self.patient:
                break
            if len(gathered.premises) > sizes[-1]:
                sizes.append(len(gathered.premises))
                try:
                    return gathered.close(BUDGETS[:2], self.deadline)
                except Unproved as error:
                    failure = error
                    hard += [sizes[-1]] * isinstance(error, OverBudget)
        if self.may_induct:
            for n in dict.fromkeys(t.args[1] for t in subterms(goal, enter=is_first_order) if t.op in FOLDS):
                with suppress(Unproved):
                    return replace(self, patient=False)._induct_on_length(goal, expect(Int, n))
        for size in hard[: 2 * self.patient]:
            with suppress(Unproved):
                return gathered.close(BUDGETS[2:], self.deadline, size)
        raise Unproved(str(failure))

    def induct(
        self,
        n: Int,
        statement: Callable[[Int], Prop],
        hints: Callable[[Prover, Int], Iterable[Theorem]] = lambda *_: (),
        start: int = 0,
    ) -> Theorem:
        """statement(n), by induction on k from `start` to n. `hints` may help from k to k + 1."""
        k, plain = expect(Int, fresh("k", "int")), replace(self, may_induct=False)
        invariant = implies(k <= n, statement(k))
        first, following = (expect(Prop, substitute(invariant, {k: value})) for value in (number(start), k + 1))
        so_far, (room, goal) = (k >= start) & invariant, sides(following)
        inside = plain.knowing([kernel.assume(k >= start), kernel.assume(k + 1 <= n)])
        before = kernel.decide(statement(k), kernel.assume(so_far), kernel.assume(room))
        after = inside.knowing([before, *hints(inside, k)]).prove(goal)
        after = kernel.modus_ponens(kernel.discharge(k >= start, after), kernel.conjuncts(kernel.assume(so_far))[0])
        step = kernel.discharge(so_far, kernel.discharge(room, after))
        theorem = at(kernel.induction(k, invariant, start, plain.prove(first), step), n)
        ranges = [t for t in self.known if all(sort == "int" for _, sort in t.conclusion.free)]
        return kernel.decide(statement(n), theorem, *ranges)

    def _induct_on_length(self, goal: Prop, n: Int) -> Theorem:
        def truncated(term: Term, k: Int) -> Term:
            if term is n:
                return k
            if term.op in FOLDS:
                return upto(expect(Real, term), k) if term.args[1] is n else term
            inside = is_first_order(term) and term.op != "app"
            return rebuild(term, tuple(truncated(arg, k) for arg in term.args)) if inside else term

        with suppress(Unproved):
            return self.induct(n, lambda k: expect(Prop, truncated(goal, k)))
        return self.induct(n, lambda k: expect(Prop, truncated(goal, k)), start=1)


def _stages(gathered: Saturation) -> Iterator[None]:
    """Pause after each round of additions, cheapest first."""
    gathered.unfold()
    yield
    gathered.instantiate()
    gathered.unfold()
    yield
    for fold in gathered.terms("greatest"):
        gathered.add_lemma(folds.greatest_is_attained(fold))
    gathered.instantiate()
    gathered.add_laws()
    yield
    _bound_sums(gathered)
    yield
    gathered.add_exp_algebra()
    yield
    gathered.relate_exponentials()
    if quotients := [t for fold in gathered.terms("sum")[:4] if (t := folds.common_divisor(fold)) is not None]:
        for lemma in quotients:
            gathered.add_lemma(lemma)
        _bound_sums(gathered)  # the divisors have come into view
    yield


def _bound_sums(gathered: Saturation) -> None:
    for fold in gathered.terms("sum")[:4]:
        gathered.add_lemma(folds.sum_of_positives(fold))
    gathered.instantiate()
    gathered.add_laws()
