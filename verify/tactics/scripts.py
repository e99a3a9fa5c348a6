"""Proof scripts: a goal that is worked on step by step, with the automatic prover filling each gap."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from attnproof.spec.language.binders import fresh_index, instance, opened
from attnproof.spec.language.terms import FALSE, VECTOR, Int, Prop, Real, Term, as_sort, expect, subterms
from attnproof.spec.language.values import value_of
from attnproof.spec.language.variables import Function, Variable, of_vector, symbol_of
from attnproof.spec.language.vectors import as_int
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.tactics.derived import at, sides, upto
from attnproof.verify.tactics.induction import induct
from attnproof.verify.tactics.prover import Prover

Hints: TypeAlias = Callable[["Proof", Int], Iterable[Theorem]]
Script: TypeAlias = Callable[["Proof"], Theorem | None]


def _term(value: object, binder: Prop) -> Term:
    """The value for a binder's variable. A function of a vector learns its input's length from the binder's body."""
    sort = as_sort(binder.data)
    if isinstance(sort, tuple) and sort[0] == VECTOR and callable(value):
        variable, body = opened(binder.bare)
        uses = [t for t in subterms(body) if variable.free <= t.free]
        cuts = [t.args[1].args[1] for t in uses if t.op == "app" and t.args[0] is variable and t.args[1].op == "cut"]
        dimensions = [t.args[0] for t in uses if t.op == "named"]
        if cuts and not isinstance(value, Function) and not cuts[0].loose:
            return value_of(value, sort, [as_int(cuts[0])])
        if not cuts and dimensions and not dimensions[0].loose:  # a fact, whose functions see a vector uncut
            return of_vector(as_int(dimensions[0]), value)
    return value_of(value, sort)


class Proof:
    """The state of a proof. Each method either returns a theorem of the kernel or raises `Unproved`.

    A step may use the hypotheses and the theorems passed to it. Whatever remains of the goal when the script
    ends is proved from the theorem that the script returns, or else from all of its steps.
    """

    def __init__(self, goal: Prop, prover: Prover, lemma: Callable[[object], Theorem]) -> None:
        self.goal = goal
        self._prover, self._lemma = prover, lemma
        self.shown: list[Theorem] = []
        self._closers: list[Callable[[Theorem], Theorem]] = []

    def show(self, goal: Prop, *using: Theorem, why: str = "") -> Theorem:
        """Prove an intermediate statement. `why` is its line in the explanation."""
        return self._record(why, self._prover.knowing(using).prove(expect(Prop, goal)))

    def algebra(self, goal: Prop, *using: Theorem, why: str = "") -> Theorem:
        """One Z3 step from the given theorems alone, which helps with nonlinear arithmetic."""
        return self._record(why, kernel.decide(goal, *using, deadline=self._prover.deadline))

    def induct(
        self, n: Int, statement: Callable[[Int], Prop], hints: Hints = lambda *_: (), *, start: int = 0, why: str = ""
    ) -> Theorem:
        """Prove statement(n) by induction on k. ``hints(proof, k)`` may give theorems for the step to k + 1."""
        theorem = induct(self._prover, n, statement, lambda inside, k: hints(self._within(inside), k), start)
        return self._record(why, theorem)

    def termwise(self, left: Real, right: Real, hints: Hints = lambda *_: (), *, why: str = "") -> Theorem:
        """Prove two sums or products of one length equal, entry by entry."""
        n = expect(Int, left.bare.args[1])
        return self.induct(n, lambda k: upto(left, k) == upto(right, k), hints, why=why)

    def nested(self, goal: Prop, script: Script, *using: Theorem, why: str = "") -> Theorem:
        """Prove an intermediate statement by a script of its own."""
        return self._record(why, Proof(goal, self._prover.knowing(using), self._lemma).run(script))

    def each(self, goal: Prop, hints: Hints, *using: Theorem, why: str = "") -> Theorem:
        """Prove what `every` states, with the theorems ``hints(proof, i)`` for the index i."""
        i = fresh_index()

        def script(inner: Proof) -> Theorem:
            inner.fix(i)
            return inner.show(inner.goal, *hints(inner, i))

        return self.nested(goal, script, *using, why=why)

    def contradict(self) -> Theorem:
        """For the goal "not p": suppose p, which is returned, and aim for a contradiction."""
        if self.goal.op != "not":
            raise Unproved(f"the goal is not a negation: {self.goal}")
        negation, (supposed,) = self.goal, sides(self.goal)
        self._closers.append(lambda absurd: kernel.decide(negation, kernel.discharge(supposed, absurd)))
        self.goal = FALSE
        return kernel.assume(supposed)

    def fix(self, *variables: Variable) -> None:
        """Take the goal's next "for all" variables to be these, and suppose what the goal then supposes."""
        for variable in variables:
            if self.goal.op != "forall":
                raise Unproved(f"cannot fix {symbol_of(variable)}: the goal is {self.goal}")
            symbol = symbol_of(variable)
            self._closers.append(partial(kernel.generalize, symbol))
            self.goal = expect(Prop, instance(self.goal, symbol))
            self.suppose()

    def suppose(self) -> None:
        """Move the premises of the goal among the hypotheses."""
        while self.goal.op == "implies":
            premise, self.goal = sides(self.goal)
            self._closers.append(partial(kernel.discharge, premise))
            self._prover = self._prover.knowing([kernel.assume(premise)])

    def set_aside(self, *hypotheses: Prop) -> list[Theorem]:
        """Hand over these hypotheses as theorems, and use them from here on only where they are passed."""
        theorems = [self._prover.prove(hypothesis) for hypothesis in hypotheses]
        aside = {hypothesis.bare for hypothesis in hypotheses}
        self._prover = self._prover.only(t for t in self._prover.known if t.conclusion not in aside)
        return theorems

    def obtain(self, theorem: Theorem, *variables: Variable) -> Theorem:
        """Give new names to what a theorem says exists, and return what it says of them."""
        for variable in variables:
            name, quantified = symbol_of(variable), theorem.conclusion
            theorem = kernel.modus_ponens(kernel.assume(kernel.choice(quantified, name)), theorem)
            self._closers.append(partial(kernel.eliminate, quantified, name))
            if isinstance(variable, Int) and theorem.conclusion.op == "and":
                in_range, theorem = kernel.conjuncts(theorem)
                self._prover = self._prover.knowing([in_range])
        return theorem

    def exhibit(self, *values: object) -> None:
        """Give values for what the goal says exists."""
        for value in values:
            if self.goal.op != "exists":
                raise Unproved(f"nothing is asked to exist: the goal is {self.goal}")
            ranged = self.goal.data == "int"
            introduction = kernel.instantiate(self.goal, _term(value, self.goal))
            self._closers.append(partial(kernel.modus_ponens, introduction))
            self.goal = expect(Prop, instance(self.goal, _term(value, self.goal)))
            if ranged and self.goal.op == "and":
                in_range, self.goal = sides(self.goal)
                self._closers.append(partial(kernel.conjoin, self._prover.prove(in_range)))

    def apply(self, theorem: Theorem | Prop, *values: object, using: Iterable[Theorem] = (), why: str = "") -> Theorem:
        """A general theorem or hypothesis at these values, with its premises proved."""
        prover, remaining = self._prover.knowing(using), list(values)
        theorem = theorem if isinstance(theorem, Theorem) else prover.prove(theorem)
        while remaining or theorem.conclusion.op == "implies":
            if theorem.conclusion.op == "implies":
                theorem = kernel.modus_ponens(theorem, prover.prove(sides(theorem.conclusion)[0]))
            else:
                theorem = at(theorem, _term(remaining.pop(0), theorem.conclusion))
        return self._record(why, theorem)

    def fact(self, name: str, *values: object, using: Iterable[Theorem] = (), why: str = "") -> Theorem:
        """A textbook fact, by name, at these values."""
        return self.apply(kernel.cite(name), *values, using=using, why=why)

    def lemma(self, claim: object, *values: object, using: Iterable[Theorem] = (), why: str = "") -> Theorem:
        """Another claim, which is proved on the way, at these values of its variables."""
        return self.apply(self._lemma(claim), *values, using=using, why=why)

    def assume(self, name: str, fact: Prop) -> Theorem:
        """Take a closed statement on trust. The verdict will show it."""
        return self._record(f"Assumed without proof: {name}", kernel.postulate(name, fact))

    def finish(self) -> Theorem:
        """Prove the goal from the hypotheses and all the steps so far."""
        return self._prover.knowing(self.shown).prove(self.goal)

    def run(self, script: Script) -> Theorem:
        """Run the script, finish the goal, and undo `fix`, `suppose`, `obtain` and `exhibit`."""
        last = script(self)
        if last is not None and not isinstance(last, Theorem):
            raise TypeError(f"a proof script returns a theorem or nothing, not {last!r}")
        theorem = self._prover.knowing([last] if last else self.shown).prove(self.goal)
        for close in reversed(self._closers):
            theorem = close(theorem)
        return theorem

    def _within(self, prover: Prover) -> Proof:
        return Proof(self.goal, replace(prover, tactics=self._prover.tactics), self._lemma)

    def _record(self, why: str, theorem: Theorem) -> Theorem:
        self.shown.append(theorem)
        return self._prover.told(why, theorem)
