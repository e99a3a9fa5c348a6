"""Lemmas D.1 to D.3: the constructions meet them as repaired, and no function meets D.2 or D.3 as printed."""

from collections.abc import Iterator
from dataclasses import replace

from attnproof.impl.constructions import mlp
from attnproof.spec.claim import Claim
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.folds import total
from attnproof.spec.language.quantifiers import forall, some
from attnproof.spec.language.terms import FALSE, Int, Real, implies, number, real, where
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas.append import APPEND_PRINTED, append, tau, unknown
from attnproof.spec.lemmas.normalize import NORMALIZE_PRINTED, normalize, rho
from attnproof.spec.lemmas.threshold import a, b, ell, threshold, threshold_some, x
from attnproof.verify.arguments import Argument, refutes
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.tactics.derived import sides, upto
from attnproof.verify.tactics.scripts import Proof, Script


def _f(k: Int) -> Real:
    """The thresholding map on the first k coordinates of x."""
    return mlp.threshold(TERMS, Vec(k, x.__getitem__), a, b)


def _threshold(p: Proof) -> None:
    smooth, high, low = sides(p.goal)
    p.show(smooth, why="f is continuous, by the pasting lemma and closure")

    def case(value: int) -> Script:
        def script(inner: Proof) -> Theorem:
            inner.fix(x)
            return inner.induct(ell, lambda k: _f(k) == value, start=1)

        return script

    p.nested(high, case(1), why="If all xᵢ ≥ b, the product is 0")
    p.nested(low, case(0), why="If all xᵢ < a, the product is 1")


def _threshold_some(p: Proof) -> None:
    p.induct(
        ell,
        lambda k: implies(some(k, lambda i: x[i] >= b), _f(k) == 1),
        why="One xᵢ ≥ b makes a factor 0, and the product stays 0",
    )
    p.induct(ell, lambda k: (_f(k) >= 0) & (_f(k) <= 1), why="Factors in [0, 1] keep the product in [0, 1]")


def _blend(p: Proof) -> None:
    smooth, low, high = sides(p.goal)
    p.show(smooth, why="Each coordinate of f is continuous, by the pasting lemma and closure")
    p.show(low, why="Where x_ℓ ≤ 1, the weight g is 1")
    p.show(high, why="Where x_ℓ ≥ τ, the weight g is 0")


def _blended(claim: Claim) -> Argument:
    g = 1 - mlp.ramp(TERMS, x.last, number(1), tau)
    return Argument(replace(claim, notation={"g": g, **claim.notation}), _blend)


def _on_axis(t: Real) -> Vec[Real]:
    """t·e_ℓ."""
    return Vec(ell, lambda i: where(ell - 1 == i, t, 0))


def _no_such_function(claim: Claim) -> Argument:
    """Along t·e_ℓ, coordinate ℓ of any f with the printed values drops from 1 to 0 after t = 1."""
    delta, one, coordinate = real("δ"), number(1), ell - 1

    def in_any_dimension(p: Proof) -> Theorem:
        p.fix(ell)
        smooth, low, high = kernel.conjuncts(p.obtain(p.contradict(), unknown))
        here, beyond = _on_axis(one), _on_axis(1 + delta / 2)

        def size(point: Vec[Real], t: Real) -> Theorem:
            norm = total(point.map(abs))
            return p.induct(ell, lambda k: upto(norm, k) == where(k == ell, abs(t), 0))

        sizes = [size(here, one), size(beyond, 1 + delta / 2)]
        at_coordinate = p.apply(smooth, coordinate)
        arguments = (*at_coordinate.conclusion.args, here, 0.5)
        nearby = p.fact("epsilon delta", *arguments, using=[at_coordinate, *sizes])
        positive, close = kernel.conjuncts(p.obtain(nearby, delta))
        known = [positive, *sizes]
        values = [
            p.show(unknown(here)[coordinate] == 1, p.apply(low, here, coordinate, using=known), *known, why=_AT),
            p.show(unknown(beyond)[coordinate] == 0, p.apply(high, beyond, coordinate, using=known), *known, why=_PAST),
            p.apply(close, beyond, using=known, why="Continuity at e_ℓ keeps it within 1/2 up to t = 1 + δ/2"),
        ]
        return p.algebra(p.goal, *values)

    @refutes(claim, {"ℓ": 1, "x": [1]}, "in every dimension, coordinate ℓ of f would jump from 1 to 0 at x = e_ℓ")
    def script(p: Proof) -> Theorem:
        never = p.nested(forall([ell], ~claim.conclusion), in_any_dimension, why="So no such f exists, for any ℓ")
        return p.algebra(FALSE, p.apply(p.contradict(), 1), p.apply(never, 1))

    return script


_AT = "Take any f with the printed values. At e_ℓ, its coordinate ℓ is 1"
_PAST = "At t·e_ℓ with t > 1, that coordinate is 0"


def arguments() -> Iterator[Argument]:
    def f(z: Vec[Real]) -> Real:
        return mlp.threshold(TERMS, z, a, b)

    yield Argument(threshold(f), _threshold)
    yield Argument(threshold_some(f), _threshold_some)
    yield _no_such_function(APPEND_PRINTED)
    yield _blended(append(lambda z: mlp.append(TERMS, z, tau)))
    yield _no_such_function(NORMALIZE_PRINTED)
    yield _blended(normalize(lambda z: mlp.normalize(TERMS, z, rho, tau)))
