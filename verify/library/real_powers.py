"""Real powers of numbers that may be 0, and Young's inequality."""

from attnproof.spec import Real, exp, iff, log, number, reals
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.entrywise import given
from attnproof.verify.library.exponential import exp_above_a_tangent
from attnproof.verify.library.power_order import power_order
from attnproof.verify.prover.derived import law
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

x, y, a, b, c, p_, q = reals("x y a b c p q")
conjugate = [p_ > 1, q > 1, 1 / p_ + 1 / q == 1]


def _at_zero(base: Real, *exponents: Real) -> list[Theorem]:
    return [law(name, base, exponent) for exponent in exponents for name in ("power of 0", "power 0")]


@theorem("power nonnegative", [x, a], x**a >= 0, [x >= 0, a >= 0])
def power_nonnegative(p: Proof) -> Theorem:
    return p.algebra(p.goal, *given(p), *_at_zero(x, a), law("power by exp", x, a), law("exp positive", a * log(x)))


power_of_1 = theorem("power of 1", [a], number(1) ** a == 1, effort=Effort.QUICK)


@theorem(
    "power of a real sum", [x, a, b, c], x**c == x**a * x**b, [x >= 0, a >= 0, b >= 0, c == a + b], effort=Effort.QUICK
)
def power_of_a_real_sum(p: Proof) -> Theorem:
    return p.cases(x > 0, otherwise=lambda q: q.algebra(q.goal, *given(q), *_at_zero(x, a, b, c)))


@theorem(
    "power of a real product", [x, y, a], (x * y) ** a == x**a * y**a, [x >= 0, y >= 0, a > 0], effort=Effort.QUICK
)
def power_of_a_real_product(p: Proof) -> Theorem:
    return p.cases((x > 0) & (y > 0))


@theorem(
    "power of a power", [x, a, b, c], (x**a) ** b == x**c, [x >= 0, a >= 0, b > 0, c == a * b], effort=Effort.QUICK
)
def power_of_a_power(p: Proof) -> Theorem:
    return p.cases(x > 0, otherwise=lambda q: q.algebra(q.goal, *given(q), *_at_zero(x, a, c), q.use(power_of_1, b)))


@theorem("power keeps order", [x, y, a], iff(x < y, x**a < y**a) & iff(y < x, y**a < x**a), [x >= 0, y >= 0, a > 0])
def power_keeps_order(p: Proof) -> Theorem:
    return p.algebra(p.goal, *given(p), p.use(power_order, x, y, a, a), p.use(power_order, y, x, a, a))


@theorem(
    "power above a tangent",
    [x, y, p_],
    p_ * x ** (p_ - 1) * y <= y**p_ + (p_ - 1) * x**p_,
    [x >= 0, y >= 0, p_ >= 1],
    effort=Effort.QUICK,
)
def power_above_a_tangent(p: Proof) -> Theorem:
    """Both powers on the right lie above the tangent of exp at the logarithm of xᵖ⁻¹y."""

    def zero(inner: Proof) -> Theorem:
        first = [inner.lemma(power_of_a_real_sum, y, 1, p_ - 1, p_), law("power 0", y, p_ - 1)]
        return inner.algebra(p.goal, *given(inner), *_at_zero(x, p_ - 1), *first)

    p.may_suppose((x > 0) & (y > 0), zero)
    t = (p_ - 1) * log(x) + log(y)
    first, second = (
        p.algebra(
            exp(t) * (1 + p_ * log(z) - t) <= z**p_,
            p.use(exp_above_a_tangent, p_ * log(z), t),
            p.fact("power by exp", z, p_),
        )
        for z in (x, y)
    )
    weighted = p.algebra((p_ - 1) * (exp(t) * (1 + p_ * log(x) - t)) <= (p_ - 1) * x**p_, first, *given(p))
    return p.show(p.goal, p.algebra(p_ * exp(t) <= y**p_ + (p_ - 1) * x**p_, weighted, second))


@theorem("power Young", [x, y, p_, q], x * y <= x**p_ / p_ + y**q / q, [x >= 0, y >= 0, *conjugate])
def young(p: Proof) -> Theorem:
    z, exponents = y ** (q - 1), p.algebra((p_ - 1) * q == p_, *given(p))
    first, second = (
        p.lemma(power_of_a_power, y, q - 1, outer, whole, using=[p.algebra(whole == (q - 1) * outer, exponents)])
        for outer, whole in ((p_ - 1, number(1)), (p_, q))
    )
    tangent = p.lemma(power_above_a_tangent, z, x, p_, using=[p.lemma(power_nonnegative, y, q - 1)])
    cleared = p.algebra(p_ * y * x <= x**p_ + (p_ - 1) * y**q, tangent, first, second)
    return p.algebra(p.goal, cleared, exponents, p.show((p_ > 1) & (q > 1)))
