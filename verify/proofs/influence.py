"""Two runs stay within a bound r, and differ by a share e of it. Each layer multiplies r and n·e by a constant."""

from collections.abc import Callable, Iterator
from functools import partial

from attnproof.spec import (
    Affine,
    Attention,
    Claim,
    FeedForward,
    Int,
    Layer,
    Prop,
    Real,
    Stack,
    Vec,
    all_of,
    dimension,
    every,
    exp,
    integer,
    matrix,
    norm1,
    reals,
    softmax,
    total,
    vector,
    where,
)
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.terms import below
from attnproof.spec.language.vectors import Matrix
from attnproof.spec.lemmas import influence as stated
from attnproof.spec.lemmas.influence import (
    L,
    M,
    R,
    X,
    Y,
    d,
    h,
    has_entries_within,
    has_small_rows,
    is_lipschitz,
    k,
    n,
    sigma,
    width,
)
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.powers import power_rising
from attnproof.verify.library.weights import mean_within_a_bound
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import entry, law, upto
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_step

PLACE = 49
CLAIMS = ["limits.sensitivity.depth"]
m, i, a = dimension("m"), integer("i"), integer("a")
r, e, f, S = reals("r e f S")
w, u, v, u2, v2 = (vector(name, m) for name in ("a", "u", "v", "u'", "v'"))


def near(s: Real, t: Real, bound: Real, share: Real) -> Prop:
    return all_of(abs(s) <= bound, abs(t) <= bound, abs(s - t) <= bound * share)


def all_near(s: Vec[Real], t: Vec[Real], bound: Real, share: Real | Callable[[Int], Real]) -> Prop:
    return every(s.length, lambda j: near(s[j], t[j], bound, share(j) if callable(share) else share))


def own(position: Int, share: Real = e) -> Real:
    """The token that was changed may differ by all that its bound allows."""
    return where(position == k, 2, share)


def rows_near(s: Matrix[Real], t: Matrix[Real], bound: Real, share: Real) -> Prop:
    return every(n, lambda j: all_near(s[j], t[j], bound, own(j, share)))


_WEIGHTED = Claim(
    "a row of weights",
    [m, w, u, v, M, r, e],
    hypotheses=[all_of(r >= 0, e >= 0, norm1(w) <= M), all_near(u, v, r, e)],
    conclusion=near(w @ u, w @ v, M * r, e),
)


@proves(_WEIGHTED)
def weighted(p: Proof) -> Theorem:
    size = total(w.map(abs))
    signs = p.show(all_of(r >= 0, e >= 0, size <= M))
    entries, _ = p.set_aside(p.hypotheses[-1], norm1(w) <= M)

    def so_far(j: Int) -> Prop:
        return near(upto(w @ u, j), upto(w @ v, j), upto(size, j) * r, e)

    def one_more(q: Proof, j: Int) -> Theorem:
        term = q.algebra(near(w[j] * u[j], w[j] * v[j], abs(w[j]) * r, e), q.apply(entries, j))
        *sums, sizes = (q.show(upto(t, j + 1) == upto(t, j) + entry(t.bare, j)) for t in (w @ u, w @ v, size))
        bound, grown = upto(size, j + 1) * r, upto(size, j) * r
        scaled = q.algebra((bound == grown + abs(w[j]) * r) & (bound * e == grown * e + abs(w[j]) * r * e), sizes)
        return q.algebra(so_far(j + 1), so_far(j), term, sums, scaled)

    added = p.induct(m, so_far, one_more)
    return p.algebra(p.goal, added, signs)


_SCORE = Claim(
    "a score",
    [m, u, v, u2, v2, r, e, f],
    hypotheses=[all_near(u, v, r, e), all_near(u2, v2, r, f)],
    conclusion=near(u @ u2, v @ v2, m * r * r, e + f),
)


@proves(_SCORE)
def score(p: Proof) -> Theorem:
    given = p.set_aside(*p.hypotheses[-2:])

    def one_more(q: Proof, j: Int) -> list[Theorem]:
        known = [q.apply(entries, j) for entries in given]
        factors = [(u[j], u2[j], r), (v[j], v2[j], r), (u[j] - v[j], u2[j], r * e), (u2[j] - v2[j], v[j], r * f)]
        products = [q.algebra(abs(x * y) <= bound * r, *known) for x, y, bound in factors]
        split = q.algebra(u[j] * u2[j] - v[j] * v2[j] == (u[j] - v[j]) * u2[j] + (u2[j] - v2[j]) * v[j])
        shares = q.algebra(r * r * (e + f) == r * e * r + r * f * r)
        return [q.algebra(near(u[j] * u2[j], v[j] * v2[j], r * r, e + f), *products, split, shares)]

    return p.induct(m, lambda j: near(upto(u @ u2, j), upto(v @ v2, j), j * r * r, e + f), one_more)


s1, s2, x1, x2 = (vector(name, n) for name in ("s", "s'", "x", "x'"))
widened = exp(2 * S) * (e + 2 / n)
_MEAN = Claim(
    "a mean of values",
    [n, k, i, s1, s2, x1, x2, S, r, e],
    hypotheses=[
        all_of(below(k, n), S >= 0, r >= 0, e >= 0),
        all_near(s1, s2, S, lambda j: own(j) + own(i)),
        all_near(x1, x2, r, own),
    ],
    conclusion=near(softmax(s1) @ x1, softmax(s2) @ x2, r, own(i, widened)),
)


@proves(_MEAN)
def mean(p: Proof) -> Theorem:
    scores, values = p.set_aside(*p.hypotheses[-2:])
    hulls = [p.lemma(mean_within_a_bound, n, s, x, r, using=[values]) for s, x in ((s1, x1), (s2, x2))]
    p.may_suppose(i != k, lambda q: q.algebra(q.goal, q.show(i == k), *hulls))
    sizes = (-S, 2 * S, -r, 2 * r, 2 * S * e, r * e)
    moved = p.lemma("limits.sensitivity", n, s1, s2, x1, x2, k, *sizes, using=[scores, values])
    return p.show(p.goal, p.show(i != k), moved, *hulls, law("exp above its tangent", 2 * S))


Q, K, V, W_O = matrix("Q", h, d), matrix("K", h, d), matrix("V", h, d), matrix("O", d, h)
head, signs = Attention(Q, K, V, W_O), all_of(below(k, n), M >= 1, r >= 1, e >= 0)
_HEAD = Claim(
    "a head",
    [d, h, Q, K, V, W_O, M, n, k, X, Y, r, e, S],
    hypotheses=[signs, h * (M * r) * (M * r) <= S, rows_near(X, Y, r, e), *map(has_small_rows, (Q, K, V, W_O))],
    conclusion=rows_near(Layer(head)(X), Layer(head)(Y), 2 * M**2 * r, widened),
)


def _scores(rows: Matrix[Real]) -> Vec[Real]:
    return rows.map(lambda x: (K @ x) @ (Q @ rows[i]))


def _values(rows: Matrix[Real], c: Index) -> Vec[Real]:
    return rows.map(lambda x: V[c] @ x)


def _means(rows: Matrix[Real]) -> Vec[Real]:
    return Vec(h, lambda c: softmax(_scores(rows)) @ _values(rows, c))


@proves(_HEAD)
def of_a_head(p: Proof) -> Theorem:
    room, inputs, *theorems = p.set_aside(*p.hypotheses[-6:])
    small: dict[Matrix[Real], Theorem] = dict(zip((Q, K, V, W_O), theorems, strict=True))
    p.fix(i, a)
    known = p.show(all_of(n >= 1, M >= 1, r >= 1, e >= 0, S >= 0, M * r >= 0), room)
    wider = p.algebra(widened >= e, known, law("exp above its tangent", 2 * S))

    def projected(q: Proof, A: Matrix[Real], c: Int, j: Int) -> list[Theorem]:
        return [q.lemma(weighted, d, A[c], X[j], Y[j], M, r, own(j), using=[small[A], q.apply(inputs, j)])]

    def scored(q: Proof, j: Int) -> list[Theorem]:
        keys, queries = (K @ X[j], K @ Y[j]), (Q @ X[i], Q @ Y[i])
        given = [
            q.each(all_near(*keys, M * r, own(j)), lambda z, c: projected(z, K, c, j)),
            q.each(all_near(*queries, M * r, own(i)), lambda z, c: projected(z, Q, c, i)),
        ]
        return [q.algebra(q.goal, q.lemma(score, h, *keys, *queries, M * r, own(j), own(i), using=given), known, room)]

    def mixed(q: Proof, c: Int) -> list[Theorem]:
        values = _values(X, c), _values(Y, c)
        each = q.each(all_near(*values, M * r, own), lambda z, j: projected(z, V, c, j))
        return [q.lemma(mean, n, k, i, _scores(X), _scores(Y), *values, S, M * r, e, using=[close, each, known])]

    close = p.each(all_near(_scores(X), _scores(Y), S, lambda j: own(j) + own(i)), scored)
    means, share = (_means(X), _means(Y)), own(i, widened)
    given = [p.each(all_near(*means, M * r, share), mixed), small[W_O], known, wider]
    summed = p.lemma(weighted, h, W_O[a], *means, M, M * r, share, using=given)
    added = p.algebra(near(head(X)[i][a], head(Y)[i][a], M * (M * r), share), summed)
    return p.algebra(p.goal, added, p.apply(inputs, i, a), known, wider)


W, b, U, c = matrix("W", width, d), vector("b", width), matrix("U", d, width), vector("c", d)
feeding = FeedForward(Affine(W, b), Affine(U, c), sigma)
_FEEDING = Claim(
    "a feed-forward layer",
    [d, width, W, b, U, c, sigma, M, n, k, X, Y, r, e],
    hypotheses=[
        signs,
        *(is_lipschitz, rows_near(X, Y, r, e)),
        *(has_small_rows(W), has_entries_within(M, b), has_small_rows(U), has_entries_within(M, c)),
    ],
    conclusion=rows_near(Layer((), feeding)(X), Layer((), feeding)(Y), 9 * M**3 * r, e),
)


@proves(_FEEDING)
def of_feeding(p: Proof) -> Theorem:
    origin, slope, inputs, small_W, small_b, small_U, small_c = p.set_aside(*p.hypotheses[-7:])
    p.fix(i, a)
    known, row = p.show(all_of(M >= 1, r >= 1, e >= 0)), p.apply(inputs, i)
    before = [W @ Z[i] + b for Z in (X, Y)]

    def unit(q: Proof, j: Int) -> list[Theorem]:
        x, y = (v[j] for v in before)
        summed = q.lemma(weighted, d, W[j], X[i], Y[i], M, r, own(i), using=[small_W, row])
        biased = q.algebra(near(x, y, 2 * M * r, own(i)), summed, q.apply(small_b, j), known)
        slopes = [q.apply(slope, s, t) for s, t in ((x, 0), (y, 0), (x, y))]
        return [q.algebra(q.goal, biased, origin, *slopes, known)]

    hidden = before[0].map(sigma), before[1].map(sigma)
    units = p.each(all_near(*hidden, 4 * M**2 * r, own(i)), unit)
    summed = p.lemma(weighted, width, U[a], *hidden, M, 4 * M**2 * r, own(i), using=[units, small_U])
    added = p.algebra(
        near(feeding(X)[i][a], feeding(Y)[i][a], 8 * M**3 * r, own(i)), summed, p.apply(small_c, a), known
    )
    return p.algebra(p.goal, added, p.apply(row, a), known)


y, z, g, E = reals("y z g E")
_ROUNDED = Claim(
    "the constants of a layer",
    [n, i, k, y, z, M, r, g, E],
    hypotheses=[
        all_of(M >= 1, r >= 1, g >= 1, E > 0),
        near(y, z, 9 * M**3 * (2 * M**2 * r), own(i, E * (g / n + 2 / n))),
    ],
    conclusion=near(y, z, r * (18 * M**5), own(i, g * (3 * E) / n)),
)
growth, span = stated.growth, h * (M * stated.B) ** 2
spread = 3 * exp(2 * span)


def _after(t: Index) -> list[Matrix[Real]]:
    return [Stack(t, stated.layer)(rows) for rows in (X, Y)]


def _invariant(t: Int) -> Prop:
    first, second = _after(t)
    return rows_near(first, second, growth**t * R, spread**t / n)


def _one_more_layer(weights: list[Theorem], activation: list[Theorem], p: Proof, t: Int) -> Theorem:
    known = [*p.set_aside(_invariant(t)), *(p.apply(theorem, t) for theorem in weights), *activation]
    r, e, layer = growth**t * R, spread**t / n, stated.layer(t)
    signs = p.show(all_of(t >= 0, n >= 1, h >= 1, M >= 1, R >= 1))
    bases = p.algebra((growth >= 1) & (spread >= 1), signs, law("exp above its tangent", 2 * span))
    rising = [p.lemma(power_rising, x, t, L - 1, using=[bases]) for x in (growth, spread)]
    sizes = p.algebra(all_of(r >= 1, spread**t >= 1, e >= 0, h * (M * r) * (M * r) <= span), *rising, signs)
    maps = [A[t] for A in (stated.Q, stated.K, stated.V, stated.W_O)]
    attended = p.lemma(of_a_head, d, h, *maps, M, n, k, *_after(t), r, e, span, using=[sizes, *known])
    between = [*map(layer.sublayers[0], _after(t)), 2 * M**2 * r, exp(2 * span) * (e + 2 / n)]
    units = stated.W[t], stated.b[t], stated.U[t], stated.c[t], sigma
    fed = p.lemma(of_feeding, d, width, *units, M, n, k, *between, using=[attended, sizes, *known[1:]])
    p.fix(i, a)
    ends, given = [layer(rows)[i][a] for rows in _after(t)], [p.apply(fed, i, a), sizes]
    rounded = p.lemma(_ROUNDED, n, i, k, *ends, M, r, spread**t, exp(2 * span), using=given)
    steps = [last_step(p, rows[i][a], t) for rows in _after(t + 1)]
    return p.algebra(p.goal, rounded, *steps, *(law("power step", x, t) for x in (growth, spread)), signs)


@proves(stated.DEPTH, example={"σ": lambda t: t})
def depth(p: Proof) -> Theorem:
    *weights, origin, slope, bounded, same = p.set_aside(*p.hypotheses[-12:])
    held = p.induct(
        L,
        _invariant,
        partial(_one_more_layer, weights, [origin, slope]),
        using=[p.show(_invariant(as_int(0)), bounded, same)],
        why="Each layer multiplies the size of the entries, and n times their change, by a constant",
    )
    p.fix(i, a)
    return p.algebra(p.goal, p.apply(held, i, a), p.show((i != k) & (n >= 1)))


def arguments() -> Iterator[Argument]:
    yield depth
