"""Claims that are inequalities on a box, which enclosures can decide where algebra cannot."""

from collections.abc import Iterator
from fractions import Fraction

from attnproof.spec.errors import InputError
from attnproof.spec.language.operators import maximum
from attnproof.spec.language.terms import Prop, Real, all_of, expect, number
from attnproof.verify.enclosure.domain import Domain
from attnproof.verify.enclosure.points import exact
from attnproof.verify.enclosure.problem import Goal, Problem
from attnproof.verify.judge.instances import Case, is_pointwise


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
