"""Whether a formula f is defined and continuous on a region, by the pasting lemma.

The switches cut the region into pieces, on each of which f is a term g without switches. So f is continuous if,
whenever points q of one piece tend to a point p outside it, g(q) tends to f(p). Take the first literal of the
piece that fails at p. The earlier ones hold, so f evaluates this one at p, and its sides are continuous there:
it is strict, and its sides are equal at p. The later literals hold at p with ≤ for <, where they are regular.
These facts may describe more points than the piece can reach, which is harmless in a proof.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from attnproof.spec.binders import rebuild
from attnproof.spec.errors import InputError
from attnproof.spec.terms import TRUE, Prop, Real, Term, all_of, expect, implies, subterms, where
from attnproof.spec.verdict import Verdict
from attnproof.verify.logic.definedness import defined
from attnproof.verify.piecewise import limits
from attnproof.verify.piecewise.findings import AGREE, JUMP, OPEN, SERIES, SQUEEZE, Boundary, Finding, Region
from attnproof.verify.piecewise.prover import Prover
from attnproof.verify.piecewise.solving import covers
from attnproof.verify.piecewise.syntax import (
    Piece,
    gap,
    operands,
    pieces,
    regular,
    replaced,
    singular_powers,
    variables_of,
)
from attnproof.verify.piecewise.witnesses import Refuter

_CLOSURE = "the elementary functions are continuous on their domains, and so are their compositions"
_LAWS = "the identities and inequalities of the elementary functions"
_FACTS = {AGREE: "the pasting lemma", SERIES: "Taylor's theorem", SQUEEZE: "the squeeze theorem"}


class Analysis:
    """With a `size`, only an undefined point or a greater jump is sought, and nothing is proved."""

    def __init__(
        self, f: Real, region: Region, deadline: float = math.inf, size: Fraction | None = None
    ) -> None:
        self.f, self.region, self.size = f, region, size
        self.domain = region.facts
        self.prover = Prover(region.variables, deadline)
        self.refuter = Refuter(f, region, self.prover, size or Fraction(0))
        self.settled: set[Term] = set()  # parts of f that are continuous on the whole region

    def run(self) -> Iterator[Boundary | Finding]:
        """Each boundary as it is examined, and then the finding."""
        if self.prover.impossible(*self.domain):
            raise InputError(f"the domain is empty: no point satisfies {self.region}")
        doubts, used = [], {_CLOSURE: None}
        if not self.prover.impossible(*self.domain, ~defined(self.f)):
            if found := self.refuter.search([*self.domain, ~defined(self.f)]):
                yield self._finished(found, used)
                return
            doubts.append("that the formula is defined everywhere")
        for event in self._events():
            if isinstance(event, Finding):
                yield self._finished(event, {**used, _FACTS[SERIES]: None} if event.values else used)
                return
            yield event
            if event.outcome == OPEN:
                doubts.append(f"that the pieces agree where {event.where}")
            elif event.outcome in _FACTS:
                used |= dict.fromkeys((_FACTS[AGREE], _FACTS[event.outcome]))
        if self.size is not None:
            yield Finding(Verdict.UNDECIDED, "no obstacle was found")
        elif doubts:
            reason = f"could neither prove nor refute {doubts[0]}; try a bounded domain, or simpler pieces"
            yield Finding(Verdict.UNDECIDED, reason)
        elif self.region.variables and not self._inhabited():
            yield Finding(
                Verdict.UNDECIDED, "continuous, but the domain may be empty: no point of it was found"
            )
        else:
            yield self._finished(Finding(Verdict.PROVED), used)

    def _inhabited(self) -> bool:
        return self.prover.satisfiable(*self.domain) or self.refuter.member() is not None

    def _finished(self, found: Finding, used: dict[str, None]) -> Finding:
        assumes = (*used, *[_LAWS] * self.prover.used_laws, *found.assumes)
        return Finding(
            found.verdict, found.reason, found.point, found.within, found.jump, found.values, assumes
        )

    def _events(self) -> Iterator[Boundary | Finding]:
        """Parts that are continuous by themselves need not multiply the pieces of the whole."""
        f = self._with_corners(self.f)
        outermost = subterms(f, enter=lambda t: t.op not in ("ite", "sign", "floor"))
        parts = [expect(Real, t) for t in outermost if t.op in ("ite", "sign", "floor") and t.free]
        for part in parts if len(parts) > 1 else ():
            boundaries = []
            for event in self._paste(part, alone=True):
                if not isinstance(event, Boundary) or event.outcome == OPEN:
                    break
                boundaries.append(event)
            else:
                self.settled.add(part)
                yield from boundaries
        yield from self._paste(f, alone=False)

    def _with_corners(self, f: Real) -> Real:
        """The same function, with a branch of its own for each 0^0."""
        corners = dict(singular_powers(f, self.region.parameters))
        done: dict[Term, Term] = {}
        for term in subterms(f):
            done[term] = new = rebuild(term, tuple(done[arg] for arg in term.args))
            if term in corners and not self.prover.impossible(*self.domain, corners[term]):
                u, v = operands(new)
                done[term] = where((u == 0) & (v == 0), 1, expect(Real, new))
        return expect(Real, done[f])

    def _pieces(self, f: Real, facts: Sequence[Prop]) -> Iterator[Piece]:
        return pieces(Piece(f), lambda literals: not self.prover.impossible(*facts, *literals), self.settled)

    def _regular(self, term: Term) -> Prop:
        return regular(term, self.region.parameters)

    def _paste(self, f: Real, *, alone: bool) -> Iterator[Boundary | Finding]:
        moving = frozenset().union(*(x.free for x in self.region.moving))
        for piece in self._pieces(f, self.domain):
            for j, literal in enumerate(piece.literals):
                if literal.op in ("lt", "not") and literal.free & moving:
                    u, v = operands(literal.args[0] if literal.op == "not" else literal)
                    edge = u == v if _reads_first(u, v, self.region) else v == u
                    if self.prover.impossible(*self.domain, *piece.literals[:j], edge):
                        continue
                    at, limit, steady = self._closure(piece, j, edge)
                    if not self.prover.impossible(*at):
                        outcome = self._boundary(f, limit, at, edge, steady=steady, alone=alone)
                        yield Boundary(_described(edge), JUMP if isinstance(outcome, Finding) else outcome)
                        yield from [outcome] if isinstance(outcome, Finding) else []

    def _closure(self, piece: Piece, j: int, edge: Prop) -> tuple[list[Prop], Piece, bool]:
        """The facts about p if literal j is the first to fail, the piece, and whether its floors settle near p.

        A floor whose argument may be irregular at p may take infinitely many values, so it is put back.
        """
        at, floors = [*self.domain, *piece.literals[:j], edge], dict[Term, Real](piece.floors)
        unsteady: dict[Term, Real] = {}
        for literal in piece.literals[j + 1 :]:
            k = literal.args[0]
            if any(x in unsteady for x in variables_of(literal)):
                if (
                    k in floors
                    and literal.op == "le"
                    and k not in unsteady
                    and literal.args[1] is floors[k].args[0]
                ):
                    unsteady[k] = replaced(floors[k], unsteady)
            elif (
                k in floors
                and literal.op == "le"
                and literal.args[1] is floors[k].args[0]
                and not self.prover.impossible(*at, ~self._regular(literal))
            ):
                unsteady[k] = floors[k]
            elif literal.op != "not":
                u, v = operands(literal)
                at.append(implies(self._regular(literal), u <= v if literal.op == "lt" else literal))
        literals = tuple(replaced(literal, unsteady) for literal in piece.literals)
        g = replaced(piece.value, unsteady)
        return at, Piece(g, literals), g is piece.value

    def _boundary(
        self, f: Real, piece: Piece, at: list[Prop], edge: Prop, *, steady: bool, alone: bool
    ) -> str | Finding:
        g, prover = piece.value, self.prover
        sound = self._regular(g) if steady else ~TRUE
        fault = ~sound | (abs(g - f) > self.size if self.size else g != f)

        def agree(*facts: Prop) -> bool:
            return prover.impossible(*facts, fault)

        if agree(*at):
            return AGREE
        if not alone and (found := self.refuter.search([*at, fault], piece.literals)):
            return found
        if self.size is not None or (alone and prover.satisfiable(*at, all_of(sound, g != f))):
            return OPEN
        near, outcome = [*self.domain, *piece.literals], SERIES

        def expands(facts: list[Prop]) -> bool:
            return any(
                limits.by_series(prover, f, g, near, facts, *pivot) for pivot in limits.pivots(g, facts)
            )

        for value in self._pieces(f, at):
            facts = [*at, *value.literals]
            if agree(*facts):
                continue
            solved = covers(gap(edge), self.region.moving, prover.identities)
            cases = ([[*facts, defined(s), x == s] for x, s in cover] for cover in solved)
            if any(all(agree(*case) or expands(case) for case in cover) for cover in cases) or expands(facts):
                continue
            if not limits.by_squeeze(prover, g, near, facts, value, gap(edge)):
                return OPEN
            outcome = SQUEEZE
        return outcome


def _reads_first(u: Real, v: Real, region: Region) -> bool:
    """Whether the equation reads better as u == v than as v == u."""

    def rank(term: Real) -> tuple[int, str]:
        return next((i for i, x in enumerate(region.variables) if x.free <= term.free), 1 << 30), str(term)

    return rank(u) <= rank(v)


def _described(edge: Prop) -> str:
    integers = [k for k in variables_of(edge) if k.sort == "int"]
    u, v = operands(edge)
    if integers and v.op == "add" and v.args[0] is integers[-1] and v.args[1].op == "num":
        return f"{u} is an integer"
    return str(edge) + " for an integer k" * bool(integers)
