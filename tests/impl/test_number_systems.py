"""One construction, four number systems."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st

from attnproof import InputError, impl
from attnproof.spec import Network, Tokens, Vec, network, query, real, relu_network, t_sigma, t_softmax
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.operators import FUNCTIONS
from attnproof.spec.language.terms import apply

MP = impl.Multiprecision(400)
entries = st.fractions(-3, 3, max_denominator=8)


@st.composite
def inputs(draw):
    d, d_out, n = (draw(st.integers(1, 3)) for _ in range(3))

    def rows(m, k):
        return [[draw(entries) for _ in range(k)] for _ in range(m)]

    return rows(1, d)[0], rows(n, d), rows(1, n)[0], rows(n, d_out)


def everything(xp, x, a, b, c):
    def vec(values):
        return Vec.of(vec(v) if isinstance(v, list) else xp.number(v) for v in values)

    x, net, half, two = vec(x), Network(vec(a), vec(b), vec(c)), xp.number(Fraction(1, 2)), xp.number(2)
    q, shift = query(xp, x), impl.anchor_shift(xp, two, two, half)
    return [
        impl.threshold(xp, x, half, two),
        *impl.append(xp, x),
        *impl.normalize(xp, x, half),
        *relu_network(xp, impl.threshold_layers(xp, x.length, half, two), x),
        *relu_network(xp, impl.append_layers(xp, x.length, xp.number(3)), x),
        *network(xp, xp.exp, impl.context_to_network(impl.network_to_context(net)), x),
        *t_sigma(xp, xp.relu, impl.network_to_context(net), q),
        *t_softmax(xp, impl.printed_context(xp, net, two), q),
        *impl.softmax_attention(xp, impl.anchored_context(xp, net, shift), q),
        *impl.softmax_attention(xp, impl.gaussian_context(xp, net.a, net.c, two), q),
    ]


@given(inputs())
def test_floats_agree_with_mpmath_and_balls_contain_it(data):
    reference = [MP.fraction(value) for value in everything(MP, *data)]
    floats = everything(impl.Floats(), *data)
    assert floats == pytest.approx([float(value) for value in reference], rel=1e-7, abs=1e-7)
    slack = Fraction(1, 2**300)
    for ball, value in zip(everything(impl.Balls(100), *data), reference, strict=True):
        assert ball.lower - slack <= value <= ball.upper + slack
        assert ball.upper - ball.lower < 1e-12 * (1 + abs(value))


def test_sympy_agrees_with_mpmath():
    data = [Fraction(-1, 2), Fraction(3, 2)], [[1, 2], [0, -1]], [1, Fraction(1, 3)], [[2], [-1]]
    exact = [float(value) for value in everything(impl.Symbolic(), *data)]
    assert exact == pytest.approx([float(value) for value in everything(MP, *data)], rel=1e-12)


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_each_function_in_each_system(name):
    term, at = (
        apply(name, real("t")),
        Fraction(3, 2) if name == "acosh" else Fraction(-1, 3) if name == "cbrt" else Fraction(1, 3),
    )
    systems = (MP, impl.Floats(), impl.Symbolic(), impl.Balls())
    *values, ball = (evaluate(term, xp, {real("t"): xp.number(at)}) for xp in systems)
    assert [float(value) for value in values] == pytest.approx([float(ball.lower)] * 3, rel=1e-12)
    assert ball.lower - Fraction(1, 2**300) <= MP.fraction(values[0]) <= ball.upper + Fraction(1, 2**300)


def test_the_printed_blend_misses_the_printed_value():
    xp = impl.Symbolic()
    assert list(impl.append(xp, Vec.of([xp.number(Fraction(3, 2))]))) == [sympy.Rational(3, 4), sympy.Rational(5, 4)]


def test_the_error_as_printed_and_with_the_anchor():
    one = MP.number(1)
    net, q = Network(Vec.of([Vec.of([one])]), Vec.of([0 * one]), Vec.of([Vec.of([one])])), Vec.of([one, one])
    errors = [
        float(MP.exp(one) - t_softmax(MP, build(MP, net, 10 * one), q)[0])
        for build in (impl.printed_context, impl.anchored_context)
    ]
    assert errors == pytest.approx([-22023.7, 3.354e-4], rel=1e-4)


def test_softmax_takes_a_batch_and_scores_of_1e4():
    xp = impl.Floats()
    keys = Vec.of([Vec.of([xp.number(k), xp.number(0)]) for k in (10**4, -(10**4))])
    context = Tokens(keys, Vec.of([Vec.of([xp.number(v)]) for v in (1, 3)]))
    with np.errstate(over="raise", invalid="raise"):
        (completion,) = impl.softmax_attention(xp, context, query(xp, Vec.of([np.array([-1.0, 0.0, 1.0])])))
    assert completion.tolist() == [3, 2, 1]


def test_a_ball_across_a_branch_holds_both_sides():
    xp = impl.Balls()
    ball = impl.ramp(xp, xp.between(-1, 2), xp.number(0), xp.number(1))
    assert ball.lower <= 0 and ball.upper >= 1
    square = xp.apply("pow", xp.between(-1, 1), xp.number(2))
    assert square.lower <= 0 and square.upper >= 1


def test_a_ball_does_not_collapse_or_hide_an_undefined_value():
    xp, before = impl.Balls(300), (ctx.prec, mpmath.mp.prec)
    ball = xp.between(-1, 1)
    for misuse in (float, bool, lambda b: b + 0.1, lambda b: max(b, b), lambda b: b * sympy.Rational(1, 3)):
        with pytest.raises((TypeError, sympy.SympifyError)):
            misuse(ball)
    for undefined in (
        lambda: 1 / ball,
        lambda: xp.log(ball),
        lambda: xp.apply("sqrt", ball),
        lambda: MP.log(MP.number(-1)),
    ):
        with pytest.raises(ArithmeticError):
            undefined()
    assert (ctx.prec, mpmath.mp.prec) == before


def test_vectors_of_different_lengths_do_not_mix():
    with pytest.raises(InputError, match="lengths 1 and 2"):
        MP.dot(Vec.of([MP.number(1)]), Vec.of([MP.number(1)] * 2))


@pytest.mark.slow
def test_mypy_rejects_a_vector_where_a_scalar_belongs(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "slip.py").write_text(
        "from attnproof.spec import exp, number, vector\nnumber(exp(vector('v', 2))[0])\nnumber(exp(vector('v', 2)))\n"
    )
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--cache-dir",
        str(tmp_path),
        "--follow-imports=silent",
        "--config-file=",
        str(tmp_path / "slip.py"),
    ]
    found = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2]).stdout
    assert [line.split(":")[1] for line in found.splitlines() if "error:" in line] == ["3"], found
