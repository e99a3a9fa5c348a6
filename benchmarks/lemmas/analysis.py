"""Everyday inequalities of elementary functions, as a paper on transformers would use them. None has a script."""

from attnproof.spec import (
    Claim,
    asin,
    atan,
    atanh,
    cos,
    cosh,
    dimension,
    erf,
    every,
    exp,
    gelu,
    log,
    maximum,
    number,
    pi,
    reals,
    relu,
    sigmoid,
    sin,
    sinh,
    softplus,
    sqrt,
    tan,
    tanh,
    total,
    vector,
    where,
)  # fmt: skip
from attnproof.spec.language.analysis import derivative

x, y, s, t, a, b, p, q, r = reals("x y s t a b p q r")
n, m = dimension("n"), dimension("m")
v = vector("v", n)
e = exp(1)


def lemma(name, conclusion, *hypotheses):
    used = {name for part in (conclusion, *hypotheses) for name, _ in part.free}
    known = dict(zip("nmvxystabpqr", (n, m, v, x, y, s, t, a, b, p, q, r), strict=True))
    Claim(name, [known[name] for name in known if name in used], hypotheses=list(hypotheses), conclusion=conclusion)


def normal(z):
    return (1 + erf(z / sqrt(2))) / 2


def density(z):
    return exp(-(z**2) / 2) / sqrt(2 * pi)


def silu(z):
    return z * sigmoid(z)


def elu(z):
    return where(z > 0, z, exp(z) - 1)


def entropy(z):
    return -z * log(z) - (1 - z) * log(1 - z)


def gelu_tanh(z):
    return z * (1 + tanh(sqrt(2 / pi) * (z + 0.044715 * z**3))) / 2


# Logarithms
lemma("log.upper", log(1 + x) <= x, x > -1)
lemma("log.lower", log(1 + x) >= x / (1 + x), x > -1)
lemma("log.second_order", log(1 + x) >= x - x**2 / 2, x >= 0)
lemma("log.third_order", log(1 + x) <= x - x**2 / 2 + x**3 / 3, x > -1)
lemma("log.pade", log(1 + x) >= 2 * x / (2 + x), x >= 0)
lemma("log.root", log(1 + x) <= x / sqrt(1 + x), x >= 0)
lemma("log.near_one", abs(log(1 + x) - x) <= x**2, abs(x) <= 0.5)
lemma("log.one_minus", log(1 - x) >= -2 * x, x >= 0, x <= 0.5)
lemma("log.below_root", log(x) < sqrt(x), x > 0)
lemma("log.over_x", log(x) / x <= 1 / e, x > 0)
lemma("log.times_x", x * log(x) >= -1 / e, x > 0)
lemma("log.tangent", log(x) <= log(a) + (x - a) / a, x > 0, a > 0)
lemma("log.lipschitz", abs(log(s) - log(t)) <= abs(s - t) / a, a > 0, s >= a, t >= a)
lemma("log.concave", log(p * x + (1 - p) * y) >= p * log(x) + (1 - p) * log(y), x > 0, y > 0, p >= 0, p <= 1)
lemma("log.harmonic_step", log(n + 1) - log(n) >= 1 / (n + 1))
lemma("log.any_power", log(x) <= x**a / a, x > 0, a > 0)
lemma("log.mean", (b - a) / (log(b) - log(a)) <= (a + b) / 2, a > 0, b > a)
lemma("log.bennett", (1 + x) * log(1 + x) - x >= x**2 / (2 + 2 * x / 3), x >= 0)
lemma("entropy.at_most_a_bit", entropy(p) <= log(2), p > 0, p < 1)
lemma("entropy.nonnegative", entropy(p) >= 0, p > 0, p < 1)
lemma("entropy.gibbs", p * log(p / q) >= p - q, p > 0, q > 0)
lemma(
    "entropy.pinsker",
    p * log(p / q) + (1 - p) * log((1 - p) / (1 - q)) >= 2 * (p - q) ** 2,
    *(p > 0, p < 1, q > 0, q < 1),
)
lemma("entropy.fenchel", x * y <= exp(x) + y * log(y) - y, y > 0)
lemma("log.logit_slope", log(p / (1 - p)) >= 4 * (p - 0.5), p >= 0.5, p < 1)
lemma("log.chernoff_lower", (1 - x) * log(1 - x) + x >= x**2 / 2, x >= 0, x < 1)
lemma("log.chernoff_upper", (1 + x) * log(1 + x) - x >= x**2 / 3, x >= 0, x <= 1)
lemma("log.subadditive", log(1 + a + b) <= log(1 + a) + log(1 + b), a >= 0, b >= 0)
lemma("log.ratio_decreasing", log(t) / t <= log(s) / s, s >= 3, s <= t)
lemma("log.squared", log(n) ** 2 <= n)
lemma("entropy.above_parabola", entropy(p) >= 4 * log(2) * p * (1 - p), p > 0, p < 1)
lemma("entropy.small", -p * log(p) <= sqrt(p), p > 0, p <= 1)

# Exponentials and powers
lemma("exp.quadratic_above", exp(x) <= 1 + x + x**2, x <= 1)
lemma("exp.quadratic_below", exp(x) >= 1 + x + x**2 / 2, x >= 0)
lemma("exp.cubic", exp(x) >= 1 + x + x**2 / 2 + x**3 / 6)
lemma("exp.negative", exp(-x) <= 1 - x + x**2 / 2, x >= 0)
lemma("exp.near_zero", abs(exp(x) - 1) <= 2 * abs(x), abs(x) <= 1)
lemma("exp.chord", exp(x) <= 1 + (e - 1) * x, x >= 0, x <= 1)
lemma("exp.remainder", abs(exp(x) - 1 - x) <= x**2 * exp(abs(x)) / 2)
lemma("exp.lipschitz", abs(exp(s) - exp(t)) <= exp(b) * abs(s - t), s <= b, t <= b)
lemma("exp.convex", exp(p * x + (1 - p) * y) <= p * exp(x) + (1 - p) * exp(y), p >= 0, p <= 1)
lemma("exp.hoeffding_chord", exp(t * x) <= cosh(t) + x * sinh(t), abs(x) <= 1)
lemma("exp.peak", x * exp(-a * x) <= 1 / (a * e), a > 0)
lemma("exp.square_peak", x**2 * exp(-x) <= 0.55, x >= 0)
lemma("exp.gaussian_slope", abs(x) * exp(-(x**2)) <= 0.43)
lemma("exp.beats_a_cube", exp(x) > x**3, x >= 5)
lemma("exp.saturating", 1 - exp(-x) >= x / (1 + x), x >= 0)
lemma("exp.compound", (1 + x / n) ** n <= exp(x), x >= 0)
lemma("exp.miss", (1 - 1 / n) ** n <= 1 / e)
lemma("exp.miss_below", (1 - 1 / n) ** n >= 0.25, n >= 2)
lemma("exp.inverted", x <= 0.7, exp(x) <= 2)
lemma("exp.bits", 0.69 * n <= n * log(2))
lemma("power.bernoulli", (1 + x) ** r >= 1 + r * x, x > -1, r >= 1)
lemma("power.subadditive", (a + b) ** p <= a**p + b**p, a > 0, b > 0, p > 0, p <= 1)
lemma("power.weighted_means", a**p * b ** (1 - p) <= p * a + (1 - p) * b, a > 0, b > 0, p >= 0, p <= 1)
lemma("power.self", x**x >= 0.69, x > 0)
lemma("power.frequencies", 10000 ** (-t) <= 10000 ** (-s), s <= t)
lemma("exp.halving", 1 - exp(-x) >= x / 2, x >= 0, x <= 1)
lemma("exp.bernstein", exp(x) - 1 - x <= x**2 / (2 * (1 - x / 3)), x >= 0, x < 3)
lemma("exp.temperature", n * exp(-b) <= a, a > 0, b >= log(n / a))
lemma("exp.mean_slope", exp(t) - exp(s) <= (t - s) * (exp(s) + exp(t)) / 2, s <= t)
lemma("power.bias_correction", 1 - b**n <= n * (1 - b), b > 0, b < 1)
lemma("power.root_of_n", n ** (1 / n) <= 1.45)
lemma("power.two", 2**x <= 1 + x, x >= 0, x <= 1)

# Activations
lemma("sigmoid.lipschitz", abs(sigmoid(s) - sigmoid(t)) <= abs(s - t) / 4)
lemma("sigmoid.slope", derivative(sigmoid, x, sigmoid(x) * (1 - sigmoid(x))))
lemma("sigmoid.linear", abs(sigmoid(x) - 0.5 - x / 4) <= abs(x) ** 3 / 48)
lemma("sigmoid.tail", 1 - sigmoid(x) <= exp(-x))
lemma("sigmoid.saturated", sigmoid(x) >= 0.99, x >= 5)
lemma("sigmoid.probit", abs(sigmoid(1.702 * x) - normal(x)) <= 0.0095)
lemma("softplus.near_relu", abs(softplus(x) - relu(x)) <= log(2))
lemma("softplus.sharp", softplus(b * x) / b - relu(x) <= log(2) / b, b > 0)
lemma("softplus.lipschitz", abs(softplus(s) - softplus(t)) <= abs(s - t))
lemma("softplus.smooth", softplus(x) <= log(2) + x / 2 + x**2 / 8)
lemma("softplus.convex", softplus((s + t) / 2) <= (softplus(s) + softplus(t)) / 2)
lemma("softplus.two_scores", log(exp(x) + exp(y)) <= maximum(x, y) + log(2))
lemma("tanh.lipschitz", abs(tanh(s) - tanh(t)) <= abs(s - t))
lemma("tanh.cubic", abs(tanh(x) - x) <= abs(x) ** 3 / 3)
lemma("tanh.below", tanh(x) >= x / (1 + x), x >= 0)
lemma("tanh.soft_cap", abs(a * tanh(x / a)) <= abs(x), a > 0)
lemma("tanh.near_sign", abs(x) - x * tanh(x) <= 0.28)
lemma("tanh.inverse", atanh(x) <= x / (1 - x**2), x >= 0, x < 1)
lemma("cosh.subgaussian", cosh(x) <= exp(x**2 / 2))
lemma("cosh.log", log(cosh(x)) >= abs(x) - log(2))
lemma("gelu.lipschitz", abs(gelu(s) - gelu(t)) <= 1.13 * abs(s - t))
lemma("gelu.near_relu", abs(gelu(x) - relu(x)) <= 0.17)
lemma("gelu.increasing", gelu(s) <= gelu(t), s >= -0.75, s <= t)
lemma("gelu.quadratic", gelu(x) <= x / 2 + x**2 / sqrt(2 * pi))
lemma("gelu.by_tanh", abs(gelu(x) - gelu_tanh(x)) <= 0.0005)
lemma("gelu.by_sigmoid", abs(gelu(x) - x * sigmoid(1.702 * x)) <= 0.021)
lemma("silu.floor", silu(x) >= -0.279)
lemma("silu.lipschitz", abs(silu(s) - silu(t)) <= 1.1 * abs(s - t))
lemma("mish.floor", x * tanh(softplus(x)) >= -0.31)
lemma("elu.lipschitz", abs(elu(s) - elu(t)) <= abs(s - t))
lemma("normal.lipschitz", abs(normal(s) - normal(t)) <= 0.4 * abs(s - t))
lemma("normal.mills", 1 - normal(x) <= density(x) / x, x > 0)
lemma("normal.chernoff", 1 - normal(x) <= exp(-(x**2) / 2) / 2, x >= 0)
lemma("sigmoid.concave", sigmoid((s + t) / 2) >= (sigmoid(s) + sigmoid(t)) / 2, s >= 0, t >= 0)
lemma("sigmoid.step", abs(sigmoid(b * x) - 1) <= exp(-b * a), b > 0, a > 0, x >= a)
lemma("sigmoid.slope_lipschitz", abs(sigmoid(s) * sigmoid(-s) - sigmoid(t) * sigmoid(-t)) <= 0.1 * abs(s - t))
lemma("silu.sharp", abs(x * sigmoid(b * x) - relu(x)) <= 0.28 / b, b > 0)
lemma("softplus.above", softplus(x) > relu(x))
lemma("softplus.tail", softplus(x) - relu(x) <= exp(-abs(x)))
lemma("tanh.subadditive", tanh(a + b) <= tanh(a) + tanh(b), a >= 0, b >= 0)
lemma("tanh.near_erf", abs(tanh(x) - erf(x)) <= 0.09)
lemma("tanh.scaled", abs(tanh(a * s) - tanh(a * t)) <= a * abs(s - t), a >= 0)
lemma("sinh.below", sinh(x) <= x * cosh(x), x >= 0)
lemma("gelu.below_relu", gelu(x) <= relu(x))
lemma("gelu.sharp", abs(gelu(a * x) / a - relu(x)) <= 0.17 / a, a > 0)
lemma("erf.linear", erf(x) <= 2 * x / sqrt(pi), x >= 0)

# Positions and schedules
lemma("sin.below_identity", abs(sin(x)) <= abs(x))
lemma("sin.lipschitz", abs(sin(a * s) - sin(a * t)) <= abs(a) * abs(s - t))
lemma("sin.cubic", abs(sin(x) - x) <= abs(x) ** 3 / 6)
lemma("sin.jordan", sin(x) >= 2 * x / pi, x >= 0, x <= pi / 2)
lemma("sin.gap", sin(pi / n) >= 2 / n, n >= 2)
lemma("cos.quartic", cos(x) <= 1 - x**2 / 2 + x**4 / 24)
lemma("cos.gap", 1 - cos(2 * pi / m) >= 8 / m**2, m >= 2)
lemma("cos.gaussian", cos(x) <= exp(-(x**2) / 2), abs(x) <= pi / 2)
lemma("cos.schedule", cos(pi * t / b) <= cos(pi * s / b), s >= 0, s <= t, t <= b, b > 0)
lemma("cos.disc", cos(x) * cos(y) >= 0.5, x**2 + y**2 <= 1)
lemma("tan.above_identity", tan(x) >= x + x**3 / 3, x >= 0, x < pi / 2)
lemma("atan.lipschitz", abs(atan(s) - atan(t)) <= abs(s - t))
lemma("atan.reciprocal", atan(x) + atan(1 / x) == pi / 2, x > 0)
lemma("asin.chord", asin(x) <= pi * x / 2, x >= 0, x <= 1)
lemma("cos.lipschitz", abs(cos(s) - cos(t)) <= abs(s - t))
lemma("cos.separated", cos(x) <= 1 - 2 * x**2 / pi**2, abs(x) <= pi)
lemma("cos.distinct", cos(2 * pi * m / n) <= cos(2 * pi / n), m <= n - 1)
lemma("sin.ratio", sin(t) / t <= sin(s) / s, s > 0, s <= t, t <= pi)
lemma("sin.chord", sin(p * x) >= p * sin(x), p >= 0, p <= 1, x >= 0, x <= pi)
lemma("atan.below", atan(x) >= x / (1 + x**2), x >= 0)

# Entries and sums as unknowns
lemma("entries.squashed", every(n, lambda i: tanh(v[i]) >= 0.76 * v[i]), every(n, lambda i: (v[i] >= 0) & (v[i] <= 1)))
lemma("entries.of_a_sum", cos(total(v)) >= 1 - total(v) ** 2 / 2)
lemma("entries.constant", exp(-number(10)) * n <= 0.05, n <= 1024)
