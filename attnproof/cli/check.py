"""`attnproof check`."""

import click

from attnproof.api.bounds import check
from attnproof.cli import common


@click.command("check")
@click.argument("file")
@common.eps_option
@common.rtol_option
@common.atol_option
@common.dtype_option
@common.jobs_option
@common.plot_option
@common.timeout_option
@common.memory_option
@common.json_option
def command(
    file: str, jobs: int, plot: str | None, timeout: float, memory: float, as_json: bool, **given: str | None
) -> int:
    """Certify that the context in FILE stays within ε of its target, or find a point where it does not.

    Everything is recomputed; no bound that is stored in the file is believed.
    """
    common.prepare_plot(plot)
    with common.progress() as progress:
        result = check(file, **given, timeout=timeout, memory=memory, jobs=jobs, executor=None, progress=progress)
    return common.finish(result, as_json, plot)
