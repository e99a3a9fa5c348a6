"""Deciding claims: the catalogue's, or a user's own."""

from __future__ import annotations

import difflib
import html
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NoReturn, TypeAlias

from attnproof.api.claim_files import read_claims
from attnproof.formulas import read_timeout
from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.verify import catalogue
from attnproof.verify.arguments import Argument
from attnproof.verify.deciding import Run
from attnproof.verify.findings import Finding
from attnproof.verify.synthesis.examples import EXAMPLES, Example

Subject: TypeAlias = "str | os.PathLike[str] | Claim | Argument | Iterable[Subject]"


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """What one run found, in order. Index it by position or by a claim's id."""

    claims: tuple[Finding, ...]
    allow_assumed: bool = False

    def __getitem__(self, key: int | str) -> Finding:
        return {f.id: f for f in self.claims}[key] if isinstance(key, str) else self.claims[key]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.claims)

    def __len__(self) -> int:
        return len(self.claims)

    def __bool__(self) -> NoReturn:
        raise TypeError("findings have no truth value: compare findings.exit_status with 0")

    @property
    def exit_status(self) -> int:
        """1 if a verdict contradicts its expectation, else 3 if one is undecided or rests on your word, else 0."""
        statuses = {finding.exit_status(self.allow_assumed) for finding in self}
        return 1 if 1 in statuses else max(statuses, default=0)

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(f.verdict for f in self).most_common())
        surprises = [f.id for f in self if f.contradicts_expectation]
        assumed = [f.id for f in self if f.assumed]
        sentences = [f"{len(self)} claim{'s' * (len(self) != 1)}: {counts}."]
        sentences += [f"Not as expected: {', '.join(surprises)}."] * bool(surprises)
        sentences += [f"Resting on your own unproved assumptions: {', '.join(assumed)}."] * bool(assumed)
        sentences += ["Every verdict is as expected."] * (self.exit_status == 0)
        return " ".join(sentences)

    def to_json(self) -> dict[str, object]:
        return {"claims": [finding.to_json() for finding in self]}

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), self.summary])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def verify_claims(
    *claims: Subject,
    timeout: float = 120.0,
    allow_assumed: bool = False,
    report: str | os.PathLike[str] | None = None,
    progress: Callable[[str], None] | None = None,
) -> Findings:
    """Decide claims, given as ids, patterns such as "softmax.*", Python files or objects; by default, all of ours.

    With a file among them, ids choose from that file's claims where they can. `report` is a folder to write to.
    """
    seconds = read_timeout(timeout)
    if report is not None:
        from attnproof.report.site import require

        require(report)
    ours = catalogue.arguments()
    own, chosen = _select(list(_flat(claims)), {**ours, **{example.id: example for example in EXAMPLES}})
    run, found = Run({**ours, **own}, seconds), []
    for position, (name, subject) in enumerate(chosen.items(), 1):
        if progress is not None:
            progress(f"{position}/{len(chosen)} {name}")
        with redirect_stdout(sys.stderr):  # a user's script may print
            found.append(run.decide(subject))
    findings = Findings(tuple(found), allow_assumed)
    if report is not None:
        from attnproof.report.site import write_report

        write_report(findings, Path(report), catalogue=not own)
    return findings


def assert_claim(*claims: Subject, timeout: float = 120.0, allow_assumed: bool = False) -> None:
    """For a test: raise AssertionError, with the witness or the reason, unless every verdict is as expected."""
    __tracebackhide__ = True
    if not claims:
        raise InputError("name the claim to assert")
    findings = verify_claims(*claims, timeout=timeout, allow_assumed=allow_assumed)
    if failures := [repr(finding) for finding in findings if finding.exit_status(allow_assumed)]:
        raise AssertionError("\n".join(failures))


def _flat(subjects: Iterable[Subject]) -> Iterator[str | Path | Argument]:
    for subject in subjects:
        if isinstance(subject, os.PathLike) or (isinstance(subject, str) and subject.lower().endswith(".py")):
            yield Path(subject)
        elif isinstance(subject, str | Argument):
            yield subject
        elif isinstance(subject, Claim):
            yield Argument(subject)
        elif isinstance(subject, Iterable):
            yield from _flat(subject)
        else:
            raise InputError(f"expected a claim, its id or a Python file, not {subject!r}")


def _select(
    subjects: list[str | Path | Argument], ours: dict[str, Argument | Example]
) -> tuple[dict[str, Argument], dict[str, Argument | Example]]:
    """The user's own arguments, and all that are to be decided."""
    own: dict[str, Argument] = {}
    for subject in dict.fromkeys(subjects):
        for argument in read_claims(subject) if isinstance(subject, Path) else [subject]:
            if isinstance(argument, Argument) and own.setdefault(argument.claim.id, argument) is not argument:
                raise InputError(f"two claims are called {argument.claim.id}")
    known: dict[str, Argument | Example] = {**ours, **own}
    chosen: dict[str, Argument | Example] = {}
    for name in (subject for subject in subjects if isinstance(subject, str)):
        matches = [name] if name in known else [key for key in known if fnmatchcase(key, name)]
        matches = matches or [key for key in known if key.startswith(f"{name}.")]
        if not matches:
            nearest = difflib.get_close_matches(name.lower(), known, 3, 0.4)
            hint = f"the nearest are {', '.join(nearest)}" if nearest else f"there are {', '.join(known)}"
            raise InputError(f"no claim is called {name!r}; {hint}. A file of your own ends in .py")
        chosen |= {key: known[key] for key in matches}
    if not chosen.keys() & own.keys():
        chosen |= own
    return own, chosen or ours
