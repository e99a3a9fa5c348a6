"""A term whose lengths are all known, run in any number system."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Generic, cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S
from attnproof.spec.language.arrays.entries import numeric
from attnproof.spec.language.arrays.symbolic import Table, entries_of_fold, referred_to
from attnproof.spec.language.binders import call
from attnproof.spec.language.limits import require_unrounded
from attnproof.spec.language.operators import UNFOLDINGS
from attnproof.spec.language.sorts import FOLDS
from attnproof.spec.language.terms import Real, Term, expect, number, real, subterms
from attnproof.spec.language.vectors import listing

_OPERATORS = {op: getattr(operator, op) for op in ("add", "sub", "mul", "neg")} | {"div": operator.truediv}


class BatchedArithmetic(Arithmetic[S]):
    """A system whose numbers are batches, and which reads a table at all their indices at once."""

    @abstractmethod
    def gather(self, sizes: Sequence[int], entry: Callable[[int], Term], index: Sequence[S]) -> S:
        """`entry` takes a place in NumPy's order. An index that is out of range counts as the nearest in range."""


def evaluate(root: Term, xp: Arithmetic[S], point: Mapping[Term, S]) -> S:
    """The value of a real term, where `point` gives each variable's."""
    return _Evaluation(xp, dict(point)).value(root)


@dataclass
class _Evaluation(Generic[S]):
    xp: Arithmetic[S]
    known: dict[Term, S]

    def value(self, term: Term) -> S:
        if term not in self.known:
            self.known[term] = self.computed(term)
        return self.known[term]

    def computed(self, term: Term) -> S:
        op, args = term.op, term.args
        if op == "num":
            return self.xp.number(term.value)
        if op == "ite":
            return self.test(args[0], partial(self.value, args[1]), partial(self.value, args[2]))
        if op == "guard":
            return self.test(args[0], partial(self.value, args[1]), partial(self.xp.apply, "undefined"))
        if op in FOLDS and (entries := entries_of_fold(term)) is not None:
            return self.xp.fold(op, listing(map(self.value, entries)))
        if op == "app" and (entry := self.gathered(term)) is not None:
            return entry
        if op in ("var", "app", "definition", "iterate", *FOLDS):
            return self.value(_meaning(term))
        function: Callable[..., S] = _OPERATORS.get(op) or partial(self.xp.apply, op)
        return function(*[self.value(arg) for arg in args])

    def gathered(self, term: Term) -> S | None:
        """An entry of a table of constants, with a truth value as 1 or 0."""
        head, index = term, list[Term]()
        while head.op == "app":
            head, index = head.args[0], [head.args[1], *index]
        if not isinstance(self.xp, BatchedArithmetic) or head.free or not isinstance(table := referred_to(head), Table):
            return None

        def entry(place: int) -> Term:
            found = table.entries[place]
            return numeric(found) if isinstance(found, Term) else number(found)

        return cast("BatchedArithmetic[S]", self.xp).gather(table.sizes, entry, [self.value(i) for i in index])

    def test(self, condition: Term, yes: Callable[[], S], no: Callable[[], S]) -> S:
        args = condition.args
        match condition.op:
            case "lt" | "le" | "eq" as relation:
                return self.xp.branch(self.value(args[0]), relation, self.value(args[1]), yes, no)
            case "not":
                return self.test(args[0], no, yes)
            case "implies":
                return self.test(args[0], partial(self.test, args[1], yes, no), yes)
            case "iff":
                yes, no = cache(yes), cache(no)
                return self.test(args[0], partial(self.test, args[1], yes, no), partial(self.test, args[1], no, yes))
            case "and":
                for part in reversed(args):
                    yes = cache(partial(self.test, part, yes, no))
                return yes()
            case "or":
                for part in reversed(args):
                    no = cache(partial(self.test, part, yes, no))
                return no()
            case "notation":
                return yes()
            case "guard":
                return self.test(args[0], partial(self.test, args[1], yes, no), partial(self.xp.apply, "undefined"))
            case "app" if (truth := self.gathered(condition)) is not None:
                return self.xp.branch(truth, "eq", self.xp.number(1), yes, no)
            case "app" | "definition":
                return self.test(_meaning(condition), yes, no)
        raise InputError(f"the condition {condition} cannot be evaluated at a point")


def by_unfolding(xp: Arithmetic[S], function: str, argument: S) -> S:
    """The value of a function that abbreviates a formula."""
    t = real("t")
    return evaluate(UNFOLDINGS[function](t), xp, {t: argument})


def _meaning(term: Term) -> Term:
    """What a definition stands for, perhaps at some indices."""
    if term.op == "definition":
        return call(*term.args)
    if term.op == "app" and term.args[0].op != "var":
        return call(_meaning(term.args[0]), term.args[1])
    if term.op == "var" and term.bare is not term:
        return term.bare
    raise InputError(f"no value is given for {term}")


def without_arrays(term: Real) -> Real:
    """The same number as a formula in its variables, with each array written out."""
    parts = list(subterms(term))
    if not any(t.op in ("guard", "definition", *FOLDS) for t in parts):
        return term
    require_unrounded(term)
    return evaluate(term, TERMS, {t: expect(Real, t) for t in parts if t.op == "var" and isinstance(t, Real)})
