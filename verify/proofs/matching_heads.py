"""Heads that look for a partner or for one token, which the proofs on pairs and on retrieval share."""

from attnproof.spec import (
    Int,
    Prop,
    all_of,
    boolean_vector,
    dimension,
    dot,
    every,
    exp,
    implies,
    integer,
    log,
    number,
    real,
    softmax,
    some,
    total,
    vector,
    where,
)
from attnproof.spec.language.terms import below
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.head_weights import head_between_its_values
from attnproof.verify.library.heads import head_ratio, mean
from attnproof.verify.library.sums import sum_order
from attnproof.verify.prover.derived import upto
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem

n, k, bound = dimension("n"), integer("k"), real("B")
m, v = vector("m", n), vector("v", n)
m1, v1, partner = vector("m", n + 1), vector("v", n + 1), boolean_vector("b", n)
output, rest, found = mean(m1, v1), upto(total(m1), n), some(n, partner.__getitem__)


def _weighed(j: Int) -> Prop:
    by_kind = implies(partner[j], m1[j] >= m1[n]) & implies(~partner[j], bound * n * m1[j] <= m1[n])
    return all_of(m1[j] >= 0, v1[j] == 1, by_kind)


@theorem(
    "head with a sentinel",
    [n, m1, v1, partner, bound, k],
    all_of(
        implies(found, output >= number(1) / 2),
        implies(~found, (output * (bound + 1) <= 1) & implies(m1[k] == 0, output * (bound + 1) < 1)),
    ),
    [below(k, n), bound > 0, m1[n] > 0, v1[n] == 0, every(n, _weighed)],
)
def head_with_a_sentinel(p: Proof) -> Theorem:
    """The last token has the value 0 and the others 1. A partner outweighs it, and it outweighs B·n of the rest."""
    sums = p.induct(n, lambda j: (upto(total(m1), j) >= 0) & (upto(dot(m1, v1), j) == upto(total(m1), j)))
    whole = p.show((total(m1) == rest + m1[n]) & (dot(m1, v1) == rest), sums)
    share, spare = p.lemma(head_ratio, n + 1, m1, v1, using=[sums, whole]), where(m1[k] == 0, m1[n], 0)
    large = p.induct(
        n, lambda j: (upto(total(m1), j) >= 0) & implies(some(j, partner.__getitem__), upto(total(m1), j) >= m1[n])
    )
    small = p.induct(n, lambda j: implies(~found, bound * n * upto(total(m1), j) <= j * m1[n] - where(k < j, spare, 0)))
    light = p.show(implies(~found, (bound * rest <= m1[n]) & implies(m1[k] == 0, bound * rest < m1[n])), small)
    return p.algebra(p.goal, large, light, share, whole, p.show((m1[n] > 0) & (bound > 0)))


z, y = real("z"), real("y")


head_mass = theorem(
    "head mass",
    [z, y],
    implies(z >= 0, exp(z) >= 1) & implies(z <= -log(y), y * exp(z) <= 1),
    [y > 0],
    effort=Effort.FULL,
)


ceiling = vector("s", n)


def _below_ceiling(j: Int) -> Prop:
    return all_of(m[j] >= 0, m[j] <= exp(ceiling[j]), v[j] >= 0, v[j] <= 1)


@theorem(
    "head peaked",
    [n, m, v, k, ceiling],
    abs(mean(m, v) - v[k]) <= number(1) / 4,
    [below(k, n), m[k] == exp(ceiling[k]), 4 * softmax(ceiling)[k] >= 3, every(n, _below_ceiling)],
)
def head_peaked(p: Proof) -> Theorem:
    """Token k has 3/4 of the weight even if the others' scores rise to the ceiling."""
    light = p.lemma(sum_order, n, m, ceiling.map(exp))
    inside = p.lemma(head_between_its_values, n, m, v, k, 0, 1)
    return p.algebra(p.goal, light, inside, m[k] == exp(ceiling[k]), 4 * softmax(ceiling)[k] >= 3)
