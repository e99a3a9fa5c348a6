"""NumPy: a scalar is an array with one entry for each query of a batch."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from attnproof.spec.language.arithmetic import Arithmetic, Relation
from attnproof.spec.language.vectors import Matrix, Vec

Batch: TypeAlias = NDArray[np.float64]

_erf = np.vectorize(math.erf, otypes=[np.float64])
_FUNCTIONS: dict[str, Callable[..., object]] = {
    "pi": lambda: np.pi,
    "undefined": lambda: np.nan,
    "min": np.minimum,
    "max": np.maximum,
    "erf": _erf,
    "relu": lambda t: np.maximum(t, 0),
    "sigmoid": lambda t: np.exp(-np.logaddexp(0, -t)),
    "softplus": lambda t: np.logaddexp(0, t),
    "gelu": lambda t: t * (1 + _erf(t / math.sqrt(2))) / 2,
}
_RELATIONS = {"lt": np.less, "le": np.less_equal, "eq": np.equal}


def numpy_function(name: str) -> Callable[..., object]:
    """NumPy's form of the function that terms call by this name. All but erf and gelu keep a longer float type."""
    function: Callable[..., object] = _FUNCTIONS.get(name) or getattr(np, name)
    return function


class Floats(Arithmetic[Batch]):
    """binary64, batched: a number is an array. An undefined value is NaN or infinite.

    >>> import numpy as np
    >>> Floats().relu(np.array([-1.0, 2.0]))
    array([0., 2.])
    """

    def number(self, value: Fraction | int) -> Batch:
        return np.asarray(float(value))

    def apply(self, function: str, *args: Batch) -> Batch:
        return np.asarray(numpy_function(function)(*args), dtype=np.float64)

    def branch(
        self, u: Batch, relation: Relation, v: Batch, then: Callable[[], Batch], otherwise: Callable[[], Batch]
    ) -> Batch:
        with np.errstate(all="ignore"):  # each side also runs on the queries that take the other
            chosen = np.where(_RELATIONS[relation](u, v), then(), otherwise())
        return np.where(np.isnan(u) | np.isnan(v), np.nan, chosen)

    def rows(self, matrix: Matrix[Batch], function: Callable[[Batch, Vec[Batch]], Vec[Batch]]) -> Matrix[Batch]:
        """One call, with the rows along a new first axis of the batch."""
        entries = [[np.asarray(entry, dtype=np.float64) for entry in row] for row in matrix]
        batch = np.broadcast_shapes(*{entry.shape for row in entries for entry in row})
        table = np.array([[np.broadcast_to(entry, batch) for entry in row] for row in entries] if batch else entries)
        positions = np.arange(len(table), dtype=np.float64).reshape(-1, *[1] * len(batch))
        result = function(positions, Vec.of(table.swapaxes(0, 1)))
        columns = np.array(np.broadcast_arrays(positions, *result)[1:])
        return Vec.of(Vec.of(map(np.asarray, row)) for row in columns.swapaxes(0, 1))
