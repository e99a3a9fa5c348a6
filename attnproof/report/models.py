"""The transformers that a claim speaks of, each at its witness, or at small values that meet its hypotheses."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import partial
from typing import TypeVar, cast

import numpy as np

from attnproof import files, transformers
from attnproof.impl.models.checked_runs import doubles, encodings, visible
from attnproof.plots import heatmaps
from attnproof.report.contents import Contents
from attnproof.report.figures import Picture
from attnproof.spec import TERMS, Attention, Claim, FeedForward, Real, Stack, Transformer, Vec, number, real, relu
from attnproof.spec.errors import InputError
from attnproof.spec.language import vectors
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.terms import TRUE, Term, subterms
from attnproof.spec.language.values import entries_of
from attnproof.spec.syntax.parser import parse
from attnproof.spec.transformer.description import defining
from attnproof.spec.transformer.parts import Part
from attnproof.spec.transformer.slots import Sparse
from attnproof.spec.transformer.stream import stream_of
from attnproof.verify.judge.cases import Case, assigned, cases, known_shape, met
from attnproof.verify.kernel.unrolling import unrolled
from attnproof.verify.refute.witnesses import written, written_point

T = TypeVar("T")
Values = Mapping[str, object]  # by the names of variables
_SIZES, _OTHERS = (6, 5, 4, 3, 2, 1, 8, 16), (1, 2, 3, 8, 0, -1, 0.5, 0.1, relu)  # to try, for a dimension or not
_ENTRIES = np.arange(3), np.arange(2), np.array([False, True])  # to draw from, for an array
_LARGEST, _MOST_PICTURES = 256, 12  # the first bounds the width and the number of positions


@dataclass
class Model:
    """A transformer on the claim's input. Its pictures and its file of weights are at one `point`."""

    model: Transformer[object]
    tokens: Vec[object]
    is_bare: bool = False  # whether the claim applies only its layers, to these rows
    point: Mapping[Term, Term] = field(default_factory=dict)
    values: Values = field(default_factory=dict)  # the same, for a reader
    files: dict[str, bytes] = field(default_factory=dict)  # that of the weights, by its name
    pictures: list[Picture] = field(default_factory=list)
    obstacle: str = ""  # why there are none

    def run(self, name: str, free: Callable[[str], str]) -> None:
        rows = self.model.embedded(TERMS, self.tokens)
        if max(map(self._known, rows.shape)) > _LARGEST:
            raise InputError(f"it has more than {_LARGEST} positions or coordinates")
        self.files[free(f"{name}.weights.json")] = json.dumps(self._as_json(), ensure_ascii=False).encode()
        heads = transformers.attention(Transformer(self._fixed(self.model.layers)), self._fixed(rows))
        for (layer, head), weights in list(heads.items())[:_MOST_PICTURES]:
            file = free(f"{name}-{layer + 1}-{head + 1}.svg")
            draw = partial(heatmaps.figure, "", {(layer, head): weights})
            self.pictures.append(Picture(file, f"The attention of layer {layer + 1}, head {head + 1} there.", draw))

    def _known(self, size: Index) -> int:
        return int(unrolled(substitute(as_int(size), self.point)).value)

    def _fixed(self, value: T) -> T:
        """A copy of parts, arrays or terms at the point, with dense weights."""
        if isinstance(value, Term):
            return cast("T", substitute(value, self.point))
        if isinstance(value, Vec):
            return cast("T", vectors.vec(symbolic(value).substituted(self.point)))
        if isinstance(value, tuple | Sparse):
            return cast("T", tuple(map(self._fixed, value)) if isinstance(value, tuple) else self._fixed(value.dense()))
        if isinstance(value, Stack) and as_int(value.depth).free:
            points = [{**self.point, value._index: number(k)} for k in range(self._known(value.depth))]
            return cast("T", Stack(len(points), lambda k: replace(self, point=points[k])._fixed(value._layers[0])))
        result = copy(value)
        for name in [f.name for f in fields(value)] if is_dataclass(value) else ():
            object.__setattr__(result, name, self._fixed(getattr(value, name)))
        return result

    def _as_json(self) -> dict[str, object]:
        """The format is in docs/report.md."""
        model, stream, embedding = self.model, stream_of(self.model.layers), self.model.embedding_of(self.tokens)
        size, slots = self._known(model.size(self.tokens.length)), stream.slots.values() if stream else ()

        def formulas(value: object) -> object:
            shape = [self._known(n) for n in vectors.shape_of(value)]
            return written(entries_of(self._fixed(vectors.as_term(value)), shape))

        def plain(value: object) -> object:
            if value is None or isinstance(value, bool | int | str):
                return value
            if isinstance(value, tuple | Stack):
                return [plain(item) for item in (value.layers if isinstance(value, Stack) else value)]
            if not is_dataclass(value):
                return doubles(value).tolist() if isinstance(value, Vec) else doubles(vectors.listing([value])).item()
            found: dict[str, object] = {"is": type(value).__name__}
            found |= {"mask": visible(value.sees, size).tolist()} if isinstance(value, Attention) else {}
            found |= {"activation": str(value.activation(real("t")))} if isinstance(value, FeedForward) else {}
            return found | {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.name not in found}

        return {
            "values": self.values,
            "slots": {slot.name: [self._known(slot.start), self._known(slot.start + slot.width)] for slot in slots},
            "tokens": plain(self._fixed(self.tokens)),
            "embedding": formulas(embedding) if embedding.ndim == 1 else plain(self._fixed(embedding)),
            "positions": model.positions and plain(encodings(self._fixed(model.positions), size)),
            **{role: plain(self._fixed(getattr(model, role))) for role in ("start", "end", "layers")},
            "readout": model.readout and formulas(model.readout(TERMS, model.last_rows(self.tokens, size))),
        }


def models_of(claim: Claim, witness: Values, contents: Contents, free: Callable[[str], str]) -> Iterator[Model]:
    """`free` turns a file's name into one that may be written."""
    name = claim.id if re.fullmatch(r"[a-z0-9.]{1,60}", claim.id) else files.digest(claim.id.encode())[:8]
    for k, shown in enumerate([*_transformers(claim, contents), *_bare_layers(claim, contents)]):
        try:
            case = replace(first := next(cases(claim.statement)), variables=first.variables[: len(claim.variables)])
            shown.point = _point(claim, case, witness, contents.named[claim.id].values)
            shown.values = written_point(case, shown.point)
            shown.run(f"{name}_{k + 1}" if k else name, free)
        except InputError as error:
            shown.obstacle = shown.obstacle or str(error)
        yield shown


def _transformers(claim: Claim, contents: Contents) -> Iterator[Model]:
    inputs = {t.args[0].bare: t.args[-1] for t in subterms(claim.body) if t.op == "definition"}
    for function in filter(contents.defined_by.__contains__, inputs):
        (model, tokens), given = contents.defined_by[function], inputs[function]
        if function not in set(defining(model.name, model(tokens), tokens)):
            continue  # its Python functions give something else by now, so it is not the one that was decided
        if given.loose:
            yield Model(model, tokens, obstacle="its input is bound inside the conclusion")
        else:
            lengths = [as_int(t.args[1]) for t in (given, given.args[0])[: tokens.ndim]]
            yield Model(model, cast("Vec[object]", vectors.as_value(given, lengths)))


def _bare_layers(claim: Claim, contents: Contents) -> Iterator[Model]:
    """Each sequence of parts once, on its first input, unless a longer one starts with it."""
    found: dict[tuple[object, ...], Vec[object]] = {}
    for application in filter(None, (contents.applied.get(t.bare) for t in subterms(claim.body))):
        found.setdefault(application.parts, application.rows)
    for parts, rows in found.items():
        if not any(other[: len(parts)] == parts for other in found if other is not parts):
            yield Model(Transformer(cast("tuple[Part, ...]", parts)), rows, is_bare=True)


def _point(claim: Claim, case: Case, witness: Values, example: Values) -> dict[Term, Term]:
    """Each variable that the witness leaves open takes the first small value that meets the hypotheses so far."""

    def read(text: object) -> object:
        return [read(entry) for entry in text] if isinstance(text, list) else parse(str(text), Real)

    values, draw = {name: read(text) for name, text in witness.items()}, np.random.RandomState(0).choice
    for variable, shape in (declared for declared in case.variables if declared[0].name not in witness):
        sizes = known_shape(shape, assigned(case, values, partial=True))
        numbers = _SIZES if variable.sort == "int" and (as_int(variable) >= 1) in set(case.given) else _OTHERS
        for value in [draw(pool, sizes) for pool in _ENTRIES for _ in range(20)] if sizes else numbers:
            with suppress(InputError):
                point = assigned(case, values | {variable.name: value}, partial=True)
                if unrolled(met([p for p in claim.hypotheses if not substitute(p, point).free], point)) is TRUE:
                    values[variable.name] = value
                    break
        else:
            return assigned(case, example)
    return assigned(case, values)
