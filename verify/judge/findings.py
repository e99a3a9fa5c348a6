"""What a run found out about one claim."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, NoReturn

from attnproof.spec.claim import Claim
from attnproof.spec.numerals import outward
from attnproof.spec.verdict import Verdict
from attnproof.verify.enclosure.problem import Problem
from attnproof.verify.kernel.rules import Theorem


class Step(NamedTuple):
    established: str
    decided_by: str


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """A verdict with its evidence. It has no truth value: compare `verdict`, or read `exit_status`."""

    id: str
    statement: str
    source: str
    expected: Verdict
    verdict: Verdict
    claim: Claim | None = None
    assumes: tuple[str, ...] = ()  # the families of textbook facts that the kernel cited
    cites: tuple[str, ...] = ()  # those that it cited other than through another claim
    assumed: Mapping[str, str] = field(default_factory=dict)  # the user's own unproved facts, by name
    uses: tuple[str, ...] = ()  # the claims that the kernel's derivation passes through
    witness: Mapping[str, object] | None = None
    reason: str = ""
    steps: tuple[Step, ...] = ()
    bounds: tuple[Fraction, Fraction | float] | None = None
    certificate: tuple[Problem, Fraction] | None = None  # an example's context and target, and its ε

    @property
    def repaired_by(self) -> str | None:
        return None if self.claim is None else self.claim.repaired_by

    @property
    def contradicts_expectation(self) -> bool:
        refuted, expected = self.verdict == Verdict.REFUTED, self.expected == Verdict.REFUTED
        return self.verdict != Verdict.UNDECIDED and refuted != expected

    def exit_status(self, allow_assumed: bool = False) -> int:
        if self.contradicts_expectation:
            return 1
        return 3 if self.verdict == Verdict.UNDECIDED or (self.assumed and not allow_assumed) else 0

    @property
    def headline(self) -> str:
        """The verdict, with what a reader must not miss about it."""
        notes = ["ON YOUR ASSUMPTIONS"] if self.assumed else []
        if self.contradicts_expectation:
            notes.append("NOT AS EXPECTED")
        elif self.verdict == Verdict.REFUTED:
            notes.append("as expected")
        return ", ".join([self.verdict, *notes])

    @property
    def all_assumptions(self) -> list[str]:
        return [*(f"ASSUMED: {name}" for name in self.assumed), *self.assumes]

    @property
    def witness_text(self) -> str:
        def shown(value: object) -> str:
            return f"[{', '.join(map(shown, value))}]" if isinstance(value, list) else str(value)

        return "; ".join(f"{name} = {shown(value)}" for name, value in (self.witness or {}).items())

    def details(self) -> list[tuple[str, str]]:
        rows = [("assumed", f"{name}: {fact}") for name, fact in self.assumed.items()]
        rows += [("witness", self.witness_text), ("why", self.reason), ("repair", self.repaired_by or "")]
        return [(name, text) for name, text in rows if text]

    def explain(self) -> str:
        """The statement, each step, and what decided it."""
        lines = [f"{self.id}: {self.headline}", *(f"  {line}" for line in (self.statement, self.source) if line)]
        if self.claim is not None:
            lines += ["", self.claim.text()]
        lines.append("")
        for number, step in enumerate(self.steps, 1):
            lines += [f"{number:>3}. {step.established}", f"       by {step.decided_by}"]
        rows = [*self.details(), ("uses", ", ".join(self.uses)), ("assumes", ", ".join(self.assumes) or "nothing")]
        return "\n".join([*lines, "", *(f"  {name:<9}{text}" for name, text in rows if text)])

    def to_json(self) -> dict[str, object]:
        lower, upper = self.bounds or (None, None)
        return {
            "id": self.id,
            "statement": self.statement,
            "source": self.source or None,
            "verdict": str(self.verdict),
            "expected": str(self.expected),
            "assumes": self.all_assumptions,
            "witness": None if self.witness is None else dict(self.witness),
            "repaired_by": self.repaired_by,
            "uses": list(self.uses),
            "reason": self.reason or None,
            "lower": None if lower is None else outward(lower, up=False),
            "upper": None if upper is None else outward(upper, up=True),
            "steps": [step._asdict() for step in self.steps],
        }

    def __bool__(self) -> NoReturn:
        raise TypeError("a finding has no truth value: compare finding.verdict with 'proved' or 'refuted'")

    def __repr__(self) -> str:
        return "\n".join([f"{self.id}: {self.headline}", *(f"  {n:<9}{text}" for n, text in self.details())])


def ancestors(theorem: Theorem, stop: Collection[Theorem]) -> Iterator[Theorem]:
    """The theorem and all that it was derived from, without looking behind those in `stop`."""
    seen, stack = {theorem}, [theorem]
    while stack:
        current = stack.pop()
        yield current
        if current is theorem or current not in stop:
            new = [premise for premise in dict.fromkeys(current.premises) if premise not in seen]
            seen.update(new)
            stack += new


def account(steps: Iterable[tuple[str, Theorem]], claims: Mapping[Theorem, str]) -> list[Step]:
    """Each step once, with the rules and facts that the kernel used for it and for no earlier step."""
    told: dict[str, Step] = {}
    earlier = set(claims)
    for established, theorem in steps:
        behind = list(ancestors(theorem, earlier))
        new = [t for t in behind if t is theorem or t not in earlier]
        rules = Counter(t.rule for t in new)
        means = [f"claim {claims[t]}" for t in behind if t in claims and t is not theorem]
        means += sorted({family for t in new if t.rule == "cite" for family in t.cites})
        means += ["your word"] * ("postulate" in rules) + ["induction"] * ("induction" in rules)
        means += [f"Z3 ({rules['Z3']} step{'s' * (rules['Z3'] > 1)})"] * ("Z3" in rules)
        told.setdefault(established, Step(established, ", ".join(means) or "the rules of logic"))
        earlier.update(new)
    return list(told.values())
