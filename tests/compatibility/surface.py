"""What a program may rely on: names, parameters, flags, claim ids and JSON keys.

`python tests/compatibility/surface.py` adds what is new to surface.json. It never removes or changes an entry.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
from pathlib import Path

import click

from attnproof.cli import cli, run

RECORD = Path(__file__).with_name("surface.json")
CONTEXT = str(Path(__file__).parents[1] / "cases" / "contexts" / "anchored.json")
MODULES = ["", ".spec", ".impl", ".verify", ".layers", ".approximating", ".piecewise", ".formulas", ".plots"]
MADE_ONLY_BY_US = {"Proof", "Theorem", "Real", "Int", "Prop", "Verdict", "Result", "ContinuityResult", "Prompt"}
RUNS = {
    "verify": ["verify", "threshold.some"],
    "approximate": ["approximate", "x", "--on", "x=0:1", "--eps", "0.1"],
    "check": ["check", CONTEXT, "--dtype", "float64"],
    "bound": ["bound", "x", "--on", "x=0:1"],
    "continuity": ["continuity", "1 if x > 0 else 0"],
    "error": ["bound", "x +"],
}


def parameters(function):
    """Each parameter in order, as name, name= if it has a default, *name, or with a leading ; if by keyword only."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    marks = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": ";"}
    return [marks.get(p.kind.name, "") + p.name + "=" * (p.default is not p.empty) for p in listed]


def members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("attnproof")]
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    return sorted({name for name in (*fields, *(n for base in ours for n in vars(base))) if not name.startswith("_")})


def names():
    found = {}
    for module in (importlib.import_module(f"attnproof{suffix}") for suffix in MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            described = inspect.isfunction(value) or inspect.ismethod(value) or inspect.isclass(value)
            found[path] = parameters(value) if described and name not in MADE_ONLY_BY_US else []
            for member in members(value) if inspect.isclass(value) else ():
                method = getattr(value, member, None)
                found[f"{path}.{member}"] = parameters(method) if inspect.isroutine(method) else []
    return found


def flags():
    context = click.Context(cli)
    commands = {name: cli.get_command(context, name) for name in cli.list_commands(context)}
    return {
        name: sorted(o for p in command.params for o in p.opts if o[0] == "-") for name, command in commands.items()
    }


def keys(content, prefix=""):
    if isinstance(content, list):
        return {key for entry in content for key in keys(entry, prefix)}
    if not isinstance(content, dict):
        return set()
    return {key for name, value in content.items() for key in (prefix + name, *keys(value, f"{prefix}{name}."))}


def json_keys():
    found = {}
    for name, arguments in RUNS.items():
        with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(io.StringIO()):
            run([*arguments, "--json"])
        found[name] = sorted(keys(json.loads(output.getvalue())))
    return found


def claim_ids():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        run(["verify", "--timeout", "1e-9", "--json"])
    return {claim["id"]: [] for claim in json.loads(output.getvalue())["claims"]}


SECTIONS = {"names": names, "flags": flags, "json": json_keys, "claims": claim_ids}

if __name__ == "__main__":
    record = json.loads(RECORD.read_text("utf-8")) if RECORD.exists() else {}
    lines = []
    for section, collect in SECTIONS.items():
        entries = record.get(section, {})
        for name, now in collect().items():
            kept = [] if section == "names" else entries.get(name, [])  # a parameter list is one whole
            entries[name] = list(dict.fromkeys([*kept, *now]))
        rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        lines.append(f' "{section}": {{\n{rows}\n }}')
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
