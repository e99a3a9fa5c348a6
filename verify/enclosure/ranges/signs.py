"""Sets of signs, and the two ways in which an evaluation can end without a range."""

from functools import lru_cache
from typing import TypeAlias

from attnproof.spec.language.operators import own_domain
from attnproof.spec.language.terms import Real, Term, expect

Signs: TypeAlias = frozenset[int]

MINUS, NIL, PLUS = frozenset({-1}), frozenset({0}), frozenset({1})
ANY, NONZERO = MINUS | NIL | PLUS, MINUS | PLUS
RELATIONS = {"lt": MINUS, "le": MINUS | NIL, "eq": NIL}  # the signs of u − v when u and v are so related


class PossiblyUndefined(Exception):
    """`term` may be undefined, because of the sign of `culprit`; if `certain`, it is so at every point."""

    def __init__(self, term: Term, culprit: Real | None, certain: bool) -> None:
        super().__init__()
        self.term, self.culprit, self.certain = term, culprit, certain


class Empty(Exception):
    """No point of the box satisfies the facts."""


@lru_cache(maxsize=1 << 14)
def difference(u: Term, v: Term) -> Real:
    return expect(Real, u) if v.op == "num" and v.value == 0 else expect(Real, u) - expect(Real, v)


@lru_cache(maxsize=1 << 14)
def negative(u: Real) -> Real:
    return -u


def arguments(term: Term) -> tuple[Real, Real]:
    """The first argument and the last."""
    return expect(Real, term.args[0]), expect(Real, term.args[-1])


@lru_cache(maxsize=4096)
def requirements(term: Term) -> list[tuple[Real, Signs]]:
    """The domain of a function or a quotient: the term is defined where each of these has one of its signs."""
    domain, found = own_domain(term), []
    for part in domain.args if domain.op == "and" else [domain]:
        relation = part.args[0] if part.op == "not" else part
        signs = ANY - RELATIONS[relation.op] if part.op == "not" else RELATIONS[relation.op]
        u, v = arguments(relation)
        found.append((difference(v, u), frozenset(-s for s in signs)) if u.op == "num" else (difference(u, v), signs))
    return found


def without_root(term: Real) -> Real | None:
    """For √a − c or |a| − c with c > 0, or their negatives: a − c² or a² − c², which have the same signs."""
    for side, other, sign in ((0, 1, 1), (1, 0, -1)) if term.op == "sub" else ():
        root, c = term.args[side], term.args[other]
        if root.op in ("sqrt", "abs") and c.op == "num" and c.value > 0:
            inside = expect(Real, root.args[0])
            return sign * ((inside if root.op == "sqrt" else inside**2) - c.value**2)
    return None
