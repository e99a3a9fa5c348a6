"""From an argument to a verdict.

"Proved" takes three things: a theorem that is the claim's statement, a theorem that the statement is defined,
and values that meet the hypotheses of each of its cases. "Refuted" takes a theorem of the negation, or a
witness that has been checked. Anything less is "undecided".
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from attnproof.spec.errors import InputError
from attnproof.spec.language.grounding import value_of
from attnproof.spec.language.terms import Prop, all_of
from attnproof.spec.numerals import outward
from attnproof.spec.verdict import Verdict
from attnproof.verify.enclosure.problem import Problem
from attnproof.verify.enclosure.supremum import supremum
from attnproof.verify.judge.arguments import Argument
from attnproof.verify.judge.box_claims import as_problem
from attnproof.verify.judge.derivations import Derivations, establishes
from attnproof.verify.judge.findings import Finding, Step, account, ancestors
from attnproof.verify.judge.instances import LARGER, SMALL, cases, listed, satisfy, written
from attnproof.verify.judge.refuting import EVALUATION, comparison, refutation
from attnproof.verify.kernel import smt
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.rules import Unproved
from attnproof.verify.synthesis.examples import Example
from attnproof.verify.tactics.auto import Prover

BALLS = "ball arithmetic on the whole box"
_LATE = "the time limit was reached; try a longer timeout"


class Judge:
    """One run, with one time limit. Scripts may cite the `named` arguments by id."""

    def __init__(self, named: Mapping[str, Argument], timeout: float) -> None:
        self.deadline = time.monotonic() + timeout
        self.derivations = Derivations(named, self.deadline)

    def decide(self, subject: Argument | Example) -> Finding:
        if isinstance(subject, Example):
            return self._example(subject)
        claim = subject.claim
        words = claim.says or str(claim.statement)
        blank = Finding(claim.id, words, claim.source, Verdict(claim.expected), Verdict.UNDECIDED, claim)
        if time.monotonic() > self.deadline:
            return replace(blank, reason=_LATE)
        offered = subject.against and subject.script is None
        if offered and (found := refutation(subject, blank, self.deadline)) is not None:
            return found
        unaided = Argument(claim) if offered else subject
        try:
            return self._by_kernel(unaided, blank)
        except Unproved as failure:
            obstacle = str(failure)
        enclosed = self._by_enclosure(subject, blank)
        if enclosed is not None and enclosed.verdict != Verdict.UNDECIDED:
            return enclosed
        examples = replace(subject, against=False, remark="", values={} if subject.against else subject.values)
        if (found := refutation(examples, blank, self.deadline)) is not None:
            return found
        if enclosed is not None:
            return enclosed
        if time.monotonic() > self.deadline:
            return replace(blank, reason=_LATE)
        advice = "" if subject.script or "hypotheses" in obstacle else " Try a proof script with smaller steps."
        return replace(blank, reason=f"{obstacle}. No counterexample was found.{advice}")

    def _by_kernel(self, argument: Argument, blank: Finding) -> Finding:
        statement, ids = argument.claim.statement, self.derivations.ids
        derivation = self.derivations.of(argument)
        theorem, meaningful = derivation.theorem, defined(statement)
        try:
            sense = Prover(deadline=self.deadline).show_defined(statement)
        except Unproved as failure:
            raise Unproved(f"the statement may be undefined somewhere: {failure}") from None
        if not (establishes(theorem, ~statement if argument.against else statement) and establishes(sense, meaningful)):
            raise Unproved("the theorem is not the claim")
        last = "The negation of the statement follows" if argument.against else "The statement follows"
        closing = [
            (last, theorem),
            ("It is defined: no divisor vanishes, and no variable is indexed past its shape", sense),
        ]
        steps = account([*derivation.steps, *closing], ids)
        behind = [*ancestors(theorem, ids), *ancestors(sense, ids)]
        own = [t for t in behind if t is theorem or t not in ids]
        found = replace(
            blank,
            cites=tuple(sorted({family for t in own if t.rule == "cite" for family in t.cites})),
            assumes=tuple(sorted(theorem.cites | sense.cites)),
            assumed={name: str(fact) for name, fact in sorted(theorem.postulates | sense.postulates, key=str)},
            uses=tuple(sorted({ids[t] for t in behind if t in ids and t is not theorem})),
        )
        if argument.against:
            sorts = {v.name: v.sort for case in cases(statement) for v, _ in case.variables}
            witness = {
                name: written(value_of(value, sorts[name]) if name in sorts else listed(value))
                for name, value in argument.values.items()
            }
            return replace(found, verdict=Verdict.REFUTED, witness=witness, reason=argument.remark, steps=tuple(steps))
        steps += self._satisfiable(argument)
        return replace(found, verdict=Verdict.CITED if theorem.rule == "cite" else Verdict.PROVED, steps=tuple(steps))

    def _satisfiable(self, argument: Argument) -> list[Step]:
        """Raises `Unproved` unless the hypotheses of every case hold somewhere."""
        distinct = {case.given: case for case in cases(argument.claim.statement) if case.given}
        cited: set[str] = set()
        for given, case in distinct.items():
            if any(len(other) > len(given) and set(given) <= set(other) for other in distinct):
                continue
            met = satisfy(case, given, argument.values, SMALL, self.deadline)
            met = met or satisfy(case, given, argument.values, LARGER, self.deadline)
            if met is None:
                if smt.solve(*given, deadline=self.deadline).status == "unsat":
                    raise Unproved(f"the hypotheses contradict each other, so the claim is empty: {all_of(*given)}")
                raise Unproved(
                    "the claim follows, but may be empty, since no values were found that meet its hypotheses; "
                    f"give some with proves(claim, example=...): {all_of(*given)}"
                )
            cited = cited.union(*(theorem.cites for theorem in met[1]))
        return [Step("The hypotheses can be met", ", ".join([EVALUATION, *sorted(cited)]))] * bool(distinct)

    def _by_enclosure(self, argument: Argument, blank: Finding) -> Finding | None:
        posed = [(case, as_problem(case)) for case in cases(argument.claim.statement)]
        found = replace(blank, verdict=Verdict.CERTIFIED)
        for case, question in posed:
            if question is None or not self._guards_are_defined(case.given):
                return None
            try:
                outcome = supremum(*question, timeout=max(0.0, self.deadline - time.monotonic()))
            except InputError as empty:
                return replace(blank, reason=str(empty))
            problem = question[0]
            ends = f"[{outward(outcome.lower, up=False, digits=6)}, {outward(outcome.upper, up=True, digits=6)}]"
            step = Step(f"max |{problem.target[0]}| lies in {ends} for {problem.domain}", BALLS)
            direct = len(posed) == 1 and abs(problem.target[0]) is case.goal.args[0]
            found = replace(
                found, steps=(*found.steps, step), bounds=(outcome.lower, outcome.upper) if direct else None
            )
            if outcome.verdict == Verdict.REFUTED and outcome.point is not None:
                witness = {x.name: written(at) for x, at in outcome.point.items()}
                reason = outcome.reason if outcome.undefined else comparison(case.goal, outcome.point)
                return replace(found, verdict=Verdict.REFUTED, witness=witness, reason=reason)
            if outcome.verdict != Verdict.CERTIFIED:
                return replace(found, verdict=Verdict.UNDECIDED, reason=outcome.reason)
        return found if posed else None

    def _guards_are_defined(self, given: Sequence[Prop]) -> bool:
        """An enclosure passes over points where a condition is undefined, and a claim must not."""
        try:
            Prover(deadline=self.deadline).show_defined(all_of(*given))
        except Unproved:
            return False
        return True

    def _example(self, example: Example) -> Finding:
        blank = Finding(example.id, example.statement, example.source, Verdict.CERTIFIED, Verdict.UNDECIDED)
        if time.monotonic() > self.deadline:
            return replace(blank, reason=_LATE)
        outcome = example.run(self.deadline - time.monotonic())
        task, found = outcome.task, outcome.found
        return replace(
            blank,
            verdict=outcome.verdict,
            reason=found.reason,
            steps=outcome.steps,
            bounds=(found.lower, found.upper),
            certificate=None
            if outcome.context is None
            else (Problem(task.target, task.domain, outcome.context), task.eps),
        )
