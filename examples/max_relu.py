"""The maximum of two numbers as a ReLU network. Run: attnproof verify examples/max_relu.py"""

from attnproof.spec import Claim, continuous, maximum, reals, relu

x, y = reals("x y")


def network(x, y):
    """Three hidden units: two carry y, and one adds the excess of x."""
    return relu(x - y) + relu(y) - relu(-y)


max_relu = Claim(
    "max.relu",
    [x, y],
    conclusion=(network(x, y) == maximum(x, y)) & continuous(2, lambda v: network(v[0], v[1])),
    says="A ReLU network with three hidden units is continuous and computes max(x, y).",
)

two_units = Claim(
    "max.two_units",
    [x, y],
    conclusion=relu(x - y) + relu(y) == maximum(x, y),
    says="Two of the units are enough.",
    expected="refuted",
    repaired_by="max.relu",
)
