"""`attnproof continuity` and `attnproof.continuity`, with their child process."""

import dataclasses
import json
import math
import os
import subprocess
import sys
from fractions import Fraction

import pytest

import attnproof as ap

ENDLESS = "1 if (x + y + z + 1)^150 - x^149*y*z < sin(x*y)^70 else 0"


def run(*arguments):
    command = [sys.executable, "-m", "attnproof", "continuity", *arguments]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", check=False)


def test_json_of_a_jump():
    done = run("-x if x <= 3/2 else 1/3", "--on", "x=0:inf", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"], answer["witness"]) == (1, "refuted", {"x": "3/2"})
    assert Fraction(answer["jump"][0]) < Fraction(11, 6) < Fraction(answer["jump"][1])
    assert answer["boundaries"] == [{"where": "x == 3/2", "outcome": "discontinuous"}]
    assert [entry["value"] for entry in answer["values"]] == ["-1.5", "1/3"]


def test_exit_statuses():
    assert run("x if a > 0 else 0", "--parameter", "a").returncode == 0
    done = run("x", "--assume", "x < 0", "--assume", "x > 1", "--json")
    assert done.returncode == 2 and "empty" in json.loads(done.stdout)["error"]
    done = run(ENDLESS, "--timeout", "0.5")
    assert done.returncode == 3 and "time limit" in done.stdout


def test_a_result_is_frozen_and_has_no_truth_value():
    result = ap.continuity(lambda x: 1 / (x * x - 2), on={"x": (0, math.inf)})
    assert (result.verdict, result.witness, result.jump) == ("refuted", {"x": "sqrt(2)"}, None)
    assert "<table>" in result._repr_html_()
    with pytest.raises(TypeError):
        bool(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.verdict = "proved"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"on": "x=inf:0"}, "lower end"),
        ({"on": "x=0:-oo"}, "upper end"),
        ({"on": "x=2:1"}, "reversed"),
        ({"on": "x=log(0):inf"}, "finite"),
        ({"on": {"x": (math.nan, 1)}}, "finite"),
        ({"parameters": "q"}, "none of the variables"),
        ({"parameters": ["x"]}, "every variable"),
        ({"parameters": 3}, "names"),
        ({"assume": "a + b + c + d + f + g + h + k > 0"}, "9 variables"),
        ({"timeout": 0}, "timeout"),
        ({"assume": "x + 1"}, "condition"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(ap.InputError, match=cause):
        ap.continuity("x", **options)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import attnproof\nprint(attnproof.continuity('floor(x)').verdict)\n")
    assert subprocess.check_output([sys.executable, script], text=True) == "refuted\n"


def test_a_child_that_dies_gives_no_verdict(monkeypatch):
    monkeypatch.setattr("attnproof.api.continuity_checks.analysed", lambda *_, **__: os._exit(9))
    result = ap.continuity("x")
    assert result.verdict == "undecided" and "status 9" in result.reason


def test_a_polynomial_that_z3_cannot_factor_within_its_budget():
    quotient = "(x^9*y^7 - z^5*w^3 + x*w)/(x^12 + y^12 + z^12 + w^12)"
    result = ap.continuity(f"{quotient} if x^2 + y^2 + z^2 + w^2 > 0 else 0")
    assert (result.verdict, result.witness) == ("refuted", dict.fromkeys("xyzw", 0))
