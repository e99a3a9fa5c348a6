"""An executable proof companion for transformer theory.

Each name loads on first use, so that a command imports only the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from attnproof.spec.errors import InputError
    from attnproof.spec.verdict import Verdict

__version__ = "0.1.0"

__all__ = [
    "InputError",
    "Verdict",
]

_HOMES = {
    "InputError": "spec.errors",
    "Verdict": "spec.verdict",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'attnproof' has no attribute {name!r}")
        return getattr(import_module(f"attnproof.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
