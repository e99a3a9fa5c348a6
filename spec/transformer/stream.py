"""The residual stream with named slots, from which heads and feed-forward layers get their weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arrays.reading import has_axes
from attnproof.spec.language.indices import Index, LengthMismatch, collected, same_length
from attnproof.spec.language.terms import Number, Real, number, weight
from attnproof.spec.language.vectors import E, Matrix, Vec, choose, expect_vector, tabulated
from attnproof.spec.transformer.layers import FeedForward, Layer, unstacked
from attnproof.spec.transformer.parts import Part
from attnproof.spec.transformer.self_attention import Attention, Kind, Mask
from attnproof.spec.transformer.slots import AffineForm, Forms, Slot, Sparse, Submatrix, joined, laid_out


class Stream:
    """Slots in order, each with its width. ``stream.name`` reads one, and such readings combine as vectors do.

    >>> s = Stream(x=1, y=1, larger=1)
    >>> layer = Layer(feed_forward=s.feed_forward(larger=s.x.relu() - (-s.x).relu() + (s.y - s.x).relu()))
    >>> float(s.read("larger", layer([s.vector(x=-2, y=3)], ap.impl.Floats())[0])[0])
    3.0
    """

    def __init__(self, **widths: Index) -> None:
        slots, width = laid_out(list(widths.values()))
        self.width = collected(width)
        self.slots = {name: replace(slot, name=name) for name, slot in zip(widths, slots, strict=True)}
        for name, slot in self.slots.items():
            if name in vars(self) or hasattr(Stream, name):
                raise InputError(f"a slot cannot be called {name}, which a stream uses itself")
            if isinstance(slot.width, int) and slot.width < 1:
                raise InputError(f"the slot {name} must have a positive width, not {slot.width}")

    def __getattr__(self, name: str) -> AffineForm:
        if name.startswith("_") or name not in self.slots:
            raise AttributeError(f"there is no slot called {name!r}")
        return _reading(self.slots[name])

    def vector(self, **contents: Number | Vec[Real]) -> Vec[Real]:
        """The row with these contents, and 0 in the other slots. A number fills its slot."""
        contents = {name: _as_content(content) for name, content in contents.items()}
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
        return rows._each(lambda row: self.read(name, row)._at(0))

    def head(
        self,
        writes: Mapping[str, AffineForm],
        *,
        query: Forms = 0,
        key: Forms = 0,
        mask: Mask | str | None = None,
        kind: Kind = "softmax",
    ) -> Attention:
        """A head that adds to each slot in `writes` the weighted sum of that value. Without scores it is uniform."""
        slots, width = laid_out([value.width for value in writes.values()])
        output = self._writing(width, dict(zip(writes, map(_reading, slots), strict=True)))
        q, k, v = (Sparse.of(self.width, rows) for rows in (query, key, list(writes.values())))
        self._require_own(q, k, v)
        return Attention(q, k, v, output, mask=mask, kind=kind)

    def feed_forward(self, **writes: AffineForm) -> FeedForward:
        """A ReLU layer that adds to each of these slots a combination of units, which ``form.relu()`` makes."""
        sources = list(dict.fromkeys(block.source for form in writes.values() for block in form.blocks))
        units = [source for source in sources if isinstance(source, AffineForm)]
        if not units or len(units) < len(sources):
            raise InputError("a feed-forward layer writes combinations of units; x is x.relu() - (-x).relu()")
        slots, width = laid_out([unit.width for unit in units])
        places = dict(zip(sources, slots, strict=True))
        rows = {
            name: replace(form, blocks=tuple(replace(block, source=places[block.source]) for block in form.blocks))
            for name, form in writes.items()
        }
        hidden = Sparse.of(self.width, units)
        self._require_own(hidden)
        return FeedForward(hidden, self._writing(width, rows))

    def _require_own(self, *maps: Sparse) -> None:
        for slot in (block.columns for weights in maps for row in weights.rows for block in row.blocks):
            own = self.slots.get(slot.name)
            if own is None or not (same_length(own.start, slot.start) and same_length(own.width, slot.width)):
                raise InputError(f"the slot {slot.name} is one of another stream; read it from the stream that writes")

    def _writing(self, inputs: Index, rows: Mapping[str, AffineForm]) -> Sparse:
        self._require({name: row.width for name, row in rows.items()})
        forms: list[AffineForm] = []
        for is_written, slots in groupby(self.slots.values(), key=lambda slot: slot.name in rows):
            if is_written:
                forms += [rows[slot.name] for slot in slots]
            else:
                widths = [slot.width for slot in slots]
                is_known = all(isinstance(width, int) for width in widths)
                forms += map(AffineForm, [sum(widths)] if is_known else widths)
        return Sparse(inputs, tuple(forms), self, tuple(rows))

    def _slot(self, name: str) -> Slot:
        if name not in self.slots:
            raise InputError(f"there is no slot called {name!r}; the slots are {', '.join(self.slots)}")
        return self.slots[name]

    def _require(self, widths: Mapping[str, Index]) -> None:
        for name, width in widths.items():
            if not same_length(width, self._slot(name).width):
                raise LengthMismatch(f"the slot {name} has width {self.slots[name].width}, not {width}")


def stream_of(parts: Sequence[Part]) -> Stream | None:
    """The stream that these layers write to, if they come from one."""
    layers = unstacked(parts, at_any_depth=True)
    inner = [part for layer in layers if isinstance(layer, Layer) for s in layer.sublayers for part in s.parts]
    outputs = (getattr(part, "output", None) for part in (*inner, *layers))
    return next((out.stream for out in outputs if isinstance(out, Sparse) and isinstance(out.stream, Stream)), None)


def written_by(part: Part) -> tuple[str, ...]:
    """The slots that a head or a feed-forward layer of a stream writes."""
    output = getattr(part, "output", None)
    return output.writes if isinstance(output, Sparse) else ()


def one_hot(length: Index, k: Index) -> Vec[Real]:
    """The vector with 1 at the index k, and 0 elsewhere."""
    return tabulated(length, lambda r: choose(r == k, lambda: number(1), lambda: number(0)))


def _as_content(given: object) -> Real | Vec[Real]:
    is_array = isinstance(given, list | tuple) or has_axes(given)
    return expect_vector(cast("Vec[Real]", given)) if is_array else weight(cast("Number", given))


def _reading(slot: Slot) -> AffineForm:
    return AffineForm(slot.width, (Submatrix(slot, number(1)),))
