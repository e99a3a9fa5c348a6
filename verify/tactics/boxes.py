"""Claims that are inequalities on a box, which enclosures can decide where algebra cannot."""

import time
from collections.abc import Iterator
from fractions import Fraction

from attnproof.spec.errors import InputError
from attnproof.spec.language.operators import maximum
from attnproof.spec.language.terms import Prop, Real, Term, all_of, expect, make, number
from attnproof.spec.verdict import Verdict
from attnproof.verify.enclosure.domain import Domain
from attnproof.verify.enclosure.points import exact
from attnproof.verify.enclosure.problem import Goal, Problem
from attnproof.verify.enclosure.search.advice import adaptive
from attnproof.verify.enclosure.supremum import supremum
from attnproof.verify.judge.cases import Case, cases
from attnproof.verify.judge.verdicts import is_pointwise
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.tactics.derived import sides
from attnproof.verify.tactics.prover import Effort, Prover


def _domain(case: Case) -> Domain | None:
    """The box that the hypotheses put around the variables, cut down by the remaining hypotheses."""
    ends: dict[tuple[int, bool], Real] = {}
    conditions: list[Prop] = []

    def bounds(p: Prop) -> Iterator[tuple[tuple[int, bool], Real]]:
        if p.op in ("lt", "le"):
            u, v = (expect(Real, arg) for arg in p.args)
            if u.op == "var" and not v.free:
                yield (id(u), True), v
            elif v.op == "var" and not u.free:
                yield (id(v), False), u
            elif u.op == "abs" and u.args[0].op == "var" and not v.free:
                yield from [((id(u.args[0]), False), -v), ((id(u.args[0]), True), v)]

    for p in case.given:
        found = dict(bounds(p))
        if not found or p.op == "lt" or found.keys() & ends.keys():
            conditions.append(p)
        ends = found | ends
    variables = tuple(expect(Real, v) for v, _ in case.variables)
    used = all_of(*case.given, case.goal).free
    ends |= {(id(v), end): number(0) for v in variables if not v.free <= used for end in (False, True)}
    try:
        return Domain(variables, tuple((ends[id(v), False], ends[id(v), True]) for v in variables), tuple(conditions))
    except (KeyError, InputError):
        return None


def as_problem(case: Case) -> tuple[Problem, Goal] | None:
    """The case as a bound on a maximum: |f| < ε as it stands, and u < v as max(u − v + 1, 0) < 1."""
    goal = case.goal
    if not case.variables or any(v.sort != "real" for v, _ in case.variables) or goal.op not in ("lt", "le"):
        return None
    if not all(map(is_pointwise, (*case.given, goal))) or (domain := _domain(case)) is None:
        return None
    u, v = (expect(Real, arg) for arg in goal.args)
    eps = None if v.free or u.op != "abs" else exact(v)
    if eps is not None and eps > 0:
        target = expect(Real, u.args[0])
    else:
        target, eps = maximum(u - v + 1, 0), Fraction(1)
    return Problem((target,), domain), Goal(eps, strict=goal.op == "lt")


def by_enclosure(prover: Prover, goal: Prop) -> Theorem | None:
    """An inequality in real variables that the hypotheses put in a box."""
    if goal.op not in ("lt", "le") or not is_pointwise(goal) or any(sort != "real" for _, sort in goal.free):
        return None
    if not goal.free:
        return kernel.evaluate(goal)
    variables = tuple((make("var", (), variable), ()) for variable in sorted(goal.free))
    given = tuple(t.conclusion for t in prover.known if is_pointwise(t.conclusion) and t.conclusion.free <= goal.free)
    if (domain := _domain(Case(variables, given, goal))) is None:
        return None
    rule = kernel.enclose(goal, domain, 200 if prover.effort < Effort.FULL else 5000, adaptive, prover.deadline)
    return kernel.modus_ponens(rule, prover.at_most(Effort.SIDE).prove(sides(rule.conclusion)[0]))


def violation(case: Case, deadline: float) -> dict[Term, Term] | None:
    """A point of the box at which the case fails, found by branch and bound."""
    if (question := as_problem(case)) is None:
        return None
    try:
        found = supremum(*question, timeout=max(0.0, deadline - time.monotonic()))
    except InputError:  # the domain is empty
        return None
    return dict(found.point) if found.verdict == Verdict.REFUTED and found.point is not None else None


def measured(statement: Prop, deadline: float) -> tuple[Fraction, Fraction | float] | None:
    """Bounds on max |f|, if the statement is |f| < ε on a box."""
    asserted = list(cases(statement))
    question = as_problem(asserted[0]) if len(asserted) == 1 else None
    if question is None or abs(question[0].target[0]) is not asserted[0].goal.args[0]:
        return None
    try:
        found = supremum(*question, timeout=max(0.0, deadline - time.monotonic()))
    except InputError:  # the domain is empty
        return None
    return found.lower, found.upper
