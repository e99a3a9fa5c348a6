"""The adapter to Z3. Only "unsat" is an answer; a model is a proposal, to be checked by evaluation."""

import math
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Literal

import z3

from attnproof.spec.language.terms import Prop, Term
from attnproof.verify.kernel.encoding import Encoding

BUDGETS = (30_000, 300_000, 3_000_000)
"""Z3's resource limits for successive rounds. Unlike seconds, they give the same answer on every machine."""


_WITHOUT_NLSAT = {"arith.nl.nra": False, "arith.nl.nra_check_assignment": False}  # either can outrun the limit
_LINEARISATIONS: tuple[Mapping[str, object], ...] = (_WITHOUT_NLSAT, {"arith.solver": 2})
_FEW, _SMALL, _LARGE = 10, 4000, 20_000  # unknowns; characters
_HIGH_DEGREE = 32
_REMEMBERED = 8000  # so many small steps are remembered: they recur, and starting Z3 costs more than they do


@dataclass(frozen=True)
class Root:
    """An irrational value: a root of the polynomial Σ coefficients[k]·t^k, within 1e-40 of `near`."""

    coefficients: tuple[Fraction, ...]
    near: Fraction


@dataclass(frozen=True)
class Answer:
    status: Literal["unsat", "sat", "unknown"]
    model: Mapping[Term, Fraction | Root] = field(default_factory=dict)
    core: Container[int] = ()  # the positions of propositions that are unsatisfiable by themselves

    def __bool__(self) -> bool:
        raise TypeError("compare the answer's status; 'unknown' is neither yes nor no")


_ANSWERS: dict[tuple[str, tuple[int, ...], bool], Answer] = {}
_IDLE: list[z3.Context] = []  # those for linear arithmetic are used again
bytes(30 << 20)  # once glibc has freed so large a block, it keeps the memory that each start of Z3 needs


def solve(
    *propositions: Prop,
    budgets: tuple[int, ...] = BUDGETS,
    deadline: float | None = None,
    core: bool = False,
    keeps_last: bool = False,
) -> Answer:
    """Whether the propositions can hold together: with a `core` if not, or else with a model if so.

    With `keeps_last`, no time is spent on asking whether the core needs the last of them.
    `deadline` is a reading of `time.monotonic`, and the only way in which the clock matters.
    """
    encoding = Encoding(*propositions)
    script = encoding.script(switched=core)
    if (remembered := _ANSWERS.get((script, budgets, keeps_last))) is not None:
        return remembered
    switches = len(propositions) if core else 0
    if encoding.is_linear:
        answer = _linear(script, switches, keeps_last)
    else:
        is_worth_it = len(script) < _LARGE or (encoding.degree > _HIGH_DEGREE and len(encoding.unknowns) <= _FEW)
        answer = _nearly_linear(encoding, switches, keeps_last) if core and is_worth_it else Answer("unknown")
    if answer.status == "unknown" or (answer.status == "sat" and not core):  # a model must not depend on the past
        answer = _search(encoding, script, switches, budgets, deadline)
    in_time = deadline is None or time.monotonic() < deadline
    if not answer.model and in_time and len(script) < _SMALL:
        if len(_ANSWERS) >= _REMEMBERED:
            _ANSWERS.clear()
        _ANSWERS[script, budgets, keeps_last] = answer
    return answer


def _nearly_linear(encoding: Encoding, switches: int, keeps_last: bool) -> Answer:
    """Most steps that fail do so at factors 0 and 1, and most of the others need only the signs of their products."""
    if _linear(encoding.trivial_case(), 0).status == "sat":
        return Answer("sat")
    answer = _linear(encoding.by_signs(), switches, keeps_last)
    return answer if answer.status == "unsat" else Answer("unknown")


def _linear(script: str, switches: int, keeps_last: bool = False) -> Answer:
    """A solver's past may change the core that it finds, so that core is not the one given.

    Ours is what is left when each proposition, from the last to the first, is dropped if it can be.
    """
    with _idle_solver(script) as ask:

        def check(assumed: list[str]) -> str:
            return ask(f"(check-sat-assuming ({' '.join(assumed)}))")

        def core() -> list[str]:
            return ask("(get-unsat-core)").strip("()").split()

        on = [f"p{k}" for k in range(switches)]
        if (result := check(on)) != "unsat":
            return Answer("sat" if result == "sat" else "unknown")
        used = core()
        for switch in reversed(on[:-1] if keeps_last else on):
            others = [other for other in on if other != switch]
            if switch not in used:
                on = others
            elif check(others) == "unsat":
                on, used = others, core()
        return Answer("unsat", core={int(switch[1:]) for switch in on})


@contextmanager
def _idle_solver(script: str) -> Iterator[Callable[[str], str]]:
    """A solver that holds the script alone, and answers commands in SMT-LIB. An error in one raises Z3Exception."""

    def ask(commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(context.ref(), commands)).strip()

    try:
        context = _IDLE.pop()
    except IndexError:
        context = z3.Context()
        ask("(set-option :produce-unsat-cores true) (set-option :produce-models false)")
        ask(f"(set-option :reproducible-resource-limit {BUDGETS[0]})")
    ask(f"(push) {script}")
    yield ask
    ask("(pop)")
    _IDLE.append(context)  # one that was interrupted may still hold assertions, and never comes back


def _core(solver: z3.Solver) -> set[int]:
    return {int(switch.decl().name()[1:]) for switch in solver.unsat_core()}


def _search(encoding: Encoding, script: str, switches: int, budgets: tuple[int, ...], deadline: float | None) -> Answer:
    """Linearisation is quick on case splits and integers, and nlsat on polynomials. They take turns."""
    context = z3.Context()
    on = [z3.Bool(f"p{k}", context) for k in range(switches)]

    def run(solver: z3.Solver, text: str, budget: int, switched: bool) -> Answer:
        solver.set(rlimit=budget, ctrl_c=False, unsat_core=switched)
        if deadline is not None and deadline < math.inf:
            if time.monotonic() >= deadline:
                return Answer("unknown")
            solver.set(timeout=min(int(1000 * (deadline - time.monotonic())) + 2, 2**31))
        solver.from_string(text)
        try:
            result = solver.check(*on) if switched else solver.check()
        except z3.Z3Exception:  # one solver's fault need not stop the next
            return Answer("unknown")
        if result == z3.unsat:
            return Answer("unsat", core=_core(solver) if switched else range(switches))
        if result == z3.sat:
            return Answer("sat", {} if switches else _model(solver.model(), encoding))
        return Answer("unknown")

    def linearised(options: Mapping[str, object], budget: int) -> Answer:
        solver = z3.SimpleSolver(context)
        solver.set(**options)
        return run(solver, script, budget, bool(switches))

    def eliminating(budget: int) -> Answer:
        """A real that equals an integer goes."""
        last = z3.With("smt", ctx=context, **_LINEARISATIONS[0])
        solver = z3.Then("simplify", "solve-eqs", "simplify", last, ctx=context).solver()
        return run(solver, encoding.script(), min(budget, BUDGETS[0]), False)

    def by_nlsat(budget: int, switched: bool = False) -> Answer:
        return run(_nlsat(context), encoding.script(switched, gaps=True), budget, switched)

    def by_nlsat_twice(budget: int) -> Answer:
        answer = by_nlsat(budget)
        if answer.status == "unsat" and switches > 2:  # switches can hamper nlsat, so they come second
            smaller = by_nlsat(budget, switched=True)
            return smaller if smaller.status == "unsat" else answer
        return answer

    if switches and not encoding.is_linear and (answer := by_nlsat(BUDGETS[0], switched=True)).status != "unknown":
        return answer  # as it is for nearly every step of a proof
    sorts = {term.sort for term in encoding.unknowns}
    is_dense = not encoding.is_linear and len(encoding.unknowns) <= _FEW  # polynomials in a few unknowns
    turns: list[Callable[[int], Answer]] = [partial(linearised, options) for options in _LINEARISATIONS]
    if is_dense and encoding.degree > _HIGH_DEGREE:  # both linearisations outrun any limit, and nlsat a large one
        largest = BUDGETS[1] if switches else BUDGETS[0]
        turns, budgets = [by_nlsat_twice], tuple(budget for budget in budgets if budget <= largest)
    elif is_dense and "int" not in sorts:  # the second can outrun any limit; the first gives rounder models than nlsat
        turns = [by_nlsat_twice, turns[0]] if switches else [turns[0], by_nlsat_twice]
    else:
        turns += [eliminating] if {"int", "real"} <= sorts else []
        turns = [by_nlsat_twice, *turns] if switches and not encoding.is_linear else [*turns, by_nlsat_twice]
    answers = (turn(budget) for budget in budgets for turn in turns)
    return next((answer for answer in answers if answer.status != "unknown"), Answer("unknown"))


def _model(model: z3.ModelRef, encoding: Encoding) -> dict[Term, Fraction | Root]:
    values = {declaration.name(): model[declaration] for declaration in model.decls()}
    return {
        term: _value(values[name]) if name in values else Fraction(0)
        for term, name in encoding.unknowns.items()
        if term.op == "var" and term.sort != "prop"
    }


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
