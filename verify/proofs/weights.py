"""A head with weights computes T, and attending to itself moves it little."""

from collections.abc import Iterator

from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.folds import distance, dot, total
from attnproof.spec.language.operators import exp
from attnproof.spec.language.quantifiers import every
from attnproof.spec.language.terms import Int
from attnproof.spec.lemmas import weights as stated
from attnproof.spec.lemmas.leshno import d, d_out, keys, n, q, values
from attnproof.spec.lemmas.weights import W_O, G, R, T, b_O, h, head_keys, head_values, m, scale, u, w
from attnproof.spec.transformer.attention import mix, scores, softmax
from attnproof.verify.arguments import Argument, proves
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs import sums
from attnproof.verify.tactics.derived import law, upto
from attnproof.verify.tactics.scripts import Proof


@proves(stated.SOFTMAX_WEIGHTS)
def weights(p: Proof) -> None:
    asked, s = w.query(TERMS, u), scores(TERMS, keys, q)
    head_scores = scores(TERMS, head_keys, asked).map(lambda t: scale * t)
    attention, Z = softmax(TERMS, head_scores), total(head_scores.map(exp))
    written = head_values.map(lambda v: w.output(TERMS, v))

    def score(inner: Proof, i: Int) -> Iterator[Theorem]:
        pulled_back = dot(mix(TERMS, head_keys[i], G), q)
        yield inner.termwise(dot(head_keys[i], asked), dot(head_keys[i], G.map(lambda row: dot(row, q))))
        yield inner.lemma(sums.exchange, h, d + 1, head_keys[i], G, q)
        yield inner.induct(d + 1, lambda k: scale * upto(pulled_back, k) == upto(s[i], k))

    same = p.each(every(n, lambda i: head_scores[i] == s[i]), score, why="Exchanging sums, each score is keyᵢ·(x, 1)")
    normalisers = p.termwise(Z, total(s.map(exp)), lambda inner, i: [inner.apply(same, i)])
    positive = p.show(Z > 0)
    scaled = p.induct(n, lambda k: upto(total(attention), k) * Z == upto(Z, k), lambda *_: [positive])
    one = p.algebra(total(attention) == 1, scaled, positive, why="The attention weights add up to 1")

    def output(inner: Proof, j: Int) -> Iterator[Theorem]:
        yield inner.termwise(
            dot(R[j], w.output(TERMS, mix(TERMS, attention, head_values))),
            dot(R[j], mix(TERMS, attention, written)),
            lambda step, t: [step.lemma(sums.affine_mean, n, h, attention, head_values, W_O[t], b_O[t], using=[one])],
            why="So the output map commutes with the weighted mean",
        )
        yield inner.lemma(sums.affine_mean, n, m, attention, written, R[j], 0, using=[one], why="So does the read-out")
        yield inner.termwise(
            dot(attention, written.map(lambda v: dot(R[j], v) + 0)),
            T[j],
            lambda step, i: [step.apply(same, i), normalisers],
        )

    p.each(p.goal, output, why="What is left is the mean of the values, T")


@proves(stated.SOFTMAX_SELF)
def self_attention(p: Proof) -> Theorem:
    s, own, old, new = stated.s, exp(stated.own_score), stated.without, stated.including
    w, longer = s.map(exp), s.append(stated.own_score)
    spread = distance(stated.own_value, old)

    def coordinate(inner: Proof, j: Int) -> list[Theorem]:
        column, extended = values.transpose()[j], values.append(stated.own_value).transpose()[j]
        more = longer.map(exp)
        known = [
            inner.lemma(sums.ratio, n, s, column, w, 1),
            inner.lemma(sums.ratio, n + 1, longer, extended, more, 1),
            inner.termwise(upto(total(more), n), total(w)),
            inner.termwise(upto(dot(more, extended), n), dot(w, column)),
        ]
        moved = inner.show(
            (total(w) > 0) & ((new[j] - old[j]) * (total(w) + own) == own * (stated.own_value[j] - old[j])),
            *known,
            why="(T' − T)·(Z + exp(t)) = exp(t)·(v − T), where Z = Σ exp(sᵢ)",
        )
        largest = inner.show(abs(stated.own_value[j] - old[j]) <= spread)
        return [inner.algebra(inner.goal, moved, largest, law("exp positive", stated.own_score))]

    return p.each(
        every(d_out, lambda j: abs(new[j] - old[j]) <= own / total(w) * spread),
        coordinate,
        why="Drop exp(t) from the divisor",
    )


def arguments() -> Iterator[Argument]:
    yield weights
    yield self_attention
