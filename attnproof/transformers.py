"""Whole transformers at work: on NumPy, as PyTorch modules, and in pictures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from attnproof import plots
from attnproof.exports.extras import require
from attnproof.files import PathLike
from attnproof.impl.numbers.floats import Batch, Floats
from attnproof.spec.errors import InputError
from attnproof.spec.language.systems import constant_matrix
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.constants import as_matrix, as_vec
from attnproof.spec.transformer.layers import Layer, Stack, Sublayer
from attnproof.spec.transformer.model import Transformer
from attnproof.spec.transformer.parts import Part
from attnproof.spec.transformer.self_attention import Attention

if TYPE_CHECKING:
    from torch import nn

__all__ = ["attention", "module", "plot", "run"]


def run(model: Transformer[object] | Part, tokens: object) -> Batch:
    """The answer in float64: a number or an array. A string of digits stands for those tokens.

    >>> run(Attention(scale=0, mask="causal"), [[1], [0], [2]]).ravel()
    array([1. , 0.5, 1. ])
    """
    _require_model(model)
    with np.errstate(all="ignore"):
        return _finite(model(_tokens(tokens), Floats()))


def attention(model: Transformer[object] | Part, tokens: object) -> dict[tuple[int, int], Batch]:
    """The attention matrix of each head, by layer and head. Both count from 0.

    >>> attention(Attention(scale=0, mask="causal"), [[1], [0]])
    {(0, 0): array([[1. , 0. ], [0.5, 0.5]])}
    """
    _require_model(model)
    xp, given, found = Floats(), _tokens(tokens), {}
    with np.errstate(all="ignore"):
        if isinstance(model, Transformer):
            model.require_length(given.length)
            rows, layers = model.embedded(xp, given), _unstacked(model.layers)
        else:
            rows, layers = constant_matrix(xp, as_matrix(given, "a sequence")), _unstacked([model])
        for depth, layer in enumerate(layers):
            first = layer.sublayers[0] if isinstance(layer, Layer) and layer.heads else layer
            heads, seen = (first.parts, first.seen(xp, rows)) if isinstance(first, Sublayer) else ((first,), rows)
            for k, head in enumerate(heads):
                if isinstance(head, Attention):
                    found[depth, k] = _finite(head.weights(seen, xp))
            rows = layer.apply(xp, rows) if depth + 1 < len(layers) else rows
    return found


def plot(model: Transformer[object] | Part, tokens: object, path: PathLike) -> None:
    """Draw the attention matrix of each head, as PNG, SVG or PDF.

    >>> import matplotlib, os
    >>> plot(Attention(mask="causal"), [[1], [0], [2]], "head.svg")
    >>> os.path.exists("head.svg")
    True
    """
    plots.require(path)
    from attnproof.plots.heatmaps import figure

    if not (heads := attention(model, tokens)):
        raise InputError(f"{model.name} has no head to draw")
    plots.save(figure(model.name, heads), path)


def module(model: Transformer[object] | Part) -> nn.Module:
    """The same map as a PyTorch module in float64, with dense weights. It takes batches.

    >>> import torch
    >>> module(Attention(scale=0, mask="causal"))(torch.tensor([[1.0], [0.0], [2.0]])).ravel()
    tensor([1.0000, 0.5000, 1.0000])
    """
    require("torch")
    from attnproof.exports import transformer_modules

    return transformer_modules.module(model)


def _require_model(model: object) -> None:
    if not isinstance(model, Transformer | Part):
        raise InputError(f"expected a Transformer or one of its parts, not {model!r:.40}")


def _unstacked(parts: Sequence[Part]) -> list[Part]:
    layers: list[Part] = []
    for part in parts:
        layers += _unstacked(part.layers) if isinstance(part, Stack) else [part]
    return layers


def _tokens(tokens: object) -> Vec[object]:
    if not isinstance(tokens, str):
        return as_vec(tokens)
    if not (tokens.isascii() and tokens.isdigit()):
        raise InputError(f"a string of tokens has a digit for each, unlike {tokens!r:.40}")
    return Vec.of(map(int, tokens))


def _finite(value: object) -> Batch:
    def listed(part: object) -> object:
        return [listed(entry) for entry in part] if isinstance(part, Vec) else part

    array = np.array(listed(value), dtype=np.float64)
    if not np.isfinite(array).all():
        raise InputError("there is no finite value: a position sees nothing, a divisor is 0, or float64 overflows")
    return array[()]
