"""What the manual writes as code. A name is public if it is written there."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CODE = re.compile(r"^```.*?^```|`[^`\n]+`", re.S | re.M)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def whole():
    return "\n".join(path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])


def passage(name, opening):
    """The section, row of a table or paragraph of a page whose first line opens with this text."""
    text = page(name)
    start = text.find("\n" + opening)
    assert start >= 0, f"no line of docs/{name}.md opens with {opening!r}"
    if opening.startswith("#"):
        ending = "\n## "
    elif opening.startswith("|"):
        ending = "\n"
    else:
        ending = "\n\n"
    return text[start + 1 :].partition(ending)[0]


def _in_code(pattern, text):
    return {found for code in CODE.findall(text) for found in re.findall(pattern, code)}


def words(text):
    return _in_code(r"\w+", text)


def words_outside_calls(text):
    """Without the names of the arguments."""
    return words(re.sub(r"\([^()`]*\)", "()", text))


def passages(places):
    return "\n".join(passage(*place) for place in places)


def flags(text):
    return _in_code(r"(?<![\w-])--?[a-z][a-z-]*", text)


def dotted_words(text):
    return _in_code(r"\w+(?:\.\w+)*", text)
