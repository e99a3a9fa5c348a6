"""What a program may rely on: the names, parameters, flags, JSON keys and claim ids that the manual shows.

In tests/, `python -m compatibility.surface` adds what is new to surface.json. It refuses to record a break.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import pkgutil
import sys
from pathlib import Path

import click
from compatibility import manual, public

import attnproof as ap
from attnproof import layers
from attnproof.cli import cli, run

RECORD = Path(__file__).with_name("surface.json")
CONTEXT = str(Path(__file__).parents[1] / "cases" / "contexts" / "anchored.json")
RUNS = {
    "verify": ["verify", "threshold.some"],
    "approximate": ["approximate", "x", "--on", "x=0:1", "--eps", "0.1"],
    "check": ["check", CONTEXT, "--dtype", "float64"],
    "bound": ["bound", "x", "--on", "x=0:1"],
    "continuity": ["continuity", "1 if x > 0 else 0"],
    "error": ["bound", "x +"],
}


def parameters(value):
    """Each parameter in order, as name, name= if it has a default, *name, or with a leading ; if by keyword only.

    What is neither a function nor a class has None.
    """
    if not (inspect.isfunction(value) or inspect.ismethod(value) or inspect.isclass(value)):
        return None
    marks = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": ";"}
    listed = inspect.signature(value).parameters.values()
    return [marks.get(p.kind.name, "") + p.name + "=" * (p.default is not p.empty) for p in listed]


def words_on(pages):
    return manual.words("\n".join(map(manual.page, pages)))


def members(value, path, shown):
    """The members of a class or an object that are among the words shown, with their parameters."""
    fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    kept = sorted(name for name in shown if not name.startswith("_") and (name in fields or hasattr(value, name)))
    found = {}
    for name in kept:
        member = getattr(value, name, None)
        found[f"{path}.{name}"] = parameters(member) if inspect.isroutine(member) else None
    return found


def module_names():
    for path, pages in public.MODULES.items():
        module = importlib.import_module(path)
        for name in sorted(words_on(pages) & set(module.__all__)):
            yield f"{path}.{name}", None if name in public.MADE_ONLY_BY_US else parameters(getattr(module, name))


def class_members():
    for path, places in public.CLASSES.items():
        shown = manual.words(manual.passages(places))
        yield from members(pkgutil.resolve_name(path), path, shown).items()
    for verdict in ap.Verdict:
        if verdict.value in words_on(["commands"]):
            yield f"attnproof.Verdict.{verdict.name}", None


def object_members():
    """The members of objects whose class is private, and those that only an instance has."""
    stream = ap.spec.Stream(x=1)
    objects = {
        "ball": (ap.impl.Balls().number(1), "api", "| `Balls("),
        "reading": (stream.x, "transformers", "`s.name`"),
        "head.query": (stream.head({"x": stream.x}).query, "transformers", "`s.name`"),
        "proof": (ap.verify.Proof(ap.spec.pi > 0, None, None), "proving", "A script takes"),
    }
    for path, (value, *place) in objects.items():
        yield from members(value, path, manual.words_outside_calls(manual.passage(*place))).items()
    on_demand = {word for word in manual.words(manual.passages(public.ARRAYS)) if not hasattr(ap.spec.Vec, word)}
    yield from members(ap.spec.vector("x", 2), "vector", on_demand).items()


def names():
    return dict([*module_names(), *class_members(), *object_members()])


def torch_members():
    attention = layers.module(ap.Context([[1, 0]], [[1]]))
    network = layers.append_mlp(1, radius=1)
    return {
        **members(attention, "module", manual.words(manual.passage("layers", "`layers.module("))),
        **members(network, "mlp", manual.words(manual.passage("layers", "The three MLP lemmas"))),
    }


def flags():
    context, shown = click.Context(cli), manual.flags(manual.whole())
    found = {}
    for name in cli.list_commands(context):
        offered = {flag for parameter in cli.get_command(context, name).params for flag in parameter.opts}
        found[name] = sorted(offered & shown)
    return found


def printed(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(io.StringIO()):
        run([*arguments, "--json"])
    return json.loads(output.getvalue())


def keys(content, shown, prefix=""):
    """The paths of the keys that are shown. What `info` holds has no meaning."""
    if isinstance(content, list):
        return {key for entry in content for key in keys(entry, shown, prefix)}
    if not isinstance(content, dict):
        return set()
    found = set()
    for name in shown & content.keys():
        found.add(prefix + name)
        if name != "info":
            found |= keys(content[name], shown, f"{prefix}{name}.")
    return found


def json_keys():
    shown = {name: manual.words(manual.passages(places)) for name, places in public.JSON.items()}
    return {name: sorted(keys(printed(*RUNS[name]), words)) for name, words in shown.items()}


def claim_ids():
    shown = manual.dotted_words(manual.page("claims"))
    listed = printed("verify", "--timeout", "1e-9")["claims"]
    return {claim["id"]: [] for claim in listed if claim["id"] in shown}


SECTIONS = {"names": names, "torch": torch_members, "flags": flags, "json": json_keys, "claims": claim_ids}


def still_callable(then, now):
    """Whether every call that fitted the parameters `then` fits those `now`."""

    def positional(parameters):
        return [p.rstrip("=") for p in parameters if p[0] != ";" and not p.startswith("**")]

    def required(parameters):
        return {p.lstrip(";") for p in parameters if p[0] != "*" and p[-1] != "="}

    kept = {p.strip(";=") for p in then} <= {p.strip(";=") for p in now}
    return kept and positional(now)[: len(positional(then))] == positional(then) and required(now) <= required(then)


def breaks(section, recorded, now):
    """The recorded entries that the package no longer offers in full, or that the manual no longer shows."""

    def is_kept(then, entry):
        if section not in ("names", "torch"):
            return set(then) <= set(entry)
        return then is None or (entry is not None and still_callable(then, entry))

    return [name for name, then in recorded.items() if name not in now or not is_kept(then, now[name])]


def update():
    record, lines = json.loads(RECORD.read_text("utf-8")), []
    for section, collect in SECTIONS.items():
        now = collect()
        if broken := breaks(section, record.get(section, {}), now):
            sys.exit(f"this would break {', '.join(broken)}")
        rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(now[name])}" for name in sorted(now))
        lines.append(f' "{section}": {{\n{rows}\n }}')
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    update()
