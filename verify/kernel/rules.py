"""The proof kernel: natural deduction for typed terms, with equality, induction, and steps of arithmetic.

A `Theorem` comes only from the rules in this file, each of which checks its own side conditions. It reads:
for all values of the free variables, the hypotheses imply the conclusion. Theorems hold bare terms. Every function
is total here, with unspecified values outside its domain; `definedness` states what must be shown beyond that.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NoReturn, TypeVar, final

from attnproof.spec.language.binders import bind, call, fresh, instance
from attnproof.spec.language.operators import maximum
from attnproof.spec.language.sorts import FOLDS, fits
from attnproof.spec.language.terms import Int, Prop, Real, Term, all_of, expect, implies, make, number, prop
from attnproof.spec.verdict import Verdict
from attnproof.verify.algebra.polynomials import TooLarge, polynomial
from attnproof.verify.kernel import facts, smt
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.unrolling import unrolled

if TYPE_CHECKING:
    from attnproof.verify.enclosure.domain import Domain
    from attnproof.verify.enclosure.inequality import Advice, Attempt

E = TypeVar("E")


class Unproved(Exception):
    """A step does not follow, or was not found to. That refutes nothing.

    >>> from attnproof.spec import real
    >>> from attnproof.verify.kernel.rules import decide
    >>> decide(real("x") > 0)
    Traceback (most recent call last):
    attnproof.verify.kernel.rules.Unproved: could not show 0 < x
    """

    def __str__(self) -> str:
        return "".join(map(str, self.args))  # terms are printed only if someone reads the message


class OverBudget(Unproved):
    """Z3 gave up on a step, which may yet follow."""


@final
class Theorem:
    """A proved statement, with the step that gave it and all that it rests on.

    `rule`, `premises` and `terms` are what another checker needs to replay the step.

    >>> from attnproof.spec import real
    >>> from attnproof.verify.kernel.rules import assume
    >>> assume(real("x") > 0)
    0 < x ⊢ 0 < x
    """

    __slots__ = ("cites", "conclusion", "hypotheses", "postulates", "premises", "rule", "terms", "uses_arb")
    hypotheses: frozenset[Prop]
    conclusion: Prop
    rule: str
    premises: tuple[Theorem, ...]
    terms: tuple[Term | str, ...]
    cites: frozenset[str]  # the families of facts
    postulates: frozenset[tuple[str, Prop]]
    uses_arb: bool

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
    terms: Sequence[Term | str] = (),
    *,
    assumes: Iterable[Prop] = (),
    discharges: Sequence[Prop] = (),
    cites: Iterable[str] = (),
    postulates: Iterable[tuple[str, Prop]] = (),
) -> Theorem:
    _require_theorems(premises)
    _require(not expect(Prop, conclusion).loose, "a bound variable has escaped its binder")
    hypotheses, cited, postulated = frozenset(assumes), frozenset(cites), frozenset(postulates)
    uses_arb = rule in ("evaluate", "enclose")
    for premise in premises:
        hypotheses = _union(hypotheses, premise.hypotheses)
        cited, postulated = _union(cited, premise.cites), _union(postulated, premise.postulates)
        uses_arb = uses_arb or premise.uses_arb
    theorem, put = object.__new__(Theorem), object.__setattr__
    put(theorem, "hypotheses", hypotheses.difference(discharges) if discharges else hypotheses)
    put(theorem, "conclusion", conclusion.bare)
    put(theorem, "rule", rule)
    put(theorem, "premises", tuple(premises))
    put(theorem, "terms", tuple([term if isinstance(term, str) else term.bare for term in terms]))
    put(theorem, "cites", cited)
    put(theorem, "postulates", postulated)
    put(theorem, "uses_arb", uses_arb)
    return theorem


def _union(first: frozenset[E], second: frozenset[E]) -> frozenset[E]:
    """Most theorems rest on what a premise rests on, and share its set."""
    return second if first <= second else first if second <= first else first | second


def _require(condition: bool, *complaint: object) -> None:
    if not condition:
        raise Unproved(*complaint)


def _require_theorems(premises: Sequence[Theorem]) -> None:
    _require(set(map(type, premises)) <= {Theorem}, "a premise is not a theorem")


def _require_fresh(variable: Term, others: Iterable[Term]) -> None:
    if variable.op != "var" or any(variable.free <= other.free for other in others):
        raise Unproved(variable, " is not an arbitrary variable here: something else speaks of it")


# Connectives


def assume(p: Prop) -> Theorem:
    """p ⊢ p."""
    return _derive("assume", p, assumes=[expect(Prop, p).bare])


def discharge(p: Prop, theorem: Theorem) -> Theorem:
    """From Γ, p ⊢ q, infer Γ ⊢ p ⇒ q."""
    return _derive("discharge", implies(p.bare, theorem.conclusion), [theorem], discharges=[p.bare])


def modus_ponens(implication: Theorem, premise: Theorem) -> Theorem:
    """From p ⇒ q or p ⇔ q, and p, infer q."""
    stated = implication.conclusion
    _require(stated.op in ("implies", "iff") and stated.args[0] is premise.conclusion, "the premise does not match")
    return _derive("modus ponens", stated.args[1], [implication, premise])


def conjoin(*parts: Theorem) -> Theorem:
    """From each of p, q, …, infer p ∧ q ∧ …"""
    return _derive("conjoin", prop("and", *(part.conclusion for part in parts)), parts)


def conjuncts(theorem: Theorem) -> list[Theorem]:
    """From p ∧ q ∧ …, infer each."""
    _require(theorem.conclusion.op == "and", "that is not a conjunction")
    return [_derive("conjunct", part, [theorem]) for part in theorem.conclusion.args]


# Quantifiers and induction


def generalize(variable: Term, theorem: Theorem) -> Theorem:
    """∀-introduction: from Γ ⊢ P(x), where Γ does not speak of x, infer Γ ⊢ ∀x. P(x)."""
    _require_fresh(variable, theorem.hypotheses)
    return _derive("generalize", bind("forall", variable, theorem.conclusion), [theorem], [variable])


def instantiate(quantified: Prop, value: Term) -> Theorem:
    """⊢ (∀x. P(x)) ⇒ P(t), or ∃-introduction, ⊢ P(t) ⇒ ∃x. P(x)."""
    _require(quantified.op in ("forall", "exists") and not value.loose, "there is nothing to instantiate")
    quantified = quantified.bare
    body = expect(Prop, instance(quantified, value.bare))
    conclusion = implies(quantified, body) if quantified.op == "forall" else implies(body, quantified)
    return _derive("instantiate", conclusion, terms=[quantified, value])


def choice(quantified: Prop, name: Term) -> Prop:
    """What it means to name a witness, (∃x. P(x)) ⇒ P(c), or a counterexample, P(c) ⇒ ∀x. P(x)."""
    _require(quantified.op in ("forall", "exists") and name.sort == quantified.data, "the name does not fit")
    quantified = quantified.bare
    body = expect(Prop, instance(quantified, name.bare))
    return implies(quantified, body) if quantified.op == "exists" else implies(body, quantified)


def eliminate(quantified: Prop, name: Term, theorem: Theorem) -> Theorem:
    """∃-elimination: drop the hypothesis `choice(quantified, name)`, if nothing else speaks of the name."""
    chosen = choice(quantified, name)
    _require_fresh(name, [quantified.bare, theorem.conclusion, *(theorem.hypotheses - {chosen})])
    return _derive("eliminate", theorem.conclusion, [theorem], [quantified, name], discharges=[chosen])


def induction(k: Int, p: Prop, start: int, base: Theorem, step: Theorem) -> Theorem:
    """From P(start) and k ≥ start ∧ P(k) ⇒ P(k + 1) for an arbitrary integer k, infer ∀k ≥ start. P(k)."""
    k, p, first = expect(Int, k).bare, p.bare, expect(Int, number(start))
    _require_fresh(k, step.hypotheses)
    _require(first.op == "num", "an induction starts at a numeral")
    predicate = bind("lam", k, p)
    _require(base.conclusion is call(predicate, first), "the base case does not match")
    following = expect(Prop, call(predicate, k + 1))
    _require(step.conclusion is implies((k >= first) & p, following), "the step does not match")
    return _derive("induction", bind("forall", k, implies(k >= first, p)), [base, step], [k, p, first])


# Equality


def agree(left: Term, right: Term) -> Prop:
    """Equality at any sort: = of numbers, ⇔ of propositions, and of functions the same at every argument."""
    if isinstance(left.sort, tuple):
        x = fresh("x", left.sort[0])
        return expect(Prop, bind("forall", x, agree(call(left, x), call(right, x))))
    return prop("iff" if left.sort == "prop" else "eq", left, right)


def congruence(left: Term, right: Term, *equations: Theorem) -> Theorem:
    """Two terms agree if they differ only in parts that agree, by the equations read in either direction.

    A part under a binder cannot be replaced alone: its function must agree as a whole.
    """
    _require_theorems(equations)
    known = {equation.conclusion for equation in equations}
    pairs, seen = [(left.bare, right.bare)], set()
    while pairs:
        s, t = pairs.pop()
        if s is t or (id(s), id(t)) in seen:
            continue
        seen.add((id(s), id(t)))
        _require(fits(s.sort, t.sort) or fits(t.sort, s.sort), s, " is not of the sort of ", t)
        if agree(s, t) not in known and agree(t, s) not in known:
            alike = (s.op, s.data, len(s.args)) == (t.op, t.data, len(t.args))
            _require(alike and bool(s.args) and s.op not in ("lam", "forall", "exists"), s, " is not known to be ", t)
            pairs += zip(s.args, t.args, strict=True)
    return _derive("congruence", agree(left.bare, right.bare), equations, [left, right])


# What folds, definitions and recursions mean


def unfold(op: str, entries: Term, k: Int) -> Theorem:
    """The definition of a fold F: its first value, F(k + 1) = F(k) ∘ entries(k) from there on, and no change before."""
    _require(op in FOLDS, "that is not a fold")

    def fold(n: Int | int) -> Real:
        return expect(Real, make(op, (entries, number(n))))

    entry = expect(Real, call(entries, k))
    start, first, following = {
        "sum": (0, number(0), fold(k) + entry),
        "prod": (0, number(1), fold(k) * entry),
        "greatest": (1, expect(Real, call(entries, number(0))), maximum(fold(k), entry)),
    }[op]
    step, before = implies(k >= start, agree(fold(k + 1), following)), implies(k <= start, agree(fold(k), first))
    return _derive("unfold", all_of(agree(fold(start), first), step, before), terms=[op, entries, k])


def expand(term: Term) -> Theorem:
    """A definition agrees with its body. A recursion agrees with its start up to 0, and with one more step past it."""
    _require(term.op in ("definition", "iterate"), "that is neither a definition nor a recursion")
    term = term.bare
    if term.op == "definition":
        return _derive("expand", agree(term, call(*term.args)), terms=[term])
    step, start, times = term.args[0], term.args[1], expect(Int, term.args[2])
    last = call(step, times - 1, make("iterate", (step, start, times - 1)))
    conclusion = implies(times <= 0, agree(term, start)) & implies(times >= 1, agree(term, last))
    return _derive("expand", conclusion, terms=[term])


def unroll(term: Term) -> Theorem:
    """A term agrees with itself written out at known lengths, with its arithmetic on numerals done."""
    return _derive("unroll", agree(term.bare, unrolled(term)), terms=[term])


# Arithmetic


def field(left: Real, right: Real, *nonzero: Theorem) -> Theorem:
    """An identity of polynomials. It may cancel each t for which a premise says t ≠ 0."""
    _require_theorems(nonzero)
    divisors = set()
    for premise in nonzero:
        stated = premise.conclusion
        says_nonzero = stated.op == "not" and stated.args[0].op == "eq" and stated.args[0].args[1] is number(0)
        _require(says_nonzero, "a premise does not say t ≠ 0")
        divisors.add(stated.args[0].args[0])
    try:
        _require(not polynomial(left.bare - right.bare, divisors), left, " does not multiply out to ", right)
    except TooLarge:
        raise OverBudget("the polynomials are too large to multiply out") from None
    return _derive("field", agree(left, right), nonzero)


def decide(
    goal: Prop, *premises: Theorem, budgets: tuple[int, ...] = smt.BUDGETS, deadline: float | None = None
) -> Theorem:
    """A step of arithmetic: Z3 finds that premises contradict the goal's negation. Those that it used are kept."""
    _require_theorems(premises)
    stated = [*(p.conclusion for p in premises), ~goal]
    answer = smt.solve(*stated, budgets=budgets, deadline=deadline, core=True, keeps_last=True)
    if answer.status != "unsat":
        raise (Unproved if answer.status == "sat" else OverBudget)("could not show ", goal)
    return _derive("Z3", goal, [premise for k, premise in enumerate(premises) if k in answer.core])


def evaluate(p: Prop, most_bits: int = 1 << 16) -> Theorem:
    """A proposition without variables or binders, found to be true in exact arithmetic or Arb."""
    from attnproof.verify.enclosure.points import truth

    _require(not p.bare.free and truth(p.bare, most_bits=most_bits) is True, "could not show ", p)
    return _derive("evaluate", p)


def enclose(
    goal: Prop, domain: Domain, boxes: int, steer: Callable[[Attempt], Advice], deadline: float | None = None
) -> Theorem:
    """⊢ x in the box, and the domain's conditions defined and true ⇒ u < v or u ≤ v, by Arb on so many boxes."""
    from attnproof.verify.enclosure.inequality import certify_negative

    _require(goal.bare.op in ("lt", "le"), "an enclosure shows an inequality, not ", goal)
    u, v = (expect(Real, side) for side in goal.bare.args)
    limit = math.inf if deadline is None else deadline
    try:
        found = certify_negative(u - v, domain, strict=goal.bare.op == "lt", boxes=boxes, deadline=limit, steer=steer)
    except (TimeoutError, ValueError) as error:
        raise Unproved(error) from None
    _require(found.verdict == Verdict.CERTIFIED, "could not enclose ", goal)
    ends = zip(domain.variables, domain.ends, strict=True)
    inside = [bound for x, (low, high) in ends for bound in (prop("le", low, x), prop("le", x, high))]
    inside += [part for condition in domain.conditions for part in (defined(condition), condition)]
    return _derive("enclose", implies(prop("and", *inside), goal), terms=domain.variables)


def enclose_at_once(goal: Prop, box: Mapping[Term, tuple[Fraction | float, Fraction | float]]) -> Theorem:
    """⊢ x in the box ⇒ u < v or u ≤ v, by one pass of interval arithmetic. An end is a rational or ±inf."""
    from attnproof.verify.enclosure import inequality

    _require(goal.bare.op in ("lt", "le"), "an enclosure shows an inequality, not ", goal)
    _require(all(x.op == "var" and x.sort == "real" for x in box), "a box has real variables")
    u, v = (expect(Real, side) for side in goal.bare.args)
    try:
        span = inequality.enclose(u - v, box)
    except ValueError as error:
        raise Unproved(error) from None
    _require(span is not None and (span[1] < 0 if goal.bare.op == "lt" else span[1] <= 0), "could not enclose ", goal)
    inside = [prop("le", number(Fraction(low)), x) for x, (low, _) in box.items() if low != -math.inf]
    inside += [prop("le", x, number(Fraction(high))) for x, (_, high) in box.items() if high != math.inf]
    return _derive("enclose", implies(prop("and", *inside), goal), terms=list(box))


# What is taken on trust


def cite(name: str) -> Theorem:
    """A textbook fact, which everything derived from it will list."""
    fact = facts.FACTS.get(name)
    if fact is None:
        raise Unproved(f"there is no fact called {name!r}; the facts are {', '.join(facts.FACTS)}")
    _require(not fact.statement.free, "a fact has free variables")
    return _derive("cite", fact.statement, terms=[name], cites=[fact.family])


def postulate(name: str, p: Prop) -> Theorem:
    """A user's own fact, unproved, which everything derived from it will list."""
    _require(not expect(Prop, p).free, f"the assumed fact {name!r} has free variables; bind them with forall()")
    return _derive("postulate", p, terms=[name], postulates=[(name, p)])
