"""Derived rules: short cuts through the kernel. Like every tactic, they need no trust."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import cast

from attnproof.spec.language.binders import bind, call, opened, rebuild
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.operators import FUNCTIONS, UNFOLDINGS, Elementary
from attnproof.spec.language.sorts import BINDERS, FOLDS, fits
from attnproof.spec.language.terms import Int, Number, Prop, Real, T, Term, below, expect, make, number, real, subterms
from attnproof.verify.algebra.term_order import key
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.kernel.unrolling import expansion

_LINEAR = ("lt", "le", "eq", "not", "and", "or", "add", "sub", "neg")
_INDEXED = frozenset({*FOLDS, "app", "cut", "definition", "iterate"})


def at(theorem: Theorem, *values: Term) -> Theorem:
    """A universal theorem at these values."""
    for value in values:
        theorem = kernel.modus_ponens(kernel.instantiate(theorem.conclusion, value), theorem)
    return theorem


def law(name: str, *values: Number) -> Theorem:
    """A named fact at these numbers."""
    return at(kernel.cite(name), *map(number, values))


def unfolding(name: str) -> Theorem:
    """For all t, the function of this name is what it abbreviates."""
    return _unfolding(FUNCTIONS[name])


@cache
def _unfolding(function: Elementary) -> Theorem:
    t = real("t")
    return kernel.generalize(t, kernel.decide(function(t) == UNFOLDINGS[function.name](t)))


def described(term: Term, value: Term) -> Theorem:
    """For a term that is defined as the number with a property: if the value has that property, so has the term."""
    head, indices = head_and_arguments(term.bare)
    equation = at(kernel.expand(head), *indices)
    description = equation.conclusion.args[1]
    fact = kernel.cite("the integer" if description.sort == "int" else "the real")
    rule = at(fact, description.args[0], value.bare)
    premise = expect(Prop, rule.conclusion.args[0])
    named, body = (make("definition", (description.args[0], t), ("property", 0)) for t in (description, term.bare))
    same = Calculation(call(*named.args)).by(flipped(kernel.expand(named))).by(kernel.congruence(named, body, equation))
    return kernel.discharge(premise, same.by(kernel.expand(body)).forward(applied(rule, kernel.assume(premise))))


def general(theorem: Theorem, *variables: Term) -> Theorem:
    """The theorem for all values of these variables."""
    for variable in reversed(variables):
        theorem = kernel.generalize(variable, theorem)
    return theorem


def implied(theorem: Theorem, *premises: Prop) -> Theorem:
    """p ⇒ q ⇒ … ⇒ the theorem, which no longer supposes these."""
    for premise in reversed(premises):
        theorem = kernel.discharge(premise, theorem)
    return theorem


def given(theorem: Theorem, *premises: Theorem) -> Theorem:
    """The theorem, with proofs in place of some of its hypotheses."""
    for premise in premises:
        if premise.conclusion in theorem.hypotheses and premise.rule != "assume":
            theorem = kernel.modus_ponens(kernel.discharge(premise.conclusion, theorem), premise)
    return theorem


def instantiated(theorem: Theorem, values: Mapping[Term, Term]) -> Theorem:
    """The theorem and what it supposes, with a value for each of these variables."""
    supposed = [p for p in sorted(theorem.hypotheses, key=key) if any(x.free <= p.free for x in values)]
    theorem = at(general(implied(theorem, *supposed), *values), *values.values())
    for _ in supposed:
        theorem = kernel.modus_ponens(theorem, kernel.assume(sides(theorem.conclusion)[0]))
    return theorem


def rewritten(theorem: Theorem, goal: Prop, *equations: Theorem) -> Theorem:
    """The goal, from a theorem that differs from it only in parts that the equations make equal."""
    if theorem.conclusion is goal.bare:
        return theorem
    return kernel.modus_ponens(kernel.congruence(theorem.conclusion, goal, *equations), theorem)


def obtained(existence: Theorem, name: Term) -> Theorem:
    """What the theorem says of that which exists, under this name. `kernel.eliminate` takes the name away again."""
    return kernel.modus_ponens(kernel.assume(kernel.choice(existence.conclusion, name)), existence)


def closed(theorem: Theorem, keeping: Iterable[Term] = ()) -> Theorem:
    """The theorem with its hypotheses as premises, for all values of its variables but those to keep."""
    theorem = implied(theorem, *sorted(theorem.hypotheses, key=key)[::-1])
    names = theorem.conclusion.free.difference(*(variable.free for variable in keeping))
    return general(theorem, *(make("var", (), name) for name in sorted(names, key=str, reverse=True)))


def flipped(equation: Theorem) -> Theorem:
    """From s = t, or p ⇔ q, the same the other way round."""
    left, right = equation.conclusion.args
    return kernel.congruence(right, left, equation)


def flatten(theorems: Iterable[Theorem]) -> Iterator[Theorem]:
    """The theorems, with conjunctions taken apart. One that is shared is taken apart once."""
    opened, waiting = set[Prop](), list(theorems)[::-1]
    while waiting:
        theorem = waiting.pop()
        if theorem.conclusion.op != "and":
            yield theorem
        elif theorem.conclusion not in opened:
            opened.add(theorem.conclusion)
            waiting += reversed(kernel.conjuncts(theorem))


def sides(p: Prop) -> list[Prop]:
    return [expect(Prop, arg) for arg in p.args]


def entries(fold: Real) -> Term:
    """The map from indices that a sum, product or maximum runs over."""
    fold = fold.bare
    if fold.op not in ("sum", "prod", "greatest"):
        raise TypeError(f"{fold} is not a sum, product or maximum over a vector of unknown length")
    return fold.args[0]


def upto(fold: Real, k: Index) -> Real:
    """The same sum, product or maximum, over its first k entries.

    >>> from attnproof.spec import dimension, total, vector
    >>> upto(total(vector("v", dimension("n"))), dimension("k"))
    Σ[i < k](v[i])
    """
    return expect(Real, make(fold.bare.op, (entries(fold), number(k))))


def head_and_arguments(term: Term) -> tuple[Term, list[Term]]:
    arguments: list[Term] = []
    while term.op == "app":
        term, arguments = term.args[0], [term.args[1], *arguments]
    return term, arguments


def applied(rule: Theorem, *arguments: Term | Theorem | int) -> Theorem:
    """A general theorem at values for its variables and theorems for its premises, in the order that it asks."""
    for argument in arguments:
        if isinstance(argument, Theorem):
            rule = kernel.modus_ponens(rule, argument)
        else:
            rule = at(rule, argument if isinstance(argument, Term) else number(argument))
    return rule


def specialised(rule: Theorem, values: Iterable[Term], attempt: Callable[[Prop], Theorem | None]) -> Theorem:
    """A general theorem at these values, with each part of the premises before, between and after them proved."""
    remaining = list(values)
    while remaining or rule.conclusion.op == "implies":
        has_premise = rule.conclusion.op == "implies"
        rule = applied(rule, _part_by_part(sides(rule.conclusion)[0], attempt) if has_premise else remaining.pop(0))
    return rule


def _part_by_part(p: Prop, attempt: Callable[[Prop], Theorem | None]) -> Theorem:
    if p.op == "and":
        return kernel.conjoin(*(_part_by_part(part, attempt) for part in sides(p)))
    if (theorem := attempt(p)) is None:
        raise Unproved("could not show ", p)
    return theorem


def conditionally(rule: Theorem, values: Iterable[Term], attempt: Callable[[Prop], Theorem | None]) -> Theorem:
    """A general theorem at these values. The premises that the attempt does not prove stay premises."""
    left: list[Prop] = []

    def premise(p: Prop) -> Theorem:
        if (shown := attempt(p)) is not None:
            return shown
        left.append(p)
        return kernel.assume(p)

    theorem = specialised(rule, values, premise)
    return implied(theorem, *left)


def asserted(statement: Term) -> tuple[list[Term], Term]:
    """New variables for those that a statement is for, and what it says of them once its premises are met."""
    variables = []
    while statement.op in ("forall", "implies"):
        if statement.op == "forall":
            variable, statement = opened(statement)
            variables.append(variable)
        else:
            statement = statement.args[1]
    return variables, statement


def negation(p: Prop) -> Prop:
    return sides(p)[0] if p.op == "not" else ~p


def operands(term: Term) -> tuple[Real, Real]:
    """The first and the last argument."""
    return expect(Real, term.args[0]), expect(Real, term.args[-1])


def size(*terms: Term) -> int:
    """The number of distinct subterms."""
    seen = level = set(terms)
    while level := {arg for term in level for arg in term.args} - seen:
        seen |= level
    return len(seen)


def abstracted(variables: Sequence[Term], body: Term) -> Term:
    """The function of these variables, or the array with these indices."""
    for variable in reversed(variables):
        body = bind("lam", variable, body)
    return body


def mentions(term: Term, *ops: str) -> bool:
    """Outside the property that describes a sealed word, which is never opened unasked."""
    return any(t.op in ops for t in subterms(term, enter=lambda t: t.op != "the"))


@lru_cache(maxsize=1 << 12)
def is_on_indices(p: Prop) -> bool:
    """Whether it is linear in integer variables, so that Z3 decides it as it stands."""
    parts = subterms(p, enter=_is_linear)
    return all(_is_linear(t) or (t.op in ("var", "num") and t.sort == "int") for t in parts)


def _is_linear(term: Term) -> bool:
    return term.op in _LINEAR or (term.op == "mul" and "num" in (term.args[0].op, term.args[1].op))


def for_every(i: Int, n: Term, pointwise: Theorem, *conditions: Prop) -> Theorem:
    """From a theorem that supposes 0 ≤ i < n and the conditions, the same for every such i."""
    return kernel.generalize(i, implied(pointwise, below(i, as_int(n)), *conditions))


def entry(fold: Term, i: Term) -> Real:
    return expect(Real, call(fold.args[0], i))


def folded(op: str, i: Int, body: Term, n: Term) -> Real:
    return expect(Real, make(op, (bind("lam", i, body), n)))


def replaced(root: T, new: Mapping[Term, Term]) -> T:
    """The term with some parts replaced, outside binders. An index or a length is replaced only by an integer."""
    done = dict(new)
    for term in subterms(root, enter=lambda t: t not in new and t.op not in BINDERS):
        if term not in done and term.op in BINDERS:
            done[term] = term
        elif term not in done:
            args = (
                arg if term.op in _INDEXED and not fits(done[arg].sort, arg.sort) else done[arg] for arg in term.args
            )
            done[term] = rebuild(term, tuple(args))
    return cast("T", done[root])


class Calculation:
    """A chain of equal terms, or of equivalent propositions, from `start` to `end`."""

    def __init__(self, start: Term) -> None:
        self.start = self.end = start
        self._theorem: Theorem | None = None

    @property
    def theorem(self) -> Theorem:
        return self._theorem or kernel.congruence(self.start, self.start)

    @property
    def value(self) -> Real:
        return expect(Real, self.end)

    @property
    def proposition(self) -> Prop:
        return expect(Prop, self.end)

    def by(self, step: Theorem | Calculation) -> Calculation:
        """One more link, whose left side is the present end."""
        if isinstance(step, Calculation):
            return self if step._theorem is None else self.by(step._theorem)
        left, right = step.conclusion.args
        if left is not self.end:
            raise Unproved(left, " does not continue a calculation at ", self.end)
        if self._theorem is not None:
            longer = kernel.congruence(self._theorem.conclusion, kernel.agree(self.start, right), step)
            step = kernel.modus_ponens(longer, self._theorem)
        self._theorem, self.end = step, right
        return self

    def inside(self, *steps: Theorem | Calculation) -> Calculation:
        """Replace parts of the end, by equations whose left sides they are."""
        equations = [e for e in (s._theorem if isinstance(s, Calculation) else s for s in steps) if e is not None]
        new = replaced(self.end, {e.conclusion.args[0]: e.conclusion.args[1] for e in equations})
        return self if new is self.end else self.by(kernel.congruence(self.end, new, *equations))

    def to(self, new: Term, *nonzero: Theorem) -> Calculation:
        """Go on to the same polynomial, written another way."""
        return self if new is self.end else self.by(kernel.field(self.value, expect(Real, new), *nonzero))

    def to_equal_arguments(self, new: Term) -> Calculation:
        """Go on to the same function of the same polynomials, written another way."""
        pairs = [(expect(Real, s), expect(Real, t)) for s, t in zip(self.end.args, new.args, strict=True) if s is not t]
        return self.by(kernel.congruence(self.end, new, *(kernel.field(s, t) for s, t in pairs))) if pairs else self

    def forward(self, premise: Theorem) -> Theorem:
        """From a theorem of the start, one of the end."""
        return premise if self._theorem is None else kernel.modus_ponens(self._theorem, premise)

    def backward(self, premise: Theorem) -> Theorem:
        """From a theorem of the end, one of the start."""
        return premise if self._theorem is None else kernel.modus_ponens(flipped(self._theorem), premise)


def opened_definitions(roots: Sequence[Term], depth: int = 3) -> list[Term]:
    """The terms in sight, with those that the definitions among them stand for."""
    found = [t for t in subterms(*roots, enter=lambda t: t.op not in ("forall", "exists")) if not t.loose]
    meanings = [meaning for t in found if isinstance(t, Real) and (meaning := expansion(t)) is not None]
    return list(dict.fromkeys([*found, *(opened_definitions(meanings, depth - 1) if depth and meanings else ())]))
