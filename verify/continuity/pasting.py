"""Whether a formula f is defined and continuous on a region, by the pasting lemma.

The switches cut the region into pieces, on each of which f is a term g without switches. So f is continuous
if, whenever points q of one piece tend to a point p outside it, g(q) tends to f(p). Take the first literal of
the piece that fails at p. The earlier ones hold, so f evaluates this one at p, and its sides are continuous
there: it is strict, and its sides are equal at p. The later literals hold at p with ≤ for <, where they are
regular. These facts may describe more points than the piece can reach, which is harmless in a proof.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import rebuild
from attnproof.spec.language.terms import TRUE, Prop, Real, Term, all_of, expect, implies, prop, real, subterms, where
from attnproof.spec.verdict import Verdict
from attnproof.verify.continuity import convergence
from attnproof.verify.continuity.conclusions import (
    AGREE,
    JUMP,
    OPEN,
    SERIES,
    SQUEEZE,
    Boundary,
    Conclusion,
    ContinuityDomain,
)
from attnproof.verify.continuity.discontinuities import Refuter
from attnproof.verify.continuity.infeasibility import Infeasibility
from attnproof.verify.continuity.pieces import (
    Piece,
    gap,
    operands,
    pieces,
    regular,
    replaced,
    singular_powers,
    variables_of,
)
from attnproof.verify.continuity.solving import covers
from attnproof.verify.kernel.definedness import defined

_CLOSURE, _LAWS = "closure of continuity", "laws of the elementary functions"
_FACTS = {AGREE: "pasting lemma", SERIES: "Taylor's theorem", SQUEEZE: "squeeze theorem"}
_KERNEL_BRANCHES = 4


class Analysis:
    """With a `size`, only an undefined point or a greater jump is sought, and nothing is proved."""

    def __init__(
        self,
        f: Real,
        region: ContinuityDomain,
        deadline: float = math.inf,
        size: Fraction | None = None,
        kernel: float = 1.0,
    ) -> None:
        self.f, self.region, self.size = f, region, size
        self.kernel = kernel  # the seconds that the proof kernel may take
        self.domain = region.facts
        self.prover = Infeasibility(region.variables, deadline)
        self.refuter = Refuter(f, region, self.prover, size or Fraction(0))
        self.settled: set[Term] = set()  # parts of f that are continuous on the whole region

    def run(self) -> Iterator[Boundary | Conclusion]:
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
            if isinstance(event, Conclusion):
                yield self._finished(event, {**used, _FACTS[SERIES]: None} if event.values else used)
                return
            yield event
            if event.outcome == OPEN:
                doubts.append(f"that the pieces agree where {event.where}")
            elif event.outcome in _FACTS:
                used |= dict.fromkeys((_FACTS[AGREE], _FACTS[event.outcome]))
        yield Conclusion(Verdict.UNDECIDED) if self.size is not None else self._concluded(doubts, used)

    def _concluded(self, doubts: list[str], used: dict[str, None]) -> Conclusion:
        """The kernel's theorem is preferred where it has one, since it rests on less."""
        theorem = None
        few = sum(part.op == "ite" for part in subterms(self.f)) <= _KERNEL_BRANCHES
        if self.kernel and few and used.keys() <= {_CLOSURE, _FACTS[AGREE]}:
            from attnproof.verify.tactics.closure import prove_continuous

            deadline = min(self.prover.deadline - 1, time.monotonic() + self.kernel)
            theorem = prove_continuous(self.f, self.region.variables, self.domain, deadline)
        if doubts and theorem is None:
            advice = "try a bounded domain, or simpler pieces"
            return Conclusion(Verdict.UNDECIDED, f"could neither prove nor refute {doubts[0]}; {advice}")
        if not self.prover.satisfiable(*self.domain) and self.refuter.member() is None:
            return Conclusion(Verdict.UNDECIDED, "continuous, but the domain may be empty: no point of it was found")
        if theorem is not None:
            return Conclusion(Verdict.PROVED, assumes=tuple(sorted(theorem.cites)), kernel=True)
        return self._finished(Conclusion(Verdict.PROVED), used)

    def _finished(self, found: Conclusion, used: dict[str, None]) -> Conclusion:
        return replace(found, assumes=(*used, *[_LAWS] * self.prover.used_laws, *found.assumes))

    def _events(self) -> Iterator[Boundary | Conclusion]:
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

    def _paste(self, f: Real, *, alone: bool) -> Iterator[Boundary | Conclusion]:
        moving = frozenset().union(*(x.free for x in self.region.moving))
        for piece in self._pieces(f, self.domain):
            for j, literal in enumerate(piece.literals):
                if literal.op in ("lt", "not") and literal.free & moving:
                    edge = _equation(literal, self.region)
                    if self.prover.impossible(*self.domain, *piece.literals[:j], edge):
                        continue
                    at, limit, steady = self._closure(piece, j, edge)
                    if not self.prover.impossible(*at):
                        outcome = self._boundary(f, limit, at, edge, steady=steady, alone=alone)
                        yield Boundary(_described(edge, piece), JUMP if isinstance(outcome, Conclusion) else outcome)
                        yield from [outcome] if isinstance(outcome, Conclusion) else []

    def _closure(self, piece: Piece, j: int, edge: Prop) -> tuple[list[Prop], Piece, bool]:
        """The facts about p if literal j is the first to fail, the piece, and whether its floors settle.

        A floor whose argument may be irregular at p may take infinitely many values, so it is put back.
        """
        at = [*self.domain, *piece.literals[:j], edge]
        floors = {k <= operands(step)[0]: (k, step) for k, step in piece.floors}
        unsteady: dict[Term, Real] = {}
        for literal in piece.literals[j + 1 :]:
            settles = not any(k in unsteady for k in variables_of(literal))
            if literal in floors and not (settles and self.prover.impossible(*at, ~self._regular(literal))):
                k, step = floors[literal]
                unsteady[k] = replaced(step, unsteady)
            elif settles and literal.op != "not":
                u, v = operands(literal)
                at.append(implies(self._regular(literal), u <= v if literal.op == "lt" else literal))
        literals = tuple(replaced(literal, unsteady) for literal in piece.literals)
        g = replaced(piece.value, unsteady)
        return at, Piece(g, literals), g is piece.value

    def _boundary(
        self, f: Real, piece: Piece, at: list[Prop], edge: Prop, *, steady: bool, alone: bool
    ) -> str | Conclusion:
        g, prover = piece.value, self.prover
        sound = self._regular(g) if steady else ~TRUE
        # A jump over `size` puts the limit from some piece over half of it away from the value.
        fault = ~sound | (abs(g - f) > self.size / 2 if self.size and not alone else g != f)

        def agree(*facts: Prop) -> bool:
            return prover.impossible(*facts, fault)

        if agree(*at):
            return AGREE
        if not alone and (found := self.refuter.search([*at, fault], piece.literals)):
            return found
        if self.size is not None or (alone and prover.satisfiable(*at, all_of(sound, g != f))):
            return OPEN
        near, outcome = [*self.domain, *piece.literals], SERIES
        if any(k.sort == "int" for k in variables_of(*near)):  # they must be those of a piece that has points
            elsewhere: dict[Term, Real] = {x: real(f"{x.name}#near") for x in self.region.moving}
            at = at + [replaced(fact, elsewhere) for fact in near]
            if agree(*at):
                return AGREE

        def expands(facts: list[Prop]) -> bool:
            return any(
                convergence.by_series(prover, f, g, near, facts, *pivot) for pivot in convergence.pivots(g, facts)
            )

        for value in self._pieces(f, at):
            facts = [*at, *value.literals]
            if agree(*facts):
                continue
            solved = covers(gap(edge), self.region.moving, prover.identities)
            cases = ([[*facts, defined(s), x == s] for x, s in cover] for cover in solved)
            if any(all(agree(*case) or expands(case) for case in cover) for cover in cases) or expands(facts):
                continue
            if not convergence.by_squeeze(prover, g, near, facts, value, gap(edge)):
                return OPEN
            outcome = SQUEEZE
        return outcome


def _equation(literal: Prop, region: ContinuityDomain) -> Prop:
    """The literal's two sides equated, the one with the first variable on the left."""

    def rank(term: Real) -> tuple[int, str]:
        first = (i for i, x in enumerate(region.variables) if x.free <= term.free)
        return next(first, len(region.variables)), str(term)

    u, v = sorted(operands(literal.args[0] if literal.op == "not" else literal), key=rank)
    return prop("eq", u, v)


def _described(edge: Prop, piece: Piece) -> str:
    floors = dict[Term, Real](piece.floors)
    u, v = operands(edge)
    if any(v is k + 1 for k, _ in piece.floors):
        return f"{_restored(u, floors)} is an integer"
    return f"{_restored(u, floors)} == {_restored(v, floors)}"


def _restored(term: Real, floors: dict[Term, Real]) -> Real:
    return _restored(replaced(term, floors), floors) if any(k in floors for k in variables_of(term)) else term
