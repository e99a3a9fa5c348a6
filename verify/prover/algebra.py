"""The step `algebra` of a script: Z3 on some theorems and the ranges of the indices."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attnproof.spec.language.descriptions import is_described
from attnproof.spec.language.terms import Prop, Term, subterms
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.prover.derived import at, head_and_arguments, sides
from attnproof.verify.prover.driver import Effort, Family, Prover
from attnproof.verify.prover.substitution import as_functions


def by_algebra(prover: Prover, goal: Prop, using: Sequence[Theorem]) -> Theorem:
    """Z3 sees the goal as it stands; then with definitions opened and equals put for equals; then in normal form.

    Only after those does it get its larger budgets. A conjunction is taken part by part.
    """
    with suppress(Unproved):
        return kernel.decide(goal, *using, budgets=BUDGETS[:1], deadline=prover.deadline)
    if goal.bare.op == "and":
        return kernel.conjoin(*(by_algebra(prover, part, using) for part in sides(goal.bare)))
    stated = [goal.bare, *(theorem.conclusion for theorem in using)]
    meanings = list(_meanings(stated))
    for extra in (meanings, list(as_functions(stated))):
        with suppress(Unproved):
            budgets = BUDGETS[:2] if extra else BUDGETS[1:2]  # the first has been tried on these premises
            return kernel.decide(goal, *using, *extra, budgets=budgets, deadline=prover.deadline)
    ranges = [t for t in prover.known if all(sort == "int" for _, sort in t.conclusion.free)]
    with suppress(Unproved):
        return prover.only(ranges).knowing(using).keeping(Family.ALGEBRA).at_most(Effort.QUICK).prove(goal)
    return kernel.decide(goal, *using, *meanings, budgets=BUDGETS[2:], deadline=prover.deadline)


def _meanings(roots: Sequence[Term]) -> Iterator[Theorem]:
    """The equations that open the definitions in sight."""
    for term in subterms(*roots, enter=is_first_order):
        head, arguments = head_and_arguments(term)
        if head.op == "definition" and not isinstance(term.sort, tuple) and not is_described(head):
            yield at(kernel.expand(head), *arguments)
