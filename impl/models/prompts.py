"""Tokens that make a head act as a given context, found in floating point and trusted by nothing.

A token solves d + 1 linear equations for its key and d' for its value. The embedding and the read-out are
drawn among the head's strongest directions, from a fixed seed; the draw with the best conditioned equations
wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attnproof.impl.models.frozen_heads import Head, PromptedHead
from attnproof.impl.models.matrices import Binary64, rounded
from attnproof.spec.errors import InputError

_PREFERENCES = (64, 16, 4, 1, 0) * 4  # a direction is drawn in proportion to this power of its strength
_SINGULAR = 1e-13


@dataclass(frozen=True, eq=False)
class Equations:
    """(key, value) = matrix·z + offset, for an embedding and a read-out that the dtype holds exactly."""

    head: Head
    embedding: Binary64
    readout: Binary64
    dtype: str

    def affine(self) -> tuple[Binary64, Binary64]:
        own = self.head.alone()
        g = own.w_q @ self.embedding
        g[:, -1] += own.b_q
        gains = self.readout @ own.w_o
        matrix = np.vstack([own.scale * g.T @ own.w_k, gains @ own.w_v])
        return matrix, np.concatenate([own.scale * g.T @ own.b_k, gains @ own.b_v + self.readout @ own.b_o])

    def solve(self, keys: Binary64, values: Binary64, shift: float = 0) -> PromptedHead:
        """The shortest tokens, rounded to the dtype. `shift` is added to every score."""
        matrix, offset = self.affine()
        wanted = np.hstack([keys, values]) - offset
        wanted[:, keys.shape[1] - 1] += shift
        lengths = np.linalg.norm(matrix, axis=1)
        inverse = np.linalg.pinv(matrix / lengths[:, None]).T / lengths[:, None]
        tokens = wanted @ inverse
        tokens += (wanted - tokens @ matrix.T) @ inverse
        return PromptedHead(self.head, rounded(tokens, self.dtype), self.embedding, self.readout)


def equations(
    head: Head, keys: Binary64, values: Binary64, box: Sequence[tuple[float, float]], dtype: str
) -> Equations:
    """An embedding and a read-out under which every context of this shape has tokens."""
    own, d, outputs = head.alone(), keys.shape[1] - 1, values.shape[1]
    private = _private_outputs(head)
    query = own.scale * np.column_stack([own.w_q, own.b_q]).T
    key_rows, value_rows = _row_space(query, own.w_k), _row_space(private.T @ own.w_o, own.w_v)
    needs = [
        (len(key_rows[1]), d + 1, "query and key matrices", f"a key needs d + 1 = {d + 1}"),
        (len(_row_space(own.w_o, own.w_v)[1]), outputs, "value and output matrices", f"a value needs {outputs}"),
    ]
    for rank, needed, what, need in needs:
        if rank < needed:
            raise InputError(f"the head is rank-deficient: its {what} together have rank {rank}, and {need}")
    if len(value_rows[1]) < outputs:
        raise InputError(
            f"only {len(value_rows[1])} directions of this head's output are free of the other heads, "
            f"and a value needs {outputs}: prompt head.alone(), and silence the other heads"
        )
    token_rows = _row_space(query[:-1], own.w_k)
    rng = np.random.default_rng(0)
    best, embedding, readout = 0.0, np.empty(0), np.empty(0)
    for power in _PREFERENCES if len(token_rows[1]) >= d else ():
        drawn = _draw(rng, *token_rows, d + 1, power) / np.sqrt(token_rows[1][0])
        read = _draw(rng, *value_rows, outputs, power).T
        rows = np.vstack([drawn.T @ query[:-1] @ own.w_k, read @ private.T @ own.w_o @ own.w_v])
        rows[d] += query[-1] @ own.w_k
        rows /= np.array([np.sqrt(token_rows[1][0])] * (d + 1) + [value_rows[1][0]] * outputs)[:, None]
        if len(rows) <= head.width and (least := np.linalg.svd(rows, compute_uv=False)[-1]) > best:
            best, embedding, readout = least, drawn, read @ private.T
    if best < _SINGULAR:
        raise InputError(
            f"the head is rank-deficient: a token must set {d + 1} entries of its key and {outputs} of "
            "its value independently, but the key and value matrices read too few directions of it"
        )
    # The box is mapped to [−1, 1]^d, and the read-out makes a token's value part as long as its key part.
    low, high = np.array(box).T
    embedding[:, :d] /= np.where(high > low, (high - low) / 2, 1)
    embedding[:, d] -= embedding[:, :d] @ ((low + high) / 2)
    embedding = rounded(embedding, dtype)
    matrix = Equations(head, embedding, readout, dtype).affine()[0]
    key_part = np.linalg.norm(np.linalg.lstsq(matrix[: d + 1], keys.T)[0], axis=0).max()
    value_parts = np.abs(values).max(axis=0) / np.linalg.norm(matrix[d + 1 :], axis=1)
    gains = np.maximum(value_parts / max(key_part, 1 / np.sqrt(token_rows[1][0])), 2.0**-60)
    return Equations(head, embedding, rounded(gains[:, None] * readout, dtype), dtype)


def _private_outputs(head: Head) -> Binary64:
    """An orthonormal basis, in columns, of the outputs to which no other head writes."""
    others = np.delete(head.w_o, head.share(head.w_o.shape[1]), axis=1)
    if not others.size:
        return np.eye(len(head.w_o))
    left, strengths, _ = np.linalg.svd(others)
    return left[:, np.count_nonzero(strengths > _SINGULAR * strengths[0]) :]


def _row_space(first: Binary64, second: Binary64) -> tuple[Binary64, Binary64]:
    """The left singular vectors of a product that are not lost in round-off, and their singular values."""
    left, strengths, _ = np.linalg.svd(first @ np.linalg.qr(second.T)[1].T, full_matrices=False)
    kept = strengths > _SINGULAR * np.linalg.norm(first) * np.linalg.norm(second)
    return left[:, kept], strengths[kept]


def _draw(rng: np.random.Generator, directions: Binary64, strengths: Binary64, count: int, power: int) -> Binary64:
    """`count` columns among the directions: orthonormal as far as there are directions, and then 0."""
    weights = np.maximum((strengths / strengths[0]) ** power, 1e-8)
    basis = np.linalg.qr(weights[:, None] * rng.standard_normal((len(strengths), count)))[0]
    return np.pad(directions @ basis, ((0, 0), (0, count - basis.shape[1])))
