"""Sample points of a context, which tell the tactics what is worth trying to prove."""

from collections.abc import Sequence

from attnproof.spec.language.terms import Prop, Term
from attnproof.verify.algebra.term_order import key
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.driver import Hopeless, Prover
from attnproof.verify.refute.sampling import Samples


def samples(prover: Prover, terms: Sequence[Term]) -> Samples | None:
    """Points that meet the hypotheses in force, with values for the terms' variables too."""

    def compute() -> Samples | None:
        return Samples.satisfying(sorted(prover.context.hypotheses, key=key), terms, prover.allowance.spend)

    points = prover.remembered(("samples", frozenset().union(*(term.free for term in terms))), compute)
    prover.allowance.spend(0, 0 if points is None else points.cost())
    return points


def is_plausible(prover: Prover, p: Prop) -> bool:
    points = samples(prover, [p])
    if points is None:
        return True
    may_hold = points.may_hold(p)
    prover.allowance.spend(0, points.cost())
    return may_hold


def unless_false(prover: Prover, goal: Prop) -> Theorem | None:
    """Stop the search for a goal that fails at a sample point."""
    if not is_plausible(prover, goal):
        raise Hopeless
    return None
