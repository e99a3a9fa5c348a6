"""A statement means what NumPy would compute."""

import json
import random
import warnings
from pathlib import Path

import numpy as np
import pytest
from support.programs import World, is_moderate

from attnproof import InputError

EXPRESSIONS = json.loads((Path(__file__).parents[1] / "cases" / "arrays.json").read_text("utf-8"))
MORE = [
    *("X[::2]", "X[1::2, :-1]", "X[::-2]", "X[-1:0:-1]", "X[:, -d:]", "s[1 : n - 1]", "T[..., 0]", "T[0, None, :, -1]"),
    *("A[p, p]", "A[p][:, p]", "A[p[:, None], p]", "T[0, :, p]", "T[:, p, 0]", "X[[0, -1]]", "A[arange(n), p]"),
    *("X.reshape(-1)", "X.reshape(d, n)", "T.reshape(h * n, n)", "T.reshape(-1, n)", "X.reshape(n, 2, d // 2)"),
    *("X.reshape(n, 2, -1).transpose(1, 0, 2)", "X.flatten()", "np.expand_dims(X, 1).squeeze(1)", "T.T"),
    *("np.einsum('ii', A)", "np.einsum('...ij,j', T, s)", "np.einsum('ji', X)", "np.einsum('hii->hi', T)"),
    *("np.diag(A)", "np.diag(A, 1)", "np.diag(s, -1)", "np.diag(X)", "np.triu(A, 1)", "np.tril(T, -1)", "eye(n, d, 1)"),
    *("np.kron(s, W)", "np.outer(X, b)", "s @ T", "T @ s", "np.dot(X, b)", "X.dot(W)", "np.swapaxes(T, 0, -1)"),
    *("np.cumsum(X)", "np.cumprod(s)", "X.prod(axis=0)", "T.sum(axis=(0, 2), keepdims=True)", "X.var(ddof=1)"),
    *("X.std(axis=0)", "X.min(-1)", "X.argmax()", "X.argmin(axis=0)", "np.argmax(s * 0)", "(X > 0).any(axis=1)"),
    *("np.linalg.norm(X)", "np.linalg.norm(X, 1)", "np.linalg.norm(X, np.inf)", "np.linalg.norm(X, 1, axis=0)"),
    *("np.clip(X, -1, b)", "np.square(s)", "s // 2 + s % -2", "2**s", "X * (X > 0)", "~(s > 0) & (v <= s)"),
    *("np.zeros_like(X) + np.ones_like(b)", "softmax(T, axis=1)", "logsumexp(T)", "arange(n, 0, -2)", "(s > 0) * 1"),
    *("(s > v).astype(float)", "np.where(s, v, 2)", "np.stack([X, Q], axis=-1)", "np.concatenate([s, b, [1]])"),
]
LENGTHS = pytest.mark.parametrize("known", ["", "ndh", "d"], ids=["unknown", "known", "mixed"])


@LENGTHS
@pytest.mark.parametrize("expression", EXPRESSIONS + MORE)
def test_an_expression_has_numpys_shape_and_entries(expression, known):
    world = World(0, known)
    world.compare(eval(expression, world.terms), eval(expression, world.numpy))


@pytest.mark.parametrize(
    "expression", ["softmax(s) @ X", "np.cumsum(s)[::5]", "np.argmax(s)", "table(n, lambda i: s[i] / (i + 1))"]
)
def test_past_the_length_that_is_written_out(expression):
    world = World(1, "ndh", n=26, d=2, h=1)
    world.compare(eval(expression, world.terms), eval(expression, world.numpy))


def softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def attention(Q, K, V):
    return softmax(Q @ K.swapaxes(-1, -2) / np.sqrt(Q.shape[-1])) @ V


def layer_norm(x, gain, eps=1e-5):
    x = x - x.mean(-1, keepdims=True)
    x /= np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + eps)
    return gain * x


def block(X, W, b):
    X = X + attention(X @ W, X, layer_norm(X, b))
    return X + np.maximum(0, X @ W + b) @ W.T * X.shape[1] ** -0.5


@LENGTHS
def test_a_users_numpy_functions_run_unchanged(known):
    world = World(2, known, n=2, d=3)
    found, wanted = (block(*(names[name] for name in "XWb")) for names in (world.terms, world.numpy))
    world.compare(found, wanted)


STEPS = [
    *(f"{{a}} {operator} {{b}}" for operator in ("+", "-", "*", "@", "@", "*")),
    *(f"{{c}} {operator} {{a}}" for operator in ("+", "-", "*", "@")),
    *(f"{{a}} {operator} {{c}}" for operator in ("-", "*", "@")),
    *("-{a}", "abs({a})", "{a} / 4", "{a} ** 2", "{a} // 2", "{a} % 3", "{a}.T", "{a}.reshape(-1)"),
    *("{a}[{i}]", "{a}[{i}, {i}]", "{a}[..., {i}]", "{a}[{i}]", "{a}[p]"),
    *(f"{{a}}.{method}({{axis}})" for method in ("sum", "max", "min", "argmax", "cumsum")),
    *("np.maximum({a}, {b})", "np.minimum({a}, {c})", "np.where({a} < {b}, {a}, {c})", "({a} >= {c}) * {b}"),
    *("np.concatenate([{a}, {b}], axis=-1)", "np.stack([{a}, {b}], axis=-1)", "np.outer({a}, {b})", "np.diag({a})"),
    *("rows({a}, lambda row: row * {c})", "rows({a}, lambda row: {b} @ row)", "rows({a}, lambda row: row - {b})"),
    *("table(n, lambda i: {a}[i] * (i + 0.5))", "table(d, lambda i: {a}[..., i] - {b})", "given({held}) * {a}"),
]
INDICES = ["0", "-1", "1:", ":-1", "::-1", "::2", "None", ":", "1 : 3", "n - 1", "[1, 0]"]
CONTAINERS = ["{}", "tuple({})", "np.array({})", "np.array({}, np.float32)", "list(np.array({}))"]


def step(rng, names):
    """One expression, in earlier names, raw numbers and containers of them."""
    shape = rng.choice([(4,), (4, 4), (3,), (3, 1)])
    held = rng.choice(CONTAINERS).format(
        np.reshape([rng.randint(-4, 4) / 2 for _ in range(np.prod(shape))], shape).tolist()
    )
    constant = rng.choice(["2", "-0.5", "np.float64(1.5)", "np.int8(3)", held, held])
    parts = {
        "a": lambda: rng.choice(names),
        "b": lambda: rng.choice(names),
        "c": lambda: constant,
        "held": lambda: held,
        "i": lambda: rng.choice(INDICES),
        "axis": lambda: rng.choice(["", "0", "axis=-1", "axis=0, keepdims=True"]),
    }

    class Drawn(dict):
        def __missing__(self, key):
            return parts[key]()

    return rng.choice(STEPS).format_map(Drawn())


def line(rng):
    """An assignment to one of three names. In a loop, a function that is called late would read the last w."""
    target, names = rng.choice("xyz"), [*"xyzxyz", *"XAWsb"]
    if rng.random() < 0.25:
        return target, f"for w in [{rng.choice(names)}, 2 * {rng.choice(names)}]: {target} = {step(rng, [target, 'w'])}"
    return target, f"{target} = {step(rng, names)}"


@pytest.mark.parametrize("known", ["", "ndh", "d"], ids=["unknown", "known", "mixed"])
@pytest.mark.parametrize("first", [0, 10, *(pytest.param(first, marks=pytest.mark.slow) for first in (20, 30))])
def test_random_programs(known, first, count=10):
    compared = 0
    for seed in range(first, first + count):
        rng, world, program = random.Random(seed), World(seed, known), []
        for names in (world.numpy, world.terms):
            names.update(x=names["X"], y=names["s"], z=names["W"])
        for _ in range(12):
            target, code = line(rng)
            numpy, terms = dict(world.numpy), dict(world.terms)
            try:
                with warnings.catch_warnings(action="error"):
                    exec(code, numpy)
            except (ValueError, IndexError, TypeError, RuntimeWarning):
                continue
            if not is_moderate(numpy[target]) or not np.ndim(numpy[target]):
                continue
            try:
                exec(code, terms)
            except (InputError, IndexError, TypeError):  # lengths that only happen to be equal, for example
                continue
            if world.is_defined(terms[target]):
                world.numpy, world.terms = numpy, terms
                program.append(code)
                compared += 1
        for name in "xyz":
            world.compare(world.terms[name], world.numpy[name], "\n".join([f"seed {seed}, {name}", *program]))
    assert compared >= 3 * count
