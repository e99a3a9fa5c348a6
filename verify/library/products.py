"""Finite products. A length may be any integer here: a product of no more than 0 factors is 1."""

from collections.abc import Callable, Iterator, Sequence

from attnproof.spec import Int, Prop, Real, Vec, equal, every, exp, integer, log, number, product, real, total, vector
from attnproof.spec.language.terms import Term
from attnproof.verify.kernel.rules import Theorem, agree
from attnproof.verify.library.exponential import exp_of_a_multiple, exp_order, log_from_exp
from attnproof.verify.library.powers import power_of_a_product
from attnproof.verify.library.sums import sum_of_nonnegatives
from attnproof.verify.prover.derived import Calculation, law, upto
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import by_length
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

n, c = integer("n"), real("c")
u, v = vector("u", n), vector("v", n)
P = product(v)


def _each(statement: Callable[[Real], Prop]) -> list[Prop]:
    return [every(n, lambda i: statement(v[i]))]


product_of_equal_entries = theorem(
    "product of equal entries", [n, u, v], product(u) == P, [equal(u, v)], by=by_length(n)
)
product_of_products = theorem(
    "product of products", [n, u, v], product(u.zip(v, lambda s, t: s * t)) == product(u) * P, by=by_length(n)
)
product_of_ones = theorem(
    "product of ones", [n], agree(product(Vec.repeat(n, number(1))), number(1)), by=by_length(n), use=Use.REWRITE
)
product_of_positives = theorem(
    "product of positives", [n, v], P > 0, _each(lambda t: t > 0), by=by_length(n), use=Use.SIGN
)
product_of_nonnegatives = theorem(
    "product of nonnegatives", [n, v], P >= 0, _each(lambda t: t >= 0), by=by_length(n), use=Use.SIGN
)
product_of_nonzeros = theorem(
    "product of nonzeros", [n, v], P != 0, _each(lambda t: t != 0), by=by_length(n), use=Use.BOUND
)
product_at_least_1 = theorem(
    "product at least 1", [n, v], P >= 1, _each(lambda t: t >= 1), by=by_length(n), use=Use.BOUND
)
product_with_a_zero = theorem(
    "product with a zero", [n, v], (P == 0) | every(n, lambda i: v[i] != 0), by=by_length(n), use=Use.BOUND
)

_below_each = every(n, lambda i: v[i] >= P)
product_at_most_1 = theorem(
    "product at most 1",
    [n, v],
    (P >= 0) & (P <= 1) & _below_each,
    _each(lambda t: (t >= 0) & (t <= 1)),
    by=by_length(n),
    use=Use.BOUND,
)

_ordered = every(n, lambda i: (u[i] >= 0) & (u[i] <= v[i]))
product_order = theorem(
    "product order", [n, u, v], (product(u) >= 0) & (product(u) <= P), [_ordered], by=by_length(n), use=Use.MONOTONE
)


@theorem("product of a constant", [n, c], product(Vec.repeat(n, c)) == c**n, [n >= 0], use=Use.REWRITE)
def product_of_a_constant(p: Proof) -> Theorem:
    return p.nested(p.goal, by_length(n, lambda _, k: [law("power step", c, k)]), law("power 0", c, 0))


@theorem("product of exp", [n, v], product(v.map(exp)) == exp(total(v)), use=Use.REWRITE)
def product_of_exp(p: Proof) -> Theorem:
    def hints(_: Proof, k: Int) -> list[Theorem]:
        return [law("exp of a sum", upto(total(v), k), v[k])]

    return p.nested(p.goal, by_length(n, hints), law("exp of 0"))


@theorem("product log", [n, v], log(P) == total(v.map(log)), _each(lambda t: t > 0), use=Use.REWRITE)
def log_of_a_product(p: Proof) -> Theorem:
    logs = v.map(log)
    undone = p.each(equal(logs.map(exp), v), lambda _, i: [law("exp of log", v[i])])
    same = p.lemma(product_of_equal_entries, n, logs.map(exp), v, using=[undone])
    return p.lemma(log_from_exp, total(logs), P, using=[same, p.lemma(product_of_exp, n, logs)])


@theorem(
    "product below a tangent", [n, v, c], c**n * exp(total(v) / c - n) >= P, [n >= 0, c > 0, *_each(lambda t: t >= 0)]
)
def product_below_a_tangent(p: Proof) -> Theorem:
    """Each factor t is at most c·exp(t/c − 1)."""

    def excess(k: Int) -> Real:
        return upto(total(v), k) / c - k

    def is_below(k: Int) -> Prop:
        return (upto(P, k) >= 0) & (upto(P, k) <= c**k * exp(excess(k)))

    def one_more(step: Proof, k: Int) -> list[Theorem]:
        last, positive, in_range = v[k] / c - 1, step.show(c > 0), step.show(k >= 0)
        entry = step.algebra(v[k] <= c * exp(last), law("exp above its tangent", last), positive)
        larger = c**k * exp(excess(k)) * (c * exp(last))
        product = step.show((upto(P, k) * v[k] >= 0) & (upto(P, k) * v[k] <= larger), entry, step.show(v[k] >= 0))
        same = step.show(exp(excess(k + 1)) == exp(excess(k) + last))
        split = (
            Calculation((c ** (k + 1) * exp(excess(k + 1))).bare)
            .inside(same, step.fact("power step", c, k))
            .inside(law("exp of a sum", excess(k), last))
        )
        return [step.algebra(is_below(k + 1), product, split.to(larger.bare).theorem, in_range)]

    return p.induct(n, is_below, one_more, using=[law("power 0", c, 0), law("exp of 0")])


def _beside_a_mean(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Each product with a sum of its length, where that length is also an exponent, or stands beside a real."""
    beside_reals = (t for t in terms if t.op in ("pow", "div") or any(arg.sort == "real" for arg in t.args))
    lengths = {arg for t in beside_reals for arg in t.args} & {t.args[1] for t in terms if t.op == "sum"}
    return ([t.args[1], t.args[0]] for t in terms if t.op == "prod" and t.args[1] in lengths)


_mean, _nonnegative = total(v) / n, [n >= 1, *_each(lambda t: t >= 0)]


@theorem("product below the mean", [n, v], _mean**n >= P, _nonnegative, use=Use.PATTERN, when=[P], guess=_beside_a_mean)
def product_below_the_mean(p: Proof) -> Theorem:
    """The inequality of the arithmetic and geometric means."""

    def zero(q: Proof) -> Theorem:
        signs = q.lemma(sum_of_nonnegatives, n, v)
        return q.show(q.goal, q.show(v[0] == 0, signs), q.lemma(product_with_a_zero, n, v), q.show(_mean >= 0, signs))

    p.may_suppose(_mean > 0, zero)
    one = p.show(exp(total(v) / _mean - n) == 1, law("exp of 0"))
    return p.algebra(p.goal, p.lemma(product_below_a_tangent, n, v, _mean), one)


@theorem(
    "product root below the mean",
    [n, v],
    P ** (1 / n) <= _mean,
    _nonnegative,
    use=Use.PATTERN,
    when=[P],
    guess=_beside_a_mean,
)
def product_root_below_the_mean(p: Proof) -> Theorem:
    root = P ** (1 / n)
    p.may_suppose(P > 0)
    exponent, excess = 1 / n * log(P), total(v) / root - n
    whole = p.algebra(exp(n * exponent) == P, p.fact("exp of log", P))
    power = p.algebra(root**n == P, whole, p.fact("power by exp", P, 1 / n), p.use(exp_of_a_multiple, exponent, n))
    large = p.algebra(exp(excess) >= 1, p.lemma(product_below_a_tangent, n, v, root), power, p.show(P > 0))
    sign = p.algebra(excess >= 0, large, p.use(exp_order, excess, 0), law("exp of 0"))
    return p.algebra(p.goal, sign, p.show(root > 0), p.show(n >= 1))


@theorem(
    "product above the harmonic mean",
    [n, v],
    (n / total(1 / v)) ** n <= P,
    [n >= 1, *_each(lambda t: t > 0)],
    use=Use.PATTERN,
    when=[P, total(1 / v)],
)
def product_above_the_harmonic_mean(p: Proof) -> Theorem:
    mean, harmonic, positive = total(1 / v) / n, n / total(1 / v), p.show((total(1 / v) > 0) & (n >= 1))
    inverse = p.induct(n, lambda k: upto(product(1 / v), k) * upto(P, k) == 1)
    means = p.lemma(product_below_the_mean, n, 1 / v), p.lemma(power_of_a_product, mean, harmonic, n)
    return p.algebra(p.goal, *means, inverse, p.show(P > 0), p.show(harmonic**n > 0, positive))
