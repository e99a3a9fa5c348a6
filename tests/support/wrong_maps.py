"""The maps and networks of Lemmas D.1 to D.3, each with one fault."""

from dataclasses import replace

from attnproof.impl.constructions.append import append_layers, blend
from attnproof.impl.constructions.division import measuring_layers
from attnproof.impl.constructions.threshold import ramp, threshold_layers
from attnproof.spec import Affine


def _ramp(xp, t, a, b, between):
    """0 below a, 1 from b on, and the given value between them."""

    def below_b():
        return xp.branch(a, "le", t, lambda: between, lambda: xp.number(0))

    return xp.branch(b, "le", t, lambda: xp.number(1), below_b)


def steep_ramp(xp, t, a, b):
    return _ramp(xp, t, a, b, (t - a) / (b - a) * 1001 / 1000)


def raised_ramp(xp, t, a, b):
    return _ramp(xp, t, a, b, (t - a) / (b - a) + xp.number(1) / 10**30)


def ramp_undefined_at_0(xp, t, a, b):
    return _ramp(xp, t, a, b, (t - a) * t / ((b - a) * t))


def threshold_by_a_sum(xp, x, a, b):
    return 1 - xp.sum(x.map(lambda t: 1 - ramp(xp, t, a, b)))


def threshold_with_one_more_layer(xp, ell, a, b):
    identity = Affine(xp.of([xp.of([xp.number(1)])]), xp.of([xp.number(0)]))
    return [*threshold_layers(xp, ell, a, b), identity]


def threshold_with_a_shallow_slope(xp, ell, a, b):
    hinges, summing, output = threshold_layers(xp, ell, a, b)
    return [hinges, replace(summing, weight=summing.weight * 999 / 1000), output]


def blend_with_the_zero_last(xp, t, v, tau=None):
    g = 1 - ramp(xp, t, xp.number(1), xp.number(2) if tau is None else tau)
    return g * v.append(xp.number(1)) + (1 - g) * v.append(xp.number(0))


def blend_that_ends_early(xp, t, v, tau=None):
    return blend(xp, t, v, xp.number(3) / 2 if tau is None else tau)


def append_by_the_first_entry(xp, x, tau=None):
    return blend(xp, x[0], x, tau)


def append_layers_that_end_early(xp, ell, radius, tau=None):
    return append_layers(xp, ell, radius, xp.number(3) / 2 if tau is None else tau)


def append_layers_with_half_the_gain(xp, ell, radius, tau=None):
    """The last two inputs of the second layer are the hinges of the ramp."""
    hinges, gates, output = append_layers(xp, ell, radius, tau)
    weight = gates.weight.map(lambda row: row[:ell].append(row[ell] / 2).append(row[ell + 1] / 2))
    return [hinges, replace(gates, weight=weight), output]


def normalize_without_a_floor(xp, x, rho, tau=None):
    return blend(xp, x.last, x / xp.sum(x.map(xp.abs)), tau)


def normalize_in_the_maximum_norm(xp, x, rho, tau=None):
    return blend(xp, x.last, x / xp.max(xp.norm(x), rho), tau)


def measuring_with_the_signs_swapped(xp, ell, rho, tau):
    """The first 2ℓ units hold relu(−x) and then relu(x)."""
    splitting, adding = measuring_layers(xp, ell, rho, tau)
    weight = (-splitting.weight[: 2 * ell]).concat(splitting.weight[2 * ell :])
    return [replace(splitting, weight=weight), adding]
