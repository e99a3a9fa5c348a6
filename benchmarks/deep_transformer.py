"""CPU seconds to state a claim about a deep transformer with layer norm, and to run one on a long input."""

import time

import numpy as np

from attnproof.impl import Floats, parity_transformer
from attnproof.spec import (
    Attention,
    Claim,
    FeedForward,
    Layer,
    LayerNorm,
    Stack,
    Transformer,
    dimension,
    every,
    matrices,
    matrix,
    norm2,
    real,
)
from attnproof.transformers import run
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


def dense(tokens, width, depth):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(depth, 6, width, width)) / np.sqrt(width)
    layers = [Layer(Attention(*w[:4], mask="causal"), FeedForward(*w[4:]), norm=LayerNorm(1e-5)) for w in weights]
    return Transformer(layers), rng.normal(size=(tokens, width))


def tied(tokens):
    """Scores that tie, and that float64 does not hold exactly."""
    return Attention(mask="causal", kind="average-hard"), np.random.default_rng(0).integers(9, size=(tokens, 2)) / 10


RUNS = {
    "PARITY, 1000 bits": lambda: (parity_transformer(), [1] * 301 + [0] * 699),
    "1 layer of width 16, 1000 tokens": lambda: dense(1000, 16, 1),
    "4 layers of width 64, 64 tokens": lambda: dense(64, 64, 4),
    "tied hard attention, 1000 tokens": lambda: tied(1000),
}


def timed(task, *args):
    start = time.process_time()
    result = task(*args)
    return time.process_time() - start, result


if __name__ == "__main__":
    for depth in (1, 12, 24):
        seconds, claim = timed(stated, depth)
        print(f"stating {depth:4} layers  {seconds:5.2f} s  {len(claim.text()):5} characters")
    for name, build in RUNS.items():
        model, tokens = build()
        print(f"{name:34} run {timed(run, model, tokens)[0]:5.2f} s  Floats {timed(model, tokens, Floats())[0]:5.2f} s")
