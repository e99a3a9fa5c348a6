"""What a report holds: the findings by source, and the statement of all that they name."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from attnproof.results.claims import Findings
from attnproof.spec.claim import Claim
from attnproof.spec.language.terms import Term
from attnproof.spec.lemmas.sources import SOURCES, Source, named_in
from attnproof.spec.syntax.printer import Printer
from attnproof.spec.transformer.applications import APPLIED, Application
from attnproof.spec.transformer.model import DEFINED_BY, Definers
from attnproof.verify.kernel import facts
from attnproof.verify.prover.arguments import Argument
from attnproof.verify.run.findings import Finding
from attnproof.verify.run.theorems import every_theorem

_UNREAD = Source(
    "after",
    "After other papers",
    "These papers were not read. Each statement is ours, and follows the paper only as it is commonly reported.",
)
_ADDED = Source("added", "Folklore, and claims added here", "")


@dataclass(frozen=True)
class Group:
    source: Source
    findings: list[Finding]
    is_ours: bool

    @property
    def tally(self) -> str:
        return ", ".join(f"{n} {verdict}" for verdict, n in Counter(f.verdict for f in self.findings).most_common())


@dataclass(frozen=True)
class Family:
    """Facts that are taken on trust, each with its name and its lines of LaTeX."""

    name: str
    description: str
    facts: list[tuple[str, list[tuple[str, str]]]]


@dataclass(frozen=True)
class Contents:
    """`named` is all that the run could cite. Of these, `own` are the author's, and some come from `files`."""

    findings: Findings
    named: Mapping[str, Argument]
    own: Collection[str] = ()
    files: Sequence[str] = ()
    defined_by: Definers = field(default_factory=lambda: dict(DEFINED_BY))  # a copy can be sent to a worker
    applied: Mapping[Term, Application] = field(default_factory=lambda: dict(APPLIED))

    @cached_property
    def by_id(self) -> dict[str, Finding]:
        return {f.id: f for f in self.findings}

    @cached_property
    def ours(self) -> list[Finding]:
        return [f for f in self.findings if f.id not in self.own]

    @cached_property
    def groups(self) -> list[Group]:
        """The author's claims by what precedes the first comma of their source, and then ours."""
        theirs: dict[str, list[Finding]] = {}
        for f in self.findings:
            if f.id in self.own:
                theirs.setdefault(f.source.partition(",")[0].strip() or "The author's claims", []).append(f)
        groups = [Group(Source(name, name, ""), members, False) for name, members in theirs.items()]
        for source in (*SOURCES, _UNREAD, _ADDED):
            if members := [f for f in self.ours if _first_source(f.source) is source]:
                groups.append(Group(source, members, True))
        return groups

    @cached_property
    def elsewhere(self) -> list[Claim]:
        """The claims that are used, or named as repairs, but have no verdict in this run."""
        names = dict.fromkeys(name for f in self.findings for name in (*f.uses, f.repaired_by) if name)
        return [self.named[name].claim for name in names if name not in self.by_id and name in self.named]

    @cached_property
    def sources(self) -> list[Source]:
        texts = [f.source for f in self.ours] + [c.source for c in self.elsewhere if c.id not in self.own]
        return [source for source in SOURCES if any(source in named_in(text) for text in texts)]

    @cached_property
    def families(self) -> list[Family]:
        cited = {family for f in self.findings for family in f.assumes}
        means = ", ".join(step.decided_by for f in self.findings for step in f.steps)
        names = sorted(cited | {family for family in facts.FAMILIES if family in means}, key=str.lower)
        return [Family(name, facts.FAMILIES[name], list(_facts_of(name))) for name in names]

    @cached_property
    def theorems(self) -> list[Claim]:
        """The theorems of the library that a step names."""
        means = "".join(f" {step.decided_by}," for f in self.findings for step in f.steps)
        return [entry.claim for entry in every_theorem() if f" {entry.claim.id}," in means]

    def credit(self, finding: Finding) -> str:
        """The authors and identifiers of the sources that a claim of ours names, by which the filter finds it."""
        sources = [] if finding.id in self.own else named_in(finding.source)
        fields = ("author", "howpublished", "note", "doi")
        return " ".join(text for s in sources for text in (s.heading, *map(s.bibtex.get, fields)) if text)

    @property
    def scope(self) -> list[str]:
        """What is checked, and to whom an error is charged, for a reader who sees nothing else."""
        sentences = []
        if len(self.ours) < len(self.findings):
            place = f" in {', '.join(self.files)}" if self.files else ""
            sentences.append(
                f"This checks the author's own claims{place}. They have not been compared with any source they name."
            )
        if self.ours:
            also = "It also checks" if sentences else "This checks"
            sentences.append(f"{also} claims from the catalogue of attnproof, restated from the sources named.")
        sentences.append("A verdict is about the formal statement, in which indices start at 0.")
        charged = [_first_source(f.source) for f in self.ours]
        return sentences + [source.caveat for source in SOURCES if source.caveat and source in charged]


def _first_source(text: str) -> Source:
    if text.lower().startswith(("folklore", "added here")):
        return _ADDED
    return next(iter(named_in(text)), _UNREAD if "after" in text.lower().split() else _ADDED)


def _facts_of(family: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    members = {name: fact for name, fact in facts.FACTS.items() if fact.family == family}
    for name, fact in members.items():
        printer = Printer(True, fact.statement)
        yield name, [("", printer.show(fact.statement)), *printer.definitions()]
