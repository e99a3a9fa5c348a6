"""No function meets Lemma D.2 as printed. The blend and its ReLU network meet the repair."""

from collections.abc import Iterator
from functools import partial

from attnproof.impl.constructions import append as built
from attnproof.impl.constructions import threshold
from attnproof.spec import (
    TERMS,
    Affine,
    Claim,
    Int,
    Prop,
    Real,
    Vec,
    every,
    forall,
    integer,
    maximum,
    number,
    real,
    vector,
    where,
)
from attnproof.spec.language.terms import FALSE
from attnproof.spec.lemmas.append import APPEND_PRINTED, append, append_relu, ell, radius, tau, unknown, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.prover.arguments import Argument, in_parts, proves, refutes
from attnproof.verify.prover.derived import at, sides
from attnproof.verify.prover.scripts import Proof

PLACE = 2
CLAIMS = ["append.printed", "append", "append.relu"]
BLEND = (
    "Each coordinate of f is continuous, by the pasting lemma and closure",
    "Where x_{ℓ−1} ≤ 1, the weight g is 1",
    "Where x_{ℓ−1} ≥ τ, the weight g is 0",
    "With no τ given, τ is 2",
)


def _on_axis(t: Real) -> Vec[Real]:
    """t·e_{ℓ−1}."""
    return Vec(ell, lambda i: where(ell - 1 == i, t, 0))


def no_such_function(claim: Claim) -> Argument:
    """Along t·e_{ℓ−1}, coordinate ℓ − 1 of any f with the printed values drops from 1 to 0 after t = 1."""
    delta, last = real("δ"), ell - 1
    here, beyond = _on_axis(number(1)), _on_axis(1 + delta / 2)

    def in_any_dimension(p: Proof) -> Theorem:
        p.fix(ell)
        smooth, low, high = kernel.conjuncts(p.obtain(p.contradict(), unknown))
        at_last = p.apply(smooth, last)
        nearby = p.fact("epsilon delta", *at_last.conclusion.args, here, 0.5, using=[at_last])
        positive, close = kernel.conjuncts(p.obtain(nearby, delta))
        at_one, past = p.apply(low, here, last), p.apply(high, beyond, last, using=[positive])
        return p.algebra(
            p.goal,
            p.show(
                unknown(here)[last] == 1,
                at_one,
                why="Take any f with the printed values. At e_{ℓ−1}, its coordinate ℓ − 1 is 1",
            ),
            p.show(unknown(beyond)[last] == 0, past, positive, why="At t·e_{ℓ−1} with t > 1, it is 0"),
            p.apply(close, beyond, using=[positive], why="Continuity keeps it within 1/2 up to t = 1 + δ/2"),
        )

    @refutes(claim, {"ℓ": 1, "x": [1]}, "for every ℓ, coordinate ℓ − 1 of f would jump from 1 to 0 at x = e_{ℓ−1}")
    def script(p: Proof) -> Theorem:
        never = p.nested(forall([ell], ~claim.conclusion), in_any_dimension, why="So no such f exists, for any ℓ")
        return p.algebra(FALSE, p.apply(p.contradict(), 1), p.apply(never, 1))

    return script


def weight() -> Real:
    return 1 - threshold.ramp(TERMS, x.last, number(1), tau)


def _network(layers: list[Affine[Real]], by_default: list[Affine[Real]]) -> Argument:
    """Each layer is multiplied out once, at any input."""
    u, v, i, big = vector("u", ell + 2), vector("v", 2 * ell + 2), integer("i"), maximum(radius, 1)
    first, second, third = (layer(TERMS, given) for layer, given in zip(layers, (x, u, v), strict=True))
    hidden = first.map(TERMS.relu)
    last_hidden = layers[1](TERMS, hidden).map(TERMS.relu)

    def drop(h: Vec[Real]) -> Real:
        return 2 * big / (tau - 1) * (h[ell] - h[ell + 1])

    def of_the_first(k: Int) -> Prop:
        return first[k] == where(k < ell, x[k] + big, x.last - where(k == ell, 1, tau))

    def of_the_second(k: Int) -> Prop:
        appended, prepended = where(k < ell, u[k], 1 + big), where(k == 0, -big, u[k - 1] - 2 * big)
        return (second[k] == appended - drop(u)) & (second[ell + 1 + k] == prepended + drop(u))

    @proves(append_relu(layers, by_default))
    def script(p: Proof) -> None:
        smooth, low, high, widths, default = sides(p.goal)
        p.show(smooth, why="The network is continuous, by closure")
        inputs = p.show(forall([x], every(ell + 2, of_the_first)))
        halves = p.show(forall([u], every(ell + 1, of_the_second)))
        added = p.show(forall([v], every(ell + 1, lambda k: third[k] == v[k] + v[ell + 1 + k] - big)))

        def at_an_entry(dropped: Real, q: Proof) -> Theorem:
            q.fix(x, i)
            hinges = [q.apply(inputs, x, k) for k in (ell, ell + 1)]
            known: list[Theorem | Prop] = [q.algebra(drop(hidden) == dropped, hinges, q.hypotheses), *q.hypotheses]
            for general in (q.apply(inputs, x), q.show((abs(x) <= radius).all())):
                known += [at(general, i), at(general, i - 1)]
            return q.algebra(q.goal, known, q.apply(halves, hidden, i), q.apply(added, last_hidden, i))

        why = "Where x_{ℓ−1} ≤ 1 in the box, both hinges are 0 and only (x, 1) passes"
        p.nested(low, partial(at_an_entry, number(0)), why=why)
        why = "Where x_{ℓ−1} ≥ τ in the box, the ramp is 1 and only (0, x) passes"
        p.nested(high, partial(at_an_entry, 2 * big), why=why)
        p.show(widths, why="The layers have the stated widths")
        p.show(default, why="With no τ given, the weights are those of τ = 2")

    return script


def arguments() -> Iterator[Argument]:
    yield no_such_function(APPEND_PRINTED)
    yield in_parts(append(lambda z: built.append(TERMS, z, tau), lambda z: built.append(TERMS, z), weight()), *BLEND)
    yield _network(built.append_layers(TERMS, ell, radius, tau), built.append_layers(TERMS, ell, radius))
