"""Induction on a length."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from attnproof.spec.language.binders import fresh_index, rebuild, substitute
from attnproof.spec.language.terms import FOLDS, Int, Prop, Real, Term, expect, implies, number, subterms
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.tactics.derived import at, sides, upto
from attnproof.verify.tactics.prover import Prover

Prove = Callable[[Prover, Prop, str], Theorem]  # the last names the part of the induction


def induct(
    prover: Prover,
    n: Int,
    statement: Callable[[Int], Prop],
    hints: Callable[[Prover, Int], Iterable[Theorem]] = lambda *_: (),
    start: int = 0,
    prove: Prove = lambda prover, goal, _: prover.prove(goal),
) -> Theorem:
    """statement(n), by induction on k from `start` to n. `hints` may help from k to k + 1."""
    k, plain = fresh_index("k"), prover.without("induction")
    stated = statement(k)
    invariant = implies(k <= n, stated)
    first, following = (substitute(invariant, {k: value}) for value in (number(start), k + 1))
    base = prove(plain, first, f"the base case, at {start}")
    so_far, (room, goal) = (k >= start) & invariant, sides(following)
    before = kernel.decide(stated, kernel.assume(so_far), kernel.assume(room))
    inside = plain.supposing(k >= start, room).knowing([before])
    after = prove(inside.knowing(hints(inside, k)), goal, "the step from k to k + 1")
    after = kernel.modus_ponens(kernel.discharge(k >= start, after), kernel.conjuncts(kernel.assume(so_far))[0])
    step = kernel.discharge(so_far, kernel.discharge(room, after))
    theorem = at(kernel.induction(k, invariant, start, base, step), n)
    in_range = prove(plain, (n >= start), f"the range of the induction, from {start}")
    return kernel.decide(substitute(stated, {k: n}), theorem, in_range)


def by_induction(prover: Prover, goal: Prop) -> Theorem | None:
    def truncated(term: Term, n: Term, k: Int) -> Term:
        if term is n:
            return k
        if term.op in FOLDS:
            return upto(expect(Real, term), k) if term.args[1] is n else term
        inside = is_first_order(term) and term.op != "app"
        return rebuild(term, tuple(truncated(arg, n, k) for arg in term.args)) if inside else term

    def statement(n: Term, k: Int) -> Prop:
        return expect(Prop, truncated(goal, n, k))

    for n in dict.fromkeys(t.args[1] for t in subterms(goal, enter=is_first_order) if t.op in FOLDS):
        for start in (0, 1):
            with suppress(Unproved):
                weaker = prover.at_most(prover.effort - 1)
                return induct(weaker, expect(Int, n), partial(statement, n), start=start)
    return None
