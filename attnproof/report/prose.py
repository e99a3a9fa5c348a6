"""Sub- and superscripts that plain text has no characters for, as in x_ℓ, ℝ^ℓ and T_σ."""

import re
from collections.abc import Callable

_SCRIPT = re.compile(r"(?<=\b\w)([_^])(ℓ|σ|softmax)\b")


def typeset(text: str, escape: Callable[[str], str], below: str, above: str) -> str:
    """The escaped text, with each script put into the format `below` or `above`."""
    first, *rest = _SCRIPT.split(text)
    scripts = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return escape(first) + "".join(
        (below if mark == "_" else above).format(escape(script)) + escape(after) for mark, script, after in scripts
    )
