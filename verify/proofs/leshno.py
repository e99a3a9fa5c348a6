"""Leshno's theorem is false with the hypothesis that the note prints, and true for continuous σ and with jumps."""

from collections.abc import Callable, Iterator

from attnproof.spec import (
    TERMS,
    Claim,
    Int,
    Network,
    Prop,
    Real,
    Vec,
    all_of,
    every,
    exists,
    exp,
    forall,
    implies,
    minimum,
    network,
    number,
    real,
    reals,
    vector,
    where,
)
from attnproof.spec.language.analysis import Activation, continuous_at, locally_bounded, polynomial
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.terms import FALSE, expect
from attnproof.spec.lemmas import leshno as stated
from attnproof.spec.lemmas.leshno import LESHNO, LESHNO_JUMPS, LESHNO_PRINTED, a, b, c, d, d_out, n, net, sigma
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.filters import meaning, unfolded
from attnproof.verify.proofs import ridges
from attnproof.verify.proofs.networks import use
from attnproof.verify.prover.arguments import Argument, proves, refutes
from attnproof.verify.prover.derived import at, law
from attnproof.verify.prover.scripts import Proof


def spike(t: Real) -> Real:
    return where(t == 0, 1, 0)


def unit_box(z: Vec[Real]) -> Prop:
    return every(1, lambda j: (z[j] >= 0) & (z[j] <= 1))


PLACE = 4
CLAIMS = ["leshno.printed", "leshno", "leshno.jumps"]
IDENTITY_ON_UNIT_BOX: dict[str, object] = {"d": 1, "d'": 1, "K": unit_box, "f": lambda z: Vec.repeat(d_out, z[0])}
WITNESS = {"σ": spike, **IDENTITY_ON_UNIT_BOX, "ε": 0.25}
REMARK = (
    "with σ = 1 at 0 and 0 elsewhere, a network is constant off a finite set, so none is within 1/4 of x on "
    "[0, 1]. This rests on reading 'piecewise continuous' as admitting a removable jump"
)
start, t, left, right = reals("s t p r")
slopes = vector("slope", n)


def _avoids(k: Int, end: Real) -> Prop:
    """In (s, end], only constant ones among the first k units can be at their spike."""
    quiet = every(k, lambda i: implies(slopes[i] * t + b[i] == 0, slopes[i] == 0))
    return all_of(start < end, end <= start + 0.25, forall([t], implies((start < t) & (t <= end), quiet)))


@proves(Claim("spikes leave gaps", [n, slopes, b, start], conclusion=exists([left], _avoids(n, left))))
def gaps(p: Proof) -> Theorem:
    def shrink(step: Proof, k: Int) -> Theorem:
        so_far = step.obtain(step.show(exists([left], _avoids(k, left))), right)
        root = -b[k] / slopes[k]
        step.exhibit(where((slopes[k] != 0) & (root > start), minimum(right, (start + root) / 2), right))
        return so_far

    base = p.nested(exists([left], _avoids(expect(Int, number(0)), left)), lambda inner: inner.exhibit(start + 0.25))
    return p.induct(n, lambda k: exists([left], _avoids(k, left)), shrink, using=base)


def in_one_variable(term: Real) -> Real:
    return substitute(term, {d: number(1), d_out: number(1)})


def no_network_is_close(
    p: Proof, close: Theorem, units: Network[Real], *, via: Callable[[Vec[Real]], Theorem] | None = None
) -> Theorem:
    """A contradiction, from the theorem that something equal to this spike network is close to x."""
    known: list[Theorem] = []
    for end, origin in ((left, 0), (right, 0.75)):
        gap = p.obtain(p.lemma(gaps, n, units.a.map(lambda row: row[0]), units.b, origin), end)
        above, within, quiet = kernel.conjuncts(gap)
        known += [above, within, p.apply(quiet, end, using=[above])]
    points = [Vec.repeat(d, end) for end in (left, right)]
    low, high = (in_one_variable(network(TERMS, spike, units, point)[0]) for point in points)
    same = p.nested(
        low == high,
        lambda inner: inner.termwise(low, high),
        *known,
        why="Some p ≤ 1/4 and r > 3/4 avoid every unit's spike, so N(p) = N(r)",
    )
    errors = [p.apply(close, point, using=known) for point in points]
    equations = [via(point) for point in points] if via else []
    return p.show(FALSE, same, *errors, *equations, *known[:2], *known[3:5], why="So N misses x by 1/4 at p or at r")


def _bounded_by_1(p: Proof) -> None:
    p.fix(real("R"))
    p.exhibit(1)


def approximant(p: Proof) -> Theorem:
    """What the supposed claim says about the spike and the identity on [0, 1]."""

    def not_polynomial(inner: Proof) -> Theorem:
        return inner.apply(inner.fact("polynomial zero", spike, using=[inner.contradict()]), 0)

    hypotheses = [
        p.nested(~polynomial(spike), not_polynomial, why="σ vanishes for t > 0 but not at 0, so it is no polynomial"),
        p.nested(locally_bounded(spike), _bounded_by_1, why="σ is bounded by 1"),
        p.fact("removable jump", spike, lambda _: 0, 0, why="σ differs from the constant 0 at one point"),
        p.fact("box compact", 1, 0, 1),
    ]
    return p.apply(p.contradict(), *WITNESS.values(), using=hypotheses)


@refutes(LESHNO_PRINTED, WITNESS, REMARK)
def leshno_printed(p: Proof) -> Theorem:
    return no_network_is_close(p, p.obtain(approximant(p), n, a, b, c), net)


def _by_ridges(p: Proof, g: Activation, known: Theorem) -> Theorem:
    """The goal, once networks give the ridges of a continuous g that is no polynomial."""
    why = "Averages and difference quotients give the powers of α·x + β, and in the limit exp(α·x + β)"
    exponentials = use(p, ridges.exponentials, g, using=known, why=why)
    why = "A geometric series gives the weights of softmax, and Gaussian contexts come near to f"
    return p.apply(meaning(use(p, ridges.dense, stated.f, using=exponentials, why=why)), stated.eps)


def _with_jumps(p: Proof) -> Theorem:
    p.lemma(step_is_admitted)
    why = "Riemann sums give the averages of σ, which are continuous, and one of them is no polynomial"
    return _by_ridges(p, ridges.g, p.obtain(use(p, ridges.smoothed, why=why), ridges.g))


def step(t: Real) -> Real:
    return where(t < 0, 0, 1)


@proves(Claim("the step function is admitted", [], conclusion=all_of(*stated.is_activation_with_jumps(step))))
def step_is_admitted(p: Proof) -> None:
    def is_level(q: Proof) -> None:
        q.fix(t)
        unfolded(q, stated.eps)
        q.exhibit(abs(t))

    def unlike(q: Proof) -> Theorem:
        P, level = ridges.P, q.nested(forall([t], implies(t != 0, continuous_at(step, t))), is_level)
        of_p, agrees = kernel.conjuncts(q.obtain(q.contradict(), P))
        known = at(level, t), at(agrees, t)
        less = q.fact("polynomial combination", P, lambda _: 1, 0, -1, using=[of_p, law("polynomial constant", 1)])
        vanishes = kernel.generalize(t, q.algebra(implies(t > 0, P(t + 0) + -1 * number(1) == 0), *known))
        is_zero = q.fact("polynomial zero", less.conclusion.args[0], t, using=[less, vanishes])
        return q.apply(kernel.generalize(t, q.algebra(t >= 0, is_zero, *known)), -1)

    p.nested(~stated.agrees_with_a_polynomial(step), unlike)
    p.nested(locally_bounded(step), _bounded_by_1)
    p.fact("two pieces", step, lambda _: 0, lambda _: 1, 0)


def arguments() -> Iterator[Argument]:
    yield leshno_printed
    yield Argument(
        LESHNO, lambda p: _by_ridges(p, sigma, use(p, ridges.units)), values={"σ": exp, **IDENTITY_ON_UNIT_BOX}
    )
    yield Argument(LESHNO_JUMPS, _with_jumps, values={"σ": step, **IDENTITY_ON_UNIT_BOX})
