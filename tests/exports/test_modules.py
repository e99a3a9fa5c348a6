"""The constructions in PyTorch's own layers."""

import warnings
from fractions import Fraction

import numpy as np
import pytest
from support.layers import CASES, fitted, library

import attnproof as ap
from attnproof import layers

torch = library("torch")
torch.set_num_threads(1)
DTYPES = pytest.mark.parametrize("dtype", [torch.float32, torch.float64])


def error(module, dtype, target=lambda x: torch.sin(3 * x)):
    x = torch.linspace(-1, 1, 1001, dtype=torch.float64)[:, None]
    return float((module(x.to(dtype)).double() - target(x)).abs().max())


@DTYPES
def test_a_context_in_scaled_dot_product_attention(dtype):
    result = ap.check(CASES / "sin3_1e-3.json", dtype=dtype, rtol=1e-3)
    keys, values = (torch.tensor(np.array(w, float), dtype=dtype) for w in (result.context.keys, result.context.values))

    def plain(x):
        queries = torch.cat([x, torch.ones_like(x)], dim=1)
        return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, scale=1.0)

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        module = layers.module(result)
    assert bool(warned) == bool(module.rounding) == (dtype == torch.float32)
    assert 1.4e-3 < error(plain, dtype) == error(module, dtype) <= result.upper
    assert module(torch.zeros(2, 5, 1, dtype=dtype)).shape == (2, 5, 1)


@pytest.mark.parametrize("sigma", ["relu", "tanh", "gelu", "softplus", "max(t, t/10)", "t if t > 0 else sin(pi*t)"])
def test_elementwise_attention(sigma):
    context = fitted(np.sin, [(-1, 1)], 4, sigma)
    assert error(layers.module(context), torch.float64, lambda x: torch.from_numpy(context(x.numpy()))) < 1e-9


@DTYPES
@pytest.mark.parametrize(("heads", "bias", "self_attention"), [(1, False, False), (4, True, True), (2, True, False)])
def test_a_prompt_in_multihead_attention(dtype, heads, bias, self_attention):
    torch.manual_seed(heads)
    layer = torch.nn.MultiheadAttention(24, heads, bias=bias, batch_first=True, dtype=dtype).eval()
    layer.requires_grad_(False)
    if bias:
        layer.in_proj_bias.normal_(std=0.3)
        layer.out_proj.bias.normal_(std=0.3)
    head = layers.Head.from_attention(layer, heads - 1)
    source = CASES / ("sin3_1e-3.json" if dtype == torch.float32 else "sin3_1e-6.json")
    made = layers.prompt(head, source, self_attention=self_attention)
    tokens, embedding, readout = map(torch.from_numpy, (made.tokens, made.embedding, made.readout))

    def unmodified(x, need_weights=False):
        query = (torch.cat([x, torch.ones_like(x)], dim=1) @ embedding.T)[:, None]
        seen = torch.cat([tokens.expand(len(x), -1, -1), *[query] * self_attention], dim=1)
        return layer(query, seen, seen, need_weights=need_weights)[0][:, 0] @ readout.T

    assert made.result.verdict == "certified"
    for run in (unmodified, lambda x: unmodified(x, True), layers.module(made)):
        assert made.result.lower * 0.9 < error(run, dtype) <= made.result.upper + made.roundoff
        assert error(run, dtype) < made.result.eps
    assert made.roundoff < (1e-8 if dtype == torch.float64 else 1)
    queries = torch.randn(5, 24, dtype=dtype)
    assert torch.allclose(layers.module(head)(queries, tokens), layer(queries, tokens, tokens)[0], atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_round_off_bound_covers_float32(seed):
    torch.manual_seed(seed)
    head = layers.Head.from_attention(torch.nn.MultiheadAttention(4 << seed, 1))
    made = layers.prompt(head, CASES / "sin3_1e-6.json")
    observed = error(layers.module(made), torch.float32, layers.module(made).double())
    assert 0 < observed <= made.roundoff


def test_from_a_bfloat16_head_to_a_context():
    torch.manual_seed(0)
    layer = torch.nn.MultiheadAttention(3, 1, dtype=torch.bfloat16)
    tokens = torch.randn(4, 3, dtype=torch.bfloat16, requires_grad=True)
    context = layers.Head.from_attention(layer).context(tokens)
    x, tokens = torch.randn(9, 3, dtype=torch.float64), tokens.double()
    assert np.allclose(context(x.numpy()), layer.double()(x, tokens, tokens)[0].detach(), rtol=0, atol=1e-14)


@pytest.mark.parametrize("options", [{"kdim": 3}, {"add_bias_kv": True}, {"add_zero_attn": True}])
def test_layers_of_another_kind_are_refused(options):
    with pytest.raises(ap.InputError, match=next(iter(options))):
        layers.Head.from_attention(torch.nn.MultiheadAttention(4, 1, **options))


def dyadic(length, radius):
    """Points at which no operation of these networks rounds."""
    torch.manual_seed(length)
    return torch.randint(-8 * radius, 8 * radius + 1, (2000, length)).double() / 8


@pytest.mark.parametrize("length", [1, 2, 5])
def test_threshold(length):
    network, x = layers.threshold_mlp(length, "-1/2", 1.5), dyadic(length, 3)
    assert (network.widths, network.width, network.depth, network.rounding) == ((2 * length, 1), 2 * length, 2, 0)
    y, top = torch.nn.Sequential(*network)(x)[:, 0], x.max(dim=1).values
    assert set(y[top >= 1.5].tolist()) == {1}
    assert set(y[top < -0.5].tolist()) == {0}


@pytest.mark.parametrize("length", [1, 2, 5])
def test_append(length):
    network, x = layers.append_mlp(length, 4, tau=1.5), dyadic(length, 4)
    assert (network.widths, network.depth, network.rounding) == ((length + 2, 2 * length + 2), 2, 0)
    y, low, high = torch.nn.Sequential(*network)(x), x[:, -1] <= 1, x[:, -1] >= 1.5
    assert torch.equal(y[low], torch.nn.functional.pad(x[low], (0, 1), value=1))
    assert torch.equal(y[high], torch.nn.functional.pad(x[high], (1, 0)))


def test_rounded_weights_are_announced():
    with pytest.warns(UserWarning, match="float32 moves a weight") as warned:
        network = layers.threshold_mlp(2, 0, 3, dtype=torch.float32)
    assert network.rounding == Fraction(float(np.float32(1 / 3))) - Fraction(1, 3)
    assert warned[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: layers.threshold_mlp(0, 0, 1), "whole number"),
        (lambda: layers.threshold_mlp(2, 1, 1), "a < b"),
        (lambda: layers.threshold_mlp(2, 1, "pi"), "decimal or a fraction"),
        (lambda: layers.append_mlp(2, 3, tau=1), "must exceed 1"),
        (lambda: layers.append_mlp(2, -3), "positive"),
        (lambda: layers.append_mlp(2, 3, dtype=torch.float16), "float32 or float64"),
        (lambda: layers.module("sin.json"), "expected a Context"),
    ],
)
def test_bad_arguments(call, complaint):
    with pytest.raises(ap.InputError, match=complaint):
        call()


def hooked():
    layer = torch.nn.MultiheadAttention(4, 1)
    layer.register_forward_hook(lambda _, inputs, output: (output[0].clamp(-100, 100), output[1]))
    return layer


def patched():
    layer = torch.nn.MultiheadAttention(4, 1)
    layer.forward = lambda *inputs: inputs
    return layer


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: torch.ao.nn.quantizable.MultiheadAttention(4, 1).eval(), "forward pass of its own"),
        (patched, "forward pass of its own"),
        (hooked, "hooks"),
        (lambda: torch.nn.MultiheadAttention(4, 1, dropout=1e-9), "dropout"),
        (lambda: torch.nn.MultiheadAttention(4, 1, device="meta"), "no weights"),
        (lambda: torch.nn.Linear(4, 4), "not Linear"),
    ],
)
def test_a_layer_that_may_compute_something_else_is_refused(make, cause):
    with pytest.raises(ap.InputError, match=cause):
        layers.Head.from_attention(make())


def test_a_layer_is_run_against_the_model():
    layer = torch.nn.MultiheadAttention(8, 2, dropout=0.5, batch_first=True).eval()
    assert layers.Head.from_attention(layer).dtype == "float32"
    everywhere = torch.nn.modules.module.register_module_forward_hook
    with everywhere(lambda _, inputs, y: (y[0] * 1.000001, None)), pytest.raises(ap.InputError, match="test input"):
        layers.Head.from_attention(layer)


@pytest.mark.parametrize("name", ["bfloat16", "float16"])
def test_no_bound_is_claimed_for_a_layer_in_16_bits(name):
    head = layers.Head.from_attention(torch.nn.MultiheadAttention(8, 2, dtype=getattr(torch, name)))
    assert head.dtype == head.alone().dtype == name
    with pytest.raises(ap.InputError, match=f"round-off in {name} is not modelled"):
        layers.prompt(head, CASES / "sin3_1e-3.json")
    assert layers.module(head).query.weight.dtype == torch.float32
