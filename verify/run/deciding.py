"""From an argument to a finding: search for evidence, hand it to the judge, and report what the judge rules."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import z3

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import all_of
from attnproof.spec.verdict import Verdict
from attnproof.verify.algebra.polynomials import TooLarge
from attnproof.verify.judge.cases import Case, cases, cases_to_meet
from attnproof.verify.judge.evidence import Demonstration, Disproof, Evidence
from attnproof.verify.judge.verdicts import judge
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.arguments import Argument
from attnproof.verify.prover.driver import Allowance, Effort, Exhausted, Family, Prover, Tactic
from attnproof.verify.prover.trail import Trail
from attnproof.verify.refute import counterexamples, examples
from attnproof.verify.refute.witnesses import shown_values
from attnproof.verify.run.cautions import empty_premises, is_contradictory, rounded_floats
from attnproof.verify.run.derivations import Derivations
from attnproof.verify.run.findings import Finding
from attnproof.verify.run.given_values import holds_at, require_fitting
from attnproof.verify.run.reporting import reported
from attnproof.verify.run.stuck import IS_FALSE
from attnproof.verify.tactics.analysis import maxima
from attnproof.verify.tactics.auto import automatic
from attnproof.verify.tactics.folds import evaluating
from attnproof.verify.workers.supervisor import LATE

if TYPE_CHECKING:
    from attnproof.verify.synthesis.examples import Example

_DEPTH = 10_000
_UNAIDED = 3.2e7  # the work that all searches on one claim may spend in vain
_SHARES = (0.35, 0.2, 0.85, 1)  # of what is left of that, for each search in its turn
_EVALUATION = Tactic("evaluation", Effort.QUICK, evaluating.by_evaluation, Family.ARB)
_Attempt: TypeAlias = tuple[str, Callable[[], Finding | None]]  # with its name


def unstated(subject: "Argument | Example", reason: str = "") -> Finding:
    """What is known without a look at any term."""
    if not isinstance(subject, Argument):
        return Finding(
            subject.id, subject.statement, subject.source, Verdict.CERTIFIED, Verdict.UNDECIDED, reason=reason
        )
    claim = subject.claim
    return Finding(claim.id, claim.says, claim.source, Verdict(claim.expected), Verdict.UNDECIDED, reason=reason)


def undecided(subject: "Argument | Example") -> Finding:
    """What is known before anything is tried."""
    if not isinstance(subject, Argument):
        return unstated(subject)
    claim, formal = subject.claim, subject.claim.formal
    return replace(
        unstated(subject), claim=claim, statement=claim.says or formal, formal=formal, warnings=rounded_floats(claim)
    )


class Run:
    """One run, with one time limit. Scripts may cite the `named` arguments by id; `own` are the user's, in order."""

    def __init__(self, named: Mapping[str, Argument], timeout: float, own: Sequence[Argument] = ()) -> None:
        self.deadline = time.monotonic() + timeout
        self.derivations = Derivations(named, own)
        self._allowance = Allowance()  # for the attempt in hand
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEPTH))

    def decide(self, subject: "Argument | Example", blank: Finding | None = None) -> Finding:
        """`blank` is `undecided(subject)`, if that is at hand. A fault of ours leaves this one claim undecided."""
        blank = undecided(subject) if blank is None else blank
        self.derivations.trail = Trail()
        try:
            return self._claim(subject, blank) if isinstance(subject, Argument) else self._example(subject, blank)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            cause = f"internal error, which is a bug in attnproof: {type(error).__name__}: {error}"
            return replace(blank, reason=f"{cause},{self.derivations.trail.told()}".removesuffix(","))

    def _checker(self) -> Prover:
        """For statements at given values."""
        prover = automatic(self.deadline, Effort.QUICK)
        return replace(prover, tactics=(_EVALUATION, *prover.tactics), allowance=self._allowance)

    def _late(self) -> str:
        return LATE + self.derivations.trail.told() if time.monotonic() > self.deadline else ""

    def _claim(self, subject: Argument, blank: Finding) -> Finding:
        claim, self._allowance = subject.claim, Allowance()
        self._require_sound_values(subject)
        found = self._decided(subject, blank)
        with suppress(Exhausted, TooLarge, RecursionError, z3.Z3Exception):
            are_met = found.verdict in (Verdict.PROVED, Verdict.CERTIFIED)
            return replace(found, warnings=(*found.warnings, *empty_premises(claim, self.deadline, are_met)))
        return found

    def _decided(self, argument: Argument, blank: Finding) -> Finding:
        obstacle = "No proof was found"
        for name, attempt in self._plan(argument, blank):
            if time.monotonic() > self.deadline:
                break
            self.derivations.trail.begin(name)
            try:
                if (found := attempt()) is not None:
                    return found
            except _Empty as failure:
                return replace(blank, reason=self._late() or str(failure))
            except Unproved as failure:
                obstacle = str(failure)
            except (Exhausted, TooLarge):
                continue
            except RecursionError:
                obstacle = "the terms are nested too deeply for the prover"
            except z3.Z3Exception as failure:
                obstacle = f"Z3 failed: {failure}"
        if late := self._late():
            return replace(blank, reason=late)
        advice = "" if argument.script else " Try a proof script with smaller steps."
        ending = "\n" if "\n" in obstacle else ". "
        outlook = "The claim itself may still hold." if IS_FALSE in obstacle else "No counterexample was found."
        return replace(blank, reason=f"{obstacle}{ending}{outlook}{advice}")

    def _plan(self, argument: Argument, blank: Finding) -> Iterator[_Attempt]:
        """Cheap attempts on both sides come before dear ones on either."""
        claim = argument.claim
        prove, refute = partial(self._proved, blank=blank), partial(self._refuted, blank=blank)
        unaided = replace(
            argument, script=None, against=False, remark="", values={} if argument.against else argument.values
        )
        if argument.script is not None:
            yield "the script", partial(self._disproved if argument.against else prove, argument, blank=blank)
        elif argument.against:
            yield "the check of the counterexample", partial(refute, argument, thorough=True)
        whole, shares = Allowance(most=_UNAIDED), iter(_SHARES)
        for kind, effort, thorough in (("quick", Effort.QUICK, False), ("full", Effort.FULL, True)):
            attempts: list[_Attempt] = [
                (f"the {kind} search for a counterexample", partial(self._searched, unaided, thorough, blank)),
                (f"the {kind} search for a proof", partial(prove, unaided, effort)),
            ]
            for name, attempt in attempts if claim.expected == "refuted" else reversed(attempts):
                self._allowance = Allowance(whole=whole, most=next(shares) * (whole.most - whole.spent))
                if argument.script is None or not name.endswith("proof"):
                    yield name, attempt

    def _ruled(self, claim: Claim, evidence: Evidence, blank: Finding, steps: list[tuple[str, Theorem]]) -> Finding:
        return reported(blank, judge(claim.statement, evidence, self.deadline), steps, self.derivations.ids)

    def _proved(self, argument: Argument, effort: Effort = Effort.FULL, *, blank: Finding) -> Finding:
        claim = argument.claim
        derivation = self.derivations.of(argument, self.deadline, effort, self._allowance)
        self._allowance = self._allowance.whole or self._allowance  # no other search will need its share
        self.derivations.trail.trying(claim.statement, "showing that it is defined, and that its hypotheses can be met")
        definedness = derivation.definedness(self.deadline, self._allowance)
        met = [self._possibility(case, argument, derivation.lemmas) for case in cases_to_meet(claim.statement)]
        found = self._ruled(claim, Demonstration(derivation.theorem, definedness, met), blank, derivation.steps)
        if found.verdict == Verdict.CERTIFIED:
            return replace(found, bounds=maxima.measured(self._checker(), claim.statement))
        return found

    def _possibility(self, case: Case, argument: Argument, lemmas: list[Theorem]) -> Theorem:
        if (theorem := examples.shown(self._checker(), case, argument.values, lemmas)) is not None:
            return theorem
        if is_contradictory(case.given, self.deadline):
            raise _Empty(f"the hypotheses contradict each other, so the claim is empty: {all_of(*case.given)}")
        raise _Empty(
            "the claim follows, but may be empty, since no values were found that meet its hypotheses; "
            f"give some with proves(claim, example=...): {all_of(*case.given)}"
        )

    def _refuted(self, argument: Argument, thorough: bool, blank: Finding) -> Finding | None:
        """By a counterexample that keeps the argument's values."""
        statement = argument.claim.statement
        for evidence in counterexamples.find(self._checker(), statement, argument.values, thorough, maxima.violation):
            with suppress(Unproved):
                found = self._ruled(argument.claim, evidence, blank, [])
                if found.witness is not None and not found.undefined:
                    found = replace(found, bounds=maxima.measured(self._checker(), statement))
                return replace(found, reason="; ".join(filter(None, [found.reason, argument.remark])))
        return None

    def _searched(self, argument: Argument, thorough: bool, blank: Finding) -> Finding | None:
        """At the example that meets the hypotheses, if there is one, and then anywhere."""
        if argument.values and not thorough and (found := self._refuted(argument, False, blank)) is not None:
            return found
        return self._refuted(replace(argument, values={}), thorough, blank)

    def _disproved(self, argument: Argument, blank: Finding) -> Finding:
        """By a script. Its witness is checked if it can be, and replaced if it is none."""
        claim, derivation = argument.claim, self.derivations.of(argument, self.deadline)
        evidence = Disproof(derivation.theorem, derivation.definedness(self.deadline, self._allowance))
        found = replace(self._ruled(claim, evidence, blank, derivation.steps), reason=argument.remark)
        if not argument.values:
            return found
        if any(case.goal.op == "exists" for case in cases(claim.statement)):
            return replace(found, witness=shown_values(claim.statement, argument.values), witness_checked=False)
        if (checked := self._refuted(argument, False, blank)) is not None:
            return replace(found, witness=checked.witness, reason=checked.reason)
        if holds_at(claim.statement, argument.values, self.deadline) is not True:
            return replace(found, witness=shown_values(claim.statement, argument.values), witness_checked=False)
        warning = "the claim holds at the witness given to refutes(), so that one is not shown"
        other = self._refuted(replace(argument, values={}), True, blank)
        other = found if other is None else other
        return replace(found, witness=other.witness, reason=other.reason, warnings=(*found.warnings, warning))

    @staticmethod
    def _require_sound_values(argument: Argument) -> None:
        try:
            if argument.values:
                require_fitting(argument.claim, argument.values)
        except InputError as error:
            raise InputError(f"{argument.claim.id}: {error}") from None

    def _example(self, example: "Example", blank: Finding) -> Finding:
        """An example is no statement of the logic: its enclosure gives its verdict."""
        from attnproof.verify.enclosure.problem import Problem

        if time.monotonic() > self.deadline:
            return replace(blank, reason=LATE)
        outcome = example.run(self.deadline - time.monotonic())
        task, found, context = outcome.task, outcome.found, outcome.context
        is_late = outcome.verdict == Verdict.UNDECIDED and time.monotonic() > self.deadline
        return replace(
            blank,
            verdict=outcome.verdict,
            reason=f"{LATE}; {found.reason}" if is_late and not found.reason.startswith(LATE) else found.reason,
            steps=outcome.steps,
            bounds=(found.lower, found.upper),
            certificate=None if context is None else (Problem(task.target, task.domain, context), task.eps),
        )


class _Empty(Unproved):
    """The statement follows, so no further attempt can help, but it may say nothing."""
