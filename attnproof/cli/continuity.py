"""`attnproof continuity`."""

import click

from attnproof.api.continuity_checks import continuity
from attnproof.cli import common


@click.command("continuity", cls=common.FormulaCommand)
@click.argument("formula")
@common.on_option
@common.assume_option
@click.option("--parameter", multiple=True, metavar="NAME", help="Hold this variable fixed; repeatable.")
@common.plot_option
@common.timeout_option
@common.memory_option
@common.json_option
def command(
    formula: str,
    on: tuple[str, ...],
    assume: tuple[str, ...],
    parameter: tuple[str, ...],
    plot: str | None,
    timeout: float,
    memory: float,
    as_json: bool,
) -> int:
    """Decide whether FORMULA is defined and continuous. A variable without --on ranges over ℝ.

    \b
    attnproof continuity "x^2/2 if abs(x) <= d else abs(x) - d/2" --assume "d > 0"
    """
    common.prepare_plot(plot)
    with common.progress() as progress:
        result = continuity(
            formula,
            on,
            assume=assume,
            parameters=" ".join(parameter),
            timeout=timeout,
            memory=memory,
            progress=progress,
        )
    return common.finish(result, as_json, plot)
