"""Quotients and remainders: a // m is the floor of a/m, and a % m is a − m·(a // m)."""

from attnproof.spec import Int, Prop, Real, floor, implies, integer, reals, where
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.derived import law, rewritten
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

x, y, d = reals("x y d")
a, b, m, q, k, s, t = map(integer, "abmqkst")


quotient_shifted = theorem("quotient shifted", [x, d, q, y], x // d == q + y // d, [d != 0, x == d * q + y])
quotient_of_a_multiple = theorem("quotient of a multiple", [x, d, q], x // d == q, [d != 0, x == d * q])


@theorem("remainder shifted", [x, d, q, y], x % d == y % d, [d != 0, x == d * q + y])
def remainder_shifted(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(quotient_shifted, x, d, q, y), p.show(x == d * q + y))


def _is_in_range(r: Real) -> Prop:
    return ((r >= 0) & (r < d)) | ((r <= 0) & (r > d))


_small = implies(_is_in_range(x), (x // d == 0) & (x % d == x))
remainder_in_range = theorem("remainder in range", [x, d], _is_in_range(x % d) & _small, [d != 0])
floor_of_an_integer = theorem("floor of an integer", [x, q], floor(x) == q, [x == q])


@theorem("power of an integer", [a, k], (a**k == floor(a**k)) & (floor(a ** (k + 1)) == a * floor(a**k)), [k >= 0])
def power_of_an_integer(p: Proof) -> Theorem:
    def next_power(q: Proof, i: Int, *using: Theorem) -> list[Theorem]:
        step = q.algebra(
            a ** (i + 1) == a * floor(a**i), q.fact("power step", a, i), q.show(a**i == floor(a**i), *using)
        )
        return [step, q.use(floor_of_an_integer, a ** (i + 1), a * floor(a**i), step)]

    is_whole = p.induct(k, lambda i: a**i == floor(a**i), next_power, using=[law("power 0", a, 0)])
    return p.algebra(p.goal, is_whole, *next_power(p, k, is_whole))


remainder_of_a_product = theorem(
    "remainder of a product",
    [a, b, s, t, m],
    (a * s) % m == (b * t) % m,
    [m != 0, a % m == b % m, s % m == t % m],
    effort=Effort.QUICK,
)


@theorem("remainder of a power", [a, b, m, k], floor(a**k) % m == floor(b**k) % m, [m != 0, a % m == b % m, k >= 0])
def remainder_of_a_power(p: Proof) -> Theorem:
    def are_congruent(i: Int) -> Prop:
        return floor(a**i) % m == floor(b**i) % m

    def next_power(step: Proof, i: Int) -> list[Theorem]:
        steps = [kernel.conjuncts(step.lemma(power_of_an_integer, base, i))[1] for base in (a, b)]
        product = step.lemma(remainder_of_a_product, a, b, floor(a**i), floor(b**i), m)
        return [rewritten(product, are_congruent(i + 1), *steps)]

    return p.induct(k, are_congruent, next_power, using=[law("power 0", base, 0) for base in (a, b)])


@theorem("power of 0 or 1", [a, k], floor(a**k) == a, [((a == 1) & (k >= 0)) | ((a == 0) & (k > 0))])
def power_of_0_or_1(p: Proof) -> Theorem:
    return p.induct(k, lambda i: a**i == where(i == 0, 1, a), lambda _, i: [law("power step", a, i)])


@theorem("power is an integer", [a, k], a**k == floor(a**k), [k >= 0], use=Use.SIGN, when=[floor(a**k)])
def power_is_an_integer(p: Proof) -> Theorem:
    return p.lemma(power_of_an_integer, a, k)


theorem(
    "quotient of a quotient",
    [x, m],
    floor(x) // m == x // m,
    [m > 0],
    use=Use.BOUND,
    when=[floor(x) // m],
    effort=Effort.QUICK,
)
