"""The formula that the rules of differentiation will give for a term, and how they take the term apart."""

from functools import lru_cache, partial
from typing import NamedTuple

from attnproof.spec.language.analysis import SLOPE
from attnproof.spec.language.binders import bind, call, fresh, fresh_index, opened, rebuild, substitute
from attnproof.spec.language.operators import KINKS, exp, log
from attnproof.spec.language.terms import Prop, Real, Term, expect, number, prop, subterms, where
from attnproof.verify.algebra.derivatives import Partials, derivative, partial_derivatives
from attnproof.verify.algebra.piecewise import ONE, ZERO, kink
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Unproved
from attnproof.verify.kernel.unrolling import expansion
from attnproof.verify.library.derivatives import scores_of, softmax_rate
from attnproof.verify.prover.derived import operands, replaced, sides


class NotDifferentiable(Unproved):
    """No rule applies to the term."""


def _is_natural(term: Term) -> bool:
    return term.op == "num" and term.sort == "int" and 0 <= term.value <= 64


def restated(term: Real) -> Real | None:
    """The same polynomial, in sums, products and reciprocals."""
    if term.op not in ("sub", "neg", "div", "pow"):
        return None
    u, v = operands(term)
    if term.op in ("sub", "neg"):
        return u + -1 * v if term.op == "sub" else -1 * u
    if term.op == "div":
        return None if u is ONE else u * (1 / v)
    if v.op == "num" and _is_natural(number(-v.value)) and v is not ZERO:
        return (1 / u) ** -v.value
    if _is_natural(v):
        half = int(v.value) // 2
        return ONE if v is ZERO else u if v is ONE else u**half * u ** (int(v.value) - half)
    return None


class Branch(NamedTuple):
    """A term that is `then` if the test holds, and else `otherwise`. `parts` do not matter to that."""

    test: Prop
    then: Real
    otherwise: Real
    parts: tuple[Term, ...]


def branch(term: Term, x: Term) -> Branch | None:
    """A product, a power or a test is split at a kink within it, since it may be smooth there, as relu(t)² is."""
    within = subterms(term.args[0], enter=is_first_order) if term.op == "ite" else term.args
    kinks = [t for t in within if t.op in KINKS and x.free <= t.free] if term.op in ("ite", "mul", "pow") else []
    if term.op in KINKS or kinks:
        u, v, below, above = kink(split := kinks[0] if kinks else term)
        then, otherwise = (expect(Real, replaced(term, {split: piece})) for piece in (below, above))
        others = (t for t in term.args if isinstance(t, Real) and split not in set(subterms(t)))
        return Branch(u < v, then, otherwise, (*split.args, *others))
    if term.op != "ite":
        return None
    test, if_so, if_not = term.args
    return Branch(expect(Prop, test), expect(Real, if_so), expect(Real, if_not), (*test.args, if_so, if_not))


def squared_length(term: Term) -> Real | None:
    """The sum of squares u of (√u)², as in ‖v‖₂², which is smooth where the root is not."""
    if term.op != "pow" or term.args[1] is not number(2):
        return None
    root = term.args[0]
    while (meaning := expansion(root)) is not None:
        root = meaning
    return operands(root)[0] if root.op == "sqrt" and _is_a_sum_of_squares(root.args[0]) else None


def _is_a_sum_of_squares(term: Term) -> bool:
    if term.op in ("add", "sum", "lam"):
        return all(map(_is_a_sum_of_squares, term.args if term.op == "add" else term.args[:1]))
    return (term.op == "mul" and term.args[0] is term.args[1]) or (term.op == "pow" and term.args[1] is number(2))


def one_comparison_at_a_time(term: Term) -> Real | None:
    """The same branch or sign, with one inequality for its first test. None if it has that form."""
    if term.op == "sign":
        return where(operands(term)[0] < 0, -1, where(operands(term)[0] > 0, 1, 0))
    if term.op != "ite" or term.args[0].op not in ("not", "and", "or", "eq") or not term.args[0].args:
        return None
    condition, (then, otherwise) = expect(Prop, term.args[0]), (expect(Real, arg) for arg in term.args[1:])
    if condition.op == "eq":
        u, v = operands(condition)
        return where(u <= v, where(v <= u, then, otherwise), otherwise)
    first, *rest = sides(condition)
    if condition.op == "not":
        return where(first, otherwise, then)
    inner = where(rest[0] if len(rest) == 1 else prop(condition.op, *rest), then, otherwise)
    return where(first, inner, otherwise) if condition.op == "and" else where(first, then, inner)


def is_unknown(f: Term) -> bool:
    """Whether a function is t ↦ f(t) for a variable f."""
    body = f.args[0]
    return body.op == "app" and body.args[0].op == "var" and body.args[1].op == "bound"


def same_nearby(term: Term, x: Term) -> Real | None:
    """A term that has its values near x, and that the rules apply to."""
    if SLOPE.heads(term) and not is_unknown(term.args[1]):
        t, body = opened(term.args[1])
        return substitute(slope(expect(Real, body), expect(Real, t)), {t: term.args[2]})
    if (squares := squared_length(term)) is not None:
        return squares
    if term.op == "pow" and all(x.free <= arg.free for arg in term.args):
        return exp(operands(term)[1] * log(operands(term)[0]))
    if term.op == "sign" or (term.op == "ite" and x.free <= term.args[0].free):
        return one_comparison_at_a_time(term)
    meaning = expansion(term) if scores_of(term) is None else None
    return None if meaning is None else expect(Real, meaning)


def outer_function(term: Term) -> Term | None:
    """The unknown function, or the derivative of one, of which the term is a value."""
    is_value = term.op == "app" and term.args[0].op == "var" and term.args[0].sort == ("real", "real")
    if is_value or (SLOPE.heads(term) and is_unknown(term.args[1])):
        t = fresh("t", "real")
        return bind("lam", t, rebuild(term, (*term.args[:-1], t)))
    return None


def is_whole_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].sort == "int" and term.args[1].op not in ("num", "neg")


def _compound_slope(term: Term, x: Term) -> Real | None:
    """The derivative of a term that is no elementary function of its arguments."""
    if (other := same_nearby(term, x)) is not None:
        return slope(other, x)
    if (pieces := branch(term, x)) is not None:
        return where(pieces.test, slope(pieces.then, x), slope(pieces.otherwise, x))
    if (f := outer_function(term)) is not None:
        return SLOPE(f, term.args[-1]).bare * slope(expect(Real, term.args[-1]), x)
    if is_whole_power(term):
        u, k = operands(term)
        return k * u ** (k - 1) * slope(u, x)
    if (found := scores_of(term)) is not None:
        (n, scores, i), k = found, fresh_index()
        rates = bind("lam", k, slope(expect(Real, call(scores, k)), x))
        return softmax_rate(n, scores, rates, i)
    return None


def _partials(term: Term, x: Term) -> Partials:
    """The differentiator's rule where it has a proof, in a form whose higher derivatives bring in no new unknown."""
    if (whole := _compound_slope(term, x)) is not None:
        return [(expect(Real, x), whole)]
    if term.op == "sigmoid":
        (u, _), y = operands(term), expect(Real, term)
        return [(u, y * (1 - y))]
    if term.op == "pow" and not _is_natural(term.args[1]):
        u, v = operands(term)
        if (other := restated(u**v)) is not None:
            return [(other, ONE)]
        return [(u, v * u**v / u), (v, log(u) * u**v)]
    if (partials := partial_derivatives(term)) is not None:
        return partials
    raise NotDifferentiable("no rule gives the derivative of ", term)


@lru_cache(maxsize=2000)
def slope(term: Real, x: Real) -> Real:
    """The derivative with respect to x. Raises `NotDifferentiable` for a part without a rule, such as a floor."""
    return derivative(term, x, rule=partial(_partials, x=x))
