"""A head of self-attention, with its mask."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, InitVar, dataclass
from functools import partial
from typing import Literal, TypeAlias, cast, get_args, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S, Terms
from attnproof.spec.language.binders import fresh, fresh_index
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.systems import constant, evaluated
from attnproof.spec.language.terms import TRUE, Int, Number, Prop, Real, expect, proposition, where
from attnproof.spec.language.vectors import Matrix, Vec
from attnproof.spec.transformer.applications import remember
from attnproof.spec.transformer.attention import mix, scores, softmax
from attnproof.spec.transformer.constants import Traced, as_vec
from attnproof.spec.transformer.hard_attention import best_place, chosen, only_at
from attnproof.spec.transformer.naming import named
from attnproof.spec.transformer.parts import Map, Part, checked, linear, sequence
from attnproof.spec.transformer.positions import rotate

Mask: TypeAlias = Callable[[Int, Int], Prop]
"""(i, j) ↦ whether position i sees position j."""
MASKS: dict[str, Mask] = {"causal": lambda i, j: j <= i, "others": lambda i, j: j != i}
Kind: TypeAlias = Literal["softmax", "average-hard", "leftmost-hard", "rightmost-hard", "linear"]
KINDS = get_args(Kind)


@dataclass(frozen=True, eq=False)
class Attention(Part):
    """One head: row i of its result is output(Σⱼ pᵢⱼ · value(xⱼ)), from the scores sᵢⱼ = query(xᵢ) · key(xⱼ).

    Each of the four maps is a matrix, an `Affine`, or by default the identity. ``scores=W`` is short for
    sᵢⱼ = xᵢ · Wxⱼ. Scores are multiplied by `scale`, if there is one. `rotary` holds the angles for `rotate`.

    `mask` says which j position i sees: all, "causal" (j ≤ i), "others" (j ≠ i), or a function of i and j. The rest
    have pᵢⱼ = 0. Over those that it sees, p is of one `kind`: the "softmax" of the scores, uniform on the greatest
    ("average-hard"), 1 at the first or the last of the greatest ("leftmost-hard", "rightmost-hard"), or the scores
    themselves ("linear"). All but the last are undefined where i sees nothing.

    >>> n, d = dimension("n"), dimension("d")
    >>> head = Attention(scores=matrix("W", d, d), mask="causal")
    >>> head(matrix("X", n, d))[0][0]
    attention(W, X)[0, 0]
    """

    query: Map = None
    key: Map = None
    value: Map = None
    output: Map = None
    _: KW_ONLY
    scores: InitVar[Map] = None
    scale: Number | None = None
    mask: Mask | str | None = None
    kind: Kind = "softmax"
    rotary: Vec[Real] | None = None

    def __post_init__(self, scores: Map) -> None:
        if scores is not None:
            if self.query is not None or self.key is not None:
                raise InputError("give a head either scores, or query and key")
            object.__setattr__(self, "key", scores)
        for role in ("query", "key", "value", "output"):
            object.__setattr__(self, role, checked(getattr(self, role), f"the {role} weights"))
        if self.rotary is not None:
            object.__setattr__(self, "rotary", as_vec(self.rotary))
        if self.kind not in KINDS:
            raise InputError(f"attention is of the kind {', '.join(KINDS)}, not {self.kind!r}")
        if not (self.mask is None or callable(self.mask) or (isinstance(self.mask, str) and self.mask in MASKS)):
            raise InputError(f"a mask is {', '.join(MASKS)} or a function of i and j, not {self.mask!r:.40}")
        if callable(mask := self.mask) and not isinstance(mask, Traced):
            object.__setattr__(self, "mask", Traced.of(lambda i, j: proposition(mask(i, j)), "int", "int"))

    @property
    def name(self) -> str:
        return "attention"

    @property
    def sees(self) -> Mask | None:
        """The mask as a function."""
        return MASKS[self.mask] if isinstance(self.mask, str) else self.mask

    def formula(self, xp: Arithmetic[S], rows: Matrix[S]) -> Matrix[S]:
        weights, value, output = self._weights(xp, rows), linear(xp, self.value), linear(xp, self.output)
        values = xp.rows(rows, lambda _, x: value(x))
        return xp.rows(rows, lambda i, x: output(mix(xp, weights(i, x), values)))

    @overload
    def weights(self, rows: object) -> Matrix[Real]: ...
    @overload
    def weights(self, rows: object, xp: Arithmetic[S]) -> Matrix[S]: ...
    def weights(self, rows: object, xp: Arithmetic[S] | Terms = TERMS) -> object:
        """The matrix of the pᵢⱼ."""
        system = cast("Arithmetic[S]", xp)
        given = sequence(system, rows)

        def pattern(head: Attention, x: Matrix[S]) -> Matrix[S]:
            return system.rows(x, head._weights(system, x))

        if not isinstance(xp, Terms):
            return pattern(self, given)
        remember(self, given, result := named("weights", self, pattern, given), gives_rows=False)
        return result

    def _weights(self, xp: Arithmetic[S], rows: Matrix[S]) -> Callable[[S, Vec[S]], Vec[S]]:
        """(i, xᵢ) ↦ pᵢ."""
        query, key = linear(xp, self.query), linear(xp, self.key)

        def turned(position: S, v: Vec[S]) -> Vec[S]:
            return v if self.rotary is None else rotate(v, position, self.rotary, xp)

        keys = xp.rows(rows, lambda j, x: turned(j, key(x)))

        def weights(i: S, x: Vec[S]) -> Vec[S]:
            s = scores(xp, keys, turned(i, query(x)))
            return self._weighed(xp, i, s if self.scale is None else s.__rmul__(constant(xp, self.scale)))

        return weights

    def _weighed(self, xp: Arithmetic[S], i: S, s: Vec[S]) -> Vec[S]:
        zero, one = xp.number(0), xp.number(1)
        if self.kind == "linear":
            return self._masked(xp, i, s, zero)
        if self.kind in ("leftmost-hard", "rightmost-hard"):
            masses = only_at(xp, s.length, self._looked_at(xp, i, s))
            return masses if self.sees is None else masses / xp.sum(masses)
        if self.kind == "average-hard" or not isinstance(xp, Terms):
            # Taking off the greatest visible score changes no weight, and keeps exp from overflowing.
            s = s if self.sees is None else self._masked(xp, i, s, -xp.greatest(-s))
            top = xp.greatest(s)
            s = s - top
        if self.kind == "softmax" and self.sees is None:
            return softmax(xp, s)
        mass = xp.exp if self.kind == "softmax" else lambda t: xp.branch(t, "eq", zero, lambda: one, lambda: zero)
        masses = self._masked(xp, i, s._each(mass), zero)
        return masses / xp.sum(masses)

    def _looked_at(self, xp: Arithmetic[S], i: S, s: Vec[S]) -> S:
        """The one position that has all the weight of position i."""
        side, sees = self.kind.removesuffix("-hard"), self.sees or (lambda *_: TRUE)
        if not isinstance(xp, Terms):
            return best_place(xp, side, s, partial(self._masked, xp, i))
        seen = TERMS.vector(s.length, lambda j: proposition(sees(expect(Int, i), as_int(j))))
        return cast("S", chosen(side, cast("Vec[Real]", s), seen))

    def _masked(self, xp: Arithmetic[S], i: S, v: Vec[S], otherwise: S) -> Vec[S]:
        """The entries that position i sees, and `otherwise` for the rest."""
        if self.sees is None:
            return v
        here, there, seen, unseen = fresh_index(), fresh_index(), fresh("s", "real"), fresh("t", "real")
        choice = where(self.sees(here, there), expect(Real, seen), expect(Real, unseen))

        def entry(j: Index) -> S:
            return evaluated(xp, choice, {here: i, there: xp.number(cast("int", j)), seen: v._at(j), unseen: otherwise})

        return xp.vector(v.length, entry)
