"""The ReLU networks meet the same predicates as the continuous maps of Lemmas D.1 and D.2."""

from collections.abc import Iterator
from dataclasses import replace

from attnproof.impl.constructions import relu
from attnproof.spec.claim import Claim
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.folds import dot, total
from attnproof.spec.language.operators import maximum
from attnproof.spec.language.terms import Int, Real, below, expect, where
from attnproof.spec.language.vectors import Index, Matrix, Vec
from attnproof.spec.lemmas.append import append_relu, radius, tau
from attnproof.spec.lemmas.threshold import a, b, ell, threshold_relu, x
from attnproof.spec.transformer.attention import Affine, relu_network
from attnproof.verify.arguments import Argument
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs import sums
from attnproof.verify.tactics.derived import entries, sides, upto
from attnproof.verify.tactics.scripts import Proof, Script


def _reads(p: Proof, layer: Affine[Real], unit: Index, coordinate: Int) -> Theorem:
    """That a unit of the first layer reads one coordinate of x."""
    row = dot(layer.weight[unit], x)
    return p.induct(ell, lambda k: upto(row, k) == where(below(coordinate, k), x[coordinate], 0))


def _threshold(layers: list[Affine[Real]]) -> Script:
    second = dot(layers[1].weight[0], layers[0](TERMS, x).map(TERMS.relu))
    over_a, over_b = total(x.map(lambda t: maximum(t - a, 0))), total(x.map(lambda t: maximum(t - b, 0)))

    def script(p: Proof) -> None:
        smooth, high, low = sides(p.goal)
        p.show(smooth, why="The network is continuous, by closure")
        half = p.induct(
            ell,
            lambda k: upto(second, k) * (b - a) == -upto(over_a, k),
            lambda inner, k: [_reads(inner, layers[0], k, k)],
            why="The first ℓ hidden units contribute −Σ relu(xᵢ − a)/(b − a)",
        )
        whole = p.induct(
            ell,
            lambda k: (upto(second, ell + k) - upto(second, ell)) * (b - a) == upto(over_b, k),
            lambda inner, k: [_reads(inner, layers[0], ell + k, k), kernel.unfold("sum", entries(second), ell + k)],
            why="The other ℓ contribute Σ relu(xᵢ − b)/(b − a)",
        )

        def saturated(inner: Proof) -> Theorem:
            inner.fix(x)
            return inner.induct(ell, lambda k: upto(over_a, k) - upto(over_b, k) >= b - a, start=1)

        def silent(inner: Proof) -> Theorem:
            inner.fix(x)
            return inner.induct(ell, lambda k: upto(over_a, k) == upto(over_b, k))

        p.nested(high, saturated, half, whole, why="If all xᵢ ≥ b, the ramps add up to at least 1")
        p.nested(low, silent, half, whole, why="If all xᵢ < a, they add up to 0")

    return script


def _append(layers: list[Affine[Real]]) -> Script:
    first = layers[0](TERMS, x).map(TERMS.relu)
    second = layers[1](TERMS, first).map(TERMS.relu)

    def coordinate(p: Proof, j: Int) -> Iterator[Theorem]:
        """Output j reads two units of the second layer, and each of those the hinges and at most one xᵢ."""
        yield sums.sparse(p, dot(layers[2].weight[j], second), j, ell + 1 + j)
        for hinge in (ell, ell + 1):
            yield _reads(p, layers[0], hinge, ell - 1)
        for unit, i in ((j, expect(Int, where(j < ell, j, -1))), (ell + 1 + j, j - 1)):
            yield sums.sparse(p, dot(layers[1].weight[unit], first), i, ell, ell + 1)
            yield _reads(p, layers[0], i, i)

    def case(p: Proof) -> Theorem:
        p.fix(x)
        return p.each(p.goal, coordinate)

    def script(p: Proof) -> None:
        smooth, low, high = sides(p.goal)
        p.show(smooth, why="The network is continuous, by closure")
        p.nested(low, case, why="Where x_ℓ ≤ 1 in the box, both hinges are 0 and only (x, 1) passes")
        p.nested(high, case, why="Where x_ℓ ≥ τ in the box, the ramp is 1 and only (0, x) passes")

    return script


def _with_weights(claim: Claim, layers: list[Affine[Real]]) -> Claim:
    """The same claim, printed with a name for each weight matrix and bias whose size is not fixed."""
    names: dict[str, Vec[Real] | Matrix[Real]] = {}
    for k, layer in enumerate(layers, 1):
        if not isinstance(layer.bias.length, int):
            names |= {f"W{k}": layer.weight, f"b{k}": layer.bias}
    return replace(claim, notation={**names, **claim.notation})


def arguments() -> Iterator[Argument]:
    thresholding = relu.threshold_layers(TERMS, ell, a, b)
    claim = threshold_relu(lambda z: relu_network(TERMS, thresholding, z)[0])
    yield Argument(_with_weights(claim, thresholding), _threshold(thresholding))
    appending = relu.append_layers(TERMS, ell, radius, tau)
    claim = append_relu(lambda z: relu_network(TERMS, appending, z))
    yield Argument(_with_weights(claim, appending), _append(appending))
