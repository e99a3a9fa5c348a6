"""Limits of sequences: sums, products, functions, squeezing, and what tends to infinity."""

from collections.abc import Callable

from attnproof.spec import Int, Prop, Real, every, exp, function, implies, integer, log, reals, sqrt, vector
from attnproof.spec.language.analysis import derivative, near
from attnproof.spec.language.binders import bind, call
from attnproof.spec.language.growth import CONVERGES, GROWS, for_large
from attnproof.spec.language.sorts import VECTOR
from attnproof.spec.language.terms import Number, expect, make, number
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.derivatives import near_its_tangent
from attnproof.verify.library.exponential import exp_between_tangents, exp_order
from attnproof.verify.library.filters import LARGE, Map, hypotheses, meaning, past, said, somewhere, unfolded
from attnproof.verify.prover.derived import at, folded, law, rewritten
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof, Script
from attnproof.verify.prover.theorems import theorem

n, m, i, N = map(integer, "nmiN")
a, A, B, K, L, M, s, t, delta, eps = reals("a A B K L M s t δ ε")
u, v, w = (Map(name, VECTOR) for name in "uvw")
f, P, Q = function("f"), Map("P", ("real", "prop")), Map("P", ("int", "prop"))


def converges(term: Real, limit: Number) -> Prop:
    return CONVERGES(bind("lam", n, term), number(limit))


def grows(term: Real) -> Prop:
    return GROWS(bind("lam", n, term))


def large(p: Prop) -> Prop:
    return for_large(n, p)


def in_the_end(p: Proof, *facts: Theorem, using: tuple[Theorem, ...] = ()) -> Theorem:
    """A goal on large n, by one step of algebra."""
    return LARGE.algebra(p, n, expect(Prop, call(p.goal.args[1], n)), *facts, using=using)


def from_bounds(facts: Callable[[Proof], list[Theorem]], *using: Callable[[Proof], Theorem]) -> Script:
    """For a goal that a sequence converges, or tends to infinity: given ε, or M, it follows from these facts."""

    def script(p: Proof) -> Theorem:
        unfolded(p)
        p.fix(eps if p.goal.args[0].op == "implies" else M)
        return in_the_end(p, *facts(p), using=(*hypotheses(p), *(step(p) for step in using)))

    return script


def within(p: Proof, word: Prop, bound: Number) -> Theorem:
    """That a sequence is so near its limit, or so large, for large n."""
    return p.apply(meaning(p.show(word)), bound)


constant = theorem("limit of a constant", [a], converges(a, a), by=from_bounds(lambda _: []))
_both = [converges(u[n], A), converges(v[n], B)]
_dominated = large(abs(w[n] - L) <= K * (abs(u[n] - A) + abs(v[n] - B)))
dominated = theorem(
    "limit dominated",
    [u, v, w, A, B, L, K],
    converges(w[n], L),
    [*_both, _dominated],
    by=from_bounds(lambda p: [*(within(p, each, eps / (2 * abs(K) + 1)) for each in _both), p.show(_dominated)]),
)


def _by_domination(p: Proof, factor: Real | int, *facts: Theorem, second: tuple[Map, Real] = (u, A)) -> Theorem:
    (_, sequence, limit), (other, its_limit) = p.goal.args, second
    gap = abs(expect(Real, call(sequence, n)) - expect(Real, limit))
    bound = LARGE.algebra(p, n, gap <= factor * (abs(u[n] - A) + abs(other[n] - its_limit)), *facts)
    return p.lemma(dominated, u, other, sequence, A, its_limit, limit, factor, using=[bound])


@theorem("limit squeezed", [u, w, A, L, K], converges(w[n], L), [_both[0], large(abs(w[n] - L) <= K * abs(u[n] - A))])
def squeezed(p: Proof) -> Theorem:
    return _by_domination(p, abs(K), hypotheses(p)[1])


@theorem("limit of equal terms", [u, w, A], converges(w[n], A), [_both[0], large(w[n] == u[n])])
def of_equal_terms(p: Proof) -> Theorem:
    return _by_domination(p, 1, hypotheses(p)[1])


@theorem("limit of a sum", [u, v, A, B], converges(u[n] + v[n], A + B), _both)
def of_a_sum(p: Proof) -> Theorem:
    return _by_domination(p, 1, second=(v, B))


sizes = theorem("limit sizes", [s, t, A, B], (abs(s + t) <= A + B) & (abs(s * t) <= A * B), [abs(s) <= A, abs(t) <= B])


@theorem("limit of a product", [u, v, A, B], converges(u[n] * v[n], A * B), _both)
def of_a_product(p: Proof) -> Theorem:
    x, y, close = u[n] - A, v[n] - B, within(p, _both[0], 1)
    parts = [p.lemma(sizes, u[n], y, abs(A) + 1, abs(y), using=[said(close, n)]), p.lemma(sizes, B, x, abs(B), abs(x))]
    gap = p.algebra(abs(u[n] * v[n] - A * B) <= (abs(A) + 1) * abs(y) + abs(B) * abs(x), *parts)
    return _by_domination(p, abs(A) + abs(B) + 1, LARGE.of(p.use, n, gap, close), second=(v, B))


@theorem("limit is unique", [u, A, B], A == B, [converges(u[n], A), converges(u[n], B)])
def unique(p: Proof) -> Theorem:
    p.may_suppose(A != B)
    never = LARGE.algebra(p, n, A == B, *(within(p, word, abs(A - B) / 2) for word in p.hypotheses[:2]))
    return p.obtain(p.use(somewhere, never.conclusion.args[1], never), N)


@theorem(
    "limit of a bounded multiple", [u, v, K], converges(u[n] * v[n], 0), [converges(u[n], 0), large(abs(v[n]) <= K)]
)
def of_a_bounded_multiple(p: Proof) -> Theorem:
    bound = LARGE.algebra(p, n, abs(u[n] * v[n] - 0) <= K * abs(u[n] - 0), hypotheses(p)[1])
    return p.lemma(squeezed, u, p.goal.args[1], 0, 0, K, using=[bound])


of_an_absolute_value = theorem(
    "limit of an absolute value", [u, A], converges(abs(u[n]), abs(A)), _both[:1], by=lambda p: _by_domination(p, 1)
)


@theorem("limit comes near", [u, A, P], large(P.holds(u[n])), [_both[0], near(A, s, P.holds(s))])
def comes_near(p: Proof) -> Theorem:
    positive, close = kernel.conjuncts(p.obtain(meaning(hypotheses(p)[1]), delta))
    return in_the_end(p, kernel.modus_ponens(at(meaning(hypotheses(p)[0]), delta), positive), using=(at(close, u[n]),))


def on_the_way(p: Proof, limit: Theorem, nearby: Theorem) -> Theorem:
    """What holds near a sequence's limit holds of its terms, for large n."""
    return p.use(comes_near, *limit.conclusion.args[1:], nearby.conclusion.args[2], kernel.conjoin(limit, nearby))


@theorem("limit of a function", [f, u, A, a], converges(f(u[n]), f(A)), [_both[0], derivative(f, A, a)])
def of_a_function(p: Proof) -> Theorem:
    limit, slope = hypotheses(p)
    return _by_domination(p, abs(a) + 1, on_the_way(p, limit, near_its_tangent(p, slope, number(1))))


F, G = Map("F", ("int", VECTOR)), vector("G", m)
_each = every(m, lambda j: converges(F[j, n], G[j]))


def _summed(k: Int) -> Prop:
    return converges(folded("sum", i, F[i, n], k), folded("sum", i, G[i].bare, k))


@theorem("limit of a finite sum", [m, F, G], _summed(m), [m >= 0, _each])
def of_a_finite_sum(p: Proof) -> Theorem:
    def one_back(q: Proof, found: Theorem, k: Int, part: int, goal: Prop) -> Theorem:
        entries = bind("lam", i, F[i, n]), bind("lam", i, G[i].bare)
        terms, limit = (q.apply(kernel.conjuncts(kernel.unfold("sum", each, k))[part]) for each in entries)
        return rewritten(found, goal, kernel.generalize(n, terms), limit)

    def one_more(q: Proof, k: Int) -> list[Theorem]:
        so_far, last = q.show(_summed(k)), q.apply(_each, k)
        (_, first, A), (_, second, B) = so_far.conclusion.args, last.conclusion.args
        return [one_back(q, q.use(of_a_sum, first, second, A, B, kernel.conjoin(so_far, last)), k, 1, _summed(k + 1))]

    zero = expect(Int, number(0))
    return p.induct(m, _summed, one_more, using=[one_back(p, p.use(constant, 0), zero, 0, _summed(zero))])


n_grows = theorem("limit of n", [], grows(n), by=from_bounds(lambda p: [p.use(past, M)]))
_above = large(v[n] >= K * u[n])
grows_too = theorem(
    "limit pushed up",
    [u, v, K],
    grows(v[n]),
    [grows(u[n]), K > 0, _above],
    by=from_bounds(lambda p: [within(p, grows(u[n]), M / K), p.show(_above)]),
)
log_grows = theorem(
    "limit of log",
    [u],
    grows(log(u[n])),
    [grows(u[n])],
    by=from_bounds(
        lambda p: [within(p, grows(u[n]), exp(M))],
        lambda p: kernel.conjoin(law("exp positive", M), law("exp of log", u[n]), p.use(exp_order, M, log(u[n]))),
    ),
)
exp_vanishes = theorem(
    "limit of exp",
    [u],
    converges(exp(u[n]), 0),
    [grows(-u[n])],
    by=from_bounds(
        lambda p: [within(p, grows(-u[n]), 1 / eps)],
        lambda p: kernel.conjoin(law("exp positive", u[n]), p.use(exp_between_tangents, u[n])),
    ),
)


@theorem("limit log below half", [t], 2 * log(t) <= t, [t > 0])
def log_below_half(p: Proof) -> Theorem:
    half = log(t) / 2
    laws = law("exp of a sum", half, half), law("exp above its tangent", half), law("exp of log", t)
    return p.algebra(p.goal, *laws, *hypotheses(p))


# For t = a·exp(s), where exp(s) is a scale of growth.
_SCALED = t == a * exp(s)


scale_taken_out = theorem("scale taken out", [t, a, s], _SCALED, [t * exp(-s) == a], effort=Effort.QUICK)
scale_of_a_reciprocal = theorem(
    "scale of a reciprocal", [t, a, s], 1 / t == 1 / a * exp(-s), [_SCALED, a != 0], effort=Effort.QUICK
)


scale_of_a_log = theorem("scale of a log", [t, a, s], log(t) == log(a) + s, [_SCALED, a > 0], effort=Effort.QUICK)


@theorem("scale of a root", [t, a, s], sqrt(t) == sqrt(a) * exp(s / 2), [_SCALED, a > 0])
def scale_of_a_root(p: Proof) -> Theorem:
    return p.algebra(p.goal, *hypotheses(p), law("exp of a sum", s / 2, s / 2), law("exp positive", s / 2))


@theorem("eventually along a progression", [Q, m, i], large(Q.holds(m * n + i)), [m >= 1, large(Q.holds(n))])
def along_a_progression(p: Proof) -> Theorem:
    unfolded(p)
    onwards = p.obtain(meaning(hypotheses(p)[1]), N)
    p.exhibit(abs(N) + abs(i))
    p.fix(n)
    return p.algebra(p.goal, at(onwards, m * n + i), *hypotheses(p))


def _on_both_sides(distance: Real) -> Prop:
    return P.holds(t + 1 / distance) & P.holds(t - 1 / distance)


_along_all = expect(Prop, bind("forall", u.symbol, implies(grows(u[n]), large(_on_both_sides(u[n])))))


@theorem("near along sequences", [t, P], near(t, s, P.holds(s)), [P.holds(t), _along_all])
def along_sequences(p: Proof) -> Theorem:
    """Otherwise there is, for each n, a distance below 1/(|n| + 1) at which P fails. These make a sequence."""
    centre, sequences = hypotheses(p)
    fails = bind("lam", a, (a > abs(n)) & ~_on_both_sides(a))
    chosen, opened = expect(Real, make("the", (fails,))), kernel.expand(p.goal)
    p.may_suppose(~p.goal)
    radius = kernel.instantiate(expect(Prop, opened.conclusion.args[1]), 1 / (abs(n) + 1))
    everywhere = expect(Prop, radius.conclusion.args[0].args[1])
    known = p.show(~p.goal), opened, radius, centre, kernel.assume(kernel.choice(everywhere, s))
    described = at(kernel.cite("the real"), fails, 1 / abs(s - t))
    bad = kernel.eliminate(everywhere, s, p.algebra(expect(Prop, call(fails, chosen)), *known, described))
    above = LARGE.algebra(p, n, chosen >= 1 * n, using=(bad,))
    far = p.lemma(grows_too, bind("lam", n, n), bind("lam", n, chosen), 1, using=[p.use(n_grows), above])
    never = LARGE.algebra(p, n, n < n, p.apply(sequences, bind("lam", n, chosen), using=[far]), using=(bad,))
    return p.algebra(p.goal, p.obtain(p.use(somewhere, never.conclusion.args[1], never), N))


@theorem(
    "limit of difference quotients",
    [f, t, a, K],
    converges(n * (f(t + K / n) - f(t)), K * a),
    [derivative(f, t, a), abs(K) == 1, converges(t + K / n, t)],
)
def of_difference_quotients(p: Proof) -> Theorem:
    slope, unit, limit = hypotheses(p)
    unfolded(p, eps)
    facts = on_the_way(p, limit, near_its_tangent(p, slope, eps / 2)), p.use(past, 0)
    return in_the_end(p, *facts, using=(unit, p.show(eps > 0)))
