import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import attnproof as ap
from attnproof.cli import run

SINE = ["approximate", "sin(3x)", "--on", "x=-1:1", "--eps", "1e-3"]


def test_a_result_runs_on_arrays_and_reports_progress():
    messages = []
    result = ap.approximate("sin(3*x)", on={"x": (-1, 1)}, eps=1e-4, progress=messages.append)
    x = np.linspace(-1, 1, 101)
    assert np.abs(result.context(x) - np.sin(3 * x)).max() <= result.upper
    assert any("tokens" in message for message in messages)
    assert f"{result.tokens} tokens" in repr(result)


def test_the_same_input_gives_the_same_context():
    first = ap.approximate("abs(x)", "x=-1:2", eps=1e-2)
    with ThreadPoolExecutor(2) as executor:
        assert ap.approximate("abs(x)", "x=-1:2", eps=1e-2, timeout=None, executor=executor).context == first.context


@pytest.mark.parametrize("eps", ["1e-3", "1e-30"])
def test_what_is_saved_is_what_was_certified(tmp_path, eps):
    result = ap.approximate(["cos(x)", "x"], "x=0:pi/4", eps=eps)
    result.save(tmp_path / "context.json")
    again = ap.check(tmp_path / "context.json")
    assert (again.verdict, again.context, again.eps) == ("certified", result.context, Fraction(eps))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"eps": None}, "--eps"),
        ({"eps": 0}, "positive"),
        ({"on": None}, "--on"),
        ({"on": "x=1:0"}, "reversed"),
        ({"on": "y=0:1"}, "x"),
        ({"method": "best"}, "shortest"),
        ({"method": "direct", "attention": "relu"}, "softmax"),
        ({"attention": "swish"}, "attention"),
        ({"attention": "t*9^9^9"}, "limit"),
        ({"dtype": "float16"}, "float32"),
        ({"assume": "x > 2"}, "empty"),
    ],
)
def test_bad_input(options, said):
    with pytest.raises(ap.InputError, match=said):
        ap.approximate("x", **{"on": "x=0:1", "eps": 0.1, **options})


@pytest.mark.slow
def test_the_command_prints_saves_and_draws(tmp_path, capsys):
    saved, picture = tmp_path / "sin.json", tmp_path / "sin.svg"
    assert run([*SINE, "-o", str(saved), "--plot", str(picture), "--jobs", "2", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["context"] == json.loads(saved.read_text())
    assert printed["tokens"] == len(printed["context"]["keys"])
    assert Fraction(printed["upper"]) < Fraction("1e-3")
    assert "<svg" in picture.read_text()
    assert run(["check", str(saved)]) == 0


@pytest.mark.parametrize(
    ("args", "status"),
    [(["approximate", "-1/x", "--on", "x=-1:1", "--eps", "1"], 1), ([*SINE, "--timeout", "1e-6"], 3)],
)
def test_a_failed_run_leaves_the_output_alone(tmp_path, capsys, args, status):
    saved = tmp_path / "precious.json"
    saved.write_text("kept")
    assert run([*args, "-o", str(saved), "--json"]) == status
    printed = json.loads(capsys.readouterr().out)
    assert (printed["tokens"], printed["context"], printed["upper"]) == (None, None, "inf")
    assert saved.read_text() == "kept"


def test_an_output_that_cannot_be_written_is_refused(tmp_path, capsys):
    assert run([*SINE, "-o", str(tmp_path / "missing" / "sin.json")]) == 2
    assert "does not exist" in capsys.readouterr().err
