"""Anchors that depend on a name alone, and text in which each name leads to its statement."""

import html
import re
from collections.abc import Collection, Mapping

from markupsafe import Markup

from attnproof.report.prose import typeset


def anchor(name: str, kind: str = "") -> str:
    """A claim's anchor is its id. Any other begins with its kind and a colon, so no two names share one.

    >>> anchor("softmax.star"), anchor("laws of exp", "fact"), anchor("fact:1")
    ('softmax.star', 'fact:laws+of+exp', 'fact~3a~1')
    """
    safe = re.sub(r"[^\w. -]", lambda found: f"~{ord(found[0]):x}~", name).replace(" ", "+")
    return f"{kind}:{safe}" if kind else safe


def prose(text: str) -> Markup:
    return Markup(typeset(text, html.escape, "<sub>{}</sub>", "<sup>{}</sup>"))


def _pattern(names: Collection[str]) -> re.Pattern[str]:
    """Any of the names, the longest first, but not as a part of a longer word or id."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w.])({choices})(?!\w|\.\w)")


class Links:
    """What the page states: claims by id, families of facts, and theorems of the library."""

    def __init__(self, claims: Collection[str], facts: Mapping[str, str], theorems: Collection[str]) -> None:
        self._claims, self._facts = {name: anchor(name) for name in claims}, facts
        self._means = {name: anchor(name, "theorem") for name in theorems} | dict(facts)
        self._means |= {f"claim {name}": target for name, target in self._claims.items()}
        self._in_means = _pattern(self._means)
        self._in_prose = _pattern([name for name in claims if "." in name])  # "append" is also a word

    def claim(self, name: str) -> Markup:
        return _link(Markup("<code>{}</code>").format(name), self._claims.get(name))

    def fact(self, family: str) -> Markup:
        return _link(family, self._facts.get(family))

    def text(self, text: str) -> Markup:
        """Prose, in which an id with a dot names a claim."""
        return _linked(text, self._in_prose, self._claims)

    def means(self, text: str) -> Markup:
        """What decided a step."""
        return _linked(text, self._in_means, self._means)


def _link(text: str, target: str | None) -> Markup:
    return Markup('<a href="#{}">{}</a>').format(target, text) if target else Markup.escape(text)


def _linked(text: str, names: re.Pattern[str], targets: Mapping[str, str]) -> Markup:
    parts = names.split(text)
    return Markup().join(_link(part, targets[part]) if k % 2 else prose(part) for k, part in enumerate(parts))
