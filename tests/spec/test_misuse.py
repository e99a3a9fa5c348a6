"""A number where a vector belongs is named as the cause."""

import pytest

from attnproof import spec

x, v = spec.real("x"), spec.vector("v", 2)
OF_ONE_VECTOR = ["count", "greatest", "layer_norm", "least", "norm", "norm1", "norm2", "product", "softmax", "total"]
CALLS = [
    *((name, [x]) for name in OF_ONE_VECTOR),
    *((name, pair) for name in ("distance", "dot", "equal") for pair in ([x, v], [v, x])),
    ("rotate", [x, 1, v]),
    ("rotate", [v, 1, x]),
]


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_a_number_is_no_vector(name, arguments):
    with pytest.raises(TypeError, match="expected a vector, not Real"):
        getattr(spec, name)(*arguments)
