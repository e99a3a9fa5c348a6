"""Terms as text and as LaTeX. The text of a formula without binders reads back as the same function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count, permutations
from typing import TypeAlias

from attnproof.spec.language.binders import instance, plain
from attnproof.spec.language.quantifiers import VECTOR, dimension, index_range
from attnproof.spec.language.terms import FOLDS, TRUE, Int, Real, Sort, Term, as_sort, make
from attnproof.spec.language.vectors import Matrix, Vec
from attnproof.spec.numerals import numeral

Notation: TypeAlias = "Mapping[str, Real | Vec[Real] | Matrix[Real]]"
BINDER, IF, IMPLIES, OR, AND, NOT, COMPARE, ADD, MUL, NEG, POW, ATOM = range(12)

# operator: (text, LaTeX, its precedence, the precedence that each argument needs)
_FORMS: dict[str, tuple[str, str, int, tuple[int, ...]]] = {
    "add": ("{} + {}", "{} + {}", ADD, (ADD, ADD)),
    "sub": ("{} - {}", "{} - {}", ADD, (ADD, MUL)),
    "mul": ("{}*{}", r"{} \cdot {}", MUL, (MUL, NEG)),
    "div": ("{}/{}", r"\frac{{{}}}{{{}}}", MUL, (MUL, POW)),
    "neg": ("-{}", "-{}", NEG, (POW,)),
    "pow": ("{}^{}", "{{{}}}^{{{}}}", POW, (ATOM, ATOM)),
    "lt": ("{} < {}", "{} < {}", COMPARE, (ADD, ADD)),
    "le": ("{} <= {}", r"{} \le {}", COMPARE, (ADD, ADD)),
    "eq": ("{} == {}", "{} = {}", COMPARE, (ADD, ADD)),
    "ne": ("{} != {}", r"{} \ne {}", COMPARE, (ADD, ADD)),
    "not": ("not {}", r"\neg {}", NOT, (ATOM,)),
    "implies": ("{} ⇒ {}", r"{} \Rightarrow {}", IMPLIES, (OR, BINDER)),
    "abs": ("abs({})", r"\left|{}\right|", ATOM, (BINDER,)),
    "sqrt": ("sqrt({})", r"\sqrt{{{}}}", ATOM, (BINDER,)),
    "pi": ("pi", r"\pi", ATOM, ()),
    "undefined": ("undefined", r"\text{{undefined}}", ATOM, ()),
    "ite": ("{1} if {0} else {2}", "", IF, (OR, ADD, IF)),
}
_WORDS = {
    "and": (" and ", r" \land "),
    "or": (" or ", r" \lor "),
    "forall": ("∀", r"\forall "),
    "exists": ("∃", r"\exists "),
    "sum": ("Σ", r"\sum"),
    "prod": ("Π", r"\prod"),
    "greatest": ("max", r"\max"),
}
_RANGES: dict[Sort, tuple[str, str]] = {
    "int": (" >= 1", r" \ge 1"),
    "real": (" ∈ ℝ", r" \in \mathbb{R}"),
    ("real", "real"): (": ℝ → ℝ", r": \mathbb{R} \to \mathbb{R}"),
    (VECTOR, "prop"): (" a set", r" \text{ a set}"),
    (VECTOR, VECTOR): (" a map", r" \text{ a map}"),
}
_GREEK = dict(
    zip(
        "αβγδεθλμρστφωℓ",
        "alpha beta gamma delta varepsilon theta lambda mu rho sigma tau phi omega ell".split(),  # noqa: SIM905
        strict=True,
    )
)
TEX_SPECIALS = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}


def text(term: Term, notation: Notation | None = None) -> str:
    return _Printer(False, notation or {}).show(term)


def latex(term: Term, notation: Notation | None = None) -> str:
    return _Printer(True, notation or {}).show(term)


def definitions(notation: Notation, tex: bool) -> Iterator[str]:
    """Each abbreviation with its meaning, in which the earlier ones may occur."""
    earlier: dict[str, Real | Vec[Real] | Matrix[Real]] = {}
    for name, meaning in notation.items():
        indices: list[Int] = []
        entry = meaning
        while isinstance(entry, Vec):
            indices.append(dimension("ij"[len(indices)]))
            entry = entry[indices[-1]]
        printer = _Printer(tex, earlier, tuple(indices))
        yield f"{printer.indexed(printer.name(name), list(indices))} = {printer.show(entry)}"
        earlier[name] = meaning


@dataclass(frozen=True)
class _Printer:
    tex: bool
    notation: Notation
    indices: tuple[Int, ...] = ()
    _short: dict[Term, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for name, meaning in self.notation.items():
            for chosen in [(), *((i,) for i in self.indices), *permutations(self.indices, 2)]:
                entry: object = meaning
                for i in chosen:
                    entry = entry[i] if isinstance(entry, Vec) else None
                if isinstance(entry, Term) and entry.args:
                    self._short.setdefault(entry, self.indexed(self.name(name), list(chosen)))

    def show(self, term: Term, needs: int = BINDER) -> str:
        shown, precedence = (self._short[term], ATOM) if term in self._short else self._form(term)
        return shown if precedence >= needs else self._brackets(shown)

    def name(self, name: str) -> str:
        name = plain(name)
        if not self.tex:
            return name
        if name in _GREEK.values():
            return "\\" + name + " "
        if parts := re.fullmatch(r"([^\W\d_])_?([A-Z]|\d*)('*)", name):
            letter = "\\" + _GREEK[parts[1]] + " " if parts[1] in _GREEK else parts[1]
            return letter + (f"_{{{parts[2]}}}" if parts[2] else "") + parts[3]
        return r"\text{" + "".join(TEX_SPECIALS.get(c, c) for c in name) + "}"

    def indexed(self, base: str, indices: list[Term]) -> str:
        if not indices:
            return base
        inside = ", ".join(map(_Printer(self.tex, {}).show, indices))
        return f"{{{base}}}_{{{inside}}}" if self.tex else f"{base}[{inside}]"

    def _brackets(self, inside: str) -> str:
        return rf"\left({inside}\right)" if self.tex else f"({inside})"

    def _form(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if op == "not" and args[0].op == "eq":
            op, args = "ne", args[0].args
        if op == "ite" and self.tex:
            rows: list[str] = []
            while term.op == "ite" and (not rows or term not in self._short):
                word = r"\text{else if }" if rows else r"\text{if }"
                rows.append(f"{self.show(term.args[1])} & {word} {self.show(term.args[0])}")
                term = term.args[2]
            rows.append(rf"{self.show(term)} & \text{{otherwise}}")
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", ADD
        if op in _FORMS:
            plain_form, tex_form, precedence, needs = _FORMS[op]
            if self.tex and op in ("div", "pow"):
                needs = (ATOM, BINDER) if op == "pow" else (BINDER,) * len(args)
                precedence = POW
            if op == "implies" and args[1].op in ("forall", "exists"):
                precedence = BINDER
            shown = [self.show(arg, need) for arg, need in zip(args, needs, strict=True)]
            return (tex_form if self.tex else plain_form).format(*shown), precedence
        if op == "num":
            digits = numeral(term.value)
            precedence = MUL if "/" in digits else NEG if term.value < 0 else ATOM
            if self.tex and "e" in digits:
                return re.sub(r"e(.*)", r" \\cdot 10^{\1}", digits), MUL
            return digits, precedence
        if op == "var":
            return self.name(term.name), ATOM
        if op == "bound":
            return f"·{term.loose - 1}", ATOM
        if op in ("and", "or"):
            if not args:
                return self.name("True" if op == "and" else "False"), ATOM
            level = AND if op == "and" else OR
            return _WORDS[op][self.tex].join(self.show(arg, level) for arg in args), level
        if op == "app":
            return self._application(term), ATOM
        if op in FOLDS or op in ("lam", "forall", "exists"):
            return self._binder(term)
        if op == "named" and term.name == "continuous" and args[1].op == "lam" and args[1].args[0] is TRUE:
            args = (args[0], args[2])
        head = term.name if op == "named" else op
        head = (self.name(head) if op == "named" else rf"\operatorname{{{head}}}") if self.tex else head
        return head + self._brackets(", ".join(map(self.show, args))), ATOM

    def _application(self, term: Term) -> str:
        indices: list[Term] = []
        while term.op == "app" and isinstance(term.args[0].sort, tuple) and term.args[0].sort[0] == "int":
            indices.insert(0, term.args[1])
            term = term.args[0]
        if term.op != "app":
            return self.indexed(self.show(term, ATOM), indices)
        return self.indexed(self.show(term.args[0], ATOM) + self._brackets(self.show(term.args[1])), indices)

    def _open(self, binder: Term) -> tuple[_Printer, Term, Term]:
        """Give the bound variable a name that nothing free in the body has."""
        taken = {plain(name) for name, _ in binder.free} | {i.name for i in self.indices}
        hint = binder.hint or "x"
        names = chain("ijklpqr" if hint == "i" else [hint], (f"{hint}{k}" for k in count(1)))
        variable = make("var", (), (next(n for n in names if n not in taken), as_sort(binder.data)))
        inner = self
        if hint == "i" and isinstance(variable, Int):
            inner = replace(self, indices=(*self.indices, variable))
        return inner, variable, instance(binder, variable)

    def _binder(self, term: Term) -> tuple[str, int]:
        if term.op in FOLDS:
            word, n = _WORDS[term.op][self.tex], self.show(term.args[1])
            if term.args[0].op != "lam":
                return f"{word}({self.show(term.args[0])}, {n})", ATOM
            inner, i, body = self._open(term.args[0])
            if self.tex:
                return rf"{word}_{{{self.show(i)} < {n}}} {inner.show(body, MUL)}", ADD
            return f"{word}[{self.show(i)} < {n}]({inner.show(body)})", ATOM
        inner, variable, body = self._open(term)
        head = self.show(variable)
        if term.op == "lam":
            if body.op == "app" and _names(body.args[1], variable) and not variable.free <= body.args[0].free:
                return self.show(body.args[0]), ATOM
            return head + (r" \mapsto " if self.tex else " ↦ ") + inner.show(body), BINDER
        if (n_term := index_range(term)) is not None:
            head, body = f"{head} < {self.show(n_term)}", body.args[1]
        elif isinstance(variable, Int) and len(body.args) == 2 and body.args[0] is (variable >= 1):
            if body.op == ("implies" if term.op == "forall" else "and"):
                head, body = head + (r" \ge 1" if self.tex else " >= 1"), body.args[1]
        elif term.args[1:]:
            head += self.space(term.args[1:])
        return _WORDS[term.op][self.tex] + head + (r".\; " if self.tex else ". ") + inner.show(body), BINDER

    def space(self, shape: tuple[Term, ...]) -> str:
        if self.tex:
            return r" \in \mathbb{R}^{" + r" \times ".join(self.show(n, MUL) for n in shape) + "}"
        inside = " × ".join(self.show(n, MUL) for n in shape)
        return f" ∈ ℝ^({inside})" if len(shape) > 1 else f" ∈ ℝ^{inside}"


def _names(argument: Term, variable: Term) -> bool:
    """Whether `argument` is the variable, perhaps written as i ↦ variable[i]."""
    if argument.op == "lam" and argument.data == "int" and isinstance(variable.sort, tuple):
        return argument.args[0] is make("app", (variable, make("bound", (), (0, "int"))))
    return argument is variable


def declaration(symbol: Term, shape: tuple[Term, ...], tex: bool) -> str:
    """A variable with the set that it ranges over."""
    printer = _Printer(tex, {})
    if shape:
        return printer.show(symbol) + printer.space(shape)
    return printer.show(symbol) + _RANGES.get(symbol.sort, ("", ""))[tex]
