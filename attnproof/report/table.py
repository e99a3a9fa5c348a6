"""The verdicts as a LaTeX table for a paper's appendix. It is plain ASCII, and needs only `longtable`."""

import unicodedata
from collections.abc import Iterable, Mapping

from attnproof.report.prose import typeset
from attnproof.spec.syntax.printer import TEX_SPECIALS
from attnproof.verify.findings import Finding

_SYMBOLS = {
    **dict(zip("<>|−′", "<>|-'", strict=True)),
    **dict(
        zip(
            "≤≥≠∈∉·×→↦⇒",
            [r"\le", r"\ge", r"\ne", r"\in", r"\notin", r"\cdot", r"\times", r"\to", r"\mapsto", r"\Rightarrow"],
            strict=True,
        )
    ),
    **dict(
        zip(
            "∀∃ℓ‖⋆…∞±≈√",
            [r"\forall", r"\exists", r"\ell", r"\|", r"\star", r"\ldots", r"\infty", r"\pm", r"\approx", r"\surd"],
            strict=True,
        )
    ),
    "ℝ": r"\mathbf{R}",
    "ε": r"\varepsilon",
    "λ": r"\lambda",
}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u030c": "v", "\u0327": "c"}


def _character(c: str) -> str:
    if c in TEX_SPECIALS:
        return TEX_SPECIALS[c]
    if c in _SYMBOLS:
        return f"${_SYMBOLS[c]}$"
    if c.isascii():
        return f"{{{c}}}" if c in "[]*" else c if c.isprintable() else " "
    if c in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
        name = unicodedata.name(c).split()[-1]
        return f"$\\{name.lower() if c.islower() else name.title()}$"
    kind, base = unicodedata.decomposition(c).partition(" ")[0], unicodedata.normalize("NFKD", c)
    if kind in ("<sub>", "<super>") and base.isascii() and base.isalnum():
        return f"${{}}{'_' if kind == '<sub>' else '^'}{{{base}}}$"
    if len(base) == 2 and base[0].isascii() and base[0].isalpha() and base[1] in _ACCENTS:
        return f"\\{_ACCENTS[base[1]]}{{{base[0]}}}"
    return f"{{[}}U+{ord(c):04X}{{]}}"


def escaped(text: str) -> str:
    """Text that LaTeX prints as it stands."""
    return "".join(map(_character, text))


def _prose(text: str) -> str:
    return typeset(text, escaped, r"\textsubscript{{{}}}", r"\textsuperscript{{{}}}")


def latex_table(findings: Iterable[Finding], versions: Mapping[str, str]) -> str:
    def row(f: Finding) -> str:
        name = escaped(f.id).replace(".", r".\allowbreak{}")
        statement = _prose(f.statement) + (rf" \emph{{({_prose(f.source)})}}" if f.source else "")
        verdict = escaped(f.headline) + (f"; see {escaped(f.repaired_by)}" if f.repaired_by else "")
        cells = [rf"\texttt{{{name}}}", statement, verdict, escaped(", ".join(f.all_assumptions)) or "--"]
        return " & ".join(rf"\raggedright {cell}" for cell in cells) + r" \tabularnewline[3pt]"

    columns = "".join(rf"p{{{share}\linewidth}}" for share in (0.17, 0.39, 0.16, 0.17))
    tools = ", ".join(f"{name} {versions[name]}" for name in ("attnproof", "z3-solver", "python-flint"))
    lines = [
        r"% Needs \usepackage{longtable}. Include it with \input.",
        r"{\footnotesize",
        rf"\begin{{longtable}}{{@{{}}{columns}@{{}}}}",
        rf"\caption{{Verdicts computed with {escaped(tools)}.}} \\",
        r"\hline Claim & Statement & Verdict & Assumes \\ \hline \endfirsthead",
        r"\hline Claim & Statement & Verdict & Assumes \\ \hline \endhead",
        r"\hline \endfoot",
        *map(row, findings),
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"
