import json
import os
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from attnproof.cli import run

CONTEXTS = Path(__file__).parents[1] / "cases" / "contexts"
ENDLESS = ["bound", "sin(1e9*x*y)^2 + cos(1e9*x*y)^2", "--on", "x=0:1", "--on", "y=0:1"]


@pytest.mark.parametrize(
    ("args", "status", "expected"),
    [
        (["check", str(CONTEXTS / "anchored.json")], 0, {"verdict": "certified", "tokens": 2}),
        (["check", str(CONTEXTS / "anchored.json"), "--eps", "1e-4"], 1, {"witness": {"x": "1"}}),
        (["bound", "-x^2", "--on", "x=[-1, 3/2]"], 0, {"lower": "2.25", "witness": {"x": "3/2"}}),
        (["bound", "--on", "x=-1:1", "--assume", "-x > 1/2", "-h*x", "--on", "h=0:1"], 0, {"upper": "1"}),
        (["bound", "1/x", "--on", "x=0:1"], 1, {"verdict": "refuted", "upper": "inf"}),
        ([*ENDLESS, "--timeout", "0.1"], 3, {"verdict": "undecided"}),
    ],
)
def test_json_and_exit_status(capsys, args, status, expected):
    assert run([*args, "--json"]) == status
    printed = json.loads(capsys.readouterr().out)
    assert printed.items() >= expected.items()
    assert printed["upper"] == "inf" or Fraction(printed["lower"]) <= Fraction(printed["upper"])
    assert ("tokens" in printed) == (args[0] == "check")


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["bound", "x"], "--on"),
        (["bound", "x", "--on", "x=0:1", "--eps", "-1"], "positive"),
        (["bound", "x", "--on", "x=0:1", "--timeout", "nan"], "timeout"),
        (["bound", "x", "--on", "x=0:1", "--jobs", "0"], "--jobs"),
        (["bound", "x", "--on", "x=0:1", "--plot", "x.doc"], "x.doc"),
        (["check", "missing.json"], "cannot read"),
        (["chekc"], "check"),
    ],
)
def test_bad_input_exits_2(capsys, args, said):
    assert run([*args, "--json"]) == 2
    assert said in json.loads(capsys.readouterr().out)["error"]


def test_an_internal_error_exits_4(capsys, monkeypatch):
    monkeypatch.setattr("attnproof.api.bounds.supremum", None)
    assert run(["bound", "x", "--on", "x=0:1"]) == 4
    assert "internal error" in capsys.readouterr().err


def test_a_terminal_without_unicode():
    command = [sys.executable, "-m", "attnproof", "check", str(CONTEXTS / "anchored.json")]
    printed = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert b"|keys| <= 10" in printed.stdout


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.slow
def test_an_interrupt_leaves_no_process():
    command = [sys.executable, "-m", "attnproof", *ENDLESS, "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert "boxes" in process.stderr.readline()
        os.killpg(process.pid, signal.SIGINT)
        rest = process.stderr.read()  # this ends only when the workers, which share the pipe, are gone too
    assert process.returncode == 130
    assert "Traceback" not in rest
