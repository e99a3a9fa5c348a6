"""False lemmas, each of a kind that a search can miss. Every one is to be refuted without a script."""

# ruff: noqa: F403, F405
from attnproof.spec import *

n, d, m = dimension("n"), dimension("d"), dimension("m")
k, j = integer("k"), integer("j")
x, y, z, c = reals("x y z c")
u, v, w = (vector(name, n) for name in "uvw")
A, B, X = matrix("A", n, n), matrix("B", n, n), matrix("X", n, d)
p, q, b, counts = permutation("p", n), permutation("q", n), boolean_vector("b", n), integer_vector("a", n)
f, g, F, K = function("f"), scalar_field("g"), vector_field("F", n), subset("K")
positive = every(n, lambda i: u[i] > 0)
weights = [every(n, lambda i: u[i] >= 0), total(u) == 1]
ascending = every(n - 1, lambda i: v[i] <= v[i + 1])


def false(name, variables, conclusion, *hypotheses):
    return Claim(name, variables, hypotheses=hypotheses, conclusion=conclusion, expected="refuted")


def sm(scores):
    return softmax(TERMS, scores)


def summed(length, entry):
    return total(Vec(length, entry))


false("points.quarter_pi", [x], sin(x) + cos(x) < sqrt(2))
false("points.pole", [x], tan(x) ** 2 >= 0, x >= 1, x <= 2)
false("points.e", [x], log(x) / x < exp(-1), x > 0)
false("points.root", [x], x * x != 2)
false("points.curve", [x, y], y <= 3 * x, y == exp(x), x >= 1)
false("points.circle", [x, y], x + y <= 1.414, x * x + y * y == 1)
false("thin.gelu", [x], gelu(x) > -0.16997)
false("thin.jordan", [x], sin(x) >= 0.63662 * x, x >= 0, x <= pi / 2)
false("thin.bump", [x], exp(-1e6 * (x - 0.37) ** 2) <= 0.5, x >= 0, x <= 1)
false("thin.tanh_gelu", [x], abs(gelu(x) - x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2) <= 4.7e-4)
false("thin.am_gm", [x, y, z], x**3 + y**3 + z**3 >= 3.0001 * x * y * z, x > 0, y > 0, z > 0)
false("thin.two_variables", [x, y], x * exp(-x) * y * exp(-2 * y) <= 0.06766, x > 0, y > 0)
false("thin.below_floats", [x], tanh(x) <= 1 - number(10) ** -30)
false("extreme.log", [x], log(x) <= x**0.1 + 10, x > 0)
false("extreme.small", [x], x * log(x) ** 2 >= 1e-9, x > 0, x < 0.5)
false("extreme.polynomial", [x], exp(x / 100) <= 1 + x**6, x >= 1)
false("long.harmonic", [n], summed(n, lambda i: 1 / (i + 1)) < 4)
false("long.norms", [n, v], norm1(v) <= 5.4 * norm2(v))
false("long.entropy", [n, u], -total(u.map(lambda t: t * log(t))) <= 3, positive, total(u) == 1)
false("long.softmax", [n, v], greatest(sm(v)) >= 0.02)
false("long.leader", [n, v], sm(v)[0] >= 0.5, every(n, lambda i: implies(i > 0, v[i] <= v[0] - 3)))
false("long.layer_norm", [n, v], norm(v) <= 4, total(v) == 0, dot(v, v) <= n)
false("long.wide", [n, d, X], norm2(X[0]) <= 4 * norm(X[0]))
false("sums.variance", [n, u, v], dot(u, v.map(lambda t: t * t)) - dot(u, v) ** 2 <= 0.99 * norm(v) ** 2, *weights)
false("sums.pinsker", [n, u, v], norm1(u - v) ** 2 <= 1.95 * total(u.zip(v, lambda s, t: s * log(s / t))),
      positive, every(n, lambda i: v[i] > 0), total(u) == 1, total(v) == 1)  # fmt: skip
false("sums.chebyshev", [n, u, v], n * dot(u, v) >= total(u) * total(v), ascending)
false("sums.unit", [n, u, v], dot(u, v) <= 0.9, norm2(u) == 1, norm2(v) == 1, n >= 2, u[0] > 0.1, u[1] > 0.1)
false("sums.softmax_l2", [n, u, v], norm2(sm(u) - sm(v)) <= 0.49 * norm2(u - v))
false("sums.hardy", [n, u], summed(n, lambda i: (total(u[: i + 1]) / (i + 1)) ** 2) <= 1.7 * dot(u, u))
false("matrices.commute", [n, A, B], equal(A @ B, B @ A))
false("matrices.stochastic", [n, A, v], norm1(A @ v) <= 2 * norm1(v),
      every(n, lambda i: (total(A[i]) == 1) & every(n, lambda t: A[i][t] >= 0)))  # fmt: skip
false("matrices.symmetric", [n, A, v], v @ (A @ v) >= 0, equal(A, A.T), every(n, lambda i: least(A[i]) > 0))
false("integers.square", [k], k * k % 8 != 4)
false("integers.negative", [k, j], k // 2 + j // 2 == (k + j) // 2, k < -3)
false("integers.power", [m], 1.01**m <= 1 + m)
false("integers.pell", [k, j], k * k - 7 * j * j != 1, j > 0)
false("integers.vector", [n, counts], dot(counts, counts) != 7, total(counts) == 1)
false("truths.parity", [n, b], count(b) % 3 != 2, ~b[0])
false("permutations.commute", [n, p, q], every(n, lambda i: p[q[i]] == q[p[i]]))
false("permutations.order", [n, p], every(n, lambda i: (p[p[i]] == i) | (p[p[p[i]]] == i)))
false("functions.additive", [f, x, y], f(x + y) == f(x) + f(y), f(0) == 0)
false("functions.monotone", [f, x], f(x) <= f(2 * x), forall([y, z], implies(y <= z, f(y) <= f(z))))
false("functions.symmetric", [n, g, v], g(v) == g(v[::-1]))
false("functions.field", [n, F, u, v], equal(F(u + v), F(u) + F(v)))
false("functions.convex_set", [n, K, u, v], K((u + v) / 2), K(u), K(v))
false("recursion.logistic", [m, x], iterate(lambda _, t: 3.9 * t * (1 - t), x, m) >= 0.1, x >= 0.2, x <= 0.8)
false("recursion.layers", [n, m, v], norm(iterate(lambda _, h: h + h.map(relu), v, m)) <= 20 * norm(v))
false("quantifiers.root", [x], exists([y], y * y == x))
false("undefined.mean", [n, v, c], total(v.map(lambda t: c / (t - 3))) ** 2 >= 0)
false("undefined.index", [n, v], every(n, lambda i: v[i + 1] - v[i + 1] == 0))
false("undefined.among_many", [n, v, c], total(Vec(12, lambda i: log(c + i))) + 1 / (v[0] - v.last + 2) != pi, c > 0)
