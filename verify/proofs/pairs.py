"""The blueprint's three constructions fail on two vectors. One head finds every pair, and Min-IP needs no mask."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from attnproof.impl.constructions import pairs as built
from attnproof.spec.claim import Claim
from attnproof.spec.language.binders import call, fresh_index
from attnproof.spec.language.folds import dot, norm2
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.operators import exp, log
from attnproof.spec.language.quantifiers import every, some
from attnproof.spec.language.terms import Int, Prop, Real, all_of, expect, implies, number, where
from attnproof.spec.language.variables import as_vector, integer, reals
from attnproof.spec.language.vectors import Vec, as_term
from attnproof.spec.lemmas import pairs as stated
from attnproof.spec.lemmas.pairs import COSINE_GAP, V, a, b, cosine, ell, is_bits, level, n, sign, t, u, v
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs.matching_heads import head_mass, head_with_a_sentinel
from attnproof.verify.prover.arguments import Argument, counterexample, proves
from attnproof.verify.prover.derived import at, sides, upto
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.tactics.transformers.heads import heads
from attnproof.verify.tactics.transformers.reading import Reading

PLACE = 3.5
CLAIMS = [
    "transformer.ov.printed",
    "transformer.maxip.printed",
    "transformer.cosine.printed",
    "transformer.pairs",
    "transformer.pairs.unmasked",
    "transformer.cosine.gap",
    "transformer.cosine",
]
Margin = Callable[[Int, Int], Real]
Gap = Callable[[Proof, Int, Int], Theorem]


_fewer_common_bits = Claim(
    "fewer common bits", [ell, u, v], hypotheses=[is_bits(u), is_bits(v)], conclusion=dot(u, v) <= dot(u, u)
)


def _needs_no_mask(p: Proof, i: Int, related: Vec[Prop]) -> Theorem:
    other, j = where(i == 0, 1, 0), fresh_index()
    has_any, has_another = some(n, related.__getitem__), some(n, lambda j: (j != i) & related[j])
    fewer = p.lemma(_fewer_common_bits, ell, V[i], V[other], why="A vector that is its own partner has another")

    def another(q: Proof) -> Theorem:
        q.suppose()
        first = q.obtain(has_any, j)
        q.exhibit(where(j == i, other, j))
        return q.algebra(q.goal, first, fewer)

    return kernel.conjoin(p.nested(implies(has_any, has_another), another), p.show(implies(has_another, has_any)))


def _search(p: Proof, stream: Reading, found: Vec[Real], margin: Margin, scale: Real, gap: Gap, masked: bool) -> None:
    """A pair has the score scale·margin·ln Bn, and `gap` shows that a negative scale·margin is at most −1."""
    (answer, rows), i, B = sides(p.goal), fresh_index(), 4 if masked else 5
    stream.holds(0, "tag", lambda j: where(j < n, 1, 2))
    signs = p.show(all_of(log(B * n) > 0, n >= 1, scale > 0))

    def row(q: Proof) -> Theorem:
        q.fix(i)
        read, related = stream.equation(q, found[i]), Vec(n, lambda j: margin(i, as_int(j)) >= 0)
        partners = Vec(n, lambda j: (as_int(j) != i) & related[j]) if masked else related
        (head,) = heads(read)
        m, s = head.masses, head.scores

        def by_margin(j: Int) -> Prop:
            return implies(partners[j], m[j] >= 1) & implies(~partners[j], B * n * m[j] <= 1)

        def weighed(r: Proof, j: Int) -> list[Theorem]:
            score = r.show(s[j] == scale * margin(i, j) * log(B * n))
            mass = r.lemma(head_mass, s[j], B * n), r.show(exp(s[j]) > 0)
            return [r.algebra(r.goal, score, *mass, gap(r, i, j), signs)]

        masses = q.each(every(n, by_margin), weighed, why=f"A partner weighs at least 1, any other at most 1/{B}n")
        sentinel = q.algebra(m[n] == 1, q.show((s[n] == 0) & (i < n)), q.fact("exp of 0"), why="The sentinel weighs 1")
        output = q.lemma(head_with_a_sentinel, n, *head, partners, B, i, using=[masses, sentinel])
        return q.algebra(q.goal, read, output, q.show(m[i] == 0) if masked else _needs_no_mask(q, i, related))

    each = p.nested(rows, row, why="So a row gives at least 1/2 if it has a partner, and else less than 1/5")
    outputs, paired = found[i].bare.args[0], expect(Prop, answer.args[1].args[0])
    x, ends = as_vector(call(*outputs.args), n), (Fraction(1, 5), Fraction(1, 2))
    same = p.show(every(n, lambda j: found[j] == x[j]), kernel.expand(outputs))
    fires = kernel.conjuncts(p.lemma("threshold.some", n, *ends, x))[0]
    rests = at(kernel.conjuncts(p.lemma("threshold", n, *ends))[2], as_term(x))

    def by_its_row(q: Proof) -> Theorem:
        q.suppose()
        first = q.obtain(paired, i)
        q.exhibit(i)
        return q.algebra(q.goal, first, q.apply(each, i), q.apply(same, i))

    above = p.nested(implies(paired, sides(fires.conclusion)[0]), by_its_row)
    below = p.show(implies(~paired, sides(rests.conclusion)[0]), each, same)
    p.algebra(answer, above, below, fires, rests, why="Lemma D.1 turns that into 1 or 0")


def _pairs(masked: bool) -> Argument:
    model = built.pairs_transformer(n, ell, t, sign) if masked else built.unmasked_transformer(n, ell, t)
    found = built.without_output_map(model, ell)(V)

    def margin(i: Int, j: Int) -> Real:
        return sign * (dot(V[i], V[j]) - t) if masked else t - dot(V[i], V[j])

    def whole(q: Proof, i: Int, j: Int) -> Theorem:
        return q.algebra((margin(i, j) >= 0) | (margin(i, j) <= -1))

    @proves((stated.pairs if masked else stated.unmasked_pairs)(model, found))
    def script(p: Proof) -> None:
        stream = Reading(p, built.without_output_map(model, ell), V)
        stream.holds(0, "v", lambda i: V[i].map(lambda bit: where(i < n, bit, 0)), why="Lemma D.2 keeps each document")
        _search(p, stream, found, margin, number(1), whole, masked)

    return script


(x, y, size, most), k = reals("x y s S"), integer("k")


_between_squares = Claim(
    "a gap between squares",
    [x, y, size, most, k],
    hypotheses=[x >= 0, x <= 1, y >= 0, y <= 1, size > 0, size <= most, (x * x - y * y) * size == k],
    conclusion=(x == y) | (2 * most * abs(x - y) >= 1),
)


@proves(COSINE_GAP)
def _gap(p: Proof) -> None:
    d, uu, vv, c, q = dot(u, v), dot(u, u), dot(v, v), cosine(u, v), a / b

    def counts(j: Int) -> Prop:
        return all_of(upto(d, j) >= 0, *((upto(d, j) <= upto(w, j)) & (upto(w, j) <= j) for w in (uu, vv)))

    sizes = [p.induct(ell, counts), p.show(all_of(uu > 0, vv > 0, b >= 1, a >= 0, a <= b))]
    at_most_one = p.algebra(c <= 1, p.algebra((d * d <= uu * vv) & (uu * vv > 0), *sizes))
    numerator, denominator = d * d * b * b - a * a * uu * vv, b * b * (uu * vv)
    small = p.algebra((denominator > 0) & (denominator <= b**2 * ell**2), *sizes)
    known, why = [at_most_one, small], "cos² − (a/b)² is an integer over at most b²ℓ², and cos + a/b ≤ 2"
    p.lemma(_between_squares, c, q, denominator, b**2 * ell**2, numerator, using=known, why=why)


def _cosine() -> Argument:
    model, scale = built.cosine_transformer(n, ell, a, b, sign), 2 * b**2 * ell**2
    found = built.without_output_map(model, ell)(V)

    def margin(i: Int, j: Int) -> Real:
        return sign * (cosine(V[i], V[j]) - a / b)

    def apart(q: Proof, i: Int, j: Int) -> Theorem:
        gap, unit = q.lemma(_gap, ell, a, b, V[i], V[j]), q.show((sign == 1) | (sign == -1))
        return q.algebra((margin(i, j) >= 0) | (scale * margin(i, j) <= -1), gap, unit)

    def direction(i: Int) -> Vec[Real]:
        return V[i].map(lambda bit: where(i < n, bit / norm2(V[i]), 0))

    @proves(stated.cosine_pairs(model, found))
    def script(p: Proof) -> None:
        stream = Reading(p, built.without_output_map(model, ell), V)
        stream.holds(0, "v", direction, why="The input map scales each document to length 1")
        _search(p, stream, found, margin, scale, apart, masked=True)

    return script


def arguments() -> Iterator[Argument]:
    yield counterexample(
        stated.ov_printed(built.printed_ov(n, ell)),
        {"n": 2, "ℓ": 1, "V": [[1], [1]]},
        "the sentinel is orthogonal to everything, so its own row gives 2/3",
    )
    yield counterexample(
        stated.maxip_printed(built.printed_maxip(n, ell, t)),
        {"n": 2, "ℓ": 2, "t": 1, "V": [[1, 0], [0, 1]]},
        "each row attends to itself, and gives 9/17",
    )
    yield counterexample(
        stated.cosine_printed(built.printed_cosine(n, ell, level)),
        {"n": 2, "ℓ": 4, "t": 1, "V": [[1, 1, 1, 1], [1, 1, 1, 1]]},
        "divided by their ℓ₁ norms, two equal vectors have the product 1/4, and not their cosine 1",
    )
    yield from (_pairs(masked=True), _pairs(masked=False), _gap, _cosine())
