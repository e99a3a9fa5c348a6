"""The theorem on positions: round the values of a context to sums of 0, ±1 and √2, and give each summand a token."""

from collections.abc import Iterator
from typing import cast

from attnproof.spec.claim import Claim
from attnproof.spec.language.binders import bind, substitute
from attnproof.spec.language.folds import greatest, total
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.operators import exp, floor, sqrt
from attnproof.spec.language.quantifiers import every, exists
from attnproof.spec.language.terms import Int, Prop, Real, all_of, below, expect, real, where
from attnproof.spec.language.variables import dimension, integer, matrices, matrix, vector
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas import positions as stated
from attnproof.spec.lemmas.leshno import K, d, d_out, eps, f, n, sigma, x
from attnproof.spec.lemmas.positions import U, U_inverse, a, chosen, delta, k, ones, roots, unit, y
from attnproof.verify.judge.cases import assigned, cases_to_meet, possibility
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.kernel.unrolling import unrolled
from attnproof.verify.library.real_functions import archimedes
from attnproof.verify.proofs.leshno import IDENTITY_ON_UNIT_BOX
from attnproof.verify.proofs.vocabulary import SETTING, M, asked, bounded, eta, imitation, j, keys, m, value, values
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import law, sides
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part
from attnproof.verify.refute.closed_goals import establish
from attnproof.verify.tactics.auto import automatic

PLACE = 14
CLAIMS = ["incontext.positions", "incontext.positions.core"]
root, small = sqrt(2), sqrt(2) - 1
q, l_ = dimension("q₀"), dimension("l₀")


def _odd_power(j: Int) -> Prop:
    power = small ** (2 * j + 1)
    return exists([roots, ones], power == roots * root - ones)


def _steps(base: Real | int, j: Int) -> list[Theorem]:
    return [law("power step", base, 2 * j + 1), law("power step", base, 2 * j + 2)]


@proves(stated.POSITIONS_CORE)
def core(p: Proof) -> Theorem:
    def two_more(step: Proof, j: Int) -> Theorem:
        before = step.obtain(step.show(_odd_power(j)), q, l_)
        step.exhibit(3 * q + 2 * l_, 4 * q + 3 * l_)
        return step.algebra(step.goal, before, step.show(j >= 0), *_steps(small, j))

    def is_small(j: Int) -> Prop:
        return all_of(small ** (2 * j + 1) > 0, 2 ** (2 * j + 1) > 0, small ** (2 * j + 1) * 2 ** (2 * j + 1) < 1)

    def smaller(inner: Proof, j: Int) -> list[Theorem]:
        return [inner.algebra(inner.goal, inner.show(is_small(j) & (j >= 0)), *_steps(small, j), *_steps(2, j))]

    base = p.nested(_odd_power(as_int(0)), lambda inner: inner.exhibit(1, 1))
    found = p.induct(k, _odd_power, two_more, using=[base], why="(q√2 − l)(√2 − 1)² = (3q + 2l)√2 − (4q + 3l)")
    bounds = p.induct(k, is_small, smaller, why="√2 − 1 lies between 0 and 1/2")
    written = p.obtain(found, q, l_)
    p.exhibit(q, l_)
    fits = p.lemma(rounded, a - floor(a), unit, why="Take as many copies of u as fit in the fractional part of a")
    return kernel.conjoin(*(p.algebra(part, written, bounds, fits) for part in sides(p.goal)))


u = real("u")
rounded = Claim(
    "rounding down to a multiple",
    [a, u],
    hypotheses=[a >= 0, u > 0],
    conclusion=all_of(floor(a / u) >= 0, floor(a / u) * u <= a, a < floor(a / u) * u + u),
)


Z, plus, rest = matrices("Z", m, M, d_out), integer("p"), integer("r")


def _digits(plus: Real, rest: Real) -> Vec[Real]:
    return Vec(M, lambda k: where(k < plus, root, where(k < plus + abs(rest), where(rest < 0, -1, 1), 0)))


_sum, _are_few = total(_digits(plus, rest)), [plus >= 0, plus + abs(rest) < M]


add_up = Claim("digits add up", [M, plus, rest], hypotheses=_are_few, conclusion=_sum == plus * root + rest)


_are_digits = every(m, lambda i: every(M, lambda k: stated.are_allowed(Z[i, k])))
_by_digits = exists([M, Z], _are_digits & (abs(Z.sum(axis=1) - values) <= eta).all())


@proves(Claim("values by digits", [m, d_out, values, eta], hypotheses=[eta > 0], conclusion=_by_digits))
def by_digits(p: Proof) -> Theorem:
    power, fraction = floor(1 / eta), values - floor(values)
    step = substitute(unit, {k: power})
    written, short, _, _, positive = kernel.conjuncts(p.obtain(p.lemma(core, power, 0), roots, ones))
    fine = p.algebra((step > 0) & (step <= eta), short, positive, 2 ** (2 * power + 1) > power + 1, eta > 0)
    plus, rest = floor(fraction / step) * roots, floor(values) - floor(fraction / step) * ones
    enough = p.obtain(p.lemma(bounded, m, d_out, plus + abs(rest)), M)
    p.exhibit(M, Vec(m, lambda i: Vec(d_out, lambda j: _digits(plus[i, j], rest[i, j])).T))

    def close(r: Proof, i: Int, j: Int) -> Theorem:
        fits = r.lemma(rounded, fraction[i, j], step, using=fine)
        few = r.apply(enough, i, j), r.algebra(plus[i, j] >= 0, fits, roots >= 1)
        return r.algebra(r.goal, r.lemma(add_up, M, plus[i, j], rest[i, j], using=few), fits, written, fine)

    return kernel.conjoin(p.show(sides(p.goal)[0]), p.each(sides(p.goal)[1], close))


weights, E, F = vector("s", m), matrix("E", m, d_out), real("F")
summands = Vec(m * M, lambda k: Z[k // M][k % M])
errors = cast("Vec[Vec[Real]]", Z.sum(axis=1) - values @ U_inverse.T)
_regrouped = Claim(
    "a token for each summand",
    [m, M, d_out, Z, U, U_inverse, values, j, weights],
    hypotheses=[stated.INVERTIBLE[2], below(j, d_out)],
    conclusion=(Vec(m * M, lambda k: weights[k // M]) @ summands.map(lambda z: U @ z))[j] - (weights @ values)[j]
    == weights @ (errors @ U[j]),
)
_small = Claim(
    "small errors between two vectors",
    [m, d_out, weights, E, value, eta],
    hypotheses=[(abs(E) <= eta).all()],
    conclusion=abs(weights @ (E @ value)) <= total(abs(weights)) * total(abs(value)) * eta,
)


@proves(stated.INCONTEXT_POSITIONS)
def universal(p: Proof) -> Theorem:
    given = p.set_aside(*stated.INCONTEXT_POSITIONS.hypotheses)
    _can_be_met(p)
    why = "By Leshno's theorem, some context with any keys and values is within ε/3 of f on K"
    found = p.lemma("elementwise.universal", sigma, d, d_out, K, f, eps / 3, using=given, why=why)
    close, active = p.obtain(found, m, keys, values), (keys @ asked).map(sigma)
    gains = U.map(lambda row: total(abs(active)) * total(abs(row)))
    found = p.fact("bounded", d, K, bind("lam", x.symbol, greatest(gains)), using=given)
    positive, limited = kernel.conjuncts(p.obtain(found, F))
    why = "Each of its values, with U undone, is nearly a sum of M allowed ones"
    found = p.lemma(by_digits, m, d_out, values @ U_inverse.T, eps / (3 * F), using=[positive, given[-1]], why=why)
    allowed, near = kernel.conjuncts(p.obtain(found, M, Z))
    copied, share = Vec(m * M, lambda k: keys[k // M]), eps / (3 * (m * M))
    why = "Each summand gets a position of its own, at which some word has nearly the key"
    found = p.lemma(imitation, *SETTING, d_out, U, m * M, copied, summands, share, using=[*given, allowed], why=why)
    *is_context, alike = kernel.conjuncts(p.obtain(found, n, chosen, y))
    p.exhibit(n, chosen, y)

    def entry(r: Proof, j: Int) -> Theorem:
        same = r.lemma(_regrouped, m, M, d_out, Z, U, U_inverse, values, j, active, using=given[2])
        small = r.lemma(_small, m, d_out, active, errors, U[j], eps / (3 * F), using=near)
        gain = r.show(gains[j] <= F, r.apply(limited, x))
        first = r.show(abs(f(x)[j] - (active @ values)[j]) < eps / 3, r.apply(close, x))
        return r.algebra(r.goal, first, same, small, gain, positive, r.apply(alike, x, j), m * M >= 1)

    last_part(p, is_context)
    p.fix(x)
    return p.each((abs(f(x) - stated.T) < eps).all(), entry)


def _split(whole: Real) -> tuple[Real, Real]:
    """A whole number as r² + s, with 0 ≤ s ≤ 2r."""
    return floor(sqrt(whole)), whole - floor(sqrt(whole)) * floor(sqrt(whole))


def dense(position: Vec[Real]) -> Vec[Real]:
    """A dense sequence in the plane: position (m² + t)² + s goes to (s − m, t − m)/√(m + 1)."""
    outer, first = _split(position[0])
    middle, second = _split(outer)
    return Vec.of([first - middle, second - middle]) / sqrt(middle + 1)


s, t, scale, w = integer("s"), integer("t"), dimension("c"), vector("w", 2)
position = (m * m + t) * (m * m + t) + s


root_down = Claim(
    "a root rounded down", [m, s, u], hypotheses=[s >= 0, s <= 2 * m, u == m * m + s], conclusion=floor(sqrt(u)) == m
)


@proves(
    Claim(
        "a position decoded",
        [m, s, t, scale],
        hypotheses=[all_of(s >= 0, s <= 2 * m, t >= 0, t <= 2 * m), m + 1 == scale * scale],
        conclusion=(dense(Vec.of([position]))[0] == (s - m) / scale)
        & (dense(Vec.of([position]))[1] == (t - m) / scale),
    )
)
def decoded(p: Proof) -> Theorem:
    outer, first = _split(position)
    middle, second = _split(outer)
    high = p.lemma(root_down, m * m + t, s, position)
    low = p.lemma(root_down, m, t, outer, using=[high])
    parts = [
        p.algebra(first - middle == s - m, high, low),
        p.algebra(second - middle == t - m, high, low),
        p.algebra(sqrt(middle + 1) == scale, low, p.show((m + 1 == scale * scale) & (scale >= 1))),
    ]
    return p.algebra(p.goal, *parts)


on_a_grid = Claim(
    "a fine grid comes close",
    [scale, a, delta],
    hypotheses=[delta > 0, scale >= abs(a) + 2, scale * delta > 1],
    conclusion=all_of(abs(floor(scale * a)) <= scale * scale - 1, abs(floor(scale * a) / scale - a) < delta),
)


shifted = Claim(
    "a decoded coordinate is close",
    [scale, a, delta, u],
    hypotheses=[
        u == (floor(scale * a) + (scale * scale - 1) - (scale * scale - 1)) / scale,
        abs(floor(scale * a) / scale - a) < delta,
    ],
    conclusion=abs(0 + u - a) < delta,
)
counted = Claim("a position is not negative", [m, s, t], hypotheses=[s >= 0], conclusion=position >= 0)


def _is_dense(p: Proof) -> Theorem:
    p.fix(w, delta)
    fine = p.obtain(p.lemma(archimedes, abs(w[0]) + abs(w[1]) + 2, 1, delta), scale)
    close = [p.lemma(on_a_grid, scale, target, delta, using=[fine]) for target in w]
    middle = scale * scale - 1
    first, second = (floor(scale * target) + middle for target in w)
    there = p.lemma(decoded, middle, first, second, scale, using=[*close, fine])
    whole = substitute(position, {m: middle, s: first, t: second})
    p.exhibit(whole)
    near = [
        p.lemma(shifted, scale, target, delta, dense(Vec.of([whole]))[j], using=[there, close[j]])
        for j, target in enumerate(w)
    ]
    return p.show(p.goal, *near, p.lemma(counted, middle, first, second, using=[*close, fine]))


def _can_be_met(p: Proof) -> Theorem:
    """With one word, 0, and these positions, every hypothesis holds."""
    (case,) = cases_to_meet(stated.INCONTEXT_POSITIONS.statement)
    blocks = {name: [[1, 0], [0, 1]] for name in ("B", "B'", "C", "C'")} | {"U": [[1]], "U'": [[1]]}
    point = assigned(case, {"σ": exp, **IDENTITY_ON_UNIT_BOX, "ε": 1, "N": 1, "u": [[0, 0]], "pos": dense, **blocks})

    def script(inner: Proof) -> Theorem:
        inner.exhibit(*point.values())
        density = expect(Prop, unrolled(substitute(stated.IS_DENSE.bare, point)))
        return establish(automatic().knowing([inner.nested(density, _is_dense)]), inner.goal)

    return p.nested(possibility(case), script)


def arguments() -> Iterator[Argument]:
    yield universal
    yield core
