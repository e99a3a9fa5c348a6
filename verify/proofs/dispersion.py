"""Bounded scores spread the weights, so that one token matters little."""

from collections.abc import Iterator

from attnproof.spec import Claim, Int, Vec, every, exp, implies, softmax, total, where
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas import dispersion as stated
from attnproof.spec.lemmas.dispersion import D, a, c, delta, eta, k, kappa, n, s, t, u, v, within
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.softmax import softmax_weights
from attnproof.verify.library.weights import (
    mean_with_one_token_changed,
    mean_with_other_values,
    mean_with_other_weights,
)
from attnproof.verify.prover.arguments import Argument, in_parts, proves
from attnproof.verify.prover.scripts import Proof

PLACE = 48
CLAIMS = ["limits.disperse", "limits.sensitivity"]


disperse = in_parts(stated.DISPERSE, "Each other mass is within a factor exp(δ) of this one", "And exp(δ) ≥ 1")
share = exp(delta) / n
_ONE_TOKEN = Claim(
    "changing one token",
    [n, s, t, u, v, k, c, delta, a, D],
    hypotheses=[
        below(k, n),
        *(within(s, c, delta), within(t, c, delta), within(u, a, D), within(v, a, D)),
        every(n, lambda j: implies(j != k, (s[j] == t[j]) & (u[j] == v[j]))),
    ],
    conclusion=softmax(s) @ u - softmax(t) @ v <= D * share,
)


@proves(_ONE_TOKEN)
def one_token(p: Proof) -> Theorem:
    first, second, *values, same = p.set_aside(*p.hypotheses[-5:])
    known, Z, W = [*values], total(s.map(exp)), total(t.map(exp))
    for scores, bounded in ((s, first), (t, second)):
        spread = p.lemma("limits.disperse", n, scores, delta, using=[bounded])
        known += [p.show(softmax(scores)[k] <= share, spread), p.lemma(softmax_weights, n, scores)]

    def scaled(q: Proof, j: Int) -> list[Theorem]:
        return [q.algebra(q.goal, q.apply(same, j))]

    others = every(n, lambda j: implies(j != k, (softmax(s)[j] == W / Z * softmax(t)[j]) & (u[j] == v[j])))
    known.append(p.each(others, scaled))
    return p.lemma(mean_with_one_token_changed, n, softmax(s), softmax(t), u, v, k, W / Z, a, D, share, using=known)


@proves(stated.SENSITIVITY)
def sensitivity(p: Proof) -> Theorem:
    x, y = Vec(n, lambda j: where(j == k, t[j], s[j])), Vec(n, lambda j: where(j == k, v[j], u[j]))
    first = [p.lemma(one_token, n, *way, k, c, delta, a, D) for way in ((s, x, u, y), (x, s, y, u))]
    token = p.algebra(abs(softmax(s) @ u - softmax(x) @ y) <= D * share, *first, why="First change the one token")
    weights = p.lemma("softmax.lipschitz", n, x, t, eta, why="Then the other scores")
    totals = [p.lemma(softmax_weights, n, scores) for scores in (x, t)]
    scores = p.lemma(mean_with_other_weights, n, softmax(x), softmax(t), y, a, D, using=totals)
    last = [p.lemma(mean_with_other_values, n, t, *way, kappa) for way in ((y, v), (v, y))]
    values = p.algebra(abs(softmax(t) @ y - softmax(t) @ v) <= kappa, *last, why="Then the other values")
    return p.algebra(p.goal, token, weights, scores, values, p.show(D >= 0, p.apply(within(u, a, D), k)))


def arguments() -> Iterator[Argument]:
    yield from (disperse, sensitivity)
