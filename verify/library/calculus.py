"""The mean value theorem and its first consequences. The function g is the derivative of f on [s, t]."""

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    every,
    exists,
    forall,
    function,
    implies,
    integer,
    reals,
    vector,
    where,
)
from attnproof.spec.language.analysis import derivative
from attnproof.spec.language.binders import bind
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.sorts import VECTOR
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.derivatives import of_a_linear_form
from attnproof.verify.library.filters import Map
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import Stated, theorem

s, t, x, c, L = reals("s t x c L")
f, g = function("f"), function("g")


def throughout(p: Prop) -> Prop:
    return forall([x], implies((s <= x) & (x <= t), p))


def somewhere_inside(p: Prop) -> Prop:
    return exists([x], all_of(s < x, x < t, p))


SMOOTH = throughout(derivative(f, x, g(x)))


@theorem("calculus mean value", [f, g, s, t], somewhere_inside(f(t) - f(s) == g(x) * (t - s)), [s < t, SMOOTH])
def mean_value(p: Proof) -> Theorem:
    return p.fact("mean value", f, g, s, t, using=[p.fact("differentiable is continuous", f, g, s, t)])


@theorem("calculus Rolle", [f, g, s, t], somewhere_inside(g(x) == 0), [s < t, SMOOTH, f(s) == f(t)])
def rolle(p: Proof) -> Theorem:
    there = p.obtain(p.lemma(mean_value, f, g, s, t), c)
    p.exhibit(c)
    return there


def by_the_mean_value(p: Proof) -> Theorem:
    """For a goal that follows from a bound on the derivative, and is plain if s = t."""
    p.may_suppose(s < t)
    return p.obtain(p.lemma(mean_value, f, g, s, t), c)


def consequence(name: str, more: list[Real], order: Prop, bound: Prop, conclusion: Prop) -> Stated:
    return theorem(name, [f, g, s, t, *more], conclusion, [order, SMOOTH, throughout(bound)], by=by_the_mean_value)


increasing = consequence("calculus increasing", [], s <= t, g(x) >= 0, f(s) <= f(t))
strictly_increasing = consequence("calculus strictly increasing", [], s < t, g(x) > 0, f(s) < f(t))
decreasing = consequence("calculus decreasing", [], s <= t, g(x) <= 0, f(t) <= f(s))
lipschitz = consequence("calculus Lipschitz", [L], s <= t, abs(g(x)) <= L, abs(f(t) - f(s)) <= L * (t - s))


n, i = integer("n"), integer("i")
u, v = vector("u", n + 1), vector("v", n)


def _interlaced(m: Int) -> Prop:
    return exists([v], every(m, lambda j: all_of(u[j] < v[j], v[j] < u[j + 1], g(v[j]) == 0)))


@theorem(
    "calculus zeros interlace",
    [f, g, n, u],
    _interlaced(n),
    [
        n >= 0,
        forall([x], derivative(f, x, g(x))),
        every(n, lambda j: u[j] < u[j + 1]),
        every(n + 1, lambda j: f(u[j]) == 0),
    ],
)
def zeros_interlace(p: Proof) -> Theorem:
    """Rolle's theorem between each zero and the next, with the points gathered into a vector one by one."""

    def one_more(q: Proof, m: Int) -> Theorem:
        so_far = q.obtain(q.apply(_interlaced(m)), v)
        last = q.obtain(q.lemma(rolle, f, g, u[m], u[m + 1]), c)
        q.exhibit(bind("lam", i, where(i == m, c, v[i])))
        return q.show(q.goal, so_far, last)

    return p.induct(n, _interlaced, one_more, using=[p.nested(_interlaced(as_int(0)), lambda q: q.exhibit(v))])


m = integer("m")
F, G = Map("F", ("real", VECTOR)), Map("G", ("real", VECTOR))
start, end, w = (vector(name, m) for name in "uvw")


def on_the_way(p: Prop) -> Prop:
    return forall([t], implies((t >= 0) & (t <= 1), p))


def _velocity(point: Real) -> Vec[Real]:
    return Vec(m, lambda j: G[point, j])


MOVES = on_the_way(every(m, lambda j: derivative(lambda s: F[s, j], t, G[t, j])))


@theorem(
    "calculus mean value along a segment",
    [m, F, G, start, end, w],
    exists([t], all_of(t > 0, t < 1, w @ (end - start) == w @ _velocity(t))),
    [MOVES, every(m, lambda j: F[0, j] == start[j]), every(m, lambda j: F[1, j] == end[j])],
    effort=Effort.QUICK,
)
def along_a_segment(p: Proof) -> Theorem:
    """F(t), such as f(y + t(x − y)), runs from u to v at the velocity G(t). The theorem in one variable is for w·F."""

    def height(point: Real) -> Real:
        return w @ Vec(m, lambda j: F[point, j])

    def smooth(q: Proof) -> Theorem:
        q.fix(x)
        return q.lemma(of_a_linear_form, m, F, _velocity(x), x, w, using=[q.apply(MOVES, x)])

    throughout = forall([x], implies((x >= 0) & (x <= 1), derivative(height, x, w @ _velocity(x))))
    found = p.lemma(mean_value, height, lambda point: w @ _velocity(point), 0, 1, using=[p.nested(throughout, smooth)])
    there = p.obtain(found, c)
    p.exhibit(c)
    return p.show(p.goal, there)
