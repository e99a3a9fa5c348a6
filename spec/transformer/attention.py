"""The definitions that the statements speak of: networks, contexts and attention.

N(x)              = Σᵢ σ(aᵢ·x + bᵢ) cᵢ
T_σ(context, q)   = Σᵢ σ(keyᵢ·q) valueᵢ
T_softmax(…, q)   = Σᵢ exp(keyᵢ·q) / Σⱼ exp(keyⱼ·q) · valueᵢ
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, cast, overload

from attnproof.spec.language.arithmetic import TERMS, Arithmetic, S
from attnproof.spec.language.definitions import definition
from attnproof.spec.language.terms import Real
from attnproof.spec.language.vectors import Matrix, Vec, expect_vector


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
        return self.weight.zip(self.bias, lambda row, bias: xp.dot(row, v) + bias)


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
    return rows.transpose().map(lambda column: xp.dot(weights, column))


def preactivations(xp: Arithmetic[S], net: Network[S], x: Vec[S]) -> Vec[S]:
    return Affine(net.a, net.b)(xp, x)


def network(xp: Arithmetic[S], sigma: Callable[[S], S], net: Network[S], x: Vec[S]) -> Vec[S]:
    """Σᵢ σ(aᵢ·x + bᵢ) cᵢ.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> net = Network(Vec.of([Vec.of([2])]), Vec.of([1]), Vec.of([Vec.of([3])]))
    >>> network(TERMS, exp, net, Vec.of([real("x")]))
    Vec([exp(2*x + 1)*3])
    """
    return mix(xp, preactivations(xp, net, x).map(sigma), net.c)


def relu_network(xp: Arithmetic[S], layers: list[Affine[S]], x: Vec[S]) -> Vec[S]:
    """Affine layers with a ReLU after each but the last.

    >>> from attnproof.spec import TERMS, Affine, Vec, real
    >>> layer = Affine(Vec.of([Vec.of([2])]), Vec.of([1]))
    >>> relu_network(TERMS, [layer, layer], Vec.of([real("x")]))
    Vec([2*max(2*x + 1, 0) + 1])
    """
    for layer in layers[:-1]:
        x = layer(xp, x).map(xp.relu)
    return layers[-1](xp, x)


def query(xp: Arithmetic[S], x: Vec[S]) -> Vec[S]:
    """(x, 1).

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> query(TERMS, Vec.of([real("x")]))
    Vec([x, 1])
    """
    return x.append(xp.number(1))


def scores(xp: Arithmetic[S], keys: Matrix[S], q: Vec[S]) -> Vec[S]:
    return keys.map(lambda key: xp.dot(key, q))


@overload
def softmax(xp: Vec[Real]) -> Vec[Real]: ...
@overload
def softmax(xp: Arithmetic[S], s: Vec[S]) -> Vec[S]: ...
def softmax(xp: Arithmetic[S] | Vec[Real], s: Vec[S] | None = None) -> Vec[S] | Vec[Real]:
    """exp(sᵢ) / Σⱼ exp(sⱼ). In a statement, write ``softmax(s)``; in a construction, ``softmax(xp, s)``.

    >>> from attnproof.spec import dimension, vector
    >>> softmax(vector("s", dimension("n")))[0]
    softmax(s)[0]
    """
    if isinstance(xp, Arithmetic) and s is not None:
        return _softmax(xp, s)
    return _softmax(TERMS, expect_vector(cast("Vec[Real]", xp)))


@definition("softmax")
def _softmax(xp: Arithmetic[S], s: Vec[S]) -> Vec[S]:
    weights = s.map(xp.exp)
    normaliser = xp.sum(weights)
    return weights.map(lambda w: w / normaliser)


def t_sigma(xp: Arithmetic[S], sigma: Callable[[S], S], context: Tokens[S], q: Vec[S]) -> Vec[S]:
    """Σᵢ σ(keyᵢ·q) valueᵢ.

    >>> from attnproof.spec import TERMS, Network, Tokens, Vec, exp, real
    >>> tokens = Tokens(Vec.of([Vec.of([2, 1])]), Vec.of([Vec.of([3])]))
    >>> t_sigma(TERMS, exp, tokens, Vec.of([real("x"), 1]))
    Vec([exp(2*x + 1*1)*3])
    """
    return mix(xp, scores(xp, context.keys, q).map(sigma), context.values)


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
    s = scores(xp, prompt.map(lambda z: w.key(xp, z)), w.query(xp, u)).map(lambda t: w.scale * t)
    return w.output(xp, mix(xp, softmax(xp, s), prompt.map(lambda z: w.value(xp, z))))
