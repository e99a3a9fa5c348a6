"""Integers, powers and hard attention. Each is to be decided without a script."""

from attnproof.spec import *

n, m, x = dimension("n"), dimension("m"), real("x")
v = vector("v", n)


def summed(length, entry):
    return total(Vec(length, entry))


def average_hard(length, score, value):
    top = greatest(Vec(length, score))
    return summed(length, lambda j: where(score(j) == top, value(j), 0)) / summed(
        length, lambda j: where(score(j) == top, 1, 0)
    )


Claim("even_is_not_odd", [n, m], conclusion=2 * n != 2 * m + 1)
Claim("power_step", [m], conclusion=4 ** (m + 1) == 4 * 4**m)
Claim("doubling", [n], conclusion=2**n >= n + 1)
Claim("bernoulli", [n, x], hypotheses=[x > -1], conclusion=(1 + x) ** n >= 1 + n * x)
Claim("geometric", [n, x], hypotheses=[x > 0], conclusion=(1 - x) * summed(n, lambda i: x**i) == 1 - x**n)
Claim("alternating", [n], conclusion=2 * summed(n, lambda j: (-1) ** j) == 1 - (-1) ** n)
Claim(
    "lookup",
    [n, v],
    conclusion=every(n, lambda q: average_hard(n, lambda j: 2 * q * j - j * j, lambda j: v[j]) == v[q]),
)
Claim(
    "predecessor",
    [n, v],
    conclusion=every(n, lambda i: implies(i >= 1, average_hard(i, lambda j: j, lambda j: v[j]) == v[i - 1])),
)

ones = total(v)
bits = every(n, lambda i: (v[i] == 0) | (v[i] == 1))
hat = every(n, lambda i: relu(ones - i - 1) - 2 * relu(ones - i) + relu(ones - i + 1) == where(ones == i, 1, 0))
Claim("count_is_whole", [n, v], hypotheses=[bits], conclusion=hat)
Claim("cosine_gap.linear", [m], hypotheses=[m >= 2], conclusion=cos(2 * pi / m) <= 1 - 1 / m, expected="refuted")
