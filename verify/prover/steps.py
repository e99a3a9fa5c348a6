"""Steps for scripts that search less than the prover would: on an induction, a conjunction or a recursion."""

from collections.abc import Callable

from attnproof.spec import Int, Prop, Real, number
from attnproof.spec.language.binders import bind, call, fresh_index, substitute
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import make, subterms
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.derived import Calculation, at, flipped, head_and_arguments, sides
from attnproof.verify.prover.scripts import Given, Hints, Proof, Script


def by_length(n: Int, hints: Hints = lambda *_: ()) -> Script:
    """A proof by induction on n, an integer of any sign, for a goal in which n is the length of the folds."""

    def script(p: Proof) -> Theorem:
        p.suppose()
        goal = p.goal.bare
        folds = [t for t in subterms(goal) if t.op in FOLDS and not t.loose and t.args[1] is n.bare]
        empty = [kernel.unfold(fold.op, fold.args[0], n) for fold in folds]
        start = int(any(fold.op == "greatest" for fold in folds))
        return p.cases(
            n >= start,
            lambda inner: inner.induct(n, lambda k: substitute(goal, {n: k}), hints, start=start),
            lambda inner: inner.show(goal, *empty),
        )

    return script


def by_induction(p: Proof, n: Int, start: Script, step: Callable[[Proof, Int], Theorem | None]) -> Theorem:
    """The goal, by induction on its variable n ≥ 0, with a script for 0 and one from k to k + 1."""

    def stated(k: Int | int) -> Prop:
        return substitute(p.goal, {n: number(k)})

    first = p.nested(stated(0), start)
    return p.induct(n, stated, step, using=first)


def last_part(p: Proof, *using: Given) -> None:
    """Show all the parts of a conjunction but the last, which becomes the goal."""
    *others, last = sides(p.goal)
    shown = [p.show(part, *using) for part in others]
    p.suffices(kernel.discharge(last, kernel.conjoin(*shown, kernel.assume(last))))


def last_step(p: Proof, entry: Real, k: Int) -> Theorem:
    """An entry of a recursion after k + 1 steps, through the state after k. No definition in the step is opened."""
    recursion, indices = head_and_arguments(entry.bare)
    step, start = recursion.args[:2]
    unfolded = at(p.apply(kernel.conjuncts(kernel.expand(recursion))[1]), *indices)
    # That speaks of k + 1 − 1 under binders. As the argument of a definition, it can be replaced by k.
    j, before = fresh_index(), (k + 1 - 1).bare
    function = bind("lam", j, call(step, j, make("iterate", (step, start, j)), *indices))
    old, new = (make("definition", (function, index), ("step", 0)) for index in (before, k.bare))
    same = kernel.congruence(old, new, kernel.decide(kernel.agree(before, k)))
    return Calculation(entry.bare).by(unfolded).by(flipped(kernel.expand(old))).by(same).by(kernel.expand(new)).theorem
