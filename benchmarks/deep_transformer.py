"""CPU seconds to state a claim about a deep transformer with layer norm, and to run one on a long input."""

import time

import numpy as np

from attnproof.impl import Floats
from attnproof.spec import (
    Attention,
    Claim,
    FeedForward,
    Layer,
    LayerNorm,
    Stack,
    dimension,
    every,
    matrices,
    matrix,
    norm2,
    real,
)
from attnproof.verify.kernel.definedness import defined


def stated(depth):
    n, d, h, eps = dimension("n"), dimension("d"), dimension("h"), real("ε")
    X = matrix("X", n, d)
    weights = [matrices(name, depth, d, d) for name in "QKVO"] + [
        matrices("A", depth, h, d),
        matrices("B", depth, d, h),
    ]

    def layer(k):
        q, key, v, o, a, b = (w[k] for w in weights)
        return Layer(Attention(q, key, v, o, mask="causal"), FeedForward(a, b), norm=LayerNorm(eps))

    out = Stack(depth, layer)(X)
    bounded = every(n, lambda i: norm2(out[i]) ** 2 <= d)
    claim = Claim("bounded", [n, d, h, eps, *weights, X], hypotheses=[eps > 0], conclusion=bounded)
    defined(claim.statement)
    return claim


def ran(tokens, width=16):
    rng = np.random.default_rng(0)
    q, k, v, o, a, b = rng.normal(size=(6, width, width))
    layer = Layer(Attention(q, k, v, o, mask="causal"), FeedForward(a, b), norm=LayerNorm(1e-5))
    return layer(rng.normal(size=(tokens, width)), Floats())


def timed(task, size):
    start = time.process_time()
    result = task(size)
    return time.process_time() - start, result


if __name__ == "__main__":
    for depth in (1, 12, 24):
        seconds, claim = timed(stated, depth)
        print(f"stating {depth:4} layers  {seconds:5.2f} s  {len(claim.text()):5} characters")
    for tokens in (100, 1000):
        print(f"running {tokens:4} tokens  {timed(ran, tokens)[0]:5.2f} s")
