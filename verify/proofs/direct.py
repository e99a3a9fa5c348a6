"""The Gaussian context: near tokens are accurate, and far ones weigh almost nothing."""

from collections.abc import Iterator
from functools import partial

from attnproof.impl.constructions import direct as contexts
from attnproof.spec import TERMS, Claim, Int, all_of, dimension, dot, every, exp, implies, reals, t_softmax, total
from attnproof.spec.language.terms import below
from attnproof.spec.language.vectors import as_term
from attnproof.spec.lemmas.direct import (
    HYPOTHESES,
    M,
    beta,
    centres,
    d_out,
    delta,
    direct,
    f,
    h,
    leak,
    n,
    omega,
    q,
    squared_distance,
    x,
)
from attnproof.spec.transformer.attention import scores
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.means import mean_errors_add_up
from attnproof.verify.library.softmax import softmax_as_a_ratio
from attnproof.verify.proofs.leshno import IDENTITY_ON_UNIT_BOX
from attnproof.verify.prover.arguments import Argument
from attnproof.verify.prover.derived import at, law
from attnproof.verify.prover.scripts import Proof

PLACE = 7
CLAIMS = ["softmax.direct"]
far = centres.map(lambda centre: squared_distance(x, centre))
w = far.map(lambda t: exp(-beta * t))
near_score, far_score, gap = -beta * (h * h), -beta * (delta * delta), -beta * (delta * delta - h * h)
near_weight, far_weight = exp(near_score), exp(far_score)


T, y_, B, W, r, rho = reals("T y B W r ρ")
divided = Claim(
    "an error divided by the total weight",
    [T, y_, B, W, omega, r, rho],
    hypotheses=[W > 0, T * W == B, abs(B - y_ * W) <= omega * W + r, r <= rho * W],
    conclusion=abs(y_ - T) <= omega + rho,
)


def _proof(p: Proof) -> Theorem:
    signs, inside, covered, bounded, modulus = p.set_aside(*HYPOTHESES)
    built = contexts.gaussian_context(TERMS, centres, centres.map(f), beta)
    s, completion, nearest = scores(TERMS, built.keys, q), t_softmax(TERMS, built, q), dimension("k")
    p.fix(x)

    factor = exp(beta * dot(x, x))
    gaussian = p.show(
        every(n, lambda i: exp(s[i]) == factor * w[i]), why="Token i weighs in proportion to wᵢ = exp(−β|x − cᵢ|²)"
    )
    close = p.obtain(p.apply(covered, x), nearest)
    ranged = p.show(below(nearest, n), close)
    part = p.show(w[nearest] <= total(w), ranged)
    heavy = p.algebra(
        near_weight <= total(w),
        *(part, close, signs, law("exp increasing", near_score, -beta * far[nearest])),
        why="A centre within h makes Σw at least exp(−βh²)",
    )

    def coordinate(inner: Proof, j: Int) -> list[Theorem]:
        y, target = built.values.transpose()[j], f(x)[j]

        def about(step: Proof, i: Int) -> Theorem:
            member = step.apply(inside, i)
            general = [step.apply(bounded, x), step.apply(bounded, centres[i], using=[member]), member]
            general.append(at(modulus, as_term(x), as_term(centres[i])))
            accurate = implies(far[i] <= delta * delta, abs(target - y[i]) <= omega)
            return step.show(all_of(abs(target) <= M, abs(y[i]) <= M, accurate), *general)

        at_nearest = inner.nested(
            (omega >= 0) & (M >= 0), lambda step: step.algebra(step.goal, about(step, nearest), close, signs), ranged
        )

        def token(step: Proof, i: Int) -> list[Theorem]:
            order = law("exp increasing", -beta * far[i], far_score)
            return [step.algebra(step.goal, about(step, i), at_nearest, signs, order)]

        slack = 2 * M * far_weight
        tokens = inner.each(
            every(n, lambda i: abs(w[i] * (y[i] - target)) <= omega * w[i] + slack),
            token,
            why="A centre within δ errs by at most ω; one beyond errs by 2M and weighs under exp(−βδ²)",
        )
        added = inner.lemma(
            mean_errors_add_up, n, w, y, target, omega, slack, using=[tokens], why="Add up over the tokens"
        )
        ratio = inner.lemma(softmax_as_a_ratio, n, s, y, w, factor, using=[gaussian])
        spill = 2 * M * n * leak
        spilt = inner.algebra(n * slack <= spill * total(w), heavy, at_nearest, law("exp positive", gap))
        return [
            inner.lemma(
                divided,
                completion[j],
                target,
                dot(w, y),
                total(w),
                omega,
                n * slack,
                spill,
                using=[added, ratio, spilt],
            )
        ]

    errors = p.each(every(d_out, lambda j: abs(f(x)[j] - completion[j]) <= omega + 2 * M * n * leak), coordinate)
    return p.show(p.goal, errors, why="Divide by Σw")


def arguments() -> Iterator[Argument]:
    claim = direct(partial(contexts.gaussian_context, TERMS))
    example = {**IDENTITY_ON_UNIT_BOX, "n": 1, "c": [[0.5]], "β": 1, "h": 0.5, "δ": 1, "ω": 1, "M": 1}
    yield Argument(claim, _proof, values=example)
