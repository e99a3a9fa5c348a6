"""The product from GELU units, by Taylor's bound at each of the three."""

from collections.abc import Iterator

from attnproof.impl.constructions import gelu as built
from attnproof.spec import TERMS, Real, erf, gelu, number, pi, sqrt
from attnproof.spec.lemmas.gelu import TAYLOR, multiplies, x, y
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.erf import erf_above_its_cubic, erf_lipschitz
from attnproof.verify.prover.arguments import Argument
from attnproof.verify.prover.derived import sides
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.substitution import by_form

PLACE = 23
CLAIMS = ["feedforward.gelu.taylor", "feedforward.gelu"]


def _by_the_bounds_of_erf(p: Proof) -> None:
    t, slope, (below, near) = abs(x) / sqrt(2), 2 / sqrt(pi), sides(p.goal)
    even = p.nested(gelu(x) == x / 2 + abs(x) * erf(t) / 2, lambda q: q.cases(x >= 0))
    roots = p.algebra(abs(x) * (slope * t) / 2 == x**2 / sqrt(2 * pi), p.fact("range of pi"))
    tangent = p.show(erf(t) <= slope * t, p.lemma(erf_lipschitz, 0, t), erf(number(0)) == 0)
    p.algebra(below, even, roots, tangent, why="At t = |x|/√2, erf lies below its tangent at 0")
    cubic = p.lemma(erf_above_its_cubic, t)
    p.algebra(near, even, cubic, p.fact("range of pi"), why="And it lies above its cubic")


def _by_three_bounds(p: Proof) -> Theorem:
    gain, range_of_pi = sqrt(pi / 2), p.fact("range of pi")
    roots = p.algebra((sqrt(2 * pi) == 2 * gain) & (gain > 0), range_of_pi)

    def remainder(t: Real) -> Real:
        return gain * t / 2 + t**2 / 2 - gain * gelu(t)

    def bounded(t: Real) -> Theorem:
        return p.algebra((remainder(t) >= 0) & (remainder(t) <= t**4 / 12), p.lemma(TAYLOR, t), roots)

    error, points = built.product(TERMS, x, y) - x * y, (x, y, x + y)
    cancelled = p.show(
        error == remainder(x) + remainder(y) - remainder(x + y), why="The linear terms cancel, and the squares leave xy"
    )
    return by_form(
        p.goal, [cancelled, *map(bounded, points)], [error, *map(remainder, points), *(t**4 for t in points)]
    )


def arguments() -> Iterator[Argument]:
    yield Argument(TAYLOR, _by_the_bounds_of_erf)
    yield Argument(multiplies(built.product(TERMS, x, y)), _by_three_bounds)
