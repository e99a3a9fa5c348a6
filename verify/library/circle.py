"""How far apart points of the unit circle lie."""

from attnproof.spec import all_of, atan, cos, dimension, implies, integer, pi, real, sin, where
from attnproof.spec.language.terms import below
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.derived import at, law
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

t, u, k, modulus = real("t"), real("u"), integer("k"), dimension("M")


tan_above_its_angle = theorem("circle tangent", [t], t * cos(t) <= sin(t), [t >= 0, t < pi / 2], effort=Effort.FULL)


@theorem("circle Jordan", [u], sin(pi * u) >= 2 * u, [u >= 0, 2 * u <= 1], effort=Effort.QUICK)
def jordan_inequality(p: Proof) -> Theorem:
    """Up to 1/4 by sin 2h ≥ 2h·cos² h, and past it by cos πu ≤ π/2 − πu."""
    h, rest, ranges = pi * u / 2, pi / 2 - pi * u, [p.show((u >= 0) & (2 * u <= 1)), law("range of pi")]

    def small(q: Proof) -> Theorem:
        short = q.algebra(all_of(h >= 0, h <= 0.4, h >= 1.5 * u, h < pi / 2), q.show(4 * u <= 1), *ranges)
        low = q.algebra((sin(h) >= 0) & (sin(h) <= 0.4), law("sin bounds", h), short, ranges[1])
        high = q.algebra(cos(h) >= 0.9, low, law("Pythagoras", h), law("cos bounds", h), short)
        double = q.algebra(sin(pi * u) == 2 * sin(h) * cos(h), law("sin of a sum", h, h))
        return q.algebra(q.goal, double, high, short, q.lemma(tan_above_its_angle, h, using=[short]))

    p.may_suppose(4 * u > 1, small)
    short = p.algebra(all_of(rest >= 0, rest <= 1.6 * (1 - 2 * u), pi * u > 0, pi * u < pi), p.show(4 * u > 1), *ranges)
    low = p.algebra(abs(cos(pi * u)) <= rest, p.show(sin(rest) == cos(pi * u)), law("sin bounds", rest), short)
    positive = p.algebra(sin(pi * u) > 0, law("sin bounds", pi * u), short)
    return p.algebra(p.goal, low, short, positive, law("Pythagoras", pi * u), p.show(4 * u > 1))


turned, is_whole = cos(2 * pi * (k / modulus)), k % modulus == 0


@theorem(
    "circle roots of unity",
    [modulus, k],
    implies(is_whole, turned == 1) & implies(~is_whole, modulus**2 * (1 - turned) >= 8),
    [below(k, 2 * modulus)],
    effort=Effort.QUICK,
)
def roots_of_unity_apart(p: Proof) -> Theorem:
    """k/M lies within 1/2 of 0, 1 or 2, at a distance that is 0 or at least 1/M."""
    ranges, share = p.show((modulus >= 1) & below(k, 2 * modulus)), k / modulus
    gap = abs(share - where(2 * k <= modulus, 0, where(2 * k <= 3 * modulus, 1, 2)))
    periods = [p.show(cos(2 * pi * sign * (u - whole)) == cos(2 * pi * u)) for sign in (1, -1) for whole in range(3)]
    same = p.algebra(turned == cos(2 * pi * gap), *(at(kernel.generalize(u, period), share) for period in periods))
    halved = at(kernel.generalize(u, p.show(cos(2 * pi * u) == 1 - 2 * sin(pi * u) ** 2)), gap)
    quotient = p.algebra(k // modulus == where(k < modulus, 0, 1), ranges)
    apart = implies(is_whole, gap == 0) & implies(~is_whole, modulus * gap >= 1)
    near = p.algebra((2 * gap <= 1) & apart, quotient, ranges)
    return p.algebra(
        p.goal, same, halved, near, p.lemma(jordan_inequality, gap, using=[near]), law("right angles"), ranges
    )


@theorem(
    "circle tail of atan", [t, u], abs(atan(t) - u * pi / 2) <= u / t, [abs(u) == 1, u * t > 0], effort=Effort.QUICK
)
def atan_settles(p: Proof) -> Theorem:
    """The angle δ that is left to a right angle has tan δ = 1/|t|."""
    angle, given = atan(t), p.show((abs(u) == 1) & (u * t > 0))
    rest = pi / 2 - u * angle
    inside = p.algebra(all_of(rest >= 0, rest < pi / 2, abs(angle) < pi / 2), law("atan bounds", t), given)
    turned = [
        p.show((sin(pi / 2 - a) == cos(angle)) & (cos(pi / 2 - a) == sign * sin(angle)))
        for sign, a in ((1, angle), (-1, -angle))
    ]
    below_tan = p.algebra(
        rest * u * sin(angle) <= cos(angle), p.lemma(tan_above_its_angle, rest, using=[inside]), *turned, given
    )
    positive = p.algebra(cos(angle) > 0, law("cos bounds", angle), inside)
    slope = p.algebra(sin(angle) == t * cos(angle), law("tan closed form", angle), law("atan inverse", t), positive)
    return p.algebra(p.goal, p.algebra(rest * u * t <= 1, below_tan, slope, positive), inside, given)
