"""The tokens of a formula, in the spellings that people type or paste."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from attnproof.spec.errors import InputError

MAX_EXPONENT = 10_000

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_PLAIN = str.maketrans("−–‐‑×·⋅∗÷⁄∕\u200b\ufeff\u2061\u2062", "----****///    ")
_PLAIN |= {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_SPELLINGS = {
    "**": "^",
    "≤": "<=",
    "⩽": "<=",
    "≥": ">=",
    "⩾": ">=",
    "≠": "!=",
    "=": "==",
    "&": "and",
    "&&": "and",
    "∧": "and",
    "∨": "or",
    "~": "not",
    "¬": "not",
}
_MODULES = "np|numpy|jnp|jax|math|mp|mpmath|sp|sym|sympy|scipy|special|torch|nn|functional|F"
_LETTERS = r"[^\W⁰¹²³⁴⁵⁶⁷⁸⁹π]"
NAME = rf"(?!\d){_LETTERS}+"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:_[0-9]{{3}})*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
       | (?P<word>(?:if|else|and|or|not)(?!{_LETTERS}))
       | (?:(?:{_MODULES})\.)*(?P<name>π|{NAME})
       | (?P<raised>[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)
       | (?P<sign>\*\*|[<>=!]=|&&|[-+*/^(),|<>=&~√≤⩽≥⩾≠∧∨¬])
       | \s+""",
    re.VERBOSE,
)
_ADVICE = {
    **dict.fromkeys("[]{}", "use round brackets"),
    "\\": "write sin(x) and a/b, not LaTeX",
    "%": "write a - b*floor(a/b) for a remainder",
    "!": "there is no factorial; write != for 'differs from' and 'not' for negation",
    "?": "write 'a if condition else b'",
    ":": "write the formula alone, such as sin(3*x)",
}


class Token(NamedTuple):
    kind: Literal["number", "name", "sign", "end"]
    text: str
    at: int


def complaint(source: str, at: int, message: str) -> InputError:
    """An error that points at a place in the formula."""
    start = max(0, at - 40)
    excerpt = "".join(c if c.isprintable() else " " for c in source[start : at + 30])
    return InputError(f"{message}\n  {excerpt}\n  {' ' * (at - start)}^")


def decimal(text: str) -> Fraction:
    """The exact value of a decimal numeral."""
    exponent = text.lower().partition("e")[2].lstrip("+-0")
    if len(exponent) > 8 or abs((value := Decimal(text)).adjusted()) > MAX_EXPONENT:
        raise InputError(f"the number {text[:30]} is past the limit of 10^±{MAX_EXPONENT}")
    return Fraction(value)


def tokens(source: str) -> Iterator[Token]:
    plain, at = source.translate(_PLAIN), 0
    while at < len(plain):
        found = _TOKEN.match(plain, at)
        if found is None:
            advice = _ADVICE.get(plain[at], "remove it")
            raise complaint(source, at, f"{plain[at]!r} has no meaning in a formula: {advice}")
        if found["number"]:
            yield Token("number", found["number"], at)
        elif found["name"]:
            yield Token("name", "pi" if found["name"] == "π" else spelled(found["name"]), at)
        elif found["raised"]:
            yield Token("sign", "^", at)
            yield Token("number", found["raised"].translate(_RAISED), at)
        elif sign := found["word"] or found["sign"]:
            yield Token("sign", _SPELLINGS.get(sign, sign), at)
        at = found.end()
    yield Token("end", "", len(source))


def spelled(name: str) -> str:
    """A name with the italic letters of typeset mathematics, such as 𝑥, made plain."""
    return "".join(unicodedata.normalize("NFKC", c) if c >= "\U0001d400" else c for c in name)
