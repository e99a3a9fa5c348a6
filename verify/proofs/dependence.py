"""There are more points than maps, so they have a dependence. Its signs are the target that no context reaches."""

from collections.abc import Iterator

from attnproof.spec import Vec, every, integer, total, vector, where
from attnproof.spec.lemmas.dependence import ANY_ACTIVATION, L, N, feature, output, token, v
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.inverses import dependent_rows
from attnproof.verify.library.sums import sum_equal, sum_of_nonnegatives
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part

PLACE = 54
CLAIMS = ["limits.vocabulary.elementwise"]

u, k = vector("λ", N + 1), integer("k")


@proves(ANY_ACTIVATION)
def any_activation(p: Proof) -> Theorem:
    features = Vec(N + 1, lambda t: Vec(N, lambda word: feature(word, t)))
    found = p.lemma(dependent_rows, N, N + 1, features, why="N + 1 rows of length N have a dependence λ")
    nonzero, vanishes = kernel.conjuncts(p.obtain(found, u))
    at_k = p.obtain(nonzero, k)
    target = u.map(lambda weight: where(weight >= 0, 1, -1))
    p.exhibit(target)
    last_part(p)
    p.fix(L, token, v)
    by_token = Vec(L, lambda i: Vec(N + 1, lambda t: features[t][token[i]]))
    each = sum_equal(p, Vec(L, lambda i: v[i] * (by_token[i] @ u)), 0 * v, lambda r, i: [r.apply(vanishes, token[i])])
    weighted = Vec(N + 1, lambda t: u[t] * output(t))
    zero = p.show(total(weighted) == 0, each, why="So Σ λₜ·T(xₜ) = 0, whatever the context")
    close = every(N + 1, lambda t: abs(output(t) - target[t]) < 1)

    def positive(r: Proof) -> Theorem:
        given = r.contradict()
        signs = r.each(every(N + 1, lambda t: weighted[t] >= 0), lambda s, t: [s.apply(given, t)])
        largest = kernel.conjuncts(r.lemma(sum_of_nonnegatives, N + 1, weighted, using=[signs]))[1]
        return r.algebra(r.goal, zero, at_k, r.apply(given, k, using=[at_k]), r.apply(largest, k, using=[at_k]))

    return p.show(p.goal, p.nested(~close, positive, why="An error below 1 on the signs of λ would make that positive"))


def arguments() -> Iterator[Argument]:
    yield any_activation
