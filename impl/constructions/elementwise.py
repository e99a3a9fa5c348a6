"""Contexts from networks, and back."""

from attnproof.spec.language.arithmetic import S
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.attention import Network, Tokens


def network_to_context(net: Network[S]) -> Tokens[S]:
    """keyᵢ = (aᵢ, bᵢ) and valueᵢ = cᵢ.

    >>> from attnproof.spec import Network, Vec
    >>> net = Network(Vec.of([Vec.of([2])]), Vec.of([1]), Vec.of([Vec.of([3])]))
    >>> network_to_context(net).keys
    Vec([Vec([2, 1])])
    """
    return Tokens(net.a.zip(net.b, lambda a, b: a.append(b)), net.c)


def context_to_network(context: Tokens[S]) -> Network[S]:
    """The inverse of `network_to_context`.

    >>> from attnproof.spec import Tokens, Vec
    >>> tokens = Tokens(Vec.of([Vec.of([2, 1])]), Vec.of([Vec.of([3])]))
    >>> context_to_network(tokens).b
    Vec([1])
    """
    keys = context.keys
    return Network(keys.map(Vec.without_last), keys[:, -1], context.values)
