"""Gaussian contexts on a fine net approximate any continuous function on a compact set."""

from collections.abc import Iterator
from dataclasses import replace

from attnproof.impl.constructions import direct as contexts
from attnproof.spec import (
    TERMS,
    Claim,
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    compact,
    continuous,
    distance,
    every,
    exists,
    exp,
    forall,
    implies,
    integer,
    matrix,
    minimum,
    norm,
    reals,
    some,
    vector,
)
from attnproof.spec.language.binders import bind
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import FALSE
from attnproof.spec.lemmas import universal as stated
from attnproof.spec.lemmas.direct import squared_distance
from attnproof.spec.lemmas.leshno import is_target
from attnproof.spec.lemmas.softmax import K, eps, f
from attnproof.spec.lemmas.weights import d, d_out, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs.leshno import IDENTITY_ON_UNIT_BOX
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part

PLACE = 9
CLAIMS = ["softmax.universal.direct"]
delta, first, second, M, r = reals("δ δ₁ δ₂ M r")
y, size = vector("y", d), integer("N")
centres = matrix("c", size, d)


def _within(u: Vec[Real], v: Vec[Real], radius: Real) -> Prop:
    return every(d, lambda j: abs(v[j] - u[j]) < radius)


def _controls(radius: Real, outputs: Int) -> Prop:
    """Points of K within this radius have values within ε, in so many coordinates."""
    agree = every(outputs, lambda j: abs(f(y)[j] - f(x)[j]) < eps)
    return (radius > 0) & forall([x, y], implies(all_of(K(x), K(y), _within(x, y, radius)), agree))


@proves(
    Claim(
        "one δ for all coordinates",
        [d, d_out, K, f, eps],
        hypotheses=is_target(d, K, f, eps),
        conclusion=exists([delta], _controls(delta, d_out)),
    )
)
def uniform(p: Proof) -> Theorem:
    def enough(k: Int) -> Prop:
        return exists([delta], _controls(delta, k))

    def one_more(step: Proof, k: Int) -> Theorem:
        smooth = step.apply(continuous(d, f, K), k)
        found = step.fact("uniformly continuous", *smooth.conclusion.args, eps, using=[smooth])
        both = step.obtain(enough(k), first), step.obtain(found, second)
        signs, moduli = zip(*map(kernel.conjuncts, both), strict=True)
        step.exhibit(minimum(first, second))
        last_part(step, signs)
        step.fix(x, y)
        return step.show(step.goal, *(step.apply(modulus, x, y) for modulus in moduli))

    return p.induct(d_out, enough, one_more, using=[p.nested(enough(as_int(0)), lambda inner: inner.exhibit(1))])


cube_in_ball = Claim(
    "a small cube lies in a ball",
    [d, x, y, r],
    hypotheses=[_within(x, y, r / d)],
    conclusion=squared_distance(x, y) <= r * r,
)
ball_in_cube = Claim(
    "a ball lies in a cube",
    [d, x, y, r],
    hypotheses=[r > 0, squared_distance(x, y) <= r / 2 * (r / 2)],
    conclusion=_within(x, y, r),
)


@proves(stated.UNIVERSAL_DIRECT)
def directly(p: Proof) -> Theorem:
    closed, smooth = p.set_aside(compact(d, K), continuous(d, f, K))
    found = p.lemma(
        uniform,
        d,
        d_out,
        K,
        f,
        eps / 2,
        using=[closed, smooth],
        why="f is uniformly continuous: within δ it moves by less than ε/2",
    )
    positive, modulus = kernel.conjuncts(p.obtain(found, delta))
    found = p.fact(
        "bounded", d, K, bind("lam", x.symbol, norm(f(x))), using=[closed, smooth], why="Some M bounds ‖f‖ on K"
    )
    large, bounded = kernel.conjuncts(p.obtain(found, M))
    reach, radius = delta / 4, delta / 2
    found = p.fact(
        "finite net",
        d,
        K,
        reach / d,
        using=[closed, positive],
        why="Finitely many centres in K come within δ/4 of all of it",
    )
    _, inside, covered = kernel.conjuncts(p.obtain(found, size, centres))
    exponent = 4 * M * size / eps
    beta = exponent / (radius * radius - reach * reach)

    def covering(inner: Proof) -> Theorem:
        inner.fix(x)
        k = integer("k")
        close = inner.obtain(inner.apply(covered, x), k)
        inner.exhibit(k)
        return inner.lemma(cube_in_ball, d, x, centres[k], reach, using=[close])

    def accurate(inner: Proof) -> Theorem:
        inner.fix(x, y)
        close = inner.lemma(ball_in_cube, d, x, y, delta, using=[positive])
        return inner.apply(modulus, x, y, using=[close])

    def gaussian(inner: Proof) -> Theorem:
        built = contexts.gaussian_context(TERMS, centres, centres.map(f), beta)
        signs = inner.show(all_of(eps > 0, size >= 1, delta > 0, M > 0), positive, large)
        premises = [
            inner.algebra(all_of(beta > 0, reach >= 0, radius > reach), signs),
            inner.nested(
                forall([x], implies(K(x), some(size, lambda i: squared_distance(x, centres[i]) <= reach * reach))),
                covering,
            ),
            inner.nested(
                forall(
                    [x, y],
                    implies(
                        all_of(K(x), K(y), squared_distance(x, y) <= radius * radius), distance(f(x), f(y)) <= eps / 2
                    ),
                ),
                accurate,
            ),
        ]
        error = inner.lemma(
            "softmax.direct",
            d,
            d_out,
            size,
            K,
            f,
            centres,
            beta,
            reach,
            radius,
            eps / 2,
            M,
            using=[*premises, inside, bounded],
            why="The Gaussian context on them errs by at most ε/2 + 2MN·exp(−β·3δ²/16)",
        )
        small = inner.lemma(
            leak,
            M,
            size,
            eps,
            beta,
            radius * radius - reach * reach,
            using=[signs, inner.algebra(beta * (radius * radius - reach * reach) == exponent, signs)],
            why="A large β makes the second term less than ε/2",
        )
        inner.exhibit(size, built.keys, built.values)
        inner.fix(x)
        return inner.algebra(inner.goal, inner.apply(error, x), small)

    def empty(inner: Proof) -> Theorem:
        inner.exhibit(1, Vec.repeat(1, Vec.repeat(d + 1, 0)), Vec.repeat(1, Vec.repeat(d_out, 0)))
        inner.fix(x)
        return inner.algebra(inner.goal, inner.obtain(inner.apply(covered, x), integer("k")), inner.show(FALSE))

    return p.nested(p.goal, lambda inner: inner.cases(size >= 1, gaussian, empty))


beta_, gap = reals("β γ")


leak = Claim(
    "the far centres leak little",
    [M, size, eps, beta_, gap],
    hypotheses=[M > 0, size >= 1, eps > 0, beta_ * gap == 4 * M * size / eps],
    conclusion=2 * M * size * exp(-beta_ * gap) < eps / 2,
)


def arguments() -> Iterator[Argument]:
    yield replace(directly, values=IDENTITY_ON_UNIT_BOX)
