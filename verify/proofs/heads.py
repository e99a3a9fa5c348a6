"""Three simple heads: work out the scores, and then cite what softmax does with them."""

from collections.abc import Iterator

from attnproof.impl.constructions import heads as built
from attnproof.spec import TERMS, Vec, all_of, count, every, exp, integer, relu, softmax, total, where
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas import heads as stated
from attnproof.spec.lemmas.heads import C, a, beta, chosen, d, n, v
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import sum_equal
from attnproof.verify.library.weights import mean_near_one_value
from attnproof.verify.prover.arguments import Argument, in_parts, proves
from attnproof.verify.prover.derived import sides
from attnproof.verify.prover.scripts import Proof

PLACE = 32
CLAIMS = ["attention.mean", "attention.mean.position", "attention.lookup", "attention.lookup.exact", "attention.select"]
i, k = integer("i"), integer("k")
scores = Vec(n, lambda j: beta * a[i] * (2 * j) - beta * j * j)
weights = softmax(scores)


def _peaked(p: Proof) -> Theorem:
    falling = every(n, lambda j: scores[j] <= scores[a[i]] - beta * abs(j - a[i]))
    shown = p.show(falling, why="The score of position j is β·a² − β·(j − a)²")
    return p.lemma("softmax.tieless", n, scores, a[i], beta, using=[shown])


def _lookups() -> Iterator[Argument]:
    model = built.lookup_transformer(beta)
    head, example = built.lookup_head(beta), {"n": 1, "a": [0], "v": [0], "β": 2}

    @proves(stated.lookup(model, head), example)
    def soft(p: Proof) -> Theorem:
        p.fix(i)
        same = p.show(head.weights(model.embedded(TERMS, stated.requests))[i][a[i]] == weights[a[i]])
        return p.show(p.goal, same, _peaked(p))

    @proves(stated.exact_lookup(model), example)
    def exact(p: Proof) -> Theorem:
        p.fix(i)
        found, inside = weights @ v, p.show(below(a[i], n))
        near = p.lemma(mean_near_one_value, n, scores, v, a[i], using=[inside], why="So the head errs by less than 1/4")
        rounded = p.show(model(stated.requests)[i] == relu(2 * found - 0.5) - relu(2 * found - 1.5))
        return p.algebra(
            p.goal, _peaked(p), near, rounded, p.show((beta >= 2) & ((v[a[i]] == 0) | (v[a[i]] == 1)), inside)
        )

    yield from (soft, exact)


def _select() -> Argument:
    head, E, m = built.select_head(C), exp(C / 2), count(chosen)
    row, marks = head.weights(stated.flagged)[i], chosen.map(lambda b: where(b, 1, 0))
    shares = stated.flagged.map(lambda flags: C * (flags[1] + flags[0] / 2))
    Z = total(shares.map(exp))

    @proves(stated.select(head))
    def script(p: Proof) -> None:
        signs = p.show(all_of(m >= 0, n >= 1, E > 1, E * exp(-C / 2) == 1, exp(C) == E * E))
        masses = sum_equal(
            p,
            shares.map(exp),
            chosen.map(lambda b: where(b, exp(C), 1)).append(E),
            lambda r, j: [r.cases(j < n, lambda inner: inner.cases(chosen[j]))],
        )
        divisor = p.show(
            m * exp(C) + (n - m) + E == Z, masses, why="With m selected, the divisor is m·exp(C) + n − m + exp(C/2)"
        )
        positive = p.show(Z > 0)

        def any_chosen(q: Proof) -> Theorem:
            q.suppose()
            q.fix(i)
            terms = Vec(n, lambda j: where(chosen[j], row[j], 0))
            added = sum_equal(q, terms, marks * (exp(C) / Z))
            mass = q.algebra(total(terms) == m * exp(C) / Z, added, positive)
            return q.algebra(q.goal, mass, divisor, positive, signs, q.show(m >= 1))

        def none_chosen(q: Proof) -> Theorem:
            q.suppose()
            q.fix(i)
            return q.algebra(
                q.goal,
                q.show(row[n] == softmax(shares)[n]),
                q.show(exp(shares[n]) == E),
                divisor,
                signs,
                q.show(m == 0),
            )

        for part, case in zip(sides(p.goal), (any_chosen, none_chosen), strict=True):
            p.nested(part, case)

    return script


def arguments() -> Iterator[Argument]:
    yield in_parts(stated.mean(built.mean_head(d)), "Each of the i + 1 visible positions has the mass exp(0)")
    yield in_parts(stated.reciprocal(built.mean_head(1)), "One of the i + 1 visible values is 1")
    yield from _lookups()
    yield _select()
