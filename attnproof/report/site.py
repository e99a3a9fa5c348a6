"""Writing the report's folder: the page, its pictures, the JSON, the LaTeX table and the contexts."""

import html
import json
import os
import platform
from importlib import metadata, resources, util
from pathlib import Path

from attnproof import __version__, files
from attnproof.api.claims import Findings
from attnproof.report.graph import layout
from attnproof.report.prose import typeset
from attnproof.report.table import latex_table
from attnproof.spec.errors import InputError
from attnproof.spec.lemmas.sources import CREDITS
from attnproof.verify.kernel.facts import described

_LIBRARIES = ("z3-solver", "python-flint", "sympy", "mpmath", "numpy", "scipy")


def require(folder: str | os.PathLike[str]) -> None:
    """Refuse a report that cannot be written, before long work starts."""
    if missing := [name for name in ("jinja2", "latex2mathml", "matplotlib") if util.find_spec(name) is None]:
        raise InputError(f'a report needs {", ".join(missing)}: run pip install ".[report]" in the checkout')
    if not os.fspath(folder):
        raise InputError("the report needs the name of a folder")
    existing = next(path for path in (Path(folder), *Path(folder).absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write the report to {folder}: {existing} is not a folder that can be written to")


def versions() -> dict[str, str]:
    return {
        "attnproof": __version__,
        "Python": platform.python_version(),
        **{n: metadata.version(n) for n in _LIBRARIES},
    }


def write_report(findings: Findings, folder: Path, catalogue: bool) -> None:
    """`catalogue` says that the claims are ours, so that their pictures and sources belong on the page."""
    import jinja2

    from attnproof.report.figures import FIGURES
    from attnproof.report.mathml import mathml

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write the report to {folder}: {error.strerror}") from None
    figures = {f.id: FIGURES[f.id] for f in findings if catalogue and f.id in FIGURES}
    for figure in figures.values():
        files.write(folder / figure.file, figure.svg())
    for finding in findings:
        if finding.certificate is not None:
            problem, eps = finding.certificate
            if problem.context is not None:
                saved = files.ContextFile(problem.context, problem.target, problem.domain, eps, None, {})
                saved.save(folder / f"{finding.id}.json")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["prose"] = lambda text: typeset(text, html.escape, "<sub>{}</sub>", "<sup>{}</sup>")
    template = environment.from_string(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    cited = {family for finding in findings for family in finding.assumes}
    page = template.render(
        findings=findings,
        by_id={finding.id: finding for finding in findings},
        anchor={finding.id: f"claim-{k}" for k, finding in enumerate(findings)},
        errata=[f for f in findings if f.verdict == "refuted"],
        graph=layout(findings.claims),
        figures=figures,
        facts={family: described(family) for family in sorted(cited) if described(family)},
        credits=CREDITS if catalogue else {},
        versions=versions(),
        mathml=mathml,
    )
    content = json.dumps({**findings.to_json(), "versions": versions()}, indent=1, ensure_ascii=False)
    files.write(folder / "claims.json", content + "\n")
    files.write(folder / "claims.tex", latex_table(findings, versions()))
    files.write(folder / "index.html", page)
