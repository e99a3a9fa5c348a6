"""The one differentiator that proves its answer, from the kernel's rules and the library's. It does not search.

A proof supposes whatever it needs of the point, such as that a divisor is not 0, and leaves that as a hypothesis.
Where a rule needs something near the point, the derivative of its margin reduces that to the point itself.
"""

from functools import lru_cache, partial

from attnproof.spec.language.analysis import NEAR, SLOPE, has_slope, is_differentiable, named, near
from attnproof.spec.language.binders import bind, call, fresh, fresh_index, opened, substitute
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.operators import CLOSED_FORMS, FUNCTIONS, UNFOLDINGS, exp, log, own_domain
from attnproof.spec.language.quantifiers import index_range
from attnproof.spec.language.terms import TRUE, Int, Prop, Real, Term, all_of, any_of, below, expect, implies, real
from attnproof.verify.algebra.piecewise import ONE, unfolded
from attnproof.verify.algebra.term_order import key
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.differentiation import DIFFERENTIABLE_ON
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.library import derivatives as rules
from attnproof.verify.library.filters import CLOSE, close_all, said
from attnproof.verify.prover.derived import (
    Calculation,
    at,
    for_every,
    general,
    given,
    head_and_arguments,
    instantiated,
    law,
    negation,
    operands,
    rewritten,
    sides,
    unfolding,
)
from attnproof.verify.prover.index import Lemma, Library
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.tactics.analysis.derivative_formulas import (
    Branch,
    branch,
    is_whole_power,
    outer_function,
    restated,
    same_nearby,
    slope,
    squared_length,
)

_t, _y, _p = real("t"), real("y"), real("p")


def with_slope(theorem: Theorem, wanted: Real, equation: Theorem | None = None) -> Theorem:
    f, point, found = theorem.conclusion.args
    if found is wanted:
        return theorem
    equation = equation or kernel.field(expect(Real, found), wanted)
    return rewritten(theorem, named("derivative", f, point, wanted), equation)


def of_same_values(theorem: Theorem, x: Term, term: Real, equation: Theorem) -> Theorem:
    """From the derivative of one term, that of another which equals it for all x."""
    _, point, found = theorem.conclusion.args
    return rewritten(theorem, named("derivative", bind("lam", x, term), point, found), kernel.generalize(x, equation))


@lru_cache(maxsize=2000)
def differentiated(library: Library, term: Real, x: Real) -> Theorem:
    """⊢ derivative(x ↦ term, x, slope(term, x)), for a bare term and a real variable."""
    wanted = slope(term, x)
    if not x.free <= term.free:
        return law("derivative of a constant", term, x)
    if term is x:
        return law("derivative of the identity", x)
    if (found := _of_a_compound(library, term, x)) is not None:
        return found
    if term.op in UNFOLDINGS and FUNCTIONS[term.op].derivative is None:
        return of_same_values(differentiated(library, unfolded(term), x), x, term, at(unfolding(term.op), term.args[0]))
    if (other := restated(term)) is not None:
        return with_slope(of_same_values(differentiated(library, other, x), x, term, kernel.field(term, other)), wanted)
    if term.op in ("add", "mul"):
        u, v = operands(term)
        rule = kernel.cite("derivative of a sum" if term.op == "add" else "derivative of a product")
        rule = at(rule, bind("lam", x, u), bind("lam", x, v), x, slope(u, x), slope(v, x))
        parts = kernel.conjoin(differentiated(library, u, x), differentiated(library, v, x))
        return with_slope(kernel.modus_ponens(rule, parts), wanted)
    first, last = operands(term)
    if term.op != "pow":
        rule = kernel.cite("derivative of the reciprocal") if term.op == "div" else _of_a_function(library, term.op)
        u, outer = last, at(rule, last)
    elif x.free <= first.free:
        u, outer = first, at(_of_a_power(library, in_the_base=True), last, first)
    else:
        u, outer = last, at(_of_a_power(library, in_the_base=False), first, last)
    if outer.conclusion.op == "implies":
        outer = kernel.modus_ponens(outer, kernel.assume(sides(outer.conclusion)[0]))
    if u is x:
        return with_slope(outer, wanted)
    f, _, rate = outer.conclusion.args
    rule = at(kernel.cite("derivative of a composition"), f, bind("lam", x, u), x, rate, slope(u, x))
    return with_slope(kernel.modus_ponens(rule, kernel.conjoin(outer, differentiated(library, u, x))), wanted)


def _by_a_form(
    library: Library, term: Real, form: Real, wanted: Real, inside: Prop, reach: Real, *laws: Theorem
) -> Theorem:
    """⊢ inside ⇒ the derivative of the term at t, from a form that equals it at each y within `reach` of t."""
    known = [kernel.assume(inside), *laws]
    theorem = differentiated(library, form.bare, _t)
    for needed in sorted(theorem.hypotheses, key=str):
        theorem = given(theorem, kernel.decide(needed, *known))
    theorem = with_slope(theorem, wanted.bare, kernel.decide(slope(form.bare, _t) == wanted, *known))
    rule = kernel.cite("derivative of the same values nearby")
    rule = at(rule, bind("lam", _t, term), bind("lam", _t, form), _t, wanted, reach)
    _, positive, _ = sides(sides(rule.conclusion)[0])
    there = [at(kernel.generalize(_t, theorem), _y) for theorem in laws]
    alike = kernel.decide(implies(abs(_y - _t) < reach, substitute(term == form, {_t: _y})), known[0], *there)
    premise = kernel.conjoin(theorem, kernel.decide(positive, *known), kernel.generalize(_y, alike))
    return kernel.discharge(inside, kernel.modus_ponens(rule, premise))


@lru_cache
def _of_a_power(library: Library, in_the_base: bool) -> Theorem:
    """The derivative of tᵖ for t > 0, or of pᵗ for p > 0, for all p and t."""
    u, v = (_t, _p) if in_the_base else (_p, _t)
    wanted, reach = (_p * u**v / _t, _t) if in_the_base else (log(_p) * u**v, ONE)
    return general(_by_a_form(library, u**v, exp(v * log(u)), wanted, u > 0, reach, law("power by exp", u, v)), _p, _t)


@lru_cache
def _of_a_function(library: Library, name: str) -> Theorem:
    """The derivative that the table gives for the function, at each t inside its domain."""
    row = FUNCTIONS[name]
    if name in DIFFERENTIABLE_ON:
        return kernel.cite(f"derivative of {name}")
    if name in UNFOLDINGS:
        form, laws = UNFOLDINGS[name](_t), [at(unfolding(name), _t), law("exp positive", _t)]
        laws += [law("tanh by exp", _t / 2)]
    else:
        form, laws = CLOSED_FORMS[name](_t), [law(f"{name} closed form", _t)]
        laws += [law(f"{other} closed form", _t) for other in ("sinh", "cosh") if name in ("sinh", "cosh")]
    inside, reach = own_domain(row(_t)), ONE
    if name == "acosh":
        inside, reach = _t > 1, _t - 1
    elif name == "atanh":
        reach = 1 - abs(_t)
    theorem = _by_a_form(library, row(_t), form, slope(row(_t), _t), inside, reach, *laws)
    return general(kernel.modus_ponens(theorem, kernel.conjoin()) if inside is TRUE else theorem, _t)


def conditions(theorem: Theorem) -> list[Prop]:
    return sorted(theorem.hypotheses, key=key)


def _under(condition: Prop, theorem: Theorem) -> Theorem:
    """condition ⇒ the theorem, which supposes what it needs only in that case."""
    for p in conditions(theorem):
        theorem = given(theorem, kernel.modus_ponens(kernel.assume(implies(condition, p)), kernel.assume(condition)))
    return kernel.discharge(condition, theorem)


def at_each_index(i: Int, n: Term, theorem: Theorem) -> Theorem:
    """The theorem for every i < n, supposing for every such i what it needs."""
    in_range = below(i, as_int(n))
    for p in (p for p in conditions(theorem) if i.free <= p.free):
        everywhere = kernel.assume(expect(Prop, bind("forall", i, implies(in_range, p))))
        theorem = given(theorem, kernel.modus_ponens(at(everywhere, i), kernel.assume(in_range)))
    return for_every(i, n, theorem)


def _of_a_compound(library: Library, term: Real, x: Real) -> Theorem | None:
    """By the library's rules. None for an elementary function of its arguments."""
    of, function = partial(differentiated, library, x=x), partial(bind, "lam", x)

    def entrywise(lemma: Lemma, entries: Term, n: Term, *more: Term) -> tuple[Theorem, Theorem]:
        i = fresh_index()
        each = expect(Real, call(entries, i))
        general = library.use(lemma, n, function(bind("lam", i, each)), bind("lam", i, slope(each, x)), x, *more)
        return general, at_each_index(i, n, of(each))

    if term.op == "sum":
        return kernel.modus_ponens(*entrywise(rules.of_a_sum, *term.args))
    if (other := same_nearby(term, x)) is not None:
        equation = _equation(library, term, other, x)
        if not any(x.free <= p.free for p in equation.hypotheses):
            return of_same_values(of(other), x, term, equation)
        premises = kernel.conjoin(of(other), nearby_from(library, equation, x))
        return library.use(rules.is_local, function(term), function(other), x, slope(other, x), premises)
    if (pieces := branch(term, x)) is not None:
        return _of_a_branch(library, term, x, pieces)
    if (f := outer_function(term)) is not None:
        u = expect(Real, term.args[-1])
        outer = has_slope(f, u, SLOPE(f, u))
        rule = at(kernel.cite("derivative of a composition"), f, function(u), x, SLOPE(f, u), slope(u, x))
        return kernel.modus_ponens(rule, kernel.conjoin(kernel.assume(outer), of(u)))
    if is_whole_power(term):
        u, k = operands(term)
        return library.use(
            rules.of_a_whole_power, function(u), k, x, slope(u, x), kernel.conjoin(kernel.assume(k >= 0), of(u))
        )
    if (found := rules.scores_of(term)) is None:
        return None
    n, scores, i = found
    general, each = entrywise(rules.of_softmax, scores, n, i)
    return kernel.modus_ponens(
        general, kernel.conjoin(kernel.assume(as_int(n) >= 1), each, of(expect(Real, call(scores, i))))
    )


def _equation(library: Library, term: Real, other: Real, x: Real) -> Theorem:
    """That the term is what `same_nearby` gives for it."""
    if SLOPE.heads(term):
        return value_of(library, slope_at(library, *term.args[1:]))
    if squared_length(term) is not None:
        signed = at(kernel.assume(expect(Prop, bind("forall", x, other >= 0))), x)
        opened_out = Calculation(term.args[0])
        while opened_out.end.op != "sqrt":
            opened_out.by(kernel.expand(opened_out.end))
        return by_form(kernel.agree(term, other), [signed, opened_out.theorem], [other])
    if term.op == "pow":
        return kernel.modus_ponens(law("power by exp", *operands(term)), kernel.assume(operands(term)[0] > 0))
    if term.op in ("ite", "sign"):
        return by_form(kernel.agree(term, other), [], [t for t in term.args if isinstance(t, Real)])
    head, indices = head_and_arguments(term)
    return at(kernel.expand(head), *indices) if head.op == "definition" else _written_out(term, other)


def _written_out(term: Real, other: Real) -> Theorem:
    return kernel.decide(kernel.agree(term, other), kernel.unroll(term), kernel.unroll(other))


def _of_a_branch(library: Library, term: Real, x: Real, pieces: Branch) -> Theorem:
    test, then, otherwise, parts = pieces
    functions, slopes = [bind("lam", x, t) for t in (then, otherwise)], [slope(t, x) for t in (then, otherwise)]
    first, second = differentiated(library, then, x), differentiated(library, otherwise, x)
    if not x.free <= test.free:
        premises = kernel.conjoin(_under(test, first), _under(~test, second))
        return library.use(rules.of_a_choice, test, *functions, x, *slopes, premises)
    if test.op not in ("lt", "le"):
        raise Unproved("no rule gives the derivative of ", term)
    u = operands(test)[0] - operands(test)[1]
    rule = library.use(
        rules.of_a_branch, bind("lam", x, term), bind("lam", x, u), *functions, x, slope(u, x), *slopes, test
    )
    everywhere, signs, _, below_0, above_0, agreed = sides(sides(rule.conclusion)[0])
    premises = kernel.conjoin(
        kernel.generalize(x, by_form(at(kernel.assume(everywhere), x).conclusion, [], parts)),
        by_form(signs, [], parts),
        differentiated(library, u, x),
        _under(sides(below_0)[0], first),
        _under(sides(above_0)[0], second),
        kernel.assume(agreed),
    )
    return kernel.modus_ponens(rule, premises)


def slope_at(library: Library, f: Term, point: Term) -> Theorem:
    """The derivative of a function at a point."""
    x, body = opened(f)
    return instantiated(differentiated(library, expect(Real, body), expect(Real, x)), {x: point})


def value_of(library: Library, slope: Theorem) -> Theorem:
    """From derivative(f, t, a), that derivative(f, t) = a."""
    return library.use(rules.value_of_the_slope, *slope.conclusion.args, slope)


def nearby_from(library: Library, theorem: Theorem, x: Real) -> Theorem:
    """What a theorem says holds near x, since what it supposes does."""
    facts = [_nearby(library, p, x) for p in conditions(theorem) if x.free <= p.free]
    return CLOSE.at(x).of(library.use, x, theorem, *facts)


def _nearby(library: Library, p: Prop, x: Real) -> Theorem:
    """p holds near x. This supposes strict inequalities at x, and that anything else holds everywhere."""
    around, comparison = partial(CLOSE.at(x).of, library.use, x), p.args[0] if p.op == "not" else p
    if not x.free <= p.free:
        return around(kernel.assume(p))
    if p.op == "and":
        return nearby_from(library, kernel.conjoin(*map(kernel.assume, sides(p))), x)
    if p.op in ("or", "implies"):
        options = sides(p) if p.op == "or" else [negation(sides(p)[0]), sides(p)[1]]
        ways = [around(by_form(p, [kernel.assume(q)], []), _nearby(library, q, x)) for q in options]
        return _any_of(near(x, x, p), ways)
    if p.op == "forall" and (n := index_range(p)) is not None and not x.free <= n.free:
        i = fresh_index()
        body = sides(at(kernel.assume(p), i).conclusion)[1]
        return library.use(
            close_all, x, n, bind("lam", i, bind("lam", x, body)), at_each_index(i, n, _nearby(library, body, x))
        )
    if comparison.op in ("lt", "le") or (comparison.op == "eq" and p.op == "not"):
        return _keeping_its_sign(library, p, comparison, x)
    if (theorem := by_the_rules(library, p)) is not None and p not in theorem.hypotheses:
        return nearby_from(library, theorem, x)
    return around(at(kernel.assume(expect(Prop, bind("forall", x, p))), x))


def _any_of(goal: Prop, ways: list[Theorem]) -> Theorem:
    """The goal, supposing all that one of its proofs supposes."""
    needs = [all_of(*conditions(way)) for way in ways]
    cases = []
    for need, way in zip(needs, ways, strict=True):
        parts = kernel.conjuncts(kernel.assume(need)) if len(way.hypotheses) > 1 else []
        cases.append(kernel.discharge(need, given(way, *parts)))
    return kernel.decide(goal, *cases, kernel.assume(any_of(*needs)))


def _keeping_its_sign(library: Library, p: Prop, comparison: Term, x: Real) -> Theorem:
    (u, v), y = operands(comparison), expect(Real, fresh("s", "real"))
    strictly = p if comparison.op == "eq" else v < u if p.op == "not" else u < v
    gap, there = u - v, kernel.assume(strictly)
    premises = kernel.conjoin(differentiated(library, gap, x), by_form(gap != 0, [there], [u, v]))
    kept = library.use(rules.keeps_a_sign, bind("lam", x, gap), x, slope(gap, x), premises)
    moved = [expect(Real, call(bind("lam", x, side), y)) for side in (u, v)]
    pointwise = by_form(expect(Prop, call(bind("lam", x, p), y)), [there, said(kept, y)], [u, v, *moved])
    return CLOSE.at(x).of(library.use, y, pointwise, kept)


def by_the_rules(library: Library, p: Prop) -> Theorem | None:
    """That something holds near a point, or that a function has a derivative, with what that supposes."""
    if NEAR.heads(p):
        x, body = opened(p.args[2])
        return instantiated(_nearby(library, expect(Prop, body), expect(Real, x)), {x: p.args[1]})
    if (asked := asks_for_a_slope(p)) is not None:
        found = slope_at(library, *asked)
        return kernel.modus_ponens(kernel.instantiate(p, found.conclusion.args[2]), found)
    return None


def is_slope(p: Term) -> bool:
    return p.op == "named" and p.name == "derivative"


def asks_for_a_slope(p: Term) -> tuple[Term, Term] | None:
    """The f and t of "f is differentiable at t"."""
    if p.op != "exists" or not is_slope(p.args[0]):
        return None
    f, t, _ = p.args[0].args
    return (f, t) if not f.loose and not t.loose and p is is_differentiable(f, t).bare else None
