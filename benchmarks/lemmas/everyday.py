"""Steps that papers take without comment, on sums, matrices, norms, softmax and powers. None has a script."""

from attnproof.spec import (
    Claim,
    Vec,
    boolean_vector,
    count,
    dimension,
    distance,
    equal,
    every,
    exp,
    greatest,
    iff,
    implies,
    integer,
    integer_vector,
    iterate,
    least,
    log,
    matrix,
    norm,
    norm1,
    norm2,
    number,
    permutation,
    product,
    reals,
    relu,
    softmax,
    some,
    sqrt,
    total,
    vector,
    where,
)  # fmt: skip

n, m, d, k = dimension("n"), dimension("m"), dimension("d"), integer("k")
a, b, c, x, eps = reals("a b c x ε")
u, v, w, p, y = vector("u", n), vector("v", n), vector("w", n), vector("p", n), vector("y", m)
A, B, C, S = matrix("A", m, n), matrix("B", n, d), matrix("C", n, m), matrix("S", n, n)
z, order, flags, steps = vector("z", d), permutation("π", n), boolean_vector("f", n), integer_vector("s", n)
weights = [every(n, lambda i: p[i] >= 0), total(p) == 1]


def summed(length, entry):
    return total(Vec(length, entry))


def each(x, statement):
    return every(x.length, lambda i: statement(x[i]))


def mean(x):
    return total(x) / x.length


def variance(x):
    return mean(x.map(lambda t: (t - mean(x)) ** 2))


def lse(x):
    return log(total(x.map(exp)))


def is_stochastic(M):
    return each(M, lambda row: each(row, lambda t: t >= 0) & (total(row) == 1))


# Sums and products
Claim("gauss", [n], conclusion=summed(n, lambda i: i + 1) == n * (n + 1) / 2)
Claim("odd_numbers", [n], conclusion=summed(n, lambda i: 2 * i + 1) == n**2)
Claim("telescope", [n], conclusion=summed(n, lambda i: 1 / ((i + 1) * (i + 2))) == 1 - 1 / (n + 1))
Claim("basel_bound", [n], conclusion=summed(n, lambda i: 1 / (i + 1) ** 2) <= 2 - 1 / n)
Claim("basel_below_2", [n], conclusion=summed(n, lambda i: 1 / (i + 1) ** 2) <= 2)
Claim("differences", [n, v], conclusion=summed(n - 1, lambda i: v[i + 1] - v[i]) == v[n - 1] - v[0])
Claim("slices", [n, v], conclusion=every(n, lambda t: total(v[:t]) + total(v[t:]) == total(v)))
Claim("concatenated", [n, m, v, y], conclusion=total(v.concat(y)) == total(v) + total(y))
Claim("permuted", [n, v, order], conclusion=summed(n, lambda i: v[order[i]] ** 2) == v @ v)
Claim("variance_formula", [n, v], conclusion=variance(v) == v @ v / n - mean(v) ** 2)
Claim("variance_nonnegative", [n, v], conclusion=mean(v) ** 2 <= v @ v / n)
Claim("mean_minimises", [n, v, c], conclusion=variance(v) <= mean(v.map(lambda t: (t - c) ** 2)))
Claim("mean_between", [n, v], conclusion=(least(v) <= mean(v)) & (mean(v) <= greatest(v)))
Claim("pigeonhole", [n, v], conclusion=some(n, lambda i: v[i] >= mean(v)))
Claim(
    "markov",
    [n, v, a],
    hypotheses=[a > 0, each(v, lambda t: t >= 0)],
    conclusion=count(v.map(lambda t: t >= a)) <= total(v) / a,
)
Claim("count_at_most", [n, flags], conclusion=count(flags) + count(flags.map(lambda f: ~f)) == n)
Claim("or_gate", [n, flags], conclusion=iff(count(flags) >= 1, some(n, lambda i: flags[i])))
Claim("even_sum", [n, steps], conclusion=total(2 * steps) % 2 == 0)
Claim("weighted_variance", [n, p, v], hypotheses=weights, conclusion=(p @ v) ** 2 <= p @ v.map(lambda t: t**2))
Claim("weights_collide", [n, p], hypotheses=weights, conclusion=(p @ p >= 1 / n) & (p @ p <= 1))
Claim(
    "harmonic_mean",
    [n, v],
    hypotheses=[each(v, lambda t: t > 0)],
    conclusion=total(v) * total(v.map(lambda t: 1 / t)) >= n**2,
)
Claim("am_gm", [n, v], hypotheses=[each(v, lambda t: t > 0)], conclusion=mean(v.map(log)) <= log(mean(v)))
Claim(
    "union_bound",
    [n, v],
    hypotheses=[each(v, lambda t: (t >= 0) & (t <= 1))],
    conclusion=product(v.map(lambda t: 1 - t)) >= 1 - total(v),
)
Claim("log_of_product", [n, v], hypotheses=[each(v, lambda t: t > 0)], conclusion=log(product(v)) == total(v.map(log)))
Claim("bounded_product", [n, v, a], hypotheses=[each(v, lambda t: (t >= 0) & (t <= a))], conclusion=product(v) <= a**n)
Claim(
    "causal_mask",
    [n, v],
    conclusion=every(n, lambda i: summed(n, lambda j: where(j <= i, v[j], 0)) == total(v[: i + 1])),
)
Claim("zero_length", [n, v], hypotheses=[v @ v == 0], conclusion=each(v, lambda t: t == 0))

# Norms
Claim("two_below_one", [n, v], conclusion=norm2(v) <= norm1(v))
Claim("one_below_two", [n, v], conclusion=norm1(v) <= sqrt(n) * norm2(v))
Claim("two_below_max", [n, v], conclusion=norm2(v) <= sqrt(n) * norm(v))
Claim("three_points", [n, u, v, w], conclusion=norm2(u - w) <= norm2(u - v) + norm2(v - w))
Claim("homogeneous", [n, v, c], conclusion=norm2(c * v) == abs(c) * norm2(v))
Claim("homogeneous_max", [n, v, c], conclusion=norm(c * v) == abs(c) * norm(v))
Claim("parallelogram", [n, u, v], conclusion=norm2(u + v) ** 2 + norm2(u - v) ** 2 == 2 * u @ u + 2 * v @ v)
Claim("cosine", [n, u, v], conclusion=abs(u @ v) <= norm2(u) * norm2(v))
Claim("young", [n, u, v], conclusion=2 * u @ v <= u @ u + v @ v)
Claim("relu_contracts", [n, u, v], conclusion=norm2(u.map(relu) - v.map(relu)) <= norm2(u - v))
Claim("max_contracts", [n, u, v], conclusion=abs(greatest(u) - greatest(v)) <= distance(u, v))
Claim("unit_vector", [n, v], hypotheses=[norm2(v) > 0], conclusion=norm2(v / norm2(v)) == 1)
Claim(
    "rms_bounded",
    [n, v, eps],
    hypotheses=[eps > 0],
    conclusion=each(v / sqrt(v @ v / n + eps), lambda t: abs(t) <= sqrt(n)),
)

# Matrices
Claim("associative", [m, n, d, A, B, z], conclusion=equal((A @ B) @ z, A @ (B @ z)))
Claim("transposed", [m, n, d, A, B], conclusion=equal((A @ B).T, B.T @ A.T))
Claim("adjoint", [m, n, A, v, y], conclusion=(A @ v) @ y == v @ (A.T @ y))
Claim("trace", [m, n, A, C], conclusion=summed(m, lambda i: (A @ C)[i][i]) == summed(n, lambda i: (C @ A)[i][i]))
Claim("gram", [m, n, A, v], conclusion=v @ ((A.T @ A) @ v) >= 0)
Claim("row_sums", [m, n, A, v], conclusion=norm(A @ v) <= greatest(A.map(norm1)) * norm(v))
Claim("column_sums", [m, n, A, v], conclusion=norm1(A @ v) <= greatest(A.T.map(norm1)) * norm1(v))
Claim("frobenius", [m, n, A, v], conclusion=(A @ v) @ (A @ v) <= total(A.map(lambda row: row @ row)) * (v @ v))
Claim("stochastic", [m, n, d, A, B], hypotheses=[is_stochastic(A), is_stochastic(B)], conclusion=is_stochastic(A @ B))
Claim("averaging", [m, n, A, v], hypotheses=[is_stochastic(A)], conclusion=norm(A @ v) <= norm(v))
Claim("skew", [n, S, v], hypotheses=[equal(S.T, -S)], conclusion=v @ (S @ v) == 0)
Claim("symmetric", [n, S, u, v], hypotheses=[equal(S.T, S)], conclusion=u @ (S @ v) == v @ (S @ u))
identity = Vec(n, lambda i: Vec(n, lambda j: where(i == j, 1, 0)))
Claim("orthogonal", [m, n, A, v], hypotheses=[equal(A.T @ A, identity)], conclusion=(A @ v) @ (A @ v) == v @ v)

# Softmax
Claim(
    "monotone",
    [n, v],
    conclusion=every(n, lambda i: every(n, lambda j: iff(v[i] <= v[j], softmax(v)[i] <= softmax(v)[j]))),
)
Claim("top_weight", [n, v], conclusion=greatest(softmax(v)) >= 1 / n)
Claim("uniform", [n, c], conclusion=each(softmax(Vec.repeat(n, c)), lambda t: t == 1 / n))
Claim(
    "equivariant",
    [n, v, order],
    conclusion=every(n, lambda i: softmax(Vec(n, lambda j: v[order[j]]))[i] == softmax(v)[order[i]]),
)
Claim("log_softmax", [n, v], conclusion=every(n, lambda i: log(softmax(v)[i]) == v[i] - lse(v)))
Claim("lse_above_max", [n, v], conclusion=greatest(v) <= lse(v))
Claim("lse_shift", [n, v, c], conclusion=lse(v.map(lambda t: t + c)) == lse(v) + c)
Claim("lse_contracts", [n, u, v], conclusion=abs(lse(u) - lse(v)) <= distance(u, v))
Claim("lse_temperature", [n, v, b], hypotheses=[b > 0], conclusion=lse(b * v) / b <= greatest(v) + log(n) / b)
Claim("entropy_nonnegative", [n, v], conclusion=-total(softmax(v).map(lambda t: t * log(t))) >= 0)
Claim(
    "entropy_at_most",
    [n, p],
    hypotheses=[each(p, lambda t: t > 0), total(p) == 1],
    conclusion=-total(p.map(lambda t: t * log(t))) <= log(n),
)
Claim(
    "output_in_range",
    [n, u, v, a, b],
    hypotheses=[each(v, lambda t: (a <= t) & (t <= b))],
    conclusion=(a <= softmax(u) @ v) & (softmax(u) @ v <= b),
)
Claim("values_contract", [n, u, v, w], conclusion=abs(softmax(u) @ v - softmax(u) @ w) <= distance(v, w))
Claim("causal_hull", [n, u, v], conclusion=every(n, lambda i: softmax(u[: i + 1]) @ v[: i + 1] <= greatest(v)))
Claim("weight_floor", [n, v, a], hypotheses=[norm(v) <= a], conclusion=each(softmax(v), lambda t: t >= exp(-2 * a) / n))
Claim("scores_move", [n, u, v, w], conclusion=abs(softmax(u) @ w - softmax(v) @ w) <= 2 * distance(u, v) * norm(w))
Claim("sink", [n, v, c], conclusion=softmax(v.append(c))[0] < softmax(v)[0])
Claim("two_tokens", [a, b], conclusion=softmax(Vec.of([a, b]))[0] == 1 / (1 + exp(b - a)))

# Powers and recursions
Claim("squares_lose", [n], hypotheses=[n >= 4], conclusion=2**n >= n**2)
Claim("powers_shrink", [n, x], hypotheses=[x >= 0, x <= 1], conclusion=x ** (n + 1) <= x**n)
Claim("geometric_tail", [n, x], hypotheses=[x >= 0, x < 1], conclusion=summed(n, lambda i: x**i) <= 1 / (1 - x))
Claim("halves", [n], conclusion=summed(n, lambda i: 1 / 2**i) < 2)
Claim("compound", [n, x], hypotheses=[x >= 0], conclusion=(1 + x / n) ** n <= exp(x))
Claim("decay", [n, x], hypotheses=[x >= 0, x <= 1], conclusion=(1 - x) ** n <= exp(-n * x))
Claim("power_of_a_power", [n, m, x], hypotheses=[x > 0], conclusion=(x**n) ** m == x ** (n * m))
Claim("even_power", [k], conclusion=number(-1) ** (2 * k) == 1)
Claim("consecutive", [k], conclusion=k * (k + 1) % 2 == 0)
Claim("contraction", [n, a, x], conclusion=iterate(lambda _, t: a * t, x, n) == a**n * x)
Claim(
    "recurrence",
    [n, v, a],
    hypotheses=[a >= 0, every(n - 1, lambda i: v[i + 1] <= a * v[i])],
    conclusion=every(n, lambda i: v[i] <= a**i * v[0]),
)
Claim("residual_growth", [n, x], conclusion=iterate(lambda _, t: t + relu(t), x, n) >= x)
Claim(
    "sorted",
    [n, v],
    hypotheses=[every(n - 1, lambda i: v[i] <= v[i + 1])],
    conclusion=implies(n >= 2, v[0] <= v[n - 1]),
)
