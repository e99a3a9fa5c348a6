"""What the two layers of a stage of combs compute, for any weights."""

from operator import mul

from attnproof.impl.constructions import division as built
from attnproof.spec import (
    TERMS,
    Affine,
    Claim,
    Int,
    Real,
    Vec,
    dimension,
    every,
    integer,
    matrix,
    real,
    relu,
    total,
    vector,
    where,
)
from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas.division import n
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs.comb_sums import comb, comb_in_a_window
from attnproof.verify.prover.arguments import proves
from attnproof.verify.prover.derived import rewritten, sides
from attnproof.verify.prover.scripts import Proof

j, J, w, t = integer("j"), dimension("J"), dimension("w"), real("t")


def through(layers: list[Affine[Real]], h: Vec[Real]) -> Vec[Real]:
    for layer in layers:
        h = layer(TERMS, h).map(TERMS.relu)
    return h


A, B, a0, b0, h = matrix("A", J, w), matrix("B", J, w), vector("a", J), vector("b", J), vector("h", w)
base, step = Affine(A, a0), Affine(B, b0)
combing = built.comb_layers(TERMS, base, step, n)
i = integer("i")


@proves(
    Claim(
        "the block of an index",
        [n, i, j],
        hypotheses=[j * n <= i, i < j * n + n],
        conclusion=(i // n == j) & (i % n == i - j * n),
    )
)
def block(p: Proof) -> Theorem:
    quotient = p.show(i // n == j)
    return kernel.conjoin(quotient, p.algebra(sides(p.goal)[1], quotient, p.algebra(i % n == i - n * (i // n))))


@proves(
    Claim(
        "two layers make combs",
        [J, w, n, A, a0, B, b0, h, j],
        hypotheses=[below(j, J)],
        conclusion=through(combing, h)[j] == comb(base(TERMS, h)[j], step(TERMS, h)[j], n),
    )
)
def combs(p: Proof) -> Theorem:
    u, v = base(TERMS, h)[j], step(TERMS, h)[j]
    units = through(combing[:1], h)
    terms, wanted = combing[1].weight[j].zip(units, mul), Vec(n, lambda k: relu(u + k * v) / n)

    def unit(inner: Proof, i: Int) -> list[Theorem]:
        window = (j * n <= i) & (i < j * n + n)
        inner.may_suppose(window, lambda last: last.algebra(last.goal, kernel.assume(~window)))
        quotient, remainder = kernel.conjuncts(inner.lemma(block, n, i, j))
        linear = inner.lemma(tooth, J, w, A, a0, B, b0, h, i // n, j, i % n, using=[quotient])
        argument = rewritten(linear, kernel.agree(combing[0](TERMS, h)[i], u + (i - j * n) * v), remainder)
        value = inner.lemma(weighted, n, combing[0](TERMS, h)[i], u + (i - j * n) * v, using=[argument])
        return [inner.algebra(inner.goal, value, kernel.assume(window))]

    each = p.each(every(J * n, lambda i: terms[i] == where((j * n <= i) & (i < j * n + n), wanted[i - j * n], 0)), unit)
    room = p.algebra((j * n >= 0) & (j * n + n <= J * n), p.show(below(j, J) & (n >= 1)))
    added = p.lemma(comb_in_a_window, J * n, n, j * n, terms, wanted, using=[each, room])
    mean = p.show((total(wanted) == comb(u, v, n)) & (total(wanted) >= 0))
    return p.algebra(p.goal, added, mean)


tooth = Claim(
    "a tooth is linear",
    [J, w, A, a0, B, b0, h, i, j, t],
    hypotheses=[i == j],
    conclusion=(A[i] + t * B[i]) @ h + (a0[i] + t * b0[i]) == base(TERMS, h)[j] + t * step(TERMS, h)[j],
)
s = real("s")
weighted = Claim("a unit's share", [n, s, t], hypotheses=[s == t], conclusion=1 / n * TERMS.relu(s) == relu(t) / n)


def combs_at(
    p: Proof, maps: tuple[Affine[Real], Affine[Real]], count: Int, h: Vec[Real], j: Index, u: Real, v: Real
) -> Theorem:
    """That unit j of the stage is comb(u, v)."""
    base, step = maps
    general = p.lemma(combs, base.bias.length, h.length, count, base.weight, base.bias, step.weight, step.bias, h, j)
    arguments = [p.show(base(TERMS, h)[j] == u), p.show(step(TERMS, h)[j] == v)]
    same = kernel.congruence(comb(base(TERMS, h)[j], step(TERMS, h)[j], count), comb(u, v, count), *arguments)
    return p.algebra(through(built.comb_layers(TERMS, *maps, count), h)[j] == comb(u, v, count), general, same)
