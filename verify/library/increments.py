"""How large a function is, from how fast it changes: Taylor's remainder, and the theorem of Stolz and Cesàro."""

from attnproof.spec import Prop, Real, exists, forall, function, implies, integer, reals, where
from attnproof.spec.language.analysis import derivative, near
from attnproof.spec.language.binders import bind, substitute
from attnproof.spec.language.growth import BIG_O
from attnproof.spec.language.terms import number
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.calculus import mean_value
from attnproof.verify.library.derivatives import AROUND, near_its_tangent
from attnproof.verify.library.filters import LARGE, hypotheses, meaning, unfolded
from attnproof.verify.library.limits import converges, grows, in_the_end, large, n, on_the_way, squeezed, u, v, within
from attnproof.verify.prover.derived import at, sides
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part
from attnproof.verify.prover.theorems import theorem

a, c, K, L, M, s, t, x, delta, eps = reals("a c K L M s t x δ ε")
f, g, w = map(function, "fgw")
N = integer("N")


def _is_small(value: Real, weight: Real, factor: Real) -> Prop:
    """Near t, the value is at most a multiple of the weight, which is the larger the further s is from t."""
    further = forall([s, x], implies(abs(x - t) <= abs(s - t), abs(substitute(weight, {s: x})) <= abs(weight)))
    return near(t, s, abs(value) <= factor * abs(weight)) & further


@theorem("Taylor start", [f, t, a], _is_small(f(s), 1 * (s - t), abs(a) + 1), [derivative(f, t, a), f(t) == 0])
def small_near_a_zero(p: Proof) -> Theorem:
    slope, zero = hypotheses(p)
    bound = abs(f(s)) <= (abs(a) + 1) * abs(1 * (s - t))
    return AROUND.algebra(p, s, bound, near_its_tangent(p, slope, number(1)), using=(zero,))


@theorem(
    "Taylor step",
    [f, g, w, t, M],
    _is_small(f(s), w(s) * (s - t), abs(M)),
    [_is_small(g(s), w(s), M), near(t, s, derivative(f, s, g(s))), f(t) == 0],
)
def smaller_than_its_slope(p: Proof) -> Theorem:
    small, _, smooth, zero = hypotheses(p)
    both = AROUND.algebra(p, s, derivative(f, s, g(s)) & (abs(g(s)) <= M * abs(w(s))), small, smooth)
    positive, close = kernel.conjuncts(p.obtain(meaning(both), delta))

    def between(q: Proof, low: Real, high: Real) -> Theorem:
        inside = q.show(implies((low <= x) & (x <= high), derivative(f, x, g(x))), at(close, x))
        there = q.obtain(q.lemma(mean_value, f, g, low, high, using=[kernel.generalize(x, inside)]), c)
        slope = q.show(abs(g(c)) <= abs(M) * abs(w(s)), there, at(close, c), q.show(abs(s - t) < delta))
        return q.algebra(q.goal, slope, q.algebra(f(s) == g(c) * (s - t), there, zero))

    def nearby(q: Proof) -> Theorem:
        unfolded(q)
        q.exhibit(delta)
        last_part(q, positive)
        q.fix(s)
        q.may_suppose(s != t, lambda r: r.algebra(r.goal, zero, r.show(s == t)))
        return q.cases(s < t, lambda r: between(r, s, t), lambda r: between(r, t, s))

    return p.nested(sides(p.goal)[0], nearby)


_ratio = where(w(u[n]) == 0, 0, f(u[n]) / w(u[n]))


@theorem(
    "Taylor remainder",
    [f, w, u, t, M],
    converges(_ratio, 0) & large(f(u[n]) == w(u[n]) * _ratio),
    [converges(u[n], t), near(t, s, abs(f(s)) <= M * abs(w(s) * (s - t)))],
)
def remainder(p: Proof) -> Theorem:
    small = on_the_way(p, *hypotheses(p))
    bound = LARGE.algebra(p, n, abs(_ratio - 0) <= abs(M) * abs(u[n] - t), small)
    vanishes = p.lemma(squeezed, u, bind("lam", n, _ratio), t, 0, abs(M), using=[bound])
    return kernel.conjoin(vanishes, LARGE.algebra(p, n, f(u[n]) == w(u[n]) * _ratio, small))


@theorem("limit rising terms", [u], exists([K], large(u[n] >= K)), [large(u[n] <= u[n + 1])])
def rising_terms(p: Proof) -> Theorem:
    onwards = p.obtain(meaning(*hypotheses(p)), N)
    p.exhibit(u[N])
    unfolded(p)
    p.exhibit(N)
    p.fix(n)
    return p.induct(n - N, lambda k: u[N] <= u[N + k], lambda _, k: [at(onwards, N + k)])


_rate = (u[n + 1] - u[n]) / (v[n + 1] - v[n])


def _bounded_below(p: Proof, term: Real, name: Real, *facts: Theorem) -> Theorem:
    rises = LARGE.algebra(p, n, term <= substitute(term, {n: n + 1}), *facts)
    return p.obtain(p.use(rising_terms, bind("lam", n, term), rises), name)


@theorem(
    "limit of Stolz and Cesàro",
    [u, v, L],
    converges(u[n] / v[n], L),
    [converges(_rate, L), large(v[n] < v[n + 1]), grows(v[n])],
)
def stolz_cesaro(p: Proof) -> Theorem:
    unfolded(p, eps)
    facts = within(p, converges(_rate, L), eps / 2), hypotheses(p)[1]
    below = _bounded_below(p, u[n] - (L - eps / 2) * v[n], K, *facts)
    above = _bounded_below(p, (L + eps / 2) * v[n] - u[n], M, *facts)
    far = within(p, grows(v[n]), 2 * (abs(K) + abs(M)) / eps)
    return in_the_end(p, below, above, far, using=(p.show(eps > 0),))


@theorem(
    "limit summable steps",
    [u, v, L],
    BIG_O(bind("lam", n, u[n]), bind("lam", n, number(1))),
    [converges(_rate, L), large(v[n + 1] < v[n]), large(v[n] > 0)],
)
def summable(p: Proof) -> Theorem:
    unfolded(p)
    facts = within(p, converges(_rate, L), 1), hypotheses(p)[1]
    below = _bounded_below(p, u[n] - (abs(L) + 1) * v[n], K, *facts)
    above = _bounded_below(p, -u[n] - (abs(L) + 1) * v[n], M, *facts)
    p.exhibit(abs(K) + abs(M))
    return in_the_end(p, below, above, hypotheses(p)[2])
