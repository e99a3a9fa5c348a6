"""Layer norm: find the mean and the variance, and the rest is algebra."""

from collections.abc import Iterator
from functools import partial

from attnproof.impl.constructions.layernorm import layer_norm_hash
from attnproof.spec import (
    TERMS,
    Claim,
    Vec,
    all_of,
    dot,
    iff,
    implies,
    layer_norm,
    number,
    real,
    reals,
    sqrt,
    total,
    vector,
)
from attnproof.spec.lemmas import layernorm as stated
from attnproof.spec.lemmas.layernorm import a, b, c, centred, d, eps, i, j, n, variance, x, y, z
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import sum_equal, sum_of_nonnegatives
from attnproof.verify.prover.arguments import Argument, in_parts, proves
from attnproof.verify.prover.derived import sides
from attnproof.verify.prover.scripts import Proof

PLACE = 40
CLAIMS = [
    "layernorm.moments",
    "layernorm.scale",
    "layernorm.sign",
    "layernorm.hash",
    "layernorm.gap",
    "layernorm.lipschitz",
    "layernorm.jump",
]
u, w = vector("u", d), vector("w", d)
r, s = reals("r s")


@proves(
    Claim(
        "dividing by the deviation is Lipschitz",
        [d, u, w, r, s, eps],
        hypotheses=[all_of(eps > 0, r > 0, s > 0), r * r == u @ u / d + eps, s * s == w @ w / d + eps],
        conclusion=eps * ((u / r - w / s) @ (u / r - w / s)) <= (u - w) @ (u - w),
    )
)
def dividing(p: Proof) -> Theorem:
    given = p.set_aside(*p.hypotheses[-2:])
    after, before = (u / r - w / s) @ (u / r - w / s), (u - w) @ (u - w)
    loss = p.show(r * s * after - before == -d * (r - s) ** 2 * (1 + eps / (r * s)), *given)
    shorter = p.show(r * s * after <= before, loss)
    return p.show(p.goal, shorter, p.show(r * s >= eps, *given))


@proves(stated.LIPSCHITZ)
def lipschitz(p: Proof) -> Theorem:
    u, w, gap = centred(x), centred(y), layer_norm(x, eps) - layer_norm(y, eps)
    r, s = (sqrt(variance(v) + eps) for v in (x, y))
    divided = p.lemma(dividing, d, u, w, r, s, eps, why="Dividing by √(σ² + ε) stretches by at most 1/√ε")
    same = sum_equal(p, gap.map(lambda e: e * e), (u / r - w / s).map(lambda e: e * e))
    centring = p.show(
        (u - w) @ (u - w) == (x - y) @ (x - y) - (total(x) - total(y)) ** 2 / d, why="Centring stretches nothing"
    )
    squared = p.show(eps * (gap @ gap) <= (x - y) @ (x - y), divided, same, centring)
    return p.show(p.goal, squared, p.lemma(sum_of_nonnegatives, d, gap.map(lambda e: e * e)))


@proves(stated.SIGN, {"d": 1, "z": [1], "ε": 0, "c": 1})
def signs(p: Proof) -> Theorem:
    v, given = c * z.concat(-z), p.show(all_of(d >= 1, c**2 + eps > 0))
    mean = p.show(total(v) == 0, why="The mean is 0")
    squares = sum_equal(p, centred(v).map(lambda e: e * e), Vec.repeat(d + d, c**2), lambda *_: [mean, given])
    spread = p.algebra(
        variance(v) == c**2, squares, p.show(total(Vec.repeat(d + d, c**2)) == 2 * d * c**2), why="The variance is c²"
    )
    return p.each(p.goal, lambda q, _: [q.algebra(q.goal, mean, spread, given)])


t, one = real("t"), number(1)
sine_squared = (a - b) ** 2 / ((a**2 + 1) * (b**2 + 1))


@proves(
    Claim(
        "the inner product of two hashes",
        [a, b, r, s, t],
        hypotheses=[
            all_of(r > 0, s > 0, r * r == 2 * a * a + 2, s * s == 2 * b * b + 2),
            t == dot(Vec.of([a, one, -a, -one]) / r, Vec.of([b, one, -b, -one]) / s),
        ],
        conclusion=(1 - t**2 == sine_squared) & iff(t == 1, a == b),
    )
)
def inner_product(p: Proof) -> Theorem:
    roots, meaning = p.show(all_of(*p.hypotheses[:4])), p.show(p.hypotheses[4])
    product = p.algebra(t * r * s == 2 * a * b + 2, meaning, p.show((r > 0) & (s > 0)))
    squared = p.algebra(t * t * (r * r) * (s * s) == (2 * a * b + 2) ** 2, product)
    sine = p.algebra(
        1 - t**2 == sine_squared, p.algebra(t * t * (a**2 + 1) * (b**2 + 1) == (a * b + 1) ** 2, squared, roots)
    )
    return p.algebra(p.goal, sine, p.algebra(implies(a == b, t > 0), product, p.show((r > 0) & (s > 0))))


@proves(
    Claim(
        "distant numbers have distant hashes",
        [a, b, r, t],
        hypotheses=[all_of(r >= 2, abs(a - b) >= 1, abs(a) <= r - 1), 1 - t**2 == sine_squared],
        conclusion=t <= 1 - 1 / (2 * r**4),
    )
)
def distant(p: Proof) -> Theorem:
    given = p.show(all_of(*p.hypotheses[:3]))
    d2 = (a - b) ** 2
    near = p.algebra((a**2 + 1) * (r**2 + 1) <= r**4, p.algebra(a**2 <= (r - 1) ** 2, given), given)
    other = p.algebra(
        b**2 + 1 <= (r**2 + 1) * d2, p.algebra(abs(b) <= r * abs(a - b), given), p.algebra(d2 >= 1, given)
    )
    scaled = [
        p.algebra((a**2 + 1) * (b**2 + 1) <= (a**2 + 1) * (r**2 + 1) * d2, other),
        p.algebra((a**2 + 1) * (r**2 + 1) * d2 <= r**4 * d2, near),
    ]
    product = p.algebra((a**2 + 1) * (b**2 + 1) <= r**4 * d2, *scaled, why="(a² + 1)(b² + 1) ≤ n⁴(a − b)²")
    far = p.algebra(sine_squared >= 1 / r**4, product, p.show(r > 0))
    squared = p.algebra(t**2 <= 1 - 1 / r**4, far, p.show(p.hypotheses[3]))
    return p.algebra(p.goal, squared, p.show(r >= 2), why="√(1 − y) ≤ 1 − y/2")


def _hashes() -> Iterator[Argument]:
    phi = partial(layer_norm_hash, TERMS)

    @proves(stated.hash_(phi))
    def hashed(p: Proof) -> None:
        p.show(sides(p.goal)[0], why="The mean is 0, and the variance is c²(a² + 1)/2")
        p.lemma(
            inner_product, a, b, sqrt(2 * a * a + 2), sqrt(2 * b * b + 2), phi(a) @ phi(b), why="Lagrange's identity"
        )

    @proves(stated.gap(phi))
    def gap(p: Proof) -> Theorem:
        return p.lemma(distant, i, j, n, phi(i) @ phi(j), using=[p.lemma("layernorm.hash", i, j, 1)])

    yield from (hashed, gap)


def arguments() -> Iterator[Argument]:
    yield in_parts(stated.MOMENTS, "The centred entries add up to 0", "Their squares add up to d·σ²")
    yield in_parts(stated.SCALE, "The mean becomes cμ + b, and the variance c²σ²")
    yield from (signs, *_hashes(), lipschitz)
    yield in_parts(stated.JUMP, "The mean is 0, and the deviation is |t|")
