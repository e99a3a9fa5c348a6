"""Operators on numerals and truth values, carried out exactly."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from attnproof.spec.language.terms import FALSE, TRUE, Term, make, number
from attnproof.spec.numerals import is_writable_power

EXACT: dict[str, Callable[..., Fraction | int | bool]] = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs", "lt", "le", "eq")},
    "div": operator.truediv,
    "pow": operator.pow,
    "min": min,
    "max": max,
    "floor": math.floor,
}


def carried_out(term: Term) -> Term:
    """The outermost operator carried out, if its arguments are numerals or truth values."""
    op, args = term.op, term.args
    if op == "not" and (args[0] is TRUE or args[0] is FALSE):
        return FALSE if args[0] is TRUE else TRUE
    if op in ("and", "or"):
        neutral, absorbing = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
        rest = tuple(arg for arg in args if arg is not neutral)
        return absorbing if any(arg is absorbing for arg in rest) else rest[0] if len(rest) == 1 else make(op, rest)
    if op not in EXACT or any(arg.op != "num" for arg in args):
        return term
    values = [arg.value for arg in args]
    if op == "div" and values[1] == 0:
        return term
    if op == "pow" and (abs(values[1]) > 400 or not is_writable_power(*values)):
        return term
    result = EXACT[op](*values)
    if isinstance(result, bool):
        return TRUE if result else FALSE
    return number(result)
