"""Everything that the kernel takes from textbooks. A verdict lists the families that its proof cited.

A vector is a map from indices to reals, and ℝ^d measures only its first d entries.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from attnproof.spec.language.analysis import compact, continuous, piecewise_continuous, polynomial
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.binders import bind
from attnproof.spec.language.operators import FUNCTIONS, cos, erf, exp, log, own_domain, sin, tanh
from attnproof.spec.language.quantifiers import (
    below,
    dimension,
    every,
    exists,
    forall,
    function,
    reals,
    scalar_field,
    subset,
    vector,
    vector_field,
)
from attnproof.spec.language.terms import FOLDS, Prop, Real, Term, all_of, apply, expect, implies, make, pi, prop, where
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas.leshno import LESHNO

FAMILIES = {
    "laws of exp": "exp is positive and strictly increasing, exp(s + t) = exp(s)·exp(t), exp(t) ≥ 1 + t, "
    "log is its inverse, and tanh(t) = (exp(2t) − 1)/(exp(2t) + 1).",
    "ranges of functions": "sin² + cos² = 1, tanh and erf lie strictly between −1 and 1, and 3.14159 < π < 3.1416.",
    "closure of continuity": "Constants, coordinates and elementary functions are continuous where defined, "
    "and so are their compositions, finite sums, products and maxima.",
    "pasting lemma": "Continuous pieces on two closed sets that agree on the overlap make a continuous function.",
    "definition of continuity": "The ε-δ definition.",
    "extreme value theorem": "A continuous function on a compact set is bounded.",
    "Heine-Borel": "A closed box is compact.",
    "polynomials": "A polynomial that vanishes on a half-line is zero, and exp is not a polynomial.",
    "a removable jump is piecewise continuous": "A reading of the printed hypothesis: a function that differs "
    "from a continuous one at a single point counts as piecewise continuous.",
    "leshno": LESHNO.says,
}


@dataclass(frozen=True)
class Fact:
    family: str
    statement: Prop


d, i, n = dimension("d"), dimension("i"), dimension("n")
s, t, eps, delta, bound = reals("s t ε δ M")
x, y, K, sigma = vector("x", d), vector("y", d), subset("K"), function("σ")
f, g, u, v = map(scalar_field, "fguv")
CLOSED_UNDER = {
    **dict.fromkeys(["neg", *(name for name, row in FUNCTIONS.items() if row.continuous)], 1),
    **dict.fromkeys(("add", "sub", "mul", "div", "min", "max"), 2),
}


def _any(symbol: Term, body: Prop) -> Prop:
    """∀ over every value of the symbol's sort; `forall` starts integers at 1."""
    return expect(Prop, bind("forall", symbol, body))


def _on_k(body: Prop) -> Prop:
    return forall([x], implies(K(x), body))


def _rule(symbols: list[Term], premise: Prop, conclusion: Prop) -> Prop:
    statement = implies(premise, conclusion)
    for symbol in reversed([d, K.symbol, *symbols]):
        statement = _any(symbol, statement)
    return statement


def _closure() -> Iterator[tuple[str, Prop]]:
    yield "constant", _rule([t], all_of(), continuous(d, lambda _: t, K))
    yield "coordinate", _rule([i], below(i, d), continuous(d, lambda z: z[i], K))
    yield ("same values", _rule([f.symbol, g.symbol], continuous(d, g, K) & _on_k(f(x) == g(x)), continuous(d, f, K)))
    yield ("natural power", _rule([f.symbol, n], continuous(d, f, K) & (n >= 0), continuous(d, lambda z: f(z) ** n, K)))
    both = [continuous(d, f, K), continuous(d, g, K)]
    positive_base = all_of(*both, _on_k((f(x) > 0) | ((f(x) >= 0) & (g(x) > 0))))
    yield "pow", _rule([f.symbol, g.symbol], positive_base, continuous(d, lambda z: f(z) ** g(z), K))
    for op, arity in CLOSED_UNDER.items():
        parts = [f, g][:arity]

        def composed(z: Vec[Real], op: str = op, arity: int = arity) -> Real:
            return apply(op, *[f(z), g(z)][:arity])

        domain = own_domain(composed(x))
        premise = prop("and", *both[:arity], *([_on_k(domain)] if domain is not all_of() else []))
        yield op, _rule([part.symbol for part in parts], premise, continuous(d, composed, K))
    entries = vector_field("F", n)
    for op in FOLDS:

        def folded(z: Vec[Real], op: str = op) -> Real:
            return TERMS.fold(op, entries(z))

        premise = continuous(d, entries, K) & own_domain(folded(x))
        yield op, _rule([entries.symbol, n], premise, continuous(d, folded, K))
    case = expect(Prop, make("var", (), ("P", "prop")))
    premise = implies(case, both[0]) & implies(~case, both[1])
    yield ("cases", _rule([case, f.symbol, g.symbol], premise, continuous(d, lambda z: where(case, f(z), g(z)), K)))


def _pasting(relation: str) -> Prop:
    premise = all_of(
        continuous(d, u, K),
        continuous(d, v, K),
        continuous(d, f, lambda z: K(z) & (u(z) <= v(z))),
        continuous(d, g, lambda z: K(z) & (u(z) >= v(z))),
        _on_k(implies(u(x) == v(x), f(x) == g(x))),
    )
    pasted = continuous(d, lambda z: where(prop(relation, u(z), v(z)), f(z), g(z)), K)
    return _rule([u.symbol, v.symbol, f.symbol, g.symbol], premise, pasted)


def _epsilon_delta() -> Prop:
    near = K(y) & every(d, lambda j: abs(y[j] - x[j]) < delta)
    controlled = exists([delta], (delta > 0) & forall([y], implies(near, abs(f(y) - f(x)) < eps)))
    return _rule([f.symbol], continuous(d, f, K), forall([x, eps], implies(K(x) & (eps > 0), controlled)))


def _box(z: Vec[Real]) -> Prop:
    return every(d, lambda j: (s <= z[j]) & (z[j] <= t))


def _facts() -> Iterator[tuple[str, str, Prop]]:
    for name, statement in {
        "exp positive": forall([t], exp(t) > 0),
        "exp increasing": forall([s, t], implies(s < t, exp(s) < exp(t))),
        "exp of a sum": forall([s, t], exp(s + t) == exp(s) * exp(t)),
        "exp of 0": exp(0) == 1,
        "exp above its tangent": forall([t], exp(t) >= 1 + t),
        "exp of log": forall([t], implies(t > 0, exp(log(t)) == t)),
        "tanh by exp": forall([t], tanh(t) * (exp(2 * t) + 1) == exp(2 * t) - 1),
    }.items():
        yield name, "laws of exp", statement
    for name, statement in {
        "Pythagoras": forall([t], sin(t) * sin(t) + cos(t) * cos(t) == 1),
        "range of tanh": forall([t], abs(tanh(t)) < 1),
        "range of erf": forall([t], abs(erf(t)) < 1),
        "range of pi": (pi > 3.14159) & (pi < 3.1416),
    }.items():
        yield name, "ranges of functions", statement
    for name, statement in _closure():
        yield f"continuous {name}", "closure of continuity", statement
    for relation in ("lt", "le"):
        yield f"continuous pasting {relation}", "pasting lemma", _pasting(relation)
    yield "epsilon delta", "definition of continuity", _epsilon_delta()
    bounded = exists([bound], (bound > 0) & _on_k(f(x) <= bound))
    yield "bounded", "extreme value theorem", _rule([f.symbol], compact(d, K) & continuous(d, f, K), bounded)
    yield "box compact", "Heine-Borel", forall([d, s, t], compact(d, _box))
    vanishes = polynomial(sigma) & forall([t], implies(t > 0, sigma(t) == 0))
    yield "polynomial zero", "polynomials", forall([sigma], implies(vanishes, forall([t], sigma(t) == 0)))
    yield "exp not polynomial", "polynomials", ~polynomial(exp)
    tau = function("τ")
    mended = continuous(1, lambda z: tau(z[0])) & forall([t], implies(t != s, sigma(t) == tau(t)))
    reading = forall([sigma, tau, s], implies(mended, piecewise_continuous(sigma)))
    yield "removable jump", "a removable jump is piecewise continuous", reading
    yield "leshno", "leshno", LESHNO.statement


FACTS: Mapping[str, Fact] = MappingProxyType({name: Fact(family, p) for name, family, p in _facts()})
