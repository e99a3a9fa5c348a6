"""Whole and real powers, and square roots."""

from collections.abc import Callable

from attnproof.spec import Int, Prop, Real, all_of, implies, integer, number, reals, sqrt
from attnproof.spec.language.operators import log
from attnproof.spec.language.terms import expect
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.derived import law
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import fact, theorem
from attnproof.verify.prover.uses import Use

x, y = reals("x y")
j, k = integer("j"), integer("k")
minus_one = number(-1)

fact("power by exp", Use.REWRITE)


def _by_steps(p: Proof, n: Int, statement: Callable[[Int], Prop], *powers: Callable[[Int], Real]) -> Theorem:
    """statement(n) for n ≥ 0, by induction, with the laws of each of the powers at 0 and from i to i + 1."""
    at_zero = [law("power 0", *_sides(power(expect(Int, number(0))))) for power in powers]
    return p.induct(
        n, statement, lambda _, i: [law("power step", *_sides(power(i))) for power in powers], using=at_zero
    )


def _sides(power: Real) -> list[Real]:
    return [expect(Real, side) for side in power.args]


@theorem("power positive", [x, y], implies(x > 0, x**y > 0), use=Use.SIGN)
def power_positive(p: Proof) -> Theorem:
    return p.show(p.goal, law("power by exp", x, y), law("exp positive", y * log(x)))


fact("power of 0", Use.SIGN)


def _sign(n: Int) -> Prop:
    return all_of(implies(x >= 0, x**n >= 0), implies(abs(x) <= 1, abs(x**n) <= 1), implies(x != 0, x**n != 0))


@theorem("power sign", [x, k], implies(k >= 0, _sign(k)), use=Use.SIGN)
def power_sign(p: Proof) -> Theorem:
    return _by_steps(p, k, _sign, lambda i: x**i)


@theorem("power of a sum", [x, j, k], x ** (j + k) == x**j * x**k, [(x != 0) | ((j >= 0) & (k >= 0))], use=Use.REWRITE)
def power_of_a_sum(p: Proof) -> Theorem:
    def upwards(inner: Proof) -> Theorem:
        return _by_steps(inner, k, lambda i: x ** (j + i) == x**j * x**i, lambda i: x**i, lambda i: x ** (j + i))

    p.may_suppose(k < 0, upwards)

    def hints(step: Proof, i: Int) -> list[Theorem]:
        return [law("power step", x, j - (i + 1)), law("power step", x, -(i + 1))]

    return p.induct(-k, lambda i: x ** (j - i) == x**j * x ** (-i), hints)


@theorem("power of a product", [x, y, k], (x * y) ** k == x**k * y**k, [k >= 0], use=Use.REWRITE)
def power_of_a_product(p: Proof) -> Theorem:
    powers = (lambda i: (x * y) ** i, lambda i: x**i, lambda i: y**i)
    return _by_steps(p, k, lambda i: (x * y) ** i == x**i * y**i, *powers)


@theorem("power negative", [x, k], x**-k == 1 / x**k, [x != 0], use=Use.REWRITE)
def power_negative(p: Proof) -> Theorem:
    product = p.lemma(power_of_a_sum, x, k, -k)
    return p.algebra(p.goal, product, law("power 0", x, k + -k))


@theorem("power of -1", [k], minus_one**k == 1 - 2 * (k % 2), use=Use.SIGN)
def power_of_minus_1(p: Proof) -> Theorem:
    def upwards(inner: Proof) -> Theorem:
        return _by_steps(inner, k, lambda i: minus_one**i == 1 - 2 * (i % 2), lambda i: minus_one**i)

    p.may_suppose(k < 0, upwards)
    return p.induct(-k, lambda i: minus_one ** (-i) == 1 - 2 * (i % 2), lambda _, i: [law("power step", -1, -(i + 1))])


power_of_minus_1_squared = theorem("power of -1 squared", [k], (minus_one**k) ** 2 == 1, use=Use.REWRITE)


@theorem(
    "power increasing in the base", [x, y, k], implies(all_of(k >= 0, abs(x) <= y), abs(x**k) <= y**k), use=Use.MONOTONE
)
def power_increasing_in_the_base(p: Proof) -> Theorem:
    return _by_steps(p, k, lambda i: abs(x**i) <= y**i, lambda i: x**i, lambda i: y**i)


@theorem(
    "power monotone in the exponent",
    [x, j, k],
    implies(all_of(x >= 0, x <= 1, j >= 0, j <= k), x**k <= x**j),
    use=Use.MONOTONE,
)
def power_monotone_in_the_exponent(p: Proof) -> Theorem:
    split = p.lemma(power_of_a_sum, x, j, k - j)
    return p.show(p.goal, split, p.lemma(power_sign, x, j), p.lemma(power_sign, x, k - j))


@theorem("power rising", [x, j, k], (x**j >= 1) & (x**j <= x**k), [all_of(x >= 1, j >= 0, j <= k)])
def power_rising(p: Proof) -> Theorem:
    large = [_by_steps(p, n, lambda i: x**i >= 1, lambda i: x**i) for n in (j, k - j)]
    return p.show(p.goal, p.lemma(power_of_a_sum, x, j, k - j), *large)


sqrt_squared = theorem("power root squared", [x], sqrt(x) ** 2 == x, [x >= 0], use=Use.REWRITE)
inverse_sqrt_squared = theorem("power inverse root squared", [x], (1 / sqrt(x)) ** 2 == 1 / x, [x > 0], use=Use.REWRITE)
sqrt_of_a_square = theorem(
    "power root of a square", [x, y], sqrt(x * x * y) == abs(x) * sqrt(y), [y >= 0], effort=Effort.FULL
)
