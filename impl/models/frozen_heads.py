"""A frozen attention head, and the context that a prompt amounts to.

With the query token u = E·(x, 1), the head's query is G·(x, 1), where G = W_Q·E + (0, b_Q).
A token z then acts as

    key = scale · Gᵀ(W_K z + b_K),    value = R·(W_O(W_V z + b_V) + b_O),

where R reads the result out. Softmax weights sum to 1, so the biases of the value and the output move inside.
"""

from __future__ import annotations

import math
import numbers
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from attnproof.impl.models import torch_layers
from attnproof.impl.models.exact_context import Context
from attnproof.impl.models.matrices import Binary64, Exact, exact, floats, product
from attnproof.spec.errors import InputError

if TYPE_CHECKING:
    from torch.nn import MultiheadAttention

_SHORT_FLOAT = re.compile(r"b?float(16|8\w*)")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Head:
    """Head number `index` of an attention layer with `heads` heads. The weights are copied and never rounded.

    Each matrix is outputs × inputs, as in `torch.nn.Linear`, with the heads one after another. A bias that is
    left out is 0. `scale` is the float64 value of 1/√h unless it is given, where h is the width of one key.

    >>> import numpy as np
    >>> head = Head(np.eye(2), np.eye(2), np.eye(2), np.eye(2), scale=1)
    >>> head.context(tokens=[[1, 0], [-1, 0]])([0.0, 0.0])  # equal weights on the two tokens
    array([0., 0.])
    """

    w_q: Binary64
    w_k: Binary64
    w_v: Binary64
    w_o: Binary64
    b_q: Binary64
    b_k: Binary64
    b_v: Binary64
    b_o: Binary64
    scale: float
    heads: int
    index: int
    dtype: str  # that of the weights if it has under 32 bits; else float32 if w_q came so and it rounds no weight

    def __init__(
        self,
        w_q: object,
        w_k: object,
        w_v: object,
        w_o: object,
        *,
        b_q: object = None,
        b_k: object = None,
        b_v: object = None,
        b_o: object = None,
        scale: float | None = None,
        heads: int = 1,
        index: int = 0,
    ) -> None:
        q = floats(w_q, "w_q", (None, None))
        v = floats(w_v, "w_v", (None, q.shape[1]))
        parts = {"w_q": q, "w_k": floats(w_k, "w_k", q.shape), "w_v": v, "w_o": floats(w_o, "w_o", (None, len(v)))}
        for letter, bias in zip("qkvo", (b_q, b_k, b_v, b_o), strict=True):
            rows = len(parts[f"w_{letter}"])
            parts[f"b_{letter}"] = floats(np.zeros(rows) if bias is None else bias, f"b_{letter}", (rows,))
        if not isinstance(heads, numbers.Integral) or heads < 1 or len(q) % heads or len(v) % heads:
            raise InputError(f"{heads} heads cannot share the {len(q)} rows of w_q and the {len(v)} of w_v")
        if not isinstance(index, numbers.Integral) or index not in range(heads):
            raise InputError(f"there is no head {index}: the heads are numbered from 0 to {heads - 1}")
        factor = float(floats(1 / math.sqrt(len(q) // heads) if scale is None else scale, "scale", ()))
        vars(self).update(parts, scale=factor, heads=int(heads), index=int(index))
        narrow = "64" not in str(getattr(w_q, "dtype", "float64")) and self.fits("float32")
        short = (_SHORT_FLOAT.search(str(getattr(w, "dtype", ""))) for w in (w_q, w_k, w_v, w_o))
        vars(self).update(dtype=next((name[0] for name in short if name), "float32" if narrow else "float64"))

    @staticmethod
    def from_attention(layer: MultiheadAttention, index: int = 0) -> Head:
        """One head of a plain `torch.nn.MultiheadAttention`. The layer is run once, and must agree with the model."""
        torch_layers.require_plain(layer)
        w_q, w_k, w_v = layer.in_proj_weight.chunk(3)
        b_q, b_k, b_v = [None] * 3 if layer.in_proj_bias is None else layer.in_proj_bias.chunk(3)
        w_o, b_o = layer.out_proj.weight, layer.out_proj.bias
        head = Head(w_q, w_k, w_v, w_o, b_q=b_q, b_k=b_k, b_v=b_v, b_o=b_o, heads=layer.num_heads, index=index)
        tokens = np.random.default_rng(0).standard_normal((4, head.width))
        tokens /= max(1.0, float(np.abs(tokens @ np.vstack([head.w_q, head.w_k]).T).max()))  # no softmax saturates
        torch_layers.require_output(layer, tokens, head._self_attention(tokens))
        return head

    def _self_attention(self, tokens: Binary64) -> Binary64:
        """The output of all heads at each token, in float64: a faster form of `spec.transformer.attention.head`."""
        pairs = ((self.w_q, self.b_q), (self.w_k, self.b_k), (self.w_v, self.b_v))
        q, k, v = (np.stack(np.hsplit(tokens @ weight.T + bias, self.heads)) for weight, bias in pairs)
        scores = self.scale * q @ k.mT
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = weights / weights.sum(axis=-1, keepdims=True) @ v
        return np.asarray(np.hstack(list(mixed)) @ self.w_o.T + self.b_o)

    @property
    def width(self) -> int:
        """The length of a token."""
        return int(self.w_q.shape[1])

    def fits(self, dtype: str) -> bool:
        """Whether the dtype holds every weight exactly."""
        weights = (self.w_q, self.w_k, self.w_v, self.w_o, self.b_q, self.b_k, self.b_v, self.b_o)
        with np.errstate(over="ignore"):
            return all(np.array_equal(weight.astype(dtype), weight) for weight in weights)

    def share(self, rows: int, index: int | None = None) -> slice:
        """The part of so many rows that belongs to this head, or to another one."""
        start = rows // self.heads * (self.index if index is None else index)
        return slice(start, start + rows // self.heads)

    def alone(self) -> Head:
        """This head as a layer of its own, with the whole output bias."""
        qk, v = self.share(len(self.w_q)), self.share(len(self.w_v))
        weights = (self.w_q[qk], self.w_k[qk], self.w_v[v], self.w_o[:, v])
        head = Head(*weights, b_q=self.b_q[qk], b_k=self.b_k[qk], b_v=self.b_v[v], b_o=self.b_o, scale=self.scale)
        vars(head).update(dtype=self.dtype)
        return head

    def context(self, tokens: object, embedding: object = None, readout: object = None) -> Context:
        """The exact context that does what this head alone does when a query attends to these tokens only.

        The query token is embedding·(x, 1), or x itself. The result is readout·output, or the output itself.
        """
        embedding = np.eye(self.width, self.width + 1) if embedding is None else embedding
        return PromptedHead(
            self.alone(),
            floats(tokens, "tokens", (None, self.width)),
            floats(embedding, "embedding", (self.width, None)),
            floats(np.eye(len(self.w_o)) if readout is None else readout, "readout", (None, len(self.w_o))),
        ).context

    def __repr__(self) -> str:
        return f"<Head {self.index} of {self.heads}: tokens of width {self.width}, {self.dtype}>"


@dataclass(frozen=True, eq=False)
class PromptedHead:
    """A head with its tokens, embedding and read-out, in exact arithmetic.

    Each matrix below has a column for each of the n tokens, then d + 1 columns that give the query's own
    token as a linear function of (x, 1).
    """

    head: Head
    tokens: Binary64
    embedding: Binary64
    readout: Binary64

    @cached_property
    def columns(self) -> Binary64:
        return np.hstack([self.tokens.T, self.embedding])

    def _projected(self, weight: Binary64, bias: Binary64) -> Exact:
        return self._biased(product(weight, self.columns), exact(bias))

    def _biased(self, image: Exact, bias: Exact) -> Exact:
        image = image.copy()
        image[:, [*range(len(self.tokens)), -1]] += bias[:, None]
        return image

    @cached_property
    def q(self) -> Exact:
        rows = self.head.share(len(self.head.w_q))
        return self._projected(self.head.w_q[rows], self.head.b_q[rows])

    @cached_property
    def k(self) -> Exact:
        rows = self.head.share(len(self.head.w_k))
        return self._projected(self.head.w_k[rows], self.head.b_k[rows])

    @cached_property
    def v(self) -> Exact:
        """Of all heads."""
        return self._projected(self.head.w_v, self.head.b_v)

    @cached_property
    def keys(self) -> Exact:
        return np.asarray(product(self.q[:, len(self.tokens) :].T, self.k) * Fraction(self.head.scale))

    @cached_property
    def written(self) -> list[Exact]:
        """For each head, what it adds to the result if it attends to that column alone."""
        gains = product(self.readout, self.head.w_o)
        shares = (self.head.share(len(self.v), j) for j in range(self.head.heads))
        return [product(gains[:, rows], self.v[rows]) for rows in shares]

    @cached_property
    def values(self) -> Exact:
        return self._biased(self.written[self.head.index], product(self.readout, self.head.b_o))

    @cached_property
    def context(self) -> Context:
        return Context(self.keys.T[: len(self.tokens)], self.values.T[: len(self.tokens)])
