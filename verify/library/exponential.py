"""exp and log."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from attnproof.spec import all_of, exp, iff, implies, integer, log, number, reals
from attnproof.spec.language.terms import Term
from attnproof.verify.algebra.polynomials import polynomial
from attnproof.verify.algebra.term_order import monomials
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.derived import law
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import fact, theorem
from attnproof.verify.prover.uses import Use

s, t, x, y = reals("s t x y")
k = integer("k")

fact("exp positive", Use.SIGN)
fact("exp positive", Use.BACKWARD)
fact("exp of 0", Use.REWRITE)
fact("exp of log", Use.REWRITE)


@theorem("exp order", [s, t], all_of(iff(s < t, exp(s) < exp(t)), iff(t < s, exp(t) < exp(s))))
def exp_order(p: Proof) -> Theorem:
    return p.algebra(p.goal, law("exp increasing", s, t), law("exp increasing", t, s))


@theorem("exp keeps order", [s, t], iff(s < t, exp(s) < exp(t)), use=Use.MONOTONE)
def exp_keeps_order(p: Proof) -> Theorem:
    return p.use(exp_order, s, t)


@theorem("exp gives log", [t, x], log(x) == t, [exp(t) == x])
def log_from_exp(p: Proof) -> Theorem:
    return p.show(p.goal, law("exp positive", t), law("exp of log", x), p.use(exp_order, t, log(x)))


@theorem("exp undone by log", [t], log(exp(t)) == t, use=Use.REWRITE)
def log_of_exp(p: Proof) -> Theorem:
    return p.lemma(log_from_exp, t, exp(t))


@theorem("exp of a multiple", [t, y], exp(y * t) == exp(t) ** y)
def exp_of_a_multiple(p: Proof) -> Theorem:
    return p.algebra(p.goal, law("power by exp", exp(t), y), law("exp positive", t), p.use(log_of_exp, t))


@theorem("exp of a whole multiple", [t, k], exp(k * t) == exp(t) ** k, use=Use.REWRITE)
def exp_of_a_whole_multiple(p: Proof) -> Theorem:
    return p.use(exp_of_a_multiple, t, k)


fact("exp of a sum", Use.REWRITE)  # after the last, so that exp(2t) is not taken for exp(t + t)


def _multiples(terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Two exponents of which one is a small multiple of the other, as in exp(x) beside exp(x/2)."""
    exponents = [term.args[0] for term in terms if term.op == "exp" and polynomial(term.args[0])]
    for u, v in permutations(exponents[:5], 2):
        (m, a), (n, b) = monomials(polynomial(u))[0], monomials(polynomial(v))[0]
        if m == n and 2 <= a / b <= 12 and (a / b).denominator == 1:
            yield [u, v, number(a / b)]


@theorem(
    "exp as a power",
    [s, t, y],
    implies(s == y * t, exp(s) == exp(t) ** y),
    use=Use.BOUND,
    when=[exp(s), exp(t)],
    guess=_multiples,
)
def exp_as_a_power(p: Proof) -> Theorem:
    return p.show(p.goal, p.use(exp_of_a_multiple, t, y))


@theorem(
    "exp between tangents",
    [t],
    all_of(exp(t) >= 1 + t, exp(t) * (1 - t) <= 1, (t == 0) | (exp(t) > 1 + t)),
    use=Use.BOUND,
)
def exp_between_tangents(p: Proof) -> Theorem:
    inverse = p.algebra(exp(t) * exp(-t) == 1, law("exp of a sum", t, -t), law("exp of 0"))
    above = p.algebra(exp(t) * (1 - t) <= 1, inverse, law("exp above its tangent", -t), law("exp positive", t))
    halves = [law("exp of a sum", t / 2, t / 2), law("exp above its tangent", t / 2), law("exp positive", t / 2)]
    strictly = p.algebra((t == 0) | (exp(t) > 1 + t), *halves)
    return p.algebra(p.goal, law("exp above its tangent", t), above, strictly)


@theorem("exp sign of log", [x], implies(x > 0, iff(x < 1, log(x) < 0) & iff(x > 1, log(x) > 0)), use=Use.SIGN)
def log_sign(p: Proof) -> Theorem:
    return p.show(p.goal, law("exp of log", x), law("exp of 0"), p.use(exp_order, log(x), 0))


@theorem(
    "exp order of logs", [x, y], implies((x > 0) & (y > 0), iff(x < y, log(x) < log(y)) & iff(y < x, log(y) < log(x)))
)
def log_order(p: Proof) -> Theorem:
    return p.show(p.goal, law("exp of log", x), law("exp of log", y), p.use(exp_order, log(x), log(y)))


@theorem("log keeps order", [x, y], iff(x < y, log(x) < log(y)), [x > 0, y > 0], use=Use.MONOTONE)
def log_keeps_order(p: Proof) -> Theorem:
    return p.use(log_order, x, y)


@theorem(
    "exp tangents of log",
    [x],
    implies(x > 0, all_of(log(x) <= x - 1, x * log(x) >= x - 1, (x == 1) | (log(x) < x - 1))),
    use=Use.BOUND,
)
def log_between_tangents(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.fact("exp of log", x), p.use(exp_between_tangents, log(x)), law("exp of 0"))


@theorem(
    "exp tangent of log at a point", [x, y], implies((x > 0) & (y > 0), y * (log(x) - log(y)) <= x - y), use=Use.BOUND
)
def log_below_a_tangent(p: Proof) -> Theorem:
    gap = log(x) - log(y)
    quotient = p.algebra(
        y * exp(gap) == x, p.fact("exp of log", x), p.fact("exp of log", y), law("exp of a sum", log(y), gap)
    )
    return p.algebra(p.goal, quotient, law("exp above its tangent", gap), p.show(y > 0))


@theorem("mean exp above a tangent, at a point", [t, s], exp(s) * (1 + t - s) <= exp(t))
def exp_above_a_tangent(p: Proof) -> Theorem:
    return p.algebra(p.goal, law("exp of a sum", s, t - s), law("exp above its tangent", t - s), law("exp positive", s))
