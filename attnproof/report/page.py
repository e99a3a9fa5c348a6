"""Filling in the page's templates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from attnproof.report import architecture
from attnproof.report.bibtex import bibtex, with_addresses
from attnproof.report.contents import Contents
from attnproof.report.figures import Picture
from attnproof.report.formulas import assignment, defined_name, formula
from attnproof.report.graph import layout
from attnproof.report.links import Links, anchor, prose
from attnproof.report.models import Model

_FOLDED = 1500  # characters of LaTeX beyond which definitions start folded, as those of layers always do
_OF_LAYERS = {"embedding", "sublayer", "attention"}


class Line(NamedTuple):
    word: str
    formula: Markup
    anchor: str | None


class Statement(NamedTuple):
    lines: list[Line]
    folded: list[Line]


def statement(lines: Sequence[tuple[str, str]], scope: str, definitions: bool = True) -> Statement:
    """Each defined word leads to the line that defines it, whose anchor begins with `scope`."""
    start = next((k for k, (word, _) in enumerate(lines) if word == "where"), len(lines))
    names = {k: name for k in range(start, len(lines)) if (name := defined_name(lines[k][1]))}
    links = {name: anchor(name, scope) for name in names.values()}
    shown = []
    for k, (word, tex) in enumerate(lines if definitions else lines[:start]):
        others = {name: target for name, target in links.items() if name != names.get(k)}
        shown.append(Line(word, formula(tex, others), links[names[k]] if k in names else None))
    end = len(lines)
    if links.keys() & _OF_LAYERS:  # the claim's own notation comes first, and has no parameters
        end = next((k for k in range(start, end) if r"\quad\text{for }" in lines[k][1]), end)
    end = start if sum(len(tex) for _, tex in lines[start:end]) > _FOLDED else end
    return Statement(shown[:end], shown[end:])


def page(
    contents: Contents,
    pictures: Mapping[str, Sequence[Picture]],
    contexts: Mapping[str, str],
    copies: str,
    versions: Mapping[str, str],
    models: Mapping[str, Sequence[Model]],
) -> str:
    """`pictures` and `contexts` go by the id of their claim. `contexts` and `copies` are names of files."""
    facts = {family.name: anchor(family.name, "fact") for family in contents.families}
    claims = [*contents.by_id, *(claim.id for claim in contents.elsewhere)]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("attnproof.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        contents=contents,
        links=Links(claims, facts, [theorem.id for theorem in contents.theorems]),
        pictures=pictures,
        contexts=contexts,
        anchor=anchor,
        assignment=assignment,
        layout=layout,
        prose=prose,
        statement=statement,
        with_addresses=with_addresses,
    )
    environment.globals.update({f.__name__: f for f in (formula, *architecture.FUNCTIONS)}, models=models)
    environment.filters["anchor"] = anchor
    return environment.get_template("page.html").render(
        versions=versions, copies=copies, bibtex=bibtex(contents.sources)
    )
