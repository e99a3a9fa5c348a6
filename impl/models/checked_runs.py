"""A transformer on whole arrays of enclosures, of the shape (inputs, positions, coordinates)."""

from collections.abc import Sequence
from functools import reduce
from typing import cast

import numpy as np
from numpy.typing import NDArray

from attnproof.impl.numbers.blocks import Block, Blocks, Data, Doubles
from attnproof.impl.numbers.settling import settled
from attnproof.spec.errors import InputError
from attnproof.spec.language.arrays.listed import Listed
from attnproof.spec.language.arrays.symbolic import Table, built
from attnproof.spec.language.binders import fresh
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.indices import LengthMismatch, as_index, as_int
from attnproof.spec.language.systems import constant_vector
from attnproof.spec.language.terms import Int, Real, expect, number
from attnproof.spec.language.vectors import Vec, listing, shape_of, tabulated, vec
from attnproof.spec.transformer.attention import Affine
from attnproof.spec.transformer.constants import as_matrix, of_length
from attnproof.spec.transformer.layers import FeedForward, Layer, LayerNorm, Sublayer, unstacked
from attnproof.spec.transformer.model import InputMap, Transformer
from attnproof.spec.transformer.parts import Map, Part
from attnproof.spec.transformer.positions import Positions, rotate
from attnproof.spec.transformer.self_attention import Attention, Mask
from attnproof.spec.transformer.slots import Sparse

Model = Transformer[object] | Part
_SCORES = 1 << 16  # about so many are held at once


def answers(model: Model, inputs: Sequence[Vec[object]]) -> Doubles:
    """For inputs of one shape, along the first axis."""

    def compute(xp: Blocks, which: Sequence[int]) -> Data:
        run = _Run(xp)
        rows = run.rows(model, [inputs[k] for k in which])
        if not isinstance(model, Transformer) or model.readout is None:
            return rows
        entries = [Block(xp, column) for column in rows.reshape(len(rows), -1).T]
        answer = model.readout(xp, vec(Listed(rows.shape[1:], entries)))
        if not isinstance(answer, Vec | list | tuple):
            return np.broadcast_to(xp.own(answer).data, len(rows))
        listed = cast("Listed", constant_vector(xp, answer).content)
        return _joined(cast("Sequence[Block]", listed.entries), (len(rows),)).reshape(len(rows), *listed.sizes)

    return settled(compute, len(inputs))


def patterns(model: Model, tokens: Vec[object]) -> dict[tuple[int, int], Doubles]:
    """The attention matrix of each head, by layer and head."""
    heads: dict[tuple[int, int], Data] = {}

    def compute(xp: Blocks, _: Sequence[int]) -> Data:
        _Run(xp, heads).rows(model, [tokens])
        return np.stack(list(heads.values()), axis=1) if heads else xp.numbers([0])[None]

    found = settled(compute)[0]
    return {place: found[k] for k, place in enumerate(heads)}


def visible(mask: Mask | None, n: int) -> NDArray[np.bool_]:
    """Whether i sees j, for so many positions."""
    if mask is None:
        return np.ones((n, n), dtype=np.bool_)
    try:
        return doubles(vec(built([n, n], mask))) > 1 / 2
    except InputError as error:
        raise InputError(f"in the mask of {n} positions, {error}") from None


def encodings(positions: Positions, n: int) -> Vec[object]:
    """What is added at each of so many positions."""
    return tabulated(n, lambda i: positions(as_int(i), as_int(n)))


def doubles(array: Vec[object]) -> Doubles:
    """An array of constants, to the tolerance."""
    return np.asarray(settled(lambda xp, _: xp.array(array)[None])[0])


def _joined(columns: Sequence[Block] | Vec[Block], shape: tuple[int, ...]) -> Data:
    entries = [column.data for column in columns]
    joined = np.empty((*shape, len(entries)), dtype=entries[0].dtype)
    for k, entry in enumerate(entries):
        joined[..., k] = entry
    return joined


def _require_width(found: int, wanted: int, what: str) -> None:
    """Unlike NumPy, a transformer does not stretch a vector of length 1."""
    if found != wanted:
        raise LengthMismatch(f"{what} must have the length {wanted}, not {found}")


class _Run:
    """One pass in one system. If it is given `heads`, it puts the attention matrices there."""

    def __init__(self, xp: Blocks, heads: dict[tuple[int, int], Data] | None = None) -> None:
        self.xp, self.heads = xp, heads
        self.place = (0, 0)  # of the next head

    def rows(self, model: Model, inputs: Sequence[Vec[object]]) -> Data:
        """After the last layer."""
        if isinstance(model, Transformer):
            x, layers = self._embedded(model, inputs), model.layers
        else:
            x, layers = np.stack([self.xp.array(as_matrix(given, "a sequence")) for given in inputs]), [model]
        for depth, layer in enumerate(unstacked(layers)):
            self.place = (depth, 0)
            x = self._applied(layer, x)
        return x

    def _columns(self, x: Data) -> Vec[Block]:
        """One row, in which a number is a coordinate of all the rows."""
        return listing(Block(self.xp, x[..., k]) for k in range(x.shape[-1]))

    def _embedded(self, model: Transformer[object], inputs: Sequence[Vec[object]]) -> Data:
        xp, shape, table = self.xp, shape_of(inputs[0]), model.embedding
        model.require_length(shape[0])
        if len(shape) != (1 if isinstance(table, Vec) else 2):
            kind = "an integer" if isinstance(table, Vec) else "a vector"
            raise InputError(f"each token of {model.name} is {kind}, and this input has the shape {shape}")
        for extra in (model.start, model.end):
            if isinstance(extra, Vec) and shape_of(extra) != shape[1:]:
                raise LengthMismatch(f"each token of {model.name} has length {extra.length}, not {shape[-1]}")
        start, end = ([] if extra is None else [extra] for extra in (model.start, model.end))
        if isinstance(table, Vec):
            tokens = [[_token(model, token, len(table)) for token in (*start, *given, *end)] for given in inputs]
            needed, places = np.unique(tokens, return_inverse=True)
            is_listed = isinstance(table.content, Table)  # then a large vocabulary is read only where it is needed
            rows = np.stack([xp.array(table[int(k)]) for k in needed]) if is_listed else xp.array(table)[needed]
            x = rows[places.reshape(len(inputs), -1)]
        else:
            before, after = ([self.xp.array(cast("Vec[object]", v))[None] for v in extra] for extra in (start, end))
            x = np.stack([np.concatenate([*before, self.xp.array(given), *after]) for given in inputs])
            if table is not None:
                row = constant_vector(xp, cast("InputMap", table)(xp, self._columns(x)))
                if row.ndim != 1:
                    raise InputError(f"the embedding of a token must be a vector, not of the shape {shape_of(row)}")
                x = _joined(row, x.shape[:-1])
        if model.positions is None:
            return x
        encoding = encodings(model.positions, x.shape[1])
        added = xp.array(encoding)
        if added.shape != x.shape[1:]:
            raise LengthMismatch(f"a positional encoding must have the length {x.shape[-1]}, not {added.shape[1:]}")
        if np.isnan(xp.rounded(added)[0]).any():  # it must be defined even where the readout does not look
            try:
                settled(lambda system, _: system.entrywise("mul", system.array(encoding), system.numbers([0]))[None])
            except InputError as error:
                raise InputError(f"in the encoding of {x.shape[1]} positions, {error}") from None
        return xp.entrywise("add", x, added)

    def _linear(self, weights: Map, x: Data) -> Data:
        if weights is None:
            return x
        if isinstance(weights, Sparse):
            return _joined(weights(self.xp, self._columns(x)), x.shape[:-1])
        matrix = self.xp.array(weights.weight if isinstance(weights, Affine) else weights)
        _require_width(x.shape[-1], matrix.shape[1], "what these weights read")
        y = self.xp.product(x, matrix.T)
        if not isinstance(weights, Affine):
            return y
        return self.xp.entrywise("add", y, self.xp.array(of_length(weights.bias, len(matrix), "the bias")))

    def _applied(self, part: Part, x: Data) -> Data:
        xp = self.xp
        match part:
            case Attention():
                return self._attended(part, x)
            case FeedForward():
                t, hidden = expect(Real, fresh("t", "real")), self._linear(part.hidden, x)
                units = evaluate(number(part.activation(t)), xp, {t: Block(xp, hidden)})
                return self._linear(part.output, np.broadcast_to(units.data, hidden.shape))
            case LayerNorm():
                return _joined(part.formula(xp, xp.of([self._columns(x)]))[0], x.shape[:-1])
            case Sublayer():
                seen = self._applied(part.norm, x) if part.norm is not None and part.norm_first else x
                for written in [self._applied(each, seen) for each in part.parts]:
                    _require_width(written.shape[-1], x.shape[-1], "what is added to the residual stream")
                    x = xp.entrywise("add", x, written)
                return self._applied(part.norm, x) if part.norm is not None and not part.norm_first else x
            case Layer():
                return reduce(lambda rows, sublayer: self._applied(sublayer, rows), part.sublayers, x)
        raise InputError(f"expected a Transformer or one of its parts, not {part!r:.40}")

    def _attended(self, head: Attention, x: Data) -> Data:
        xp, n = self.xp, x.shape[1]
        queries, keys, values = (self._linear(weights, x) for weights in (head.query, head.key, head.value))
        _require_width(keys.shape[-1], queries.shape[-1], "a key, like its query,")
        if head.rotary is not None:
            at = Block(xp, xp.numbers(range(n)))
            queries, keys = (
                _joined(rotate(self._columns(v), at, head.rotary, xp), x.shape[:-1]) for v in (queries, keys)
            )
        seen, shape = visible(head.sees, n), (len(x), n)
        if head.sees is None and (queries == queries[:, :1]).all():
            queries, seen = queries[:, :1], seen[:1]  # all positions attend alike
        step, weights, means = max(_SCORES // (len(x) * n), 1), [], []
        for first in range(0, len(seen), step):
            rows = slice(first, first + step)
            masses, total = self._weighed(head, xp.product(queries[:, rows], keys.swapaxes(1, 2)), seen[rows])
            means.append(xp.entrywise("div", xp.product(masses, values), total))
            if self.heads is not None:
                weights.append(xp.entrywise("div", masses, total))
        if self.heads is not None:
            self.heads[self.place] = np.broadcast_to(np.concatenate(weights, axis=1), (*shape, n))
            self.place = (self.place[0], self.place[1] + 1)
        written = self._linear(head.output, np.concatenate(means, axis=1))
        return np.broadcast_to(written, (*shape, written.shape[-1]))

    def _weighed(self, head: Attention, scores: Data, seen: NDArray[np.bool_]) -> tuple[Data, Data]:
        """The weights of some positions, as masses over a divisor for each."""
        xp, zero = self.xp, self.xp.number(0).data
        if head.scale is not None:
            scores = xp.entrywise("mul", xp.own(head.scale).data, scores)
        if head.kind == "linear":
            return np.where(seen, scores, zero), xp.number(1).data
        masses = np.full(scores.shape, zero)
        masses[:, seen] = self._masses(head, scores, seen)
        if head.kind in ("leftmost-hard", "rightmost-hard"):
            order = slice(None, None, 1 if head.kind == "leftmost-hard" else -1)
            masses = self._first_only(masses[..., order])[..., order]
        total = xp.product(masses, np.broadcast_to(xp.number(1).data, (seen.shape[1], 1)))
        return masses, np.where(seen.any(axis=1, keepdims=True), total, xp.missing("a position sees nothing").data)

    def _first_only(self, masses: Data) -> Data:
        """Of masses that are 1, 0 or missing, only the first 1 of each row. A missing one may hide a greater score."""
        is_best = self.xp.rounded(masses)[0] == 1
        return np.where(is_best & (is_best.cumsum(axis=-1) > 1), self.xp.number(0).data, masses)

    def _masses(self, head: Attention, scores: Data, seen: NDArray[np.bool_]) -> Data:
        """Of the pairs that are seen, up to a factor in each row. A wrong guess at a leader makes no wrong weight."""
        xp, zero, one = self.xp, self.xp.number(0), self.xp.number(1)
        leaders = xp.leaders(scores, seen)
        top = np.broadcast_to(np.take_along_axis(scores, leaders, axis=-1), scores.shape)[:, seen]
        is_leader = (np.arange(seen.shape[1]) == leaders)[:, seen]
        gaps = Block(xp, xp.entrywise("sub", scores[:, seen], top))
        gaps.data[is_leader] = xp.entrywise("mul", top[is_leader], zero.data)  # exactly 0, if it is defined
        if head.kind == "softmax":
            return xp.exp(gaps).data
        unknown = xp.missing("two scores of a hard head cannot be told apart, nor shown equal", is_certain=False)
        tied = xp.branch(gaps, "eq", zero, lambda: one, lambda: unknown)
        return xp.branch(gaps, "lt", zero, lambda: zero, lambda: tied).data


def _token(model: Transformer[object], token: object, size: int) -> int:
    if not isinstance(token, Int | int | np.integer) or not isinstance(k := as_index(cast("Int", token)), int):
        raise InputError(f"each token of {model.name} is an integer, not {token!r:.40}")
    if not 0 <= k < size:
        raise InputError(f"{model.name} has the tokens 0 to {size - 1}, and no token {k}")
    return k
