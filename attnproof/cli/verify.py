"""`attnproof verify`."""

import shutil
import sys
import textwrap

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from attnproof.api.claims import Findings, verify_claims
from attnproof.cli import common
from attnproof.cli.console import printable
from attnproof.spec.numerals import outward
from attnproof.spec.verdict import Verdict
from attnproof.verify.findings import Finding


@click.command("verify")
@click.argument("claims", nargs=-1, metavar="[CLAIM | FILE.py]...")
@click.option("--explain", is_flag=True, help="Show each statement, each step and what decided it.")
@click.option("--report", metavar="DIR", help="Write a page, its JSON, a LaTeX table and the contexts to DIR.")
@click.option("--allow-assumed", is_flag=True, help="Exit 0 even if a claim rests on your own assumed facts.")
@common.timeout_option
@common.json_option
def command(
    claims: tuple[str, ...], explain: bool, report: str | None, allow_assumed: bool, timeout: float, as_json: bool
) -> int:
    """Decide the claims of the catalogue, those that are named, or those in your own file.

    The exit status is 0 if every verdict is the expected one, so a known erratum must be refuted again.

    \b
    attnproof verify
    attnproof verify softmax.printed --explain
    attnproof verify my_lemma.py
    """
    with common.progress() as progress:
        findings = verify_claims(claims, timeout=timeout, allow_assumed=allow_assumed, report=report, progress=progress)
    if as_json:
        common.print_json(findings.to_json())
        return findings.exit_status
    if explain:
        click.echo("\n\n".join(finding.explain() for finding in findings))
    else:
        _table(findings)
    click.echo(f"\n{findings.summary}")
    if any(finding.assumed for finding in findings) and not allow_assumed:
        click.echo("Pass --allow-assumed to accept them.")
    if report is not None:
        click.echo(f"The report is {click.format_filename(report)}/index.html")
    return findings.exit_status


def _verdict(finding: Finding) -> Text:
    colour = {1: "bold red", 3: "bold yellow"}.get(finding.exit_status())
    usual = {Verdict.REFUTED: "magenta", Verdict.CITED: "cyan"}.get(finding.verdict, "green")
    bound = finding.bounds and finding.verdict == Verdict.CERTIFIED and outward(finding.bounds[1], up=True, digits=3)
    return Text(printable(finding.headline + (f" ≤ {bound}" if bound else "")), colour or usual)


def _table(findings: Findings) -> None:
    terminal = sys.stdout.isatty()
    table = Table(box=box.SIMPLE_HEAD if terminal else None, pad_edge=False, show_edge=False)
    for heading in ("claim", "source", "verdict", "assumes"):
        table.add_column(heading, no_wrap=heading == "claim", overflow="fold")
    for f in findings:
        claim, source, assumes = (Text(printable(s)) for s in (f.id, f.source, ", ".join(f.all_assumptions) or "-"))
        table.add_row(claim, source, _verdict(f), assumes)
    console = Console(width=None if terminal else 1000)
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
    width = min(shutil.get_terminal_size().columns, 110) if terminal else 110
    for finding in findings:
        if rows := finding.details():
            click.secho(f"\n{finding.id}: {finding.headline}", bold=True)
            for name, text in [("claim", finding.statement), *rows]:
                click.echo(textwrap.fill(text, width, initial_indent=f"  {name:<9}", subsequent_indent=" " * 11))
