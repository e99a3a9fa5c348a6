"""A formula without the idle arithmetic that building it left behind, such as j − 1 + 1, 0 + x and −1·x.

What is printed has the same value, and is defined in the same places.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import islice

from attnproof.spec.language.arrays.symbolic import notation
from attnproof.spec.language.constants import carried_out
from attnproof.spec.language.indices import as_int, collected
from attnproof.spec.language.terms import FALSE, TRUE, Int, Real, Term, make, number, subterms

AS_TYPED, ARITHMETIC, BRANCHES, SQUARES = range(4)  # each level also tidies what the earlier ones do
_OPERATORS = ("add", "sub", "mul", "div", "neg")
_COMPARISONS = ("lt", "le", "eq")
_TOTAL = ("num", "var", "add", "sub", "mul", "neg", "floor", *_COMPARISONS)  # defined wherever their arguments are
_MINUS_ONE, _ZERO, _ONE = map(number, (-1, 0, 1))
_SHORT = 16  # the most subterms of a sum whose like terms are collected


@dataclass(frozen=True)
class Tidying:
    """The parts that are kept stay whole. Of the variables, it is known only that some are `nonzero`."""

    level: int
    is_kept: Callable[[Term], bool] = lambda _: False
    nonzero: Container[Term] = frozenset()

    def of(self, root: Term) -> Term:
        """Only the outermost arithmetic changes."""
        done: dict[Term, Term] = {}
        for t in subterms(root, enter=self._is_open):
            if not self._is_open(t):
                done[t] = t
            elif t.op == "notation":
                done[t] = self._broadcast(str(t.data), *(done[arg] for arg in t.args))
            else:
                done[t] = self._step(t.op, *(done[arg] for arg in t.args))
        return done[root]

    def _is_open(self, t: Term) -> bool:
        is_unseen = t.op == "guard" and t.args[0].op != "notation"  # its condition is never printed
        is_of_arrays = t.op == "notation" and t.data in (*_OPERATORS, *_COMPARISONS) and len(t.args) == 2
        is_known = is_unseen or is_of_arrays or t.op in (*_OPERATORS, "ite")
        return self.level > AS_TYPED and is_known and not self.is_kept(t)

    def _step(self, op: str, *args: Term) -> Term:
        """The operator on arguments that are tidy already."""
        term, a, b = make(op, args), args[0], args[-1]
        if op == "ite":
            return self._branch(*args)
        if (exact := carried_out(term)).op == "num" and exact.value.denominator == 1:
            return exact
        if (op in ("add", "sub") and b is _ZERO) or (op in ("mul", "div") and b is _ONE):
            return a
        if op == "guard" or (op == "add" and a is _ZERO) or (op == "mul" and a is _ONE):
            return b
        if op in ("add", "sub") and (shorter := self._collected(term)) is not term:
            return shorter
        if (op == "sub" and a is _ZERO) or (op == "mul" and (a is _MINUS_ONE or b is _MINUS_ONE)):
            return self._step("neg", a if op == "mul" and b is _MINUS_ONE else b)
        if op in ("add", "sub", "neg") and (size := self._without_minus(b)) is not None:
            return size if op == "neg" else self._step("sub" if op == "add" else "add", a, size)
        if op == b.op == "sub" and a is b.args[0] and not self.is_kept(b) and self._is_total(a):
            return b.args[1]
        if op in ("mul", "div") and (a is _ZERO or b is _ZERO) and self._is_total(term):
            return _ZERO
        return make("pow", (a, number(2))) if op == "mul" and a is b and self.level >= SQUARES else term

    def _collected(self, term: Term) -> Term:
        """A short sum of integers, with its like terms collected if it has any."""
        parts = list(islice(subterms(term), _SHORT)) if isinstance(term, Int) else []
        if not parts or parts[-1] is not term or any(map(self.is_kept, parts[:-1])):
            return term
        shorter = as_int(collected(as_int(term)))
        return shorter if _summands(shorter) < _summands(term) else term

    def _branch(self, test: Term, then: Term, otherwise: Term) -> Term:
        """The branch that is always taken, as under d < d, or else both."""
        if test.op in _COMPARISONS and self._is_total(test):
            outcome = carried_out(make(test.op, (self.of(make("sub", test.args)), _ZERO)))
            if self.level >= BRANCHES and (outcome is TRUE or outcome is FALSE or then is otherwise):
                return then if outcome is TRUE else otherwise
            test = make(test.op, tuple(map(self.of, test.args)))
        return make("ite", (test, then, otherwise))

    def _broadcast(self, symbol: str, a: Term, b: Term) -> Term:
        """An operator on arrays. The full(n, c) beside another array of length n is c, as it may be in NumPy."""
        for repeated, other in ((a, b), (b, a)):
            if repeated.data == "full" and isinstance(repeated.args[1], Real) and not self.is_kept(repeated):
                n, value = repeated.args
                pair = (value, other) if repeated is a else (other, value)
                if isinstance(other, Real) and symbol in _OPERATORS:
                    return notation("full", n, self.of(make(symbol, pair)))
                shape = other.args[1:] if other.data in ("whole", "array") else other.args
                if other.data in ("whole", "array", "arange") and len(shape) == 1 and shape[0] is n:
                    return notation(symbol, *pair)
        return notation(symbol, a, b)

    def _without_minus(self, term: Term) -> Term | None:
        """The x of −x, the x·y of −x·y and of x·(−y), and the 2 of −2."""
        if self.is_kept(term):
            return None
        if term.op in ("mul", "div") and (size := self._without_minus(term.args[0])) is not None:
            return self._step(term.op, size, term.args[1])
        if term.op == "mul" and term.args[1].op == "neg" and not self.is_kept(term.args[1]):
            return self._step("mul", term.args[0], term.args[1].args[0])
        if term.op == "num" and term.value < 0:
            return number(-term.value)
        return term.args[0] if term.op == "neg" else None

    def _is_total(self, term: Term) -> bool:
        def passes_on(t: Term) -> bool:
            if t.op == "div":
                return t.args[1].value != 0 if t.args[1].op == "num" else t.args[1] in self.nonzero
            return t.op in _TOTAL

        return all(map(passes_on, subterms(term, enter=passes_on)))


def _summands(term: Term) -> int:
    return sum(map(_summands, term.args)) if term.op in ("add", "sub") else 1
