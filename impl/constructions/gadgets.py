"""Feed-forward layers of ReLUs that compute something exactly: steps, comparisons, choices and truth tables."""

import operator
from typing import cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import Relation
from attnproof.spec.language.folds import product
from attnproof.spec.language.functions import eye, zeros
from attnproof.spec.language.indices import Index, as_int, same_length
from attnproof.spec.language.terms import Number, Real, number, weight
from attnproof.spec.language.vectors import Matrix, Vec, tabulated
from attnproof.spec.transformer.attention import Affine
from attnproof.spec.transformer.constants import as_matrix
from attnproof.spec.transformer.layers import FeedForward


def _rows(*rows: list[Number]) -> Matrix[Real]:
    return Vec.of(Vec.of(map(number, row)) for row in rows)


def _affine(*rows: list[Number]) -> Affine[Real]:
    """Each row ends in its bias."""
    return Affine(_rows(*(row[:-1] for row in rows)), Vec.of(number(row[-1]) for row in rows))


def is_known_to_be(s: Real, relation: Relation, t: Real) -> bool:
    """Whether both are numerals, in this relation. It catches weights that no claim covers."""
    return s.bare.op == t.bare.op == "num" and bool(getattr(operator, relation)(s.bare.value, t.bare.value))


def step_layer(start: Number = -1, end: Number = 0) -> FeedForward:
    """x ↦ 0 up to `start`, and 1 from `end` on. By default it says whether an integer is at least 0.

    >>> [float(row[0]) for row in step_layer()([[-1], [0], [7]], Floats())]
    [0.0, 1.0, 1.0]
    """
    start, end = weight(start), weight(end)
    if is_known_to_be(end, "le", start):
        raise InputError(f"a step needs start < end, but they are {start} and {end}")
    slope = 1 / (end - start)
    return FeedForward(_affine([slope, -slope * start], [slope, -slope * end]), _rows([1, -1]))


def zero_test_layer() -> FeedForward:
    """(zu, u) ↦ u if the integer z is 0, and else 0, for any unit u > 0.

    >>> [float(row[0]) for row in zero_test_layer()([[0, 0.25], [0.75, 0.25]], Floats())]
    [0.25, 0.0]
    """
    return FeedForward(_rows([1, 1], [1, 0], [1, -1]), _rows([1, -2, 1]))


def minmax_layer() -> FeedForward:
    """(x, y) ↦ (min(x, y), max(x, y)).

    >>> [float(t) for t in minmax_layer()([[3, -2]], Floats())[0]]
    [-2.0, 3.0]
    """
    return FeedForward(_rows([1, 0], [-1, 0], [1, -1], [-1, 1]), _rows([1, -1, -1, 0], [1, -1, 0, 1]))


def if_layer(d: Index, low: Number = 0, high: Number = 1) -> FeedForward:
    """(a, b, t) ↦ a if t = 1, and b if t = 0, for vectors a and b of d entries between `low` and `high`.

    >>> [float(row[0]) for row in if_layer(1, -4, 4)([[3, -2, 1], [3, -2, 0]], Floats())]
    [3.0, -2.0]
    """
    low, high = weight(low), weight(high)
    if is_known_to_be(high, "lt", low):
        raise InputError(f"the range needs low ≤ high, but they are {low} and {high}")
    identity, nothing = eye(d), zeros(d)
    first = identity.map(lambda row: row.concat(nothing).append(high - low))
    second = identity.map(lambda row: nothing.concat(row).append(low - high))
    return FeedForward(
        Affine(first.concat(second), Vec.repeat(d, -high).concat(Vec.repeat(d, -low))),
        Affine(identity.map(lambda row: row.concat(row)), Vec.repeat(d, low)),
    )


def cancel_residual(hidden: Affine[Real], output: Affine[Real]) -> FeedForward:
    """The layer that, with its residual connection, computes what FeedForward(hidden, output) does without one.

    >>> double = Affine(Vec.of([Vec.of([2])]), Vec.of([0]))
    >>> float(Layer(feed_forward=cancel_residual(double, double))([[3]], Floats())[0][0])
    12.0
    """
    d = output.bias.length
    identity, nothing = eye(d), zeros(d)
    return FeedForward(
        Affine(hidden.weight.concat(identity).concat(-identity), hidden.bias.concat(nothing).concat(nothing)),
        Affine(output.weight.zip(identity, lambda row, unit: row.concat(-unit).concat(unit)), output.bias),
    )


def power_of_two(k: Index) -> Index:
    """2ᵏ as a length. Among terms a power is a real number, so this is a product."""
    return 1 << k if isinstance(k, int) else as_int(product(Vec.repeat(k, number(2))))


def binary_digits(d: Index, u: Index) -> Vec[Real]:
    """The d lowest digits of u, the least significant first."""
    return tabulated(d, lambda i: number(u // power_of_two(i) % 2))


def boolean_layer(d: Index, table: Matrix[Real]) -> FeedForward:
    """x ↦ row Σ 2ⁱxᵢ of the table, for d bits x. Unit u is 1 if x holds the binary digits of u, and else 0.

    >>> xor = boolean_layer(2, [[0], [1], [1], [0]])
    >>> [float(row[0]) for row in xor([[0, 1], [1, 1]], Floats())]
    [1.0, 0.0]
    """
    rows = cast("Matrix[Real]", as_matrix(table, "the table"))
    if not same_length(rows.length, power_of_two(d)):
        raise InputError(f"a table for {d} bits has {power_of_two(d)} rows, and this one has {rows.length}")
    patterns = tabulated(rows.length, lambda u: binary_digits(d, u))
    signs = 2 * patterns - 1
    return FeedForward(Affine(signs, 1 - patterns.sum(axis=1)), rows.T)
