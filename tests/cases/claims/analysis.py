"""Inequalities of elementary functions, several reduced from public bug reports. None is to need a script."""

from attnproof.spec import *

x, y, s, t = reals("x y s t")
d = dimension("d")
q, k, theta = matrix("q", d, 2), matrix("k", d, 2), vector("θ", d)

Claim("no_variables", [], conclusion=(log(number(2)) > 0.6931471803) & (log(number(2)) < 0.6931471808))
Claim(
    "chained_bounds",
    [s, t],
    hypotheses=[0 <= s, s <= t, t <= 15],
    conclusion=cos(pi * t / 10) <= cos(pi * s / 10),
    expected="refuted",
)
Claim("cosine_schedule", [s, t], hypotheses=[0 <= s, s <= t, t <= 10], conclusion=cos(pi * t / 10) <= cos(pi * s / 10))
Claim(
    "two_intervals",
    [x],
    hypotheses=[((-1 <= x) & (x <= -0.001)) | ((0.001 <= x) & (x <= 1))],
    conclusion=abs(exp(x) - 1) < 7 * abs(x) / 4,
)
Claim(
    "nested_abs",
    [x],
    hypotheses=[-10 <= x, x <= -0.001],
    conclusion=abs(exp(x) - 1 - x) <= abs(exp(abs(x)) - 1 - abs(x)),
)
Claim("peak", [x], conclusion=x * exp(-x) <= exp(-1))
Claim("real_powers", [x], hypotheses=[x > 0], conclusion=2**x < 3**x)
Claim("tanh_below_identity", [x], hypotheses=[x >= 0], conclusion=tanh(x) <= x)
Claim("cosine_near_0", [x], conclusion=cos(x) >= 1 - x**2 / 2)
Claim("gelu_odd_part", [x], conclusion=gelu(x) - gelu(-x) == x)
Claim("gelu_floor", [x], conclusion=gelu(x) > -0.17)
Claim("angle_difference", [x, y], conclusion=cos(x - y) == cos(x) * cos(y) + sin(x) * sin(y))


def turned(angle, pair):
    return Vec.of([cos(angle) * pair[0] - sin(angle) * pair[1], sin(angle) * pair[0] + cos(angle) * pair[1]])


def score(i, j):
    return total(Vec(d, lambda p: dot(turned(i * theta[p], q[p]), turned(j * theta[p], k[p]))))


Claim("rotary", [d, s, t, q, k, theta], conclusion=score(s, t) == score(0, t - s))
Claim("rotary.sign", [d, s, t, q, k, theta], conclusion=score(s, t) == score(0, s - t), expected="refuted")
