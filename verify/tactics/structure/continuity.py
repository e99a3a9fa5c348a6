"""Continuity by the shape of a construction.

Each branch on the input gives a breakpoint, where the two pieces must be shown to agree; each quotient gives
a divisor, which must be shown not to vanish. Only then do the pasting lemma and closure apply.
"""

from __future__ import annotations

from contextlib import suppress

from attnproof.spec.language.binders import bind, call, fresh
from attnproof.spec.language.operators import DECLARED
from attnproof.spec.language.sorts import FOLDS, VECTOR
from attnproof.spec.language.terms import Prop, Term
from attnproof.verify.algebra.piecewise import unfolded
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.kernel.topology import CLOSED_UNDER
from attnproof.verify.prover.derived import at, rewritten, sides
from attnproof.verify.prover.driver import Effort, Explained, Prover
from attnproof.verify.tactics.analysis.derivative_formulas import one_comparison_at_a_time


def by_closure(prover: Prover, goal: Prop) -> Theorem | None:
    """Prove continuous(d, K, f) from the outermost operator of f."""
    if goal.op != "named" or goal.name != "continuous":
        return None
    d, region, f = goal.args
    x = fresh("x", VECTOR)
    body = call(f, x)
    op, args = body.op, body.args

    def of_x(*terms: Term) -> list[Term]:
        return [bind("lam", x, term) for term in terms]

    def varies(term: Term) -> bool:
        return x.free <= term.free

    note = ""
    if not varies(body):
        name, values = "constant", [body]
    elif op == "app" and args[0] is x and not varies(args[1]):
        name, values = "coordinate", [args[1]]
    elif op == "app" and args[0].sort == ("real", "real") and not varies(args[0]):
        name, values = "composition", [args[0], *of_x(args[1])]
    elif op == "pow" and args[1].op == "num" and args[1].sort == "int" and args[1].value >= 0:
        name, values = "natural power", [*of_x(args[0]), args[1]]
    elif op in CLOSED_UNDER or op == "pow":
        name, values = op, of_x(*args)
        note = f"The divisor {args[-1]} does not vanish" if op == "div" else ""
    elif op in DECLARED:
        name, values = "same values", of_x(body, unfolded(body))
    elif op in FOLDS and not varies(args[1]):
        name, values = op, [*of_x(args[0]), args[1]]
    elif op == "ite" and not varies(args[0]):
        name, values = "cases", [args[0], *of_x(*args[1:])]
    elif op == "ite" and args[0].op in ("lt", "le"):
        name, values = f"pasting {args[0].op}", of_x(*args[0].args, *args[1:])
        note = "The pieces agree at the breakpoint {} = {}".format(*args[0].args)
    elif (simpler := one_comparison_at_a_time(body)) is not None:
        name, values = "same values", of_x(body, simpler)
    else:
        return None
    rule = at(kernel.cite(f"continuous {name}"), d, region, *values)
    try:
        premise = prover.afresh().prove(sides(rule.conclusion)[0])
    except Unproved as failure:
        if note and not isinstance(failure, Explained):
            raise Explained(f"could not show that {note[0].lower()}{note[1:]}") from None
        raise
    if note:
        prover.steps.append((note, premise.premises[-1] if premise.rule == "conjoin" else premise))
    return kernel.modus_ponens(rule, premise)


def by_same_predicate(prover: Prover, goal: Prop) -> Theorem | None:
    """From the same predicate of arguments that agree with the goal's."""
    wanted = sides(goal)[0] if goal.op == "not" else goal
    for known in prover.known if wanted.op == "named" else ():
        given = sides(known.conclusion)[0] if goal.op == known.conclusion.op == "not" else known.conclusion
        if known.conclusion.op == goal.op and (given.op, given.data) == (wanted.op, wanted.data):
            pairs = [(s, t) for s, t in zip(given.args, wanted.args, strict=True) if s is not t]
            with suppress(Unproved):
                equations = [prover.at_most(Effort.QUICK).prove(kernel.agree(s, t)) for s, t in pairs]
                return rewritten(known, goal, *equations)
    return None
