"""Factorials and binomial coefficients: recurrences, signs, the formula in factorials, and everyday bounds."""

from collections.abc import Iterator, Sequence

from attnproof.spec import Int, Prop, all_of, binomial, factorial, forall, iff, implies, integer, number
from attnproof.spec.language.combinatorics import counting_word, falling_factorial
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import Term
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, agree
from attnproof.verify.prover.derived import law, sides
from attnproof.verify.prover.scripts import Hints, Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Guess, Use

n, j, k = integer("n"), integer("j"), integer("k")
zero, two = as_int(0), number(2)
ways, falling = binomial(n, k), falling_factorial(n, k)


def beside_a_power(word: str) -> Guess:
    """The word's arguments, if a bound by a power could help, since there is an exponent or a logarithm about."""

    def occasions(terms: Sequence[Term]) -> Iterator[Sequence[Term]]:
        if any(t.op in ("exp", "log") or (t.op == "pow" and t.args[1].free) for t in terms):
            yield from (t.args[1:] for t in terms if counting_word(t) == word)

    return occasions


factorial_of_0 = theorem("factorial of 0", [], factorial(0) == 1, by=lambda _: kernel.unroll(factorial(0)))


@theorem("factorial step", [n], factorial(n + 1) == (n + 1) * factorial(n), [n >= 0])
def factorial_step(p: Proof) -> Theorem:
    return p.show(p.goal, p.unfold(factorial(n + 1)), p.unfold(factorial(n)))


def _by_steps(p: Proof, m: Int) -> list[Theorem]:
    return [p.lemma(factorial_step, m)]


def _is_large(m: Int) -> Prop:
    return (factorial(m) >= 1) & (factorial(m) >= m)


@theorem("factorial positive", [n], _is_large(n), [n >= 0], use=Use.SIGN)
def factorial_positive(p: Proof) -> Theorem:
    return p.induct(n, _is_large, _by_steps, using=[p.use(factorial_of_0)])


@theorem("factorial back", [n], agree(factorial(n), factorial(n + 1) / (n + 1)), [n >= 0])
def factorial_back(p: Proof) -> Theorem:
    return p.show(p.goal, *_by_steps(p, n))


def _is_above(m: Int) -> Prop:
    return implies(j <= m, factorial(j) <= factorial(m)) & implies((j < m) & (m >= 2), factorial(j) < factorial(m))


@theorem("factorial increasing", [j, n], _is_above(n), [j >= 0, n >= 0], use=Use.MONOTONE)
def factorial_increasing(p: Proof) -> Theorem:
    return p.induct(n, _is_above, _by_steps)


_between = (two**n <= 2 * factorial(n)) & (factorial(n) <= n**n)


@theorem("factorial between powers", [n], _between, [n >= 0], use=Use.BOUND, guess=beside_a_power("factorial"))
def factorial_between_powers(p: Proof) -> Theorem:
    return p.induct(
        n,
        lambda m: all_of(two**m <= 2 * factorial(m), implies(m == 0, two**m == 1), factorial(m) <= n**m),
        lambda step, m: [*_by_steps(step, m), law("power step", 2, m), law("power step", n, m)],
        using=[p.use(factorial_of_0), law("power 0", 2, 0), law("power 0", n, 0)],
    )


@theorem("falling factorial step", [n, k], falling_factorial(n + 1, k + 1) == (n + 1) * falling, [k >= 0])
def falling_factorial_step(p: Proof) -> Theorem:
    return p.induct(k, lambda m: falling_factorial(n + 1, m + 1) == (n + 1) * falling_factorial(n, m))


@theorem("binomial of a multiple", [n, k, j], ways == j, [k >= 0, falling == factorial(k) * j])
def binomial_of_a_multiple(p: Proof) -> Theorem:
    return p.show(p.goal, p.unfold(ways))


def _is_exact(top: Int, m: Int) -> Prop:
    return falling_factorial(top, m) == factorial(m) * binomial(top, m)


@theorem(
    "binomial Pascal, where the quotients are exact",
    [n, k],
    (binomial(n + 1, k + 1) == ways + binomial(n, k + 1)) & _is_exact(n + 1, k + 1),
    [k >= 0, _is_exact(n, k), _is_exact(n, k + 1)],
)
def pascal_where_exact(p: Proof) -> Theorem:
    both, given = ways + binomial(n, k + 1), [p.show(hypothesis) for hypothesis in p.hypotheses]
    steps = [p.lemma(falling_factorial_step, n, k), p.lemma(factorial_step, k)]
    multiple = p.algebra(falling_factorial(n + 1, k + 1) == factorial(k + 1) * both, *given, *steps)
    return p.algebra(p.goal, multiple, p.lemma(binomial_of_a_multiple, n + 1, k + 1, both, using=[multiple]))


@theorem("binomial at most 0", [n, k], implies(k < 0, ways == 0) & (binomial(n, 0) == 1) & _is_exact(n, zero))
def binomial_at_most_0(p: Proof) -> Theorem:
    one = p.lemma(binomial_of_a_multiple, n, 0, 1, using=[p.use(factorial_of_0)])
    return p.show(p.goal, one, p.use(factorial_of_0), p.unfold(ways))


@theorem("binomial by the falling factorial", [n, k], _is_exact(n, k), [n >= 0, k >= 0])
def binomial_by_falling(p: Proof) -> Theorem:
    """Row by row of Pascal's triangle, each quotient is the sum of two integers."""

    def row(top: Int) -> Prop:
        return forall([j], implies(j >= 0, _is_exact(top, j)))

    def along(q: Proof, top: Int, entry: Hints) -> Theorem:
        q.fix(j)
        return q.induct(j, lambda m: _is_exact(top, m), entry, using=[q.use(binomial_at_most_0, top, 0)])

    def first_row(q: Proof, m: Int) -> list[Theorem]:
        none = q.induct(m, lambda i: falling_factorial(zero, i + 1) == 0)
        return [none, q.lemma(binomial_of_a_multiple, 0, m + 1, 0, using=[none])]

    def next_row(step: Proof, top: Int) -> Theorem:
        def entry(q: Proof, m: Int) -> list[Theorem]:
            return [q.lemma(pascal_where_exact, top, m, using=[q.apply(row(top), m), q.apply(row(top), m + 1)])]

        return along(step, top + 1, entry)

    return p.apply(p.induct(n, row, next_row, using=[p.nested(row(zero), lambda q: along(q, zero, first_row))]), k)


@theorem("binomial as a polynomial", [n, k], agree(ways, falling / factorial(k)), [n >= 0, k >= 0])
def binomial_as_a_polynomial(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(binomial_by_falling, n, k), p.lemma(factorial_positive, k))


@theorem("binomial Pascal", [n, k], binomial(n + 1, k + 1) == ways + binomial(n, k + 1), [n >= 0])
def pascal(p: Proof) -> Theorem:

    edge = [p.use(binomial_at_most_0, top, m) for top, m in ((n + 1, k + 1), (n, k), (n, k + 1))]
    p.may_suppose(k >= 0, lambda q: q.algebra(q.goal, q.show(k < 0), *edge))
    return p.lemma(pascal_where_exact, n, k, using=[p.lemma(binomial_by_falling, n, m) for m in (k, k + 1)])


@theorem(
    "binomial by factorials", [n, k], agree(ways, factorial(n) / factorial(k) / factorial(n - k)), [k >= 0, k <= n]
)
def binomial_by_factorials(p: Proof) -> Theorem:
    def hints(step: Proof, m: Int) -> list[Theorem]:
        return [step.lemma(factorial_step, n - (m + 1))]

    split = p.induct(k, lambda m: falling_factorial(n, m) * factorial(n - m) == factorial(n), hints)
    return p.algebra(p.goal, split, p.lemma(binomial_by_falling, n, k))


def _falling_signs(m: Int) -> Prop:
    return implies(m <= n, falling_factorial(n, m) > 0) & implies(m > n, falling_factorial(n, m) == 0)


_signs = all_of(ways >= 0, iff(ways >= 1, (k >= 0) & (k <= n)), implies((k == 0) | (k == n), ways == 1))


@theorem("binomial sign", [n, k], _signs, [n >= 0], use=Use.SIGN)
def binomial_sign(p: Proof) -> Theorem:
    p.may_suppose(k >= 0, lambda q: q.use(binomial_at_most_0, n, k))
    exact = p.lemma(binomial_by_falling, n, k)
    signs = p.algebra(implies(k <= n, ways > 0) & implies(k > n, ways == 0), exact, p.induct(k, _falling_signs))
    last = p.show(binomial(n, n) == 1, p.lemma(binomial_by_factorials, n, n), p.use(factorial_of_0))
    return p.algebra(p.goal, p.show(k >= 0), signs, last, p.use(binomial_at_most_0, n, k))


@theorem("binomial symmetric", [n, k], ways == binomial(n, n - k), [n >= 0], use=Use.BOUND, when=[ways])
def binomial_symmetric(p: Proof) -> Theorem:
    p.may_suppose((k >= 0) & (k <= n))
    formulas = [p.lemma(binomial_by_factorials, n, m) for m in (k, n - k)]
    return p.algebra(p.goal, *formulas, p.algebra(factorial(n - (n - k)) == factorial(k)))


_from_above = binomial(n - 1, k - 1) + binomial(n - 1, k)


@theorem("binomial from the row above", [n, k], ways == _from_above, [n >= 1], use=Use.BOUND, when=[ways])
def binomial_from_above(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(pascal, n - 1, k - 1))


_ratios = ((k + 1) * binomial(n, k + 1) == (n - k) * ways) & ((k + 1) * binomial(n + 1, k + 1) == (n + 1) * ways)


@theorem("binomial absorption", [n, k], _ratios, [n >= 0], use=Use.PATTERN, when=[ways])
def binomial_absorption(p: Proof) -> Theorem:
    def inside(q: Proof) -> Theorem:
        exact = [q.lemma(binomial_by_falling, n, m) for m in (k, k + 1)]
        steps = [q.show(k >= 0), q.lemma(factorial_step, k), q.show(factorial(k) >= 1)]
        return q.algebra(q.goal, *exact, *steps)

    along_the_row = p.nested(sides(p.goal)[0], lambda q: q.cases(k >= 0, inside))
    return p.algebra(p.goal, along_the_row, p.lemma(pascal, n, k))


@theorem("binomial below 2 to the n", [n, k], ways <= two**n, [n >= 0], use=Use.BOUND, guess=beside_a_power("binomial"))
def binomial_below_2_to_the_n(p: Proof) -> Theorem:
    def row(top: Int) -> Prop:
        return forall([j], binomial(top, j) <= two**top)

    def next_row(q: Proof, top: Int) -> Theorem:
        q.fix(j)
        above = [q.apply(row(top), m) for m in (j - 1, j)]
        return q.algebra(q.goal, q.lemma(pascal, top, j - 1), q.fact("power step", 2, top), *above)

    return p.apply(p.induct(n, row, next_row, using=[law("power 0", 2, 0)]), k)


_below = (ways * factorial(k) <= n**k) & (ways <= n**k)


@theorem("binomial below n to the k", [n, k], _below, [n >= 0, k >= 0], use=Use.BOUND, guess=beside_a_power("binomial"))
def binomial_below_n_to_the_k(p: Proof) -> Theorem:
    factors = p.induct(
        k, lambda m: (falling_factorial(n, m) <= n**m) & _falling_signs(m), lambda _, m: [law("power step", n, m)]
    )
    return p.algebra(p.goal, factors, p.lemma(binomial_by_falling, n, k))
