"""What is known at a point of a proof, and the loop that takes a goal apart and offers each part to the tactics."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property, partial
from typing import TypeAlias, TypeVar, cast

from attnproof.spec.language.binders import instance, opened
from attnproof.spec.language.sorts import Sort
from attnproof.spec.language.terms import TRUE, Prop, Term, expect, implies, subterms
from attnproof.verify.algebra.polynomials import TooLarge
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import OverBudget, Theorem, Unproved
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.prover.derived import conditionally, flatten, sides, size
from attnproof.verify.prover.index import Lemma, Library
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.prover.trail import Trail
from attnproof.verify.prover.uses import Rule

M = TypeVar("M")


class Effort(IntEnum):
    """How far the search may go. A tactic gives its own subgoals less than it had."""

    SIDE = 0  # instances, signs and one small Z3 step: for side conditions
    QUICK = 1  # and normal forms, the laws of functions, and cheap enclosures
    SOME = 2  # and one level of methods that make subgoals
    MORE = 3
    FULL = 4


_ALLOWANCES = (2e6, 6e6, 8e6, 1.2e7, 1.8e7)  # for a step at each effort
_EXCESSES = (3e6, 3e6, 5e6, 6e6, 7e6)  # likewise
_OVERRUN, _PER_SECOND = 1.5, 4e6  # the CPU seconds by which Z3 may outrun its budgets; the work of a second
_BRIEF = 3e6  # for the first attempt of a gradual prover
_ORDINARY, _PER_SUBTERM = 60, 40  # the most subterms of an ordinary step, and the excess for each further one


class Family(Enum):
    """Tactics that are switched on or off together."""

    ALGEBRA = auto()  # Z3 and normal forms, with no search beyond them
    ARB = auto()  # those that make a verdict "certified"
    CALCULUS = auto()  # the methods that ask for the sign of a term on a region
    CITING = auto()
    INDUCTION = auto()
    LONG_SEARCH = auto()  # Z3 with its largest budget
    OPENING_SUMS = auto()
    SAMPLING = auto()


Attempt: TypeAlias = Callable[["Prover", Prop], Theorem | None]


@dataclass(frozen=True, eq=False)
class Tactic:
    """`attempt(prover, goal)` returns a theorem of the goal, or None if it does not apply, or raises `Unproved`.

    It may use only its `share` of the work that is left, so that others get a turn. Its `name` is for messages.
    """

    name: str
    least_effort: Effort
    attempt: Attempt
    family: Family | None = None
    share: float = 0.35


class Exhausted(Exception):
    """The work allowed for a step, or the user's time, is used up. Tactics do not catch it."""


@dataclass
class Allowance:
    """The work that is left for one step, in Z3's units of resource. It does not depend on the machine.

    Tactics take shares of what is `left`, and are charged as if their terms were of an ordinary size. What large terms
    cost beyond that comes out of one `excess` for the whole step. Above the steps stands an allowance for the whole
    claim, which limits only the `most` that is spent.
    """

    left: float = math.inf
    whole: Allowance | None = None  # the allowance that this is a part of
    excess: float = math.inf
    most: float = math.inf
    spent: float = 0

    def spend(self, amount: float, excess: float = 0) -> None:
        self.left, self.excess, self.spent = self.left - amount, self.excess - excess, self.spent + amount + excess
        if self.whole is not None:
            self.whole.spend(amount, excess)
        if self.left < 0 or self.excess < 0 or self.spent > self.most:
            raise Exhausted

    def refund(self, amount: float) -> None:
        self.most += amount
        if self.whole is not None:
            self.whole.refund(amount)

    def spend_on(self, amount: float, *terms: Term) -> None:
        """For one step on these terms."""
        self.spend(amount, _PER_SUBTERM * max(0, size(*terms) - _ORDINARY))


@dataclass(frozen=True, eq=False)
class Context:
    """The theorems in force, and what has been worked out from them.

    If all that it adds to its `outer` context is about its `local` variables, other questions are the outer one's.
    """

    known: tuple[Theorem, ...] = ()
    outer: Context | None = None
    local: frozenset[tuple[str, Sort]] = frozenset()
    memory: dict[object, object] = field(default_factory=dict)

    @cached_property
    def by_conclusion(self) -> dict[Prop, Theorem]:
        return {theorem.conclusion: theorem for theorem in reversed(self.known)}

    @cached_property
    def hypotheses(self) -> frozenset[Prop]:
        return frozenset().union(*(theorem.hypotheses for theorem in self.known))


@dataclass(frozen=True, eq=False)
class Prover:
    """`steps` collects what is worth telling a reader."""

    tactics: tuple[Tactic, ...]
    library: Library
    deadline: float = math.inf
    effort: Effort = Effort.FULL
    context: Context = field(default_factory=Context)
    steps: list[tuple[str, Theorem]] = field(default_factory=list)
    allowance: Allowance = field(default_factory=Allowance)
    names: Mapping[str, Term] = field(default_factory=dict)  # variables to use for the goal's bound ones
    trail: Trail = field(default_factory=Trail)
    under_way: tuple[Attempt, ...] = ()  # the tactics that have led to the goal in hand
    conjunction: Prop = field(default_factory=lambda: TRUE)  # the last that was taken apart on the way to it
    contexts: dict[frozenset[Prop], Context] = field(default_factory=dict)  # those of `supposing_only`
    found: dict[Prop, Theorem] = field(default_factory=dict)  # by searches, in any context
    is_gradual: bool = False  # whether each part of a goal gets a quick attempt first, as a claim of its own would

    def _with(self, **changes: object) -> Prover:
        """Like `dataclasses.replace`, in a tenth of the time."""
        changed = object.__new__(Prover)
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    @property
    def known(self) -> tuple[Theorem, ...]:
        return self.context.known

    def knowing(self, theorems: Iterable[Theorem]) -> Prover:
        context = self.context
        new = {t.conclusion: t for t in flatten(theorems) if t.conclusion not in context.by_conclusion}
        if not new:
            return self
        if all(p.free & context.local for p in new):
            return self._with(context=Context((*self.known, *new.values()), context.outer, context.local))
        return self.only((*self.known, *new.values()))

    def only(self, theorems: Iterable[Theorem]) -> Prover:
        return self._with(context=Context(tuple(theorems)))

    def supposing(self, *premises: Prop) -> Prover:
        return self.knowing(map(kernel.assume, premises))

    def supposing_only(self, premises: Sequence[Prop]) -> Prover:
        """With nothing else known. The same premises give the same context, with all that it remembers."""
        key = frozenset(premises)
        if key not in self.contexts:
            self.contexts[key] = self.only(()).supposing(*premises).context
        return self._with(context=self.contexts[key])

    def about(self, variable: Term, *premises: Prop) -> Prover:
        """With a new variable, and premises about it."""
        return self._with(context=Context(self.known, self.context, variable.free)).supposing(*premises)

    def home(self, *terms: Term) -> Prover:
        """This prover in the outermost context that knows as much about the terms."""
        context = self.context
        while context.outer is not None and all(context.local.isdisjoint(term.free) for term in terms):
            context = context.outer
        return self if context is self.context else self._with(context=context)

    def at_most(self, effort: int) -> Prover:
        return self if effort >= self.effort else self._with(effort=Effort(max(0, effort)))

    def without(self, *barred: Family | Attempt) -> Prover:
        return self._with(tactics=tuple(t for t in self.tactics if t.family not in barred and t.attempt not in barred))

    def afresh(self) -> Prover:
        """Each goal gets the allowance of a step, as if no tactic had led to it. The claim still pays."""
        allowance = self.allowance
        while allowance.left < math.inf and allowance.whole is not None:
            allowance = allowance.whole
        return self._with(allowance=allowance)

    def keeping(self, family: Family) -> Prover:
        return self._with(tactics=tuple(tactic for tactic in self.tactics if tactic.family is family))

    def has(self, family: Family) -> bool:
        return any(tactic.family is family for tactic in self.tactics)

    def remembered(self, key: object, compute: Callable[[], M]) -> M:
        memory = self.context.memory
        if key not in memory:
            memory[key] = compute()
        return cast("M", memory[key])

    def told(self, why: str, theorem: Theorem) -> Theorem:
        if why:
            self.steps.append((why, theorem))
        return theorem

    def use(self, lemma: Lemma, *arguments: Term | Theorem | int) -> Theorem:
        """A general theorem, at values for its variables and theorems for its premises."""
        return self.library.use(lemma, *arguments)

    def by_rule(self, lemma: Lemma, rule: Rule, values: Sequence[Term]) -> Theorem | None:
        """The lemma's conclusion at these values, if this prover shows its premises."""
        if any(self.attempt(rule.at(p, values)) is None for p in rule.premises):
            return None
        general = self.library.if_proved(lemma)
        return None if general is None else conditionally(general, values, self.attempt)

    def decide(self, goal: Prop, *premises: Theorem, budgets: tuple[int, ...] = BUDGETS[:2]) -> Theorem:
        """One Z3 step, charged to the allowance."""
        self.check_time()
        self.allowance.spend_on(12_000 + 1000 * len(premises), goal, *(premise.conclusion for premise in premises))
        return self.with_z3(partial(kernel.decide, goal, *premises), budgets)

    def with_z3(self, step: Callable[..., M], budgets: tuple[int, ...]) -> M:
        """``step(budgets=, deadline=)``, which is charged its budgets if it raises `OverBudget`.

        Z3 counts an operation on huge polynomials as one, so it is also stopped by the clock, and pays for the time.
        A step that had little of the processor until then is taken again, so that a busy machine loses no proof.
        """
        usual, start = sum(budgets) / 1e6, time.process_time()
        wait = usual + _OVERRUN
        while True:
            end = time.monotonic() + wait
            try:
                return step(budgets=budgets, deadline=min(end, self.deadline))
            except OverBudget:
                overrun, wait = time.process_time() - start - usual, 2 * wait
                if overrun > 0.8 * _OVERRUN or not end < time.monotonic() < self.deadline:
                    lost = _PER_SECOND * overrun if overrun > _OVERRUN / 2 else 0
                    self.allowance.spend(2 * sum(budgets), 3 * min(sum(budgets), BUDGETS[1]) + lost)
                    raise

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise Exhausted

    def attempt(self, goal: Prop) -> Theorem | None:
        """The goal as a theorem, or None. The answer is remembered, and is None if the goal leads back to itself."""
        home = self.home(goal) if goal.free else self
        memory, key = home.context.memory, (goal.bare, self.effort, self.tactics)
        if key not in memory:
            memory[key] = None
            try:
                with suppress(Unproved):
                    memory[key] = home.prove(goal)
            except BaseException:
                del memory[key]
                raise
        return cast("Theorem | None", memory[key])

    def prove(self, goal: Prop) -> Theorem:
        """Raises `Unproved`, or `Exhausted`."""
        if (known := self.context.by_conclusion.get(goal.bare)) is not None:
            return known
        while goal.op == "guard":
            goal = sides(goal)[1]
        if goal.op == "and":
            return self._with(conjunction=goal)._conjunction(goal)
        if goal.op == "implies":
            premise, conclusion = sides(goal)
            return kernel.discharge(premise, self.supposing(premise).prove(conclusion))
        if goal.op == "iff":
            left, right = sides(goal)
            return by_form(goal, [self.prove(implies(left, right)), self.prove(implies(right, left))], (left, right))
        if goal.op == "forall":
            named = self.names.get(goal.hint)
            if named is not None and named.sort == goal.data and not self._speaks_of(named, goal):
                variable, body = named, instance(goal, named)
            else:
                variable, body = opened(goal)
            inner = self.about(variable) if variable is not named and self.effort < Effort.FULL else self
            return kernel.generalize(variable, inner.prove(expect(Prop, body)))
        try:
            return self.search(goal.bare)
        except Unproved as failure:  # the message has the goal as it was typed
            failure.args = tuple(goal if part is goal.bare else part for part in failure.args)
            raise

    def search(self, goal: Prop) -> Theorem:
        """Prove a goal that does not come apart."""
        if (earlier := self.found.get(goal)) is not None and earlier.hypotheses <= self.context.hypotheses:
            return earlier
        if self.allowance.left == math.inf:
            before = self.allowance.spent
            shown = self._as_a_step(goal)
            if not self.under_way:  # a part of the claim that is proved costs the other parts nothing
                self.allowance.refund(self.allowance.spent - before)
            return shown
        explanation: Explained | None = None
        for tactic in self.tactics:
            if tactic.least_effort <= self.effort:
                self.check_time()
                if self.allowance.whole is None or self.allowance.whole.left == math.inf:
                    self.trail.trying(goal, tactic.name)
                share = Allowance(
                    self.allowance.left * (tactic.share if tactic.least_effort > Effort.QUICK else 1), self.allowance
                )
                inner = self._with(allowance=share, under_way=(*self.under_way, tactic.attempt))
                try:
                    theorem = tactic.attempt(inner, goal)
                except Exhausted:
                    self.allowance.spend(0)
                except Hopeless:
                    break
                except Explained as explained:
                    explanation = explained
                except (Unproved, TooLarge):
                    continue
                else:
                    if theorem is not None and theorem.conclusion is goal:
                        if not theorem.uses_arb:  # which a later search may have to do without
                            self.found[goal] = theorem
                        return theorem
        raise explanation or Unproved("could not show ", goal)

    def _as_a_step(self, goal: Prop) -> Theorem:
        if self.is_gradual and self.effort > Effort.QUICK:
            brief = self._with(allowance=Allowance(_BRIEF, self.allowance, _BRIEF / 3))
            with suppress(Unproved, Exhausted):
                return brief.at_most(Effort.QUICK).without(Family.ARB).search(goal)
        try:
            own = Allowance(_ALLOWANCES[self.effort], self.allowance, _EXCESSES[self.effort])
            return self._with(allowance=own).search(goal)
        except Exhausted:
            raise Unproved("could not show ", goal) from None

    def _conjunction(self, goal: Prop) -> Theorem:
        """A part that is shared is proved once."""
        shown: dict[Term, Theorem] = {}
        for part in subterms(goal, enter=lambda part: part.op == "and"):
            if part.op == "and":
                shown[part] = kernel.conjoin(*(shown[side] for side in part.args))
            else:
                shown[part] = self.prove(expect(Prop, part))
        return shown[goal]

    def _speaks_of(self, variable: Term, goal: Prop) -> bool:
        return any(variable.free <= other.free for other in (goal, *self.context.hypotheses))


class Hopeless(Unproved):
    """The goal seems to be false, so no other tactic need try."""


class Explained(Unproved):
    """A tactic's failure that says more than the goal does."""
