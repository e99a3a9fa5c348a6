"""Warnings: signs that a claim may not say what its author meant. They change no verdict."""

import time
from collections.abc import Iterator, Sequence

from attnproof.spec.claim import Claim
from attnproof.spec.language.binders import call, fresh_index, opened
from attnproof.spec.language.floats import evident_value, rounded_from
from attnproof.spec.language.quantifiers import index_range
from attnproof.spec.language.sorts import BINDERS, FOLDS
from attnproof.spec.language.terms import FALSE, Int, Prop, Term, all_of, below, expect, subterms
from attnproof.verify.algebra.piecewise import conjuncts
from attnproof.verify.prover.driver import Effort
from attnproof.verify.refute import families
from attnproof.verify.refute.sampling import Samples
from attnproof.verify.tactics.auto import automatic

_MOST_FLOATS = 1000


def rounded_floats(claim: Claim) -> tuple[str, ...]:
    """Weights are taken as they are. A warning for each that is a simple constant, rounded to a float."""
    values = dict.fromkeys(t.value for t in subterms(claim.statement) if t.op == "num" and t.value.denominator > 1)
    floats = [float(q) for q in values if 1e-6 < abs(q) < 1e6 and float(q) == q and evident_value(float(q)) is None]
    meant = {value: advice for value in floats[:_MOST_FLOATS] if (advice := rounded_from(value)) is not None}
    return tuple(f"the weight {value!r} stands for its binary value, not for {meant[value]}" for value in meant)


def is_contradictory(premises: Sequence[Prop], deadline: float, context: Sequence[Prop] = ()) -> bool:
    """The prover tries harder if no sample meets those of the premises that have no variable of a function."""
    given = [*context, *premises]
    sampled = [p for p in given if all(sort not in families.SORTS for _, sort in p.free)]
    if all(sort == "int" for p in sampled if any(p is q for q in premises) for _, sort in p.free):  # nothing to solve
        sampled = [p for p in sampled if all(sort == "int" for _, sort in p.free)]
    effort = Effort.QUICK if Samples.satisfying(sampled, []) is None else Effort.SIDE
    return time.monotonic() < deadline and automatic(deadline, effort).supposing(*given).attempt(FALSE) is not None


def empty_premises(claim: Claim, deadline: float, cases_are_met: bool = False) -> Iterator[str]:
    """A warning for each premise, at any depth, that can never hold where it stands.

    A proof comes with values that meet the hypotheses of each case, and then only the other premises are tried.
    """
    if next(_empty_premises(claim.statement.bare, deadline, cases_are_met), None):  # which is quicker to walk
        yield from _empty_premises(claim.statement, deadline, cases_are_met)


def _needs_no_look(quantified: Term, context: Sequence[Prop]) -> bool:
    """Whether it runs over indices whose range is no premise, or is not empty since its length is a dimension."""
    if (n := index_range(quantified)) is None:
        return False
    return quantified.op == "exists" or any(p.bare is (expect(Int, n) >= 1).bare for p in context)


def _empty_premises(statement: Prop, deadline: float, cases_are_met: bool) -> Iterator[str]:
    seen: set[Term] = set()
    has_premise: dict[Term, bool] = {}

    def visit(term: Term, context: tuple[Prop, ...], is_met: bool = False) -> Iterator[str]:
        for t in subterms(term, enter=lambda t: t not in has_premise):  # arguments come first
            has_premise[t] = t.op == "implies" or any(has_premise[arg] for arg in t.args)
        if term in seen or not has_premise[term]:
            return
        seen.add(term)
        if term.op == "implies":
            premise = conjuncts(term.args[0])
            yield from visit(term.args[0], context)
            if not is_met and is_contradictory(premise, deadline, context):
                yield f"the premise {all_of(*premise)} can never hold, so nothing is claimed under it"
            else:
                yield from visit(term.args[1], (*context, *premise), is_met)
        elif term.op in ("forall", "exists") and _needs_no_look(term, context):
            limits, body = opened(term)[1].args
            yield from visit(body, (*context, *conjuncts(limits)), is_met and term.op == "forall")
        elif term.op in BINDERS:
            yield from visit(opened(term)[1], context, is_met and term.op == "forall")
        elif term.op in FOLDS:
            i = fresh_index()
            yield from visit(call(term.args[0], i), (*context, *conjuncts(below(i, expect(Int, term.args[1])))))
        elif term.op != "definition":
            for arg in term.args:
                yield from visit(arg, context, is_met and term.op == "and")

    return visit(statement, (), cases_are_met)
