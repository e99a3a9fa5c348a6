"""Whether a PyTorch layer is the attention that `Head` models. PyTorch loads only once such a layer is given."""

from __future__ import annotations

import copy
import sys
from typing import TYPE_CHECKING

import numpy as np

from attnproof.impl.models.matrices import Binary64
from attnproof.spec.errors import InputError

if TYPE_CHECKING:
    from torch.nn import MultiheadAttention

_INSTEAD = "pass the weights that it really uses to Head()"


def require_plain(layer: MultiheadAttention) -> None:
    """Refuse whatever could make the layer compute something else, at any input."""
    plain = sys.modules["torch"].nn.MultiheadAttention if "torch" in sys.modules else None
    if plain is None or not isinstance(layer, plain):
        raise InputError(f"expected a torch.nn.MultiheadAttention, not {type(layer).__name__}")
    kind = type(layer)
    if "forward" in vars(layer) or kind.forward is not plain.forward or kind.__call__ is not plain.__call__:
        raise InputError(f"this {kind.__module__}.{kind.__name__} has a forward pass of its own: {_INSTEAD}")
    if layer._forward_hooks or layer._forward_pre_hooks:
        raise InputError(f"the layer has hooks, which may change what it computes: remove them, or {_INSTEAD}")
    if layer.training and layer.dropout > 0:
        raise InputError(f"the layer is in training mode, with dropout {layer.dropout}: call layer.eval() first")
    if layer.in_proj_weight is None:
        raise InputError("the layer's kdim and vdim must equal its embed_dim: a token is both key and value")
    if layer.bias_k is not None or layer.add_zero_attn:
        raise InputError("a layer with add_bias_kv or add_zero_attn attends to more than the prompt")
    if layer.in_proj_weight.is_meta:
        raise InputError("the layer is on the meta device, so it has no weights")


def require_output(layer: MultiheadAttention, tokens: Binary64, expected: Binary64) -> None:
    """Run a float64 copy of the layer on the tokens, and refuse it unless it writes what is expected."""
    import torch

    sequence = torch.from_numpy(tokens)
    try:
        with torch.no_grad():
            output = copy.deepcopy(layer).cpu().double()(sequence, sequence, sequence)[0].numpy()
    except Exception as error:  # whatever a modified layer raises
        raise InputError(f"the layer could not be run to compare it with its weights ({error!s:.160})") from None
    if output.shape != expected.shape or not np.abs(output - expected).max() <= 1e-9 * np.abs(expected).max():
        raise InputError(f"on a test input, the layer does not compute the attention that its weights give: {_INSTEAD}")
