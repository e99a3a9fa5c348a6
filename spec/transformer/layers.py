"""Feed-forward layers, layer norm, and the layers of a transformer with their residual connections."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import reduce
from typing import cast, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S, Terms
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.binders import fresh, fresh_index
from attnproof.spec.language.definitions import definition, iterate
from attnproof.spec.language.identity import call_users
from attnproof.spec.language.indices import Index, as_index
from attnproof.spec.language.known import known
from attnproof.spec.language.operators import Elementary, relu
from attnproof.spec.language.systems import constant, constant_vector, evaluated
from attnproof.spec.language.terms import Int, Number, Real, expect, number
from attnproof.spec.language.vectors import Matrix, Vec, expect_vector, vec
from attnproof.spec.transformer.constants import Traced, as_vec, of_length
from attnproof.spec.transformer.parts import Map, Part, checked, linear
from attnproof.spec.transformer.self_attention import Attention

_DEEPEST = 1000


@definition("LN")
def _layer_norm(xp: Arithmetic[S], x: Vec[S], eps: S) -> Vec[S]:
    d = constant(xp, x.length)
    centred = x - xp.sum(x) / d
    return centred / xp.apply("sqrt", xp.dot(centred, centred) / d + eps)


@overload
def layer_norm(x: Vec[Real], eps: Number = 0) -> Vec[Real]: ...
@overload
def layer_norm(x: Vec[S], eps: Number, xp: Arithmetic[S]) -> Vec[S]: ...
def layer_norm(x: Vec[object], eps: Number = 0, xp: Arithmetic[S] | Terms = TERMS) -> Vec[object]:
    """(x − μ)/√(σ² + ε), where μ is the mean of the entries and σ² the mean of (xᵢ − μ)², along the last axis.

    >>> layer_norm(vector("x", dimension("d")), real("ε"))[0]
    LN(x, ε)[0]
    """
    system = cast("Arithmetic[S]", xp)
    v = constant_vector(system, expect_vector(x))
    if v.ndim == 1:
        return _layer_norm(system, v, constant(system, eps))
    rows = v._each(lambda row: layer_norm(cast("Vec[S]", row), eps, system))
    return vec(rows.content.typed_as("layer_norm", v.content, number(eps))) if isinstance(xp, Terms) else rows


@dataclass(frozen=True, eq=False)
class LayerNorm(Part):
    """`layer_norm` on each row, then times `gain` and plus `bias`, entry by entry, if they are given.

    >>> LayerNorm(0.01)(matrix("X", dimension("n"), dimension("d")))[0][0]
    LN(X[0], 0.01)[0]
    """

    eps: Number = 0
    gain: Vec[Real] | None = None
    bias: Vec[Real] | None = None

    def __post_init__(self) -> None:
        for role in ("gain", "bias"):
            if getattr(self, role) is not None:
                object.__setattr__(self, role, as_vec(getattr(self, role)))

    @property
    def name(self) -> str:
        return "norm"

    def apply(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        return self.formula(xp, rows) if self.gain is None and self.bias is None else super().apply(xp, rows)

    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        def normed(_: S, x: Vec[S]) -> Vec[S]:
            y = layer_norm(x, self.eps, xp)
            y = y if self.gain is None else of_length(constant_vector(xp, self.gain), y.length, "the gain") * y
            return y if self.bias is None else y + of_length(constant_vector(xp, self.bias), y.length, "the bias")

        return xp.rows(rows, normed)


@dataclass(frozen=True, eq=False)
class FeedForward(Part):
    """x ↦ output(activation(hidden(x))) on each row. Each map is a matrix or an `Affine`.

    >>> FeedForward([[1, -1]], [[2]])([reals("x y")])[0][0]
    FFN([[x, y]])[0, 0]
    """

    hidden: Map
    output: Map
    activation: Callable[[Real], Real] = relu

    def __post_init__(self) -> None:
        for role in ("hidden", "output"):
            object.__setattr__(self, role, checked(getattr(self, role), f"the {role} weights"))
        if not isinstance(self.activation, Elementary | Traced):
            object.__setattr__(self, "activation", Traced.of(self.activation, "real"))

    @property
    def name(self) -> str:
        return "FFN"

    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        hidden, output, t = linear(xp, self.hidden), linear(xp, self.output), expect(Real, fresh("t", "real"))
        unit = number(self.activation(t))
        return xp.rows(rows, lambda _, x: output(hidden(x)._each(lambda z: evaluated(xp, unit, {t: constant(xp, z)}))))


@dataclass(frozen=True, eq=False)
class Sublayer(Part):
    """With F the sum of the parts: X + F(X), or norm(X + F(X)), or X + F(norm(X)) if the norm comes first."""

    parts: tuple[Part, ...]
    norm: LayerNorm | None
    norm_first: bool

    @property
    def name(self) -> str:
        return "sublayer"

    def seen(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        """What the parts are given."""
        return self.norm.apply(xp, rows) if self.norm is not None and self.norm_first else rows

    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        seen = self.seen(xp, rows)
        writes = [part.apply(xp, seen) for part in self.parts]
        for written in writes:
            of_length(written._at(0), rows._at(0).length, "what is added to the residual stream")
        result = reduce(operator.add, writes, rows)
        return self.norm.apply(xp, result) if self.norm is not None and not self.norm_first else result


@dataclass(frozen=True, eq=False)
class Layer(Part):
    """Heads side by side, then a feed-forward layer. Each of the two adds its result to the residual stream.

    `norm` is one `LayerNorm`, or one for each of the two. It follows the addition, or with `norm_first` it is
    applied to what the heads and the feed-forward layer read.

    >>> n, d = dimension("n"), dimension("d")
    >>> Layer([Attention(scores=matrix("W", d, d))], norm=LayerNorm(0.01))(matrix("X", n, d))[0][0]
    sublayer(W, X)[0, 0]
    """

    heads: Attention | Sequence[Attention] = ()
    feed_forward: FeedForward | None = None
    _: KW_ONLY
    norm: LayerNorm | tuple[LayerNorm, LayerNorm] | None = None
    norm_first: bool = False

    def __post_init__(self) -> None:
        heads = tuple(self.heads) if isinstance(self.heads, Sequence) else (self.heads,)
        if not all(isinstance(head, Attention) for head in heads):
            raise InputError("a layer's first argument is an Attention or a list of them")
        if not isinstance(self.feed_forward, FeedForward | None):
            raise InputError("a layer's second argument is a FeedForward; put several heads in a list")
        norms = tuple(self.norm) if isinstance(self.norm, Sequence) else (self.norm, self.norm)
        if len(norms) != 2 or not all(isinstance(norm, LayerNorm | None) for norm in norms):
            raise InputError("a layer's norm is a LayerNorm, or a pair of them")
        if not heads and self.feed_forward is None and any(norms):
            raise InputError("a layer's norm goes with its heads or its feed-forward layer; use a LayerNorm by itself")
        if norms[0] is not norms[1] and ((norms[0] and not heads) or (norms[1] and self.feed_forward is None)):
            raise InputError("a pair of norms is one for the heads and one for the feed-forward layer; give just one")
        if self.norm_first and not any(norms):
            raise InputError("norm_first says where the norm goes, so give the layer a norm too")
        object.__setattr__(self, "heads", heads)
        object.__setattr__(self, "norm", norms)

    @property
    def name(self) -> str:
        return "layer"

    @property
    def sublayers(self) -> list[Sublayer]:
        groups = [cast("tuple[Part, ...]", self.heads), (self.feed_forward,) if self.feed_forward else ()]
        norms = cast("tuple[LayerNorm | None, ...]", self.norm)
        return [Sublayer(parts, norm, self.norm_first) for parts, norm in zip(groups, norms, strict=True) if parts]

    def apply(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        return self.formula(xp, rows)

    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        for sublayer in self.sublayers:
            rows = sublayer.apply(xp, rows)
        return rows


@dataclass(frozen=True, eq=False)
class Stack(Part):
    """layer(0), …, layer(depth − 1) in sequence. The depth may be a variable.

    >>> L, n, d = dimension("L"), dimension("n"), dimension("d")
    >>> W = matrices("W", L, d, d)
    >>> Stack(L, lambda k: Layer(Attention(scores=W[k])))(matrix("X", n, d))[0][0]
    iterate(k, x ↦ sublayer(W[k], x); X; L)[0, 0]
    """

    depth: Index
    layer: Callable[[Index], Part]
    _index: Int = field(init=False, default_factory=lambda: fresh_index("k"))
    _layers: tuple[Part, ...] = field(init=False)  # each of them, or at an unknown depth the one at that index

    def __post_init__(self) -> None:
        if isinstance(depth := as_index(self.depth), int) and not 0 <= depth <= _DEEPEST:
            raise InputError(f"a stack has 0 to {_DEEPEST} layers, not {depth}; for more, make its depth a dimension()")
        places = [cast("Int", known(k)) for k in range(depth)] if isinstance(depth, int) else [self._index]
        object.__setattr__(self, "_layers", tuple(call_users(self.layer, k) for k in places))
        if not all(isinstance(layer, Part) for layer in self._layers):
            raise InputError("a stack's second argument is a function from k to a layer")

    @property
    def name(self) -> str:
        return "stack"

    @property
    def layers(self) -> list[Part]:
        """At a known depth."""
        if not isinstance(as_index(self.depth), int):
            raise InputError(f"a stack runs only at a known depth, not {self.depth}")
        return list(self._layers)

    def apply(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        return self.formula(xp, rows)

    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        def step(k: Index, state: Matrix[S]) -> Matrix[S]:
            return vec(symbolic(self._layers[0].apply(xp, state)).substituted({self._index: number(k)}))

        if isinstance(xp, Terms) and not isinstance(as_index(self.depth), int):
            return iterate(step, rows, self.depth)
        return reduce(lambda state, layer: layer.apply(xp, state), self.layers, rows)


def unstacked(parts: Sequence[Part], at_any_depth: bool = False) -> list[Part]:
    """With each stack's layers in its place. One of unknown depth is refused, or else gives its layer once."""
    found: list[Part] = []
    for part in parts:
        if isinstance(part, Stack):
            found += unstacked(part._layers if at_any_depth else part.layers, at_any_depth)
        else:
            found.append(part)
    return found
