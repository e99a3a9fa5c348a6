"""Deciding claims: the catalogue's, or a user's own."""

from __future__ import annotations

import difflib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from attnproof.api.claim_files import read_claims
from attnproof.api.dockets import Docket, examples
from attnproof.formulas import read_timeout
from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.verify.arguments import Argument
from attnproof.verify.deciding import undecided
from attnproof.verify.findings import Finding, as_text

if TYPE_CHECKING:
    from attnproof.verify.synthesis.examples import Example

Subject: TypeAlias = "str | os.PathLike[str] | Claim | Argument | Iterable[Subject]"
_FEW = 6  # with more findings, a notebook folds those that are as expected
_SECONDS_A_CLAIM = 10.0


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """What one run found, in order. Index it by position or by a claim's id.

    >>> verify_claims("threshold.some")["threshold.some"]
    threshold.some: proved
    """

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
        if replays := Counter(f.coq for f in self if f.coq is not None):
            missing = next((f" ({f.coq_reason})" for f in self if f.coq == "not run"), "")
            sentences.append(f"In Coq: {', '.join(f'{n} {status}' for status, n in replays.most_common())}{missing}.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, object]:
        return {"claims": [finding.to_json() for finding in self]}

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), self.summary])

    def _repr_html_(self) -> str:
        folded = len(self) > _FEW
        return "".join(f.as_html(folded and not f.exit_status()) for f in self) + f"<p>{as_text(self.summary)}</p>"


def verify_claims(
    *claims: Subject,
    timeout: float | None = None,
    allow_assumed: bool = False,
    report: str | os.PathLike[str] | None = None,
    progress: Callable[[str], None] | None = None,
    executor: Executor | None = None,
    coq: str | os.PathLike[str] | None = None,
) -> Findings:
    """Decide claims, given as ids, patterns such as "softmax.*", Python files or objects; by default, all of ours.

    With a file among them, ids choose from that file's claims where they can. `timeout` is shared among the
    claims; by default it is 10 s for each, and at least 120. `report` is a folder to write to. An `executor` decides
    claims in parallel; if it has processes, and a script is given as an object and not in a file, it is not used.
    `coq` is a folder for a Coq project that replays the proofs; then the claims are decided here, and the executor
    runs coqc.

    >>> from attnproof.spec import Claim, real
    >>> verify_claims(Claim("square", [real("x")], conclusion=real("x") ** 2 >= real("x")))
    square: refuted, NOT AS EXPECTED
      witness  x = 1/2
      why      there the conclusion reads 0.5 ≤ 0.25
    1 claim: 1 refuted. Not as expected: square.
    """
    limit = None if timeout is None else read_timeout(timeout)
    if report is not None:
        from attnproof.report.site import require

        require(report)
    if coq is not None:
        from attnproof.replay import checking

        checking.require(coq)
    docket, chosen = _select(claims)
    seconds = max(120.0, _SECONDS_A_CLAIM * len(chosen)) if limit is None else limit
    progress = progress or (lambda _: None)
    found = docket.decide(chosen, seconds, executor if len(chosen) > 1 and coq is None else None, progress)
    if coq is not None:
        found = checking.replayed(found, coq, seconds, executor, progress)
    findings = Findings(tuple(found), allow_assumed)
    if report is not None:
        from attnproof.report.site import write_report

        write_report(findings, Path(report), docket)
    return findings


def listed(*claims: Subject) -> list[Finding]:
    """The claims that `verify_claims` would decide, each still undecided."""
    return [undecided(subject) for subject in _select(claims)[1].values()]


def assert_claim(*claims: Subject, timeout: float | None = None, allow_assumed: bool = False) -> None:
    """For a test: raise AssertionError, with the witness or the reason, unless every verdict is as expected.

    >>> from attnproof.spec import Claim, real
    >>> assert_claim(Claim("square", [real("x")], conclusion=real("x") ** 2 >= 0))
    """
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


def _select(claims: Iterable[Subject]) -> tuple[Docket, dict[str, Argument | Example]]:
    """What can be named, and all that is to be decided."""
    subjects = list(dict.fromkeys(_flat(claims)))
    own: dict[str, Argument] = {}
    for subject in subjects:
        for argument in read_claims(subject) if isinstance(subject, Path) else [subject]:
            if isinstance(argument, Argument) and own.setdefault(argument.claim.id, argument) is not argument:
                raise InputError(f"two claims are called {argument.claim.id}")
    files = [subject.resolve() for subject in subjects if isinstance(subject, Path)]
    docket = Docket(files, [subject for subject in subjects if isinstance(subject, Argument)], own)
    chosen: dict[str, Argument | Example] = {}
    for name in [subject for subject in subjects if isinstance(subject, str)] or ([] if own else ["*"]):
        chosen |= _matching(name, docket.named)
    return docket, chosen if chosen.keys() & own.keys() else chosen | own


def _matching(name: str, named: Mapping[str, Argument]) -> dict[str, Argument | Example]:
    """An exact id is looked up without building any other claim."""
    if (exact := named.get(name)) is not None:
        return {name: exact}
    known: dict[str, Argument | Example] = {**named}
    known |= {key: example for key, example in examples().items() if key not in known}
    matches = [key for key in known if fnmatchcase(key, name)] or [key for key in known if key.startswith(f"{name}.")]
    if not matches:
        nearest = difflib.get_close_matches(name.lower(), known, 3, 0.4)
        hint = f"the nearest are {', '.join(nearest)}" if nearest else "attnproof verify --list shows them all"
        raise InputError(f"no claim is called {name!r}; {hint}. A file of your own ends in .py")
    return {key: known[key] for key in matches}
