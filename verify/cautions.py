"""Warnings: signs that a claim may not say what its author meant. They change no verdict."""

import math
from collections.abc import Iterator
from fractions import Fraction

from attnproof.spec.claim import Claim
from attnproof.spec.language.binders import call, fresh_index, opened
from attnproof.spec.language.quantifiers import index_range
from attnproof.spec.language.sorts import BINDERS, FOLDS
from attnproof.spec.language.terms import Int, Prop, Term, all_of, below, expect, subterms
from attnproof.verify.judge.cases import parts
from attnproof.verify.tactics.possibilities import is_contradictory

_CONSTANTS = {math.pi: "pi", math.tau: "2 * pi", math.pi / 2: "pi / 2", math.e: "exp(1)", math.log(2): "log(2)"}


def rounded_floats(claim: Claim) -> tuple[str, ...]:
    """A warning for each float that Python seems to have rounded before it became a term."""
    warnings = []
    for origin in dict.fromkeys(t.hint for t in subterms(claim.statement) if t.op == "num" and t.hint):
        line, _, digits = origin.rpartition(": ")
        warnings.append(f"{line}: the float {digits} means exactly that decimal; {_what_to_write(float(digits))}")
    return tuple(warnings)


def _what_to_write(value: float) -> str:
    def is_near(exact: Fraction | float, given: float) -> bool:
        return math.isclose(exact, given, rel_tol=2e-15)

    sign = "-" if value < 0 else ""
    fraction = Fraction(value).limit_denominator(100_000)
    square = Fraction(min(abs(value), 1e100) ** 2).limit_denominator(10_000)
    if is_near(fraction, value):
        return f"for {fraction}, write number({fraction.numerator}) / {fraction.denominator}"
    for constant, name in _CONSTANTS.items():
        if is_near(constant, abs(value)):
            return f"for the constant, write {sign}{name}, from attnproof.spec"
    if is_near(math.sqrt(square), abs(value)):
        return f"for the root, write {sign}sqrt(number({square.numerator}) / {square.denominator})"
    return "if Python computed it, write the same with number() and the functions of attnproof.spec"


def empty_premises(claim: Claim, deadline: float, cases_are_met: bool = False) -> Iterator[str]:
    """A warning for each premise, at any depth, that can never hold where it stands.

    A proof comes with values that meet the hypotheses of each case, and then only the other premises are tried.
    """
    seen: set[Term] = set()
    has_premise = dict.fromkeys(subterms(claim.statement), False)
    for t in has_premise:  # arguments come first
        has_premise[t] = t.op == "implies" or any(has_premise[arg] for arg in t.args)

    def visit(term: Term, context: tuple[Prop, ...], is_met: bool = False) -> Iterator[str]:
        if term in seen or not has_premise.get(term, True):
            return
        seen.add(term)
        if term.op == "implies":
            premise = parts(term.args[0])
            yield from visit(term.args[0], context)
            if not is_met and is_contradictory(premise, deadline, context):
                yield f"the premise {all_of(*premise)} can never hold, so nothing is claimed under it"
            else:
                yield from visit(term.args[1], (*context, *premise), is_met)
        elif term.op == "exists" and index_range(term) is not None:
            limits, body = opened(term)[1].args
            yield from visit(body, (*context, *parts(limits)))
        elif term.op in BINDERS:
            yield from visit(opened(term)[1], context, is_met and term.op == "forall")
        elif term.op in FOLDS:
            i = fresh_index()
            yield from visit(call(term.args[0], i), (*context, *parts(below(i, expect(Int, term.args[1])))))
        elif term.op != "definition":
            for arg in term.args:
                yield from visit(arg, context, is_met and term.op == "and")

    return visit(claim.statement, (), cases_are_met)
