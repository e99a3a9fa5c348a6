"""The state of a branch and bound, which a search can change only by sound steps.

At every moment, each point of the domain lies in an open cell, or has an error of at most `closed`. The error on a
cell is at most its `upper`, and the error at the point `best` is at least `lower`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from attnproof.impl.numbers.precision import precision
from attnproof.spec.language.terms import Term
from attnproof.verify.enclosure.arithmetic.rounding import ONE, ZERO, ball, up
from attnproof.verify.enclosure.attention.elementwise_output import Elementwise
from attnproof.verify.enclosure.attention.outputs import Output, tokens_of
from attnproof.verify.enclosure.attention.relu_output import Rectified
from attnproof.verify.enclosure.attention.softmax_output import Softmax
from attnproof.verify.enclosure.cover.lower_bounds import Witness, evaluate
from attnproof.verify.enclosure.cover.poles import crossing
from attnproof.verify.enclosure.cover.upper_bounds import Estimate, estimate
from attnproof.verify.enclosure.problem import Problem
from attnproof.verify.enclosure.ranges.ends import Box, End, Place
from attnproof.verify.enclosure.ranges.expansion import Frame
from attnproof.verify.enclosure.ranges.scope import within


class Accuracy(NamedTuple):
    """How finely to work. Any choice is sound."""

    relative: int  # tokens with less than 2^−relative of the weight may be dropped
    bits: int  # Arb's working precision


@dataclass(slots=True, eq=False)
class Cell:
    box: Box
    upper: Fraction | float = math.inf
    output: tuple[int, Output] | None = None  # valid on the box, and made at this relative accuracy


class Cover:
    def __init__(self, problem: Problem, deadline: float) -> None:
        self.problem, self.deadline = problem, deadline
        self.open = {Cell(problem.box)}
        self.closed: Fraction | float | None = None  # None while no cell that may meet the domain is closed
        self.best: Witness | None = None
        self.boxes = 0
        self._outputs: dict[int, Output] = {}

    @property
    def lower(self) -> Fraction:
        return self.best.error if self.best else Fraction(0)

    @property
    def upper(self) -> Fraction | float:
        return max([self.closed or Fraction(0), *(cell.upper for cell in self.open)])

    def split(self, cell: Cell, x: Term, cut: End, bits: int) -> list[Cell]:
        """Replace the cell by its parts below and above x = cut."""
        low, high = cell.box[x]
        with precision(bits):
            if not within(cut, (low, high)):
                return [cell]
        parts = [Cell({**cell.box, x: side}, cell.upper, cell.output) for side in ((low, cut), (cut, high))]
        self.open.remove(cell)
        self.open.update(parts)
        return parts

    def close(self, cell: Cell) -> None:
        self.closed = max(self.closed or Fraction(0), cell.upper)
        self.open.remove(cell)

    def bound(
        self, cell: Cell, accuracy: Accuracy, order: int, enough: Fraction, gap: Fraction
    ) -> tuple[Estimate, Output] | None:
        """Lower the cell's bound, and say how that went; or drop the cell, if it misses the domain."""
        output = self._output(cell, accuracy)
        with precision(accuracy.bits):
            output = output.on(Frame(cell.box, order, self.deadline))
            found = estimate(self.problem, output, enough, gap)
        self.boxes += 1
        if found is None:
            self.open.remove(cell)
            return None
        cell.upper, cell.output = min(cell.upper, found.upper), (accuracy.relative, output.kept())
        return found, output

    def probe(
        self, cell: Cell | None, place: Place, accuracy: Accuracy, tie: Fraction | None
    ) -> tuple[Witness | None, Fraction | float]:
        """Try a point of the cell, or of the whole box, as the witness. The answer is that of `evaluate`."""
        cell = cell or Cell(self.problem.box)
        if not _holds(cell, place, accuracy.bits):
            return None, 0
        found = evaluate(self.problem, self._output(cell, accuracy), place, accuracy.bits, self.deadline, tie)
        self._offer(found[0])
        return found

    def probe_pole(self, cell: Cell, place: Place, bits: int) -> None:
        """Make this point of the cell the witness, if the target must be undefined somewhere in the cell."""
        if _holds(cell, place, bits):
            with precision(bits):
                self._offer(crossing(self.problem, cell.box, place, self.deadline))

    def part(self, cells: Iterable[Cell]) -> tuple[Cover, list[Cell]]:
        """A cover of these cells alone, for another process to work on, and its copies of them."""
        part, copies = Cover(self.problem, self.deadline), [Cell(cell.box, cell.upper) for cell in cells]
        part.open, part.best = set(copies), self.best
        return part, copies

    def portable(self) -> Cover:
        """The cover itself, after forgetting its balls, which cannot be pickled."""
        self._outputs.clear()
        for cell in self.open:
            cell.output = None
        return self

    def merge(self, cells: Iterable[Cell], part: Cover) -> None:
        """Replace the cells by what became of their `part`."""
        self.open.difference_update(cells)
        self.open.update(part.open)
        if part.closed is not None:
            self.closed = max(self.closed or Fraction(0), part.closed)
        self.boxes += part.boxes
        self._offer(part.best)

    def _offer(self, witness: Witness | None) -> None:
        if witness is None or (self.best and self.best.undefined):
            return
        if self.best is None or witness.undefined or witness.error > self.lower:
            self.best = witness

    def _output(self, cell: Cell, accuracy: Accuracy) -> Output:
        if cell.output is not None and cell.output[0] == accuracy.relative:
            return cell.output[1]
        if accuracy.relative not in self._outputs:
            with precision(accuracy.bits + 64):
                self._outputs[accuracy.relative] = self._whole_output(accuracy.relative)
        return self._outputs[accuracy.relative]

    def _whole_output(self, relative: int) -> Output:
        context, frame = self.problem.context, Frame(self.problem.box, 2, self.deadline)
        if context is None:
            return Output(len(self.problem.target), frame)
        tokens = tokens_of(context, frame)
        if context.activation is None:
            return Softmax(tokens, frame, up(2 * ball(context.largest_value)), ONE / 2**relative)
        if context.attention == "relu":
            return Rectified(tokens, [[ZERO] * (context.inputs + 1)] * context.outputs, frame)
        return Elementwise(context, context.activation, tokens, frame)


def _holds(cell: Cell, place: Place, bits: int) -> bool:
    with precision(bits):
        return all(within(at, side) for at, side in zip(place, cell.box.values(), strict=True))
