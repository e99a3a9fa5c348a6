"""A claim as data: typed variables, hypotheses and a conclusion, with its source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import plain
from attnproof.spec.language.identity import Identity
from attnproof.spec.language.limits import require_unrounded, require_within_limits
from attnproof.spec.language.quantifiers import forall, index_range
from attnproof.spec.language.terms import Prop, Term, all_of, implies
from attnproof.spec.language.variables import Variable, symbol_of
from attnproof.spec.language.vectors import Vec
from attnproof.spec.syntax import printer as printing
from attnproof.spec.syntax.tidying import BRANCHES
from attnproof.spec.verdict import Verdict

if TYPE_CHECKING:
    from attnproof.spec.syntax.sympy_form import Expression

WATCHERS: list[Callable[[object], None]] = []  # each is shown every claim, and every argument, as it is made


@dataclass(frozen=True, eq=False)
class Claim:
    """For all values of the variables that meet the hypotheses, the conclusion holds.

    `says` is the claim in words. `notation` names subterms, which shortens how the claim prints and changes
    nothing else. A claim that is known to be false has ``expected="refuted"`` and may name its repair.

    >>> from attnproof.spec import real
    >>> x = real("x")
    >>> print(Claim("square", [x], hypotheses=[x > 1], conclusion=x * x > x).text())
     for all x ∈ ℝ
          if 1 < x
        then x < x*x
    """

    id: str
    variables: Sequence[Variable]
    _: KW_ONLY
    hypotheses: Sequence[Prop] = ()
    conclusion: Prop
    says: str = ""
    source: str = ""
    expected: Verdict | str = Verdict.PROVED
    repaired_by: str | None = None
    notation: printing.Notation = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id.strip():
            raise InputError("a claim's first argument is its name, such as 'max.relu'")
        for name in ("variables", "hypotheses"):
            if not isinstance(getattr(self, name), list | tuple):
                raise InputError(f"the {name} of {self.id} must be a list")
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for part in (*self.hypotheses, self.conclusion):
            given: object = part
            if isinstance(given, Identity):
                raise InputError(f"{self.id}: {given.advice}")
            if isinstance(given, Vec):
                raise InputError(
                    f"{self.id}: {given!r:.60} is an array and no proposition; write (...).all() or .any()"
                )
            if not isinstance(part, Prop):
                raise InputError(f"{self.id} needs a symbolic proposition such as x > 0, not {part!r}")
        if self.expected not in ("proved", "certified", "refuted", "cited"):
            raise InputError(f"{self.id} may be expected to be 'proved' or 'refuted', not {self.expected!r}")
        if len({plain(symbol_of(variable).name) for variable in self.variables}) < len(self.variables):
            raise InputError(f"two variables of {self.id} have the same name")
        require_unrounded(self.body)
        require_within_limits(self.body)
        if free := sorted(plain(name) for name, _ in self.statement.free):
            raise InputError(
                f"{self.id} speaks of {', '.join(free)}: list each among its variables, a dimension before the "
                "vectors that have it"
            )
        for watcher in WATCHERS:
            watcher(self)

    @property
    def body(self) -> Prop:
        return implies(all_of(*self.hypotheses), self.conclusion) if self.hypotheses else self.conclusion

    @cached_property
    def statement(self) -> Prop:
        """The closed proposition that a proof must arrive at."""
        return forall(self.variables, self.body)

    @property
    def formal(self) -> str:
        """That proposition as one line of text."""
        return printing.text(self.statement, tidy=BRANCHES)

    def lines(self, tex: bool = False) -> list[tuple[str, str]]:
        """The statement, as pairs of a leading word and a formula in text or LaTeX."""
        printer = printing.Printer(tex, self.statement, self.notation, BRANCHES)
        rest: Term = self.statement
        declared, sought = [], []
        for _ in self.variables:
            printer, declaration, rest = printer.declare(rest, typed=True)
            declared.append(declaration)
        hypotheses = []
        if _premises(rest) > _premises(self.conclusion):  # else the last declaration says them all, as in k < n
            given, rest = rest.args
            hypotheses = [printer.whole(h) for h in ([given] if len(self.hypotheses) == 1 else given.args)]
        while rest.op == "exists" and index_range(rest) is None:
            printer, declaration, rest = printer.declare(rest, typed=True)
            sought.append(declaration)
        comma = r",\; " if tex else ", "
        groups = {
            "for all": [comma.join(declared)] if declared else [],
            "if": hypotheses,
            "there is": [comma.join(sought)] if sought else [],
            "with" if sought else "then": list(
                map(printer.whole, rest.args if rest.op == "and" and rest.args else [rest])
            ),
        }
        stated = [("and" if k else word, line) for word, lines in groups.items() for k, line in enumerate(lines)]
        return stated + printer.definitions()

    def text(self) -> str:
        return "\n".join(f"{word:>8} {line}" for word, line in self.lines())

    def latex(self) -> str:
        rows = (rf"\text{{{word}}}\quad & {line}" for word, line in self.lines(tex=True))
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def sympy(self) -> Expression:
        """Hypotheses ⇒ conclusion, with the variables free."""
        from attnproof.spec.syntax.sympy_form import to_sympy

        return to_sympy(self.body)

    def __repr__(self) -> str:
        return f"Claim {self.id}\n{self.text()}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def _premises(p: Term) -> int:
    return 1 + _premises(p.args[1]) if p.op == "implies" else 0
