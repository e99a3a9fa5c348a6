"""`attnproof bound`."""

import click

from attnproof.api.bounds import bound
from attnproof.cli import common


@click.command("bound", cls=common.FormulaCommand)
@click.argument("formula")
@common.on_option
@common.assume_option
@common.eps_option
@common.rtol_option
@common.atol_option
@common.jobs_option
@common.plot_option
@common.timeout_option
@common.memory_option
@common.json_option
def command(
    formula: str, jobs: int, plot: str | None, timeout: float, memory: float, as_json: bool, **given: object
) -> int:
    """Enclose max |FORMULA| on a box, with a point that reaches the lower bound.

    \b
    attnproof bound "gelu(x) - x*sigmoid(1.702*x)" --on x=-10:10
    """
    common.prepare_plot(plot)
    with common.progress() as progress:
        result = bound(formula, **given, timeout=timeout, memory=memory, jobs=jobs, executor=None, progress=progress)
    return common.finish(result, as_json, plot)
