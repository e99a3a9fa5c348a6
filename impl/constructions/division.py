"""Lemma D.3, repaired: a ReLU network that comes close to it on all of ℝ^ℓ. Run it with `spec.relu_network`.

No network divides or multiplies exactly. This one does both by combs: means of units relu(u + k·v), k = 0, 1, ….
Each affine map is written as a function that is linear in its input h and in `one`, and its weights are read off.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from attnproof.spec.language.arithmetic import Arithmetic, S
from attnproof.spec.language.functions import eye
from attnproof.spec.language.indices import Index, as_index
from attnproof.spec.language.systems import constant, constant_matrix, construction
from attnproof.spec.language.vectors import Vec, choose
from attnproof.spec.transformer.attention import Affine


def weights_of(xp: Arithmetic[S], inputs: Index, function: Callable[[Vec[S], S], Vec[S]]) -> Affine[S]:
    """The map h ↦ function(h, 1)."""
    zero = xp.number(0)
    columns = constant_matrix(xp, eye(inputs)).map(lambda unit: function(unit, zero))
    return Affine(columns.T, function(xp.repeat(inputs, zero), xp.number(1)))


def comb_layers(xp: Arithmetic[S], base: Affine[S], step: Affine[S], teeth: Index) -> list[Affine[S]]:
    """Two layers, after which unit j holds the mean of relu(baseⱼ + k·stepⱼ) over k < teeth."""
    combs, zero, share = base.bias.length, xp.number(0), 1 / constant(xp, teeth)

    def tooth(first: Vec[S], stride: Vec[S], unit: Index) -> S:
        return first._at(unit // teeth) + constant(xp, unit % teeth) * stride._at(unit // teeth)

    def averaging(j: Index, unit: Index) -> S:
        return choose((j * teeth <= unit) & (unit < j * teeth + teeth), lambda: share, lambda: zero)

    units = combs * teeth
    columns = base.weight.T.zip(step.weight.T, lambda first, stride: xp.vector(units, partial(tooth, first, stride)))
    return [
        Affine(columns.T, xp.vector(units, partial(tooth, base.bias, step.bias))),
        Affine(xp.vector(combs, lambda j: xp.vector(units, partial(averaging, j))), xp.repeat(combs, zero)),
    ]


def differences(xp: Arithmetic[S], ell: Index, h: Vec[S]) -> Vec[S]:
    """The first ℓ entries less the next ℓ."""
    return xp.vector(ell, lambda j: h[j] - h[ell + j])


def measuring_layers(xp: Arithmetic[S], ell: Index, rho: S, tau: S) -> list[Affine[S]]:
    """x ↦ (relu(x), relu(−x), s − ρ, r), where s = max(‖x‖₁, ρ) and r ramps from x[−1] = 1 to τ. This is exact."""
    zero, one, identity = xp.number(0), xp.number(1), constant_matrix(xp, eye(ell))
    kept, nothing = constant_matrix(xp, eye(2 * ell)), xp.repeat(2 * ell, zero)
    added = xp.repeat(2 * ell, one).append(zero).append(zero)
    ramp = nothing.append(1 / (tau - 1)).append(-1 / (tau - 1))
    return [
        Affine(
            identity.concat(-identity).append(identity.last).append(identity.last), nothing.append(-one).append(-tau)
        ),
        Affine(
            kept.map(lambda row: row.append(zero).append(zero)).append(added).append(ramp),
            nothing.append(-rho).append(zero),
        ),
    ]


def dividing(xp: Arithmetic[S], ell: Index, rho: S, teeth: Index) -> tuple[Affine[S], Affine[S]]:
    """Combs j and ℓ + j differ by about pⱼ = (xⱼ + s)/2s, the share of k with xⱼ + s > 2s·k/teeth. The last keeps r."""

    def base(h: Vec[S], one: S) -> Vec[S]:
        raised = (differences(xp, ell, h) + h[2 * ell] + rho * one) * (constant(xp, teeth) / (2 * rho))
        return raised.concat(raised - one).append(h.last)

    def step(h: Vec[S], one: S) -> Vec[S]:
        return xp.repeat(2 * ell, -one - h[2 * ell] / rho).append(xp.number(0))

    return weights_of(xp, 2 * ell + 2, base), weights_of(xp, 2 * ell + 2, step)


def blending(xp: Arithmetic[S], ell: Index, teeth: Index) -> tuple[Affine[S], Affine[S]]:
    """With a = (p, 1) and b = (1/2, p), the combs hold about (2 − r ± (a − b))²/6, and exactly 2b − a + 1."""
    spacing = 3 / constant(xp, teeth)

    def base(h: Vec[S], one: S) -> Vec[S]:
        a, b = differences(xp, ell, h).append(one), differences(xp, ell, h).prepend(one / 2)
        squared = (a - b).concat(b - a) + 2 * one - h.last - spacing / 2 * one
        return squared.concat(2 * b - a + one)

    def step(_: Vec[S], one: S) -> Vec[S]:
        return xp.repeat(2 * ell + 2, -spacing * one).concat(xp.repeat(ell + 1, xp.number(0)))

    return weights_of(xp, 2 * ell + 1, base), weights_of(xp, 2 * ell + 1, step)


def output_layer(xp: Arithmetic[S], ell: Index) -> Affine[S]:
    """The two squares differ by a multiple of (2 − r)(a − b), which gives 2·((1 − r)a + rb) − 1."""

    def output(h: Vec[S], one: S) -> Vec[S]:
        return xp.vector(ell + 1, lambda j: 3 * (h[j] - h[ell + 1 + j]) + 2 * h[2 * ell + 2 + j] - 3 * one)

    return weights_of(xp, 3 * ell + 3, output)


@construction
def normalize_layers(
    xp: Arithmetic[S], ell: Index, rho: S, n: Index, m: Index, tau: S | None = None
) -> list[Affine[S]]:
    """A network within 2/n + 2/m² of `normalize` on all of ℝ^ℓ. It divides with n teeth, and multiplies with m.

    >>> xp = Floats()
    >>> network = normalize_layers(xp, 2, xp.number(1), 64, 16)
    >>> [round(float(t), 1) for t in relu_network(xp, network, Vec.of([xp.number(4), xp.number(1)]))]
    [0.8, 0.2, 1.0]
    """
    ell, n, m = as_index(ell), as_index(n), as_index(m)
    return [
        *measuring_layers(xp, ell, rho, xp.number(2) if tau is None else tau),
        *comb_layers(xp, *dividing(xp, ell, rho, n), n),
        *comb_layers(xp, *blending(xp, ell, m), m),
        output_layer(xp, ell),
    ]


def teeth_for(eps: Fraction) -> tuple[int, int]:
    """Powers of two n and m with 2/n + 2/m² ≤ ε. Floats hold their reciprocals exactly."""
    n = 1 << (2 // eps).bit_length()
    return n, 1 << ((2 // (eps - Fraction(2, n))).bit_length() + 1) // 2
