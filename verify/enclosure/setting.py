"""What stays fixed in a search: the whole box, the sizes that decide the precision, and the tokens."""

from __future__ import annotations

from functools import cached_property

from attnproof.spec.language.terms import subterms
from attnproof.spec.numerals import magnitude
from attnproof.verify.enclosure.balls import ONE, ZERO, ball, log2, precision, up
from attnproof.verify.enclosure.cells import Cell
from attnproof.verify.enclosure.elementwise import Elementwise
from attnproof.verify.enclosure.expansion import Frame
from attnproof.verify.enclosure.outputs import Output, tokens_of
from attnproof.verify.enclosure.problem import Problem
from attnproof.verify.enclosure.rectified import Rectified
from attnproof.verify.enclosure.scope import Box, as_end, enclose
from attnproof.verify.enclosure.softmax import Softmax


class Setting:
    def __init__(self, problem: Problem, deadline: float) -> None:
        self.problem, self.deadline = problem, deadline
        domain = problem.domain
        used = {variable for term in (*problem.target, *domain.conditions) for variable in term.free}
        self.box: Box = {  # a variable on which nothing depends stays at its lower end
            x: (as_end(lo), as_end(hi if problem.context or x.free <= used else lo))
            for x, (lo, hi) in zip(domain.variables, domain.ends, strict=True)
        }
        self._outputs: dict[int, Output] = {}

    @cached_property
    def extra(self) -> int:
        """The bits that large coordinates, numerals and keys cost."""
        context = self.problem.context
        with precision(64):
            reach = max((log2(enclose(end).ball) for side in self.box.values() for end in side), default=0)
            numerals = (abs(magnitude(t.value)) - 32 for t in subterms(*self.problem.target) if t.op == "num")
            return max(reach, 0, *numerals) + (0 if context is None else max(log2(ball(context.largest_key)), 0))

    def bits(self, cell: Cell) -> int:
        return 32 * ((cell.accuracy + self.extra + max(cell.halvings, default=0)) // 32 + 2)

    def output(self, cell: Cell) -> Output:
        if cell.output is None and cell.accuracy not in self._outputs:
            with precision(self.bits(cell) + 64):
                self._outputs[cell.accuracy] = self._output(cell.accuracy)
        return cell.output or self._outputs[cell.accuracy]

    def _output(self, accuracy: int) -> Output:
        context, frame = self.problem.context, Frame(self.box, 2, self.deadline)
        if context is None:
            return Output(len(self.problem.target), frame)
        tokens = tokens_of(context, frame)
        if context.activation is None:
            return Softmax(tokens, frame, up(2 * ball(context.largest_value)), ONE / 2**accuracy)
        if context.attention == "relu":
            return Rectified(tokens, [[ZERO] * (context.inputs + 1)] * context.outputs, frame)
        return Elementwise(context, context.activation, tokens, frame)
