"""Normal forms of quotients, branches and elementary functions.

These are the steps that no single equation states, such as splitting 1/t, |t| and log over all the factors of t.
The equations are theorems of the library, declared as rewrites.
"""

from fractions import Fraction
from functools import reduce
from operator import mul

from attnproof.spec.language.operators import UNFOLDINGS, exp, log, sqrt
from attnproof.spec.language.terms import Prop, Real, Term, expect, number, where
from attnproof.verify.algebra.factoring import rational_root
from attnproof.verify.algebra.polynomials import ONE, Monomial, Polynomial, is_arithmetic, polynomial
from attnproof.verify.algebra.term_order import content, factors, inverse, key, written, written_monomial
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.branches import (
    abs_of_a_product,
    branch_not_taken,
    branch_taken,
    max_commutes,
    min_commutes,
)
from attnproof.verify.library.exponential import exp_of_a_multiple, log_from_exp
from attnproof.verify.library.powers import power_of_a_sum, sqrt_of_a_square
from attnproof.verify.prover.derived import Calculation, applied, at, is_on_indices, law, unfolding
from attnproof.verify.tactics.normal_form.rewriter import Procedure, Rewriter, divisors_of, is_nonzero


def _argument(rewriter: Rewriter, calculation: Calculation, position: int = 0) -> Calculation:
    """Bring the arguments to normal form, and return how one of them got there."""
    argument = rewriter.of(calculation.end.args[position])
    rewriter.arguments(calculation)
    return argument


def _rewritten(calculation: Calculation, argument: Term, new: Real, *nonzero: Theorem) -> Calculation:
    """With an argument written as the same polynomial in another way."""
    return calculation if new is argument else calculation.inside(kernel.field(expect(Real, argument), new, *nonzero))


def _factored(rewriter: Rewriter, t: Real) -> tuple[Fraction, Monomial, Polynomial, list[Theorem]]:
    """The content of t, with denominators cleared, and the theorems that allow that."""
    nonzero = rewriter.nonzero(polynomial(t))
    return *content(polynomial(t, divisors_of(nonzero))), nonzero


def reciprocal(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    divisor = _argument(rewriter, calculation, 1)
    if not polynomial(divisor.end):
        return calculation
    c, common, rest, nonzero = _factored(rewriter, divisor.value)
    parts = [expect(Real, t) for t, _ in sorted(common, key=lambda factor: key(factor[0]))]
    parts += [written(rest)] if len(rest) > 1 else []
    if not parts:
        return rewriter.collected(calculation)
    whole = rewriter.shown_of(divisor, is_nonzero)
    if whole is None or parts[0] is divisor.end:
        return calculation
    product = written_monomial(common, c) * written(rest)
    same = kernel.field(divisor.value, product, *nonzero)
    for t in parts:
        if t not in divisors_of(nonzero):
            nonzero.append(rewriter.shown(is_nonzero(t)) or rewriter.prover.decide(is_nonzero(t), whole, same))
            rewriter.note(nonzero[-1])
        rewriter.settle(inverse(t))
    result = written_monomial(frozenset((t, -k) for t, k in common), 1 / c)
    calculation.inside(same).to(result * inverse(parts[-1]) if len(rest) > 1 else result, *nonzero)
    return rewriter.finish(calculation)


def branch(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    raw = expect(Prop, calculation.end.args[0])
    test = Calculation(raw) if is_on_indices(raw) else rewriter.of(raw)
    for condition in dict.fromkeys([raw, expect(Prop, test.end)]):
        if condition is not raw:
            calculation.inside(test)
        for lemma, wanted in ((branch_taken, condition), (branch_not_taken, ~condition)):
            if (shown := rewriter.shown(wanted)) is not None:
                return rewriter.finish(calculation.by(rewriter.prover.use(lemma, *calculation.end.args, shown)))
    return function(rewriter, calculation)


def is_indicator(term: Term) -> bool:
    return term.op == "ite" and term is where(expect(Prop, term.args[0]), 1, 0)


def extremum(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    op = calculation.end.op
    u, v = (expect(Real, arg) for arg in rewriter.arguments(calculation).end.args)
    for s, t in ((u, v), (v, u)):
        if (shown := rewriter.shown(s <= t)) is not None:
            goal = kernel.agree(calculation.end, t if op == "max" else s)
            return calculation.by(rewriter.prover.decide(goal, shown))
    if (u.op == "num", key(u)) > (v.op == "num", key(v)):
        calculation.by(rewriter.prover.use(max_commutes if op == "max" else min_commutes, u, v))
    return calculation


def absolute(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    t = _argument(rewriter, calculation).value
    if rewriter.by_a_declared_rewrite(calculation):
        return rewriter.finish(calculation)
    c, common, rest, nonzero = _factored(rewriter, t)
    parts = [s for s, k in factors(common) for _ in range(k)]
    parts += [written(rest)] if len(rest) > 1 else []
    parts += [number(c)] if c != 1 else []
    if len(parts) == 1:
        return calculation
    product = reduce(mul, parts)
    _rewritten(calculation, t, product, *nonzero)
    while product.op == "mul" and product is not parts[0]:
        calculation.inside(rewriter.prover.use(abs_of_a_product, *product.args))
        product = expect(Real, product.args[0])
    return rewriter.finish(calculation)


def logarithm(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    argument = _argument(rewriter, calculation)
    t = argument.value
    if rewriter.by_a_declared_rewrite(calculation):
        return rewriter.finish(calculation)
    if not polynomial(t) or rewriter.shown_of(argument, lambda s: s > 0) is None:
        return calculation
    c, common, rest, nonzero = _factored(rewriter, t)
    powers = [(expect(Real, s), k) for s, k in sorted(common, key=lambda factor: key(factor[0]))]
    powers += [(written({m: a if c > 0 else -a for m, a in rest.items()}), 1)] if len(rest) > 1 or c < 0 else []
    powers += [(number(p), k) for p, k in _prime_powers(abs(c))]
    if len(powers) == 1 and powers[0][0] is t:
        return calculation
    even = {s: k for s, k in powers if k % 2 == 0 and rewriter.shown(s > 0) is None}  # sᵏ is |s|ᵏ
    powers = [(abs(s) if s in even else s, k) for s, k in powers]
    if not all(rewriter.shown(s > 0) is not None for s, _ in powers):
        return calculation
    logarithms = sum((k * log(s) for s, k in powers), number(0))
    product = Calculation(exp(logarithms))
    for s, k in reversed(powers):
        product.inside(law("exp of a sum", *(expect(Real, arg) for arg in logarithms.args)))
        product.inside(rewriter.prover.use(exp_of_a_multiple, log(s), k)).inside(
            applied(law("exp of log", s), _shown(rewriter, s > 0))
        )
        logarithms = expect(Real, logarithms.args[0])
    signless = (rewriter.prover.decide(abs(s) ** k == s**k, _shown(rewriter, abs(s) > 0)) for s, k in even.items())
    product.inside(law("exp of 0"), *signless).to(t, *nonzero)
    return rewriter.finish(calculation.by(rewriter.prover.use(log_from_exp, product.start.args[0], t, product.theorem)))


def _shown(rewriter: Rewriter, p: Prop) -> Theorem:
    return rewriter.shown(p) or rewriter.prover.decide(p)


def _prime_powers(q: Fraction) -> list[tuple[int, int]]:
    """Large factors are left whole."""
    powers = []
    for n, sign in ((q.numerator, 1), (q.denominator, -1)):
        for p in (2, 3, 5, 7, 11, 13):
            k = 0
            while n % p == 0:
                n, k = n // p, k + 1
            powers += [(p, sign * k)] if k else []
        powers += [(n, sign)] if n > 1 else []
    return powers


def power(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    if is_arithmetic(rewriter.arguments(calculation).end):
        return rewriter.collected(calculation)
    base, exponent = calculation.end.args
    offset = polynomial(exponent).get(ONE, 0)
    is_a_difference = offset >= 0 and {c > 0 for m, c in polynomial(exponent).items() if m != ONE} == {True, False}
    if is_a_difference and rewriter.shown(expect(Real, exponent) > offset) is not None:  # xᵏ⁻ʲ = x·xᵏ⁻ʲ⁻¹ if j < k
        offset += 1
    if exponent.op != "num" and exponent.sort == "int" and offset > 0:  # xᵏ⁻ʲ⁺¹ splits at k − j, whatever x is
        rest = written(polynomial(expect(Real, exponent) - offset))
        if rest.sort == "int" and rewriter.applies(
            calculation, rewriter.prover.use(power_of_a_sum, base, rest, int(offset))
        ):
            return rewriter.finish(calculation)
    return calculation if exponent.op == "num" else function(rewriter, calculation)


def function(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    """By a declared rewrite, or else by what the function abbreviates or by its value at a number."""
    term = rewriter.arguments(calculation).end
    if rewriter.by_a_declared_rewrite(calculation):
        return rewriter.finish(calculation)
    if term.op in UNFOLDINGS:
        return rewriter.finish(calculation.by(at(unfolding(term.op), term.args[0])))
    if term.args[0].op == "num" and (value := _rational_value(term.op, term.args[0].value)) is not None:
        calculation.by(rewriter.prover.decide(kernel.agree(term, number(value))))
    return calculation


def _rational_value(op: str, q: Fraction) -> Fraction | int | None:
    if op == "sqrt":
        return rational_root(q, 2)
    return {"floor": q // 1, "sign": (q > 0) - (q < 0)}.get(op)


def root(rewriter: Rewriter, calculation: Calculation) -> Calculation:
    """√(a²·b) = |a|·√b."""
    argument = rewriter.of(calculation.end.args[0])
    t = argument.value
    if function(rewriter, calculation).end is not sqrt(t) or not polynomial(t):
        return calculation
    if rewriter.shown_of(argument, lambda s: s > 0) is None:
        rewriter.shown_of(argument, lambda s: s >= 0)
    else:
        rewriter.note(rewriter.prover.decide(t >= 0, _shown(rewriter, t > 0)))
    _, common, _ = content(polynomial(t))
    halves = frozenset((s, k // 2) for s, k in common if k >= 2)
    if not halves:
        return calculation
    a = written_monomial(halves)
    b = written({_divided(m, halves): c for m, c in polynomial(t).items()})
    if (nonnegative := rewriter.shown(b >= 0)) is None:
        return calculation
    pulled = rewriter.prover.use(sqrt_of_a_square, a, b, nonnegative)
    return rewriter.finish(_rewritten(calculation, t, a * a * b).by(pulled))


def _divided(monomial: Monomial, halves: Monomial) -> Monomial:
    lowered = ((t, k - 2 * dict(halves).get(t, 0)) for t, k in monomial)
    return frozenset((t, k) for t, k in lowered if k)


PROCEDURES: dict[str, Procedure] = {
    "min": extremum,
    "max": extremum,
    "div": reciprocal,
    "ite": branch,
    "abs": absolute,
    "log": logarithm,
    "pow": power,
    "sqrt": root,
}
