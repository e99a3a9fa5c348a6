"""From one activation to every continuous function. A ridge of g is x ↦ g(α·x + β).

Let w times each ridge of g be addable, for a continuous g that is no polynomial. Riemann sums give the same for Δₕ of
its integral, and difference quotients then give it for w·u and Δₕg, where u is affine. For some h, that is again no
polynomial. So the powers of u are addable, and in the limit the ridges of exp. A geometric series divides these by
their sum. So the completion of each softmax context is approximable, and Gaussian contexts come near to any f.
"""

from attnproof.spec import TERMS, Int, Prop, Real, Vec, all_of, continuous, exp, implies, query, softmax, total
from attnproof.spec.language.analysis import Activation, continuous_at, derivative, piecewise_continuous, polynomial
from attnproof.spec.language.analysis import continuous_on_the_line as is_continuous
from attnproof.spec.language.quantifiers import every, exists, forall
from attnproof.spec.language.terms import Number, below
from attnproof.spec.language.variables import dimension, function, integer, matrix, reals, vector
from attnproof.spec.lemmas.leshno import K, agrees_with_a_polynomial, d, d_out, eps, f, n, sigma, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.one_variable import riemann_sums_tend_to
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.kernel.topology import Field
from attnproof.verify.library import real_functions as line
from attnproof.verify.library.derivatives import unique
from attnproof.verify.library.filters import meaning, unfolded
from attnproof.verify.library.real_functions import difference
from attnproof.verify.proofs import networks
from attnproof.verify.proofs.networks import addable, alike, alpha, beta, combination, lemma, of_x, on_k, use
from attnproof.verify.prover.derived import at, law, sides
from attnproof.verify.prover.scripts import Given, Proof
from attnproof.verify.prover.steps import by_induction

h, t, delta, eta, rho, radius, top, ratio, offset = reals("h t δ η ρ R M B γ")
g, G, P, Q = map(function, "gGPQ")
m, k, slopes, keys, w = dimension("m"), integer("k"), vector("ω", d), matrix("key", n, d + 1), Field("w", Real, "real")
v, u, scores = alpha @ x + beta, slopes @ x + offset, keys @ query(TERMS, x)
mass = total(scores.map(exp))
ridges = networks.word("ridges", [w, g], forall([alpha, beta], addable(w(x) * g(v))))


def _ridge(p: Proof, known: Theorem, a: Vec[Real], b: Real, value: Real, goal: Prop, *using: Given) -> Theorem:
    """The goal, from a theorem on all the ridges at the one where a·x + b is this value."""
    return alike(p, p.apply(meaning(known), a, b), goal, p.show(a @ x + b == value), *using)


def _any_ridge(p: Proof) -> Theorem:
    """For a goal on all the ridges: fix α, β and ε, and return that |α·x + β| ≤ R on K."""
    unfolded(p, alpha, beta)
    networks.as_a_limit(p, networks.addable_limit)
    return p.obtain(p.fact("bounded", d, K, of_x(abs(v))), radius)


def _is_small(value: Real) -> Prop:
    return on_k((value > 0) & (value <= 1))


def _is_rich(weight: Number, g: Activation) -> Prop:
    return all_of(is_continuous(g), ~polynomial(g), ridges(weight, g))


@lemma("the ridges of σ", [], ridges(1, sigma))
def units(p: Proof) -> Theorem:
    unfolded(p, alpha, beta)
    return use(p, networks.unit, alpha, beta)


_TO_AVERAGE = _is_small(w(x)), ridges(w(x), g), riemann_sums_tend_to(G, g)


@lemma("the ridges of an average", [w, g, G, h], ridges(w(x), difference(G, h)), *_TO_AVERAGE)
def averaged(p: Proof) -> Theorem:
    small, known, riemann = p.set_aside(*_TO_AVERAGE)
    bounded = _any_ridge(p)
    positive, close = kernel.conjuncts(p.obtain(p.apply(riemann, radius + abs(h), eps), delta))
    parts = p.obtain(p.lemma(line.equal_parts, h, delta, using=positive), m, eta)
    samples = Vec(m, lambda j: g(v + j * eta))
    members = every(m, lambda j: addable(w(x) * samples[j]))
    each = p.each(members, lambda q, j: alike(q, q.apply(meaning(known), alpha, beta + j * eta), q.goal))
    networks.approached_by(p, combination(p, (eta, use(p, networks.finite_sum, m, w(x), samples, using=each))))
    sampled = p.apply(close, v, eta, m, using=[p.apply(bounded, x), parts])
    error = p.algebra(abs(difference(G, h)(v) - eta * total(samples)) <= eps, sampled, parts)
    return p.algebra(p.goal, error, p.apply(small, x))


_TO_DIFFERENTIATE = (
    _is_small(w(x)),
    _is_small(u),
    ridges(w(x), G),
    forall([t], derivative(G, t, g(t))),
    is_continuous(g),
)


@lemma("the ridges of a derivative", [w, slopes, offset, G, g], ridges(w(x) * u, g), *_TO_DIFFERENTIATE)
def differentiated(p: Proof) -> Theorem:
    small, short, known, *smooth = p.set_aside(*_TO_DIFFERENTIATE)
    bounded = _any_ridge(p)
    close = p.obtain(p.lemma(line.uniformly_near_tangents, G, g, radius, eps, using=smooth), delta)
    moved = v + delta * u
    further = _ridge(p, known, alpha + delta * slopes, beta + delta * offset, moved, addable(w(x) * G(moved)))
    networks.approached_by(p, combination(p, (1 / delta, further), (-1 / delta, p.apply(meaning(known), alpha, beta))))
    step = p.algebra((delta * u > 0) & (delta * u <= delta), close, p.apply(short, x))
    tangent = p.apply(close, v, delta * u, using=[step, p.apply(bounded, x)])
    error = u * g(v) - (G(moved) - G(v)) / delta
    scaled = p.algebra(abs(error) <= eps, p.algebra(abs(error) <= eps * u, tangent), p.apply(short, x), eps > 0)
    return p.algebra(p.goal, scaled, p.apply(small, x), close)


_TO_RAISE = _is_small(u), _is_rich(1, g)


@lemma("the ridges times a power", [g, slopes, offset, m], exists([P], _is_rich(u**m, P)), *_TO_RAISE)
def times_a_power(p: Proof) -> Theorem:
    (short,) = p.set_aside(_is_small(u))

    def start(q: Proof) -> None:
        q.exhibit(g)
        q.show(q.goal, alike(q, q.show(ridges(1, g)), ridges(u**0, g)))

    def one_more(q: Proof, j: Int) -> Theorem:
        rich, small = q.obtain(exists([P], _is_rich(u**j, P)), Q), q.show(_is_small(u**j), short)
        other = q.obtain(q.lemma(line.some_difference, Q, using=rich), h)
        integral = q.obtain(q.lemma(line.antiderivative, Q, using=rich), G)
        smooth = q.lemma(line.continuous_difference, Q, Q, h, using=rich)
        slope = kernel.generalize(t, q.lemma(line.slope_of_a_difference, G, Q, h, t, using=integral))
        known = [small, short, slope, smooth, use(q, averaged, u**j, Q, G, h, using=[small, rich, integral])]
        raised = use(q, differentiated, u**j, slopes, offset, difference(G, h), difference(Q, h), using=known)
        q.exhibit(difference(Q, h))
        return kernel.conjoin(smooth, other, alike(q, raised, sides(q.goal)[2], q.fact("power step", u, j)))

    return by_induction(p, m, start, one_more)


@lemma("a power is addable", [g, slopes, offset, m], addable(u**m), *_TO_RAISE)
def powers(p: Proof) -> Theorem:
    _, other, known = kernel.conjuncts(p.obtain(use(p, times_a_power, g, slopes, offset, m), P))
    somewhere = p.obtain(p.lemma(line.not_zero, P, using=other), t)
    level = _ridge(p, known, 0 * slopes, t, t, addable(u**m * P(t)))
    return alike(p, combination(p, (1 / P(t), level)), p.goal, somewhere)


@lemma("the ridges of exp", [g], ridges(1, exp), _is_rich(1, g))
def exponentials(p: Proof) -> Theorem:
    positive, bounded = kernel.conjuncts(_any_ridge(p))
    close = p.obtain(p.lemma(line.exp_by_powers, radius, eps, using=positive), m)
    a, b = alpha / m, 1 + (beta - radius) / m
    here = at(close, v), at(bounded, x.symbol), p.show(a @ x + b == 1 + (v - radius) / m)
    small = p.algebra(implies(K(x), (a @ x + b > 0) & (a @ x + b <= 1)), *here)
    power = use(p, powers, g, a, b, m, using=kernel.generalize(x.symbol, small))
    networks.approached_by(p, combination(p, (exp(radius), power)))
    return p.algebra(p.goal, *here, K(x))


_HAS_JUMPS = ~agrees_with_a_polynomial(sigma), piecewise_continuous(sigma)


@lemma("the ridges of a continuous function", [], exists([g], _is_rich(1, g)), *_HAS_JUMPS)
def smoothed(p: Proof) -> Theorem:
    """The integral of σ is no polynomial, or else its derivative would agree with σ."""
    smooth, slope, riemann = kernel.conjuncts(p.obtain(p.fact("integral", sigma), G))

    def agrees(q: Proof) -> Theorem:
        q.suppose()
        is_one, its_slope = kernel.conjuncts(q.obtain(q.fact("polynomial smooth", G), Q))
        q.exhibit(Q)
        both = at(slope, t), at(its_slope, t), at(q.use(unique), G.symbol, t, sigma(t), Q(t))
        same = q.algebra(implies(continuous_at(sigma, t), sigma(t) == Q(t)), *both)
        return kernel.conjoin(is_one, kernel.generalize(t, same))

    if_it_were = p.nested(implies(polynomial(G), agrees_with_a_polynomial(sigma)), agrees)
    other = p.algebra(~polynomial(G), if_it_were, *_HAS_JUMPS)
    found = p.obtain(p.lemma(line.some_difference, G, using=[smooth, other]), h)
    p.exhibit(difference(G, h))
    means = use(p, averaged, 1, sigma, G, h, using=[riemann, use(p, units)])
    return kernel.conjoin(p.lemma(line.continuous_difference, G, G, h, using=smooth), found, means)


def _partial_sum(j: Int) -> Real:
    """The first j terms of ρ·Σ(1 − ρZ)ⁱ, which tends to 1/Z."""
    return (1 - (1 + -rho * mass) ** j) / mass


@lemma("a geometric series", [n, keys, rho, m], ridges(_partial_sum(m), exp), ridges(1, exp))
def geometric(p: Proof) -> Theorem:
    plain, positive = p.show(ridges(1, exp)), p.show(mass > 0)

    def start(q: Proof) -> Theorem:
        unfolded(q, alpha, beta)
        return alike(q, combination(q), q.goal, positive)

    def one_more(q: Proof, j: Int) -> Theorem:
        known, factor = q.show(ridges(_partial_sum(j), exp)), _partial_sum(j) * exp(v)
        unfolded(q, alpha, beta)

        def term(r: Proof, i: Int) -> Theorem:
            a, b = alpha + keys[i][:d], beta + keys[i][d]
            return _ridge(r, known, a, b, v + scores[i], r.goal, law("exp of a sum", v, scores[i]))

        each = q.each(every(n, lambda i: addable(factor * exp(scores[i]))), term)
        product = use(q, networks.finite_sum, n, factor, scores.map(exp), using=each)
        terms = (1, q.apply(meaning(known), alpha, beta)), (rho, q.apply(meaning(plain), alpha, beta)), (-rho, product)
        return alike(q, combination(q, *terms), q.goal, q.fact("power step", 1 + -rho * mass, j), positive)

    return by_induction(p, m, start, one_more)


@lemma("a weight of softmax is addable", [n, keys, k], addable(softmax(scores)[k]), below(k, n), ridges(1, exp))
def softmax_weight(p: Proof) -> Theorem:
    networks.as_a_limit(p, networks.addable_limit)
    above = p.obtain(p.fact("bounded", d, K, of_x(mass)), top)
    away = p.obtain(p.fact("bounded", d, K, of_x(1 / mass)), ratio)
    many = p.obtain(p.lemma(line.archimedes, 0, top * ratio, eps), m)
    step, series = -(1 / top) * mass, use(p, geometric, n, keys, 1 / top, m)
    near = addable((1 - (1 + step) ** m) / mass * exp(scores[k]))
    networks.approached_by(p, _ridge(p, series, keys[k][:d], keys[k][d], scores[k], near))
    sizes = p.apply(above, x), p.apply(away, x), p.show((exp(scores[k]) > 0) & (exp(scores[k]) <= mass))
    decays = p.lemma(line.power_decays, m, step, using=p.algebra((step >= -1) & (step <= 0), *sizes))
    rest = p.show(abs((1 + step) ** m) <= eps, decays, p.algebra(-m * step * eps >= 1, *sizes, many, eps > 0))
    return p.algebra(p.goal, rest, p.algebra(softmax(scores)[k] * mass == exp(scores[k]), *sizes), sizes[2])


@lemma("a continuous function is approximable", [f], networks.approximable(f(x)), continuous(d, f, K), ridges(1, exp))
def dense(p: Proof) -> Theorem:
    networks.as_a_limit(p, networks.limit)
    close = p.obtain(p.lemma("softmax.universal.direct", d, d_out, K, f, eps), n, keys, networks.Y)
    each = p.each(every(n, lambda i: addable(softmax(scores)[i])), lambda q, i: use(q, softmax_weight, n, keys, i))
    mixed = use(
        p, networks.mixture, n, softmax(scores), networks.Y, Vec.repeat(d_out, 0), using=[each, use(p, networks.zero)]
    )
    networks.approached_by(p, alike(p, mixed, networks.approximable(softmax(scores) @ networks.Y)))
    return p.apply(close, x)
