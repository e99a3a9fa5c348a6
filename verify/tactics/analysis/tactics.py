"""The tactics of analysis. Each looks at the goal before it imports NumPy, Arb or the search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from attnproof.spec.language.binders import call, fresh
from attnproof.spec.language.terms import Prop, Real, expect
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.tactics.analysis.constants import enclosures_of_constants
from attnproof.verify.tactics.analysis.derivatives import differentiated
from attnproof.verify.tactics.analysis.steps import operands, rewritten, transcendentals, variables_in
from attnproof.verify.tactics.analysis.unknowns import as_question, is_compound, unknowns_of
from attnproof.verify.tactics.derived import at
from attnproof.verify.tactics.prover import Effort, Prover

if TYPE_CHECKING:
    from attnproof.verify.tactics.analysis.regions import Region

_ALGEBRA = ("continuity", "instances", "normal form")  # the tactics that get this module's subgoals
_QUESTIONS = {Effort.SOME: 30, Effort.MORE: 60, Effort.FULL: 150}


def _with_algebra_only(prover: Prover) -> Prover:
    return prover.without(*(tactic.name for tactic in prover.tactics if tactic.name not in _ALGEBRA))


def _may_enclose(prover: Prover) -> bool:
    """The library's proofs leave out that tactic, and with it every step in Arb."""
    return any(tactic.attempt is by_enclosure for tactic in prover.tactics)


def _region(prover: Prover, goal: Prop) -> Region:
    from attnproof.verify.tactics.analysis.regions import Region

    return Region(prover, variables_in(goal))


def _enclosed(prover: Prover, goal: Prop, boxes: int, unless_tight: bool) -> Theorem | None:
    if goal.op not in ("lt", "le") or (question := as_question(prover, goal, _with_algebra_only(prover))) is None:
        return None
    if not question.prover.known:
        return None
    region, (u, v) = _region(question.prover, question.goal), operands(question.goal)
    if not region.is_bounded(variables_in(question.goal)) or not region.points.may_hold(question.goal):
        return None
    from attnproof.verify.tactics.analysis import enclosing

    region = region.projected(question.goal)
    if unless_tight and enclosing.is_hopeless(region, v - u):
        return None
    return question.answered(enclosing.by_boxes(region, question.goal, boxes))


def by_enclosure(prover: Prover, goal: Prop) -> Theorem | None:
    """A goal without variables by evaluation, and one about elementary functions on a box with few boxes."""
    if not goal.free:
        return kernel.evaluate(goal) if unknowns_of(goal) == [] else None
    return _enclosed(prover, goal, 60, unless_tight=True) if transcendentals(goal) else None


def by_fine_enclosure(prover: Prover, goal: Prop) -> Theorem | None:
    """Any inequality on a box, with many boxes."""
    return _enclosed(prover, goal, 4000, unless_tight=False) if _may_enclose(prover) else None


def by_constants(prover: Prover, goal: Prop) -> Theorem | None:
    """With bounds on the constants, such as e and log 2, of which algebra knows too little."""
    if not _may_enclose(prover):
        return None
    bounds = enclosures_of_constants(goal, *(t.conclusion for t in prover.known if t.conclusion.free & goal.free))
    return _with_algebra_only(prover).knowing(bounds).at_most(Effort.QUICK).attempt(goal) if bounds else None


def by_calculus(prover: Prover, goal: Prop) -> Theorem | None:
    """A comparison of elementary functions, by signs of derivatives, factors, enclosures and tails."""
    return None if any(map(is_compound, unknowns_of(goal) or ())) else _by_calculus(prover, goal)


def by_calculus_of_unknowns(prover: Prover, goal: Prop) -> Theorem | None:
    """The same with sums and definitions for unknowns, once the methods that look inside them have failed."""
    return _by_calculus(prover, goal) if any(map(is_compound, unknowns_of(goal) or ())) else None


def _by_calculus(prover: Prover, goal: Prop) -> Theorem | None:
    if not transcendentals(goal, *(theorem.conclusion for theorem in prover.known)):
        return None
    if (question := as_question(prover, goal, _with_algebra_only(prover))) is None:
        return None
    from attnproof.verify.tactics.analysis.search import shown

    theorem = shown(_region(question.prover, question.goal), question.goal, _QUESTIONS[prover.effort])
    return question.answered(theorem) if _may_enclose(prover) or not theorem.uses_arb else None


def by_differentiation(prover: Prover, goal: Prop) -> Theorem | None:
    """derivative(f, t, a), by the rules of differentiation and then a proof that the slope is a."""
    if goal.op != "named" or goal.name != "derivative":
        return None
    (f, t, slope), x = goal.args, expect(Real, fresh("x", "real"))
    theorem = differentiated(expect(Real, call(f, x)), x)
    conditions = sorted(theorem.hypotheses, key=str)
    for condition in conditions:
        theorem = kernel.discharge(condition, theorem)
    theorem = at(kernel.generalize(x, theorem), t)
    for _ in conditions:
        theorem = kernel.modus_ponens(theorem, prover.prove(expect(Prop, theorem.conclusion.args[0])))
    found = theorem.conclusion.args[2]
    return rewritten(theorem, goal, *([] if found is slope else [prover.prove(kernel.agree(found, slope))]))
