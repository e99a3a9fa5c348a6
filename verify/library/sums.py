"""Finite sums. A length may be any integer here: a sum of no more than 0 terms is 0."""

from collections.abc import Callable, Iterator, Sequence

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    boolean_vector,
    dot,
    equal,
    every,
    floor,
    implies,
    integer,
    integer_vector,
    matrix,
    number,
    real,
    some,
    total,
    vector,
    where,
)
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.quantifiers import is_permutation
from attnproof.spec.language.terms import Term, below, subterms
from attnproof.spec.language.vectors import as_term
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, agree
from attnproof.verify.prover.derived import entry, upto
from attnproof.verify.prover.scripts import Hints, Proof
from attnproof.verify.prover.steps import by_length
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

n, m, k, t = (integer(name) for name in "nmkt")
c, u, v, A, order = real("c"), vector("u", n), vector("v", n), matrix("A", n, m), integer_vector("π", n)
longer, w = vector("v", m + n), vector("w", n + 1)
s, seen = vector("s", n), boolean_vector("b", n)


def summed(length: Index, term: Callable[[Int], Real]) -> Real:
    return total(Vec(length, lambda i: term(as_int(i))))


def _each(statement: Callable[[Int], Prop]) -> list[Prop]:
    return [every(n, statement)]


def _ratios(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """The sums whose index stands in an exponent and reads no vector, each with the ratio of its first entries."""
    i = fresh_index()
    for fold in (term for term in terms if term.op == "sum"):
        varying = [part for part in subterms(entry(fold, i)) if i.free <= part.free]
        has_exponent = any(part.op in ("exp", "pow") and i.free <= part.args[-1].free for part in varying)
        if has_exponent and all(part.op != "app" for part in varying):
            yield [fold.args[1], fold.args[0], entry(fold, number(1)) / entry(fold, number(0))]


def _two_places(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Each sum, with the first two indices that are read, or are said to be below something."""
    places = [term.args[1] for term in terms if term.op == "app"]
    places += [term.args[0] for term in terms if term.op == "lt" and term.args[0].op == "var"]
    if len(indices := [place for place in dict.fromkeys(places) if place.sort == "int"][:2]) == 2:
        yield from ([fold.args[1], fold.args[0], *indices] for fold in terms if fold.op == "sum")


sum_of_equal_entries = theorem("sum of equal entries", [n, u, v], total(u) == total(v), [equal(u, v)], by=by_length(n))
sum_linear = theorem("sum linear", [n, u, v, c], total(u + c * v) == total(u) + c * total(v), by=by_length(n))
sum_of_zeros = theorem("sum of zeros", [n], agree(total(Vec.repeat(n, number(0))), number(0)), by=by_length(n))
sum_of_ones = theorem(
    "sum of ones", [n], agree(total(Vec.repeat(n, number(1))), n), [n >= 0], by=by_length(n), use=Use.REWRITE
)
sum_of_powers_1 = theorem(
    "sum of powers 1", [n], agree(summed(n, lambda i: i), n * (n - 1) / 2), [n >= 0], by=by_length(n), use=Use.REWRITE
)
sum_of_powers_2 = theorem(
    "sum of powers 2",
    [n],
    summed(n, lambda i: i**2) == n * (n - 1) * (2 * n - 1) / 6,
    [n >= 0],
    by=by_length(n),
    use=Use.REWRITE,
)
sum_of_powers_3 = theorem(
    "sum of powers 3",
    [n],
    summed(n, lambda i: i**3) == (n * (n - 1) / 2) ** 2,
    [n >= 0],
    by=by_length(n),
    use=Use.REWRITE,
)
sum_order = theorem(
    "sum order", [n, u, v], total(u) <= total(v), _each(lambda i: u[i] <= v[i]), by=by_length(n), use=Use.MONOTONE
)
sum_of_vanishing_entries = theorem(
    "sum of vanishing entries",
    [n, v],
    agree(number(0), total(v)),
    _each(lambda i: agree(number(0), v[i])),
    by=by_length(n),
)
sum_of_nonpositives = theorem(
    "sum of nonpositives", [n, v], total(v) <= 0, _each(lambda i: v[i] <= 0), by=by_length(n), use=Use.BOUND
)
sum_triangle = theorem(
    "sum triangle", [n, v], abs(total(v)) <= total(v.map(abs)), when=[abs(total(v))], by=by_length(n), use=Use.PATTERN
)
sum_of_whole_numbers = theorem(
    "sum of whole numbers",
    [n, v],
    agree(total(v), total(v.map(floor))),
    _each(lambda i: agree(v[i], floor(v[i]))),
    by=by_length(n),
    use=Use.BOUND,
    when=[total(v)],
)

_bounds_each = every(n, lambda i: v[i] <= total(v))
sum_of_nonnegatives = theorem(
    "sum of nonnegatives",
    [n, v],
    (total(v) >= 0) & _bounds_each,
    _each(lambda i: v[i] >= 0),
    by=by_length(n),
    use=Use.SIGN,
)
sum_of_positives = theorem(
    "sum of positives",
    [n, v],
    all_of(total(v) >= 0, implies(n >= 1, total(v) > 0), _bounds_each),
    _each(lambda i: v[i] > 0),
    by=by_length(n),
    use=Use.SIGN,
)
sum_except_at_one_index = theorem(
    "sum except at one index",
    [n, u, v, t],
    total(u) == total(v) + where(below(t, n), u[t] - v[t], 0),
    _each(lambda i: implies(i != t, u[i] == v[i])),
    by=by_length(n),
)


sum_without_last = theorem("sum without last", [n, w], total(w[:n]) == total(w) - w[n], [n >= 0])
sum_geometric = theorem(
    "sum geometric",
    [n, w, c],
    (1 - c) * total(w[:n]) == w[0] - w[n],
    [n >= 0, every(n, lambda i: w[i + 1] == c * w[i])],
    by=by_length(n),
    use=Use.BOUND,
    guess=_ratios,
)
sum_telescoping = theorem(
    "sum telescoping", [n, w], summed(n, lambda i: w[i + 1] - w[i]) == w[n] - w[0], [n >= 0], by=by_length(n)
)


sum_nonzero = theorem("sum nonzero", [n, v], total(v) != 0, [n >= 1, *_each(lambda i: v[i] > 0)], use=Use.BACKWARD)
sum_of_squares_nonnegative = theorem("head squares", [n, s], dot(s, s) >= 0, use=Use.BACKWARD)
masked = total(v.zip(seen, lambda mass, is_seen: where(is_seen, mass, 0)))


masked_sum_nonzero = theorem(
    "masked sum nonzero",
    [n, v, seen],
    masked != 0,
    [*_each(lambda i: v[i] > 0), some(n, seen.__getitem__)],
    use=Use.BACKWARD,
)


@theorem(
    "sum above two entries",
    [n, v, k, t],
    implies(all_of(below(k, n), below(t, n), k != t), v[k] + v[t] <= total(v)),
    _each(lambda i: v[i] >= 0),
    use=Use.BOUND,
    when=[total(v)],
    guess=_two_places,
)
def sum_above_two_entries(p: Proof) -> Theorem:
    def taken(j: Int) -> Real:
        return where(k < j, v[k], 0) + where(t < j, v[t], 0)

    p.suppose()
    return p.induct(n, lambda j: taken(j) <= upto(total(v), j))


@theorem(
    "sum except below a bound",
    [n, u, v, k],
    total(u) == total(u[:k]) + total(v) - total(v[:k]),
    [(k >= 0) & (k <= n), *_each(lambda i: implies(i >= k, u[i] == v[i]))],
)
def sum_except_below_a_bound(p: Proof) -> Theorem:
    def from_the_bound(j: Int) -> Prop:
        return implies(j >= k, upto(total(u), j) == total(u[:k]) + upto(total(v), j) - total(v[:k]))

    return p.induct(n, from_the_bound)


@theorem(
    "sum split",
    [m, n, longer],
    total(longer) == total(longer[:m]) + summed(n, lambda i: longer[m + i]),
    [(m >= 0) & (n >= 0)],
)
def sum_split(p: Proof) -> Theorem:
    return p.induct(
        n,
        lambda j: upto(total(longer), m + j) == total(longer[:m]) + summed(j, lambda i: longer[m + i]),
        lambda _, j: [kernel.unfold("sum", total(longer).args[0], m + j)],
    )


@theorem(
    "sum from an offset",
    [m, n, longer],
    summed(n, lambda i: longer[m + i]) == total(longer) - total(longer[:m]),
    [(m >= 0) & (n >= 0)],
)
def sum_from_an_offset(p: Proof) -> Theorem:
    return p.lemma(sum_split, m, n, longer)


@theorem("sum reversed", [n, v], total(v[::-1]) == total(v))
def sum_reversed(p: Proof) -> Theorem:
    def reversal(inner: Proof) -> Theorem:
        return inner.induct(
            n,
            lambda j: upto(total(v[::-1]), j) == total(v) - upto(total(v), n - j),
            lambda _, j: [kernel.unfold("sum", total(v).args[0], n - (j + 1))],
        )

    empty = [kernel.unfold("sum", total(x).args[0], n) for x in (v, v[::-1])]
    return p.nested(p.goal, lambda inner: inner.cases(n >= 0, reversal), *empty)


@theorem(
    "sum swapped with a factor",
    [n, m, u, A],
    summed(n, lambda i: u[i] * total(A[i])) == summed(m, lambda j: summed(n, lambda i: u[i] * A[i][j])),
)
def sum_swapped_with_a_factor(p: Proof) -> Theorem:
    def by_columns(rows: Index) -> Real:
        return summed(m, lambda j: upto(summed(n, lambda i: u[i] * A[i][j]), rows))

    def one_more_row(inner: Proof, i: Int) -> list[Theorem]:
        added = by_columns(i + 1) == by_columns(i) + u[i] * total(A[i])
        return [inner.nested(added, by_length(m))]

    def no_rows(rows: Index) -> Theorem:
        def empty_column(_: Proof, j: Int) -> list[Theorem]:
            return [kernel.unfold("sum", as_term(Vec(n, lambda i: u[i] * A[i][j])), as_int(rows))]

        return p.nested(implies(as_int(rows) <= 0, by_columns(rows) == 0), by_length(m, empty_column))

    return p.nested(p.goal, by_length(n, one_more_row), no_rows(0), no_rows(n))


@theorem("sum permuted", [n, v, order], summed(n, lambda i: v[order[i]]) == total(v), [is_permutation(order)])
def sum_permuted(p: Proof) -> Theorem:
    """Both sides are the sum of vⱼ over the pairs with πᵢ = j."""
    table = Vec(n, lambda i: Vec(n, lambda j: where(order[i] == j, v[j], 0)))
    one, zero = Vec.repeat(n, number(1)), Vec.repeat(n, number(0))
    i, j, source = integer("i"), integer("j"), integer("source")
    in_range, injective, onto = p.set_aside(*p.hypotheses)
    nothing = p.use(sum_of_zeros, n)

    def row(inner: Proof) -> Theorem:
        inner.fix(i)
        single = inner.lemma(sum_except_at_one_index, n, table[i], zero, order[i])
        return inner.algebra(inner.goal, single, nothing, inner.apply(in_range, i))

    def column(inner: Proof) -> Theorem:
        inner.fix(j)
        found, entries = inner.obtain(inner.apply(onto, j), source), Vec(n, lambda i: 1 * table[i][j])
        only = inner.apply(injective, source, using=[found])
        single = inner.lemma(sum_except_at_one_index, n, entries, zero, source, using=[found, only])
        return inner.show(inner.goal, single, nothing, found)

    rows = p.nested(every(n, lambda i: v[order[i]] == 1 * total(table[i])), row)
    columns = p.nested(every(n, lambda j: summed(n, lambda i: 1 * table[i][j]) == v[j]), column)
    return p.algebra(
        p.goal,
        p.lemma(
            sum_of_equal_entries, n, Vec(n, lambda i: v[order[i]]), Vec(n, lambda i: 1 * total(table[i])), using=[rows]
        ),
        p.lemma(sum_swapped_with_a_factor, n, n, one, table),
        p.lemma(sum_of_equal_entries, n, Vec(n, lambda j: summed(n, lambda i: 1 * table[i][j])), v, using=[columns]),
    )


def sum_at_most(p: Proof, smaller: Vec[Real], larger: Vec[Real], hints: Hints = lambda *_: ()) -> Theorem:
    """Σ smaller ≤ Σ larger, from the same of each term."""
    each = p.each(every(smaller.length, lambda j: smaller[j] <= larger[j]), hints)
    return p.lemma(sum_order, smaller.length, smaller, larger, using=[each])


def sum_equal(p: Proof, left: Vec[Real], right: Vec[Real], hints: Hints = lambda *_: ()) -> Theorem:
    """Σ left = Σ right, from the same of each term."""
    return p.lemma(sum_of_equal_entries, left.length, left, right, using=[p.each(equal(left, right), hints)])
