"""`export`."""

from __future__ import annotations

import os
import re
import time
import warnings
from dataclasses import replace
from pathlib import Path

from attnproof.api.bounds import check, load
from attnproof.api.results import Result
from attnproof.exports.extras import require
from attnproof.files import ContextFile, PathLike, require_writable, write
from attnproof.formulas import Formula, Quantity, Ranges, read_timeout
from attnproof.impl.models.exact_context import Context
from attnproof.spec.errors import InputError
from attnproof.spec.numerals import numeral
from attnproof.spec.verdict import Verdict
from attnproof.verify.enclosure.problem import TIMEOUT


def export(
    source: PathLike | Context | Result,
    to: str,
    output: PathLike,
    *,
    target: Formula = None,
    on: Ranges = None,
    assume: Formula = None,
    eps: Quantity = None,
    dtype: object = None,
    timeout: float | None = TIMEOUT,
) -> Result:
    """Write a context as tensors ("safetensors") or as a proof of its bound ("coq"), and check it.

    `source` and the keywords are those of `check`. Tensors are written only if the bound is certified for the
    weights as stored. A script is written whatever the verdict, since it is there to give a second opinion.

    >>> context = ap.Context([[1, 0], [-1, 0]], [1, 1], "relu")
    >>> print(ap.export(context, "coq", "kink.v", target="abs(x)", on="x=-1:1", eps=0.1).verdict)
    certified
    """
    if to not in ("safetensors", "coq"):
        raise InputError(f"a context exports to safetensors or coq, not to {to!r:.40}")
    if to == "coq" and dtype is not None:
        raise InputError("a Coq script is about exact arithmetic, so it takes no dtype")
    deadline = time.monotonic() + read_timeout(timeout)
    require_writable(output)
    stated = load(source, target=target, on=on, assume=assume, eps=eps, dtype=dtype)
    if isinstance(source, str | os.PathLike) and _resolved(source) == _resolved(output):
        raise InputError(f"writing to {output} would replace the context file itself")
    return (_to_coq if to == "coq" else _to_tensors)(stated, output, deadline)


def _resolved(path: PathLike) -> Path:
    return Path(path).expanduser().resolve()


def _checked(stated: ContextFile, deadline: float) -> Result:
    domain = stated.domain
    return check(
        stated.context,
        target=stated.target,
        on=dict(zip(domain.names, domain.ends, strict=True)),
        assume=domain.conditions,
        eps=stated.eps,
        dtype=stated.dtype,
        timeout=max(deadline - time.monotonic(), 1e-6),
    )


def _to_coq(stated: ContextFile, output: PathLike, deadline: float) -> Result:
    from attnproof.exports.coq import script

    if stated.eps is None:
        raise InputError("a Coq script needs a bound to prove: give --eps, or eps= in Python")
    text = script(stated, stated.eps)
    result = _checked(replace(stated, dtype=None), deadline)
    write(output, text)
    if not re.fullmatch(r"[A-Za-z_]\w*\.v", Path(output).name):
        warnings.warn("coqc takes only names such as my_bound1.v, so rename the script to run it", stacklevel=3)
    if stated.context.inputs > 1:
        warnings.warn("in several variables coqc may need hours: its Taylor models have only one", stacklevel=3)
    if result.verdict == Verdict.REFUTED:
        warnings.warn("the bound is refuted, so coqc should reject this script", stacklevel=3)
    return result


def _to_tensors(stated: ContextFile, output: PathLike, deadline: float) -> Result:
    require("safetensors")
    from attnproof.exports.tensors import content, stored

    held = stored(stated)
    result = _checked(held, deadline)
    changed = held.context != stated.context
    if result.verdict != Verdict.CERTIFIED:
        shown = result.to_json()
        weights = f"the weights as rounded to {stated.dtype or 'float64'}" if changed else "these weights"
        claim = "a bound" if stated.eps is None else f"ε = {numeral(stated.eps)}"
        raise InputError(
            f"nothing was written: {claim} is {result.verdict} for {weights}, whose error lies in "
            f"[{shown['lower']}, {shown['upper']}]; {result.reason or 'a larger ε would accept that'}"
        )
    write(output, content(result))
    return replace(result, info={"weights": "rounded, and certified as stored" if changed else "stored exactly"})
