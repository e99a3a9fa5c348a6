"""Whatever a release offered is still there."""

import json

import pytest
from compatibility import surface

RECORDED = json.loads(surface.RECORD.read_text("utf-8"))


def still_callable(then, now):
    """Whether every call that fitted the parameters `then` fits those `now`."""

    def positional(parameters):
        return [p.rstrip("=") for p in parameters if p[0] != ";" and not p.startswith("**")]

    def required(parameters):
        return {p.lstrip(";") for p in parameters if p[0] != "*" and p[-1] != "="}

    kept = {p.strip(";=") for p in then} <= {p.strip(";=") for p in now}
    return kept and positional(now)[: len(positional(then))] == positional(then) and required(now) <= required(then)


def test_names_and_parameters():
    now = surface.names()
    assert [name for name in RECORDED["names"] if name not in now] == []
    assert [name for name, then in RECORDED["names"].items() if then and not still_callable(then, now[name])] == []


@pytest.mark.parametrize("section", ["flags", "json", "claims"])
def test_flags_keys_and_ids(section):
    now = surface.SECTIONS[section]()
    assert [name for name, then in RECORDED[section].items() if name not in now or set(then) - set(now[name])] == []


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        (["a", "b=", "c=", ";k="], True),
        (["a=", "b=", "k="], True),
        (["b=", "a", ";k="], False),
        (["a", "b", ";k="], False),
        (["a", "b=", ";k=", ";new"], False),
        (["a", ";b=", ";k="], False),
        (["a", "b="], False),
    ],
)
def test_a_break_is_noticed(now, fits):
    assert still_callable(["a", "b=", ";k="], now) is fits
