"""What networks of σ approximate on a compact set K. A function on K is written as its value at x.

A real function u is *addable* if H + u·y is approximable whenever H is, for every vector y; so one argument serves all
the outputs. Each unit σ(α·x + β) is addable, and so are linear combinations and uniform limits of addable functions.
"""

from collections.abc import Callable, Sequence

from attnproof.spec import TERMS, Claim, Int, Network, Prop, Real, Vec, compact, distance, equal, every, network, norm
from attnproof.spec.language.binders import bind, call, fresh_index, substitute
from attnproof.spec.language.folds import total
from attnproof.spec.language.quantifiers import exists, forall
from attnproof.spec.language.sorts import VECTOR
from attnproof.spec.language.terms import Number, Term, implies, number
from attnproof.spec.language.variables import Variable, as_vector, matrix, of_real, reals, symbol_of, vector
from attnproof.spec.language.vectors import as_term
from attnproof.spec.language.words import Word
from attnproof.spec.lemmas.leshno import K, N, a, approximates, b, c, d, d_out, eps, n, sigma, x
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.kernel.topology import Field
from attnproof.verify.library.filters import meaning, unfolded
from attnproof.verify.library.norms import distance_triangle
from attnproof.verify.library.sums import summed
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import rewritten
from attnproof.verify.prover.scripts import Given, Proof, Script
from attnproof.verify.prover.steps import by_induction, last_part

SETTING: list[Variable] = [sigma, d, d_out, K]  # the first variables of each lemma
(beta, factor), alpha, y, Y = reals("β λ"), vector("α", d), vector("y", d_out), matrix("Y", n, d_out)
F, H, J = (Field(name, Term, VECTOR) for name in "FHJ")
u, v = (Field(name, Real, "real") for name in "uv")
family, target, nearby = as_vector(F(x), n), as_vector(H(x), d_out), as_vector(J(x), d_out)
j = fresh_index("j")


def of_x(value: object) -> Term:
    return bind("lam", x.symbol, as_term(value))


def on_k(p: Prop) -> Prop:
    return forall([x], implies(K(x), p))


def word(name: str, variables: Sequence[Variable], p: Prop) -> Callable[..., Prop]:
    """A name for what p says of the setting and these variables."""
    symbols = list(map(symbol_of, [*SETTING, *variables]))
    sorts = {symbol.name: symbol.sort for symbol in symbols}
    named = Word(name, Prop, lambda *values: substitute(p, dict(zip(symbols, values, strict=True))), **sorts)
    return lambda value, *others: named(of_real(sigma), d, d_out, K.symbol, of_x(value), *map(of_real, others))


def lemma(name: str, variables: Sequence[Variable], conclusion: Prop, *given: Prop) -> Callable[[Script], Argument]:
    return proves(Claim(name, [*SETTING, *variables], hypotheses=[compact(d, K), *given], conclusion=conclusion))


def use(p: Proof, known: Argument, *values: object, using: Given = (), why: str = "") -> Theorem:
    """Such a lemma, in the same setting."""
    pairs = zip(known.claim.variables[len(SETTING) :], values, strict=True)
    return p.lemma(known, *SETTING, *(of_x(t) if isinstance(s, Field) else t for s, t in pairs), using=using, why=why)


def alike(p: Proof, known: Theorem, goal: Prop, *using: Given) -> Theorem:
    """The goal, from the same word of a function that has the same values by algebra."""
    old, new = (call(word.args[len(SETTING) + 1], x.symbol) for word in (known.conclusion, goal.bare))
    if old.sort == VECTOR:
        same = kernel.generalize(j, p.algebra(kernel.agree(call(old, j), call(new, j)), *using))
    else:
        same = p.algebra(kernel.agree(old, new), *using)
    return rewritten(known, goal, kernel.generalize(x.symbol, same))


def as_a_limit(p: Proof, limit: Argument) -> None:
    """By a lemma on limits, make it the goal that some function with the goal's property is within ε of its own."""
    function = p.goal.args[-1]
    premise = substitute(limit.claim.hypotheses[-1], {symbol_of(limit.claim.variables[-1]): function})
    p.suffices(kernel.discharge(premise, use(p, limit, call(function, x.symbol), using=kernel.assume(premise))))
    p.fix(eps)


def approached_by(p: Proof, known: Theorem) -> None:
    """Exhibit the function that this theorem speaks of, and fix a point x of K."""
    p.exhibit(known.conclusion.args[-1])
    last_part(p, known)
    p.fix(x)


def _for_each_eps(p: Prop) -> Prop:
    return forall([eps], implies(eps > 0, p))


approximable = word(
    "approximable", [H], _for_each_eps(exists([n, a, b, c], approximates(x, K, lambda _: target, N, eps)))
)
addable = word("addable", [u], forall([H, y], implies(approximable(target), approximable(target + u(x) * y))))
_is_a_limit = _for_each_eps(exists([J], approximable(nearby) & on_k(distance(target, nearby) < eps)))
_is_an_addable_limit = _for_each_eps(exists([v], addable(v(x)) & on_k(abs(u(x) - v(x)) <= eps)))


@lemma("zero is approximable", [], approximable(Vec.repeat(d_out, number(0))))
def zero(p: Proof) -> None:
    unfolded(p, eps)
    p.exhibit(1, Vec.repeat(1, Vec.repeat(d, 0)), Vec.repeat(1, 0), Vec.repeat(1, Vec.repeat(d_out, 0)))


@lemma("a limit is approximable", [H], approximable(target), _is_a_limit)
def limit(p: Proof) -> Theorem:
    unfolded(p, eps)
    known, first = kernel.conjuncts(p.obtain(p.apply(_is_a_limit, eps / 2), J))
    second = p.obtain(p.apply(meaning(known), eps / 2), n, a, b, c)
    p.exhibit(n, a, b, c)
    p.fix(x)
    triangle = p.lemma(distance_triangle, d_out, target, nearby, N)
    return p.algebra(p.goal, p.apply(first, x), p.apply(second, x), triangle)


@lemma("a unit is addable", [alpha, beta], addable(1 * sigma(alpha @ x + beta)))
def unit(p: Proof) -> Theorem:
    unfolded(p, H, y)
    unfolded(p, eps)
    close = p.obtain(p.apply(meaning(p.show(approximable(target))), eps), n, a, b, c)
    longer = Network(a.append(alpha), b.append(beta), c.append(y))
    p.exhibit(n + 1, longer.a, longer.b, longer.c)
    p.fix(x)
    error = target + 1 * sigma(alpha @ x + beta) * y - network(TERMS, sigma, longer, x)
    return p.show(p.goal, p.show(equal(error, target - N)), p.apply(close, x))


@lemma("a combination is addable", [u, factor, v], addable(u(x) + factor * v(x)), addable(u(x)), addable(v(x)))
def linear(p: Proof) -> Theorem:
    unfolded(p, H, y)
    once = p.apply(meaning(p.show(addable(u(x)))), H, y)
    return alike(p, p.apply(meaning(p.show(addable(v(x)))), of_x(target + u(x) * y), factor * y, using=once), p.goal)


def combination(p: Proof, *terms: tuple[Number, Theorem]) -> Theorem:
    """That 0 + c₁u₁ + c₂u₂ + … is addable, from each cᵢ and the same of uᵢ."""

    def nothing(q: Proof) -> Theorem:
        unfolded(q, H, y)
        return alike(q, q.show(approximable(target)), q.goal)

    found = p.nested(addable(0), nothing)
    for weight, known in terms:
        first, second = (call(each.conclusion.args[-1], x.symbol) for each in (found, known))
        found = use(p, linear, first, weight, second, using=[found, known])
    return found


@lemma("a limit is addable", [u], addable(u(x)), _is_an_addable_limit)
def addable_limit(p: Proof) -> Theorem:
    (near,) = p.set_aside(_is_an_addable_limit)
    unfolded(p, H, y)
    as_a_limit(p, limit)
    size, share = p.show(norm(y) >= 0), eps / (norm(y) + 1)
    known, close = kernel.conjuncts(p.obtain(p.apply(near, share, using=p.algebra(share > 0, size, eps > 0)), v))
    approached_by(p, p.apply(meaning(known), H, y))
    scaled = p.show(distance(target + u(x) * y, target + v(x) * y) <= abs(u(x) - v(x)) * norm(y))
    return p.algebra(p.goal, scaled, p.apply(close, x), size, eps > 0)


def _mixed(k: Int) -> Vec[Real]:
    return target + Vec(d_out, lambda column: summed(k, lambda i: family[i] * Y[i][column]))


_each_is_addable = every(n, lambda i: addable(family[i]))


@lemma("a mixture is approximable", [n, F, Y, H], approximable(_mixed(n)), _each_is_addable, approximable(target))
def mixture(p: Proof) -> Theorem:
    (each,), terms = p.set_aside(_each_is_addable), as_term(Vec(n, lambda i: family[i] * Y[i][j]))

    def one_more(q: Proof, k: Int) -> Theorem:
        added = q.apply(meaning(q.apply(each, k)), of_x(_mixed(k)), Y[k])
        return alike(q, added, q.goal, kernel.unfold("sum", terms, k), k >= 0)

    known = p.show(approximable(target))
    return by_induction(p, n, lambda q: alike(q, known, q.goal, kernel.unfold("sum", terms, n)), one_more)


@lemma("a sum is addable", [n, u, F], addable(u(x) * total(family)), every(n, lambda i: addable(u(x) * family[i])))
def finite_sum(p: Proof) -> Theorem:
    unfolded(p, H, y)
    mixed = use(p, mixture, n, u(x) * family, Vec.repeat(n, y), target)
    scaled = summed(n, lambda i: u(x) * family[i] * y[j]) == u(x) * total(family) * y[j]
    return alike(p, mixed, p.goal, p.show(scaled))
