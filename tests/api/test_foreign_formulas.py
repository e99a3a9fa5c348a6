"""A traced function or a SymPy expression means what it computes, or is refused."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import scipy.special
import sympy
from sympy.codegen.cfunctions import Cbrt

import attnproof as ap
from attnproof import spec
from attnproof.api.continuity_checks import read_question
from attnproof.formulas import read_formula
from attnproof.impl import Floats
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.syntax import numpy_functions

COUNTER = itertools.count()


def forgiving(x):
    try:
        return x if x > 0 else -2 * x
    except TypeError:
        return x


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: np.max(x, 0), "axis"),
        (lambda x: np.amin(x, 0), "axis"),
        (lambda x: np.maximum.reduce(x, 0), "reduce"),
        (lambda x: x - np.mean(x), "mean"),
        (lambda x: np.emath.sqrt(x), "sqrt is not among"),
        (lambda x: np.fmod(x, 2), "fmod"),
        (lambda x: np.sin(x, where=False), "keyword"),
        (lambda x: np.sin(x, dtype=np.float16), "keyword"),
        (lambda x: np.frompyfunc(lambda t: 1, 1, 1)(x), "not understood"),
        (forgiving, "branches"),
        (lambda x: 2 * x if isinstance(x, float) else x, "unlike its trace"),
        (lambda x: x + next(COUNTER), "unlike its trace"),
        (lambda x: next(COUNTER), "unlike its trace"),
        (lambda x: {x: 1}, "cannot trace"),
        (lambda y, t: y - 2 * t, "would get x for its parameter y"),
        (lambda t, scale=2: scale * t, "would get y for its parameter scale"),
    ],
)
def test_what_is_not_understood_is_refused(function, cause):
    with pytest.raises(ap.InputError, match=cause):
        ap.bound(function, on={"x": (-5, 0), "y": (0, 1)})


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda x, y=1: x * y, "x*y"),
        (lambda x, k=3: k * x, "3*x"),
        (lambda s, t: s // t, "floor(x/y)"),
        (lambda x: spec.relu(x) + 1, "relu(x) + 1"),
        (lambda x: np.expm1(x * 1e-30) * 1e30, "expm1(x*1e-30)*1e30"),
        (lambda x: np.log(1 + np.exp(1000 * x)), "log(1 + exp(1000*x))"),
    ],
)
def test_what_is_understood_is_traced(function, text):
    assert read_formula(function, ["x", "y"]) is read_formula(text)


OPERATORS = """add subtract multiply divide floor_divide mod power negative positive reciprocal clip where
    less less_equal greater greater_equal equal not_equal logical_and logical_or logical_not"""
TRACED = [("numpy", name) for name in f"{OPERATORS} {numpy_functions._ELEMENTWISE}".split()]
TRACED += [("scipy.special", name) for name in numpy_functions._OF_SCIPY]


@pytest.mark.parametrize(("library", "name"), TRACED)
def test_each_listed_function_means_what_its_library_computes(library, name):
    f = getattr({"numpy": np, "scipy.special": scipy.special}[library], name)

    def function(x, y):
        if name.startswith("logical"):
            return np.where(f(*[x > 0, y > 0][: f.nin]), 1, 0)
        if name in ("where", "clip"):
            return f(x > 0 if name == "where" else x, y, 0.5)
        value = f(*[x, y][: f.nin])
        return np.where(value, 1, 0) if name.startswith(("less", "greater", "equal", "not")) else value

    x, y = np.meshgrid([-2.5, -0.5, 0, 0.25, 2], [-1.5, 0.25, 2])
    with np.errstate(all="ignore"):
        ours = evaluate(read_formula(function), Floats(), {spec.real("x"): x, spec.real("y"): y})
        assert np.allclose(ours, function(x, y), equal_nan=True)


@pytest.mark.parametrize(
    ("declared", "on"),
    [
        ({"positive": True}, "x=-1:1"),
        ({"positive": True}, "x=0:1"),
        ({"nonnegative": True}, "x=-1:1"),
        ({"negative": False}, "x=-1:1"),
        ({"nonzero": True}, "x=-1:1"),
        ({"zero": False}, "x=-1:1"),
        ({"extended_negative": True}, "x=1:2"),
        ({"integer": True}, "x=0:1"),
        ({"rational": False}, "x=1:2"),
        ({"imaginary": True}, "x=1:2"),
        ({"commutative": False}, "x=1:2"),
    ],
)
def test_a_symbol_that_assumes_more_than_its_domain(declared, on):
    x = sympy.Symbol("x", **declared)
    f, context = x + 1, ap.Context([[0, 0]], [1])
    for call in (
        lambda: ap.bound(f, on=on),
        lambda: ap.bound(["x", f], on=on),
        lambda: ap.check(context, target=f, on=on),
        lambda: ap.approximate(f, on=on, eps=1),
        lambda: ap.continuity(f, on=on),
    ):
        with pytest.raises(ap.InputError, match="SymPy symbol x"):
            call()


def test_assumptions_in_conditions_and_activations():
    x, t = sympy.symbols("x t", positive=True)
    with pytest.raises(ap.InputError, match="SymPy symbol x"):
        ap.bound("x", on="x=-3:1", assume=abs(x) < 2)
    with pytest.raises(ap.InputError, match="SymPy symbol t"):
        ap.approximate("x", on="x=0:1", eps=1, attention=sympy.sqrt(t))


def test_assumptions_that_the_domain_implies():
    x = sympy.Symbol("x", positive=True)
    assert ap.bound(x, on="x=1/pi:2", eps=3).verdict == "certified"
    assert ap.bound(x, on="x=-5:2", assume="x > 0", eps=3).verdict == "certified"
    assert str(read_question(1 / x, None, None, ())[1]) == "x in ℝ, 0 < x"


def test_functions_that_only_have_a_known_name():
    class cos(sympy.Function):
        pass

    x = sympy.Symbol("x")
    named = [sympy.Function(name) for name in ("sin", "sinc", "Add", "Pi", "f")]
    for given in [*named, *(f(x) for f in named), 1 + cos(x)]:
        with pytest.raises(ap.InputError, match="undefined function"):
            read_formula(given)
    with pytest.raises(ap.InputError, match="Dummy"):
        read_formula(sympy.Dummy("x") - sympy.Dummy("x"))
    with pytest.raises(ap.InputError, match="at a symbol"):
        read_formula(sympy.sin)
    assert read_formula(Cbrt(x)) is spec.real("x") ** Fraction(1, 3)
