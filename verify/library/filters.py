"""Two ways in which something holds in the end: for all large n, and near a point. They obey the same rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from attnproof.spec import Int, Prop, Real, every, exists, implies, integer, maximum, minimum, reals
from attnproof.spec.language.analysis import near
from attnproof.spec.language.binders import bind, call
from attnproof.spec.language.growth import for_large
from attnproof.spec.language.sorts import as_sort
from attnproof.spec.language.terms import Number, Term, expect, number
from attnproof.spec.language.variables import Function, Variable
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.derived import at, flipped, implied, sides
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import Stated, theorem


class Map(Function[Number, Real]):
    """A variable for a sequence, a curve or a property."""

    def __getitem__(self, arguments: Number | tuple[Number, ...]) -> Real:
        return expect(Real, call(self.symbol, *map(number, arguments if isinstance(arguments, tuple) else [arguments])))

    def holds(self, *arguments: Real) -> Prop:
        return expect(Prop, call(self.symbol, *arguments))


def meaning(word: Theorem) -> Theorem:
    """From a theorem that is a word, what the word stands for."""
    return kernel.modus_ponens(kernel.expand(word.conclusion), word)


def unfolded(p: Proof, *variables: Variable) -> None:
    """Replace a goal that is a word by its meaning, and fix the variables of that."""
    p.suffices(flipped(kernel.expand(p.goal)))
    p.fix(*variables)


def hypotheses(p: Proof) -> list[Theorem]:
    return [p.show(hypothesis) for hypothesis in p.hypotheses]


class Filter(NamedTuple):
    """`always` and `consequence` are its two rules. A neighbourhood has a `centre`, which they take first."""

    always: Stated
    consequence: Stated
    centre: tuple[Term, ...] = ()

    def of(self, use: Callable[..., Theorem], x: Term, pointwise: Theorem, *facts: Theorem) -> Theorem:
        """What a theorem says of x holds in the end, if its hypotheses on x are what the facts say in the end."""
        pointwise = implied(pointwise, *(said(fact, x).conclusion for fact in facts))
        p = pointwise.conclusion
        found = use(self.always, *self.centre, bind("lam", x, p), kernel.generalize(x, pointwise))
        for fact in facts:
            premise, p = sides(p)
            properties = bind("lam", x, premise), bind("lam", x, p)
            found = use(self.consequence, *self.centre, *properties, kernel.conjoin(fact, found))
        return found

    def algebra(self, p: Proof, x: Term, goal: Prop, *facts: Theorem, using: tuple[Theorem, ...] = ()) -> Theorem:
        """In a script: the goal holds in the end, by one step of algebra from the facts."""
        return self.of(p.use, x, p.algebra(goal, *(said(fact, x) for fact in facts), *using), *facts)

    def at(self, centre: Term) -> Filter:
        return self._replace(centre=(centre,))


def said(fact: Theorem, x: Term) -> Theorem:
    """The supposition, at x, of what a theorem says in the end."""
    return kernel.assume(expect(Prop, call(fact.conclusion.args[-1], x)))


n, m, N, M = map(integer, "nmNM")
s, t, delta, eta = reals("s t δ η")


def _rules(
    name: str, word: Callable[[Prop], Prop], x: Real, centre: list[Real], bounds: tuple[Real, Real, Real]
) -> tuple[Filter, Stated]:
    """The two rules, and that finitely many things hold together. `bounds` are two names and what serves for both."""
    sort = as_sort(x.sort)
    P, Q, R = Map("P", (sort, "prop")), Map("Q", (sort, "prop")), Map("P", ("int", (sort, "prop")))
    everywhere = expect(Prop, bind("forall", x, P.holds(x)))

    @theorem(f"{name} always", [*centre, P], word(P.holds(x)), [everywhere])
    def always(p: Proof) -> Theorem:
        unfolded(p)
        p.exhibit(1)
        return _pointwise(p, x, [], [at(p.show(everywhere), x)])

    given = [word(P.holds(x)), word(implies(P.holds(x), Q.holds(x)))]

    @theorem(f"{name} consequence", [*centre, P, Q], word(Q.holds(x)), given)
    def consequence(p: Proof) -> Theorem:
        unfolded(p)
        named = [p.obtain(meaning(p.show(h)), name) for h, name in zip(given, bounds, strict=False)]
        p.exhibit(bounds[2])
        return _pointwise(p, x, named, [])

    rules = Filter(always, consequence, tuple(centre))

    def below(k: Int) -> Prop:
        return every(k, lambda i: R.holds(i, x))

    each = every(m, lambda i: word(R.holds(i, x)))

    @theorem(f"{name} all", [*centre, m, R], word(below(m)), [each])
    def together(p: Proof) -> Theorem:
        def none(q: Proof, k: Int) -> Theorem:
            return rules.of(q.use, x, q.show(below(k)))

        def one_more(q: Proof, k: Int) -> list[Theorem]:
            facts = q.show(word(below(k))), q.apply(each, k)
            return [rules.of(q.use, x, q.show(below(k + 1), *(said(fact, x) for fact in facts)), *facts)]

        start = none(p, expect(Int, number(0)))
        return p.cases(
            m <= 0, lambda q: none(q, m), lambda q: q.induct(m, lambda k: word(below(k)), one_more, using=[start])
        )

    return rules, together


def _pointwise(p: Proof, x: Real, named: list[Theorem], known: list[Theorem]) -> Theorem:
    """A goal "for all x", perhaps after a condition on the bound, from theorems of the same form."""
    parts = [part for t in named for part in (kernel.conjuncts(t) if t.conclusion.op == "and" else [t])]
    instances = [at(part, x) if part.conclusion.op == "forall" else part for part in parts]
    *conditions, general = sides(p.goal) if p.goal.op == "and" else [p.goal]
    shown = kernel.generalize(x, p.algebra(at(kernel.assume(general), x).conclusion, *instances, *known))
    return kernel.conjoin(p.algebra(conditions[0], *instances), shown) if conditions else shown


LARGE, large_all = _rules("eventually", lambda p: for_large(n, p), n, [], (N, M, maximum(N, M)))
CLOSE, close_all = _rules("near", lambda p: near(t, s, p), s, [t], (delta, eta, minimum(delta, eta)))
P = Map("P", ("int", "prop"))


@theorem("eventually past", [t], for_large(n, n > t))
def past(p: Proof) -> Theorem:
    unfolded(p)
    p.exhibit(t // 1 + 1)
    return _pointwise(p, n, [], [])


@theorem("eventually somewhere", [P], exists([n], P.holds(n)), [for_large(n, P.holds(n))])
def somewhere(p: Proof) -> Theorem:
    onwards = p.obtain(meaning(*hypotheses(p)), N)
    p.exhibit(N)
    return p.apply(onwards, N)


@theorem("near within", [t, delta], near(t, s, abs(s - t) < delta), [delta > 0])
def within(p: Proof) -> None:
    unfolded(p)
    p.exhibit(delta)
