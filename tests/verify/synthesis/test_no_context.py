""" "Refuted" means that no context at all will do, so it is said only where that is shown."""

import math
from fractions import Fraction

import pytest

import attnproof as ap
from attnproof.formulas import read_domain, read_formulas
from attnproof.verify.synthesis import obstacles
from attnproof.verify.synthesis.task import Task

LINE, SQUARE = "x=-1:1", ["x=-1:1", "y=-1:1"]


def task(target, eps=1, attention="softmax", assume=None):
    return Task(read_formulas(target), read_domain(LINE, assume), Fraction(eps), attention)


@pytest.mark.parametrize(
    ("target", "on", "options", "least", "said", "witness"),
    [
        ("sign(x)", LINE, {"eps": 0.99}, 1, "jumps", {"x": 0}),
        (
            ["x", "x/100 + (1 if x > 1/3 else 0)"],
            LINE,
            {"eps": 0.4, "attention": "relu"},
            0.5,
            "jumps",
            {"x": Fraction(1, 3)},
        ),
        ("1/x", LINE, {"eps": 1}, 0, "undefined", {"x": 0}),
        ("x/x", LINE, {"eps": 1}, 0, "undefined", {"x": 0}),
        ("x^2", LINE, {"eps": 0.49, "attention": "3*t + 1"}, 0.5, "polynomial", None),
        ("x^3", LINE, {"eps": 0.24, "attention": "t^2"}, 0.25, "polynomial", None),
        ("x*y", SQUARE, {"eps": 0.9, "attention": "t"}, 1, "polynomial", None),
        ("x*y", SQUARE, {"eps": 0.4, "attention": "t", "assume": "x^2 + y^2 <= 1"}, 0.5, "polynomial", None),
        ("x + 1e-20*x^2", LINE, {"eps": "1e-30", "attention": "t"}, 0.5e-20, "polynomial", None),
    ],
)
def test_obstacles(target, on, options, least, said, witness):
    """`least` is the best error of any context, which the lower bound must not pass."""
    result = ap.approximate(target, on, **options)
    assert (result.verdict, result.context, result.witness) == ("refuted", None, witness)
    assert said in result.reason
    assert result.lower <= least * (1 + 1e-12)
    assert result.lower >= result.eps or said == "undefined"


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("sign(x)", {"eps": 1.1}),
        ("x^2", {"eps": 0.55, "attention": "t"}),
        ("x^2", {"eps": 0.01, "attention": "t", "assume": "x >= 0.9"}),
    ],
)
def test_an_obstacle_below_eps_is_none(target, options):
    assert ap.approximate(target, LINE, **options).verdict == "certified"


def test_a_jump_is_no_obstacle_to_an_attention_that_jumps():
    assert obstacles.jump(task("sign(x)", "0.1", "tanh")).verdict == "refuted"
    for sigma in ("sign(t)", "1 if t > 0 else 0", "floor(t)", "0^abs(t)"):
        assert obstacles.jump(task("sign(x)", "0.1", sigma)) is None


@pytest.mark.parametrize(
    ("sigma", "degree"),
    [("t", 1), ("(t + pi)^3/sin(1) - t", 3), ("t*(1 - t)^2", 3), ("exp(2)", 0)]
    + [(sigma, None) for sigma in ("softmax", "1/t", "t^-2", "t^2.5", "2^t", "t^t", "abs(t)", "t if t > 0 else 0")],
)
def test_degrees(sigma, degree):
    assert task("x", attention=sigma).degree == degree


def test_weighted_points_are_checked_not_believed():
    def shown(points, weights, degree=1, assume=None):
        square = task("x^2", assume=assume)
        weighted = [([Fraction(x)], Fraction(w)) for x, w in zip(points, weights, strict=True)]
        return obstacles.least_error(square, square.target[0], degree, weighted)

    assert shown([-1, 0, 1], [1, -2, 1]) == Fraction(1, 2)
    assert shown([-1, 0, 1], [1, -2, 1], degree=2) == 0
    assert shown([-1, 0, 1], [1, -2, 1 + Fraction(1, 10**30)]) == 0
    assert shown([-2, 0, 2], [1, -2, 1]) == 0
    assert shown([-1, 0, 1], [1, -2, 1], assume="x != 0") == 0
    assert shown([], []) == 0


@pytest.mark.slow
def test_an_eps_below_the_type_gives_the_best_bound():
    result = ap.approximate("sin(3*x)", LINE, eps=1e-9, dtype="float32")
    assert result.verdict == "undecided"
    assert "float32" in result.reason
    assert "best bound" in result.reason
    assert result.eps < result.upper < 1e-3


def test_a_grid_that_is_too_large_is_not_built():
    result = ap.approximate("sin(3*x)", LINE, eps=1e-9, method="direct")
    assert (result.verdict, result.context, result.upper) == ("undecided", None, math.inf)
    assert "1,000,000" in result.reason


@pytest.mark.parametrize("method", ["shortest", "network", "direct"])
@pytest.mark.parametrize("timeout", [1e-6, 0.5])
def test_the_time_limit_gives_undecided(method, timeout):
    result = ap.approximate("abs(sin(40*x*y))", SQUARE, eps=0.03, method=method, timeout=timeout)
    assert result.verdict == "undecided"
    assert "time limit" in result.reason or "1,000,000" in result.reason
