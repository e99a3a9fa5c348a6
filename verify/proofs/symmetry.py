"""Every sum over the copies is k times the sum over the tokens, and k cancels in softmax."""

from collections.abc import Iterator

from attnproof.spec import (
    Claim,
    Int,
    LayerNorm,
    Prop,
    Real,
    Stack,
    Vec,
    count,
    equal,
    exp,
    integer,
    matrix,
    softmax,
    total,
    vector,
)
from attnproof.spec.language.indices import Index
from attnproof.spec.language.variables import Variable
from attnproof.spec.language.vectors import E, Matrix
from attnproof.spec.lemmas import symmetry as stated
from attnproof.spec.lemmas.symmetry import L, X, copies, d, eps, f, k, layer, m, n
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.counting import sum_by_fibres
from attnproof.verify.library.softmax import softmax_as_a_ratio
from attnproof.verify.library.sums import sum_equal
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_step

PLACE = 52
CLAIMS = ["limits.symmetry"]
g, s, Y = vector("g", n), vector("s", n), matrix("Y", m, d)


def copied(v: Vec[E]) -> Vec[E]:
    return f.map(v.__getitem__)


@proves(Claim("a sum over copies", [n, m, k, f, g], hypotheses=copies, conclusion=total(copied(g)) == k * total(g)))
def over_copies(p: Proof) -> Theorem:
    (counts,) = p.set_aside(copies[1])
    rows = sum_equal(
        p, Vec(n, lambda j: g[j] * count(f == j)), k * g, lambda q, j: q.algebra(q.goal, q.apply(counts, j))
    )
    return p.show(p.goal, p.lemma(sum_by_fibres, m, n, f, g), rows)


@proves(
    Claim(
        "softmax over copies",
        [n, m, k, f, s, g],
        hypotheses=copies,
        conclusion=softmax(copied(s)) @ copied(g) == softmax(s) @ g,
    )
)
def softmax_over_copies(p: Proof) -> Theorem:
    given, masses = p.set_aside(*copies), s.map(exp)
    sums = [p.lemma(over_copies, n, m, k, f, v, using=given) for v in (masses, masses.zip(g, lambda x, y: x * y))]
    ratios = [p.lemma(softmax_as_a_ratio, x.length, x, v, x.map(exp), 1) for x, v in ((s, g), (copied(s), copied(g)))]
    return p.algebra(p.goal, *sums, *ratios, p.show(k >= 1))


t, i, c = integer("t"), integer("i"), integer("coordinate")
X2, Y2 = matrix("X'", n, d), matrix("Y'", m, d)
attending, feeding = layer(t).sublayers
head, norm = attending.parts[0], LayerNorm(eps)
VARIABLES: list[Variable] = [*stated.WEIGHTS, t, n, m, k, f]


def alike(long: Matrix[Real], short: Matrix[Real]) -> Prop:
    return equal(long, copied(short))


@proves(
    Claim(
        "a head treats copies alike",
        [*VARIABLES, X, Y],
        hypotheses=[*copies, alike(Y, X)],
        conclusion=alike(head(Y), head(X)),
    )
)
def of_a_head(p: Proof) -> Theorem:
    given = p.set_aside(copies[1])
    p.fix(i, c)
    query = stated.Q[t] @ X[f[i]]
    scores, values = X.map(lambda x: (stated.K[t] @ x) @ query), X.map(lambda x: stated.W_O[t][c] @ (stated.V[t] @ x))
    same = p.lemma(softmax_over_copies, n, m, k, f, scores, values, using=given)
    left = p.show(head(Y)[i][c] == softmax(copied(scores)) @ copied(values))
    right = p.show(head(X)[f[i]][c] == softmax(scores) @ values)
    return p.algebra(p.goal, same, left, right)


_FEEDING = Claim(
    "a feed-forward layer acts on each row",
    [*VARIABLES, X, Y],
    hypotheses=[alike(Y, X)],
    conclusion=alike(feeding.parts[0](Y), feeding.parts[0](X)),
)
_NORMING = Claim(
    "adding and norming act on each row",
    [d, eps, n, m, f, X, Y, X2, Y2],
    hypotheses=[alike(Y, X), alike(Y2, X2)],
    conclusion=alike(norm(Y + Y2), norm(X + X2)),
)


def _entrywise(p: Proof, goal: Prop, known: Theorem, *equations: Theorem) -> Theorem:
    """The goal from a theorem that differs from it by one unfolding."""

    def entry(q: Proof) -> Theorem:
        q.fix(i, c)
        return q.algebra(q.goal, q.apply(known, i, c), *equations)

    return p.nested(goal, entry)


@proves(
    Claim(
        "a layer treats copies alike",
        [*VARIABLES, X, Y],
        hypotheses=[*copies, alike(Y, X)],
        conclusion=alike(layer(t)(Y), layer(t)(X)),
    )
)
def of_a_layer(p: Proof) -> Theorem:
    long: Matrix[Real] = Y
    short: Matrix[Real] = X
    known = p.show(alike(Y, X))
    for sublayer, lemma in ((attending, of_a_head), (feeding, _FEEDING)):
        (part,) = sublayer.parts
        added = p.lemma(lemma, *VARIABLES, short, long, using=[known])
        normed = p.lemma(_NORMING, d, eps, n, m, f, short, long, part(short), part(long), using=[known, added])
        long, short = sublayer(long), sublayer(short)
        known = _entrywise(p, alike(long, short), normed)
    return known


@proves(stated.SYMMETRY)
def symmetry(p: Proof) -> Theorem:
    def after(depth: Index) -> list[Matrix[Real]]:
        return [Stack(depth, layer)(rows) for rows in (copied(X), X)]

    def further(q: Proof, depth: Int) -> list[Theorem]:
        long, short = after(depth)
        known = q.lemma(of_a_layer, *stated.WEIGHTS, depth, n, m, k, f, short, long)
        steps = [last_step(q, rows[row][c], depth) for rows, row in zip(after(depth + 1), (i, f[i]), strict=True)]
        return [_entrywise(q, alike(*after(depth + 1)), known, *steps)]

    return p.induct(
        L,
        lambda depth: alike(*after(depth)),
        further,
        why="In each layer, every sum over the copies is k times that over the tokens, and k cancels",
    )


def arguments() -> Iterator[Argument]:
    yield symmetry
