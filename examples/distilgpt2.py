"""Prompt one frozen attention head of DistilGPT2 to compute sin 3x on [−1, 1].

Only the attention sub-layer of one block runs, on soft tokens: no embeddings, layer norm, residual or MLP.
Its weights are untouched and all twelve heads are active; the read-out listens where only one of them writes.

    pip install ".[torch]" transformers
    python examples/distilgpt2.py
"""

import sys

import torch
from transformers import AutoModel

import attnproof as ap
from attnproof import layers

BLOCK, HEAD = 0, 0


def head_of(attention):
    """GPT-2 stores each matrix as inputs × outputs, with the query, key and value side by side."""
    w_q, w_k, w_v = attention.c_attn.weight.T.chunk(3)
    b_q, b_k, b_v = attention.c_attn.bias.chunk(3)
    w_o, b_o = attention.c_proj.weight.T, attention.c_proj.bias
    return layers.Head(w_q, w_k, w_v, w_o, b_q=b_q, b_k=b_k, b_v=b_v, b_o=b_o, heads=attention.num_heads, index=HEAD)


def observed_error(attention, prompt):
    """The model's own code runs on the prompt and one more token, which holds x."""
    tokens, embedding, readout = map(torch.from_numpy, (prompt.tokens, prompt.embedding, prompt.readout))
    x = torch.linspace(-1, 1, 501, dtype=torch.float64)[:, None]
    query = torch.cat([x, torch.ones_like(x)], dim=1).to(tokens.dtype) @ embedding.T
    sequences = torch.cat([tokens.expand(len(x), -1, -1), query[:, None]], dim=1)
    result = attention(sequences)[0][:, -1] @ readout.T
    return float((result - torch.sin(3 * x)).abs().max())


def main():
    model = AutoModel.from_pretrained("distilbert/distilgpt2").eval().requires_grad_(False)
    held = True
    for dtype, eps in ((torch.float32, 1e-3), (torch.float64, 1e-6)):
        attention = model.h[BLOCK].attn.to(dtype)  # float64 holds the same weights exactly
        found = ap.approximate("sin(3*x)", on={"x": (-1, 1)}, eps=eps / 2, dtype=dtype)
        prompt = layers.prompt(head_of(attention), found, eps=eps)
        observed = observed_error(attention, prompt)
        print(f"{prompt}\n  observed      {observed:.6g} in {dtype}\n")
        # In float32 the worst case of round-off is far above ε at this width, so only float64 is certified.
        held &= observed <= prompt.result.upper and (prompt.result.verdict == "certified" or dtype == torch.float32)
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
