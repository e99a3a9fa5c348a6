"""The network for Lemma D.3, stage by stage: it measures exactly, then divides and blends by combs."""

from collections.abc import Iterator

from attnproof.impl.constructions import division as built
from attnproof.impl.constructions import normalize, threshold
from attnproof.spec import (
    TERMS,
    Claim,
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    distance,
    equal,
    every,
    integer,
    maximum,
    minimum,
    number,
    real,
    reals,
    relu,
    relu_network,
    total,
    vector,
)
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas.division import ell, m, n, normalize_relu, rho, tau, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import sum_linear, sum_of_equal_entries, sum_split
from attnproof.verify.proofs.comb_sums import comb, comb_that_counts, comb_that_squares, comb_without_a_step
from attnproof.verify.proofs.combs import combs_at, through
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import rewritten, sides
from attnproof.verify.prover.scripts import Proof

PLACE = 11
CLAIMS = ["normalize.relu"]
j = integer("j")
s, r, t, first, second, a, b = reals("s r t u v a b")


size, ramp = maximum(total(x.map(abs)), rho), threshold.ramp(TERMS, x.last, number(1), tau)
measured, divided, blended = vector("h", 2 * ell + 2), vector("h'", 2 * ell + 1), vector("h''", 3 * ell + 3)


def _holds(h: Vec[Real], size: Real, ramp: Real) -> Prop:
    return all_of(equal(built.differences(TERMS, ell, h), x), h[2 * ell] == size - rho, h[2 * ell + 1] == ramp)


splitting, adding = built.measuring_layers(TERMS, ell, rho, tau)
hinges = vector("g", 2 * ell + 2)


def _are_hinges(h: Vec[Real]) -> Prop:
    halves = every(ell, lambda j: (h[j] == relu(x[j])) & (h[ell + j] == relu(-x[j])))
    return all_of(halves, h[2 * ell] == relu(x.last - 1), h[2 * ell + 1] == relu(x.last - tau))


def _are_sums(h: Vec[Real], g: Vec[Real]) -> Prop:
    kept = every(2 * ell, lambda j: h[j] == relu(g[j]))
    return all_of(
        kept,
        h[2 * ell] == relu(total(g[: 2 * ell]) - rho),
        h[2 * ell + 1] == relu((g[2 * ell] - g[2 * ell + 1]) / (tau - 1)),
    )


splits = Claim("the first layer", [ell, tau, x], conclusion=_are_hinges(through([splitting], x)))
adds = Claim(
    "the second layer",
    [ell, tau, rho, hinges],
    hypotheses=[tau > 1],
    conclusion=_are_sums(through([adding], hinges), hinges),
)


@proves(
    Claim(
        "two layers measure",
        [ell, tau, rho, x, hinges, measured],
        hypotheses=[tau > 1, _are_hinges(hinges), _are_sums(measured, hinges)],
        conclusion=_holds(measured, size, ramp),
    )
)
def measures(p: Proof) -> Theorem:
    upper = Vec(ell, lambda j: hinges[ell + j])
    halves = p.lemma(sum_split, ell, ell, hinges[: ell + ell])
    both = p.lemma(sum_linear, ell, hinges[:ell], upper, 1)
    same = p.lemma(sum_of_equal_entries, ell, hinges[:ell] + 1 * upper, x.map(abs))
    return p.show(p.goal, p.show(total(hinges[: 2 * ell]) == total(x.map(abs)), halves, both, same))


def _near_quotient(p: Real, t: Real, s: Real) -> Prop:
    return all_of(p >= 0, p <= 1, abs(2 * p - 1 - t / s) <= 2 / n)


dividing = built.dividing(TERMS, ell, rho, n)
quotients = through(built.comb_layers(TERMS, *dividing, n), measured)
counted = Claim(
    "a count as a quotient",
    [n, t, s, a],
    hypotheses=[s > 0, abs(t) <= s, n * (t + s) / (2 * s) <= n * a, n * a <= minimum(n * (t + s) / (2 * s) + 1, n)],
    conclusion=_near_quotient(a, t, s),
)


@proves(
    Claim(
        "combs divide",
        [ell, n, rho, measured, j],
        hypotheses=[
            rho > 0,
            below(j, ell),
            measured[2 * ell] >= 0,
            abs(measured[j] - measured[ell + j]) <= measured[2 * ell] + rho,
        ],
        conclusion=_near_quotient(
            quotients[j] - quotients[ell + j], measured[j] - measured[ell + j], measured[2 * ell] + rho
        ),
    )
)
def divides(p: Proof) -> Theorem:
    t, s = measured[j] - measured[ell + j], measured[2 * ell] + rho
    given = p.set_aside(*p.hypotheses[-2:])
    u, v, z = (t + s) * n / (2 * rho), -s / rho, n * (t + s) / (2 * s)
    units = [combs_at(p, dividing, n, measured, j, u, v), combs_at(p, dividing, n, measured, ell + j, u - 1, v)]
    steps = p.lemma(comb_that_counts, n, u, v, z, using=[p.show(all_of(v <= -1, u == -v * z, z >= 0, z <= n), *given)])
    close = p.lemma(counted, n, t, s, comb(u, v, n) - comb(u - 1, v, n), using=[steps, *given])
    same = p.algebra(quotients[j] - quotients[ell + j] == comb(u, v, n) - comb(u - 1, v, n), *units)
    return rewritten(close, p.goal, same)


@proves(
    Claim(
        "the last comb keeps the ramp",
        [ell, n, rho, measured],
        hypotheses=[rho > 0],
        conclusion=quotients[2 * ell] == relu(measured[2 * ell + 1]),
    )
)
def keeps(p: Proof) -> Theorem:
    return p.algebra(
        p.goal,
        combs_at(p, dividing, n, measured, 2 * ell, measured[2 * ell + 1], number(0)),
        p.lemma(comb_without_a_step, n, measured[2 * ell + 1]),
    )


blending = built.blending(TERMS, ell, m)
squares = through(built.comb_layers(TERMS, *blending, m), divided)
output = built.output_layer(TERMS, ell)
shares = built.differences(TERMS, ell, divided)
low, high = shares.append(number(1)), shares.prepend(number(0.5))
reads = Claim(
    "the output layer",
    [ell, blended, j],
    hypotheses=[below(j, ell + 1)],
    conclusion=output(TERMS, blended)[j] == 3 * (blended[j] - blended[ell + 1 + j]) + 2 * blended[2 * ell + 2 + j] - 3,
)


def _in_unit(*numbers: Real) -> Prop:
    return all_of(*((t >= 0) & (t <= 1) for t in numbers))


def _near_blend(value: Real, a: Real, b: Real, r: Real) -> Prop:
    return abs(value - (2 * ((1 - r) * a + r * b) - 1)) <= 2 / (m * m)


def _three_combs(a: Real, b: Real, r: Real) -> list[tuple[Real, Real]]:
    return [(2 - r + a - b - 3 / m / 2, -(3 / m)), (2 - r - a + b - 3 / m / 2, -(3 / m)), (2 * b - a + 1, number(0))]


def _read(a: Real, b: Real, r: Real) -> Real:
    plus, minus, rest = (comb(u, v, m) for u, v in _three_combs(a, b, r))
    return 3 * (plus - minus) + 2 * rest - 3


def _blend(h: Vec[Real], j: Int) -> Real:
    """What the last stage makes of the quotients and the ramp that h holds."""
    shares = built.differences(TERMS, ell, h)
    return _read(shares.append(number(1))[j], shares.prepend(number(0.5))[j], h[2 * ell])


@proves(
    Claim(
        "two squares make a product",
        [m, a, b, r],
        hypotheses=[_in_unit(a, b, r)],
        conclusion=_near_blend(_read(a, b, r), a, b, r),
    )
)
def multiplies(p: Proof) -> Theorem:
    positive, bounds = p.show(m >= 1), []
    for z, (u, v) in zip((2 - r + a - b, 2 - r - a + b), _three_combs(a, b, r), strict=False):
        squared = p.lemma(comb_that_squares, m, z, 3 / m)
        bounds.append(
            p.algebra(
                abs(6 * comb(u, v, m) - z * z + 1.125 * (1 / (m * m))) <= 1.125 * (1 / (m * m)), squared, positive
            )
        )
    kept = p.show(comb(2 * b - a + 1, 0, m) == 2 * b - a + 1, p.lemma(comb_without_a_step, m, 2 * b - a + 1))
    return p.algebra(p.goal, kept, *bounds, p.algebra(2 / (m * m) == 2 * (1 / (m * m)), positive))


@proves(
    Claim(
        "combs blend",
        [ell, m, divided, j],
        hypotheses=[below(j, ell + 1)],
        conclusion=output(TERMS, squares)[j] == _blend(divided, j),
    )
)
def blends(p: Proof) -> Theorem:
    places = (j, ell + 1 + j, 2 * ell + 2 + j)
    units = [
        combs_at(p, blending, m, divided, place, *pair)
        for place, pair in zip(places, _three_combs(low[j], high[j], divided[2 * ell]), strict=True)
    ]
    return p.algebra(p.goal, *units, p.lemma(reads, ell, squares, j))


error = real("e")
mixed = Claim(
    "a blend of near numbers is near",
    [r, a, b, first, second, error],
    hypotheses=[_in_unit(r), abs(2 * a - 1 - first) <= error, abs(2 * b - 1 - second) <= error],
    conclusion=abs(2 * ((1 - r) * a + r * b) - 1 - ((1 - r) * first + (1 - (1 - r)) * second)) <= error,
)
v, y = vector("v", ell), vector("y", ell + 1)


@proves(
    Claim(
        "the errors add up",
        [ell, n, m, divided, v, r, y],
        hypotheses=[
            _in_unit(r),
            divided[2 * ell] == r,
            every(ell, lambda j: _in_unit(shares[j]) & (abs(2 * shares[j] - 1 - v[j]) <= 2 / n)),
            every(ell + 1, lambda j: y[j] == _blend(divided, j)),
        ],
        conclusion=distance(
            y, v.append(number(1)).zip(v.prepend(number(0)), lambda u, w: (1 - r) * u + (1 - (1 - r)) * w)
        )
        <= 2 / n + 2 / (m * m),
    )
)
def adds_up(p: Proof) -> Theorem:
    close, read = p.set_aside(*p.hypotheses[-2:])
    before, after = v.append(number(1)), v.prepend(number(0))

    def coordinate(inner: Proof, j: Int) -> list[Theorem]:
        near = inner.show(
            all_of(
                _in_unit(low[j], high[j]),
                abs(2 * low[j] - 1 - before[j]) <= 2 / n,
                abs(2 * high[j] - 1 - after[j]) <= 2 / n,
            ),
            close,
        )
        product = inner.lemma(multiplies, m, low[j], high[j], divided[2 * ell], using=[near])
        blend = inner.lemma(mixed, r, low[j], high[j], before[j], after[j], 2 / n, using=[near])
        product = rewritten(
            product, _near_blend(_blend(divided, j), low[j], high[j], r), inner.show(divided[2 * ell] == r)
        )
        return [inner.algebra(inner.goal, product, blend, inner.apply(read, j))]

    return p.each(
        every(ell + 1, lambda j: abs(y[j] - ((1 - r) * before[j] + (1 - (1 - r)) * after[j])) <= 2 / n + 2 / (m * m)),
        coordinate,
    )


def _proof(p: Proof) -> Theorem:
    layers = built.normalize_layers(TERMS, ell, rho, n, m, tau)
    h, later, y = through(layers[:2], x), through(layers[:4], x), relu_network(TERMS, layers, x)
    g = through(layers[:1], x)
    written = [p.lemma(splits, ell, tau, x), p.lemma(adds, ell, tau, rho, g)]
    exact = p.lemma(
        measures,
        ell,
        tau,
        rho,
        x,
        g,
        h,
        using=written,
        why="Two layers give x, s = max(‖x‖₁, ρ) and the ramp r exactly",
    )
    bounds = p.show(all_of(_in_unit(ramp), size >= rho, every(ell, lambda j: abs(x[j]) <= size)))
    quotient = p.lemma(
        stage,
        ell,
        n,
        rho,
        x,
        h,
        size,
        ramp,
        using=[exact, bounds],
        why="Combs of n steep steps give each xⱼ/s to within 2/n",
    )
    read = p.each(every(ell + 1, lambda j: y[j] == _blend(later, j)), lambda q, j: q.lemma(blends, ell, m, later, j))
    close = p.lemma(
        adds_up,
        ell,
        n,
        m,
        later,
        x / size,
        ramp,
        y,
        using=[bounds, quotient, read],
        why="Combs of m teeth square, and two squares give each product with r to within 2/m²",
    )
    return kernel.conjoin(close, p.show(sides(p.goal)[1], why="The layers have the stated widths"))


def _divided(p: Vec[Real]) -> Prop:
    return every(ell, lambda j: _in_unit(p[j]) & (abs(2 * p[j] - 1 - x[j] / s) <= 2 / n))


@proves(
    Claim(
        "the dividing stage",
        [ell, n, rho, x, measured, s, r],
        hypotheses=[rho > 0, s >= rho, r >= 0, _holds(measured, s, r), every(ell, lambda j: abs(x[j]) <= s)],
        conclusion=(quotients[2 * ell] == r) & _divided(built.differences(TERMS, ell, quotients)),
    )
)
def stage(p: Proof) -> Theorem:
    def one(inner: Proof, j: Int) -> list[Theorem]:
        same = [inner.show(measured[j] - measured[ell + j] == x[j]), inner.show(measured[2 * ell] + rho == s)]
        close = inner.lemma(divides, ell, n, rho, measured, j)
        return [rewritten(close, _near_quotient(quotients[j] - quotients[ell + j], x[j], s), *same)]

    kept = p.show(sides(p.goal)[0], p.lemma(keeps, ell, n, rho, measured))
    return kernel.conjoin(kept, p.each(sides(p.goal)[1], one))


def arguments() -> Iterator[Argument]:
    claim = normalize_relu(built.normalize_layers(TERMS, ell, rho, n, m, tau), normalize.normalize(TERMS, x, rho, tau))
    yield Argument(claim, _proof)
