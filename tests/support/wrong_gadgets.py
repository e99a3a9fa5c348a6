"""The feed-forward gadgets, each with one fault."""

from dataclasses import replace

from attnproof.impl.constructions.gadgets import (
    boolean_layer,
    cancel_residual,
    if_layer,
    minmax_layer,
    step_layer,
    zero_test_layer,
)
from attnproof.impl.constructions.pieces import bent_line, pieces_layer, square_stack
from attnproof.spec import Stack, Vec, eye, number


def _with_hidden(layer, **changes):
    return replace(layer, hidden=replace(layer.hidden, **changes))


def _with_output(layer, **changes):
    return replace(layer, output=replace(layer.output, **changes))


def zero_test_with_half_the_bend():
    return replace(zero_test_layer(), output=[[1, -1, 1]])


def step_that_keeps_rising(start=-1, end=0):
    return replace(step_layer(start, end), output=[[1, 0]])


def max_without_the_negative_part():
    return replace(minmax_layer(), output=[[1, -1, -1, 0], [1, 0, 0, 1]])


def if_with_its_units_swapped(d, low=0, high=1):
    layer = if_layer(d, low, high)
    return _with_hidden(layer, weight=layer.hidden.weight[d:].concat(layer.hidden.weight[:d]))


def if_that_ignores_its_range(d, low=0, high=1):
    return if_layer(d, 0, 1)


def cancelling_the_absolute_value(hidden, output):
    weight = output.weight.zip(eye(output.bias.length), lambda row, unit: row.concat(-unit).concat(-unit))
    return _with_output(cancel_residual(hidden, output), weight=weight)


def table_that_ignores_extra_ones(d, table):
    """Its weights are the bits, and not their signs."""
    layer = boolean_layer(d, table)
    return _with_hidden(layer, weight=(layer.hidden.weight + 1) / 2)


def line_whose_slopes_add_up(x, start, slopes):
    return _with_output(bent_line(x, start, slopes), weight=Vec.of([slopes.append(-slopes[0])]))


def line_that_is_flat_on_the_left(x, start, slopes):
    layer = bent_line(x, start, slopes)
    return _with_output(layer, weight=Vec.of([layer.output.weight[0].without_last().append(number(0))]))


def pieces_that_start_at_0(knots, values):
    return _with_output(pieces_layer(knots, values), bias=Vec.of([number(0)]))


def square_with_shares_that_halve(depth):
    def layer(k):
        right, share = square_stack(depth).layer(k), 1 / number(2) ** (k + 1)
        return replace(right, feed_forward=replace(right.feed_forward, output=[[1, -4], [-2 * share, 4 * share]]))

    return Stack(depth, layer)
