"""Everyday facts about softmax and layer norm. Each is to be decided without a script."""

from attnproof.spec import *

n, ell = dimension("n"), dimension("ℓ")
c, gap, A, B = reals("c γ A B")
s, r, v, w = (vector(name, n) for name in "srvw")
X = matrix("X", n, ell)


def sm(scores):
    return softmax(TERMS, scores)


def summed(length, entry):
    return total(Vec(length, entry))


lse = log(total(s.map(exp)))
Claim("shift", [n, s, c], conclusion=equal(sm(s.map(lambda t: t + c)), sm(s)))
Claim("log_sum_exp", [n, s], conclusion=lse <= greatest(s) + log(n))
Claim("log_sum_exp.constant", [n, s], conclusion=lse <= greatest(s) + 2, expected="refuted")
Claim("hull", [n, s, v], conclusion=dot(sm(s), v) <= greatest(v))
Claim("hull.norm", [n, s, v], conclusion=abs(dot(sm(s), v)) <= norm(v))
Claim(
    "dispersed",
    [n, A, s],
    hypotheses=[every(n, lambda j: abs(s[j]) <= A)],
    conclusion=every(n, lambda t: sm(s)[t] <= exp(2 * A) / n),
)

moved = total(sm(s).zip(sm(r), lambda a, b: abs(a - b)))
Claim("lipschitz", [n, s, r], conclusion=moved <= 2 * distance(s, r))
Claim("lipschitz.below_1", [n, s, r], conclusion=moved <= 0.99 * distance(s, r), expected="refuted")


def near_hardmax(factor):
    def at(t):
        leads = every(n, lambda j: implies(j != t, s[j] <= s[t] - gap))
        return implies(leads, summed(n, lambda j: abs(sm(s)[j] - where(j == t, 1, 0))) <= factor * exp(-gap))

    return every(n, at)


Claim("hardmax", [n, s, gap], hypotheses=[gap > 0], conclusion=near_hardmax(2 * n))
Claim("hardmax.half", [n, s, gap], hypotheses=[gap > 0], conclusion=near_hardmax(n), expected="refuted")

bounded = every(n, lambda j: (abs(s[j]) <= A) & (abs(r[j]) <= A) & (abs(v[j]) <= B) & (abs(w[j]) <= B))
agree_after_first = every(n, lambda j: implies(j >= 1, (s[j] == r[j]) & (v[j] == w[j])))
change = abs(dot(sm(s), v) - dot(sm(r), w))
Claim(
    "one_token.no_exp",
    [n, A, B, s, r, v, w],
    hypotheses=[bounded, agree_after_first],
    conclusion=change <= 4 * B / n,
    expected="refuted",
)

second = dot(sm(Vec(n, lambda j: where(j == 1, c, 0))), Vec(n, lambda j: where(j == 1, v[j], 0)))
Claim("second_token", [n, c, v], hypotheses=[n >= 2], conclusion=second == exp(c) / (exp(c) + n - 1) * v[1])
uniform = every(
    n,
    lambda i: (
        dot(sm(Vec.repeat(i + 1, number(0))), Vec(i + 1, lambda j: v[j])) * (i + 1) == summed(i + 1, lambda j: v[j])
    ),
)
Claim("causal_mean", [n, v], conclusion=uniform)


def centred(x):
    return x.map(lambda t: t - total(x) / n)


def variance(x):
    return dot(centred(x), centred(x)) / n


def layer_norm(x):
    return centred(x).map(lambda t: t / sqrt(variance(x)))


scaled = equal(layer_norm(v.map(lambda t: c * t)), layer_norm(v))
Claim("layer_norm.length", [n, v], hypotheses=[variance(v) > 0], conclusion=dot(layer_norm(v), layer_norm(v)) == n)
Claim("layer_norm.scale", [n, v, c], hypotheses=[variance(v) > 0, c > 0], conclusion=scaled)
Claim("layer_norm.any_sign", [n, v, c], hypotheses=[variance(v) > 0, c != 0], conclusion=scaled, expected="refuted")
