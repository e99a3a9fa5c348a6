"""Derivatives: that there is only one, and the rules for sums, powers, branches and softmax."""

from attnproof.spec import (
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    dimension,
    every,
    exp,
    forall,
    function,
    implies,
    integer,
    reals,
    softmax,
    total,
    vector,
    where,
)
from attnproof.spec.language.analysis import derivative, has_slope, near
from attnproof.spec.language.binders import bind, call, fresh_index
from attnproof.spec.language.sorts import VECTOR
from attnproof.spec.language.terms import Term, expect, make, number
from attnproof.spec.language.variables import of_real
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.filters import CLOSE, Map, hypotheses, meaning, within
from attnproof.verify.prover.derived import at, described, flipped, folded, law, rewritten
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

a, b, c, s, t, delta, eps = reals("a b c s t δ ε")
f, g, h, u = map(function, "fghu")
n, i, k = integer("n"), integer("i"), integer("k")
P = expect(Prop, make("var", (), ("P", "prop")))
AROUND = CLOSE.at(t)


def near_its_tangent(p: Proof, slope: Theorem, error: Real) -> Theorem:
    """|f(s) − f(t) − a(s − t)| ≤ error·|s − t| near t."""
    return p.apply(kernel.modus_ponens(at(kernel.cite("derivative"), *slope.conclusion.args), slope), error)


def moved(slope: Theorem, goal: Prop, same_values: Theorem, *same_slope: Theorem) -> Theorem:
    """The goal, from the derivative of a function that has the same value at each s."""
    return rewritten(slope, goal, kernel.generalize(s, same_values), *same_slope)


@theorem("derivative is unique", [f, t, a, b], a == b, [derivative(f, t, a), derivative(f, t, b)])
def unique(p: Proof) -> Theorem:
    p.may_suppose(a != b)
    tangents = [near_its_tangent(p, slope, abs(a - b) / 4) for slope in hypotheses(p)[:2]]
    absurd = AROUND.algebra(p, s, (s <= t) | (a == b), *tangents)
    positive, close = kernel.conjuncts(p.obtain(meaning(absurd), delta))
    return p.algebra(p.goal, positive, at(close, t + delta / 2))


@theorem("derivative as a value", [f, t, a], derivative(f, t) == a, [derivative(f, t, a)])
def value_of_the_slope(p: Proof) -> Theorem:
    (slope,), value = hypotheses(p), derivative(f, t)
    return p.use(unique, f.symbol, t, value, a, kernel.conjoin(p.apply(described(value, a)), slope))


@theorem(
    "derivative keeps a sign",
    [f, t, a],
    near(t, s, implies(f(t) > 0, f(s) > 0) & implies(f(t) < 0, f(s) < 0)),
    [derivative(f, t, a), f(t) != 0],
)
def keeps_a_sign(p: Proof) -> Theorem:
    slope, nonzero = hypotheses(p)
    reach = abs(f(t)) / (abs(a) + 1)
    facts = near_its_tangent(p, slope, number(1)), p.use(within, t, reach, p.algebra(reach > 0, nonzero))
    return AROUND.algebra(p, s, expect(Prop, call(p.goal.args[2], s)), *facts)


@theorem("derivative is local", [f, g, t, a], derivative(f, t, a), [derivative(g, t, a), near(t, s, f(s) == g(s))])
def is_local(p: Proof) -> Theorem:
    _, same = hypotheses(p)
    return p.fact("derivative of the same values nearby", f, g, t, a, delta, using=[p.obtain(meaning(same), delta)])


@theorem(
    "derivative of a choice",
    [P, f, g, t, a, b],
    derivative(lambda s: where(P, f(s), g(s)), t, where(P, a, b)),
    [implies(P, derivative(f, t, a)), implies(~P, derivative(g, t, b))],
)
def of_a_choice(p: Proof) -> Theorem:
    def taken(q: Proof, piece: Real, slope: Real) -> Theorem:
        same = q.show(where(P, f(s), g(s)) == piece), q.show(where(P, a, b) == slope)
        return moved(q.show(has_slope(bind("lam", s, piece), t, slope)), q.goal, *same)

    return p.cases(P, lambda q: taken(q, f(s), a), lambda q: taken(q, g(s), b))


_pieces = all_of(implies(u(s) < 0, h(s) == f(s)), implies(u(s) > 0, h(s) == g(s)), (h(s) == f(s)) | (h(s) == g(s)))


@theorem(
    "derivative of a branch",
    [h, u, f, g, t, c, a, b, P],
    derivative(h, t, where(P, a, b)),
    [
        forall([s], _pieces),
        implies(u(t) < 0, P) & implies(u(t) > 0, ~P),
        derivative(u, t, c),
        implies(u(t) <= 0, derivative(f, t, a)),
        implies(u(t) >= 0, derivative(g, t, b)),
        implies(u(t) == 0, (f(t) == g(t)) & (a == b)),
    ],
)
def of_a_branch(p: Proof) -> Theorem:
    """Where u changes its sign, the two pieces must agree in their values and their slopes."""
    pieces, *known = hypotheses(p)
    slope = where(P, a, b)

    def one_piece(q: Proof, side: Prop, piece: Term, rate: Real) -> Theorem:
        sign = q.show(side)
        same = h(s) == expect(Real, call(piece, s))
        nearby = AROUND.algebra(q, s, same, q.lemma(keeps_a_sign, u, t, c), using=(sign, at(pieces, s)))
        return rewritten(
            q.lemma(is_local, h, piece, t, rate, using=[nearby]), q.goal, q.algebra(rate == slope, sign, *known)
        )

    p.may_suppose(u(t) >= 0, lambda q: one_piece(q, u(t) < 0, f.symbol, a))
    p.may_suppose(u(t) <= 0, lambda q: one_piece(q, u(t) > 0, g.symbol, b))
    p.suffices(flipped(at(kernel.cite("derivative"), of_real(h), t, slope)))
    p.fix(eps)
    facts = [near_its_tangent(p, p.show(derivative(*rule)), eps) for rule in ((f, t, a), (g, t, b))]
    agreed = p.show(all_of(h(t) == f(t), h(t) == g(t), a == b, slope == a), at(pieces, t), *known)
    return AROUND.algebra(p, s, expect(Prop, call(p.goal.args[2], s)), *facts, using=(agreed, at(pieces, s)))


def combined(name: str, first: Theorem, second: Theorem) -> Theorem:
    """The fact on a sum, a product or a composition of two functions, whose derivatives are given."""
    (outer, _, rate), (inner, point, inner_rate) = first.conclusion.args, second.conclusion.args
    general = at(kernel.cite(f"derivative of a {name}"), outer, inner, point, rate, inner_rate)
    return kernel.modus_ponens(general, kernel.conjoin(first, second))


F, G = Map("F", ("real", VECTOR)), vector("G", n)
_each = every(n, lambda j: derivative(lambda s: F[s, j], t, G[j]))


def _summed(m: Int) -> Prop:
    return has_slope(bind("lam", s, folded("sum", i, F[s, i], m)), t, folded("sum", i, G[i].bare, m))


@theorem("derivative of a finite sum", [n, F, G, t], _summed(n), [_each])
def of_a_sum(p: Proof) -> Theorem:
    def unfolded(q: Proof, m: Int, part: int) -> list[Theorem]:
        entries = bind("lam", i, F[s, i]), bind("lam", i, G[i].bare)
        return [q.apply(kernel.conjuncts(kernel.unfold("sum", each, m))[part]) for each in entries]

    def empty(q: Proof, m: Int) -> Theorem:
        return moved(law("derivative of a constant", 0, t), _summed(m), *unfolded(q, m, 2))

    def one_more(q: Proof, m: Int) -> list[Theorem]:
        return [moved(combined("sum", q.show(_summed(m)), q.apply(_each, m)), _summed(m + 1), *unfolded(q, m, 1))]

    start = empty(p, expect(Int, number(0)))
    return p.cases(n <= 0, lambda q: empty(q, n), lambda q: q.induct(n, _summed, one_more, using=[start]))


w = vector("w", n)


@theorem(
    "derivative of a linear form",
    [n, F, G, t, w],
    derivative(lambda s: w @ Vec(n, lambda j: F[s, j]), t, w @ G),
    [_each],
)
def of_a_linear_form(p: Proof) -> Theorem:
    def scaled(q: Proof, j: Int) -> Theorem:
        product = combined("product", law("derivative of a constant", w[j], t), q.apply(_each, j))
        return rewritten(product, q.goal, kernel.field(expect(Real, product.conclusion.args[2]), w[j] * G[j]))

    each = p.each(every(n, lambda j: derivative(lambda s: w[j] * F[s, j], t, w[j] * G[j])), scaled)
    return p.lemma(of_a_sum, n, lambda s: Vec(n, lambda j: w[j] * F[s, j]), w * G, t, using=[each])


def _power(m: Int) -> Prop:
    return derivative(lambda s: f(s) ** m, t, m * f(t) ** (m - 1) * a)


@theorem("derivative of a whole power", [f, k, t, a], _power(k), [k >= 0, derivative(f, t, a)])
def of_a_whole_power(p: Proof) -> Theorem:
    slope, zero = hypotheses(p)[1], expect(Int, number(0))

    def one_more(q: Proof, m: Int) -> list[Theorem]:
        product, wanted = combined("product", slope, q.show(_power(m))), _power(m + 1)
        laws = law("power step", f(t), m - 1), q.show(m >= 0)
        same = q.algebra(kernel.agree(product.conclusion.args[2], wanted.args[2]), *laws)
        return [moved(product, wanted, q.fact("power step", f(s), m), same)]

    same = p.fact("power 0", f(s), 0), p.algebra(kernel.agree(number(0), _power(zero).args[2]))
    return p.induct(k, _power, one_more, using=[moved(law("derivative of a constant", 1, t), _power(zero), *same)])


_SOFTMAX = softmax(vector("s", dimension("n")))[i].bare.args[0]


def scores_of(term: Term) -> tuple[Term, Term, Term] | None:
    """The n, s and i of softmax(s)[i]."""
    if term.op == "app" and term.args[0].op == "definition" and term.args[0].args[0] is _SOFTMAX.args[0]:
        return term.args[0].args[1], term.args[0].args[2], term.args[1]
    return None


def _weight(length: Term, scores: Term, index: Term) -> Real:
    return expect(Real, call(make("definition", (_SOFTMAX.args[0], length, scores), _SOFTMAX.data), index))


def softmax_rate(length: Term, scores: Term, rates: Term, index: Term) -> Real:
    """How fast a weight changes: by its score's rate, less the mean of the rates."""
    j = fresh_index()
    mean = folded("sum", j, _weight(length, scores, j) * expect(Real, call(rates, j)), length)
    return _weight(length, scores, index) * (expect(Real, call(rates, index)) - mean)


@theorem(
    "derivative of softmax",
    [n, F, G, t, k],
    derivative(
        lambda s: _weight(n, bind("lam", i, F[s, i]), k), t, softmax_rate(n, bind("lam", i, F[t, i]), G.symbol, k)
    ),
    [n >= 1, _each, has_slope(bind("lam", s, F[s, k]), t, call(G.symbol, k))],
    effort=Effort.QUICK,
)
def of_softmax(p: Proof) -> Theorem:
    def raised(slope: Theorem, j: Int) -> Theorem:
        return combined("composition", law("derivative of exp", F[t, j]), slope)

    rates, mass = Vec(n, lambda j: exp(F[t, j]) * G[j]), total(Vec(n, lambda j: exp(F[t, j])))
    each = p.each(
        every(n, lambda j: derivative(lambda s: exp(F[s, j]), t, rates[j])), lambda q, j: [raised(q.apply(_each, j), j)]
    )
    summed = p.lemma(of_a_sum, n, bind("lam", s, bind("lam", i, exp(F[s, i]))), rates, t, using=[each])
    reciprocal = combined("composition", p.fact("derivative of the reciprocal", mass), summed)
    quotient = combined("product", raised(hypotheses(p)[2], k), reciprocal)
    (found, _, rate), (wanted, _, wanted_rate) = quotient.conclusion.args, p.goal.args
    same = p.algebra(kernel.agree(call(found, s), call(wanted, s)), p.show(total(Vec(n, lambda j: exp(F[s, j]))) > 0))
    return moved(quotient, p.goal, same, p.show(kernel.agree(rate, wanted_rate)))
