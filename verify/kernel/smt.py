"""The adapter to Z3. Only "unsat" is an answer; a model is a proposal, to be checked by evaluation."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal

import z3

from attnproof.spec.language.terms import Prop, Term
from attnproof.verify.kernel.encoding import Encoding

BUDGETS = (30_000, 300_000, 3_000_000)
"""Z3's resource limits for successive rounds. Unlike seconds, they give the same answer on every machine."""


_REFUTED: set[str] = set()  # small steps recur, and starting Z3 costs more than they do


@dataclass(frozen=True)
class Root:
    """An irrational value: a root of the polynomial Σ coefficients[k]·t^k, within 1e-40 of `near`."""

    coefficients: tuple[Fraction, ...]
    near: Fraction


@dataclass(frozen=True)
class Answer:
    status: Literal["unsat", "sat", "unknown"]
    model: Mapping[Term, Fraction | Root] = field(default_factory=dict)

    def __bool__(self) -> bool:
        raise TypeError("compare the answer's status; 'unknown' is neither yes nor no")


def solve(*propositions: Prop, budgets: tuple[int, ...] = BUDGETS, deadline: float | None = None) -> Answer:
    """Whether the propositions can hold together. `deadline` is a reading of `time.monotonic`."""
    encoding = Encoding(*propositions)
    script = encoding.script
    if script in _REFUTED:
        return Answer("unsat")
    context = z3.Context()
    assertions = z3.parse_smt2_string(script, ctx=context)
    for budget in budgets:
        for complete in (False, True):  # linearisation is quick on case splits, and nlsat on polynomials
            seconds = 20.0 if deadline is None else min(20.0, deadline - time.monotonic())
            if seconds <= 0:
                return Answer("unknown")
            solver = _nlsat(context) if complete else z3.SimpleSolver(context)
            solver.set(rlimit=budget, timeout=int(1000 * seconds) + 1, ctrl_c=False)
            solver.add(assertions)
            result = solver.check()
            if result == z3.unsat:
                if len(script) < 4000 and len(_REFUTED) < 4000:
                    _REFUTED.add(script)
                return Answer("unsat")
            if result == z3.sat:
                model = solver.model()
                values = {
                    term: _value(model.eval(z3.Real(name, context), model_completion=True))
                    for term, name in encoding.unknowns.items()
                    if term.op == "var" and term.sort != "prop"
                }
                return Answer("sat", values)
    return Answer("unknown")


def _nlsat(context: z3.Context) -> z3.Solver:
    """Like "qfnra-nlsat" without its step "factor", which in Z3 5.5 corrupts memory if the budget ends inside it."""
    simplify = z3.With("simplify", elim_and=True, blast_distinct=True, ctx=context)
    purify = z3.With("purify-arith", complete=False, ctx=context)
    prepare = (simplify, purify, "propagate-values", "solve-eqs", "elim-uncnstr", "elim-term-ite", purify)
    return z3.Then(*prepare, simplify, "tseitin-cnf-core", simplify, "nlsat", ctx=context).solver()


def _value(numeral: z3.ArithRef) -> Fraction | Root:
    if z3.is_algebraic_value(numeral):
        return Root(tuple(map(_fraction, numeral.poly())), _fraction(numeral.approx(40)))
    return _fraction(numeral)


def _fraction(numeral: z3.ArithRef) -> Fraction:
    p, _, q = numeral.as_string().partition("/")
    return Fraction(int(Decimal(p)), int(Decimal(q or 1)))
