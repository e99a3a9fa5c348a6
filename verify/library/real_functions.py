"""Functions on the whole line: exp as a limit of powers, continuity, and differences Δₕf(t) = f(t + h) − f(t)."""

from attnproof.spec import Int, Prop, Real, Vec, all_of, dimension, exists, exp, forall, function, implies
from attnproof.spec.language.analysis import Activation, continuous_at, derivative, polynomial
from attnproof.spec.language.analysis import continuous_on_the_line as is_continuous
from attnproof.spec.language.binders import call
from attnproof.spec.language.operators import minimum
from attnproof.spec.language.terms import Number, number
from attnproof.spec.language.variables import integer, of_vector, reals, vector
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.one_variable import riemann_sums_tend_to
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.calculus import mean_value
from attnproof.verify.library.derivatives import combined, moved
from attnproof.verify.library.exponential import exp_between_tangents
from attnproof.verify.library.filters import meaning, unfolded
from attnproof.verify.prover.derived import at, law
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import by_induction, last_part
from attnproof.verify.prover.theorems import theorem

c, h, s, t, radius, delta, eta, eps = reals("c h s t R δ η ε")
f, g, P = map(function, "fgP")
k, m, z = integer("k"), dimension("m"), vector("z", 1)


def difference(f: Activation, h: Number) -> Activation:
    return lambda t: f(t + h) - f(t)


@theorem("Archimedes", [s, t, eps], exists([m], (s < m) & (t < m * eps)), [eps > 0])
def archimedes(p: Proof) -> Theorem:
    p.exhibit((abs(s) + abs(t / eps)) // 1 + 1)
    return p.algebra(p.goal, eps > 0)


@theorem("equal parts", [h, delta], exists([m, eta], (m * eta == h) & (abs(eta) < delta)), [delta > 0])
def equal_parts(p: Proof) -> Theorem:
    large = p.obtain(p.lemma(archimedes, 0, abs(h), delta), m)
    p.exhibit(m, h / m)
    return p.algebra(p.goal, large)


_IS_A_LOSS = [k >= 0, t >= -1, t <= 0]


def _decays(j: Int) -> Prop:
    return all_of((1 + t) ** j >= 0, (1 + t) ** j <= 1, (1 + t) ** j * (1 - j * t) <= 1)


@theorem("power decays", [k, t], _decays(k), _IS_A_LOSS)
def power_decays(p: Proof) -> Theorem:
    def one_more(q: Proof, j: Int) -> Theorem:
        return q.show(q.goal, q.fact("power step", 1 + t, j), j >= 0, *_IS_A_LOSS)

    return by_induction(p, k, lambda q: q.algebra(q.goal), one_more)


@theorem("exp near a power", [k, t], abs(exp(k * t) - (1 + t) ** k) <= k * (t * t), _IS_A_LOSS)
def exp_near_a_power(p: Proof) -> Theorem:
    tangents = p.use(exp_between_tangents, t), law("exp positive", t)
    near = p.algebra(abs(exp(t) - (1 + t)) <= t * t, *tangents, t <= 0)
    small = p.algebra(abs(exp(t)) <= 1, *tangents, t <= 0)

    def one_more(q: Proof, j: Int) -> Theorem:
        before, gained = exp(j * t) - (1 + t) ** j, (1 + t) ** j * (exp(t) - (1 + t))
        kept = q.algebra(abs(before * exp(t)) <= j * (t * t), abs(before) <= j * (t * t), small)
        new = q.algebra(abs(gained) <= t * t, near, q.lemma(power_decays, j, t))
        laws = q.fact("power step", 1 + t, j), law("exp of a sum", j * t, t)
        split = q.algebra(exp((j + 1) * t) - (1 + t) ** (j + 1) == before * exp(t) + gained, *laws)
        return q.algebra(q.goal, kept, new, split)

    return by_induction(p, k, lambda q: q.algebra(q.goal, law("exp of 0")), one_more)


_base = 1 + (t - radius) / m
_powers = forall(
    [t], implies(abs(t) <= radius, all_of(_base > 0, _base <= 1, abs(exp(t) - exp(radius) * _base**m) <= eps))
)


@theorem("exp by powers", [radius, eps], exists([m], _powers), [radius > 0, eps > 0])
def exp_by_powers(p: Proof) -> Theorem:
    loss, square, positive = (t - radius) / m, 4 * radius * radius, law("exp positive", radius)
    first = p.obtain(p.lemma(archimedes, 2 * radius, exp(radius) * square, eps), m)
    p.exhibit(m)
    p.fix(t)
    inside = p.algebra((loss > -1) & (loss <= 0), first, abs(t) <= radius, m >= 1)
    error = p.show(exp(radius) * (m * (loss * loss)) <= eps, first, positive, m >= 1)
    split = p.algebra(exp(t) == exp(radius) * exp(m * loss), law("exp of a sum", radius, m * loss), m >= 1)
    return p.algebra(p.goal, inside, error, split, positive, p.lemma(exp_near_a_power, m, loss, using=inside))


@theorem("continuous at each point", [f, t], continuous_at(f, t), [is_continuous(f)])
def at_each_point(p: Proof) -> Theorem:
    unfolded(p, eps)
    close = p.obtain(p.fact("epsilon delta", *is_continuous(f).args, Vec.repeat(1, t), eps), delta)

    p.exhibit(delta)
    last_part(p, close)
    p.fix(s)
    return p.apply(close, Vec.repeat(1, s))


_steady = forall(
    [s, t], implies(all_of(abs(s) <= radius, abs(t) <= radius, abs(t - s) < delta), abs(f(t) - f(s)) < eps)
)


@theorem("continuous uniformly", [f, radius, eps], exists([delta], (delta > 0) & _steady), [is_continuous(f), eps > 0])
def uniformly(p: Proof) -> Theorem:
    box = p.fact("box compact", 1, -radius, radius)
    restricted = p.fact("continuous composition", *box.conclusion.args, f, of_vector(1, lambda z: z[0]))
    close = p.obtain(p.fact("uniformly continuous", *restricted.conclusion.args, eps, using=[box, restricted]), delta)

    p.exhibit(delta)
    last_part(p, close)
    p.fix(s, t)
    return p.apply(close, Vec.repeat(1, s), Vec.repeat(1, t))


_is_short = all_of(abs(t) <= radius, h > 0, h <= delta)
_tangents = forall([t, h], implies(_is_short, abs(f(t + h) - f(t) - h * g(t)) <= eps * h))
_slopes = forall([t], derivative(f, t, g(t)))


@theorem(
    "derivative uniformly",
    [f, g, radius, eps],
    exists([delta], (delta > 0) & _tangents),
    [_slopes, is_continuous(g), eps > 0],
)
def uniformly_near_tangents(p: Proof) -> Theorem:
    steady = p.obtain(p.lemma(uniformly, g, radius + 1, eps), eta)
    p.exhibit(minimum(eta, 1))
    last_part(p, steady)
    p.fix(t, h)
    there = p.obtain(p.lemma(mean_value, f, g, t, t + h), c)
    return p.algebra(p.goal, there, p.apply(steady, t, c, using=[there]), h > 0)


@theorem("derivative of a difference", [f, g, h, t], derivative(difference(f, h), t, g(t + h) - g(t)), [_slopes])
def slope_of_a_difference(p: Proof) -> Theorem:
    shift = combined("sum", law("derivative of the identity", t), law("derivative of a constant", h, t))
    negated = combined("product", law("derivative of a constant", -1, t), p.apply(_slopes, t))
    both = combined("sum", combined("composition", p.apply(_slopes, t + h), shift), negated)
    same = p.algebra(f(s + h) + -1 * f(s) == f(s + h) - f(s))
    return moved(both, p.goal, same, p.algebra(kernel.agree(both.conclusion.args[2], p.goal.args[2])))


continuous_difference = theorem(
    "continuous difference", [f, g, h], is_continuous(lambda t: f(t + h) - g(t)), [is_continuous(f), is_continuous(g)]
)


_is_an_integral = all_of(is_continuous(g), forall([t], derivative(g, t, f(t))), riemann_sums_tend_to(g, f))


@theorem("continuous antiderivative", [f], exists([g], _is_an_integral), [is_continuous(f)])
def antiderivative(p: Proof) -> Theorem:
    integral = p.fact("integral", f, using=p.fact("two pieces", f, f, f, 0))
    smooth, slopes, riemann = kernel.conjuncts(p.obtain(integral, g))
    p.exhibit(g)
    return kernel.conjoin(smooth, kernel.generalize(t, p.apply(slopes, t, using=p.lemma(at_each_point, f, t))), riemann)


_is_additive = forall([s, t], f(s + t) - f(t) == f(s) - f(0))


@theorem("additive on multiples", [f, k, t], f(k * t) - f(0) == k * (f(t) - f(0)), [_is_additive])
def on_multiples(p: Proof) -> Theorem:
    (additive,) = p.set_aside(_is_additive)

    def on_both_sides(j: Int) -> Prop:
        return (f(j * t) - f(0) == j * (f(t) - f(0))) & (f(-j * t) - f(0) == -j * (f(t) - f(0)))

    def one_more(q: Proof, j: Int) -> list[Theorem]:
        steps = at(additive, t, j * t), at(additive, t, -(j + 1) * t)
        return [q.algebra(on_both_sides(j + 1), on_both_sides(j), *steps)]

    return p.algebra(p.goal, p.induct(abs(k), on_both_sides, one_more))


@theorem("additive and periodic", [f, t], f(t) == f(0), [_is_additive, continuous_at(f, 0), f(1) == f(0)])
def cauchy(p: Proof) -> Theorem:
    """Cauchy's equation. f has the period 1/m for each m, so it takes each of its values arbitrarily near 0."""
    additive, at_0, periodic = p.set_aside(*p.hypotheses)
    apart = p.contradict()
    close = p.obtain(p.apply(meaning(at_0), abs(f(t) - f(0)), using=[apart]), delta)
    parts = p.obtain(p.lemma(equal_parts, 1, delta, using=[close]), m, eta)
    level = p.algebra(f(eta) == f(0), p.lemma(on_multiples, f, m, eta, using=[additive]), parts, periodic, m >= 1)
    whole = t * m // 1
    rest, multiples = t - whole * eta, p.lemma(on_multiples, f, whole, eta, using=[additive])
    small = p.algebra(abs(rest - 0) < delta, parts, m >= 1)
    same = p.algebra(f(rest) == f(t), at(additive, whole * eta, rest), multiples, level)
    return p.algebra(p.goal, p.apply(close, rest, using=[small]), same)


def as_a_polynomial(p: Proof, known: Theorem, same: Activation, *using: Theorem) -> Theorem:
    """A function is a polynomial, since it has the values of one at each s."""
    equation = kernel.agree(call(known.conclusion.args[0], s), number(same(s)))
    return moved(known, polynomial(same), p.algebra(equation, *using))


@theorem("non-polynomial somewhere nonzero", [f], exists([t], f(t) != 0), [~polynomial(f)])
def not_zero(p: Proof) -> Theorem:
    witnessed, none = kernel.instantiate(p.goal, s), p.contradict()
    return p.algebra(p.goal, as_a_polynomial(p, law("polynomial constant", 0), f, witnessed, none), ~polynomial(f))


@theorem(
    "non-polynomial difference", [f], exists([h], ~polynomial(difference(f, h))), [is_continuous(f), ~polynomial(f)]
)
def some_difference(p: Proof) -> Theorem:
    """Else Δ₁f = Δ₁P for a polynomial P. Each Δₕ(f − P) is a polynomial of period 1, so f − P is additive."""
    wanted, none = p.goal, p.contradict()

    def of_f(step: Number) -> Theorem:
        return p.algebra(polynomial(difference(f, step)), kernel.instantiate(wanted, number(step)), none)

    def rest(t: Number) -> Real:
        return f(number(t) + 0) - P(t)

    of_p, matched = kernel.conjuncts(p.obtain(p.fact("polynomial summed", difference(f, 1), using=[of_f(1)]), P))
    stepped = p.fact("polynomial combination", P, P, h, -1, using=[of_p])
    parts = of_f(h), stepped
    joined = p.fact("polynomial combination", *(part.conclusion.args[0] for part in parts), 0, -1, using=parts)
    both = as_a_polynomial(p, joined, difference(rest, h))
    periodic = p.algebra(difference(rest, h)(t + 1) == difference(rest, h)(t), at(matched, t), at(matched, t + h))
    level = p.fact("polynomial periodic", difference(rest, h), t, using=[both, kernel.generalize(t, periodic)])
    gap = rest(0)
    additive = kernel.generalize(h, kernel.generalize(t, p.algebra(rest(h + t) - rest(t) == rest(h) - gap, level)))
    smooth = p.lemma(continuous_difference, f, P, 0, using=[p.fact("polynomial smooth", P, using=[of_p])])
    premises = [additive, p.lemma(at_each_point, rest, 0, using=[smooth]), at(matched, number(0))]
    constant = p.lemma(cauchy, rest, s, using=premises)
    raised = p.fact("polynomial combination", P, lambda _: gap, 0, 1, using=[of_p, law("polynomial constant", gap)])
    return p.algebra(p.goal, as_a_polynomial(p, raised, f, constant), ~polynomial(f))
