import html
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import attnproof as ap
from attnproof.report.prose import typeset
from attnproof.spec import Claim, real

HOSTILE = "</p><script>alert(1)</script> & \\input{secret} $x_1^2$ 100% ~#{ é 漢"


def tool(name):
    if shutil.which(name) is None and not os.environ.get("ATTNPROOF_REQUIRE_TOOLS"):
        pytest.skip(f"{name} is not installed")
    return name


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page.read_text("utf-8"))
    return found


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder, x = tmp_path_factory.mktemp("hostile"), real(HOSTILE.replace("#", ""))
    ap.verify_claims(Claim("[" + HOSTILE, [x], conclusion=x > 0, says=HOSTILE, source=HOSTILE), report=folder)
    return folder


def test_the_page_works_offline_and_every_link_leads_somewhere(report):
    _, folder = report
    found = tags(folder / "index.html")
    ids = {attributes.get("id") for _, attributes in found}
    links = [attributes.get("href") or attributes["src"] for tag, attributes in found if tag in ("a", "img")]
    assert len(links) > 40
    assert all(link[1:] in ids if link[0] == "#" else (folder / link).is_file() for link in links)
    assert sum(tag == "img" for tag, _ in found) == 3
    assert not any(tag == "script" for tag, _ in found)


def test_the_json_records_verdicts_and_versions(report):
    findings, folder = report
    content = json.loads((folder / "claims.json").read_text("utf-8"))
    assert content["claims"] == findings.to_json()["claims"]
    assert {"attnproof", "z3-solver", "python-flint"} <= set(content["versions"])


def test_each_context_is_certified_again(report):
    files = sorted(report[1].glob("example.*.json"))
    assert [ap.check(file).verdict for file in files] == ["certified"] * 7


def test_a_users_text_stays_text(hostile):
    assert not any(tag == "script" for tag, _ in tags(hostile / "index.html"))
    assert "\\input{" not in (hostile / "claims.tex").read_text("ascii")


def test_the_table_compiles(report, hostile, tmp_path):
    for number, folder in enumerate((report[1], hostile)):
        shutil.copy(folder / "claims.tex", tmp_path / f"table{number}.tex")
    assert "U+" not in (tmp_path / "table0.tex").read_text("ascii")
    preamble = r"\documentclass{article}\usepackage{longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + r"\input{table0}\input{table1}\end{document}")
    done = subprocess.run(
        [tool("pdflatex"), "-halt-on-error", "paper"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_fits_its_window(report, tmp_path, width):
    """A frame gives the page its width, since Chromium's own window cannot be as narrow as a phone."""
    (tmp_path / "frame.html").write_text(
        f'<iframe src="{(report[1] / "index.html").as_uri()}" width="{width}" height="800" onload="'
        "const page = this.contentDocument, root = page.documentElement;"
        "const broken = [...page.images].filter(image => !image.naturalWidth).length;"
        "const fraction = page.querySelector('mfrac').children;"
        "const stacked = fraction[0].getBoundingClientRect().top < fraction[1].getBoundingClientRect().top;"
        "document.title = [root.scrollWidth - root.clientWidth, broken, stacked]"
        '"></iframe>'
    )
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [tool("chromium"), *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    done = subprocess.run([*command, (tmp_path / "frame.html").as_uri()], capture_output=True, text=True, timeout=120)
    assert re.findall("<title>(.*)</title>", done.stdout) == ["0,0,true"]


def test_a_folder_that_cannot_be_written_is_refused_at_once(tmp_path):
    (tmp_path / "file").write_text("keep")
    with pytest.raises(ap.InputError, match="cannot write the report"):
        ap.verify_claims(report=tmp_path / "file" / "report")
    assert (tmp_path / "file").read_text() == "keep"


def test_only_the_scripts_of_single_letters_are_typeset():
    text = "<x_ℓ> in ℝ^ℓ, T_softmax, my_softmax, x_1 and {a^b}"
    expected = "&lt;x[ℓ]&gt; in ℝ(ℓ), T[softmax], my_softmax, x_1 and {a^b}"
    assert typeset(text, html.escape, "[{}]", "({})") == expected
