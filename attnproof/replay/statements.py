"""A claim's own file: its theorems in its own names, for a reader to audit."""

import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from attnproof.replay.printing import CONSTANTS, Printer, Scope, Text, application, coq_type, declared
from attnproof.spec.language.binders import opened, plain, unused_name
from attnproof.spec.language.sorts import Sort
from attnproof.spec.language.terms import Prop, Term

_KEYWORDS = """_ as at by cofix else end exists exists2 fix for forall fun if IF in let match mod return then using
    where with Axiom CoFixpoint Definition Eval Fixpoint Hypothesis Inline Parameter Prop SProp Set Theorem Type
    Variable"""
_RESERVED = CONSTANTS | set(_KEYWORDS.split())
_NAME = re.compile(r"[A-Za-zΑ-ΡΣ-Ωα-ωℓ][A-Za-zΑ-ΡΣ-Ωα-ωℓ0-9_']*")
_SPELLED = {"‖·‖₁": "norm1", "‖·‖₂": "norm2"}


def identifier(name: str, taken: Collection[str]) -> str:
    """The nearest name that Coq accepts, and that means nothing else."""
    name = "_".join(re.findall(r"[A-Za-zΑ-ΡΣ-Ωα-ωℓ0-9']+", _SPELLED.get(name, name)))[:80]
    name = name if _NAME.fullmatch(name) else f"x{name}"
    while name in taken or name in _RESERVED:
        name += "'"
    return name


def comment(text: str) -> str:
    """Any text as a comment that ends where it should."""
    safe = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return "(* " + safe.replace('"', "'").replace("*", "·") + " *)"


@dataclass(frozen=True)
class Stated:
    """A theorem: its statement, what it takes as hypotheses by name, and the lemma that proves it from them."""

    suffix: str
    remark: str
    statement: Prop
    hypotheses: Sequence[tuple[str, Term]]
    lemma: str


class _Readable(Printer):
    def __init__(self) -> None:
        super().__init__()
        self.taken: set[str] = set()  # the names of the file's own definitions and theorems
        self.definitions: list[str] = []
        self._bound: set[str] = set()
        self._defined: dict[tuple[Term, Scope], Text] = {}

    def reserve(self, name: str) -> str:
        name = identifier(name, self.taken | self._bound)
        self.taken.add(name)
        return name

    def variable(self, term: Term) -> str:
        raise TypeError("a statement has no free variable")

    def bound_name(self, binder: Term, scope: Scope) -> str:
        taken = self.taken | {name for name, _ in scope}
        name = identifier(plain(unused_name(binder, taken)), taken)
        self._bound.add(name)
        return name

    def as_real(self, integer: Text) -> Text:
        return integer  # Coq inserts the coercion

    def text(self, term: Term, sort: Sort, scope: Scope = ()) -> Text:
        """x ↦ f(x) is written f."""
        body = term.args[0] if term.op == "lam" and term.sort == sort else term
        while body.op == "guard":
            body = body.args[1]
        if term.op == "lam" and body.op == "app" and body.args[0].sort == sort:
            variable, value = opened(term.bare)
            if value.args[1] is variable and not variable.free <= value.args[0].free:
                return self.text(body.args[0], sort, (*scope, ("_", variable.sort)))
        return super().text(term, sort, scope)

    def defined_function(self, definition: Term, scope: Scope) -> Text:
        """A definition that speaks of the claim's variables takes them as its first arguments."""
        function = definition.args[0]
        scope = scope if function.bare.loose else ()
        if (function.bare, scope) not in self._defined:
            body = self.text(function, function.sort, scope).source
            words = set(_NAME.findall(body))
            parameters = [(name, sort) for name, sort in scope if name in words]
            name = self.reserve(definition.name)
            binders = "".join(f" {declared(*parameter)}" for parameter in parameters)
            self.definitions.append(f"Definition {name}{binders} : {coq_type(function.sort)} :=\n  {body}.")
            self._defined[function.bare, scope] = application(name, *(Text(word) for word, _ in parameters))
        return self._defined[function.bare, scope]


def _wrapped(source: str) -> str:
    """With a line for each hypothesis and each conjunct that is outside all brackets."""
    depth, lines = 0, [""]
    for word in source.split(" "):
        lines[-1] += f" {word}"
        depth += word.count("(") - word.count(")")
        if depth == 0 and (word in ("->", "/\\") or word.endswith(",")) and len(lines[-1]) > 50:
            lines.append("")
    wrapper = textwrap.TextWrapper(118, "  ", "      ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(wrapper.fill(line.strip()) for line in lines)


def statement_file(
    name: str, heading: Sequence[str], theorems: Sequence[Stated], requires: Sequence[str]
) -> tuple[str, list[str]]:
    """The file's source, and the names of its theorems."""
    printer = _Readable()
    names = [printer.reserve(name + theorem.suffix) for theorem in theorems]
    hypotheses: dict[Term, str] = {}
    for label, p in (pair for theorem in theorems for pair in theorem.hypotheses):
        if p not in hypotheses:
            body = _wrapped(printer.text(p, "prop").source)
            hypotheses[p] = printer.reserve(label)
            printer.definitions.append(
                f"{comment(f'NOT PROVED: {label}')}\nDefinition {hypotheses[p]} : Prop :=\n{body}."
            )
    blocks = []
    for own, theorem in zip(names, theorems, strict=True):
        given = "".join(f"\n  {hypotheses[p]} ->" for _, p in theorem.hypotheses)
        body = _wrapped(printer.text(theorem.statement, "prop").source)
        blocks.append(f"{comment(theorem.remark)}\nTheorem {own} :{given}\n{body}.\nProof. exact {theorem.lemma}. Qed.")
    opening = [*map(comment, filter(None, heading)), "", "From Attnproof Require Import Definitions."]
    opening += [f"From Attnproof Require {' '.join(requires)}.", "Open Scope R_scope."]
    return "\n\n".join(["\n".join(opening), *printer.definitions, *blocks]) + "\n", names
