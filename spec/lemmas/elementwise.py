"""The note's corollary for elementwise attention, and the correspondence with networks that proves it."""

from collections.abc import Callable

from attnproof.spec.claim import Claim
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.quantifiers import equal, every, exists
from attnproof.spec.language.terms import Prop, Real, all_of
from attnproof.spec.language.vectors import Matrix
from attnproof.spec.lemmas.leshno import (
    CONTINUOUS_ACTIVATION,
    PRINTED_ACTIVATION,
    TARGET,
    K,
    N,
    a,
    approximates,
    b,
    c,
    context,
    d,
    d_out,
    eps,
    f,
    keys,
    n,
    net,
    q,
    sigma,
    values,
    x,
)
from attnproof.spec.transformer.attention import Network, Tokens, network, t_sigma

T = t_sigma(TERMS, sigma, context, q)


def _same(u: Matrix[Real], v: Matrix[Real]) -> Prop:
    rows = u.zip(v, equal)
    return every(rows.length, rows.__getitem__)


def equivalence(
    to_context: Callable[[Network[Real]], Tokens[Real]], to_network: Callable[[Tokens[Real]], Network[Real]]
) -> Claim:
    net_again, context_again = to_network(to_context(net)), to_context(to_network(context))
    return Claim(
        "elementwise.equivalence",
        [sigma, d, d_out, n, a, b, c, keys, values, x],
        conclusion=all_of(
            equal(t_sigma(TERMS, sigma, to_context(net), q), N),
            equal(T, network(TERMS, sigma, to_network(context), x)),
            all_of(_same(net_again.a, a), equal(net_again.b, b), _same(net_again.c, c)),
            all_of(_same(context_again.keys, keys), _same(context_again.values, values)),
        ),
        says="Networks and contexts correspond one to one, and T_σ(context, (x, 1)) equals the network.",
        source="note, remark",
        notation={"q": q, "N": N, "T": T},
    )


ELEMENTWISE_PRINTED = Claim(
    "elementwise.printed",
    [sigma, d, d_out, K, f, eps],
    hypotheses=[*PRINTED_ACTIVATION, *TARGET],
    conclusion=exists([n, keys, values], approximates(T)),
    says="For any non-polynomial, locally bounded, piecewise continuous σ, some context brings T_σ within ε of f on K.",
    source="note, corollary as printed",
    expected="refuted",
    repaired_by="elementwise.universal",
    notation={"q": q, "T": T},
)

ELEMENTWISE_UNIVERSAL = Claim(
    "elementwise.universal",
    [sigma, d, d_out, K, f, eps],
    hypotheses=[*CONTINUOUS_ACTIVATION, *TARGET],
    conclusion=exists([n, keys, values], approximates(T)),
    says="For any continuous non-polynomial σ, some context brings T_σ within ε of f on K.",
    source="note, corollary, repaired",
    notation={"q": q, "T": T},
)
