"""Contexts from networks, and back."""

from attnproof.spec.language.arithmetic import S
from attnproof.spec.transformer.attention import Network, Tokens


def network_to_context(net: Network[S]) -> Tokens[S]:
    """keyᵢ = (aᵢ, bᵢ) and valueᵢ = cᵢ."""
    return Tokens(net.a.zip(net.b, lambda a, b: a.append(b)), net.c)


def context_to_network(context: Tokens[S]) -> Network[S]:
    """The inverse of `network_to_context`."""
    keys = context.keys
    return Network(keys.map(lambda key: key.without_last()), keys.map(lambda key: key.last), context.values)
