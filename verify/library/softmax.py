"""Softmax and log-sum-exp."""

from attnproof.spec import (
    Int,
    dimension,
    distance,
    equal,
    every,
    exp,
    greatest,
    log,
    norm1,
    real,
    softmax,
    total,
    vector,
)
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.hyperbolic import tanh_below_its_argument
from attnproof.verify.library.sums import sum_order
from attnproof.verify.prover.derived import law
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

n, c = dimension("n"), real("c")
s, r = vector("s", n), vector("r", n)
p_, q, Z, W, delta = softmax(s), softmax(r), total(s.map(exp)), total(r.map(exp)), distance(s, r)

softmax_weights = theorem(
    "softmax weights", [n, s], every(n, lambda i: (p_[i] > 0) & (p_[i] <= 1)) & (total(p_) == 1), effort=Effort.FULL
)
softmax_shift = theorem("softmax shift", [n, s, c], equal(softmax(s.map(lambda t: t + c)), p_), effort=Effort.FULL)
logsumexp_near_greatest = theorem(
    "softmax log-sum-exp", [n, s], (greatest(s) <= log(Z)) & (log(Z) <= greatest(s) + log(n)), effort=Effort.FULL
)


softmax_ratio = theorem(
    "softmax ratio",
    [n, s, r],
    every(n, lambda i: p_[i] <= exp(2 * delta) * q[i]),
    when=[p_, q],
    use=Use.PATTERN,
    effort=Effort.FULL,
)


@theorem("softmax Lipschitz", [n, s, r], norm1(p_ - q) <= 2 * delta, effort=Effort.FULL, when=[p_, q], use=Use.PATTERN)
def softmax_lipschitz(p: Proof) -> Theorem:
    """Each |pᵢ − qᵢ| is at most δ·(pᵢ + qᵢ)."""
    forth, back = p.lemma(softmax_ratio, n, s, r), p.lemma(softmax_ratio, n, r, s)
    steep = p.show(exp(2 * delta) - 1 <= delta * (exp(2 * delta) + 1), p.lemma(tanh_below_its_argument, delta))

    def entry(inner: Proof, i: Int) -> list[Theorem]:
        known = [inner.apply(forth, i), inner.apply(back, i), steep, law("exp positive", 2 * delta)]
        return [inner.algebra(inner.goal, *known)]

    each = p.each(every(n, lambda i: abs(p_[i] - q[i]) <= delta * (p_[i] + q[i])), entry)
    return p.lemma(sum_order, n, (p_ - q).map(abs), delta * (p_ + q), using=[each])


v, w = vector("v", n), vector("w", n)


softmax_as_a_ratio = theorem(
    "softmax as a ratio",
    [n, s, v, w, c],
    (total(w) > 0) & ((p_ @ v) * total(w) == w @ v),
    [c > 0, every(n, lambda i: exp(s[i]) == c * w[i])],
    effort=Effort.FULL,
)
