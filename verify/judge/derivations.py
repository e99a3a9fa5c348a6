"""Running proof scripts: from an argument to a theorem of the kernel that *is* its claim's statement."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import Prop
from attnproof.verify.judge.arguments import Argument
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.facts import FACTS
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.tactics.auto import Prover
from attnproof.verify.tactics.scripts import Proof


@dataclass(frozen=True)
class Derivation:
    theorem: Theorem
    steps: list[tuple[str, Theorem]]


class Located(InputError):
    """A mistake in a user's file, with its line."""


def line_of(error: BaseException, file: str | None) -> str:
    """The last line of the file that the error passed through, as "file:line: ", or "" if there is none."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{file}:{lines[-1]}: " if lines else ""


def _users_file(argument: Argument) -> str | None:
    script = argument.script
    if isinstance(script, FunctionType) and not (script.__module__ or "").startswith("attnproof."):
        return script.__code__.co_filename
    return None


def establishes(theorem: Theorem, goal: Prop) -> bool:
    return type(theorem) is Theorem and theorem.conclusion is goal and not theorem.hypotheses


class Derivations:
    """The theorems of one run, each derived once. Scripts may cite the `named` arguments by id."""

    def __init__(self, named: Mapping[str, Argument], deadline: float | None = None) -> None:
        self.named, self.deadline = named, deadline
        self.ids: dict[Theorem, str] = {}
        self._done: dict[Argument, Derivation | Unproved] = {}

    def of(self, argument: Argument) -> Derivation:
        """The claim's statement, or its negation if the argument is against it. Raises `Unproved`."""
        if argument not in self._done:
            self._done[argument] = Unproved(f"the proof of {argument.claim.id} depends on itself")
            try:
                self._done[argument] = self._derive(argument)
            except Unproved as failure:
                self._done[argument] = Unproved(f"{line_of(failure, _users_file(argument))}{failure}")
            except RecursionError:
                self._done[argument] = Unproved("the terms are nested too deeply for the prover")
            except Exception as error:
                if not (line := line_of(error, _users_file(argument))) or isinstance(error, Located):
                    raise
                raise Located(f"{line}{type(error).__name__}: {error}") from None
        outcome = self._done[argument]
        if isinstance(outcome, Unproved):
            raise outcome
        return outcome

    def lemma(self, reference: object) -> Theorem:
        if isinstance(reference, Claim):
            listed = self.named.get(reference.id)
            reference = listed if listed is not None and listed.claim is reference else Argument(reference)
        argument = self.named.get(reference) if isinstance(reference, str) else reference
        if not isinstance(argument, Argument):
            raise Unproved(f"there is no claim {reference!r} to cite")
        try:
            return self.of(argument).theorem
        except Unproved as failure:
            raise Unproved(f"{argument.claim.id} is not proved: {failure}") from None

    def _derive(self, argument: Argument) -> Derivation:
        claim, prover = argument.claim, Prover(deadline=self.deadline)
        goal = ~claim.statement if argument.against else claim.statement

        def script(p: Proof) -> Theorem | None:
            if not argument.against:
                p.fix(*claim.variables)
                p.suppose()
            if argument.script is None:
                return p.show(p.goal, why="Found without a script")
            return argument.script(p)

        if cited := [name for name, fact in FACTS.items() if fact.statement is goal and claim.expected == "cited"]:
            theorem = kernel.cite(cited[0])
        else:
            theorem = Proof(goal, prover, self.lemma).run(script)
        if not establishes(theorem, goal):
            extra = ", ".join(sorted(map(str, theorem.hypotheses)))
            raise Unproved(f"the proof rests on {extra}, which the claim does not suppose")
        if self.named.get(claim.id) is argument:
            self.ids[theorem] = claim.id
        return Derivation(theorem, prover.steps)
