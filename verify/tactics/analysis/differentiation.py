"""Goals on derivatives, and on what holds near a point: the prover shows what the differentiator supposes."""

from contextlib import suppress

from attnproof.spec.language.analysis import NEAR, SLOPE, has_slope
from attnproof.spec.language.binders import bind, opened
from attnproof.spec.language.terms import Prop, Real, Term, expect, number
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.library import derivatives as rules
from attnproof.verify.library.filters import CLOSE
from attnproof.verify.prover.derived import asserted, given, instantiated, mentions, rewritten, sides, specialised
from attnproof.verify.prover.driver import Effort, Prover
from attnproof.verify.prover.patterns import match
from attnproof.verify.tactics.analysis.derivative_formulas import outer_function
from attnproof.verify.tactics.analysis.derivative_proofs import (
    asks_for_a_slope,
    by_the_rules,
    conditions,
    differentiated,
    is_slope,
    nearby_from,
    of_same_values,
    slope_at,
    value_of,
)
from attnproof.verify.tactics.normal_form.goals import normalise
from attnproof.verify.tactics.normal_form.rewriter import Rewriter


def known_slope(prover: Prover, f: Term, t: Term) -> Theorem | None:
    """The derivative that a hypothesis gives, perhaps for all points of a range."""
    for theorem in (theorem for theorem in prover.known if mentions(theorem.conclusion, "named")):
        variables, p = asserted(theorem.conclusion)
        wanted = has_slope(f, t, number(0))
        values = match(has_slope(p.args[0], p.args[1], number(0)), wanted, set(variables)) if is_slope(p) else None
        if values is not None and all(variable in values for variable in variables):
            with suppress(Unproved):
                return specialised(theorem, (values[v] for v in variables), prover.at_most(Effort.QUICK).prove)
    return None


def discharged(prover: Prover, theorem: Theorem) -> Theorem:
    """The theorem, with what it supposes proved."""
    return given(theorem, *map(prover.prove, conditions(theorem)))


def differentiable_near(prover: Prover, term: Real, x: Real, point: Real) -> Theorem:
    """That the term has its `slope` at all x near the point."""
    return discharged(
        prover, instantiated(nearby_from(prover.library, differentiated(prover.library, term, x), x), {x: point})
    )


def shown_slope(prover: Prover, f: Term, t: Term) -> Theorem:
    """The derivative of f at t, by a hypothesis or else by the rules."""
    if (known := known_slope(prover, f, t)) is not None:
        return known
    if outer_function(f.args[0]) is not None and f.args[0].args[-1].op == "bound":
        raise Unproved("no hypothesis gives the derivative of ", f)
    with suppress(Unproved):
        return discharged(prover, slope_at(prover.library, f, t))
    x, body = opened(f)  # a kink may cancel, as the maximum does in softmax(s − max s)
    normal = Rewriter(prover.about(x), normalise).of(body)
    found = discharged(prover, slope_at(prover.library, bind("lam", x, normal.end), t))
    return of_same_values(found, x, expect(Real, body), normal.theorem)


def by_differentiation(prover: Prover, goal: Prop) -> Theorem | None:
    """That a function has a derivative or a given slope, and that something holds near a point."""
    if is_slope(goal):
        found = shown_slope(prover, *goal.args[:2])
        rate, wanted = found.conclusion.args[2], goal.args[2]
        if wanted is SLOPE(*goal.args[:2]).bare:
            return rewritten(found, goal, value_of(prover.library, found))
        return rewritten(found, goal, *([] if rate is wanted else [prover.prove(kernel.agree(rate, wanted))]))
    if goal.op == "not" and is_slope(denied := sides(goal)[0]):
        found = shown_slope(prover, *denied.args[:2])
        rate, other = found.conclusion.args[2], denied.args[2]
        unique = prover.use(rules.unique, *found.conclusion.args, other)
        return prover.decide(goal, unique, found, prover.prove(~kernel.agree(rate, other)))
    if (asked := asks_for_a_slope(goal)) is not None:
        found = shown_slope(prover, *asked)
        return kernel.modus_ponens(kernel.instantiate(goal, found.conclusion.args[2]), found)
    if not NEAR.heads(goal):
        return None
    x, body = opened(goal.args[2])
    if (everywhere := prover.about(x).at_most(Effort.QUICK).attempt(expect(Prop, body))) is not None:
        return CLOSE.at(goal.args[1]).of(prover.use, x, everywhere)
    supposed = by_the_rules(prover.library, goal)
    return None if supposed is None else discharged(prover, supposed)
