"""Counterexamples to claims, each checked before it is reported."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import call, substitute
from attnproof.spec.language.grounding import unrolled, value_of
from attnproof.spec.language.quantifiers import VECTOR, symbol_of
from attnproof.spec.language.terms import Prop, Real, Term, all_of, expect, implies, real, subterms
from attnproof.spec.numerals import numeral, outward
from attnproof.spec.verdict import Verdict
from attnproof.verify.continuity.isolation import gathered, isolated
from attnproof.verify.continuity.question import ContinuityDomain
from attnproof.verify.enclosure.points import Enclosure, Point, truth, value
from attnproof.verify.judge.arguments import Argument
from attnproof.verify.judge.findings import Finding, Step
from attnproof.verify.judge.instances import (
    LARGER,
    SMALL,
    Case,
    cases,
    establish,
    instances,
    is_pointwise,
    parts,
    satisfy,
    written,
)
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.rules import Unproved
from attnproof.verify.tactics.auto import Prover
from attnproof.verify.tactics.derived import sides

EVALUATION = "evaluation in exact arithmetic and Arb"


def comparison(goal: Prop, point: Point) -> str:
    """The two sides of a failed comparison."""

    def shown(side: Term) -> str:
        found = value(expect(Real, side), point)
        if not isinstance(found, Enclosure):
            return str(side)
        if found.lower == found.upper and len(exact := numeral(found.lower)) < 40:
            return exact
        return "≈" + outward(found.lower, up=False, digits=10)

    relation = {"lt": "<", "le": "≤", "eq": "="}.get(goal.op)
    if relation is None:
        return "there the conclusion is false"
    return f"there the conclusion reads {shown(goal.args[0])} {relation} {shown(goal.args[1])}"


def refutation(argument: Argument, blank: Finding, deadline: float) -> Finding | None:
    """Look for values at which the claim is false or undefined, keeping those that the argument gives."""
    if time.monotonic() > deadline:
        return None
    statement = argument.claim.statement
    asserted = [(case, True) for case in cases(statement)]
    if not any(t.op == "exists" for t in subterms(statement)):  # a value that is sought may avoid the gaps
        asserted += [(case, False) for case in cases(defined(statement)) if not _follows(case, deadline)]
    for sizes, (case, is_false) in product((SMALL, LARGER), asserted):
        if time.monotonic() > deadline:
            break
        if case.goal.op == "named":
            found = (
                _discontinuity(case, argument.values, blank, deadline)
                if case.goal.name == "continuous" and sizes is SMALL
                else None
            )
            if found is not None:
                return found
        elif (met := satisfy(case, [*case.given, ~case.goal], argument.values, sizes, deadline)) is not None:
            values, theorems = met
            undefined = f"the statement is undefined there, as {case.goal} fails"
            reason = comparison(values.of(case.goal), {}) if is_false else undefined
            return replace(
                blank,
                verdict=Verdict.REFUTED,
                witness={v.name: written(at) for v, at in values.values.items()},
                reason="; ".join(filter(None, [reason, argument.remark])),
                assumes=tuple(sorted({family for theorem in theorems for family in theorem.cites})),
                steps=(
                    Step("The witness meets the hypotheses", EVALUATION),
                    Step(reason[0].upper() + reason[1:], EVALUATION),
                ),
            )
    return None


def _follows(case: Case, deadline: float) -> bool:
    try:
        Prover(deadline=deadline, may_induct=False).prove(implies(all_of(*case.given), case.goal))
    except (Unproved, RecursionError):
        return False
    return True


def _discontinuity(case: Case, values: Mapping[str, object], blank: Finding, deadline: float) -> Finding | None:
    for sized in instances(case, values, range(3), deadline):
        given = [part for p in case.given for part in parts(sized.of(p))]
        d, region, f = sized.of(case.goal).args
        x = [real(f"input[{k}]") for k in range(int(unrolled(d).value))]
        inside, output = (unrolled(call(g, value_of(x, VECTOR))) for g in (region, f))
        if not all(map(is_pointwise, (*given, inside, output))) or time.monotonic() > deadline:
            return None
        variables = (*x, *sized.unknowns)
        conditions = (*given, *parts(expect(Prop, inside)))
        asked = ContinuityDomain(variables, ((None, None),) * len(variables), conditions, frozenset(sized.unknowns))
        try:
            found, _ = gathered(isolated(expect(Real, output), asked, min(10.0, deadline - time.monotonic())))
        except InputError:  # nothing meets the hypotheses
            continue
        if found.verdict == Verdict.REFUTED and found.point is not None:
            witness = {v.name: written(at) for v, at in sized.at(found.point).values.items()}
            reason = "; ".join([found.reason, *(f"{how}: {limit}" for how, limit in found.values)])
            return replace(
                blank,
                verdict=Verdict.REFUTED,
                witness={**witness, "input": [written(found.point[t]) for t in x]},
                reason=reason,
                assumes=found.assumes,
                steps=(Step("The function is not continuous at the witness", "the analysis of its pieces"),),
            )
    return None


def holds(claim: Claim, values: Mapping[str, object]) -> bool | None:
    """Whether the claim holds at these values, given by the names of its variables; None if that is unknown.

    A variable that the conclusion binds with `forall` may be given too. Unmet hypotheses make the answer True.
    """
    symbols = [symbol_of(variable) for variable in claim.variables]
    if missing := [symbol.name for symbol in symbols if symbol.name not in values]:
        raise InputError(f"no value is given for {', '.join(missing)}")
    placed = substitute(claim.body, {symbol: value_of(values[symbol.name], symbol.sort) for symbol in symbols})
    return _truth(unrolled(placed, values), time.monotonic() + 60)


def _truth(p: Prop, deadline: float) -> bool | None:
    if is_pointwise(p):
        return truth(p)
    if p.op == "implies":
        premise = _truth(sides(p)[0], deadline)
        return None if premise is None else not premise or _truth(sides(p)[1], deadline)
    if p.op == "and":
        answers = [_truth(part, deadline) for part in sides(p)]
        return False if False in answers else None if None in answers else True
    for answer in (True, False):
        with suppress(Unproved):
            establish(p if answer else ~p, deadline)
            return answer
    return None
