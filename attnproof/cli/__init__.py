"""The command line. Each command loads on demand, so that it imports only what it needs."""

import gc
import os
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from attnproof.cli import console, failures
from attnproof.cli.common import print_json
from attnproof.spec.errors import InputError
from attnproof.spec.language.identity import lift_key_guard
from attnproof.version import __version__

_COMMANDS = {
    "verify": "Decide the claims of the catalogue, or those in your own file.",
    "approximate": "Find a short context that computes a function to within ε.",
    "check": "Certify or refute a context file.",
    "bound": "Enclose max |formula| on a box.",
    "continuity": "Decide whether a piecewise formula is defined and continuous.",
    "export": "Write a context as tensors, or as a proof for Coq.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            raise click.UsageError(f"no command is called {cmd_name!r}; there are {', '.join(_COMMANDS)}")
        command: click.Command = import_module(f"attnproof.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="attnproof")
def cli() -> None:
    """An executable proof companion for transformer theory.

    The exit status is 0 for proved or certified, 1 for refuted, 2 for bad input, 3 for undecided and 4 for a
    lack of memory or disk space, or an internal error.
    """


def run(args: Sequence[str]) -> int:
    """The exit status of one command line. A command returns its status; None means 0."""

    def fail(status: int, message: str) -> int:
        with suppress(OSError):  # the failure may be that nothing can be written
            click.echo(f"error: {message}", err=True)
        if "--json" in args:
            with suppress(OSError):
                print_json({"error": message})
        return status

    started = time.monotonic()
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: click.echo(f"warning: {message}", err=True)
        try:
            status = cli.main(list(args), "attnproof", standalone_mode=False, windows_expand_args=False, obj=started)
            return int(status or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            return 2
        except click.ClickException as error:
            return fail(2, error.format_message())
        except InputError as error:
            return fail(2, str(error))
        except (click.Abort, KeyboardInterrupt):
            return fail(*failures.INTERRUPTED)
        except Exception as error:
            return fail(*failures.explained(error))


def main(args: Sequence[str] | None = None) -> NoReturn:
    gc.set_threshold(500_000, 100)  # proofs are millions of objects and few cycles, which Python would scan too often
    lift_key_guard()  # a user's code runs only in workers, which guard it
    failures.watch_for_interrupts()
    console.spell_out_missing_symbols()
    status = run(sys.argv[1:] if args is None else args)
    try:
        sys.stdout.flush()
    except OSError:  # already reported; Python would try again as it exits, and change the status
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
