"""Continuity where closure alone fails: at a guarded singularity, across a floor, and where jumps cancel."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from attnproof.spec.language.analysis import near
from attnproof.spec.language.binders import bind, call, fresh, fresh_index, substitute, transformed
from attnproof.spec.language.operators import minimum
from attnproof.spec.language.sorts import VECTOR
from attnproof.spec.language.terms import Prop, Real, Term, all_of, expect, implies, number, subterms, where
from attnproof.verify.algebra.piecewise import COMPARISONS, ZERO, conjuncts
from attnproof.verify.algebra.polynomials import added, is_arithmetic, polynomial, scaled
from attnproof.verify.algebra.term_order import monomials, written
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.library.filters import meaning
from attnproof.verify.prover.derived import at, obtained, operands, replaced, sides, size
from attnproof.verify.prover.driver import Effort, Family, Hopeless, Prover
from attnproof.verify.refute.plausibility import samples
from attnproof.verify.tactics.analysis.derivative_formulas import one_comparison_at_a_time
from attnproof.verify.tactics.analysis.factors import root
from attnproof.verify.tactics.limits.tactics import shown_near
from attnproof.verify.tactics.normal_form.goals import normalise
from attnproof.verify.tactics.normal_form.rewriter import Rewriter

_LARGEST, _MOST_JUMPS = 120, 6  # subterms; branches, signs and floors


@dataclass(frozen=True, eq=False)
class _Question:
    """Whether `value` is continuous in x on `region`."""

    prover: Prover
    goal: Prop
    x: Term
    region: Prop
    value: Real

    def varying(self, *ops: str) -> list[Real]:
        parts = subterms(self.value, enter=is_first_order)
        return [t for t in parts if t.op in ops and isinstance(t, Real) and self.x.free <= t.args[0].free]

    def rule(self, name: str, *terms: Term) -> Theorem:
        return at(kernel.cite(f"continuous {name}"), *self.goal.args[:2], *(bind("lam", self.x, t) for t in terms))

    def by(self, rule: Theorem) -> Theorem:
        return kernel.modus_ponens(rule, self.prove(sides(rule.conclusion)[0]))

    def prove(self, p: Prop) -> Theorem:
        return self.prover.afresh().without(Family.INDUCTION).prove(p)

    def on_the_region(self, p: Prop) -> Theorem | None:
        return self.prover.supposing(self.region).at_most(Effort.QUICK).attempt(p)


def _asked(prover: Prover, goal: Prop) -> _Question | None:
    """Only in a known dimension, since each enclosing formula asks again where a part of it has failed."""
    if goal.op != "named" or goal.name != "continuous" or goal.args[0].op != "num" or size(goal.args[2]) > _LARGEST:
        return None
    x = fresh("x", VECTOR)
    question = _Question(prover, goal, x, expect(Prop, call(goal.args[1], x)), expect(Real, call(goal.args[2], x)))
    return question if 0 < len(question.varying("ite", "sign", "floor")) <= _MOST_JUMPS else None


def by_pieces(prover: Prover, goal: Prop) -> Theorem | None:
    """Drop a jump that the region does not cross, or take the pieces of the whole on the two sides of one."""
    if (question := _asked(prover, goal)) is None:
        return None
    value, jumps = question.value, question.varying("ite", "sign", "floor")
    for jump in jumps:
        for piece in jump.args[1:] or map(number, (0, 1, -1)):
            if question.on_the_region(kernel.agree(jump, piece)) is not None:
                return question.by(question.rule("same values", value, replaced(value, {jump: piece})))
    if jumps[-1].op == "floor":
        k, u = fresh_index("k"), operands(jumps[-1])[0]
        pieces = bind("lam", k, bind("lam", question.x, replaced(value, {jumps[-1]: k})))
        return question.by(at(question.rule("pasting floor", u), pieces))
    if jumps[-1] is value:
        return None
    if jumps[-1].op == "sign":
        lifted = replaced(value, {jumps[-1]: expect(Real, one_comparison_at_a_time(jumps[-1]))})
    else:
        test = expect(Prop, jumps[-1].args[0])
        alike = [t for t in jumps if t.op == "ite" and t.args[0] is test]
        lifted = where(test, *(replaced(value, {t: t.args[k] for t in alike}) for k in (1, 2)))
    return question.by(question.rule("same values", value, lifted))


def _singular_parts(question: _Question) -> list[Real]:
    """Its divisors, and the arguments of its logarithms and real powers, without their outer powers and bars."""
    found = [t.args[0] for t in question.varying("log", "pow") if not is_arithmetic(t)]
    found += [t.args[1] for t in subterms(question.value, enter=is_first_order) if t.op == "div"]
    for k, term in enumerate(found):
        while term.op in ("abs", "sqrt", "pow"):
            found[k] = term = term.args[0]
    return [expect(Real, t) for t in dict.fromkeys(found) if question.x.free <= t.free]


def _in_terms_of(term: Term, w: Real, s: Real, x: Term) -> Term:
    """With λs + c for each part that is λw + c."""
    monomial, coefficient = next((m, c) for m, c in monomials(polynomial(w)) if any(x.free <= t.free for t, _ in m))

    def step(part: Term) -> Term:
        if not isinstance(part, Real) or part.loose or not (ratio := polynomial(part).get(monomial, 0) / coefficient):
            return part
        rest = written(added(polynomial(part), scaled(polynomial(w), -ratio)))
        return part if x.free <= rest.free else s if part is w else ratio * s + rest

    return transformed(term, step)


def _guarded_points(question: _Question, w: Real, s: Real) -> Iterator[Real]:
    """Values of w at which a test changes, and a piece has no value."""
    x, in_s = question.x, expect(Real, _in_terms_of(question.value, w, s, question.x))
    gaps = [operands(t)[0] - operands(t)[1] for t in subterms(in_s, enter=is_first_order) if t.op in COMPARISONS]
    singular = [expect(Real, _in_terms_of(t, w, s, x)) for t in _singular_parts(question)]
    roots = [ZERO, *(a for term in (*gaps, *singular) if (a := root(term, s)) is not None)]

    def vanishes(term: Real, a: Real) -> bool:
        points = samples(question.prover, [there := substitute(term, {s: a})])
        return points is not None and bool((np.abs(points.value(there)) < 1e-12).all())

    simplest = Rewriter(question.prover, normalise)
    for a in (
        dict.fromkeys(simplest.of(sign * a).value for a in roots for sign in (1, -1)) if not x.free <= in_s.free else ()
    ):
        if any(vanishes(t, a) for t in gaps) and any(vanishes(t, a) for t in singular):
            yield a


def by_a_limit(prover: Prover, goal: Prop) -> Theorem | None:
    """At a guarded singularity of a function of one quantity, as in sin(x)/x, the limit must be the value."""
    if (question := _asked(prover, goal)) is None or question.value.op != "ite" or not _singular_parts(question):
        return None
    s, x = expect(Real, fresh("s", "real")), question.x
    entries = [t for t in subterms(question.value, enter=is_first_order) if t.op == "app" and t.args[0] is x]
    for w in [expect(Real, entries[0])] if len(entries) == 1 else _singular_parts(question):
        for a in _guarded_points(question, w, s):
            if question.prover.supposing(question.region).at_most(Effort.SIDE).attempt(w - a != 0) is None:
                with suppress(Unproved):
                    return _at_a_point(question, w, s, a)
                if (found := by_pieces(prover, goal) or by_squeezing(prover, goal)) is None:
                    raise Hopeless  # closure would come back to this point in each piece
                return found
    return None


def _at_a_point(question: _Question, w: Real, s: Real, a: Real) -> Theorem:
    x, value = question.x, expect(Real, _in_terms_of(question.value, w, s, question.x))
    limit, eps, delta = substitute(value, {s: a}), *(expect(Real, fresh(name, "real")) for name in "εδ")
    known = [kernel.assume(question.region), *filter(None, [question.on_the_region(w >= 0)])]
    inside = [_in_terms_of(p, w, s, x) for theorem in known for p in conjuncts(theorem.conclusion)]
    close = implies(all_of(*(expect(Prop, p) for p in inside if not x.free <= p.free)), abs(value - limit) < eps)
    prover = question.prover.supposing(eps > 0).afresh()
    existing = meaning(shown_near(prover, near(a, s, close).bare))
    positive, everywhere = kernel.conjuncts(obtained(existing, delta))
    rule = question.rule("at the zeros", w - a, question.value, limit)
    shown = _vanishing(question, rule, eps, delta, [positive, at(everywhere, w), *known])
    return _concluded(question, rule, eps, kernel.eliminate(existing.conclusion, delta, shown))


def _vanishing(question: _Question, rule: Theorem, eps: Real, delta: Real, known: Sequence[Theorem]) -> Theorem:
    """The rule's last premise at this ε, with this δ. What is known may suppose that x lies in the region."""
    premise = sides(at(kernel.assume(sides(sides(rule.conclusion)[0])[-1]), eps).conclusion)[1]
    witnessed = kernel.instantiate(premise, delta)
    positive, everywhere = sides(sides(witnessed.conclusion)[0])
    _, pointwise = sides(at(kernel.assume(everywhere), question.x).conclusion)
    there = kernel.discharge(question.region, question.prover.decide(pointwise, *known))
    parts = question.prover.decide(positive, known[0]), kernel.generalize(question.x, there)
    return kernel.modus_ponens(witnessed, kernel.conjoin(*parts))


def _concluded(question: _Question, rule: Theorem, eps: Real, vanishing: Theorem) -> Theorem:
    others = map(question.prove, sides(sides(rule.conclusion)[0])[:-1])
    return kernel.modus_ponens(
        rule, kernel.conjoin(*others, kernel.generalize(eps, kernel.discharge(eps > 0, vanishing)))
    )


def by_squeezing(prover: Prover, goal: Prop) -> Theorem | None:
    """Where a divisor u is small, as x² + y² is, the function is within 4·√|u| of its other piece."""
    if (
        (question := _asked(prover, goal)) is None
        or question.value.op != "ite"
        or by_squeezing in prover.under_way[:-1]
    ):
        return None
    eps, value = expect(Real, fresh("ε", "real")), question.value
    for u in _singular_parts(question)[:2]:
        for piece in (expect(Real, t) for t in value.args[1:] if u not in set(subterms(t))):
            bound = implies(abs(u) < 1, (value - piece) ** 2 <= 16 * abs(u))
            if (known := question.on_the_region(bound)) is not None:
                rule, delta = question.rule("at the zeros", u, value, piece), minimum(1, eps**2 / 16)
                return _concluded(
                    question, rule, eps, _vanishing(question, rule, eps, delta, [kernel.assume(eps > 0), known])
                )
    return None
