"""Contexts are found for targets of every kind, and mpmath agrees with each bound."""

import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import attnproof as ap
from attnproof.impl.constructions.elementwise import network_to_context
from attnproof.impl.constructions.softmax import softmax_attention
from attnproof.impl.models.exact_context import SCORE
from attnproof.impl.numbers.multiprecision import Multiprecision
from attnproof.impl.search.saved_weights import network_of
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.terms import number
from attnproof.spec.language.vectors import Vec
from attnproof.spec.transformer.attention import query, t_sigma

CASES = json.loads((Path(__file__).parents[2] / "cases" / "targets.json").read_text())
LINE, SQUARE = "x=-1:1", ["x=-1:1", "y=-1:1"]


def sampled_error(result):
    xp, domain, sigma, draw = Multiprecision(2000), result.domain, result.context.activation, random.Random(0)
    tokens, errors = network_to_context(network_of(xp, result.context)), []
    drawn = ([a + (b - a) * number(Fraction(draw.random())) for a, b in domain.ends] for _ in range(5))
    for x in ([result.point[x] for x in domain.variables], *drawn):
        if domain.contains(dict(zip(domain.variables, x, strict=True))):
            x = Vec.of(evaluate(coordinate, xp, {}) for coordinate in x)
            f = Vec.of(evaluate(g, xp, dict(zip(domain.variables, x, strict=True))) for g in result.target)
            if sigma is None:
                output = softmax_attention(xp, tokens, query(xp, x))
            else:
                output = t_sigma(xp, lambda t: evaluate(sigma, xp, {SCORE: t}), tokens, query(xp, x))
            errors.append(xp.fraction(xp.distance(f, output)))
    return max(errors)


def certified(*args, **options):
    result = ap.approximate(*args, **options, timeout=300)
    assert result.verdict == "certified", result
    slack = result.eps / 10**30
    assert result.lower - slack <= sampled_error(result) <= result.upper + slack
    assert result.upper < result.eps
    assert (result.tokens_at_least or 1) <= result.tokens
    return result


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['target'][0]} {case['eps']}")
@pytest.mark.slow
def test_the_cases(case):
    options = {name: case[name] for name in ("eps", "assume", "method", "attention") if name in case}
    assert certified(case["target"], case["domain"], **options).tokens <= case.get("max_tokens", 120)


@pytest.mark.parametrize(
    ("target", "on", "eps", "options", "most"),
    [
        ("pi", LINE, "1e-50", {}, 1),
        ("0", LINE, "1e-3", {"attention": "relu"}, 1),
        ("5", SQUARE, "1e-9", {"attention": "tanh"}, 1),
        ("x", "x=2:2", "1e-6", {}, 1),
        ("x*y", ["x=2:2", "y=0:1"], "1e-6", {}, 3),
        ("sin(x)", [*SQUARE, "z=0:1"], "1e-3", {}, 4),
        ("1e20 + sin(x)", LINE, "1e-3", {}, 4),
        ("1e20 + sin(x)", LINE, "1e-3", {"attention": "tanh"}, 4),
        ("1e-400*sin(x)", LINE, "1e-403", {}, 4),
        ("1e400*sin(x)", LINE, "1e397", {}, 4),
        ("sin(1e30*x)", "x=0:1e-30", "1e-3", {}, 4),
        ("sin(x)", "x=1e15:1e15+1", "1e-3", {}, 4),
        ("sin(x)", "x=pi:pi+1e-30", "1e-36", {}, 3),
        ("(1 - cos(x))/x^2 if x != 0 else 1/2", LINE, "1e-8", {}, 6),
        ("exp(-1e8*(x - 0.3)^2)", LINE, "1e-1", {}, 20),
        ("x + sign(x)/1000", LINE, "1e-2", {}, 3),
        ("sign(x)", LINE, "1e-3", {"assume": "abs(x) >= 0.1"}, 3),
        ("sqrt(x + y + 0.1)", ["x=0:1", "y=0:1"], "1e-3", {"assume": "x + y <= 1"}, 5),
        ("x*y", ["x=-1000:1000", "y=-1000:1000"], "1e-2", {"assume": "x^2 + y^2 <= 1"}, 7),
        ("x*y", SQUARE, "1e-2", {"assume": "x + y == 1"}, 7),
        ("x + y - z*w", [*SQUARE, "z=0:1", "w=0:1"], "1e-1", {}, 8),
        (["x", "abs(x)"], LINE, "1e-2", {}, 6),
        ("abs(x)", LINE, "1e-9", {"attention": "relu"}, 3),
        ("abs(x)", LINE, "1e-9", {}, 4),
        (["abs(3*x - 1) + relu(x + 0.5)", "pi*x"], LINE, "1e-20", {}, 12),
        ("max(x, y)", SQUARE, "1e-5", {}, 4),
        ("x if x > 0 else exp(x) - 1", "x=-2:2", "1e-15", {}, 20),
        ("exp(x)", LINE, "1e-3", {"attention": "log(t)"}, 6),
        ("exp(x)", LINE, "1e-3", {"attention": lambda t: t / (1 + t**2)}, 4),
        ("sin(3*x)", LINE, "1e-30", {"attention": "tanh"}, 45),
        ("exp(x + y/2)*cos(y)", SQUARE, "1e-20", {}, 250),
        ("x^2 - x", LINE, "1e-30", {"attention": "t^2"}, 3),
        ("sin(x)", LINE, "1e-3", {"attention": "t^3"}, 4),
        ("x*y", SQUARE, "0.1", {"method": "direct"}, 49),
        (["x*y", "x"], SQUARE, "1e-2", {"method": "network"}, 10),
        ("abs(x)", LINE, "1e-2", {"method": "network"}, 75),
    ],
)
@pytest.mark.slow
def test_other_kinds(target, on, eps, options, most):
    assert certified(target, on, eps=eps, **options).tokens <= most


@pytest.mark.parametrize(
    ("dtype", "eps", "options"),
    [
        ("float32", "1e-3", {}),
        ("float64", "1e-10", {}),
        ("float32", "1e-3", {"attention": "tanh"}),
        ("float32", "1e-1", {"method": "direct"}),
        ("float32", "1e-1", {"method": "network"}),
    ],
)
def test_a_dtype_holds_the_weights_and_its_round_off_is_counted(dtype, eps, options):
    result = certified("sin(3*x)", LINE, eps=eps, dtype=dtype, **options)
    assert 0 < result.roundoff <= result.upper
    for row in (*result.context.keys, *result.context.values):
        assert all(Fraction(float(np.dtype(dtype).type(float(weight)))) == weight for weight in row)
