"""Derived rules: short cuts through the kernel. Like every tactic, they need no trust."""

from collections.abc import Iterable, Iterator

from attnproof.spec.language.terms import Number, Prop, Real, Term, expect, make, number
from attnproof.spec.language.vectors import Index
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem


def at(theorem: Theorem, *values: Term) -> Theorem:
    """A universal theorem at these values."""
    for value in values:
        theorem = kernel.modus_ponens(kernel.instantiate(theorem.conclusion, value), theorem)
    return theorem


def law(name: str, *values: Number) -> Theorem:
    """A named fact at these numbers."""
    return at(kernel.cite(name), *map(number, values))


def closed(theorem: Theorem, keeping: Iterable[Term] = ()) -> Theorem:
    """The theorem with its hypotheses as premises, for all values of its variables but those to keep."""
    for hypothesis in sorted(theorem.hypotheses, key=str):
        theorem = kernel.discharge(hypothesis, theorem)
    kept = frozenset().union(*(variable.free for variable in keeping))
    for variable in sorted(theorem.conclusion.free - kept, key=str):
        theorem = kernel.generalize(make("var", (), variable), theorem)
    return theorem


def flipped(equation: Theorem) -> Theorem:
    """From s = t, or p ⇔ q, the same the other way round."""
    left, right = equation.conclusion.args
    return kernel.congruence(right, left, equation)


def flatten(theorems: Iterable[Theorem]) -> Iterator[Theorem]:
    """The theorems, with conjunctions taken apart."""
    for theorem in theorems:
        if theorem.conclusion.op == "and":
            yield from flatten(kernel.conjuncts(theorem))
        else:
            yield theorem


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
