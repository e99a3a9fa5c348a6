"""The lemma of each head that programs use, and three programs."""

from collections.abc import Callable, Iterator
from typing import cast

from attnproof.impl.constructions import programs as built
from attnproof.spec import (
    Claim,
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    count,
    dot,
    every,
    exp,
    iff,
    implies,
    integer,
    maximum,
    total,
    where,
)
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import below, subterms
from attnproof.spec.lemmas import programs as stated
from attnproof.spec.lemmas.programs import N, a, b, k, m, n, selected, v, w
from attnproof.spec.rasp import program as rasp
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.head_weights import head_between_its_values, head_with_falling_scores, is_behind
from attnproof.verify.library.heads import head_ratio
from attnproof.verify.library.maxima import greatest_bounds
from attnproof.verify.proofs.compiled import correct
from attnproof.verify.prover.arguments import Argument, in_parts, proves
from attnproof.verify.prover.derived import at, law, upto
from attnproof.verify.prover.scripts import Proof

PLACE = 51.5
CLAIMS = [
    "program.count",
    "program.lookup",
    "program.leftmost",
    "program.rightmost",
    "program.histogram",
    "program.reverse",
    "program.reverse.purpose",
    "program.dyck",
    "program.dyck.purpose",
]


@proves(stated.COUNT, {"n": 1, "N": 2, "k": 0, "b": [False], "m": [2, 0], "v": [0, 0]})
def counted(p: Proof) -> Theorem:
    (each,) = p.set_aside(p.hypotheses[-1])
    ones, sizes = count(b[:k]).bare, p.show(all_of(k >= 0, k <= n, n < N))
    laws = law("exp of 0"), law("exp of log", N - k), sizes

    def so_far(j: Int) -> Prop:
        mass = upto(total(m), j + 1) == N - k + where(j <= k, j, k)
        return mass & (upto(dot(m, v), j + 1) == N * where(j <= k, upto(ones, j), ones))

    def unfolded(j: Int) -> list[Theorem]:
        steps = [kernel.unfold("sum", fold.bare.args[0], j) for fold in (total(m), dot(m, v))]
        return [*steps, at(each, j), *laws]

    def one_more(q: Proof, j: Int) -> list[Theorem]:
        return [q.algebra(q.goal, so_far(j), below(j, n), *unfolded(j + 1), kernel.unfold("sum", ones.args[0], j))]

    start = p.algebra(so_far(as_int(0)), *unfolded(as_int(0)), kernel.unfold("sum", ones.args[0], k))
    sums = p.induct(n, so_far, one_more, using=start, why="The masses add up to N, whatever k is")
    return p.algebra(p.goal, sums, p.lemma(head_ratio, n + 1, m, v, using=[p.algebra(total(m) > 0, sums, sizes)]))


def _fetched(
    p: Proof, each: Theorem, scores: Vec[Real], best: Int, falls: Callable[[Proof, Int], Theorem], *known: Theorem
) -> Theorem:
    """The goal, if the scores fall by 2 for each step away from the best position."""

    def behind(q: Proof, j: Int) -> list[Theorem]:
        return [q.algebra(q.goal, at(each, j), below(j, n + 1), *known, falls(q, j))]

    def in_range(q: Proof, j: Int) -> list[Theorem]:
        return [q.algebra(q.goal, at(each, j), below(j, n + 1), law("exp positive", scores[j]))]

    own = [at(each, best), law("exp positive", scores[best]), *known]
    facts = [p.algebra(fact, *own) for fact in (below(best, n + 1), m[best] == exp(scores[best]), m[best] > 0)]
    fall = p.each(every(n + 1, lambda j: is_behind(m[j], scores[j], scores[best] - 2 * abs(j - best))), behind)
    values = p.each(every(n + 1, lambda j: all_of(m[j] >= 0, v[j] >= 0, v[j] <= 1)), in_range)
    why = "The scores fall by 2 or more for each step away from the best position, so it has 3/4 of the weight"
    heavy = p.lemma(head_with_falling_scores, n + 1, m, scores, best, 2, using=[*facts, fall], why=why)
    return p.algebra(
        p.goal, heavy, p.lemma(head_between_its_values, n + 1, m, v, best, 0, 1, using=[*facts, values]), *own
    )


@proves(stated.LOOKUP, {"n": 1, "a": 0, "p": -1, "b": [False], "m": [1, exp(-8)], "v": [0, 0]})
def looked_up(p: Proof) -> Theorem:
    (each,) = p.set_aside(p.hypotheses[-1])
    scores, best = Vec(n + 1, lambda j: 8 * (2 * a * j - j * j)), as_int(maximum(stated.p + 1, 0))
    known = p.show(all_of(a == stated.p + 1, stated.p < n, n >= 1))

    return _fetched(p, each, scores, best, lambda q, j: q.show(scores[j] <= scores[best] - 2 * abs(j - best)), known)


def _matched(side: str, claim: Claim) -> Argument:
    place, scores = stated.place(side), Vec(n + 1, lambda j: stated.score(side, as_int(j)))
    example = {"n": 1, "N": 2, "S": [False], "b": [False], "m": [exp(16 if side == "leftmost" else 32), 0], "v": [0, 0]}

    @proves(claim, example)
    def script(p: Proof) -> Theorem:
        (each,) = p.set_aside(p.hypotheses[-1])
        fold, j = next(t for t in subterms(place.bare) if t.op == "greatest"), integer("j")
        above, attained = kernel.conjuncts(p.use(greatest_bounds, n, fold.args[0], n >= 1))
        there = p.obtain(attained, j), p.show(below(j, n) & (n < N))
        found = p.algebra(all_of(n < N, place >= -1, place <= n, implies(below(place, n), selected[place])), *there)
        best = where(below(place, n), place + 1, 0)
        return _fetched(p, each, scores, best, lambda _, i: at(above, i - 1), found, *there)

    return script


def _dyck() -> Argument:
    opened, closed = (cast("Vec[Int]", rasp.count(rasp.tokens(2) == letter, "causal")(w)) for letter in (0, 1))

    @proves(stated.recognises_dyck(cast("Vec[Prop]", built.dyck()(w))))
    def script(p: Proof) -> Theorem:
        def counted(q: Proof, j: Int) -> Theorem:
            return q.induct(j + 1, lambda k: stated.depth(k) == count(w[:k] == 0) - count(w[:k] == 1))

        def has_no_fault(k: Int) -> Prop:
            faults = upto(count(opened < closed), k)
            return (faults >= 0) & iff(faults == 0, every(k, lambda j: stated.depth(j + 1) >= 0))

        why = "The depth is the difference of the two counts"
        depths = p.each(every(n, lambda j: stated.depth(j + 1) == opened[j] - closed[j]), counted, why=why)
        p.fix(i := integer("i"))
        never = p.induct(i + 1, has_no_fault, using=depths, why="No fault is counted exactly if none was negative")
        return p.algebra(p.goal, p.apply(depths, i), never)

    return script


def arguments() -> Iterator[Argument]:
    yield from (counted, looked_up, _matched("leftmost", stated.LEFTMOST), _matched("rightmost", stated.RIGHTMOST))
    yield correct(built.histogram(3), "program.histogram", stated.OURS)
    yield correct(built.reverse(3), "program.reverse", stated.OURS)
    yield in_parts(stated.reverses(cast("Vec[Int]", built.reverse(3)(w)), 3), "Position n − 1 − i is in range")
    yield correct(built.dyck(), "program.dyck", stated.OURS)
    yield _dyck()
