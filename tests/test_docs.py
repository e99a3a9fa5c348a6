"""The manual runs.

On each page, in order and in one folder: a python block is run, or saved if its first line names a file; a pycon
block is a doctest; and each line shown under a `$ attnproof` command occurs in its output, with ... for anything.
"""

import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import generated
import pytest

from attnproof.cli import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
API_PAGES = ["api", "layers", "programs", "proving", "stating", "transformers"]
PUBLIC = ["attnproof", "attnproof.spec", "attnproof.impl", "attnproof.verify", "attnproof.layers", "attnproof.rasp"]


def squeezed(text):
    return " ".join(text.split())


def run_session(block, capsys):
    for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
        command, *shown = entry.splitlines()
        if command.startswith("attnproof "):
            status = run(shlex.split(command, comments=True)[1:])
            output = squeezed("\n".join(capsys.readouterr()))
            assert status in (0, 1, 3) or (status == 2 and shown), output
            for line in shown:
                assert re.search(".*?".join(re.escape(squeezed(part)) for part in line.split("...")), output), (
                    line,
                    output,
                )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    text = page.read_text("utf-8")
    if re.search(r"^(import|from) torch", text, re.M):
        pytest.importorskip("torch")
    for folder in ("examples", "tests/cases"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    scope = {}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        if language == "python" and (name := re.match(r"# (\w+\.py)\n", block)):
            Path(name[1]).write_text(block, "utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), scope)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, scope, page.name, None, 0)
            complaints = []
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(test, out=complaints.append, clear_globs=False).failed == 0, "".join(complaints)
            scope = test.globs
        elif language == "console":
            run_session(block, capsys)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    sections = re.findall(r"\]\(([^)#:]*)#([^)]*)\)", prose)
    assert [(name, part) for name, part in sections if part not in anchors(page.parent / (name or page.name))] == []


def test_the_generated_tables_are_current(findings):
    assert [page.name for page in PAGES if generated.current(page, findings) != page.read_text("utf-8")] == []


def test_the_manual_lists_every_page_and_public_name():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    api = "".join((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in API_PAGES)
    for module in map(importlib.import_module, PUBLIC):
        assert [name for name in module.__all__ if not re.search(rf"`(\w+\.)?{name}\b", api)] == []
        assert all(hasattr(module, name) for name in module.__all__)


def test_completion_lists_the_names_that_load_on_demand():
    package = importlib.import_module("attnproof")
    assert dir(package) == sorted(package.__all__)
