"""Match2 and the induction head: what each slot holds, and why the right token outweighs the others."""

from collections.abc import Iterator

from attnproof.impl.constructions import retrieval as built
from attnproof.spec.language.binders import fresh_index
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.operators import cos, exp, log, sin
from attnproof.spec.language.quantifiers import equal, every
from attnproof.spec.language.terms import Int, Prop, Real, all_of, below, implies, pi, where
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas.retrieval import cancels, induction, letters, match2, modulus, n, w, x
from attnproof.spec.transformer.stream import one_hot
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.circle import roots_of_unity_apart
from attnproof.verify.proofs.matching_heads import head_mass, head_peaked, head_with_a_sentinel
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import law, sides
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.tactics.transformers.heads import Head, heads
from attnproof.verify.tactics.transformers.reading import Reading

PLACE = 51
CLAIMS = ["transformer.match2", "transformer.induction"]


def _match2() -> Argument:
    model = built.match2_transformer(n, modulus)

    @proves(match2(model))
    def script(p: Proof) -> None:
        found, i, c = model(x), fresh_index(), modulus**2 * log(6 * n) / 8
        stream, angle = Reading(p, model, x), x.map(lambda t: 2 * pi * t / modulus)
        stream.holds(0, "cos", lambda j: where(j < n, cos(angle[j]), 0))
        stream.holds(0, "sin", lambda j: where(j < n, sin(angle[j]), 0))
        stream.holds(0, "blank", lambda j: where(j < n, 0, 1))
        p.fix(i)
        read = stream.equation(p, found[i])
        (head,) = heads(read)
        m, s, signs = head.masses, head.scores, p.show(all_of(log(6 * n) > 0, modulus >= 2, below(i, n)))

        def by_match(j: Int) -> Prop:
            return implies(cancels(i, j), m[j] >= exp(c)) & implies(~cancels(i, j), 6 * n * m[j] <= exp(c))

        def weighed(q: Proof, j: Int) -> list[Theorem]:
            both, in_range = x[i] + x[j], q.show(below(j, n))
            cosine = cos(2 * pi * (both / modulus))
            score = q.algebra(s[j] == c * cosine, law("cos of a sum", angle[i], angle[j]), in_range, signs)
            gap = implies(cancels(i, j), s[j] - c >= 0) & implies(~cancels(i, j), s[j] - c <= -log(6 * n))
            lower = q.algebra(gap, score, q.lemma(roots_of_unity_apart, modulus, both), signs)
            ratio = law("exp of a sum", s[j] - c, c), law("exp positive", c), q.lemma(head_mass, s[j] - c, 6 * n)
            return [q.algebra(q.goal, lower, *ratio)]

        masses = p.each(
            every(n, by_match), weighed, why="The score is c·cos(θᵢ + θⱼ): c at a match, and else ln 6n lower"
        )
        blank = p.algebra(m[n] == exp(c), signs, why="The blank token has the score c")
        partners = Vec(n, lambda j: cancels(i, as_int(j)))
        p.algebra(p.goal, read, p.lemma(head_with_a_sentinel, n, *head, partners, 6, i, using=[masses, blank]))

    return script


def _peaked(p: Proof, head: Head, best: Int, seen: Int, *using: Theorem) -> Theorem:
    """A head is within 1/4 of the value at `best`, from which its first `seen` scores fall by 2 at each step."""
    m, s, ceiling = head.masses, head.scores, Vec(n, lambda j: head.scores[best] - 2 * abs(j - best))

    def falls(q: Proof, j: Int) -> list[Theorem]:
        laws = [law("exp increasing", s[j], ceiling[j]), law("exp positive", ceiling[j]), law("exp positive", s[j])]
        return [q.show(implies(j < seen, s[j] <= ceiling[j])), *laws]

    decay = p.each(every(n, lambda j: (m[j] >= 0) & (m[j] <= exp(ceiling[j]))), falls, *using)
    heavy = p.lemma("softmax.tieless", n, ceiling, best, 2)
    return p.lemma(head_peaked, n, *head, best, ceiling, using=[decay, heavy])


def _induction() -> Argument:
    model = built.induction_transformer(n, letters)

    def marked(token: Int) -> Vec[Real]:
        return one_hot(letters + 1, token)

    def looked_up(q: Proof, i: Int, _: Int) -> list[Theorem]:
        return [_peaked(q, heads(q.goal)[0], where(i == 0, 0, i - 1), n)]

    @proves(induction(model))
    def script(p: Proof) -> None:
        out, i, j, r = model(w), fresh_index(), fresh_index("j"), fresh_index("r")
        stream = Reading(p, model, w)
        stream.holds(0, "token", lambda k: marked(w[k]))
        why = "Layer 1 fetches the token before each, with a weight of at least 3/4, and rounds it"
        stream.holds(1, "previous", lambda k: marked(where(k == 0, -1, w[k - 1])), looked_up, why=why)
        why = "Position 0 offers ⊥, and each other its own token"
        stream.holds(1, "offer", lambda k: marked(where(k == 0, letters, w[k])), why=why)
        p.fix(i)
        copies, none = sides(p.goal)
        scores = Vec(n, lambda k: 2 * k + where((k == 0) | (w[k - 1] == w[i]), 4 * n, 0))

        def copied(q: Proof, best: Int) -> Theorem:
            q.fix(r)
            read = stream.equation(q, out[i][r])
            (head,) = heads(read)
            return q.show(q.goal, read, _peaked(q, head, best, i + 1, q.show(equal(head.scores, scores))))

        def after_a_copy(q: Proof) -> Theorem:
            q.fix(j)
            return copied(q, j + 1)

        def without_one(q: Proof) -> Theorem:
            q.suppose()
            return copied(q, as_int(0))

        p.nested(copies, after_a_copy, why="In layer 2 the last match has the best score, by 2 for each step away")
        p.nested(none, without_one, why="Position 0 always counts as a match")

    return script


def arguments() -> Iterator[Argument]:
    yield from (_match2(), _induction())
