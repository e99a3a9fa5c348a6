"""Counting through a map S from the indices below q to those below n, and comparing two counts."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    every,
    floor,
    iff,
    implies,
    integer,
    integer_vector,
    number,
    some,
    total,
    vector,
    where,
)
from attnproof.spec.language.binders import bind, fresh_index, instance, substitute
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.quantifiers import index_range
from attnproof.spec.language.terms import Term, below, expect, subterms
from attnproof.spec.language.variables import symbol_of
from attnproof.spec.language.vectors import as_term
from attnproof.verify.algebra.piecewise import conjuncts
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import sum_at_most, sum_equal, summed
from attnproof.verify.prover.derived import upto
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Hints, Proof, Script
from attnproof.verify.prover.steps import by_length
from attnproof.verify.prover.theorems import Stated, theorem
from attnproof.verify.prover.uses import Guess, Use

q, n, t = integer("q"), integer("n"), integer("t")
S, u, v = integer_vector("S", q), vector("u", n), vector("v", n)
ones = Vec.repeat(n, number(1))
maps_into = [q >= 0, n >= 0, every(q, lambda j: below(S[j], n))]
injective = every(q, lambda j: every(j, lambda i: S[i] != S[j]))


def _is_hit(i: Int) -> Prop:
    return some(q, lambda j: S[j] == i)


def _fibre(i: Index) -> Real:
    return summed(q, lambda j: where(S[j] == i, 1, 0))


onto = every(n, _is_hit)
nonnegative, vanishes_elsewhere = every(n, lambda i: u[i] >= 0), every(n, lambda i: (u[i] == 0) | _is_hit(i))
pulled_back = summed(q, lambda j: u[S[j]])


def _maps(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """q, n and S, from the integers that lie between two bounds at each index, and from remainders."""
    j, bounds = fresh_index(), dict[tuple[Term, Int], dict[bool, Int]]()
    for quantified in (term for term in terms if term.op in ("forall", "exists")):
        if (length := index_range(quantified)) is None:
            continue
        body = instance(quantified, j).args[1]
        for p in conjuncts(body) if quantified.op == "forall" else ():
            for is_upper, (value, end) in ((True, p.args), (False, p.args[::-1])) if p.op in ("lt", "le") else ():
                if isinstance(value, Int) and j.free <= value.free - end.free:
                    whole = as_int(end if end.sort == "int" else floor(expect(Real, end)))
                    bounds.setdefault((length, value), {})[is_upper] = (
                        whole if is_upper == (p.op == "lt") else whole + 1
                    )
        for part in subterms(body):
            if part.op == "sub" and part.sort == "int" and part.args[1].op == "mul" and not part.loose:
                divisor = as_int(part.args[1].args[0])
                if j.free <= part.free - divisor.free and part is as_int(part.args[0]) % divisor:
                    bounds[length, as_int(part)] = {False: as_int(0), True: divisor}
    for (length, value), ends in bounds.items():
        if len(ends) == 2:
            size, place = (
                (ends[True], value) if ends[False] is number(0) else (ends[True] - ends[False], value - ends[False])
            )
            yield [length, size, bind("lam", j, place)]


def _maps_of_unknown_kind(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Not the permutations, of which there is nothing to learn."""
    for values in _maps(terms):
        is_onto = substitute(onto.bare, dict(zip((q, n, symbol_of(S)), values, strict=True)))
        if values[0] is not values[1] or not any(term is is_onto for term in terms):
            yield values


def _compared_maps(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Those of which two values are said to be equal, or to differ."""
    equations = [term for term in subterms(*terms) if term.op == "eq"]
    for values in _maps_of_unknown_kind(terms):
        own = values[2].free - values[0].free - values[1].free
        if any(own <= p.args[0].free & p.args[1].free for p in equations):
            yield values


def _maps_and_sums(terms: Sequence[Term]) -> Iterator[list[Term]]:
    for values in _maps_of_unknown_kind(terms):
        yield from ([*values, fold.args[0]] for fold in terms if fold.op == "sum" and fold.args[1] is values[1])


def _maps_and_counts(terms: Sequence[Term]) -> Iterator[list[Term]]:
    for values in _maps_of_unknown_kind(terms):
        sought = (t for t in terms if t.op == "exists" and index_range(t) is values[1])
        if any(fold.op == "sum" and fold.args[1] is values[0] for fold in subterms(*sought)):
            yield values


def _counts(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Two sums of integers of one length. With a single one, the other counts every index."""
    counts = [term for term in terms if term.op == "sum" and term.sort == "int"][:3]
    yield from ([s.args[1], s.args[0], r.args[0]] for s, r in permutations(counts, 2) if s.args[1] is r.args[1])
    yield from ([s.args[1], s.args[0], as_term(ones).bare] for s in counts if len(counts) == 1)


def _about_a_map(name: str, conclusion: Prop, *given: Prop, guess: Guess = _maps_of_unknown_kind) -> Stated:
    return theorem(
        name,
        [q, n, S, u] if guess is _maps_and_sums else [q, n, S],
        conclusion,
        [*maps_into, *given],
        effort=Effort.QUICK,
        use=Use.COUNTING,
        when=[q <= n],
        guess=guess,
    )


sum_order_with_its_gap = theorem(
    "sum order, with its gap",
    [n, u, v],
    ~every(n, lambda i: u[i] <= v[i])
    | ((total(u) <= total(v)) & every(n, lambda i: v[i] - u[i] <= total(v) - total(u))),
    by=by_length(n),
    use=Use.PATTERN,
    when=[total(u)],
    guess=_counts,
)


def _counts_beside_1(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """The sums of integers that are compared with 1 or 2."""
    compared = (
        p.args for p in terms if p.op in ("lt", "le", "eq") and any(t.op == "num" and 1 <= t.value <= 2 for t in p.args)
    )
    return ([t.args[1], t.args[0]] for sides in compared for t in sides if t.op == "sum" and t.sort == "int")


@theorem(
    "count above 1",
    [n, u],
    (total(u) <= 1) | some(n, lambda j: (u[j] > 0) & some(j, lambda i: u[i] > 0)),
    [n >= 0, every(n, lambda i: u[i] <= 1)],
    use=Use.PATTERN,
    when=[total(u)],
    guess=_counts_beside_1,
)
def count_above_1(p: Proof) -> Theorem:
    def so_far(k: Int) -> Prop:
        one = (upto(total(u), k) <= 0) | some(k, lambda i: u[i] > 0)
        return one & ((upto(total(u), k) <= 1) | some(k, lambda j: (u[j] > 0) & some(j, lambda i: u[i] > 0)))

    return p.induct(n, so_far)


counts_meet = theorem(
    "counts meet",
    [n, u, v],
    some(n, lambda i: u[i] + v[i] > 1) | (total(u) + total(v) <= n),
    [n >= 0],
    by=by_length(n),
    use=Use.PATTERN,
    when=[some(n, lambda i: u[i] > 0)],
    guess=_counts,
)


@theorem(
    "count of a fibre",
    [q, S, t],
    all_of(_fibre(t) >= 0, iff(_fibre(t) >= 1, _is_hit(t)), implies(injective, _fibre(t) <= 1)),
    [q >= 0],
)
def count_of_a_fibre(p: Proof) -> Theorem:
    def so_far(k: Int) -> Prop:
        count = upto(_fibre(t), k)
        return all_of(count >= 0, iff(count >= 1, some(k, lambda j: S[j] == t)), implies(injective, count <= 1))

    return p.induct(q, so_far)


sum_by_fibres = theorem(
    "sum by fibres", [q, n, S, u], pulled_back == summed(n, lambda i: u[i] * _fibre(i)), maps_into, effort=Effort.FULL
)


def _through_fibres(
    compare: Callable[[Proof, Vec[Real], Vec[Real], Hints], Theorem], is_larger: bool = False
) -> Script:
    def script(p: Proof) -> Theorem:
        weighted = Vec(n, lambda i: u[i] * _fibre(i))
        smaller, larger = (u, weighted) if is_larger else (weighted, u)
        compared = compare(p, smaller, larger, lambda each, i: [each.lemma(count_of_a_fibre, q, S, i)])
        return p.algebra(p.goal, compared, p.lemma(sum_by_fibres, q, n, S, u))

    return script


sum_reindexed = _about_a_map(
    "sum reindexed", pulled_back == total(u), injective, vanishes_elsewhere, guess=_maps_and_sums
)(_through_fibres(sum_equal))
sum_over_a_part = _about_a_map(
    "sum over a part", pulled_back <= total(u), injective, nonnegative, guess=_maps_and_sums
)(_through_fibres(sum_at_most))
sum_over_a_cover = _about_a_map(
    "sum over a cover", total(u) <= pulled_back, nonnegative, vanishes_elsewhere, guess=_maps_and_sums
)(_through_fibres(sum_at_most, True))


@_about_a_map("pigeonhole", ~injective | ((q <= n) & implies(q == n, onto)), guess=_compared_maps)
def pigeonhole(p: Proof) -> Theorem:
    p.may_suppose(injective)

    def is_hit(each: Proof, i: Int) -> list[Theorem]:
        each.may_suppose(~_is_hit(i))
        return [each.lemma(sum_over_a_part, q, n, S, Vec(n, lambda j: where(j == i, 0, 1)))]

    def if_square(square: Proof) -> Theorem:
        square.suppose()
        return square.each(onto, is_hit)

    fewer = p.show(q <= n, p.lemma(sum_over_a_part, q, n, S, ones))
    return p.algebra(p.goal, fewer, p.nested(implies(q == n, onto), if_square))


@_about_a_map("pigeonhole, for a map onto", n <= q, onto)
def pigeonhole_onto(p: Proof) -> Theorem:
    return p.lemma(sum_over_a_cover, q, n, S, ones)


@_about_a_map("pigeonhole, with many in one", some(n, lambda i: q <= n * _fibre(i)), n >= 1, guess=_maps_and_counts)
def pigeonhole_with_many(p: Proof) -> Theorem:
    p.may_suppose(~p.goal)
    small = sum_at_most(p, Vec(n, lambda i: n * _fibre(i)), Vec.repeat(n, q - 1))
    return p.show(p.goal, small, p.lemma(sum_by_fibres, q, n, S, ones))
