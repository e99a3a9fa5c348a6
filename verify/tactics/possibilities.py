"""Statements at given values: whether they hold there, and values at which hypotheses can be met."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import bind, substitute
from attnproof.spec.language.quantifiers import range_of
from attnproof.spec.language.terms import FALSE, Prop, Term, all_of, expect, implies
from attnproof.spec.language.variables import symbol_of
from attnproof.verify.judge.cases import Case, assigned, cases, met, possibility, require_names
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.kernel.unrolling import unrolled
from attnproof.verify.tactics import instances
from attnproof.verify.tactics.auto import automatic
from attnproof.verify.tactics.derived import closed, sides
from attnproof.verify.tactics.evaluation import establish
from attnproof.verify.tactics.prover import Effort


def shown(case: Case, values: Mapping[str, object], lemmas: Sequence[Theorem], deadline: float) -> Theorem | None:
    """The theorem that some values meet the case's hypotheses. It keeps the given `values`; `lemmas` may help."""
    goal = possibility(case)
    for lemma in lemmas:
        if lemma.conclusion is goal and not lemma.hypotheses:
            return lemma
    mentioned = all_of(*case.given).bare.free
    for known in ([], [closed(lemma) for lemma in lemmas])[: 2 if lemmas else 1]:
        for point, theorem in instances.satisfying(case, [all_of(*case.given).bare], values, known, deadline):
            introductions, rest = [], goal
            for variable, _ in case.variables:
                if variable.free <= mentioned:
                    introductions.append(kernel.instantiate(rest, point[variable]))
                    rest = sides(introductions[-1].conclusion)[0]
            for introduction in reversed(introductions):
                theorem = kernel.modus_ponens(introduction, theorem)
            return theorem
    return None


def is_contradictory(premises: Sequence[Prop], deadline: float, context: Sequence[Prop] = ()) -> bool:
    prover = automatic(deadline, Effort.SIDE).supposing(*context, *premises)
    return time.monotonic() < deadline and prover.attempt(FALSE) is not None


def require_ranges(point: Mapping[Term, Term], claim: Claim) -> None:
    """A dimension must be positive, and a permutation a permutation."""
    for variable in claim.variables:
        limits = unrolled(substitute(range_of(variable), point))
        if limits is FALSE:
            kind = "at least 1" if symbol_of(variable).sort == "int" else "a permutation"
            raise InputError(f"the value of {symbol_of(variable)} must be {kind}")


def holds(claim: Claim, values: Mapping[str, object]) -> bool | None:
    """Whether the claim holds at these values, given by the names of its variables.

    The answer is None if that is unknown, or the claim is undefined there. A variable that the conclusion binds
    with `forall` may be given too. Unmet hypotheses make the answer True.

    >>> from attnproof.spec import real
    >>> square = Claim("square", [real("x")], conclusion=real("x") ** 2 > real("x"))
    >>> holds(square, {"x": 2}), holds(square, {"x": 0.5})
    (True, False)
    """
    if missing := [symbol.name for symbol in map(symbol_of, claim.variables) if symbol.name not in values]:
        raise InputError(f"no value is given for {', '.join(missing)}")
    require_names(claim.statement, values)
    for case in cases(claim.statement):
        require_ranges(assigned(case, values, partial=True), claim)
    return holds_at(claim.statement, values, float("inf"))


def holds_at(statement: Prop, values: Mapping[str, object], deadline: float) -> bool | None:
    """Variables that have no value stay under their "for all"."""
    answers = {_case_holds(case, assigned(case, values, partial=True), deadline) for case in cases(statement)}
    return False if False in answers else None if None in answers else True


def _case_holds(case: Case, point: Mapping[Term, Term], deadline: float) -> bool | None:
    left = [variable for variable, _ in case.variables if variable not in point]
    fixed = [p for p in case.given if not substitute(p, point).free]
    rest = implies(all_of(*(p for p in case.given if not any(p is q for q in fixed))), case.goal)
    for variable in reversed(left):
        rest = expect(Prop, bind("forall", variable, rest))

    def is_shown(*conditions: Prop) -> bool:
        with suppress(Unproved):
            establish(automatic(deadline, Effort.SOME), met(conditions, point))
            return True
        return False

    if is_shown(rest) or any(is_shown(~p) for p in fixed):
        return True
    return False if is_shown(*fixed, ~rest) else None
