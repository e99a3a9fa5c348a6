"""Variables' names in text and in LaTeX. Two names never look alike, and none looks like a formula."""

import re
from collections.abc import Collection

from attnproof.spec.language.operators import FUNCTIONS

_RESERVED = frozenset({"pi", "undefined", "True", "False", "if", "else", "and", "or", "not", "min", "max", "mod"})
_GREEK = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "varepsilon",
    "ζ": "zeta",
    "η": "eta",
    "θ": "theta",
    "κ": "kappa",
    "λ": "lambda",
    "μ": "mu",
    "ν": "nu",
    "ξ": "xi",
    "ρ": "rho",
    "σ": "sigma",
    "τ": "tau",
    "φ": "phi",
    "χ": "chi",
    "ψ": "psi",
    "ω": "omega",
    "ℓ": "ell",
    "Δ": "Delta",
    "Φ": "Phi",
}
TEX_SPECIALS = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}


def in_text(name: str) -> str:
    """The name itself, or in backquotes if it could be read as something else."""
    plain = name.rstrip("'").translate(dict.fromkeys(range(ord("₀"), ord("₉") + 1), "0")).isidentifier()
    return name if plain and name not in _RESERVED and name not in FUNCTIONS else f"`{name}`"


def in_latex(name: str, others: Collection[str]) -> str:
    """A letter with a subscript, unless one of the other names, or an entry of theirs, would look the same."""
    parts = _letter_and_subscript(name)
    if parts is not None:
        letter, subscript, primes = parts
        rivals = [_letter_and_subscript(other) for other in others if other != name]
        if not subscript and len(name) == 1 + len(primes):  # a single letter keeps its look
            rivals = []
        may_be_index = subscript.isdecimal() or len(subscript) == 1 or subscript in others
        if parts not in rivals and not (may_be_index and (letter, "", "") in rivals):
            written = subscript if subscript.isdecimal() or len(subscript) == 1 else rf"\mathrm{{{subscript}}}"
            return letter + (f"_{{{written}}}" if subscript else "") + primes
    return r"\text{" + "".join(TEX_SPECIALS.get(c, c) for c in in_text(name)) + "}"


def _letter_and_subscript(name: str) -> tuple[str, str, str] | None:
    words = "|".join(_GREEK.values())
    found = re.fullmatch(rf"({words}|[A-Za-z{''.join(_GREEK)}])(?:_([A-Za-z0-9]+)|([0-9]*))('*)", name)
    if found is None:
        return None
    letter = _GREEK.get(found[1], found[1])
    return (rf"\{letter} " if len(letter) > 1 else letter), found[2] or found[3] or "", found[4]
