"""The mean value theorem along the segment from y to x, for a goal that compares a function's values at the two."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, permutations
from typing import NamedTuple

from attnproof.spec.language.binders import bind, call, fresh, fresh_index, substitute, transformed
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import Prop, Real, Term, expect, make, prop, subterms
from attnproof.verify.algebra.piecewise import ONE, ZERO
from attnproof.verify.algebra.term_order import key
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.library.calculus import mean_value
from attnproof.verify.library.lipschitz import mean_value_inequality
from attnproof.verify.prover.derived import at, general, mentions, obtained, operands, rewritten, specialised
from attnproof.verify.prover.driver import Effort, Family, Prover
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.refute.batches import axes
from attnproof.verify.refute.plausibility import is_plausible
from attnproof.verify.tactics.analysis.derivative_formulas import slope
from attnproof.verify.tactics.analysis.derivative_proofs import differentiated
from attnproof.verify.tactics.analysis.differentiation import discharged
from attnproof.verify.tactics.analysis.evaluating_derivatives import TIDYING
from attnproof.verify.tactics.analysis.formulas import is_transcendental
from attnproof.verify.tactics.citing import by_patterns
from attnproof.verify.tactics.normal_form.goals import normalise
from attnproof.verify.tactics.normal_form.rewriter import Rewriter
from attnproof.verify.tactics.norms.sizes import Size, is_a_norm, respelt, size_of

_LARGEST = 300  # subterms of a goal


def _entrywise(function: Callable[[Real, Real], Real], x: Term, y: Term) -> Term:
    if isinstance(x, Real) and isinstance(y, Real):
        return function(x, y)
    i = fresh("i", "int")
    return bind("lam", i, _entrywise(function, call(x, i), call(y, i)))


class Segment(NamedTuple):
    """`parts` are the terms in x whose twins in y also occur, as softmax(x) beside softmax(y)."""

    prover: Prover
    x: Term
    y: Term
    parts: frozenset[Term]

    def point(self, t: Real) -> Term:
        return _entrywise(lambda u, v: v + t * (u - v), self.x, self.y)

    def moved(self, term: Term, t: Real) -> Term:
        """With the point at t for x, in the parts alone."""
        if term in self.parts:
            return substitute(term, {self.x: self.point(t)})
        if not term.args or not self.x.free <= term.free:
            return term
        return make(term.op, tuple(self.moved(arg, t) for arg in term.args), term.data)

    def mean_value(self, height: Real, t: Real, end: Real, known: Theorem) -> tuple[Prop, Theorem]:
        """That height(end) − height(0) is `end` times its slope at some point between, and the same with t for it."""
        prover, inside = self.prover.knowing([known]), (t >= 0) & (t <= end)
        smooth = discharged(prover.about(t, inside), differentiated(prover.library, height, t))
        premises = kernel.conjoin(prover.prove(end > 0), kernel.generalize(t, kernel.discharge(inside, smooth)))
        found = prover.use(mean_value, bind("lam", t, height), bind("lam", t, slope(height, t)), 0, end, premises)
        return found.conclusion, obtained(found, t)

    def _in_general(self, p: Prop, t: Real) -> tuple[Prop, Term, Term]:
        """With a new variable for the point at t, and one for x − y if no more is left of those."""
        z, d = (fresh(name, self.x.sort) for name in "zd")

        def point(term: Term) -> Term:
            is_one = term.op == "add" and term.args[1].op == "mul" and term.args[1].args[0] is t
            return substitute(term.args[0], {self.y: z}) if is_one else term

        def direction(term: Term) -> Term:
            is_one = term.op == "sub" and _is_an_entry(term.args[0], self.x)
            is_one = is_one and substitute(term.args[0], {self.x: self.y}) is term.args[1]
            return substitute(term.args[0], {self.x: d}) if is_one else term

        anywhere = transformed(p, point)
        anyhow, spoken_of = transformed(anywhere, direction), (theorem.conclusion for theorem in self.prover.known)
        is_tied = any(q.free & (self.x.free | self.y.free) for q in (anyhow, *spoken_of))
        return anywhere if is_tied else anyhow, z, d

    def is_promising(self, p: Prop, t: Real) -> bool:
        return is_plausible(self.prover.about(t, t > 0, t < 1), p)

    def shown(self, p: Prop, t: Real, inside: Theorem) -> Theorem:
        """A statement about the point at t: for any point and any direction, or else as it stands."""
        wider, z, d = self._in_general(p, t)
        if not is_plausible(self.prover, wider):
            return self.prover.knowing([inside]).prove(p)
        found = self.prover.at_most(Effort.QUICK).attempt(wider) or by_patterns(self.prover, wider)
        return at(
            general(found or self.prover.prove(wider), z, d),
            self.point(t),
            _entrywise(lambda u, v: u - v, self.x, self.y),
        )


def _is_an_entry(term: Term, array: Term) -> bool:
    return term is array or (term.op == "app" and _is_an_entry(term.args[0], array))


def segments(prover: Prover, goal: Prop) -> Iterator[Segment]:
    terms = dict.fromkeys(subterms(goal))
    variables = sorted((t for t in terms if t.op == "var" and _is_real(t)), key=key)
    for x, y in permutations(variables, 2) if len(terms) <= _LARGEST else ():
        alone = (t for t in terms if x.sort == y.sort and x.free <= t.free and not y.free <= t.free)
        twins = [t for t in alone if substitute(t, {x: y}) in terms and any(map(is_transcendental, subterms(t)))]
        is_backwards = any(t.op == "sub" and _is_an_entry(t.args[0], y) and _is_an_entry(t.args[1], x) for t in terms)
        if twins and not is_backwards:
            yield Segment(prover.without(by_a_segment, Family.INDUCTION), x, y, frozenset(twins))


def _is_real(variable: Term) -> bool:
    return axes(variable.sort)[1] == "real"


def _by_the_slope(segment: Segment, goal: Prop) -> Theorem | None:
    """For a margin whose parts move from y to x, as in (f(x) − f(y))·(x − y), or that has no other x."""
    (u, v), t = operands(goal), expect(Real, fresh("t", "real"))
    height = expect(Real, segment.moved(v - u, t))
    start, end = (TIDYING.of(segment.prover, substitute(height, {t: value})) for value in (ZERO, ONE))
    if (normal := Rewriter(segment.prover, normalise).of(start.end)).end is ZERO:
        start.by(normal)
    else:
        with suppress(Unproved):
            return _by_the_curvature(segment, goal)
    enough = prop(goal.op, ZERO, start.value + slope(height, t))
    if not segment.is_promising(enough, t):
        return None
    exists, there = segment.mean_value(height, t, ONE, kernel.decide(ONE > 0))
    known = [there, start.theorem, end.theorem, segment.shown(enough, t, kernel.conjoin(*kernel.conjuncts(there)[:2]))]
    return kernel.eliminate(
        exists, t, by_form(goal, known, [u, v, start.start, start.end, end.start, slope(height, t)])
    )


def _by_the_curvature(segment: Segment, goal: Prop) -> Theorem:
    """For a margin that is 0 at x = y, with the slope 0, and is convex on the way, as a function above its tangent."""
    (u, v), (s, t) = operands(goal), (expect(Real, fresh(name, "real")) for name in "st")
    height = substitute(v - u, {segment.x: segment.point(s)})
    rate = substitute(slope(height, s), {s: t})
    whole = TIDYING.of(segment.prover, substitute(height, {s: ONE}))
    starts = [TIDYING.of(segment.prover, substitute(term, {s: ZERO, t: ZERO})) for term in (height, rate)]
    bend = TIDYING.of(segment.prover, slope(rate, t))
    if goal.op != "le" or not all(segment.is_promising(each.value >= 0, t) for each in (*starts, bend)):
        raise Unproved("could not show ", goal)
    first, there = segment.mean_value(height, s, ONE, kernel.decide(ONE > 0))
    ranged = kernel.conjoin(*kernel.conjuncts(there)[:2])
    second, nearer = segment.mean_value(rate, t, s, ranged)
    inside = kernel.conjoin(ranged, *kernel.conjuncts(nearer)[:2])
    known = [segment.shown(bend.value >= 0, t, inside), there, nearer]
    known += [segment.prover.prove(each.value >= 0) for each in starts] + [
        each.theorem for each in (*starts, bend, whole)
    ]
    opaque = [u, v, whole.start, slope(height, s), *(t for each in (*starts, bend) for t in (each.start, each.end))]
    return kernel.eliminate(first, s, kernel.eliminate(second, t, by_form(goal, known, opaque)))


def _by_the_speed(segment: Segment, goal: Prop, size: Size) -> Theorem | None:
    """‖f(x) − f(y)‖ ≤ c, from the same of the velocity at each point on the way."""
    t, i, bound = expect(Real, fresh("t", "real")), fresh_index(), operands(goal)[1]
    place = expect(Real, substitute(call(size.array, i), {segment.x: segment.point(t)}))
    speed = size.of([i], slope(place, t)) <= bound
    if not segment.is_promising(speed, t):
        return None
    curves = [bind("lam", t, bind("lam", i, term)) for term in (place, slope(place, t))]
    values = *size.lengths, *curves, bind("lam", i, ZERO), size.array, bound, *size.exponent
    inside = (t >= 0) & (t <= 1)
    slow = kernel.generalize(t, kernel.discharge(inside, segment.shown(speed, t, kernel.assume(inside))))
    rule = segment.prover.library.theorem(mean_value_inequality[bool(size.exponent)])
    found = specialised(rule, values, segment.prover.knowing([slow]).at_most(Effort.QUICK).prove)
    entry = expect(Real, call(size.array, i))
    same = kernel.field(entry - 0, entry)
    same = same if size.exponent else kernel.congruence(abs(entry - 0), abs(entry), same)
    return rewritten(found, goal, kernel.generalize(i, same))


def by_a_segment(prover: Prover, goal: Prop) -> Theorem | None:
    """Monotonicity, convexity, or a Lipschitz bound on one number."""
    if goal.op not in ("lt", "le") or not mentions(goal, *FOLDS) or prover.library.keeps_names:
        return None
    for segment in islice(segments(prover, goal), 2):
        u, v = operands(goal)
        if u.op == "abs":
            halves = [prop(goal.op, side, v) for side in (operands(u)[0], -operands(u)[0])]
            shown = [_by_the_slope(segment, half) for half in halves]
            return by_form(goal, filter(None, shown), [u.args[0], v])
        if (found := _by_the_slope(segment, goal)) is not None:
            return found
    return None


def by_a_speed(prover: Prover, goal: Prop) -> Theorem | None:
    """A Lipschitz bound in a norm of vectors."""
    if goal.op != "le" or not is_a_norm(goal.args[0]) or len(prover.under_way) > 1:
        return None
    for segment in islice(segments(prover, goal), 1):
        spelt = respelt(prover, goal)
        if (size := size_of(spelt.end.args[0])) is not None and size.kind.axes == 1:
            found = _by_the_speed(segment, spelt.proposition, size)
            return None if found is None else spelt.backward(found)
    return None
