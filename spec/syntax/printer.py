"""Terms as text and as LaTeX. The text of a formula without binders reads back as the same function."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import count, permutations
from typing import TypeAlias

from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.binders import call, fresh, instance, plain, unused_name
from attnproof.spec.language.indices import as_int, same_length
from attnproof.spec.language.quantifiers import index_range, is_permutation
from attnproof.spec.language.sorts import BINDERS, FOLDS, VECTOR, Sort, as_sort
from attnproof.spec.language.terms import TRUE, Int, Real, Term, make, number, subterms
from attnproof.spec.language.variables import as_vector
from attnproof.spec.language.vectors import Matrix, Vec, as_term
from attnproof.spec.numerals import numeral
from attnproof.spec.syntax.abbreviations import is_a_formula, parts_to_name, shared_parts
from attnproof.spec.syntax.array_notation import array_form
from attnproof.spec.syntax.forms import (
    ADD,
    AND,
    ATOM,
    BINDER,
    FOLD,
    FORMS,
    IF,
    MUL,
    NEG,
    NORMS,
    OR,
    POW,
    SYMBOLS,
    WORDS,
)
from attnproof.spec.syntax.names import TEX_SPECIALS, in_latex, in_text
from attnproof.spec.syntax.tidying import AS_TYPED, BRANCHES, SQUARES, Tidying

Notation: TypeAlias = "Mapping[str, Real | Vec[Real] | Matrix[Real]]"
_MOST_LISTED = 6  # the entries of a vector that is given by cases


def text(term: Term, notation: Notation | None = None, tidy: int = AS_TYPED) -> str:
    printer = Printer(False, term, notation, tidy)
    return printer.show(term) if is_a_formula(term) else printer.whole(term)


def latex(term: Term, notation: Notation | None = None) -> str:
    return Printer(True, term, notation).whole(term)


def meanings(term: Term) -> dict[str, str]:
    """Each definition that the statement's text uses, by name."""
    (printer := Printer(False, term, tidy=BRANCHES)).whole(term)
    equations = "".join(f" with {line}" if word == "with" else f"\n{line}" for word, line in printer.definitions())
    return dict(zip((name for name, _, _ in printer._defined.values()), equations.split("\n")[1:], strict=True))


Term._printer.extend([text, latex])


class Printer:
    """Prints the parts of one term, with a name of its own for each variable and each definition."""

    def __init__(self, tex: bool, root: Term, notation: Notation | None = None, tidy: int = AS_TYPED) -> None:
        self.tex, self.tidy = tex, tidy  # a level of `tidying.py`; in a definition it is the last
        self._positive: frozenset[Term] = frozenset()  # the dimensions of the claim
        self._names: dict[Term, str] = {}  # of the variables in scope
        self._shapes: dict[Term, Sequence[Term]] = {}  # of the bound ones
        self._nameless: frozenset[Term] = frozenset()  # the bound ones that the author did not name
        self._indices: tuple[Term, ...] = ()
        self._defined: dict[Term, tuple[str, Term, Printer]] = {}  # by each definition's function
        self._notation = {name: as_term(meaning) for name, meaning in (notation or {}).items()}
        self._named_arrays = {
            (form.args[0] if form.data == "whole" else form).bare: name
            for name, meaning in (notation or {}).items()
            if isinstance(meaning, Vec) and (form := symbolic(meaning).form) is not None
        }
        self._shared: dict[Term, str] = {}  # the repeated parts of a large term
        self._short: dict[Term, tuple[str, Sequence[Term]]] = {}
        self._parts: dict[Term, tuple[str, Sequence[Term]]] = {}  # of the definition that is being shown
        self._all_names = {t.hint for t in subterms(root) if t.op in BINDERS} | set(self._notation) | set("ijklpqr")
        for name, sort in sorted(root.free, key=lambda v: ("#" in v[0], len(v[0]), str(v))):
            self._names[make("var", (), (name, sort))] = self._unused(plain(name))
        self._all_names.update(self._names.values())
        self._abbreviate()

    def whole(self, term: Term, needs: int = BINDER) -> str:
        """As `show`, but where that would be too long to read, the repeated parts get names and are shown once."""
        parts = shared_parts(term, self._shared, self._short)
        if not parts:
            return self.show(term, needs)
        taken = {*self._all_names, *self._names.values(), *self._shared.values()}
        names = (name for k in count(1) if (name := f"t{k}") not in taken)
        printer, meanings = copy(self), []
        printer._shared = dict(self._shared)
        for part, name in zip(parts, names, strict=False):
            meanings.append(f"{self._name(name)} = {printer.show(part, FOLD)}")
            printer._shared[part] = name
        shown = printer.show(term, OR) + (r" \text{ with } " if self.tex else " with ") + ", ".join(reversed(meanings))
        return shown if needs == BINDER else self.brackets(shown)

    def show(self, term: Term, needs: int = BINDER) -> str:
        shown, precedence = self.form(term)
        return shown if precedence >= needs else self.brackets(shown)

    def _tidied(self, term: Term) -> Term:
        def is_kept(t: Term) -> bool:
            return self._has_a_name(t) or t.bare in self._named_arrays or (t.op == "sub" and _modulus(t) is not None)

        return Tidying(self.tidy, is_kept, self._positive).of(term) if self.tidy and term.args else term

    def form(self, term: Term) -> tuple[str, int]:
        """The term, with its precedence."""
        term = self._tidied(term)
        while term.op == "guard" and term.args[0].op != "notation" and term not in self._shared:
            term = term.args[1]
        if term in self._shared:
            return self._name(self._shared[term]), ATOM
        if self._short and term.bare in self._short:
            name, indices = self._short[term.bare]
            return self.indexed(self._name(self._unused(name)), indices), ATOM
        may_be_named = self._named_arrays and term.op in ("notation", "iterate")
        if may_be_named and self._named_arrays.get(term.bare) in self._notation:
            return self._name(self._unused(self._named_arrays[term.bare])), ATOM
        if term.op == "guard":
            return self.form(term.args[0])
        return array_form(self, term) if term.op == "notation" else self._operator(term)

    def declare(self, binder: Term, typed: bool = False) -> tuple[Printer, str, Term]:
        """A printer that knows the binder's variable, its declaration, and what the binder says of it."""
        inner, variable, body = self._open(binder)
        head, lengths = inner.show(variable), binder.args[1:]
        joint = {"forall": "implies", "exists": "and"}.get(binder.op)
        limits = body.args[0].bare if body.op == joint and len(body.args) == 2 else None
        if binder.op != "lam" and (n := index_range(binder)) is not None:
            return inner, f"{head} < {self.show(n, FOLD)}", body.args[1]
        if isinstance(variable, Int) and limits is (variable >= 1):
            inner._positive |= {variable} if typed else set()
            return inner, f"{head} {self._symbols('∈', 'ℤ⁺')}", body.args[1]
        is_whole = variable.sort == ("int", "int") and len(lengths) == 1
        if is_whole and limits is is_permutation(as_vector(variable, as_int(lengths[0]))).bare:
            return inner, f"{head} {self._symbols('a permutation of')} {self.show(lengths[0])}", body.args[1]
        if variable.sort == "real" and not typed:
            return inner, head, body
        return inner, head + self._range(variable.sort, lengths), body

    def definitions(self) -> list[tuple[str, str]]:
        """The meaning of each abbreviation, and of each definition that has been shown, with a leading word.

        A line that starts with "with" names a part of the definition before it, in the variables of that one.
        """
        lines = []
        earlier = copy(self)
        earlier._notation, earlier._short = {}, {}
        for name, meaning in self._notation.items():
            lines += earlier._equation(self._name(self._unused(name)), meaning)
            earlier._notation = {**earlier._notation, name: meaning}
            earlier._abbreviate()
        told = 0
        while told < len(self._defined):  # the meaning of one may bring in another
            name, applied, printer = list(self._defined.values())[told]
            told += 1
            body, parameters, declarations = applied.args[0], [], []
            for _ in applied.args[1:]:
                printer, declaration, body = printer.declare(body, typed=True)
                parameter = list(printer._names)[-1]
                printer._nameless |= {parameter}
                parameters.append(printer.show(parameter))
                declarations.append(declaration)
            lines += printer._equation(self._called(name, parameters[_hidden(applied) :]), body, declarations)
        return [(word if k else "where", line) for k, (word, line) in enumerate(lines)]

    def _equation(self, head: str, meaning: Term, declarations: Sequence[str] = ()) -> list[tuple[str, str]]:
        printer, indices = copy(self), []
        printer.tidy = SQUARES
        meaning = typed if (typed := _typed_array(meaning)) is not None else meaning
        while meaning.op == "lam":
            printer, index, meaning = printer._open(meaning)
            indices.append(index)
        names = (name for k in count(1) if (name := f"u{k}") not in {*self._all_names, *printer._names.values()})
        parts = list(zip(parts_to_name(meaning, printer._short), names, strict=False))
        lines = [f"{printer.indexed(head, indices)} = {printer._naming(parts).whole(meaning, FOLD)}"]
        if declarations:
            lines[0] += (r" \quad\text{for } " if self.tex else "  for ") + ", ".join(declarations)
        while parts:
            part, name = parts.pop()  # it may lie wholly within what a notation hides
            if any(re.search(rf"{re.escape(self._name(name))}(?!\d)", line) for line in lines):
                lines.append(f"{self._name(name)} = {printer._naming(parts).whole(part, FOLD)}")
        return [("with" if k else "and", line) for k, line in enumerate(lines)]

    def _naming(self, parts: Sequence[tuple[Term, str]]) -> Printer:
        printer = copy(self)
        printer._parts = {part.bare: (name, ()) for part, name in parts}
        printer._abbreviate()
        return printer

    def _for_definition(self, function: Term) -> Printer:
        """Without the nameless variables that the function does not speak of, so that their letters are free again."""
        printer = copy(self)
        idle = {variable for variable in self._nameless if not variable.free <= function.free}
        printer._names = {variable: name for variable, name in self._names.items() if variable not in idle}
        printer._indices = tuple(index for index in self._indices if index not in idle)
        printer._nameless = self._nameless - idle
        return printer._naming([])

    def _abbreviate(self) -> None:
        self._short = dict(self._parts)
        for name, meaning in self._notation.items():
            rank, sort = 0, meaning.sort
            while isinstance(sort, tuple):
                rank, sort = rank + 1, sort[1]
            for indices in permutations(self._indices, rank):
                if (entry := call(meaning.bare, *indices)).args:
                    self._short.setdefault(entry, (name, indices))

    def _has_a_name(self, term: Term) -> bool:
        return term in self._shared or term.bare in self._short

    def _unused(self, name: str) -> str:
        while name in self._names.values():
            name += "'"
        return name

    def _name(self, name: str) -> str:
        return in_latex(name, self._all_names) if self.tex else in_text(name)

    def _symbols(self, *symbols: str) -> str:
        return " ".join(SYMBOLS[symbol] if self.tex else symbol for symbol in symbols)

    def indexed(self, base: str, indices: Sequence[Term]) -> str:
        if not indices:
            return base
        inside = ", ".join(self.show(index, FOLD) for index in indices)
        return f"{{{base}}}_{{{inside}}}" if self.tex else f"{base}[{inside}]"

    def brackets(self, inside: str) -> str:
        return rf"\left({inside}\right)" if self.tex else f"({inside})"

    def _open(self, binder: Term) -> tuple[Printer, Term, Term]:
        """Give the bound variable a name that no variable in scope has."""
        taken = {*self._names.values(), *(() if binder.hint else self._notation)}
        name = unused_name(binder, taken)
        variable = make("var", (), (name, as_sort(binder.data)))
        if variable in self._names:
            variable = fresh(name, variable.sort)
        inner = copy(self)
        inner._names = {**self._names, variable: name}
        inner._shapes = {**self._shapes, variable: binder.args[1:]}
        if not binder.hint:
            inner._nameless = self._nameless | {variable}
        if variable.sort == "int" and not binder.hint:
            inner._indices = (*self._indices, variable)
            inner._abbreviate()
        return inner, variable, instance(binder, variable)

    def _operator(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if op == "not" and args[0].op == "eq":
            op, args = "ne", args[0].args
        if op == "sub" and (divisor := _modulus(term)) is not None:
            op, args = "mod", (args[0], divisor)
        if op in ("add", "sub"):
            return self._sum(term), ADD
        if op == "ite" and self.tex:
            return self._cases(term), FOLD
        if op in FORMS:
            plain_form, tex_form, precedence, needs = FORMS[op]
            if self.tex and op in ("div", "pow"):
                needs = (ATOM, BINDER) if op == "pow" else (BINDER,) * len(args)
                precedence = POW
            if op == "implies" and args[1].op in BINDERS:
                precedence = BINDER
            if op == "implies" and args[1].op == "iff":
                needs = (OR, OR)
            shown = [self.show(arg, need) for arg, need in zip(args, needs, strict=True)]
            is_relation = self.tidy and term.sort == "prop" and len(args) == 2
            if is_relation and (shown[0] == shown[1] or all(self._tidied(arg).op == "num" for arg in args)):
                plainer = copy(self)  # what tidying took out was all that it said, as in n + 1 − 1 = n
                plainer.tidy -= 1
                return plainer._operator(term)
            return (tex_form if self.tex else plain_form).format(*shown), precedence
        if op == "num":
            digits = numeral(term.value)
            precedence = MUL if "/" in digits else NEG if term.value < 0 else ATOM
            if self.tex and "e" in digits:
                return re.sub(r"e(.*)", r" \\cdot 10^{\1}", digits), MUL
            return digits, precedence
        if op == "var":
            return self._name(self._names.get(term.bare, plain(term.name))), ATOM
        if op == "bound":
            return f"·{term.loose - 1}", ATOM
        if op in ("and", "or"):
            if not args:
                return self.word("True" if op == "and" else "False"), ATOM
            level = AND if op == "and" else OR
            return WORDS[op][self.tex].join(self.show(arg, level) for arg in args), level
        if op in FOLDS:
            return self._fold(term)
        if op == "lam":
            return self._function(term)
        if op == "the" and args[0].op == "lam":
            inner, declaration, body = self.declare(args[0])
            words = (r"\text{the } ", r" \text{ such that } ") if self.tex else ("the ", " such that ")
            return words[0] + declaration + words[1] + inner.whole(body), BINDER
        if op in BINDERS:
            inner, declaration, body = self.declare(term)
            return WORDS[op][self.tex] + declaration + (r".\; " if self.tex else ". ") + inner.whole(body), BINDER
        if op == "cut":
            return self._function(make("lam", (self._as_lambda(args[0]).args[0], args[1]), "int"))
        return self._application(term), ATOM

    def _sum(self, term: Term) -> str:
        """A chain of + and −, without recursion."""
        tail: list[str] = []
        while term.op in ("add", "sub") and (not tail or (not self._has_a_name(term) and _modulus(term) is None)):
            tail.append(
                f" + {self.show(term.args[1], ADD)}" if term.op == "add" else f" - {self.show(term.args[1], MUL)}"
            )
            term = term.args[0]
        return self.show(term, ADD) + "".join(reversed(tail))

    def _cases(self, term: Term) -> str:
        rows: list[str] = []
        while term.op == "ite" and (not rows or not self._has_a_name(term)):
            word = r"\text{else if }" if rows else r"\text{if }"
            rows.append(f"{self.show(term.args[1])} & {word} {self.show(term.args[0])}")
            term = term.args[2]
        rows.append(rf"{self.show(term)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def word(self, word: str) -> str:
        return r"\text{" + "".join(TEX_SPECIALS.get(c, c) for c in word) + "}" if self.tex else word

    def _called(self, name: str, arguments: Sequence[str]) -> str:
        stem = name.rstrip("'")
        if stem in NORMS and arguments:
            array, p = arguments[0], ", ".join(arguments[1:])
            index = NORMS[stem][self.tex].format(p if self.tex or p.isalnum() else f"({p})")
            return (rf"\left\|{array}\right\|_{{{index}}}" if self.tex else f"‖{array}‖{index}") + name[len(stem) :]
        return self.word(name) + self.brackets(", ".join(arguments))

    def _application(self, term: Term) -> str:
        op, args = term.op, term.args
        if op == "app":
            indices: list[Term] = []
            while term.op == "app" and isinstance(term.args[0].sort, tuple) and term.args[0].sort[0] == "int":
                indices.insert(0, term.args[1])
                term = term.args[0]
            if indices:
                return self.indexed(self.show(term, ATOM), indices)
            return self.show(args[0], ATOM) + self.brackets(self.show(args[1]))
        if op == "definition":
            if args[0].bare not in self._defined:
                name = term.name
                while name in (other for other, _, _ in self._defined.values()) or name in self._names.values():
                    name += "'"
                name = name if name in NORMS or name.rstrip("'") in NORMS else in_text(name)
                self._defined[args[0].bare] = (name, term, self._for_definition(args[0]))
            return self._called(self._defined[args[0].bare][0], [self.show(a) for a in args[1 + _hidden(term) :]])
        if op == "iterate" and args[0].op == args[0].args[0].op == "lam":
            outer, k, step = self._open(args[0])
            inner, state, after = outer._open(step)
            head = f"{inner.show(k)}, {inner.show(state)} {self._symbols('↦')} {inner.whole(after, IF)}"
            return self.word(op) + self.brackets("; ".join([head, *map(self.show, args[1:])]))
        if op == "named" and term.name == "continuous" and args[1].op == "lam" and args[1].args[0] is TRUE:
            args = (args[0], args[2])
        head = self.word(term.name) if op == "named" else rf"\operatorname{{{op}}}" if self.tex else op
        return head + self.brackets(", ".join(map(self.show, args)))

    def _as_lambda(self, vector: Term) -> Term:
        return vector if vector.op == "lam" else make("lam", (call(vector, make("bound", (), (0, "int"))),), "int")

    def _fold(self, term: Term) -> tuple[str, int]:
        word, n = WORDS[term.op][self.tex], self.show(term.args[1], FOLD)
        inner, i, body = self._open(self._as_lambda(term.args[0]))
        if self.tex:
            return rf"{word}_{{{inner.show(i)} < {n}}} {inner.whole(body, MUL)}", FOLD
        return f"{word}[{inner.show(i)} < {n}]({inner.whole(body)})", ATOM

    def _function(self, term: Term) -> tuple[str, int]:
        """i ↦ v[i] is shown as v, and as v[:k] if it is known to stop at another length than v."""
        if (typed := _typed_array(term)) is not None and not self._names_array(term):
            return self.form(typed)
        inner, variable, body = self._open(term)
        lengths = term.args[1:] if variable.sort == "int" else ()
        whole = _without_argument(body, variable)
        if whole is not None:
            pairs = zip(self._shape(term), self._shape(whole), strict=False) if lengths else ()
            agree = [_agree(m, n) for m, n in pairs]
            if all(agree):
                return self.show(whole), ATOM
            if all(agree[1:]):
                return f"{self.show(whole, ATOM)}[:{self.show(lengths[0])}]", ATOM
        if name := self._names_array(term):
            return self._name(self._unused(name)), ATOM
        size = int(lengths[0].value) if lengths and lengths[0].op == "num" else 0
        is_by_cases = body.op == "ite" and body.args[0].free == variable.free and 1 < size <= _MOST_LISTED
        if self.tidy >= BRANCHES and (size == 1 or is_by_cases) and not inner._has_a_name(body):
            return array_form(self, make("notation", tuple(instance(term, number(k)) for k in range(size)), "list"))
        head = inner.show(variable) + "".join(f" < {self.show(n, FOLD)}" for n in lengths)
        return f"{head} {self._symbols('↦')} {inner.whole(body)}", BINDER

    def _names_array(self, term: Term) -> str:
        """Its name in the claim's notation, or ""."""
        lengths = term.args[1:] if term.data == "int" else ()
        for name, meaning in self._notation.items():
            if meaning.bare is term.bare and all(same_length(as_int(n), as_int(meaning.args[1])) for n in lengths):
                return name
        return ""

    def _shape(self, vector: Term) -> Sequence[Term | str]:
        """Its lengths, as far as they are known. A free variable has them only as text."""
        if vector.op == "var":
            return self._shapes.get(vector.bare) or (vector.hint.split(" × ") if vector.hint else ())
        if vector.op == "lam" and vector.args[1:]:
            return [vector.args[1], *self._shape(instance(vector, fresh("i", "int")))]
        if vector.op == "app":  # a bound function's first length is that of its input
            is_entry = vector.args[1].sort == "int" or vector.args[0].bare in self._shapes
            return self._shape(vector.args[0])[is_entry:]
        if vector.op in ("definition", "iterate") and isinstance(vector.sort, tuple):
            return self._shape(call(*vector.args) if vector.op == "definition" else vector.args[1])
        return ()

    def _range(self, sort: Sort, lengths: Sequence[Term]) -> str:
        if not isinstance(sort, tuple) or sort[0] == "int":
            return f" {self._symbols('∈')} {self._space(sort, lengths)}"
        inputs, outputs = (lengths[:1], lengths[1:]) if sort[0] == VECTOR else ((), ())
        if sort[1] == "prop":
            return f" {self._symbols('⊆')} {self._space(sort[0], inputs)}"
        return f": {self._space(sort[0], inputs)} {self._symbols('→')} {self._space(sort[1], outputs)}"

    def _space(self, sort: Sort, lengths: Sequence[Term]) -> str:
        sizes = [self.show(n, BINDER if self.tex and len(lengths) == 1 else MUL) for n in lengths]
        rank = 0
        while isinstance(sort, tuple):
            rank, sort = rank + 1, sort[1]
        base = self._symbols({"real": "ℝ", "int": "ℤ", "prop": "Bool"}[sort])
        inside = f" {self._symbols('×')} ".join(sizes or [self._symbols("ℤ")] * rank)
        if not rank or self.tex:
            return f"{base}^{{{inside}}}" if rank else base
        return f"{base}^{inside}" if rank == 1 and "*" not in inside else f"{base}^({inside})"


def _hidden(definition: Term) -> int:
    """How many of a definition's first arguments are lengths, which the others show."""
    match definition.data:
        case (str(), int(lengths)):
            return lengths
    return 0


def _modulus(term: Term) -> Term | None:
    """The b of a − b·floor(a/b)."""
    a, product = term.bare.args
    if term.op == "sub" and product.op == "mul" and product.args[1].op == "floor":
        b = product.args[0]
        return b if product.args[1].args[0] is make("div", (a, b)) else None
    return None


def _typed_array(function: Term) -> Term | None:
    """The notation of the array whose entries the function gives, if it gives them all and in order."""
    indices, lengths, body = [], [], function
    while body.op == "lam" and body.data == "int" and body.args[1:]:
        indices.append(fresh("i", "int"))
        lengths.append(body.args[1])
        body = instance(body, indices[-1])
    if body.op != "guard" or body.args[0].data != "entry":
        return None
    form, shape, *place = body.args[0].args
    is_whole = len(place) == len(indices) and all(
        i is k and not i.free <= form.free and same_length(as_int(m), as_int(n))
        for i, k, m, n in zip(indices, place, lengths, shape.args, strict=True)
    )
    return form if is_whole else None


def _without_argument(body: Term, variable: Term) -> Term | None:
    """The f of f(variable), where rows and arguments may be written as maps from their indices."""
    while body.op == "guard":
        body = body.args[1]
    if body.op == "lam":
        index = fresh("j", as_sort(body.data))
        row = _without_argument(instance(body, index), index)
        return None if row is None else _without_argument(row, variable)
    if body.op != "app" or variable.free <= body.args[0].free:
        return None
    argument = body.args[1].args[0] if body.args[1].op == "cut" else body.args[1]
    if argument.op == "lam":
        index = fresh("j", as_sort(argument.data))
        whole = _without_argument(instance(argument, index), index)
        argument = argument if whole is None else whole
    return body.args[0] if argument.bare is variable else None


def _agree(m: Term | str, n: Term | str) -> bool:
    return same_length(m, n) if isinstance(m, Int) and isinstance(n, Int) else str(m) == str(n)
