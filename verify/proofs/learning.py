"""Gradient descent by induction on the layers, and the clip by its two nearest anchors."""

from collections.abc import Iterator

from attnproof.impl.constructions.learning import clip_context, descent_layers
from attnproof.spec import (
    TERMS,
    Claim,
    Int,
    Real,
    Vec,
    all_of,
    dimension,
    equal,
    every,
    exp,
    floor,
    implies,
    integer,
    matrix,
    query,
    reals,
    softmax,
    t_softmax,
    total,
    vector,
    where,
)
from attnproof.spec.language.indices import Index
from attnproof.spec.language.terms import below
from attnproof.spec.language.vectors import Matrix
from attnproof.spec.lemmas import learning as stated
from attnproof.spec.lemmas.learning import (
    W0,
    L,
    N,
    P,
    X,
    Y,
    a,
    b,
    beta,
    d,
    d_out,
    descended,
    eta,
    gradient,
    prompt,
    x,
    z,
)
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.exponential import exp_order
from attnproof.verify.library.softmax import softmax_weights
from attnproof.verify.library.sums import sum_at_most
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import law, sides
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_step

PLACE = 56
CLAIMS = ["incontext.descent", "incontext.ramp"]


E, E_next = matrix("E", N + 1, d + d_out), matrix("E'", N + 1, d + d_out)
U, V = matrix("U", N + 1, d), matrix("V", N + 1, d_out)
W, W_next = matrix("W", d_out, d), matrix("W'", d_out, d)
i, column = integer("i"), integer("column")


def moved(xs: Matrix[Real], ys: Matrix[Real], weights: Matrix[Real]) -> Matrix[Real]:
    """The rows (x, y − (W − W₀)x)."""
    return xs.zip(ys, lambda u, v: u.concat(v - (weights - W0) @ u))


def _descent() -> Argument:
    layers = descent_layers(W0, eta, N, L)
    layer, xs, ys = layers.layer(0), X.append(x), Y.append(-(W0 @ x))

    @proves(
        Claim(
            "a layer is a step of descent",
            [N, d, d_out, W0, eta, U, V, E, W, E_next, W_next],
            hypotheses=[
                equal(E, moved(U, V, W)),
                equal(W_next, W - eta * gradient(W, U[:N], V[:N])),
                equal(E_next, layer(E)),
            ],
            conclusion=equal(E_next, moved(U, V, W_next)),
        )
    )
    def one_step(p: Proof) -> Theorem:
        (meaning,) = p.set_aside(p.hypotheses[-1])
        p.fix(i, column)
        entry = p.nested(layer(E)[i][column] == moved(U, V, W_next)[i][column], lambda q: q.cases(column < d))
        return p.algebra(p.goal, entry, p.apply(meaning, i, column))

    def rows(k: Index) -> Matrix[Real]:
        return descent_layers(W0, eta, N, k)(prompt)

    same_gradient = Claim(
        "the query is no example",
        [N, d, d_out, X, Y, W0, x, W],
        conclusion=equal(gradient(W, xs[:N], ys[:N]), gradient(W)),
    )

    def further(p: Proof, k: Int) -> list[Theorem]:
        before = descended(k)

        def next_rows(q: Proof) -> Theorem:
            q.fix(i, column)
            return last_step(q, rows(k + 1)[i][column], k)

        def next_weights(q: Proof) -> Theorem:
            q.fix(i, column)
            same = q.lemma(same_gradient, N, d, d_out, X, Y, W0, x, before, i, column)
            return q.algebra(q.goal, last_step(q, descended(k + 1)[i][column], k), same)

        steps = [
            p.nested(equal(rows(k + 1), layer(rows(k))), next_rows),
            p.nested(equal(descended(k + 1), before - eta * gradient(before, xs[:N], ys[:N])), next_weights),
        ]
        states = rows(k), before, rows(k + 1), descended(k + 1)
        return [p.lemma(one_step, N, d, d_out, W0, eta, xs, ys, *states, using=steps)]

    @proves(stated.descent(layers))
    def script(p: Proof) -> None:
        last_row, is_the_gradient = sides(p.goal)
        p.show(is_the_gradient, why="The gradient of the loss is Σ(Wxⱼ − yⱼ)xⱼᵀ/N")
        why = "After k layers, each yⱼ has moved by −(Wₖ − W₀)xⱼ"
        all_rows = p.induct(L, lambda k: equal(rows(k), moved(xs, ys, descended(k))), further, why=why)
        p.each(last_row, lambda q, c: [q.apply(all_rows, N, c)])

    return script


n, k = dimension("n"), integer("k")
w, e = vector("w", n), vector("e", n)
r, slack = reals("r B")


@proves(
    Claim(
        "two neighbours decide a mean",
        [n, w, e, k, r, slack],
        hypotheses=[
            all_of(k >= 0, k + 1 < n, total(w) == 1),
            w[k] * (e[k] - r) + w[k + 1] * (e[k + 1] - r) <= 0,
            every(n, lambda j: implies((j < k) | (j > k + 1), w[j] * (e[j] - r) <= slack)),
        ],
        conclusion=w @ e <= r + (n - 2) * slack,
    )
)
def neighbours(p: Proof) -> Theorem:
    terms = w.zip(e, lambda weight, error: weight * (error - r) - slack)
    kept = Vec(n, lambda j: where(j == k, terms[k], 0) + where(j == k + 1, terms[k + 1], 0))
    added = sum_at_most(p, terms, kept)
    return p.algebra(p.goal, added, p.show(all_of(*p.hypotheses[-3:-1])))


h, c, side = reals("h c σ")


def _anchors(step: Real) -> Vec[Real]:
    return Vec(P + 1, lambda j: a + j * step)


def _scores(anchors: Vec[Real]) -> Vec[Real]:
    return anchors.map(lambda anchor: beta * (2 * z * anchor - anchor * anchor))


anchors = _anchors(h)
scores = _scores(anchors)
weights = softmax(scores)


@proves(
    Claim(
        "attention to anchors errs little on either side",
        [P, a, h, beta, z, c, k, side],
        hypotheses=[
            all_of(h > 0, beta > 0, below(k, P), (side == 1) | (side == -1), anchors[k] <= c, c <= anchors[k + 1]),
            implies(c > a, z >= c) & implies(c < a + P * h, z <= c),
        ],
        conclusion=side * (weights @ anchors - c) <= h / 2 + (P - 1) * (P * h * exp(-beta * h**2)),
    )
)
def one_side(p: Proof) -> Theorem:
    given = p.show(all_of(*p.hypotheses))
    p.set_aside(*p.hypotheses[-2:])
    small, errors, Z = exp(-beta * h**2), anchors.map(lambda anchor: side * (anchor - c)), total(scores.map(exp))
    known, positive = p.lemma(softmax_weights, P + 1, scores), p.show((Z > 0) & (small > 0))
    pair = p.show(all_of(*((weights[j] > 0) & (weights[j] <= 1) for j in (k, k + 1))), known)
    lean = p.algebra(
        implies(c < anchors[k] + h / 2, scores[k + 1] <= scores[k])
        & implies(c > anchors[k] + h / 2, scores[k] <= scores[k + 1]),
        given,
    )
    order = p.algebra(
        implies(c < anchors[k] + h / 2, weights[k + 1] <= weights[k])
        & implies(c > anchors[k] + h / 2, weights[k] <= weights[k + 1]),
        lean,
        positive,
        p.use(exp_order, scores[k], scores[k + 1]),
    )
    near = p.algebra(
        weights[k] * (errors[k] - h / 2) + weights[k + 1] * (errors[k + 1] - h / 2) <= 0, order, pair, given
    )

    def far(q: Proof, j: Int) -> list[Theorem]:
        inside, light = q.show(below(j, P + 1)), []
        for beyond, best in ((j < k, k), (j > k + 1, k + 1)):
            ceiling = scores[best] + -beta * h**2
            lower = q.algebra(implies(beyond, scores[j] <= ceiling), given, inside)
            laws = p.use(exp_order, scores[j], ceiling), law("exp of a sum", scores[best], -beta * h**2)
            light.append(q.algebra(implies(beyond, weights[j] <= small), lower, *laws, pair, positive))
        bounded = q.algebra(errors[j] - h / 2 <= P * h, given, inside)
        return [
            q.algebra(
                implies((j < k) | (j > k + 1), weights[j] * (errors[j] - h / 2) <= P * h * small),
                *light,
                bounded,
                q.show((weights[j] > 0) & (P * h > 0), known),
            )
        ]

    others = p.each(
        every(P + 1, lambda j: implies((j < k) | (j > k + 1), weights[j] * (errors[j] - h / 2) <= P * h * small)), far
    )
    mean = p.lemma(neighbours, P + 1, weights, errors, k, h / 2, P * h * small, using=[known, near, others])
    return p.algebra(p.goal, mean, known, p.show(weights @ errors == side * (weights @ anchors - c * total(weights))))


def _ramp() -> Argument:
    context = clip_context(TERMS, a, b, P, beta)

    @proves(stated.ramp(context))
    def script(p: Proof) -> Theorem:
        step, clipped = stated.h, stated.clipped
        whole = floor((clipped - a) / step)
        piece, anchors = where(whole < P, whole, P - 1), _anchors(step)
        errors = [p.lemma(one_side, P, a, step, beta, z, clipped, piece, sign) for sign in (1, -1)]
        completion = t_softmax(TERMS, context, query(TERMS, Vec.of([z])))[0]
        same = p.show(
            completion == softmax(_scores(anchors)) @ anchors,
            why="The two nearest anchors average to within h/2, and the rest score βh² less",
        )
        return p.algebra(p.goal, same, *errors, p.show(all_of(P >= 1, a < b)), law("exp positive", -beta * step**2))

    return script


def arguments() -> Iterator[Argument]:
    yield from (_descent(), _ramp())
