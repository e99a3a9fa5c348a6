"""Steps about finite sums that a paper takes without comment. Each is to be decided without a script."""

from attnproof.spec import *

n, d, eta = dimension("n"), dimension("d"), real("η")
u, v, X = vector("u", n), vector("v", n), matrix("X", n, d)
w, q = vector("w", d), vector("q", d)
positive = [every(n, lambda i: (u[i] > 0) & (v[i] > 0))]
weights = [every(n, lambda i: u[i] >= 0), total(u) == 1]
bits = every(n, lambda i: (u[i] == 0) | (u[i] == 1))


def summed(length, entry):
    return total(Vec(length, entry))


Claim("centred", [n, v], conclusion=total(v.map(lambda t: t - total(v) / n)) == 0)
Claim("swapped", [n, d, X], conclusion=total(X.map(total)) == total(X.transpose().map(total)))
Claim("reversed", [n, v], conclusion=summed(n, lambda i: v[n - 1 - i]) == total(v))
Claim("one_hot", [n, v], conclusion=every(n, lambda t: summed(n, lambda j: where(j == t, 1, 0) * v[j]) == v[t]))
Claim("cauchy_schwarz", [n, u, v], conclusion=dot(u, v) ** 2 <= dot(u, u) * dot(v, v))
Claim("cauchy_schwarz.wrong_norm", [n, u, v], conclusion=dot(u, v) ** 2 <= dot(u, u) * norm(v) ** 2, expected="refuted")
Claim("hoelder", [n, u, v], conclusion=abs(dot(u, v)) <= norm(u) * total(v.map(abs)))
Claim("jensen", [n, u, v], hypotheses=weights, conclusion=exp(dot(u, v)) <= dot(u, v.map(exp)))
Claim(
    "jensen.signed",
    [n, u, v],
    hypotheses=weights[1:],
    conclusion=exp(dot(u, v)) <= dot(u, v.map(exp)),
    expected="refuted",
)
Claim(
    "gibbs",
    [n, u, v],
    hypotheses=[*positive, total(u) == total(v)],
    conclusion=total(u.zip(v, lambda a, b: a * log(a / b))) >= 0,
)
Claim("product_below_exp", [n, u], hypotheses=weights[:1], conclusion=product(u.map(lambda t: 1 + t)) <= exp(total(u)))
Claim(
    "and_gate",
    [n, u],
    hypotheses=[bits],
    conclusion=relu(total(u) - (n - 1)) == where(every(n, lambda i: u[i] == 1), 1, 0),
)

stepped = Vec(d, lambda k: w[k] - eta / n * summed(n, lambda i: (dot(w, X[i]) - v[i]) * X[i][k]))
attended = summed(n, lambda i: (dot(w, X[i]) - v[i]) * dot(X[i], q))
Claim("gradient_step", [n, d, eta, X, v, w, q], conclusion=dot(stepped, q) == dot(w, q) - eta / n * attended)
Claim(
    "gradient_step.no_mean",
    [n, d, eta, X, v, w, q],
    conclusion=dot(stepped, q) == dot(w, q) - eta * attended,
    expected="refuted",
)
