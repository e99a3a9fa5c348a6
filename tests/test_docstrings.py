"""The examples in the docstrings of every public function and class run, and give what they show."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import attnproof


def public_names():
    """For each function or class in some `__all__`, one module that lists it and its name there."""
    found = {}
    folders = {"attnproof.": attnproof.__path__[:1]}
    folders |= {f"attnproof.{name}.": getattr(attnproof, name).__path__ for name in ("spec", "impl", "verify")}
    modules = [module.name for prefix, path in folders.items() for module in pkgutil.walk_packages(path, prefix)]
    for name in dict.fromkeys([*(prefix[:-1] for prefix in folders), *modules]):
        if "__all__" in Path(importlib.util.find_spec(name).origin).read_text("utf-8"):
            module = importlib.import_module(name)
            for public in getattr(module, "__all__", ()):
                value = getattr(module, public)
                if callable(value) and getattr(value, "__module__", "").startswith("attnproof"):
                    found.setdefault(id(value), (name, public))
    return list(found.values())


def docstrings(value):
    members = vars(value).items() if inspect.isclass(value) else ()
    methods = [getattr(value, name) for name, _ in members if not name.startswith("_")]
    own = [method for method in methods if inspect.isroutine(method) or isinstance(method, property)]
    return [inspect.cleandoc(part.__doc__) for part in (value, *own) if ">>>" in (part.__doc__ or "")]


@pytest.mark.parametrize(("module", "name"), public_names())
def test_the_examples(module, name, tmp_path, monkeypatch):
    """An example sees `ap`, the public names of `attnproof.spec`, and those of a module that lists it."""
    module = importlib.import_module(module)
    value = getattr(module, name)
    texts = docstrings(value)
    assert texts, f"{name} has no example"
    monkeypatch.chdir(tmp_path)
    for text in texts:
        for library in re.findall(r">>> import (torch|matplotlib|safetensors)", text):
            pytest.importorskip(library)
        scope = {n: getattr(home, n) for home in (attnproof.spec, module) for n in home.__all__}
        test = doctest.DocTestParser().get_doctest(text, {"ap": attnproof, **scope}, name, None, 0)
        complaints = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        assert runner.run(test, out=complaints.append).failed == 0, "".join(complaints)
