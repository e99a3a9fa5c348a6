"""The scalars of the number system `Floats`. Their classes keep what was computed in floats out of claims."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray


class Entry(np.float64):
    """A single number of that system."""

    is_one_number = True


def _keeping_the_class(operation: Callable[..., object]) -> Callable[..., object]:
    def method(*operands: object) -> object:
        result = operation(*operands)
        return Entry(result) if type(result) is np.float64 else result

    return method


for _name in ("add", "sub", "mul", "truediv", "pow", "radd", "rsub", "rmul", "rtruediv", "neg", "abs"):
    setattr(Entry, f"__{_name}__", _keeping_the_class(getattr(np.float64, f"__{_name}__")))


class Batch(np.ndarray[tuple[int, ...], np.dtype[np.float64]]):
    """A NumPy array that stands for one number, with an entry for each query. NumPy's arithmetic keeps the class."""

    is_one_number = True

    def __getitem__(self, index: object) -> object:  # type: ignore[override]
        part = np.asarray(self)[cast("int", index)]
        return batch(part) if self.dtype == np.float64 else part

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def batch(value: object) -> NDArray[np.float64]:
    array = np.asarray(value, dtype=np.float64)
    return array.view(Batch) if array.ndim else cast("NDArray[np.float64]", Entry(array))
