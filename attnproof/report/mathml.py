"""LaTeX as MathML, which browsers typeset without scripts, fonts or a network."""

import html
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup


def mathml(latex: str) -> Markup:
    root = convert_to_element(latex)
    root.set("displaystyle", "true")
    for element in root.iter():
        # The converter writes characters as entities, and its own serialiser would let a user's "<" through.
        element.text = element.text and html.unescape(element.text)
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))
