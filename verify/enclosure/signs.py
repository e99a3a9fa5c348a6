"""Sets of signs, and the two ways in which an evaluation can end without a range."""

from typing import TypeAlias

from attnproof.spec.terms import Real, Term, expect

Signs: TypeAlias = frozenset[int]

MINUS, NIL, PLUS = frozenset({-1}), frozenset({0}), frozenset({1})
ANY, NONZERO = MINUS | NIL | PLUS, MINUS | PLUS


class Doubt(Exception):
    """`term` may be undefined, because of the sign of `culprit`; if `certain`, it is so at every point."""

    def __init__(self, term: Term, culprit: Real | None, certain: bool) -> None:
        super().__init__()
        self.term, self.culprit, self.certain = term, culprit, certain


class Empty(Exception):
    """No point of the box satisfies the facts."""


def difference(u: Term, v: Term) -> Real:
    return expect(Real, u) if v.op == "num" and v.value == 0 else expect(Real, u) - expect(Real, v)


def arguments(term: Term) -> tuple[Real, Real]:
    """The first argument and the last."""
    return expect(Real, term.args[0]), expect(Real, term.args[-1])
