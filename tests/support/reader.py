"""A reader of printed statements, in text or LaTeX, with a mathematician's rules of precedence.

It shares no code with the printer or the parser. It refuses what those rules leave open, such as a chain of
comparisons. `read` gives a function of the variables' values, by their printed names.
"""

import math
import operator
import re
from fractions import Fraction

import numpy as np

_LATEX = {
    r"\left(": "(", r"\right)": ")", r"\left|": "abs(", r"\right|": ")", r"\left\lfloor": "floor(",
    r"\right\rfloor": ")", r"\operatorname": "", r"\cdot": "*", r"\leftarrow": "?", r"\le ": "<= ", r"\ne ": "!= ",
    " = ": " == ", r"\neg": "not", r"\land": "and", r"\lor": "or", r"\Rightarrow": "⇒", r"\Leftrightarrow": "⇔",
    r"\forall": "∀", r"\exists": "∃", r"\;": "", r"\text{else if }": " when ", r"\text{if }": " when ",
    r"\text{otherwise}": " otherwise ", r"\begin{cases}": " cases ", r"\end{cases}": " end ", "&": "", r"\\": ";",
    r"\mapsto": "↦", r"\,": "@", r"\left[": "[", r"\right]": "]", r"^{\top}": "",
    r"\left\|": "⟦", r"\right\|_{\infty}": "⟧", r"\odot": "*",
    r"\text{True}": "True", r"\text{False}": "False",
}  # fmt: skip
_TOKEN = r"\d+(?:\.\d+)?(?:e-?\d+)?|`[^`]*`'*|\\?[^\W\d_][^\W_]*'*|<=|==|!=|\S"
_BINARY = {
    "⇔": (1, operator.eq), "⇒": (2, None), "or": (3, None), "and": (4, None),
    "<": (6, operator.lt), "<=": (6, operator.le), "==": (6, operator.eq), "!=": (6, operator.ne),
    "+": (7, operator.add), "-": (7, operator.sub), "*": (8, operator.mul), "/": (8, operator.truediv),
    "@": (8, lambda u, v: sum(u * v)), "^": (10, operator.pow),
}  # fmt: skip
_CALLS = {"abs": abs, "max": max, "min": min, "mod": operator.mod, "floor": lambda t: Fraction(math.floor(t))}
_CALLS |= {"append": lambda v, t: _vector([*v, t]), "prepend": lambda v, t: _vector([t, *v])}
_CALLS |= {"concat": lambda u, v: _vector([*u, *v]), "full": lambda n, t: _vector([t] * int(n))}
_CALLS |= {"zeros": lambda n: _CALLS["full"](n, Fraction(0)), "ones": lambda n: _CALLS["full"](n, Fraction(1))}
_FOLDS = {"Σ": sum, "Π": math.prod, "max": max, r"\sum": sum, r"\prod": math.prod, r"\max": max, "∀": all, "∃": any}


def _vector(entries):
    return np.array(list(entries), dtype=object)


def read(printed, tex=False):
    if tex:
        for old, new in _LATEX.items():
            printed = printed.replace(old, new)
        printed = re.sub(r"\{(min|max|mod|append|prepend|concat|full|zeros|ones)\}\(", r"\1(", printed).replace(
            r"\text", ""
        )
    printed = re.sub(r"‖(?!∞)", "⟦", printed).replace("‖∞", "⟧")
    reader = _Reader(re.findall(_TOKEN, printed))
    meaning = reader.expression(0)
    assert not reader.tokens, printed
    return meaning


class _Reader:
    def __init__(self, tokens):
        self.tokens = tokens

    def take(self, token):
        found = self.tokens[:1] == [token]
        if found:
            self.tokens.pop(0)
        return found

    def closed_by(self, token):
        meaning = self.expression(0)
        assert self.take(token), self.tokens
        return meaning

    def expression(self, least):
        left, compared = self.operand(), False
        while self.tokens[:1] and self.tokens[0] in _BINARY and _BINARY[self.tokens[0]][0] >= least:
            op = self.tokens.pop(0)
            level = _BINARY[op][0]
            assert not (compared and level == 6)
            left, compared = _joined(op, left, self.expression(level if op in "⇒^" else level + 1)), level == 6
        if least == 0 and self.take("if"):
            return _branch(self.closed_by("else"), left, self.expression(0))
        return left

    def ranging(self, fold, closing, least):
        name = self.tokens.pop(0)
        assert self.take("<")
        end = self.closed_by(closing)
        body = self.operand() if least is None else self.expression(least)
        return lambda e: fold(body({**e, name: Fraction(i)}) for i in range(int(end(e))))

    def cases(self):
        then = self.expression(0)
        if self.take("otherwise"):
            assert self.take("end")
            return then
        assert self.take("when")
        return _branch(self.closed_by(";"), then, self.cases())

    def operand(self):
        token = self.tokens.pop(0)
        if token in ("-", "not"):
            inner = self.expression(9 if token == "-" else 5)
            return lambda e: -inner(e) if token == "-" else not inner(e)
        if token in "∀∃":
            return self.ranging(_FOLDS[token], ".", 0)
        if token in _FOLDS and self.take("["):
            return self.ranging(_FOLDS[token], "]", None)
        if token in _FOLDS and self.take("_") and self.take("{"):
            return self.ranging(_FOLDS[token], "}", 7 if token == r"\max" else 8)  # max may be read to reach far
        if token == "cases":
            return self.cases()
        if token == r"\frac":
            return _joined("/", self.operand(), self.operand())
        if token in _CALLS and self.take("("):
            arguments = [self.expression(0)]
            arguments += [self.expression(0)] if self.take(",") else []
            assert self.take(")")
            return self.indexed(lambda e: _CALLS[token](*(argument(e) for argument in arguments)))
        if token[0].isdigit() or token in ("True", "False"):
            return lambda _: Fraction(token) if token[0].isdigit() else token == "True"
        if token == "⟦":
            inside = self.closed_by("⟧")
            return lambda e: max(abs(inside(e)))
        return self.indexed(self.base(token))

    def base(self, token):
        if token == "[":
            entries = [self.expression(0)]
            while self.take(","):
                entries.append(self.expression(0))
            assert self.take("]")
            return lambda e: _vector(entry(e) for entry in entries)
        if token == "(" and self.tokens[1:2] == ["<"] and "↦" in self.tokens[2:6]:
            inside = self.ranging(_vector, "↦", 0)
            assert self.take(")")
            return inside
        if token in "({":
            return self.closed_by(")" if token == "(" else "}")
        return lambda e: _vector(e[token]) if isinstance(e[token], list) else e[token]

    def indexed(self, base):
        closing = "]" if self.take("[") else "}" if self.take("_") and self.take("{") else None
        if closing is None:
            return base
        ends = [None]
        while not self.take(closing):
            if self.take(":"):
                ends.append(None)
            else:
                ends[-1] = self.expression(0)

        def part(e):
            values = [end and int(end(e)) for end in ends]
            return base(e)[slice(*values) if ends[1:] else values[0]]

        return self.indexed(part)


def _branch(test, then, otherwise):
    return lambda e: then(e) if test(e) else otherwise(e)


def _joined(op, left, right):
    lazy = {
        "and": lambda e: left(e) and right(e),
        "or": lambda e: left(e) or right(e),
        "⇒": lambda e: not left(e) or right(e),
    }
    return lazy.get(op) or (lambda e: _BINARY[op][1](left(e), right(e)))
