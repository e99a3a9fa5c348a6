"""The proof kernel: natural deduction for typed terms, with induction and quantifier-free Z3 steps.

A `Theorem` comes only from the rules in this file, each of which checks its own side conditions. It reads:
for all values of the free variables, the hypotheses imply the conclusion. Every function is total here,
with unspecified values outside its domain; `definedness` states what must be shown beyond that.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NoReturn, final

from attnproof.spec.language.binders import bind, call, instance
from attnproof.spec.language.operators import maximum
from attnproof.spec.language.terms import FOLDS, Int, Prop, Real, Term, expect, implies, make, number, prop
from attnproof.verify.kernel import smt
from attnproof.verify.kernel.facts import FACTS


class Unproved(Exception):
    """A step does not follow, or was not found to. That refutes nothing."""


class OverBudget(Unproved):
    """Z3 gave up on a step, which may yet follow."""


@final
class Theorem:
    """A proved statement, with the rule and premises that gave it and the facts that it rests on."""

    __slots__ = ("cites", "conclusion", "hypotheses", "postulates", "premises", "rule")
    hypotheses: frozenset[Prop]
    conclusion: Prop
    rule: str
    premises: tuple[Theorem, ...]
    cites: frozenset[str]
    postulates: frozenset[tuple[str, Prop]]

    def __new__(cls, *_: object) -> Theorem:
        raise TypeError("only the rules of the kernel make a theorem")

    def __init_subclass__(cls) -> NoReturn:
        raise TypeError("only the rules of the kernel make a theorem")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("theorems are immutable")

    def __repr__(self) -> str:
        return f"{', '.join(sorted(map(str, self.hypotheses)))} ⊢ {self.conclusion}".strip()


def _derive(
    rule: str,
    conclusion: Term,
    premises: Sequence[Theorem] = (),
    *,
    assumes: Iterable[Prop] = (),
    discharges: Iterable[Prop] = (),
    cites: Iterable[str] = (),
    postulates: Iterable[tuple[str, Prop]] = (),
) -> Theorem:
    _require(all(type(premise) is Theorem for premise in premises), "a premise is not a theorem")
    _require(not expect(Prop, conclusion).loose, "a bound variable has escaped its binder")
    theorem = object.__new__(Theorem)
    for name, value in {
        "hypotheses": frozenset(assumes).union(*(p.hypotheses for p in premises)).difference(discharges),
        "conclusion": conclusion,
        "rule": rule,
        "premises": tuple(premises),
        "cites": frozenset(cites).union(*(p.cites for p in premises)),
        "postulates": frozenset(postulates).union(*(p.postulates for p in premises)),
    }.items():
        object.__setattr__(theorem, name, value)
    return theorem


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Unproved(complaint)


def _require_fresh(variable: Term, others: Iterable[Term]) -> None:
    if variable.op != "var" or any(variable.free <= other.free for other in others):
        raise Unproved(f"{variable} is not an arbitrary variable here: something else speaks of it")


def assume(p: Prop) -> Theorem:
    """p ⊢ p."""
    return _derive("assume", p, assumes=[p])


def discharge(p: Prop, theorem: Theorem) -> Theorem:
    """From Γ, p ⊢ q, infer Γ ⊢ p ⇒ q."""
    return _derive("discharge", implies(p, theorem.conclusion), [theorem], discharges=[p])


def modus_ponens(implication: Theorem, premise: Theorem) -> Theorem:
    """From p ⇒ q and p, infer q."""
    stated = implication.conclusion
    _require(stated.op == "implies" and stated.args[0] is premise.conclusion, "the premise does not match")
    return _derive("modus ponens", stated.args[1], [implication, premise])


def conjoin(*parts: Theorem) -> Theorem:
    """From each of p, q, …, infer p ∧ q ∧ …"""
    return _derive("conjoin", prop("and", *(part.conclusion for part in parts)), parts)


def conjuncts(theorem: Theorem) -> list[Theorem]:
    """From p ∧ q ∧ …, infer each."""
    _require(theorem.conclusion.op == "and", "that is not a conjunction")
    return [_derive("conjunct", part, [theorem]) for part in theorem.conclusion.args]


def generalize(variable: Term, theorem: Theorem, shape: tuple[Term, ...] = ()) -> Theorem:
    """∀-introduction: from Γ ⊢ P(x), where Γ does not speak of x, infer Γ ⊢ ∀x. P(x)."""
    _require_fresh(variable, theorem.hypotheses)
    return _derive("generalize", bind("forall", variable, theorem.conclusion, shape), [theorem])


def instantiate(quantified: Prop, value: Term) -> Theorem:
    """⊢ (∀x. P(x)) ⇒ P(t), or ∃-introduction, ⊢ P(t) ⇒ ∃x. P(x)."""
    _require(quantified.op in ("forall", "exists") and not value.loose, "there is nothing to instantiate")
    body = expect(Prop, instance(quantified, value))
    return _derive("instantiate", implies(quantified, body) if quantified.op == "forall" else implies(body, quantified))


def choice(quantified: Prop, name: Term) -> Prop:
    """What it means to name a witness, (∃x. P(x)) ⇒ P(c), or a counterexample, P(c) ⇒ ∀x. P(x)."""
    _require(quantified.op in ("forall", "exists") and name.sort == quantified.data, "the name does not fit")
    body = expect(Prop, instance(quantified, name))
    return implies(quantified, body) if quantified.op == "exists" else implies(body, quantified)


def eliminate(quantified: Prop, name: Term, theorem: Theorem) -> Theorem:
    """∃-elimination: drop the hypothesis `choice(quantified, name)`, if nothing else speaks of the name."""
    chosen = choice(quantified, name)
    _require_fresh(name, [quantified, theorem.conclusion, *(theorem.hypotheses - {chosen})])
    return _derive("eliminate", theorem.conclusion, [theorem], discharges=[chosen])


def induction(k: Int, p: Prop, start: int, base: Theorem, step: Theorem) -> Theorem:
    """From P(start) and k ≥ start ∧ P(k) ⇒ P(k + 1) for an arbitrary integer k, infer ∀k ≥ start. P(k)."""
    _require_fresh(expect(Int, k), step.hypotheses)
    predicate = bind("lam", k, p)
    _require(base.conclusion is call(predicate, expect(Int, number(start))), "the base case does not match")
    _require(
        step.conclusion is implies((k >= start) & p, expect(Prop, call(predicate, k + 1))), "the step does not match"
    )
    return _derive("induction", bind("forall", k, implies(k >= start, p)), [base, step])


def unfold(op: str, entries: Term, k: Int) -> Theorem:
    """The definition of a fold F: its first value, and F(k + 1) = F(k) ∘ entries(k) from there on."""
    _require(op in FOLDS, "that is not a fold")

    def fold(n: Int | int) -> Real:
        return expect(Real, make(op, (entries, number(n))))

    entry = expect(Real, call(entries, k))
    start, first, following = {
        "sum": (0, number(0), fold(k) + entry),
        "prod": (0, number(1), fold(k) * entry),
        "greatest": (1, expect(Real, call(entries, number(0))), maximum(fold(k), entry)),
    }[op]
    return _derive("unfold", (fold(start) == first) & implies(k >= start, fold(k + 1) == following))


def decide(
    goal: Prop, *premises: Theorem, budgets: tuple[int, ...] = smt.BUDGETS, deadline: float | None = None
) -> Theorem:
    """A step of real arithmetic: Z3 finds that the premises contradict the goal's negation."""
    answer = smt.solve(*(p.conclusion for p in premises), ~goal, budgets=budgets, deadline=deadline)
    if answer.status != "unsat":
        raise (Unproved if answer.status == "sat" else OverBudget)(f"could not show {goal}")
    return _derive("Z3", goal, premises)


def cite(name: str) -> Theorem:
    """A textbook fact, which everything derived from it will list."""
    if name not in FACTS:
        raise Unproved(f"there is no fact called {name!r}; the facts are {', '.join(FACTS)}")
    return _derive("cite", FACTS[name].statement, cites=[FACTS[name].family])


def postulate(name: str, p: Prop) -> Theorem:
    """A user's own fact, unproved, which everything derived from it will list."""
    if expect(Prop, p).free:
        raise Unproved(f"the assumed fact {name!r} has free variables; bind them with forall()")
    return _derive("postulate", p, postulates=[(name, p)])
