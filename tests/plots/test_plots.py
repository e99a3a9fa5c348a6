"""Pictures: the data that they hold, and the files."""

import dataclasses
import math
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support.analysing import analyse

import attnproof as ap
from attnproof import plots
from attnproof.api.continuity_checks import read_question
from attnproof.formulas import read_formula
from attnproof.impl import Balls
from attnproof.plots.drawing import figure
from attnproof.plots.plotted_values import in_balls, in_floats
from attnproof.spec import Vec, number, real

CONTEXTS = Path(__file__).parent.parent / "cases" / "contexts"


def continuity(formula, on=None, assume=None, parameters=()):
    f, region = read_question(formula, on, assume, parameters)
    return ap.ContinuityResult(formula=f, domain=region, **vars(analyse(formula, on, assume, parameters)[0]))


def curve(axes):
    return map(np.asarray, axes.lines[0].get_data())


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")])
def test_formats(tmp_path, suffix, start):
    path = tmp_path / f"picture.{suffix}"
    plots.plot(ap.bound("sin(x)", on="x=0:3"), path)
    assert path.read_bytes().startswith(start) and list(tmp_path.iterdir()) == [path]


def test_the_error_lies_in_its_band_and_reaches_the_witness():
    result = ap.check(CONTEXTS / "sin3_1e-6.json")
    panel = figure(result).axes[1]
    _, errors = curve(panel)
    assert result.lower * 0.999 <= np.abs(errors).max() <= result.upper
    assert panel.patches[0].get_height() == pytest.approx(2 * float(result.upper))


@pytest.mark.parametrize("digits", [40, 400])
def test_a_tiny_error_is_drawn_truly(digits):
    context = ap.Context([[1, 0], [-1, 0]], [[1], [-1]])
    result = ap.check(context, target=f"tanh(x) + 1e-{digits}*x", on="x=-1:1", eps=1)
    panel = figure(result).axes[1]
    xs, errors = curve(panel)
    unit = int(panel.get_ylabel().partition("1e")[2] or 0)
    assert panel.get_ylim()[0] == -panel.get_ylim()[1]
    assert errors * 10.0 ** (digits + unit) == pytest.approx(xs, abs=1e-3)


@pytest.mark.parametrize("formula", ["x - floor(3*x)", "sign(x - 0.1234)", "1 if x^2 < 1/2 else 0"])
def test_no_line_crosses_a_jump(formula):
    _, ys = curve(figure(continuity(formula, "x=-1:1")).axes[0])
    assert np.nanmax(np.abs(np.diff(ys))) < 0.01 < np.nanmax(ys) - np.nanmin(ys)


def test_an_isolated_point_is_marked():
    marked = [line.get_xydata().tolist() for line in figure(continuity("5 if x == 1 else x")).axes[0].lines]
    assert [[1, 5]] in marked


def test_an_unbounded_domain_shows_the_breakpoints():
    low, high = figure(continuity("x if x < 7 else 7")).axes[0].get_xlim()
    assert low < 7 < high < 30


def test_points_outside_the_domain_are_blank():
    result = ap.bound("x + y", on=["x=-1:1", "y=-1:1"], assume="x^2 + y^2 <= 1", rtol=0.1)
    shown = figure(result).axes[0].collections[0].get_array()
    assert shown.count() / shown.size == pytest.approx(math.pi / 4, abs=0.02)


def test_a_slice_passes_through_the_witness():
    result = continuity("x + y if z <= 3 else x + y + 1")
    assert "z = 3, through the witness" in figure(result).get_suptitle()


def test_each_coordinate_of_a_vector_is_drawn():
    context = ap.Context([[0, 0, 0]], [[0, 0]])
    result = ap.check(context, target=["x", "2*y"], on=["x=0:1", "y=0:1"], eps=3)
    tops = [axes.collections[0].get_array().max() for axes in figure(result).axes[:4]]
    assert tops == pytest.approx([1, 1, 2, 2])


@pytest.mark.parametrize(
    ("formula", "on"),
    [("3", None), ("x", "x=1:1"), ("1/0", None), ("log(x)", None), ("exp(x)", "x=1e4:2e4"), ("x", "x=1e400:1e400+1")],
)
def test_degenerate_pictures_are_drawn(tmp_path, formula, on):
    plots.plot(continuity(formula, on), tmp_path / "picture.svg")
    assert (tmp_path / "picture.svg").stat().st_size > 1000


def test_text_is_never_read_as_mathematics(tmp_path):
    result = dataclasses.replace(ap.bound("x_1", on="x_1=0:1"), reason=r"$\nonsense$ <b>")
    plots.plot(result, tmp_path / "picture.svg")
    assert r"$\nonsense$ &lt;b&gt;" in (tmp_path / "picture.svg").read_text(encoding="utf-8")


def test_a_failure_keeps_the_old_file(tmp_path, monkeypatch):
    def fail(self, path, **options):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    path = tmp_path / "picture.png"
    path.write_bytes(b"old")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fail)
    with pytest.raises(KeyboardInterrupt):
        plots.plot(ap.bound("x", on="x=0:1"), path)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_refusals(tmp_path, monkeypatch):
    with pytest.raises(ap.InputError, match=r"\.png, \.svg or \.pdf"):
        plots.require(tmp_path / "picture.jpg")
    with pytest.raises(ap.InputError, match="does not exist"):
        plots.require(tmp_path / "missing" / "picture.png")
    with pytest.raises(ap.InputError, match="only a result"):
        plots.plot(Fraction(1), tmp_path / "picture.png")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ap.InputError, match=r'pip install "\.\[plot\]"'):
        plots.require(tmp_path / "picture.png")


def test_a_thousand_intervals_are_sampled():
    f = read_formula(f"Piecewise({', '.join(f'({k}, {k} <= x < {k + 1})' for k in range(1000))})")
    assert list(in_floats(f, {real("x"): np.array([0.5, 333.0, 999.5])})) == [0, 333, 999]


@pytest.mark.parametrize("attention", ["softmax", "relu", "t/(1 + t^2)"])
def test_the_sampled_outputs_are_those_of_the_definition(attention):
    context, balls = ap.Context([[1, -2, 0.5], [0.25, 3, -1]], [[1, 2], [-3, 5]], attention), Balls()
    point = {real("x"): Fraction(2, 3), real("y"): Fraction(1, 7)}
    exact = context.definition(balls)(Vec.of(map(balls.number, point.values())))
    _, errors = in_balls([number(0)] * 2, context, [point], 128)
    assert list(-errors.values[0]) == pytest.approx([float(entry.lower) for entry in exact], rel=1e-14)
