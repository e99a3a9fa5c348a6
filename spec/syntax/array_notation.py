"""Arrays in the notation in which they were typed. The text is NumPy's, and the LaTeX is a paper's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from attnproof.spec.language.terms import ROUNDED, Term, make
from attnproof.spec.syntax.forms import ADD, AND, ATOM, BINDER, FOLD, FORMS, MUL, NEG, OR, POW

# symbol: (text, LaTeX, its precedence, the precedence that each argument needs)
_FORMS: dict[str, tuple[str, str, int, tuple[int, ...]]] = {
    **{op: FORMS[op] for op in ("mul", "neg", "lt", "le", "eq", "ne", "floor", "mod", "abs", "sqrt")},
    "add": ("{} + {}", "{} + {}", ADD, (ADD, MUL)),
    "sub": ("{} - {}", "{} - {}", ADD, (ADD, MUL)),
    "div": ("{}/{}", "{} / {}", MUL, (MUL, POW)),
    "floordiv": ("{} // {}", r"\left\lfloor {} / {}\right\rfloor ", MUL, (MUL, POW)),
    "pow": ("{}**{}", r"{{{}}}^{{\circ {}}}", POW, (ATOM, ATOM)),
    "and": ("{} & {}", r"{} \land {}", AND, (FOLD, FOLD)),
    "or": ("{} | {}", r"{} \lor {}", OR, (FOLD, FOLD)),
    "not": ("~{}", r"\neg {}", NEG, (ATOM,)),
    "@": ("{} @ {}", r"{} \, {}", MUL, (MUL, POW)),
    "T": ("{}.T", r"{{{}}}^{{\top}}", ATOM, (ATOM,)),
    "factorial": ("{}!", "{}!", POW, (ATOM,)),
    "binomial": ("binomial({}, {})", r"\binom{{{}}}{{{}}}", ATOM, (BINDER, BINDER)),
    "derivative": ("{}′({})", r"{}'\left({}\right)", ATOM, (ATOM, BINDER)),
    "gradient": ("∇({})({})", r"\nabla \left({}\right)\left({}\right)", ATOM, (BINDER, BINDER)),
    "jacobian": ("jacobian({}, {})", r"\mathrm{{D}}\left({}\right)\left({}\right)", ATOM, (BINDER, BINDER)),
    "lim": ("lim({}) == {}", r"\lim\left({}\right) = {}", FORMS["eq"][2], (BINDER, ADD)),
    "lim ∞": ("lim({}) == ∞", r"\lim\left({}\right) = \infty ", FORMS["eq"][2], (BINDER,)),
    "lim -∞": ("lim({}) == -∞", r"\lim\left({}\right) = -\infty ", FORMS["eq"][2], (BINDER,)),
    "big O": ("{} = O({})", r"{} = O\left({}\right)", FORMS["eq"][2], (ATOM, BINDER)),
    "inverse": ("inverse({})", r"{{{}}}^{{-1}}", ATOM, (BINDER,)),
    "matrix_power": ("matrix_power({}, {})", r"{{{}}}^{{{}}}", ATOM, (BINDER, BINDER)),
    "norm 1": ("‖{}‖₁", r"\left\|{}\right\|_{{1}}", ATOM, (BINDER,)),
    "norm 2": ("‖{}‖₂", r"\left\|{}\right\|_{{2}}", ATOM, (BINDER,)),
    "norm ∞": ("‖{}‖∞", r"\left\|{}\right\|_{{\infty}}", ATOM, (BINDER,)),
}
_ENTRY_BY_ENTRY = {"mul": r"{} \odot {}", "div": r"{} \oslash {}"}  # in LaTeX, · and / would mean the matrix product


class TermPrinter(Protocol):
    """What is needed here of the printer."""

    tex: bool

    def show(self, term: Term, needs: int = BINDER) -> str: ...
    def form(self, term: Term) -> tuple[str, int]: ...
    def word(self, word: str) -> str: ...
    def brackets(self, inside: str) -> str: ...
    def indexed(self, base: str, indices: Sequence[Term]) -> str: ...


def shown_parts(note: Term) -> tuple[Term, ...]:
    """The arguments of a notation that are printed. The others are lengths."""
    if note.data == "entry":
        return (note.args[0], *note.args[2:])
    return note.args[:1] if note.data in ("whole", "array", "as") else note.args


def array_form(printer: TermPrinter, note: Term) -> tuple[str, int]:
    """A notation, with its precedence."""
    symbol, args, tex = str(note.data), shown_parts(note), printer.tex
    if symbol in ("whole", "array", "as"):
        return printer.form(args[0])
    if symbol == ROUNDED:
        return printer.word(repr(float(args[0].value))), NEG
    if symbol.startswith("word "):
        return (printer.word(symbol[5:]) if symbol[5:] else ""), ATOM
    if symbol in ("entry", "[]"):
        return printer.indexed(printer.show(args[0], ATOM), args[1:]), ATOM
    if symbol == ":":
        return ":".join(printer.show(end, ADD) for end in args), ATOM
    if symbol == "vector @":
        is_row = not tex or args[0].data == "vector @"
        left = printer.show(args[0], MUL) if is_row else _FORMS["T"][1].format(printer.show(args[0], ATOM))
        return (_FORMS["@"][1] if tex else _FORMS["@"][0]).format(left, printer.show(args[1], POW)), MUL
    if symbol in _FORMS:
        in_text, in_latex, precedence, needs = _FORMS[symbol]
        template = in_latex if tex else in_text
        if tex and symbol in ("inverse", "matrix_power"):
            needs = (ATOM, *needs[1:])
        if tex and symbol in _ENTRY_BY_ENTRY and all(arg.op == "notation" for arg in args[symbol == "div" :]):
            template, needs = _ENTRY_BY_ENTRY[symbol], (POW, POW)
            precedence = ADD  # so that it is in brackets beside a matrix product
        return template.format(*(printer.show(arg, need) for arg, need in zip(args, needs, strict=True))), precedence
    if symbol == "full" and args[1].data == "full":
        return array_form(printer, make("notation", (args[0], args[1].args[1]), symbol))
    if symbol == "full" and args[1].op == "num" and args[1].value in (0, 1):
        symbol, args = "ones" if args[1].value else "zeros", args[:1]
    if symbol == "apply":
        return printer.show(args[0], ATOM) + printer.brackets(printer.show(args[1])), ATOM
    inside = ", ".join(printer.show(arg, OR) for arg in args)
    if symbol == "list":
        return (rf"\left[{inside}\right]" if tex else f"[{inside}]"), ATOM
    head = "" if symbol == "tuple" else printer.word(symbol)
    return head + printer.brackets(inside), ATOM
