"""Where the work on a claim has got to, for the reason that is given if it runs out of time or memory."""

import os
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import FrameType

from attnproof.spec.language.terms import Prop

_LONGEST = 300
_LOOKS = 3  # at which a goal must be in hand before it is printed, which takes time


def line_among(frames: Iterable[tuple[FrameType, int]], file: str | None) -> str:
    """The first of these lines that is in the file, as "name:line", or "". The folder is the author's own affair."""
    lines = (line for frame, line in frames if frame.f_code.co_filename == file)
    return next((f"{os.path.basename(file or '')}:{line}" for line in lines), "")


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


@dataclass
class Trail:
    """`attempts` are those on the claim, of which the last is under way, and `tactics` those on the `goal` in hand."""

    attempts: list[str] = field(default_factory=list)
    file: str | None = None  # of the script that is running
    line: str = ""  # where a script was left
    goal: Prop | None = None
    tactics: list[str] = field(default_factory=list)
    _seen: tuple[Prop | None, ...] = ()  # in hand at the last looks
    _printed: tuple[Prop, str] | None = None

    def begin(self, attempt: str) -> None:
        self.attempts.append(attempt)
        self.line, self.goal, self.tactics = "", None, []

    def trying(self, goal: Prop, tactic: str) -> None:
        self.goal, self.tactics = goal, [*self.tactics, tactic] if goal is self.goal else [tactic]

    def told(self, frame: FrameType | None = None) -> str:
        """What follows "the time limit was reached".

        Another thread may keep asking, with the working thread's `frame`. It is told only of a goal that stays in hand.
        """
        attempts, goal, tactics = self.attempts[:], self.goal, self.tactics[:]
        if not attempts:
            return ""
        line = (frame and line_among(traceback.walk_stack(frame), self.file)) or self.line
        lines = [f" in {attempts[-1]}" + (f", at {line}" if line else "")]
        self._seen = (*self._seen[1 - _LOOKS :], goal)
        if goal is not None and (frame is None or sum(seen is goal for seen in self._seen) == _LOOKS):
            if self._printed is None or self._printed[0] is not goal:
                self._printed = goal, shortened(str(goal))
            lines.append(f"the goal in hand: {self._printed[1]}")
            lines.append(f"tried on it: {', '.join(dict.fromkeys(tactics))}")
        if attempts[:-1]:
            lines.append(f"tried before: {', '.join(attempts[:-1])}")
        return "\n".join(lines)
