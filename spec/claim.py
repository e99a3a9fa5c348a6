"""A claim as data: typed variables, hypotheses and a conclusion, with its source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from attnproof.spec import printing
from attnproof.spec.binders import plain
from attnproof.spec.errors import InputError
from attnproof.spec.quantifiers import Variable, forall, symbol_of
from attnproof.spec.terms import Prop, Real, all_of, implies
from attnproof.spec.verdict import Verdict

if TYPE_CHECKING:
    from attnproof.spec.sympy_form import Expression


@dataclass(frozen=True, eq=False)
class Claim:
    """For all values of the variables that meet the hypotheses, the conclusion holds.

    `says` is the claim in words. `notation` names subterms, which shortens how the claim prints and changes
    nothing else. A claim that is known to be false has ``expected="refuted"`` and may name its repair.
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
            if not isinstance(part, Prop):
                raise InputError(f"{self.id} needs a symbolic proposition such as x > 0, not {part!r}")
        if self.expected not in ("proved", "certified", "refuted", "cited"):
            raise InputError(f"{self.id} may be expected to be 'proved' or 'refuted', not {self.expected!r}")
        if len({plain(symbol_of(variable).name) for variable in self.variables}) < len(self.variables):
            raise InputError(f"two variables of {self.id} have the same name")
        if free := sorted(plain(name) for name, _ in self.statement.free):
            raise InputError(
                f"{self.id} speaks of {', '.join(free)}: list each among its variables, a dimension before the "
                "vectors that have it"
            )

    @property
    def body(self) -> Prop:
        return implies(all_of(*self.hypotheses), self.conclusion) if self.hypotheses else self.conclusion

    @property
    def statement(self) -> Prop:
        """The closed proposition that a proof must arrive at."""
        return forall(self.variables, self.body)

    def lines(self, tex: bool = False) -> list[tuple[str, str]]:
        """The statement, as pairs of a leading word and a formula in text or LaTeX."""
        show = printing.latex if tex else printing.text
        declared = [
            printing.declaration(symbol_of(v), () if isinstance(v, Real) else v.shape, tex)
            for v in self.variables
        ]
        parts = (
            self.conclusion.args
            if self.conclusion.op == "and" and self.conclusion.args
            else [self.conclusion]
        )
        groups = {
            "for all": [(r",\; " if tex else ", ").join(declared)] if declared else [],
            "if": [show(h, self.notation) for h in self.hypotheses],
            "then": [show(part, self.notation) for part in parts],
            "where": list(printing.definitions(self.notation, tex)),
        }
        return [
            ("and" if k else word, line) for word, lines in groups.items() for k, line in enumerate(lines)
        ]

    def text(self) -> str:
        return "\n".join(f"{word:>7} {line}" for word, line in self.lines())

    def latex(self) -> str:
        rows = (rf"\text{{{word}}}\quad & {line}" for word, line in self.lines(tex=True))
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def sympy(self) -> Expression:
        """Hypotheses ⇒ conclusion, with the variables free."""
        from attnproof.spec.sympy_form import to_sympy

        return to_sympy(self.body)

    def __repr__(self) -> str:
        return f"Claim {self.id}\n{self.text()}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"
