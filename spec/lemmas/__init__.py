"""The statements, in a file for each source or topic. Files are found by discovery, and loaded on demand."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.resources import files

from attnproof.spec.claim import Claim


def topics(stating: str | None = None) -> list[str]:
    """The names of the files here; with an id, of those in which it stands in quotes."""
    return [name for name, source in _sources().items() if stating is None or f'"{stating}"' in source]


@cache
def _sources() -> dict[str, str]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return {name: (files(__name__) / f"{name}.py").read_text("utf-8") for name in names}


def cited(name: str) -> Claim | None:
    """The theorem of this id that a file here takes from the literature, as a constant with expected="cited"."""
    for topic in topics(name):
        for value in vars(import_module(f"{__name__}.{topic}")).values():
            if isinstance(value, Claim) and value.id == name and value.expected == "cited":
                return value
    return None
