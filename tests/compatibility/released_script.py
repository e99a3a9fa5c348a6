"""Softmax approaches hardmax, for every number of tokens. Run: attnproof verify examples/hardmax.py"""

from attnproof.spec import TERMS, Claim, dimension, every, exp, implies, real, softmax, total, vector, where
from attnproof.verify import proves, upto

n, top, gap = dimension("n"), dimension("t"), real("γ")
s = vector("s", n)
leak = exp(-gap)


def top_weighs(name, least, **details):
    """A token whose score leads all others by γ has at least this weight."""

    def if_leading(t):
        leads = every(n, lambda j: implies(j != t, s[j] <= s[t] - gap))
        return implies(leads, softmax(TERMS, s)[t] >= least)

    return Claim(name, [n, s, gap], hypotheses=[gap > 0], conclusion=every(n, if_leading), **details)


@proves(top_weighs("hardmax", 1 - (n - 1) * leak, says="The top weight is at least 1 − (n − 1)·exp(−γ)."))
def hardmax(p):
    p.fix(top)
    z = total(s.map(exp))
    small = p.induct(
        n,
        lambda k: upto(z, k) <= exp(s[top]) * where(top < k, 1 + (k - 1) * leak, k * leak),
        lambda step, _: [step.fact("exp of a sum", s[top], -gap)],
        why="Each other token adds at most exp(−γ) times the top token's share",
    )
    signs = p.show((z > 0) & (exp(s[top]) > 0) & (leak > 0) & (top < n) & (n >= 1))
    return p.algebra(p.goal, small, signs, why="1/(1 + u) ≥ 1 − u")


any_length = top_weighs(
    "hardmax.any_length", 1 - leak, says="It is at least 1 − exp(−γ).", expected="refuted", repaired_by="hardmax"
)
