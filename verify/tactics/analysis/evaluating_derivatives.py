"""Replacing each derivative in a goal by its formula, under sums and quantifiers too."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from attnproof.spec.language.analysis import SLOPE
from attnproof.spec.language.binders import bind, call, fresh, fresh_index, opened, rebuild
from attnproof.spec.language.descriptions import is_described
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import Prop, Real, Term, below, expect, make, number, subterms
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.derived import Calculation, at, flipped, for_every, head_and_arguments
from attnproof.verify.prover.driver import Effort, Hopeless, Prover
from attnproof.verify.prover.substitution import by_form
from attnproof.verify.refute.closed_goals import establish
from attnproof.verify.tactics.analysis.derivative_proofs import value_of
from attnproof.verify.tactics.analysis.differentiation import shown_slope
from attnproof.verify.tactics.normal_form.sums import OF_EQUAL_ENTRIES


class Replacing(NamedTuple):
    """`equation` says what a term equals, for those that the method `takes`."""

    takes: Callable[[Term], bool]
    equation: Callable[[Prover, Term], Theorem]

    def occurs_in(self, term: Term) -> bool:
        return _occurs(self.takes, term)

    def of(self, prover: Prover, term: Term) -> Calculation:
        """For a number or a proposition. A part is replaced with the help of the ranges and tests that lead to it."""
        calculation = Calculation(term)
        if not self.occurs_in(term):
            return calculation
        if self.takes(term):
            calculation.by(self.equation(prover, term))
            return calculation if calculation.end is term else calculation.by(self.of(prover, calculation.end))
        if term.op in FOLDS:
            return calculation.by(self._of_a_fold(prover, term))
        if term.op in ("forall", "exists"):
            return calculation.by(self._of_a_quantifier(prover, term))
        if term.op in ("ite", "implies") or (term.op == "and" and len(term.args) == 2):
            return self._of_cases(prover, calculation.inside(self.of(prover, term.args[0])))
        head, indices = head_and_arguments(term)
        if head.op == "definition" and not is_described(head):
            with suppress(Unproved):
                if not self.occurs_in(head.args[0]):
                    return calculation.by(self._of_arguments(prover, term)[1])
            calculation.by(at(kernel.expand(head), *indices))
            return calculation.by(self.of(prover, calculation.end))
        return calculation.by(self._of_arguments(prover, term)[1])

    def _agreeing(self, prover: Prover, term: Term) -> tuple[Term, Theorem]:
        """The new term, of any sort, and that the old one agrees with it."""
        if not isinstance(term.sort, tuple):
            calculation = self.of(prover, term)
            return calculation.end, calculation.theorem
        if term.op != "lam":
            return self._of_arguments(prover, term)
        x, body = opened(term)
        new, equation = self._agreeing(prover.about(x), body)
        return bind("lam", x, new), kernel.generalize(x, equation)

    def _of_arguments(self, prover: Prover, term: Term) -> tuple[Term, Theorem]:
        found = {arg: self._agreeing(prover, arg) for arg in term.args if self.occurs_in(arg)}
        new = make(term.op, tuple(found[arg][0] if arg in found else arg for arg in term.args), term.data)
        return new, kernel.congruence(term, new, *(equation for _, equation in found.values()))

    def _of_a_fold(self, prover: Prover, fold: Term) -> Theorem:
        i, (entries, n) = fresh_index(), fold.args
        each = self.of(prover.about(i, below(i, as_int(n))), call(entries, i))
        premise = for_every(i, n, each.theorem)
        if fold.op == "greatest":
            premise = kernel.conjoin(prover.prove(as_int(n) >= 1), premise)
        return prover.use(OF_EQUAL_ENTRIES[fold.op], n, entries, bind("lam", i, each.end), premise)

    def _of_a_quantifier(self, prover: Prover, p: Term) -> Calculation:
        """Congruence does not go under a quantifier, but it does go into the argument of a definition."""
        old = make("lam", p.args, p.data)
        (new, same), holds, x = self._agreeing(prover, old), fresh("P", old.sort), opened(p)[0]
        quantifier = bind("lam", holds, bind(p.op, x, call(holds, x)))
        before, after = (make("definition", (quantifier, body), (p.op, 0)) for body in (old, new))
        calculation = Calculation(p).by(flipped(kernel.expand(before)))
        return calculation.by(kernel.congruence(before, after, same)).by(kernel.expand(after))

    def _of_cases(self, prover: Prover, calculation: Calculation) -> Calculation:
        term, test = calculation.end, expect(Prop, calculation.end.args[0])
        cases = [test, ~test][: len(term.args) - 1]
        parts = [self.of(prover.supposing(case), part) for case, part in zip(cases, term.args[1:], strict=True)]
        new = rebuild(term, (test, *(part.end for part in parts)))
        equations = [kernel.discharge(case, part.theorem) for case, part in zip(cases, parts, strict=True)]
        opaque = [t for t in (*term.args, *new.args) if isinstance(t, Real)]
        return calculation.by(by_form(kernel.agree(term, new), equations, opaque))


@lru_cache(maxsize=1 << 12)
def _occurs(takes: Callable[[Term], bool], term: Term) -> bool:
    return any(map(takes, subterms(term)))


def _end_of_a_step(term: Term) -> Term | None:
    """The x of x + 0·e, or of y + 1·(x − y). A step along a line leaves such terms."""
    if term.op != "add" or term.args[1].op != "mul":
        return None
    start, (length, direction) = term.args[0], term.args[1].args
    is_whole = length is number(1) and direction.op == "sub" and direction.args[1] is start
    return start if length is number(0) else direction.args[0] if is_whole else None


TIDYING = Replacing(
    lambda t: _end_of_a_step(t) is not None, lambda _, t: kernel.field(expect(Real, t), expect(Real, _end_of_a_step(t)))
)


def _formula(prover: Prover, term: Term) -> Theorem:
    calculation = Calculation(term).by(value_of(prover.library, shown_slope(prover, *term.args[1:])))
    return calculation.by(TIDYING.of(prover, calculation.end)).theorem


_EVALUATING = Replacing(SLOPE.heads, _formula)


def by_evaluating_derivatives(prover: Prover, goal: Prop) -> Theorem | None:
    if not any(map(_EVALUATING.occurs_in, (goal, *(theorem.conclusion for theorem in prover.known)))):
        return None
    if not _EVALUATING.occurs_in(goal) and (found := prover.at_most(Effort.SIDE).attempt(goal)) is not None:
        return found
    known, plain = [], prover.without(by_evaluating_derivatives)
    for theorem in prover.known:
        with suppress(Unproved):
            theorem = _EVALUATING.of(plain, theorem.conclusion).forward(theorem)
        known.append(theorem)
    inner = prover.only(()).knowing(known) if known != list(prover.known) else prover
    calculation = _EVALUATING.of(inner, goal)
    if calculation.end is goal and inner is prover:
        return None
    try:
        is_closed = not calculation.end.free and not _EVALUATING.occurs_in(calculation.end) and not prover.known
        return calculation.backward(
            establish(inner, calculation.proposition) if is_closed else inner.prove(calculation.proposition)
        )
    except Unproved:
        raise Hopeless from None
