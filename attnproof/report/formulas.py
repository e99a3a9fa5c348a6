"""The printer's LaTeX as HTML that breaks into lines at any width, and needs no script, network or math font.

Browsers do not break MathML, and stretch its delimiters only with a math font. So the MathML tree becomes nested
boxes, one for each operand: a line breaks at the loosest operator first. Tall delimiters are drawn.
"""

import html
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import Real
from attnproof.spec.syntax.names import TEX_SPECIALS, in_latex
from attnproof.spec.syntax.parser import parse
from attnproof.spec.syntax.printer import latex

# The converter misreads escapes in \text, so they pass through it as Unicode's noncharacters.
_HIDDEN = {escape: chr(0xFDD0 + k) for k, escape in enumerate(TEX_SPECIALS.values())}
_ESCAPE = re.compile("|".join(map(re.escape, _HIDDEN)))
_REVEALED = {0xFDD0 + k: character for k, character in enumerate(TEX_SPECIALS)}

_QUAD = "\u2003"
_LOOSEST_FIRST = (_QUAD, ";", ",", ".", "⇒⇔↦", "∨", "∧", "=≠<≤∈⊆:→", "+−", "·×⊙⊘")
_PUNCTUATION = (";", ",", ".", ":")  # a line breaks after these, and before the others
_OPERATORS = frozenset("".join(_LOOSEST_FIRST))
_SHORT = 14  # characters that are kept on one line
_ROOM = 10  # the deeper a formula is nested, the fewer characters may stand beside it
_WIDE = 18  # characters that a phone cannot hold in two columns
_STROKES = {
    "(": "M8,2C1,25 1,75 8,98",
    ")": "M2,2C9,25 9,75 2,98",
    "[": "M9,2H3V98H9",
    "]": "M1,2H7V98H1",
    "|": "M5,2V98",
    "‖": "M3,2V98M7,2V98",
    "⌊": "M3,2V98H9",
    "⌋": "M7,2V98H1",
    "{": "M10,1Q5,1 5,10V41Q5,50 0,50Q5,50 5,59V90Q5,99 10,99",
    "√": "M0,62L2,55L5,98L10,0",
}


@dataclass(frozen=True)
class _Box:
    html: str
    width: float  # roughly, in characters
    tall: bool = False
    depth: int = 0  # of the drawn delimiters inside, each of which takes some of the line
    operator: str = ""

    @property
    def small(self) -> bool:
        return self.width <= _SHORT and not self.tall


def formula(tex: str, links: Mapping[str, str] | None = None) -> Markup:
    """`links` gives the anchor of each defined name."""
    root = convert_to_element(_hide(tex))
    return Markup(f'<span class="math">{_Setter(links or {}).row(root).html}</span>')


def defined_name(tex: str) -> str | None:
    """The word that an equation such as softmax(s)ᵢ = … defines."""
    found = re.match(r"\{*\\text\{([^}]*)\}", _hide(tex))
    return found[1].translate(_REVEALED) if found else None


def assignment(name: str, value: object, others: Sequence[str]) -> Markup:
    """One variable of a witness with its value. A matrix is the tuple of its rows."""
    return formula(f"{in_latex(name, others)} = {_value(value)}")


def _value(value: object) -> str:
    if isinstance(value, list):
        return rf"\left({', '.join(map(_value, value))}\right)"
    text = str(value)
    if found := re.fullmatch(r"(-?)(\d+)(?:/(\d+))?", text):
        return rf"{found[1]}\frac{{{found[2]}}}{{{found[3]}}}" if found[3] else text
    if found := re.fullmatch(r"(\w+)(?: < (\d+))? ↦ (.*)", text):
        return in_latex(found[1], ()) + (f" < {found[2]}" if found[2] else "") + rf" \mapsto {_value(found[3])}"
    if found := re.fullmatch(r"(\w)\[(\d+)\]", text):
        return f"{{{in_latex(found[1], ())}}}_{{{found[2]}}}"
    with suppress(InputError):
        if str(term := parse(text, Real)) == text:
            return latex(term)
    words = text.replace("<=", "≤").replace("==", "=").replace("!=", "≠")
    return r"\text{" + "".join(TEX_SPECIALS.get(c, c) for c in words) + "}"


def _hide(tex: str) -> str:
    return _ESCAPE.sub(lambda found: _HIDDEN[found[0]], tex)


def _span(kind: str, *inside: str) -> str:
    return f'<span class="{kind}">{"".join(inside)}</span>'


def _stroke(delimiter: str, side: str) -> str:
    path = f'<title>{delimiter}</title><path d="{_STROKES[delimiter]}"/>'
    return f'<svg class="{side}" viewBox="0 0 10 100" preserveAspectRatio="none">{path}</svg>'


def _text(element: Element) -> str:
    return html.unescape(element.text or "").translate(_REVEALED).replace("\xa0", " ")


def _joined(boxes: Sequence[_Box], kind: str = "") -> _Box:
    inside = "".join(box.html for box in boxes)
    width, depth = sum(box.width for box in boxes), max((box.depth for box in boxes), default=0)
    if kind == "group" and width > _SHORT:
        kind = "group long"
    return _Box(_span(kind, inside) if kind else inside, width, any(box.tall for box in boxes), depth)


def _broken(boxes: Sequence[_Box], level: int = 0) -> _Box:
    """The boxes, grouped into the operands of each operator from this level on."""
    if len(boxes) < 2 or _joined(boxes).small:
        return _joined(boxes, "group" if len(boxes) > 1 else "")
    if level == len(_LOOSEST_FIRST):
        lead, last = _joined(boxes[:-1], "lead"), boxes[-1]
        if lead.width <= _SHORT / 2 < last.width and lead.width * last.depth <= _ROOM:
            return _joined([lead, _joined([last], "rest")], "beside")  # a sign or a name stays by its operand
        return _joined(boxes, "group")
    operands: list[list[_Box]] = [[]]
    for box in boxes:
        splits = bool(box.operator) and box.operator in _LOOSEST_FIRST[level]
        if splits and box.operator not in _PUNCTUATION:
            operands.append([])
        operands[-1].append(box)
        if splits and box.operator in _PUNCTUATION:
            operands.append([])
    parts = [_broken(operand, level + 1) for operand in operands if operand]
    return parts[0] if len(parts) == 1 else _joined(parts, "group")


@dataclass(frozen=True)
class _Setter:
    links: Mapping[str, str]

    def row(self, elements: Element | Sequence[Element]) -> _Box:
        boxes: list[_Box] = []
        for element in elements:
            box = self.box(element)
            is_sign = box.operator in ("+", "−") and (not boxes or boxes[-1].operator)
            if box.html:
                boxes.append(_Box(box.operator, 1) if is_sign else box)
        return _broken(boxes)

    def box(self, element: Element) -> _Box:
        parts = list(element)
        match element.tag:
            case "mspace" if element.get("width") == "0.167em":  # between the factors of a product of matrices
                return _Box("\u202f", 0)
            case "mspace":
                return _Box(_QUAD, 2, operator=_QUAD) if element.get("width") == "1em" else _Box("", 0)
            case "mi" | "mn" | "mo" | "mtext":
                return self._token(element)
            case "mfrac":
                above, below = map(self.box, parts)
                inside = _span("above", _span("axis", above.html)), _span("below", below.html)
                width, depth = max(above.width, below.width) + 1, max(above.depth, below.depth)
                return _Box(_span("fraction", *inside), width, True, depth)
            case "msqrt":
                under = self.row(parts)
                root = _span("fenced root", _stroke("√", "left"), under.html)
                return _Box(root, under.width + 2, under.tall, under.depth + 1)
            case "msub" | "munder" | "msup" | "msubsup":
                return self._scripted(element.tag, parts)
            case "mtable":
                return self._cases(parts)
        if parts and parts[0].get("fence") == "true":
            return self._fenced(parts)
        return self.row(parts)

    def _token(self, element: Element) -> _Box:
        text = _text(element)
        shown = html.escape(text)
        if element.tag == "mtext":
            link = f'<a href="#{html.escape(self.links[text])}">{shown}</a>' if text in self.links else shown
            return _Box(_span("word", link), len(text))
        if text in _OPERATORS:
            return _Box(_span("stop" if text in _PUNCTUATION else "operator", shown), 2, operator=text)
        is_italic = element.tag == "mi" and element.get("mathvariant") is None and text.isalpha() and text not in "ℝℤ"
        return _Box(f"<i>{shown}</i>" if is_italic else shown, len(text))

    def _scripted(self, tag: str, parts: Sequence[Element]) -> _Box:
        base, *scripts = map(self.box, parts)
        if tag in ("msub", "munder") and parts[0].tag == "mo" and _text(parts[0]) in ("∑", "∏", "max"):
            sign = _span("word" if _text(parts[0]) == "max" else "large", base.html)
            return _Box(_span("fold", sign, _span("limit", scripts[0].html)), max(3, 0.6 * scripts[0].width), True)
        has_subscript = [part.tag for part in parts[0]] == ["msub"] or re.search("[₀-ₜᵢⱼ](<[^>]*>)*$", base.html)
        if tag == "msub" and has_subscript:  # an entry of W_Q is (W_Q)ᵢ, and one of W₂ is not to be read as W₂ᵢ
            base = _Box(f"({base.html})", base.width + 1)
        for place, script in zip(["sup"] if tag == "msup" else ["sub", "sup"], scripts, strict=False):
            is_prime = place == "sup" and not re.sub("<[^>]*>|[′″‴⁗]", "", script.html)
            marked = script.html if is_prime else f"<{place}>{script.html}</{place}>"
            is_block = base.tall or base.width > _WIDE  # after one that is broken, a script would start a line
            inside = _span(f"with-{place}", _span("rest", base.html), marked) if is_block else base.html + marked
            base = _Box(inside, base.width + 0.6 * script.width, base.tall or script.tall, base.depth)
        return _joined([base], "group")

    def _fenced(self, parts: Sequence[Element]) -> _Box:
        is_closed = len(parts) > 1 and parts[-1].get("fence") == "true"
        left, right = _text(parts[0]), _text(parts[-1]) if is_closed else ""
        inside = self.row(parts[1:-1] if is_closed else parts[1:])
        if not inside.tall:
            return _joined([_Box(_span("running", left, inside.html, right), inside.width + 1)], "group")
        strokes = _stroke(left, "left"), inside.html, _stroke(right, "right") if right else ""
        return _Box(_span("fenced" if right else "fenced brace", *strokes), inside.width + 2, True, inside.depth + 1)

    def _cases(self, rows: Sequence[Element]) -> _Box:
        cells = [[_joined([self.row(cell)], "cell") for cell in row] for row in rows]
        width = sum(max(cell.width for cell in column) for column in zip(*cells, strict=True)) + 2
        table = _joined([_joined(row, "case") for row in cells], "cases wide" if width > _WIDE else "cases")
        return replace(table, width=width, tall=True)
