"""Mathematics on a console whose encoding lacks its symbols, such as cp1252."""

import codecs
import io
import re
import sys
import unicodedata

_HANDLER = "attnproof"
_SPELLINGS = {
    "ε": "eps", "λ": "lambda", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "±": "+-", "×": "x", "·": "*",
    "→": "->", "↦": "|->", "⇒": "=>", "⇔": "<=>", "∀": "for all ", "∃": "exists ", "∈": "in", "∉": "not in",
    "∧": "and", "∨": "or", "¬": "not ", "‖": "||", "√": "sqrt", "∞": "inf", "Σ": "Sum", "∑": "Sum", "Π": "Prod",
    "∏": "Prod", "∘": "o", "⊆": "subset of", "⊂": "subset of", "⌊": "floor(", "⌋": ")", "─": "-", "′": "'",
}  # fmt: skip


def _spelled(symbol: str) -> str:
    """One symbol in ASCII: ℓ is l, σ is sigma, ₁ is _1 and ᵀ is ^T."""
    if symbol in _SPELLINGS:
        return _SPELLINGS[symbol]
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(symbol, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    letters = unicodedata.normalize("NFKD", symbol)
    if letters == symbol:
        return symbol if symbol.isascii() else ascii(symbol)[1:-1]
    mark = {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(symbol).partition(" ")[0], "")
    return mark + "".join(_spelled(letter) for letter in letters if not unicodedata.combining(letter))


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


codecs.register_error(_HANDLER, _spell_out)


def printable(text: str) -> str:
    """The text as standard output will show it. Apply this before laying out columns, since it changes lengths."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, _HANDLER).decode(encoding)


def spell_out_missing_symbols() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)
