"""Instances of the theorems that give signs, bounds and orders to the terms of a step, which Z3 takes for unknowns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from attnproof.spec.language.operators import exp
from attnproof.spec.language.sorts import Sort
from attnproof.spec.language.terms import Prop, Real, Term, expect, make, number, prop, subterms
from attnproof.verify.algebra.piecewise import COMPARISONS
from attnproof.verify.algebra.polynomials import Polynomial, added, polynomial, scaled
from attnproof.verify.algebra.term_order import factors, monomials, unknowns, written
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.exponential import exp_order
from attnproof.verify.prover.derived import conditionally, head_and_arguments, mentions
from attnproof.verify.prover.driver import Effort, Prover
from attnproof.verify.prover.uses import Use
from attnproof.verify.tactics.arithmetic.saturation import Saturation
from attnproof.verify.tactics.normal_form.goals import margin

_MOST = {Use.SIGN: None, Use.BOUND: 7, Use.MONOTONE: 42}  # instances of one theorem
_MOST_QUANTIFIED = {Use.SIGN: 10, Use.BOUND: 10, Use.MONOTONE: 56}


def _pointwise(prover: Prover, use: Use, terms: Iterable[Term]) -> Iterator[Theorem]:
    """The theorems without quantifiers. Their premises are left to Z3."""
    for lemma, _, values in prover.library.called_for(use, terms, _MOST[use], lambda rule: not rule.has_quantifier):
        if (general := prover.library.if_proved(lemma)) is not None:
            yield _instance(general, tuple(map(id, values)), tuple(values))


@lru_cache(maxsize=1 << 11)
def _instance(general: Theorem, _: tuple[int, ...], values: tuple[Term, ...]) -> Theorem:
    """The ids come first, so that the cache never compares two terms with ==."""
    return conditionally(general, values, lambda _: None)


def quantified(
    prover: Prover, use: Use, terms: Iterable[Term], attempt: Callable[[Prop], Theorem | None]
) -> Iterator[Theorem]:
    """The theorems with quantifiers, such as on each entry of a sum, where the attempt proves those premises."""

    def shown(p: Prop) -> Theorem | None:
        return attempt(p) if mentions(p, "forall", "exists") else prover.at_most(Effort.SIDE).attempt(p)

    for lemma, rule, values in prover.library.called_for(
        use, terms, _MOST_QUANTIFIED[use], lambda rule: rule.has_quantifier
    ):
        needed = (rule.at(p, values) for p in rule.premises if mentions(p, "forall", "exists"))
        if all(attempt(p) is not None for p in needed) and (general := prover.library.if_proved(lemma)) is not None:
            yield conditionally(general, values, shown)


def signs(gathered: Saturation) -> Iterator[Theorem]:
    return _pointwise(gathered.prover, Use.SIGN, gathered.in_sight())


def signs_of_folds(gathered: Saturation) -> Iterator[Theorem]:
    """Those whose premises come easily."""
    prover, terms = gathered.prover.at_most(Effort.SIDE), gathered.in_sight(as_stated=True)
    if gathered.prover.effort == Effort.SIDE:  # so that the question about a sum's entries is smaller than this one
        in_goal = set(subterms(gathered.goal))
        terms = [term for term in terms if term in in_goal or term.op not in ("sum", "prod")]
    spoken_of = frozenset().union(*(_entries_spoken_of(theorem.conclusion) for theorem in prover.known))

    def attempt(p: Prop) -> Theorem | None:
        return prover.attempt(p) if _may_hold(prover, p, spoken_of) else None

    return quantified(prover, Use.SIGN, terms, attempt)


@lru_cache(maxsize=1 << 12)
def _entries_spoken_of(p: Prop) -> frozenset[tuple[str, Sort]]:
    """Its variables, but for those that stand only in sums or as |xᵢ|, which gives no entry a sign."""
    parts = subterms(p, enter=lambda t: t.op != "sum" and not (t.op == "abs" and t.args[0].op == "app"))
    return frozenset().union(*(t.free for t in parts if t.op == "var"))


def _may_hold(prover: Prover, p: Prop, spoken_of: frozenset[tuple[str, Sort]]) -> bool:
    """False if p gives each entry a sign that it surely lacks, so that no solver need be asked."""
    if p.op != "forall" or p.args[0].op != "implies" or p.args[0].args[1].op not in ("lt", "le"):
        return True
    in_range, signed = p.args[0].args
    if signed.op == "lt":
        weak = make("forall", (prop("implies", in_range, prop("le", *signed.args)),), p.data)
        return _may_hold(prover, expect(Prop, weak), spoken_of) and prover.attempt(expect(Prop, weak)) is not None
    return all(_may_have_a_sign(side, spoken_of) for side in signed.args)


def _may_have_a_sign(term: Term, spoken_of: frozenset[tuple[str, Sort]]) -> bool:
    """False for an odd power of an entry of which nothing is known."""
    if term.op == "app" and (head := head_and_arguments(term)[0]).op == "var":
        return head.free <= spoken_of
    if term.op in ("mul", "div") and term.args[0] is not term.args[1]:
        repeated = any(k % 2 == 0 for monomial in polynomial(term) for _, k in monomial)
        return repeated or all(_may_have_a_sign(arg, spoken_of) for arg in term.args)
    return True


def _joined_exponentials(gathered: Saturation) -> Sequence[Real]:
    """The normal form splits exp(s + t). So each product of exponentials in the goal is taken for one, as is 1."""
    exponents: list[Polynomial] = []
    for comparison in (t for t in subterms(gathered.goal, enter=is_first_order) if t.op in COMPARISONS):
        for monomial, _ in monomials(margin(comparison)):
            exponent: Polynomial = {}
            for t, k in factors(monomial):
                if t.op == "exp" or (t.op == "div" and t.args[1].op == "exp"):
                    part = polynomial(t.args[0] if t.op == "exp" else t.args[1].args[0])
                    exponent = added(exponent, scaled(part, k if t.op == "exp" else -k))
            exponents.append(exponent)
    return [exp(t) for t in (number(0), *map(written, exponents))]


def _sharper(gathered: Saturation, use: Use) -> list[Theorem]:
    joined = _joined_exponentials(gathered) if gathered.rewriter is not None and gathered.terms("exp") else ()
    return list(_pointwise(gathered.prover, use, [*joined, *gathered.in_sight(as_stated=True)]))


def bounds(gathered: Saturation) -> list[Theorem]:
    return _sharper(gathered, Use.BOUND)


def orders(gathered: Saturation) -> list[Theorem]:
    """With exp applied to both sides of the premises that speak only of what also stands in exponents."""
    exponents = {t for term in gathered.terms("exp") for t in unknowns(polynomial(term.args[0]))}
    among_exponents = []
    for comparison in subterms(*gathered.premises, enter=lambda t: t.op in ("and", "or", "not", "implies")):
        parts = unknowns(margin(comparison)) if exponents and comparison.op in ("lt", "le") else []
        if len(parts) >= 3 and all(t in exponents and t.sort != "int" for t in parts):
            among_exponents.append(comparison)
    return [*_sharper(gathered, Use.MONOTONE), *(gathered.prover.use(exp_order, *p.args) for p in among_exponents[:4])]


def exponentiated(gathered: Saturation) -> list[Theorem]:
    """A comparison with logarithms in it, beside the same with exp applied to both sides."""
    stated = subterms(gathered.goal, *(p for p in gathered.premises if p.op in COMPARISONS), enter=is_first_order)
    with_logs = [p for p in stated if p.op in COMPARISONS and any(t.op == "log" for t in unknowns(margin(p)))]
    return [gathered.prover.use(exp_order, *comparison.args) for comparison in with_logs[:4]]
