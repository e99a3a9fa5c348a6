"""Softmax approaches hardmax, for every number of tokens. Run: attnproof verify examples/hardmax.py"""

from attnproof.spec import Claim, dimension, every, exp, implies, real, softmax, vector

n, gap = dimension("n"), real("γ")
s = vector("s", n)
leak = exp(-gap)


def top_weighs(name, least, **details):
    """A token whose score leads all others by γ has at least this weight."""

    def if_leading(t):
        leads = every(n, lambda j: implies(j != t, s[j] <= s[t] - gap))
        return implies(leads, softmax(s)[t] >= least)

    return Claim(name, [n, s, gap], hypotheses=[gap > 0], conclusion=every(n, if_leading), **details)


hardmax = top_weighs("hardmax", 1 - (n - 1) * leak, says="The top weight is at least 1 − (n − 1)·exp(−γ).")
any_length = top_weighs(
    "hardmax.any_length", 1 - leak, says="It is at least 1 − exp(−γ).", expected="refuted", repaired_by="hardmax"
)
