"""`attnproof export`."""

import click

from attnproof.api.exporting import export
from attnproof.cli import common


@click.command("export")
@click.argument("file")
@click.option("--to", required=True, type=click.Choice(["safetensors", "coq"]), help="The format.")
@click.option("-o", "--output", required=True, metavar="OUT", help="The file to write.")
@common.eps_option
@common.dtype_option
@common.timeout_option
@common.json_option
def command(file: str, to: str, output: str, timeout: float, as_json: bool, **given: str | None) -> int:
    """Write the context in FILE as tensors, or as a script in which Coq proves its bound.

    Tensors are written only if the bound is certified for the weights as stored, with the round-off of their
    dtype (float64 by default). A script is written whatever our own verdict, which is shown with the command
    that runs it. The exit status is 0 if a file was written.
    """
    common.finish(export(file, to, output, **given, timeout=timeout), as_json, None, {"output": output})
    if not as_json:
        click.echo(f"wrote {click.format_filename(output)}")
    return 0
