"""A report and a Coq project replace only their own unedited files, and name no path of their author's."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

import attnproof as ap
from attnproof import files
from attnproof.api.claims import listed
from attnproof.report.folder import MANIFEST
from attnproof.spec import Claim, real

x = real("x")
SQUARE = Claim("square", [x], conclusion=x * x >= 0)
OTHER = Claim("square", [x], conclusion=x * x + 1 > 0)
FILES = [("report", name) for name in ("index.html", "claims.json", "claims.tex", "citation.bib")]
FILES += [("coq", name) for name in ("_CoqProject", "Rules.v", "Claim_square.v", "Proof_square.v", "Assumptions.v")]


@pytest.fixture(autouse=True)
def without_coq(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def refused_at_once(folder, kind, cause):
    before = snapshot(folder)
    with pytest.raises(ap.InputError, match=cause):
        ap.verify_claims(OTHER, progress=pytest.fail, **{kind: folder})
    assert snapshot(folder) == before


@pytest.mark.parametrize(("kind", "name"), FILES)
def test_a_users_file_is_not_replaced(tmp_path, kind, name):
    (tmp_path / name).write_text("mine")
    refused_at_once(tmp_path, kind, f"{name}, which attnproof did not write")


@pytest.mark.parametrize(("kind", "name"), FILES)
def test_an_edited_file_is_not_replaced(tmp_path, kind, name):
    ap.verify_claims(SQUARE, **{kind: tmp_path})
    with (tmp_path / name).open("a") as file:
        file.write("Lemma mine : True.")
    refused_at_once(tmp_path, kind, f"{name}, which has been edited")


@pytest.mark.parametrize(("kind", "name"), [("report", "claims.json"), ("coq", "Claim_square.v")])
def test_an_edit_during_the_run_is_not_lost(tmp_path, kind, name):
    with pytest.raises(ap.InputError, match=name):
        ap.verify_claims(SQUARE, progress=lambda _: (tmp_path / name).write_text("mine"), **{kind: tmp_path})
    assert snapshot(tmp_path) == {name: b"mine"}


def test_our_own_files_are_replaced_even_if_git_changed_their_line_ends(tmp_path):
    again, fresh = tmp_path / "again", tmp_path / "fresh"
    ap.verify_claims(SQUARE, report=again, coq=again)
    for path in again.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    for folder in (again, fresh):
        folder.mkdir(exist_ok=True)
        (folder / "Mine.v").write_text("mine")
        ap.verify_claims(OTHER, report=folder, coq=folder)
    assert snapshot(again).keys() == snapshot(fresh).keys()
    for name in ("Claim_square.v", "claims.tex", "Mine.v"):
        assert snapshot(again)[name] == snapshot(fresh)[name]


@pytest.mark.slow
def test_a_picture_or_a_context_gives_way_to_a_users_file(tmp_path):
    example = next(f.id for f in listed("example.*"))
    mine = ["ramp.svg", f"{example}.json"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    for _ in range(2):
        ap.verify_claims("threshold", example, report=tmp_path)
    page = (tmp_path / "index.html").read_text("utf-8")
    assert [(tmp_path / name).read_text() for name in mine] == ["mine", "mine"]
    assert 'src="ramp.2.svg"' in page and f'href="{example}.2.json"' in page
    assert files.read_context_file(tmp_path / f"{example}.2.json").eps > 0


def test_an_interrupted_report_can_be_rebuilt(tmp_path, monkeypatch):
    def write(path, content, real=files.write):
        if path.name == "index.html":
            raise KeyboardInterrupt
        real(path, content)

    ap.verify_claims(SQUARE, report=tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(files, "write", write)
        assert "KeyboardInterrupt" in ap.verify_claims(OTHER, report=tmp_path).unreported
    ap.verify_claims(SQUARE, report=tmp_path)
    hashes = json.loads((tmp_path / MANIFEST).read_text())
    assert hashes == {name: files.digest(content) for name, content in snapshot(tmp_path).items() if name != MANIFEST}


def test_a_project_without_hashes_is_replaced_and_loses_nothing(tmp_path):
    ap.verify_claims(SQUARE, coq=tmp_path)
    expected = snapshot(tmp_path)
    for name, content in expected.items():
        (tmp_path / name).write_bytes(re.sub(rb" SHA-256 of the rest: \w+", b"", content))
    edited = (tmp_path / "Claim_square.v").read_bytes() + b"Lemma mine : True."
    (tmp_path / "Claim_square.v").write_bytes(edited)
    (tmp_path / "Claim_square.v.orig").write_text("mine")
    with pytest.warns(UserWarning, match=r"now Claim_square\.v\.2\.orig$"):
        ap.verify_claims(SQUARE, coq=tmp_path)
    assert snapshot(tmp_path) == expected | {"Claim_square.v.orig": b"mine", "Claim_square.v.2.orig": edited}


def test_a_tilde_is_the_home_folder_and_no_file_names_a_path(tmp_path, monkeypatch):
    from attnproof.plots import plot

    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    (home / "mine.py").write_text('from attnproof.spec import *\nx = real("x")\nc = Claim("c", [x], conclusion=x <= x)')
    ap.verify_claims(home / "mine.py", report="~/site", coq="~/coq")
    ap.check(ap.Context([[0, 0]], [1]), target="1", on="x=0:1", eps=0.1).save("~/one.json")
    plot(ap.export("~/one.json", "coq", "~/one.v"), "~/one.svg")
    assert list(tmp_path.iterdir()) == [home]
    assert {"site", "coq", "one.json", "one.v", "one.svg"} <= {path.name for path in home.iterdir()}
    for path in filter(Path.is_file, home.rglob("*.*")):
        if path.suffix != ".pyc":
            text = path.read_text("utf-8")
            assert [p for p in (tmp_path, Path(ap.__file__).parents[1], sys.prefix) if f"{p}/" in text] == [], path
