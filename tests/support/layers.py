"""Small contexts for any target, and the tools that some tests need."""

import os
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

import attnproof as ap
from attnproof.impl.models.exact_context import SCORE, read_attention
from attnproof.impl.models.frozen_heads import Head
from attnproof.impl.numbers.floats import Floats
from attnproof.spec.language.evaluation import evaluate

CASES = Path(__file__).parents[1] / "cases" / "contexts"
REQUIRED = bool(os.environ.get("ATTNPROOF_REQUIRE_TOOLS"))
needs_coq = pytest.mark.skipif(not REQUIRED and not shutil.which("coqc"), reason="coqc is not installed")


def library(name):
    return import_module(name) if REQUIRED else pytest.importorskip(name)


def grid(box, count):
    axes = np.meshgrid(*(np.linspace(low, high, count) for low, high in box))
    return np.stack([axis.ravel() for axis in axes], axis=1)


def fitted(function, box, count, attention="softmax", sharpness=0.4):
    """Keys on a grid with `count` points a side, and the least-squares values for a NumPy function."""
    centres, points = grid(box, count), grid(box, 401 if len(box) == 1 else 41)
    step = (box[0][1] - box[0][0]) / (count - 1)
    if attention == "softmax":
        beta = sharpness / step**2
        keys = np.column_stack([2 * beta * centres, -beta * (centres**2).sum(axis=1)])
    else:
        keys = np.column_stack([np.ones(count), step / 2 - centres]) * sharpness / step
        keys[-1] = 0, 1
    scores = points @ keys[:, :-1].T + keys[:, -1]
    sigma = read_attention(attention)[1]
    weights = softmax(scores, axis=1) if sigma is None else evaluate(sigma, Floats(), {SCORE: scores})
    values = np.linalg.lstsq(weights, np.array(function(*points.T)).T)[0]
    return ap.Context(keys, values, attention)


def random_head(seed, width, heads, dtype="float64"):
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(4, width, width)).astype(dtype) / 2
    biases = dict(zip(["b_q", "b_k", "b_v", "b_o"], rng.normal(size=(4, width)).astype(dtype), strict=True))
    return Head(*weights, **biases, heads=heads, index=seed % heads)
