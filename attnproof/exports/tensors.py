"""A context as a safetensors file. The bound in its metadata is certified for the numbers that it holds."""

import json
from dataclasses import replace

import numpy as np

from attnproof import __version__
from attnproof.api.results import Result
from attnproof.files import FORMAT, ContextFile
from attnproof.impl.models.exact_context import Context
from attnproof.impl.models.matrices import rounded

_USAGE = {
    True: "softmax(cat(x, 1) @ keys.T) @ values",
    False: "attention(cat(x, 1) @ keys.T) @ values, with attention applied to each score t",
}


def stored(stated: ContextFile) -> ContextFile:
    """The same claim about the weights as its dtype, or float64, holds them."""
    context, dtype = stated.context, stated.dtype or "float64"
    keys, values = (rounded(np.array(rows), dtype) for rows in (context.keys, context.values))
    return replace(stated, context=Context(keys, values, context.attention))


def content(certified: Result) -> bytes:
    """The file for a result whose weights its dtype holds exactly."""
    from safetensors.numpy import save

    stated = certified.file()
    described, context = stated.to_json(), stated.context
    metadata = {name: json.dumps(described.get(name, [])) for name in ("target", "domain", "assume")}
    metadata |= {name: str(described[name]) for name in ("attention", "epsilon") if name in described}
    metadata |= {
        "format": "pt",
        "schema": FORMAT,
        "written_by": f"attnproof {__version__}",
        "output": _USAGE[context.activation is None],
        "bound": str(certified.to_json()["upper"]),
        "arithmetic": certified.dtype or "exact",
        "assumes": json.dumps(certified.assumes),
    }
    tensors = {"keys": context.keys, "values": context.values}
    return save({name: np.array(rows, certified.dtype or "float64") for name, rows in tensors.items()}, metadata)
