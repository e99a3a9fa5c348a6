"""A claim as data: typed variables, hypotheses and a conclusion, with its source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import instance, plain
from attnproof.spec.language.quantifiers import Variable, forall, index_range, symbol_of
from attnproof.spec.language.terms import Prop, Real, Term, all_of, as_sort, implies, make
from attnproof.spec.syntax import printer as printing
from attnproof.spec.verdict import Verdict

if TYPE_CHECKING:
    from attnproof.spec.syntax.sympy_form import Expression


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
            printing.declaration(symbol_of(v), () if isinstance(v, Real) else v.shape, tex) for v in self.variables
        ]
        conclusion: Term = self.conclusion
        sought, taken = [], {name for name, _ in conclusion.free}
        while conclusion.op == "exists" and index_range(conclusion) is None and conclusion.hint not in taken:
            taken.add(conclusion.hint)
            symbol = make("var", (), (conclusion.hint, as_sort(conclusion.data)))
            sought.append(printing.declaration(symbol, conclusion.args[1:], tex))
            conclusion = instance(conclusion, symbol)
            conclusion = conclusion.args[1] if symbol.sort == "int" else conclusion  # past "n ≥ 1"
        parts = conclusion.args if conclusion.op == "and" and conclusion.args else [conclusion]
        comma = r",\; " if tex else ", "
        groups = {
            "for all": [comma.join(declared)] * bool(declared),
            "if": [show(h, self.notation) for h in self.hypotheses],
            "there is": [comma.join(sought)] * bool(sought),
            "with" if sought else "then": [show(part, self.notation) for part in parts],
            "where": list(printing.definitions(self.notation, tex)),
        }
        return [("and" if k else word, line) for word, lines in groups.items() for k, line in enumerate(lines)]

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
