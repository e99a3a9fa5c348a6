"""Proof scripts: a goal that is worked on step by step, with the automatic prover filling each gap."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import currentframe, signature
from itertools import cycle, islice
from traceback import walk_stack
from typing import TypeAlias, cast

from attnproof.spec.language.binders import fresh_index, instance, opened
from attnproof.spec.language.indices import as_int, minus
from attnproof.spec.language.sorts import FOLDS, VECTOR, as_sort
from attnproof.spec.language.terms import FALSE, Int, Number, Prop, Real, Term, expect, implies, number, subterms
from attnproof.spec.language.values import value_of
from attnproof.spec.language.variables import Function, Variable, of_vector, symbol_of
from attnproof.spec.language.vectors import Vec, as_term
from attnproof.verify.algebra.piecewise import conjuncts
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.algebra import by_algebra
from attnproof.verify.prover.derived import applied, at, entries, flatten, negation, obtained, sides, upto
from attnproof.verify.prover.driver import Effort, Family, Prover
from attnproof.verify.prover.index import Lemma
from attnproof.verify.prover.induction import induct
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.prover.trail import shortened

_RELATIONS: dict[str, Callable[..., object]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_SPELLINGS = {"≤": "<=", "=": "==", "≥": ">="}
Side: TypeAlias = "Number | Vec[Real]"
Given: TypeAlias = "Theorem | Prop | Iterable[Theorem | Prop]"  # a proposition stands for its theorem
Hints: TypeAlias = Callable[["Proof", Int], "Given | None"]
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


def _side(value: object) -> Real | Vec[Real]:
    return value if isinstance(value, Vec) else number(cast("Number", value))


def _related(left: Real | Vec[Real], relation: str, right: Real | Vec[Real]) -> Prop:
    stated = _RELATIONS[relation](left, right)
    return expect(Prop, stated.all() if isinstance(stated, Vec) else stated)


def _no_claims(reference: object) -> Theorem:
    raise Unproved(f"there is no claim {reference!r} to cite")


def _called_by_a_user() -> bool:
    """Whether the step in hand stands in a user's script, and not in the catalogue or inside a tactic."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    return not next(module for module in modules if module != __name__).startswith("attnproof.")


class Stuck(Unproved):
    """A step that the prover could not take, with all that a reader needs to see why."""

    def __init__(self, goal: Prop, part: str, hypotheses: Sequence[Prop], cause: Unproved) -> None:
        super().__init__(cause)
        self.goal, self.part, self.hypotheses, self.cause = goal, part, hypotheses, cause


class Proof:
    """The state of a proof. Each method either returns a theorem of the kernel or raises `Unproved`.

    A step may use the hypotheses and the theorems passed to it. A proposition may stand for a theorem: a hypothesis,
    what an earlier step showed, or any other, which is then proved first. Whatever remains of the goal when the script
    ends is proved from the theorem that the script returns, or else from all of its steps.

    >>> from attnproof import verify_claims
    >>> from attnproof.spec import Claim, exp, real
    >>> from attnproof.verify import proves
    >>> x = real("x")
    >>> @proves(Claim("above", [x], conclusion=exp(x) > x))
    ... def above(p):
    ...     p.chain(exp(x), ">=", 1 + x, ">", x)
    >>> verify_claims(above)[0]
    above: proved
    """

    def __init__(self, goal: Prop, prover: Prover, claims: Callable[[object], Theorem] = _no_claims) -> None:
        self.goal = goal
        self.hypotheses: list[Prop] = []
        self._prover, self._claims = prover, claims
        self._shown: list[Theorem] = []
        self._by_statement: dict[Prop, Theorem] = {}  # the steps so far, here and outside, and what was set aside
        self._closers: list[Callable[[Theorem], Theorem]] = []
        self._outermost = self

    def show(self, goal: Prop, *using: Given, why: str = "") -> Theorem:
        """Prove an intermediate statement. `why` is its line in the explanation."""
        return self._record(why, self._prove(self._knowing(using), expect(Prop, goal)))

    def algebra(self, goal: Prop, *using: Given, why: str = "") -> Theorem:
        """Z3 on the given theorems alone, which helps with nonlinear arithmetic."""
        theorems = self._theorems(using)
        self._prover.trail.trying(expect(Prop, goal), "a step of algebra")
        try:
            return self._record(why, by_algebra(self._prover, goal, theorems))
        except Unproved as failure:
            raise Stuck(goal, "a step of algebra", [theorem.conclusion for theorem in theorems], failure) from None

    def chain(self, first: Side, *links: Side | str | Given, why: str = "") -> Theorem:
        """Prove ``a, "<=", b, "==", c, …`` link by link, and return the relation of the ends. Arrays go entrywise.

        Theorems after a term help with the link that ends in it, and with any other that fails without them.
        """
        terms, relations, helps, rest = [_side(first)], list[str](), [list[Theorem]()], list(links)
        while rest:
            if isinstance(relation := rest.pop(0), Theorem | Prop | list | tuple):
                helps[-1] += self._theorems([relation])
            elif isinstance(relation, str) and relation in (*_RELATIONS, *_SPELLINGS) and rest:
                relations.append(_SPELLINGS.get(relation, relation))
                terms.append(_side(rest.pop(0)))
                helps.append([])
            else:
                raise TypeError(f"a chain takes terms with one of {', '.join(_RELATIONS)} between each two")
        if {r[0] for r in relations} >= {"<", ">"}:
            raise TypeError("a chain must run one way: it has both < and >")
        theorems, every_help = list[Theorem](), [theorem for own in helps for theorem in own]
        for k, relation in enumerate(relations, 1):
            link = _related(terms[k - 1], relation, terms[k])
            theorems.append(self._with_either(helps[k], every_help, link, f"link {k} of the chain"))
        strongest = next((r for r in ("<", ">", "<=", ">=") if r in relations), "==")
        ends, numbers = _related(terms[0], strongest, terms[-1]), [t for t in terms if isinstance(t, Real)]
        if len(numbers) < len(terms):
            return self._record(why, by_algebra(self._prover, ends, theorems))
        return self._record(why, by_form(ends, theorems, numbers))

    def cases(
        self, condition: Prop, then: Script | None = None, otherwise: Script | None = None, *, why: str = ""
    ) -> Theorem:
        """Prove the goal where the condition holds and where it fails, each by its script or unaided."""
        theorems = self._in_the_case(expect(Prop, condition), then), self._in_the_case(~condition, otherwise)
        return self._record(why, by_form(self.goal, theorems, [condition, self.goal]))

    def may_suppose(self, condition: Prop, otherwise: Script | None = None) -> None:
        """Prove the goal where the condition fails, by the script or unaided, and go on with it as a hypothesis."""
        goal, other = self.goal, self._in_the_case(~condition, otherwise)
        self._closers.append(lambda main: by_form(goal, [kernel.discharge(condition, main), other], [condition, goal]))
        self._prover = self._knowing(self._shown).supposing(condition)
        self.hypotheses.append(condition)

    def _in_the_case(self, case: Prop, script: Script | None) -> Theorem:
        inner = self._inner(self.goal, self._knowing(self._shown).supposing(case), case)
        return kernel.discharge(case, inner.run(script or (lambda _: None)))

    def unfold(self, term: Real | Vec[Real], *, why: str = "") -> Theorem:
        """What a definition stands for, or a sum, product, maximum or recursion one step back."""
        whole = as_term(term).bare
        if whole.op in FOLDS:
            return self._record(why, _last_step(whole))
        defined = (t for t in subterms(whole) if t.op in ("definition", "iterate"))
        if not (meanings := [kernel.expand(t) for t in defined if not t.loose]):
            raise TypeError(f"{term} holds no definition, recursion, sum, product or maximum to unfold")
        return self._record(why, kernel.conjoin(*meanings) if len(meanings) > 1 else meanings[0])

    def induct(
        self,
        n: Int,
        statement: Callable[[Int], Prop],
        hints: Hints = lambda *_: (),
        *,
        start: int = 0,
        using: Given = (),
        why: str = "",
    ) -> Theorem:
        """Prove statement(n) by induction on k. ``hints(proof, k)`` may give theorems for the step to k + 1.

        It may also work on the step's goal, as a script does. The base case and the step may both use `using`.
        """

        def helped(inside: Prover, k: Int) -> list[Theorem]:
            step = self._inner(statement(k + 1), replace(inside, tactics=self._prover.tactics))
            theorems = step._hinted(hints(step, k))
            return [step._closed(theorems)] if step._closers else theorems

        return self._record(why, induct(self._knowing([using]), as_int(n), statement, helped, start, self._prove))

    def termwise(self, left: Real, right: Real, hints: Hints = lambda *_: (), *, why: str = "") -> Theorem:
        """Prove two sums or products of one length equal, entry by entry."""
        entries(left)
        n = as_int(left.bare.args[1])
        return self.induct(n, lambda k: upto(left, k) == upto(right, k), hints, why=why)

    def nested(self, goal: Prop, script: Script, *using: Given, why: str = "") -> Theorem:
        """Prove an intermediate statement by a script of its own."""
        return self._record(why, self._inner(expect(Prop, goal), self._knowing(using)).run(script))

    def each(self, goal: Prop, hints: Callable[..., Given | None], *using: Given, why: str = "") -> Theorem:
        """Prove what `every` states, with the theorems ``hints(proof, i)`` for the index i; for a matrix, i and j."""
        arguments = sum(p.default is p.empty for p in signature(hints).parameters.values())
        indices = [fresh_index(name) for name in islice(cycle("ijk"), max(arguments - 1, 1))]

        def script(inner: Proof) -> Theorem:
            inner.fix(*indices)
            theorems = inner._hinted(hints(inner, *indices))
            return inner.show(inner.goal, *theorems)

        return self.nested(goal, script, *using, why=why)

    def contradict(self) -> Theorem:
        """Suppose the opposite of the goal, which is returned, and aim for a contradiction."""
        goal, supposed = self.goal, negation(self.goal)
        core = sides(goal)[0] if goal.op == "not" else goal
        self._closers.append(lambda absurd: by_form(goal, [kernel.discharge(supposed, absurd)], [core]))
        self.goal = FALSE
        return self._record("", kernel.assume(supposed), "Suppose, for a contradiction, that ")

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
            self._prover = self._prover.supposing(premise)
            self.hypotheses += conjuncts(premise)

    def suffices(self, theorem: Theorem) -> None:
        """From a theorem that something implies the goal, or is equivalent to it, make that the goal."""
        if theorem.conclusion.op not in ("implies", "iff") or theorem.conclusion.args[1] is not self.goal.bare:
            raise Unproved(theorem.conclusion, " does not end in the goal, ", self.goal)
        self._closers.append(partial(kernel.modus_ponens, theorem))
        self.goal = sides(theorem.conclusion)[0]

    def set_aside(self, *hypotheses: Prop) -> list[Theorem]:
        """Hand over these hypotheses as theorems, and use them from here on only where they are passed."""
        theorems = self._theorems(hypotheses)
        aside = {theorem.conclusion: theorem for theorem in (*theorems, *flatten(theorems))}
        self._by_statement |= aside
        self._prover = self._prover.only(t for t in self._prover.known if t.conclusion not in aside)
        return theorems

    def obtain(self, theorem: Theorem | Prop, *variables: Variable) -> Theorem:
        """Give new names to what a theorem says exists, and return what it says of them."""
        theorem = self._theorem(theorem)
        for name, variable in zip(map(symbol_of, variables), variables, strict=True):
            existence = next((part for part in flatten([theorem]) if part.conclusion.op == "exists"), None)
            if existence is None:
                raise Unproved(f"cannot obtain {name}: nothing is said to exist in {theorem.conclusion}")
            theorem = obtained(existence, name)
            self._closers.append(partial(kernel.eliminate, existence.conclusion, name))
            if isinstance(variable, Int) and _starts_with_a_range(theorem.conclusion, name):
                in_range, theorem = kernel.conjuncts(theorem)
                self._prover = self._prover.knowing([in_range])
        return self._record("", theorem)

    def exhibit(self, *values: object) -> None:
        """Give values for what the goal says exists."""
        for value in values:
            if self.goal.op != "exists":
                raise Unproved(f"nothing is asked to exist: the goal is {self.goal}")
            is_ranged = self.goal.data == "int" and _starts_with_a_range(*opened(self.goal)[::-1])
            witness = _term(value, self.goal)
            self._closers.append(partial(kernel.modus_ponens, kernel.instantiate(self.goal, witness)))
            self.goal = expect(Prop, instance(self.goal, witness))
            if is_ranged:
                in_range, self.goal = sides(self.goal)
                self._closers.append(partial(kernel.conjoin, self._prove(self._knowing(self._shown), in_range)))

    def apply(self, theorem: Theorem | Prop, *values: object, using: Given = (), why: str = "") -> Theorem:
        """A general theorem or hypothesis at these values, with its premises proved."""
        prover = self._knowing([using])
        return self._record(why, self._at(prover, self._theorem(theorem, prover), values))

    def _at(self, prover: Prover, theorem: Theorem, values: Sequence[object]) -> Theorem:
        """Of a conjunction, the parts that have variables take the values."""
        stated = theorem.conclusion
        if stated.op == "implies":
            premise = self._prove(prover, sides(stated)[0], "a premise of what is applied")
            return self._at(prover, kernel.modus_ponens(theorem, premise), values)
        if not values:
            return theorem
        if stated.op == "forall":
            return self._at(prover, at(theorem, _term(values[0], stated)), values[1:])
        if not any(part.op == "forall" for part in conjuncts(stated)):
            raise TypeError(f"{len(values)} more values are given than there are variables in {stated}")
        parts = flatten([theorem])
        return kernel.conjoin(*(self._at(prover, t, values[: _depth(t.conclusion)]) for t in parts))

    def fact(self, name: str, *values: object, using: Given = (), why: str = "") -> Theorem:
        """A textbook fact, by name, at these values."""
        return self.apply(kernel.cite(name), *values, using=using, why=why)

    def lemma(self, claim: object, *values: object, using: Given = (), why: str = "") -> Theorem:
        """Another claim, which is proved on the way, or a theorem of the library, at these values of its variables."""
        return self.apply(self.theorem(claim), *values, using=using, why=why)

    def theorem(self, claim: object) -> Theorem:
        """The same, for all values."""
        return self._prover.use(claim) if isinstance(claim, Lemma) else self._claims(claim)

    def use(self, lemma: Lemma, *values: Term | Theorem | int) -> Theorem:
        """A theorem of the library, at values for its variables and theorems for its premises."""
        theorem = self._prover.use(lemma)
        for value in values:
            is_a_premise = isinstance(value, Prop) and theorem.conclusion.op == "implies"
            theorem = applied(theorem, self._theorem(value) if is_a_premise else value)
        return theorem

    def assume(self, name: str, fact: Prop) -> Theorem:
        """Take a closed statement on trust. The verdict will show it."""
        return self._record(f"Assumed without proof: {name}", kernel.postulate(name, fact))

    def run(self, script: Script) -> Theorem:
        """Run the script, finish the goal, and undo `fix`, `suppose`, `obtain` and `exhibit`."""
        last = script(self)
        if last is not None and not isinstance(last, Theorem):
            raise TypeError(f"a proof script returns a theorem or nothing, not {last!r}")
        return self._closed([last] if last else self._shown)

    def _closed(self, steps: Sequence[Theorem]) -> Theorem:
        theorem = self._finished(steps)
        for close in reversed(self._closers):
            theorem = close(theorem)
        return theorem

    def _finished(self, steps: Sequence[Theorem]) -> Theorem:
        """The steps that are parts of the goal would only slow the search for its other parts."""
        parts, left = conjuncts(self.goal), "what is left of the goal"
        own = {part.bare for part in parts} if len(parts) > 1 else ()
        others = [step for step in flatten(steps) if step.conclusion not in own]
        if len(others) < len(list(flatten(steps))):
            steps = [self._with_either(others, steps, part, left) for part in parts]
        return self._prove(self._knowing(steps), self.goal, left)

    def _with_either(self, few: Sequence[Theorem], many: Sequence[Theorem], goal: Prop, part: str) -> Theorem:
        """With the few theorems if it can be done, and else with the many. Quick attempts come first."""
        provers = [self._knowing(few), self._knowing(many)]
        if goal.bare in provers[1].context.by_conclusion:
            return provers[1].prove(goal)
        if len(provers[0].known) < len(provers[1].known):
            for prover in (*(each.at_most(Effort.QUICK).without(Family.ARB) for each in provers), provers[0]):
                with suppress(Unproved):
                    return prover.prove(goal)
        return self._prove(provers[1], goal, part)

    def _theorem(self, given: object, prover: Prover | None = None) -> Theorem:
        if isinstance(given, Theorem):
            return given
        if not isinstance(given, Prop | Vec):
            raise TypeError(f"expected a theorem, which a step of a proof returns, or a proposition, not {given!r}")
        stated = expect(Prop, given)
        return self._by_statement.get(stated.bare) or self._prove(prover or self._prover, stated, "what was passed")

    def _theorems(self, given: Iterable[Given]) -> list[Theorem]:
        groups = (item if isinstance(item, Iterable) and not isinstance(item, Vec | str) else [item] for item in given)
        return [self._theorem(item) for group in groups for item in group]

    def _hinted(self, hints: Given | None) -> list[Theorem]:
        """A function that returns nothing offers all its steps."""
        return self._shown if hints is None else self._theorems([hints])

    def _knowing(self, given: Iterable[Given]) -> Prover:
        return self._prover.knowing(self._theorems(given))

    def _inner(self, goal: Prop, prover: Prover, *supposed: Prop) -> Proof:
        inner = Proof(goal, prover, self._claims)
        inner.hypotheses, inner._by_statement = [*self.hypotheses, *supposed], dict(self._by_statement)
        inner._outermost = self._outermost
        return inner

    def _prove(self, prover: Prover, goal: Prop, part: str = "") -> Theorem:
        try:
            return prover.prove(goal)
        except Unproved as failure:
            as_typed = {hypothesis.bare: hypothesis for hypothesis in self.hypotheses}
            raise Stuck(goal, part, [as_typed.get(t.conclusion, t.conclusion) for t in prover.known], failure) from None

    def _record(self, why: str, theorem: Theorem, lead: str = "") -> Theorem:
        """A user's step with no `why` is told in symbols, with what its case supposes."""
        if not why and _called_by_a_user():
            supposed = self.hypotheses[len(self._outermost.hypotheses) :]
            why = lead + ", given ".join(shortened(str(p)) for p in (theorem.conclusion, *supposed))
        self._shown.append(theorem)
        self._by_statement[theorem.conclusion] = theorem
        self._prover.trail.goal = None  # it is shown
        return self._prover.told(why, theorem)


def prover_of(proof: Proof) -> Prover:
    return proof._prover


def shown_by(proof: Proof) -> list[Theorem]:
    return proof._shown


def _depth(p: Term) -> int:
    """For how many variables it is stated."""
    return 1 + _depth(p.args[0]) if p.op == "forall" else _depth(p.args[1]) if p.op == "implies" else 0


def _starts_with_a_range(p: Term, index: Term) -> bool:
    if p.op != "and" or len(p.args) != 2:
        return False
    first = p.args[0].bare
    return first is (as_int(index) >= 1) or (
        first.op == "and" and len(first.args) == 2 and first.args[0] is (as_int(index) >= 0)
    )


def _last_step(fold: Term) -> Theorem:
    """n ≥ 1 ⇒ F(n) = F(n − 1) ∘ its last entry; for a maximum, from n ≥ 2."""
    step = kernel.conjuncts(kernel.unfold(fold.op, fold.args[0], as_int(minus(as_int(fold.args[1]), 1))))[1]
    premise, equation = sides(step.conclusion)
    return kernel.decide(implies(premise, kernel.agree(fold, equation.args[1])), step)
