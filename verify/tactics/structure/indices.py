"""The conditions that a deep term is defined, of which there are many: indices in range, and divisors that are not 0.

Most follow from their form and the ranges of the indices. The other hypotheses would only slow them down.
"""

from attnproof.spec.language.indices import as_int
from attnproof.spec.language.quantifiers import index_range
from attnproof.spec.language.terms import Prop, make, number, subterms
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.prover.derived import is_on_indices
from attnproof.verify.prover.driver import Effort, Hopeless, Prover
from attnproof.verify.tactics.arithmetic.finishing import not_whole, relevant


def by_indices_alone(prover: Prover, goal: Prop) -> Theorem | None:
    """A comparison of indices, or that something is not 0, in one small step."""
    if not is_on_indices(goal) and (goal.op != "not" or goal.args[0].op != "eq"):
        return None
    ranges = _ranges(prover)
    try:
        return prover.decide(goal, *ranges, budgets=BUDGETS[:1])
    except Unproved:
        if is_on_indices(goal) and prover.effort == Effort.SIDE and len(relevant(prover.known, goal)) == len(ranges):
            raise Hopeless from None  # nothing else bears on it
        raise


def by_ranges_alone(prover: Prover, goal: Prop) -> Theorem | None:
    """With only what is known of integers, which most conditions of definedness need and no more."""
    ranges = [t for t in prover.known if not not_whole(t.conclusion.free)]
    if prover.effort == Effort.SIDE or not not_whole(goal.free) or len(prover.known) - len(ranges) < 3:
        return None
    return prover.only(ranges).at_most(Effort.SIDE).prove(goal)


def by_plain_hypotheses(prover: Prover, goal: Prop) -> Theorem | None:
    """That something is not 0, without the hypotheses that say what exists or bring in other definitions."""
    if goal.op != "not" or goal.args[0].op != "eq":
        return None
    own = {t.name for t in subterms(goal) if t.op == "definition"}

    def is_plain(p: Prop) -> bool:
        return not any(t.op == "exists" or (t.op == "definition" and t.name not in own) for t in subterms(p))

    plain = [theorem for theorem in prover.known if is_plain(theorem.conclusion)]
    return prover.only(plain).at_most(Effort.QUICK).prove(goal) if len(plain) < len(prover.known) else None


def by_an_example(prover: Prover, goal: Prop) -> Theorem | None:
    """That some index meets a condition on indices: the first, the last, or one that the condition speaks of."""
    n = index_range(goal) if goal.op == "exists" else None
    if n is None or any(sort != "int" for _, sort in goal.free):
        return None
    named = (make("var", (), name) for name in sorted(goal.free, key=str))
    examples = [kernel.instantiate(goal, k) for k in (number(0), as_int(n) - 1, *named)]
    return prover.decide(goal, *_ranges(prover), *examples)


def _ranges(prover: Prover) -> list[Theorem]:
    return prover.remembered(_ranges, lambda: [t for t in prover.known if is_on_indices(t.conclusion)])
