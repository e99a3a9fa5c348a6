"""A term without binders, run in any number system."""

import operator
from collections.abc import Callable, Mapping
from functools import cache, partial

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import Term


def evaluate(root: Term, xp: Arithmetic[S], point: Mapping[Term, S]) -> S:
    """The value of a real term, where `point` gives each variable's."""
    known = dict(point)
    operators: dict[str, Callable[..., S]] = {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "div": operator.truediv,
        "neg": operator.neg,
    }

    def value(term: Term) -> S:
        if term in known:
            return known[term]
        if term.op == "num":
            result = xp.number(term.value)
        elif term.op == "ite":
            result = test(term.args[0], partial(value, term.args[1]), partial(value, term.args[2]))
        elif term.op in ("var", "app", *FOLDS):
            raise InputError(f"no value is given for {term}")
        else:
            function = operators.get(term.op) or partial(xp.apply, term.op)
            result = function(*[value(arg) for arg in term.args])
        known[term] = result
        return result

    def test(condition: Term, yes: Callable[[], S], no: Callable[[], S]) -> S:
        args = condition.args
        match condition.op:
            case "lt" | "le" | "eq" as relation:
                return xp.branch(value(args[0]), relation, value(args[1]), yes, no)
            case "not":
                return test(args[0], no, yes)
            case "implies":
                return test(args[0], partial(test, args[1], yes, no), yes)
            case "iff":
                yes, no = cache(yes), cache(no)
                return test(args[0], partial(test, args[1], yes, no), partial(test, args[1], no, yes))
            case "and":
                for part in reversed(args):
                    yes = cache(partial(test, part, yes, no))
                return yes()
            case "or":
                for part in reversed(args):
                    no = cache(partial(test, part, yes, no))
                return no()
        raise InputError(f"the condition {condition} cannot be evaluated at a point")

    return value(root)
