"""Goals on growth, their negations, and what sequences show about a point."""

from contextlib import suppress
from functools import partial

from attnproof.spec.language.analysis import NEAR
from attnproof.spec.language.binders import call, fresh, fresh_index, substitute
from attnproof.spec.language.growth import BIG_O, CONVERGES, EVENTUALLY, WORDS
from attnproof.spec.language.operators import exp
from attnproof.spec.language.sorts import VECTOR
from attnproof.spec.language.terms import FALSE, Int, Prop, Real, Term, expect, make, number
from attnproof.verify.algebra.piecewise import ONE, ZERO
from attnproof.verify.algebra.term_order import key
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.library import limits
from attnproof.verify.library.filters import meaning, somewhere
from attnproof.verify.prover.derived import at, flipped, mentions, obtained, rewritten, sides
from attnproof.verify.prover.driver import Effort, Hopeless, Prover
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.refute.roughness import is_rough
from attnproof.verify.tactics.analysis.derivative_proofs import asks_for_a_slope
from attnproof.verify.tactics.limits.growth import Growth, for_large_n
from attnproof.verify.tactics.limits.tail import Depends, limit_in, size_in

_PROGRESSIONS = ((1, 0), (2, 0), (2, 1))  # all n, the even ones and the odd ones


def _terms(growth: Growth, word: Prop) -> list[Real]:
    return [expect(Real, call(t, growth.n) if isinstance(t.sort, tuple) else t) for t in word.args[1:]]


def _by_definition(goal: Prop, theorem: Theorem) -> Theorem:
    return kernel.modus_ponens(flipped(kernel.expand(goal)), theorem)


def _eventually(goal: Prop, growth: Growth) -> Theorem:
    p = expect(Prop, call(goal.args[1], growth.n))
    try:
        return growth.lifted(growth.holds(p))
    except Depends:
        raise
    except Unproved:
        return growth.lifted(growth.pointwise(p))


def _tends(goal: Prop, growth: Growth) -> Theorem:
    term, *limit = _terms(growth, goal)
    direction, theorem = growth.trend(term)
    if direction != (0 if limit else 1):
        raise Unproved("could not show ", goal)
    if not limit or limit_in(theorem) is limit[0]:
        return theorem
    return rewritten(theorem, goal, growth.plain.prove(kernel.agree(limit_in(theorem), limit[0])))


def _big_o(goal: Prop, growth: Growth) -> Theorem:
    """f/g is bounded. Failing that, a constant is guessed from those in sight."""
    f, g = _terms(growth, goal)
    try:
        _, nonzero = growth.sign(g)
        c, scale, equation = growth.leading(f / g)
        if growth.trend(scale).direction > 0:
            c, scale, equation = growth.sharp(f / g)
        size = growth.bound(c * exp(scale))
        factor = size_in(size)
        bound = by_form(abs(f) <= factor * abs(g), [nonzero, equation, size], [f, g, c * exp(scale), factor])
    except Depends:
        raise
    except Unproved:
        names = frozenset().union(goal.free, *(theorem.conclusion.free for theorem in growth.given))
        constants = sorted((expect(Real, make("var", (), name)) for name in names if name[1] == "real"), key=key)
        factor = sum(map(abs, constants), number(4)) ** 2
        bound = growth.pointwise(abs(f) <= factor * abs(g))
    witnessed = kernel.instantiate(sides(kernel.expand(goal).conclusion)[1], factor)
    return _by_definition(goal, kernel.modus_ponens(witnessed, growth.lifted(bound)))


def _never(growth: Growth, absurd: Theorem) -> Theorem:
    """False, from a theorem that it holds for large n."""
    fact = growth.lifted(absurd)
    found = growth.prover.use(somewhere, fact.conclusion.args[1], fact)
    k = fresh_index()
    return kernel.eliminate(found.conclusion, k, obtained(found, k))


def _contradicted(growth: Growth, fact: Theorem) -> Theorem:
    """False, from a theorem about large n that fails for them."""
    supposed = growth.large(fact)
    return _never(growth, kernel.decide(FALSE, supposed, growth.holds(~supposed.conclusion)))


def _consequence(growth: Growth, word: Theorem, index: Int) -> Theorem:
    """What a word says of large n, for an ε or an M at which it is likely to fail at these indices."""
    stated = word.conclusion
    if EVENTUALLY.heads(stated):
        return word
    if BIG_O.heads(stated):
        return growth.named(meaning(word))
    term, *limit = (substitute(t, {growth.n: index}) for t in _terms(growth, stated))
    if not limit:
        with suppress(Unproved):
            c, scale, _ = growth.leading(term)
            return at(meaning(word), size_in(growth.bound(c * exp(scale))) + 1)
        return at(meaning(word), ZERO)
    direction, theorem = growth.trend(term)
    close = at(meaning(word), ONE if direction else abs(limit_in(theorem) - limit[0]) / 2)
    apart = [] if direction else [growth.plain.prove(limit_in(theorem) != limit[0])]
    return kernel.modus_ponens(close, kernel.decide(sides(close.conclusion)[0], *apart))


def _absurd(word: Theorem, step: int, start: int, growth: Growth) -> Theorem:
    if step == 1:
        return _contradicted(growth, _consequence(growth, word, growth.n))
    fact = _consequence(growth, word, step * growth.n + start)
    values = fact.conclusion.args[1], number(step), number(start)
    return _contradicted(
        growth, growth.rule(limits.along_a_progression, values, kernel.decide(number(step) >= 1), fact)
    )


def _denied(prover: Prover, goal: Prop) -> Theorem | None:
    word = kernel.assume(sides(goal)[0])
    for step, start in _PROGRESSIONS if mentions(goal, "pow", "floor") else _PROGRESSIONS[:1]:
        with suppress(Unproved):
            absurd = for_large_n(prover, fresh_index("n"), partial(_absurd, word, step, start))
            return kernel.decide(goal, kernel.discharge(word.conclusion, absurd))
    return None


def by_growth(prover: Prover, goal: Prop) -> Theorem | None:
    """That something holds for large n, has a limit or is O(·), or that it is not so."""
    stated = sides(goal)[0] if goal.op == "not" else goal
    if not any(word.heads(stated) for word in WORDS):
        return None
    if stated is not goal:
        return _denied(prover, goal)
    job = _eventually if EVENTUALLY.heads(goal) else _big_o if BIG_O.heads(goal) else _tends
    return for_large_n(prover, fresh_index("n"), partial(job, goal))


def shown_near(prover: Prover, goal: Prop) -> Theorem:
    """That something holds near a point: there, and along every sequence that comes from one side."""
    _, centre, holds = goal.args
    rule = prover.use(limits.along_sequences, centre, holds)
    there, sequences = sides(sides(rule.conclusion)[0])
    u = fresh("u", VECTOR)
    along_u = prover.prove(at(kernel.assume(sequences), u).conclusion)
    return kernel.modus_ponens(rule, kernel.conjoin(prover.prove(there), kernel.generalize(u, along_u)))


def _approach(growth: Growth, point: Term, side: int) -> Theorem:
    return _tends(CONVERGES(growth.sequence(expect(Real, point) + side / growth.n), point).bare, growth)


def _one_sided(slope: Theorem, side: int, growth: Growth) -> Theorem:
    """What the difference quotients from one side say of a slope: its value, or False."""
    premises = slope, kernel.decide(abs(number(side)) == 1), _approach(growth, slope.conclusion.args[1], side)
    word = growth.rule(limits.of_difference_quotients, (*slope.conclusion.args, number(side)), *premises)
    away, trend = growth.trend(_terms(growth, word.conclusion)[0])
    if away:
        return _absurd(word, 1, 0, growth)
    return growth.rule(limits.unique, (*word.conclusion.args[1:], limit_in(trend)), word, trend)


def _without_a_slope(prover: Prover, goal: Prop) -> Theorem:
    """The difference quotients from the two sides have different limits, or one has none."""
    a, claimed = fresh("a", "real"), sides(goal)[0]
    slope = obtained(kernel.assume(claimed), a)
    said = [for_large_n(prover, fresh_index("n"), partial(_one_sided, slope, side)) for side in (1, -1)]
    absurd = kernel.eliminate(claimed, a, prover.knowing(said).at_most(Effort.QUICK).prove(number(0) == 1))
    return kernel.decide(goal, kernel.discharge(claimed, absurd))


def _not_near(goal: Prop, side: int, growth: Growth) -> Theorem:
    nearby, approach = kernel.assume(sides(goal)[0]), _approach(growth, goal.args[0].args[1], side)
    fact = growth.rule(limits.comes_near, (*approach.conclusion.args[1:], nearby.conclusion.args[2]), approach, nearby)
    return kernel.decide(goal, kernel.discharge(nearby.conclusion, _contradicted(growth, fact)))


def by_sequences(prover: Prover, goal: Prop) -> Theorem | None:
    """What holds near a point or does not, and that a function has no derivative at it."""
    if NEAR.heads(goal):
        return shown_near(prover, goal)
    if goal.op != "not" or not (asks_for_a_slope(goal.args[0]) or NEAR.heads(goal.args[0])):
        return None
    if not is_rough(goal) or prover.without(by_sequences).attempt(sides(goal)[0]) is not None:
        raise Hopeless
    if asks_for_a_slope(goal.args[0]):
        return _without_a_slope(prover, goal)
    for side in (1, -1):
        with suppress(Unproved):
            return for_large_n(prover, fresh_index("n"), partial(_not_near, goal, side))
    return None
