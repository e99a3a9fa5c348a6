"""Claims of the catalogue with one change that makes them false. Each function takes the true claim."""

from dataclasses import replace

from attnproof import impl
from attnproof.spec import (
    TERMS,
    Stack,
    Vec,
    all_of,
    equal,
    every,
    exp,
    greatest,
    implies,
    layer_norm,
    least,
    norm1,
    norm2,
    query,
    rotate,
    softmax,
    sqrt,
    t_softmax,
    tanh,
    total,
    where,
)
from attnproof.spec.lemmas import dispersion, heads, layernorm, learning, rotary, softmax_bounds, symmetry


def _with_part(claim, position, part):
    """The claim with one part of its conclusion, a conjunction, replaced."""
    assert claim.conclusion.op == "and"
    parts = list(claim.conclusion.args)
    parts[position] = part
    return replace(claim, conclusion=all_of(*parts))


def equal_scores_give_the_first_value(claim):
    s, v = softmax_bounds.s, softmax_bounds.v
    return _with_part(claim, -1, implies((s == s[0]).all(), softmax(s) @ v == v[0]))


def half_the_weight_off_the_top(claim):
    p, k, gamma = softmax_bounds.p, softmax_bounds.k, softmax_bounds.gamma
    return _with_part(claim, 0, 1 - p[k] <= 1 / (1 + exp(gamma)))


def half_the_distance_from_hardmax(claim):
    p, hard, m, u = softmax_bounds.p, softmax_bounds.hard, softmax_bounds.m, softmax_bounds.u
    return _with_part(claim, 0, norm1(p - hard) <= u / (m + u))


def the_weight_of_the_part_that_is_kept(claim):
    A, A1, Z1, Z2, v = softmax_bounds.A, softmax_bounds.A1, softmax_bounds.Z1, softmax_bounds.Z2, softmax_bounds.v
    return _with_part(claim, 1, abs(A - A1) <= (greatest(v) - least(v)) * Z1 / (Z1 + Z2))


def the_soft_maximum_is_the_maximum(claim):
    return _with_part(claim, 0, softmax_bounds.top <= softmax_bounds.soft)


def half_the_lipschitz_bound(claim):
    return _with_part(claim, 1, norm1(softmax_bounds.p - softmax_bounds.q) <= tanh(softmax_bounds.delta / 2))


def the_pair_attains_delta(claim):
    pair = softmax_bounds.pair
    return _with_part(claim, 1, norm1(softmax(pair) - softmax(-pair)) == softmax_bounds.delta)


def the_mean_divides_by_the_length(claim):
    n, d, X = heads.n, heads.d, heads.X
    means = impl.mean_head(d)(X)
    return replace(claim, conclusion=every(n, lambda i: every(d, lambda c: means[i, c] == total(X[: i + 1, c]) / n)))


def the_mean_gives_the_relative_position(claim):
    n, means = heads.n, impl.mean_head(1)(heads.marked)
    return replace(claim, conclusion=every(n, lambda i: means[i, 0] == (i + 1) / n))


def half_the_weight_off_the_target(claim):
    n, a, beta = heads.n, heads.a, heads.beta
    model = impl.lookup_transformer(beta)
    p = model.layers[0].heads[0].weights(model.embedded(TERMS, heads.requests))
    return replace(claim, conclusion=every(n, lambda i: 1 - p[i, a[i]] <= 1 / (1 + exp(beta))))


def lookup_is_exact_from_1_on(claim):
    return replace(claim, hypotheses=[heads.beta >= 1, *claim.hypotheses[1:]])


def selection_at_twice_the_rate(claim):
    n, chosen, leak = heads.n, heads.chosen, heads.n * exp(-heads.C)
    p = impl.select_head(heads.C).weights(heads.flagged)
    on_chosen = p.map(lambda row: total(Vec(n, lambda j: where(chosen[j], row[j], 0))))
    with_some = implies(chosen.any(), every(n + 1, lambda i: 1 - on_chosen[i] <= leak))
    with_none = implies(~chosen.any(), every(n + 1, lambda i: 1 - p[i, n] <= leak))
    return replace(claim, conclusion=with_some & with_none)


def layer_norm_keeps_the_variance(claim):
    normed = layernorm.normed
    return _with_part(claim, 1, normed @ normed == layernorm.d * layernorm.variance(layernorm.x))


def scaling_leaves_epsilon_alone(claim):
    x, b, c, eps = layernorm.x, layernorm.b, layernorm.c, layernorm.eps
    return replace(claim, conclusion=equal(layer_norm(c * x + b, eps), layer_norm(x, eps)))


def signs_need_no_negatives(claim):
    z, c, eps = layernorm.z, layernorm.c, layernorm.eps
    return replace(claim, conclusion=equal(layer_norm(c * z, eps), c / sqrt(c**2 + eps) * z))


def layer_norm_is_a_contraction(claim):
    x, y, eps = layernorm.x, layernorm.y, layernorm.eps
    return replace(claim, conclusion=norm2(layer_norm(x, eps) - layer_norm(y, eps)) <= norm2(x - y))


def layer_norm_keeps_a_centred_pair(claim):
    pair = Vec.of([layernorm.t, -layernorm.t])
    return replace(claim, conclusion=equal(layer_norm(pair), pair))


def _hashing(claim, eps, factor):
    a, c = layernorm.a, layernorm.c
    normed = layer_norm(Vec.of([c * a, c, -c * a, -c]), eps)
    return _with_part(claim, 0, equal(normed, factor * impl.layer_norm_hash(TERMS, a)))


def layer_norm_gives_the_unit_hash(claim):
    return _hashing(claim, eps=0, factor=1)


def hashing_ignores_epsilon(claim):
    return _hashing(claim, eps=3, factor=2)


def twice_the_gap_between_hashes(claim):
    first, second = (impl.layer_norm_hash(TERMS, a) for a in (layernorm.i, layernorm.j))
    return replace(claim, conclusion=first @ second <= 1 - 1 / layernorm.n**4)


def rotation_the_other_way(claim):
    q, k, theta, i, j = rotary.q, rotary.k, rotary.theta, rotary.i, rotary.j
    return replace(claim, conclusion=rotate(q, i, theta) @ rotate(k, j, theta) == q @ rotate(k, i - j, theta))


def no_weight_is_above_the_mean(claim):
    return _with_part(claim, -1, dispersion.highest <= 1 / dispersion.n)


def sensitivity_falls_as_a_square(claim):
    moved = abs(softmax(dispersion.s) @ dispersion.u - softmax(dispersion.t) @ dispersion.v)
    share = exp(dispersion.delta) / dispersion.n**2 + dispersion.eta / 2
    return replace(claim, conclusion=moved <= dispersion.D * share + dispersion.kappa)


def symmetry_under_a_causal_mask(claim):
    def causal_layer(depth):
        layer = symmetry.layer(depth)
        return replace(layer, heads=[replace(head, mask="causal") for head in layer.heads])

    decoder, X, f = Stack(symmetry.L, causal_layer), symmetry.X, symmetry.f
    return replace(claim, conclusion=equal(decoder(X[f]), decoder(X)[f]))


def descent_from_a_query_of_the_other_sign(claim):
    N, L, W0, x = learning.N, learning.L, learning.W0, learning.x
    prompt = learning.X.zip(learning.Y, Vec.concat).append(x.concat(W0 @ x))
    last_row = impl.descent_layers(W0, learning.eta, N, L)(prompt)[N]
    return replace(claim, conclusion=equal(last_row, x.concat(-(learning.descended(L) @ x))))


def clipping_within_a_quarter_step(claim):
    a, b, P, beta, h = learning.a, learning.b, learning.P, learning.beta, learning.h
    completion = t_softmax(TERMS, impl.clip_context(TERMS, a, b, P, beta), query(TERMS, Vec.of([learning.z])))[0]
    return replace(claim, conclusion=abs(completion - learning.clipped) <= h / 4 + (b - a) * P * exp(-beta * h**2))
