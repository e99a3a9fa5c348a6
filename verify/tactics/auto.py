"""The automatic prover: its tactics, in the order in which they are tried."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from attnproof.spec.claim import Claim
from attnproof.spec.language.terms import Prop
from attnproof.spec.language.variables import symbol_of
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.rules import OverBudget, Theorem, Unproved
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.tactics import boxes, closure, folds, induction
from attnproof.verify.tactics.prover import Effort, Prover, Tactic
from attnproof.verify.tactics.saturation import Saturation


def by_instances(prover: Prover, goal: Prop) -> Theorem:
    gathered, sizes, hard = Saturation(goal, prover.known), [-1], list[int]()
    for _ in _stages(gathered):
        if len(hard) == 2:
            break
        if len(gathered.premises) > sizes[-1]:
            sizes.append(len(gathered.premises))
            try:
                return gathered.close(BUDGETS[:2], prover.deadline)
            except OverBudget:
                hard.append(sizes[-1])
            except Unproved:
                pass
    for size in hard if prover.effort == Effort.FULL else ():
        with suppress(Unproved):
            return gathered.close(BUDGETS[2:], prover.deadline, size)
    raise Unproved


def _stages(gathered: Saturation) -> Iterator[None]:
    gathered.unfold()
    yield
    gathered.instantiate()
    gathered.unfold()
    yield
    for fold in gathered.terms("greatest"):
        gathered.add_lemma(folds.greatest_is_attained(fold))
    gathered.instantiate()
    gathered.add_laws()
    yield
    _bound_sums(gathered)
    yield
    gathered.add_exp_algebra()
    yield
    gathered.relate_exponentials()
    if quotients := [t for fold in gathered.terms("sum")[:4] if (t := folds.common_divisor(fold)) is not None]:
        for lemma in quotients:
            gathered.add_lemma(lemma)
        _bound_sums(gathered)
    yield


def _bound_sums(gathered: Saturation) -> None:
    for fold in gathered.terms("sum")[:4]:
        gathered.add_lemma(folds.sum_of_positives(fold))
    gathered.instantiate()
    gathered.add_laws()


TACTICS = (
    Tactic("continuity", Effort.SIDE, closure.by_closure),
    Tactic("instances", Effort.SIDE, by_instances),
    Tactic("same predicate", Effort.SIDE, closure.by_same_predicate),
    Tactic("enclosure", Effort.QUICK, boxes.by_enclosure),
    Tactic("induction", Effort.SOME, induction.by_induction),
)


def automatic(deadline: float | None = None, effort: Effort = Effort.FULL) -> Prover:
    """A prover that knows nothing yet."""
    return Prover(TACTICS, math.inf if deadline is None else deadline, effort)


def show_defined(claim: Claim, lemmas: Sequence[Theorem], deadline: float) -> Theorem:
    """That the statement is defined, with the hypotheses in their order or else in any. `lemmas` may help."""
    names = {symbol.name: symbol for symbol in map(symbol_of, claim.variables)}
    prover = replace(automatic(deadline), names=names)
    in_order, in_any_order = defined(claim.statement), defined(claim.statement, any_order=True)
    with suppress(Unproved):
        return prover.at_most(Effort.QUICK).prove(in_order)
    with suppress(Unproved):
        return prover.knowing(lemmas).at_most(Effort.QUICK).prove(in_any_order)
    return prover.knowing(lemmas).prove(in_any_order if not lemmas else in_order)
