"""Best-first branch and bound. At every moment the waiting cells and the settled ones cover the domain."""

from __future__ import annotations

import heapq
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import count

from attnproof.spec.numerals import magnitude
from attnproof.verify.enclosure import proposals, witnesses
from attnproof.verify.enclosure.balls import LARGEST, precision
from attnproof.verify.enclosure.cells import MAX_ACCURACY, Cell, first_order
from attnproof.verify.enclosure.estimates import estimate
from attnproof.verify.enclosure.expansion import Frame
from attnproof.verify.enclosure.poles import crossing
from attnproof.verify.enclosure.problem import Goal, Problem
from attnproof.verify.enclosure.proposals import Place
from attnproof.verify.enclosure.scope import same
from attnproof.verify.enclosure.setting import Setting
from attnproof.verify.enclosure.witnesses import Witness

_MAX_STUCK = 8


@dataclass
class Findings:
    """What a search has established about the cells that no longer wait."""

    best: Witness | None = None
    settled: Fraction | float = Fraction(0)  # the greatest upper bound among them
    stuck: list[Cell] = field(default_factory=list)  # too small to cut, yet not settled
    boxes: int = 0

    @property
    def lower(self) -> Fraction:
        return self.best.error if self.best else Fraction(0)

    def offer(self, witness: Witness | None) -> bool:
        if witness is None or (
            self.best and (self.best.undefined or not (witness.undefined or witness.error > self.lower))
        ):
            return False
        self.best = witness
        return True


class Search:
    def __init__(self, problem: Problem, goal: Goal, deadline: float, best: Witness | None = None) -> None:
        self.problem, self.goal, self.deadline, self.found = problem, goal, deadline, Findings(best)
        self.waiting: list[tuple[Fraction | float, int, int, Cell]] = []
        self.highest: Cell | None = None  # of the settled cells
        self._serial, self._steps = count(), 0
        self.setting = Setting(problem, deadline)
        self._aim()

    def _aim(self) -> None:
        """`enough` is the bound that settles a cell, and `gap` its distance from the lower bound."""
        goal, lower = self.goal, self.found.lower
        self.tight, self.refuted = goal.tight(lower), goal.refutes(lower)
        aims = (self.tight, None if self.refuted else goal.eps)
        self.enough = min((aim for aim in aims if aim is not None), default=lower)
        self.gap = self.enough - lower or self.enough / 2**64 or Fraction(1, 2**200)

    def settles(self, upper: Fraction | float) -> bool:
        close = self.tight is None or upper <= self.tight
        return self.found.best is not None and close and (self.refuted or self.goal.certifies(upper))

    @property
    def upper(self) -> Fraction | float:
        return max(self.found.settled, -self.waiting[0][0] if self.waiting else 0, *(c.upper for c in self.found.stuck))

    @property
    def finished(self) -> bool:
        best = self.found.best
        if (
            (best and best.undefined)
            or len(self.found.stuck) >= _MAX_STUCK
            or magnitude(self.found.lower) >= LARGEST - 1
        ):
            return True
        return not self.waiting or self.settles(-self.waiting[0][0])

    def offer(self, witness: Witness | None) -> None:
        if self.found.offer(witness):
            self._aim()

    def add(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            if not self.settles(cell.upper):
                heapq.heappush(self.waiting, (-cell.upper, -cell.depth, next(self._serial), cell))
            elif cell.upper >= self.found.settled:
                self.found.settled, self.highest = cell.upper, cell

    def start(self) -> None:
        """Put the whole box on the list, after trying a few points in order to know how accurate to be."""
        box, context = self.setting.box, self.problem.context
        root = Cell(box, (0,) * len(box), 2, 12)
        heapq.heappush(self.waiting, (-root.upper, 0, next(self._serial), root))
        scale = 0 if context is None else magnitude(context.largest_value)
        root.accuracy = max(12, scale - (magnitude(self.goal.eps) if self.goal.eps else -20) + 10)
        with precision(self.setting.bits(root)):
            places = [proposals.centre(box), *zip(*box.values(), strict=True)]
        for place in places:
            self._probe(root, place)
        if self.found.lower and not self.refuted:
            scale = min(magnitude(self.found.lower), 0) if context is None else scale
            root.accuracy = max(12, scale - magnitude(self.gap) + 8, root.accuracy if context else 0)
        root.order = first_order(sum(not same(*side) for side in box.values()), root.accuracy)
        cells = self._estimated(replace(root))
        self.waiting.clear()
        self.add(cells)

    def run(self, until: float) -> None:
        """Work until finished or until the clock passes `until`. At the deadline, TimeoutError is raised."""
        while not self.finished and time.monotonic() < until:
            cell, self._steps = self.waiting[0][3], self._steps + 1
            self._look(cell)
            if self._steps >= 32 and self._steps.bit_count() == 1:
                self.climb(cell, min(self._steps // 2, 60 * len(cell.box)))
            if self.finished:
                return
            with precision(self.setting.bits(cell)):
                parts = cell.parts(self.setting.extra - 2 * min(magnitude(self.enough), 0))
            cells = [estimated for part in parts for estimated in self._estimated(part)]
            heapq.heappop(self.waiting)
            self.found.stuck += [] if parts else [cell.portable()]
            self.add(cells)

    def _estimated(self, cell: Cell) -> list[Cell]:
        """The cell with its upper bound, unless it lies outside the domain."""
        output = self.setting.output(cell)
        with precision(self.setting.bits(cell)):
            frame = Frame(cell.box, cell.order, self.deadline)
            output = output.on(frame)
            found = estimate(self.problem, output, self.enough, self.gap)
            self.found.boxes += 1
            if found is None:
                return []
            cell.upper, cell.output = min(cell.upper, found.upper), output.kept()
            cell.hint = frame.embedded(found.peak.at) if found.peak else ()
            if not self.settles(cell.upper):
                cell.learn(found, output, self.gap)
        return [cell]

    def _probe(self, cell: Cell, place: Place) -> Fraction | None:
        """Offer a point of the cell as a witness, and give its error."""
        bits, output = self.setting.bits(cell), self.setting.output(cell)
        for factor in (1, 4, 32):
            witness, blur = witnesses.evaluate(
                self.problem, output, place, max(bits, min(bits * factor, MAX_ACCURACY)), self.deadline, self.goal.eps
            )
            self.offer(witness)
            if blur == 0 or blur * 4 < self.gap or (witness is not None and self.problem.context is not None):
                if factor > 1:
                    cell.sharpen()
                break
        return None if witness is None else witness.error

    def _look(self, cell: Cell) -> None:
        """Try the centre and the point that the model suggests, and now and then the special points."""
        with precision(self.setting.bits(cell)):
            places = [proposals.toward(cell.box, cell.hint)] if any(cell.hint) else []
            places += [proposals.centre(cell.box)] if cell.edges or not places else []
            narrow = max(cell.halvings, default=0) >= (12 if cell.edges else 32)
            if (cell.doubt is not None or self.found.best is None or narrow) and cell.depth % 4 == 0:
                places += proposals.special(cell.box, cell.edges)
            if cell.doubt is not None and max(cell.halvings, default=0) >= 80 and cell.depth % 4 == 0:
                self.offer(crossing(self.problem, cell.box, self.deadline))
        for place in places:
            if not self.finished:
                self._probe(cell, place)

    def climb(self, cell: Cell, budget: int) -> None:
        """Look for a larger error near the cell; only inside it if the whole context is dear to evaluate."""
        room = cell if len(self.problem.context or ()) > 300 else replace(cell, box=self.setting.box, output=None)
        with precision(self.setting.bits(cell)):
            proposals.climb(
                proposals.toward(cell.box, cell.hint), cell.box, room.box, partial(self._probe, room), budget
            )
