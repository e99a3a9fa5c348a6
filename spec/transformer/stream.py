"""The residual stream with named slots, from which heads and feed-forward layers get their weights."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from attnproof.spec.errors import InputError
from attnproof.spec.language.indices import Index, collected, same_length
from attnproof.spec.language.terms import Number, Real, number
from attnproof.spec.language.vectors import E, LengthMismatch, Matrix, Vec, choose, tabulated
from attnproof.spec.transformer.layers import FeedForward
from attnproof.spec.transformer.self_attention import Attention, Mask
from attnproof.spec.transformer.slots import Block, Form, Forms, Slot, Sparse, joined, laid_out


class Stream:
    """Slots in order, each with its width. ``stream.name`` reads one, and such readings combine as vectors do.

    >>> s = Stream(x=1, y=1, larger=1)
    >>> layer = Layer(feed_forward=s.feed_forward(larger=s.x.relu() - (-s.x).relu() + (s.y - s.x).relu()))
    >>> s.read("larger", layer([s.vector(x=real("a"), y=real("b"))])[0])[0]
    0 + relu(a) - relu(-a) + relu(b - a)
    """

    def __init__(self, **widths: Index) -> None:
        slots, width = laid_out(list(widths.values()))
        self.width = collected(width)
        self.slots = dict(zip(widths, slots, strict=True))
        for name, slot in self.slots.items():
            if name in vars(self) or hasattr(Stream, name):
                raise InputError(f"a slot cannot be called {name}, which a stream uses itself")
            if isinstance(slot.width, int) and slot.width < 1:
                raise InputError(f"the slot {name} must have a positive width, not {slot.width}")

    def __getattr__(self, name: str) -> Form:
        if name.startswith("_") or name not in self.slots:
            raise AttributeError(f"there is no slot called {name!r}")
        return _reading(self.slots[name])

    def vector(self, **contents: Number | Vec[Real]) -> Vec[Real]:
        """The row with these contents, and 0 in the other slots. A number fills its slot."""
        given = {name: c.length for name, c in contents.items() if isinstance(c, Vec)}
        self._require({name: self._slot(name).width for name in contents} | given)
        pieces = [(contents.get(name, 0), slot.width) for name, slot in self.slots.items()]
        row = joined([c if isinstance(c, Vec) else Vec.repeat(width, number(c)) for c, width in pieces])
        return tabulated(self.width, row._at)

    def read(self, name: str, row: Vec[E]) -> Vec[E]:
        """What a slot of the row holds."""
        if not same_length(row.length, self.width):
            raise LengthMismatch(f"a row of this stream has length {self.width}, not {row.length}")
        return self._slot(name).of(row)

    def column(self, name: str, rows: Matrix[E]) -> Vec[E]:
        """What a slot of width 1 holds at each position."""
        self._require({name: 1})
        return rows.map(lambda row: self.read(name, row)[0])

    def head(
        self,
        writes: Mapping[str, Form],
        *,
        query: Forms = 0,
        key: Forms = 0,
        mask: Mask | str | None = None,
        kind: Literal["softmax", "average-hard", "linear"] = "softmax",
    ) -> Attention:
        """A head that adds to each slot in `writes` the weighted sum of that value. Without scores it is uniform."""
        slots, width = laid_out([value.width for value in writes.values()])
        output = self._writing(width, dict(zip(writes, map(_reading, slots), strict=True)))
        q, k, v = (Sparse.of(self.width, rows) for rows in (query, key, list(writes.values())))
        return Attention(q, k, v, output, mask=mask, kind=kind)

    def feed_forward(self, **writes: Form) -> FeedForward:
        """A ReLU layer that adds to each of these slots a combination of units, which ``form.relu()`` makes."""
        sources = list(dict.fromkeys(block.source for form in writes.values() for block in form.blocks))
        units = [source for source in sources if isinstance(source, Form)]
        if not units or len(units) < len(sources):
            raise InputError("a feed-forward layer writes combinations of units; x is x.relu() - (-x).relu()")
        slots, width = laid_out([unit.width for unit in units])
        places = dict(zip(sources, slots, strict=True))
        rows = {
            name: replace(form, blocks=tuple(replace(block, source=places[block.source]) for block in form.blocks))
            for name, form in writes.items()
        }
        return FeedForward(Sparse.of(self.width, units), self._writing(width, rows))

    def _writing(self, inputs: Index, rows: Mapping[str, Form]) -> Sparse:
        self._require({name: row.width for name, row in rows.items()})
        return Sparse(inputs, tuple(rows.get(name, Form(slot.width)) for name, slot in self.slots.items()))

    def _slot(self, name: str) -> Slot:
        if name not in self.slots:
            raise InputError(f"there is no slot called {name!r}; the slots are {', '.join(self.slots)}")
        return self.slots[name]

    def _require(self, widths: Mapping[str, Index]) -> None:
        for name, width in widths.items():
            if not same_length(width, self._slot(name).width):
                raise LengthMismatch(f"the slot {name} has width {self.slots[name].width}, not {width}")


def one_hot(length: Index, k: Index) -> Vec[Real]:
    """The vector with 1 at the index k, and 0 elsewhere."""
    return tabulated(length, lambda r: choose(r == k, lambda: number(1), lambda: number(0)))


def _reading(slot: Slot) -> Form:
    return Form(slot.width, (Block(slot, number(1)),))
