"""The definitions that the statements speak of: networks, contexts and attention.

N(x)              = Σᵢ σ(aᵢ·x + bᵢ) cᵢ
T_σ(context, q)   = Σᵢ σ(keyᵢ·q) valueᵢ
T_softmax(…, q)   = Σᵢ exp(keyᵢ·q) / Σⱼ exp(keyⱼ·q) · valueᵢ
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, cast, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S, Terms
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.arrays.reductions import on_vectors
from attnproof.spec.language.definitions import definition
from attnproof.spec.language.indices import LengthMismatch, same_length
from attnproof.spec.language.systems import constant_matrix, constant_vector, construction
from attnproof.spec.language.terms import Real
from attnproof.spec.language.vectors import E, Matrix, Vec, expect_vector, vec


@dataclass(frozen=True)
class Network(Generic[S]):
    """One hidden layer of n units: a is n × d, b has n entries, and c is n × d'.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> net = Network(Vec.of([Vec.of([2])]), Vec.of([1]), Vec.of([Vec.of([3])]))
    >>> net.b
    Vec([1])
    """

    a: Matrix[S]
    b: Vec[S]
    c: Matrix[S]


@dataclass(frozen=True)
class Tokens(Generic[S]):
    """A context of n tokens: keys is n × (d + 1), and values is n × d'.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> tokens = Tokens(Vec.of([Vec.of([2, 1])]), Vec.of([Vec.of([3])]))
    >>> tokens.keys.length
    1
    """

    keys: Matrix[S]
    values: Matrix[S]


@dataclass(frozen=True)
class Affine(Generic[S]):
    """The map v ↦ weight·v + bias.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> Affine(Vec.of([Vec.of([2])]), Vec.of([1]))(TERMS, Vec.of([real("x")]))
    Vec([2*x + 1])
    """

    weight: Matrix[S]
    bias: Vec[S]

    def __call__(self, xp: Arithmetic[S], v: Vec[S]) -> Vec[S]:
        weight, bias = constant_matrix(xp, self.weight), constant_vector(xp, self.bias)
        if not same_length(weight.length, bias.length):
            raise LengthMismatch(f"weights with {weight.length} rows need as many biases, not {bias.length}")
        return weight @ constant_vector(xp, v) + bias


@dataclass(frozen=True)
class Projections(Generic[S]):
    """The weights of an attention head. `scale` is 1/√h in the usual layer."""

    query: Affine[S]
    key: Affine[S]
    value: Affine[S]
    output: Affine[S]
    scale: S


def mix(xp: Arithmetic[S], weights: Vec[S], rows: Matrix[S]) -> Vec[S]:
    """Σᵢ weightsᵢ · rowsᵢ."""
    return weights @ rows


def preactivations(xp: Arithmetic[S], net: Network[S], x: Vec[S]) -> Vec[S]:
    return Affine(net.a, net.b)(xp, x)


@construction
def network(xp: Arithmetic[S], sigma: Callable[[S], S], net: Network[S], x: Vec[S]) -> Vec[S]:
    """Σᵢ σ(aᵢ·x + bᵢ) cᵢ.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> net = Network(Vec.of([Vec.of([2])]), Vec.of([1]), Vec.of([Vec.of([3])]))
    >>> network(TERMS, exp, net, Vec.of([real("x")]))
    Vec([exp(2*x + 1)*3])
    """
    return mix(xp, preactivations(xp, net, x)._each(sigma), net.c)


@construction
def relu_network(xp: Arithmetic[S], layers: list[Affine[S]], x: Vec[S]) -> Vec[S]:
    """Affine layers with a ReLU after each but the last.

    >>> from attnproof.spec import TERMS, Affine, Vec, real
    >>> layer = Affine(Vec.of([Vec.of([2])]), Vec.of([1]))
    >>> relu_network(TERMS, [layer, layer], Vec.of([real("x")]))
    Vec([2*max(2*x + 1, 0) + 1])
    """
    for layer in layers[:-1]:
        x = layer(xp, x)._each(xp.relu)
    return layers[-1](xp, x)


@construction
def query(xp: Arithmetic[S], x: Vec[S]) -> Vec[S]:
    """(x, 1).

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> query(TERMS, Vec.of([real("x")]))
    Vec([x, 1])
    """
    return x.append(xp.number(1))


def scores(xp: Arithmetic[S], keys: Matrix[S], q: Vec[S]) -> Vec[S]:
    return keys @ q


@overload
def softmax(xp: Vec[E], *, axis: int = -1) -> Vec[E]: ...
@overload
def softmax(xp: Arithmetic[S], s: Vec[S]) -> Vec[S]: ...
def softmax(xp: Arithmetic[S] | Vec[object], s: Vec[S] | None = None, *, axis: int = -1) -> Vec[object]:
    """exp(sᵢ) / Σⱼ exp(sⱼ), along the last axis or another. In a construction, write ``softmax(xp, s)``.

    >>> Q, K, V = (matrix(name, dimension("n"), dimension("d")) for name in "QKV")
    >>> softmax(Q @ K.T / sqrt(dimension("d"))) @ V
    softmax(Q @ K.T/sqrt(d)) @ V
    """
    if isinstance(xp, Arithmetic) and not isinstance(xp, Terms):
        scores = constant_vector(xp, s)
        if scores.ndim != 1 or axis not in (0, -1):
            raise InputError("in a construction, softmax takes one vector; for a matrix write S.map(...)")
        return _softmax(xp, scores)
    if s is not None and not isinstance(xp, Terms):
        raise InputError("softmax has no second argument: write softmax(beta * s) to scale, or softmax(S, axis=0)")
    array = symbolic(expect_vector(cast("Vec[Real]", s if isinstance(xp, Terms) else xp)))
    result = on_vectors(lambda row: symbolic(_softmax(TERMS, vec(row))), array, axis)
    return vec(result if array.ndim == 1 else result.typed_as_one("softmax", array, *[f"axis={axis}"] * (axis != -1)))


@definition("softmax")
def _softmax(xp: Arithmetic[S], s: Vec[S]) -> Vec[S]:
    weights = s._each(xp.exp)
    return weights / xp.sum(weights)


@construction
def t_sigma(xp: Arithmetic[S], sigma: Callable[[S], S], context: Tokens[S], q: Vec[S]) -> Vec[S]:
    """Σᵢ σ(keyᵢ·q) valueᵢ.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> tokens = Tokens(Vec.of([Vec.of([2, 1])]), Vec.of([Vec.of([3])]))
    >>> t_sigma(TERMS, exp, tokens, Vec.of([real("x"), 1]))
    Vec([exp(2*x + 1*1)*3])
    """
    return mix(xp, scores(xp, context.keys, q)._each(sigma), context.values)


@construction
def t_softmax(xp: Arithmetic[S], context: Tokens[S], q: Vec[S]) -> Vec[S]:
    """The mean of the values, weighted by the softmax of keyᵢ·q.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> tokens = Tokens(Vec.of([Vec.of([2, 1])]), Vec.of([Vec.of([3])]))
    >>> t_softmax(TERMS, tokens, Vec.of([real("x"), 1]))
    Vec([exp(2*x + 1*1)/exp(2*x + 1*1)*3])
    """
    return mix(xp, softmax(xp, scores(xp, context.keys, q)), context.values)


def head(xp: Arithmetic[S], w: Projections[S], prompt: Matrix[S], u: Vec[S]) -> Vec[S]:
    """What a head with weights writes at the token u when it attends to the prompt."""
    s = scores(xp, prompt._each(lambda z: w.key(xp, z)), w.query(xp, u))._each(lambda t: w.scale * t)
    return w.output(xp, mix(xp, softmax(xp, s), prompt._each(lambda z: w.value(xp, z))))
