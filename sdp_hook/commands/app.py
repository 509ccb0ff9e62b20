"""Assembles the command line, importing only the command that was asked for."""

from importlib import import_module
from typing import Annotated

import typer

from sdp_hook import __version__

COMMANDS = (
    "scan",
    "explain",
    "backtest",
    "check",
    "install",
    "uninstall",
    "label",
    "history",
    "metrics",
    "dataset",
    "evaluate",
    "lsp",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sdp {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find where your next bugs will be.

    \b
    Examples:
      sdp scan .                  the riskiest files, and where to look in each
      sdp scan . --budget 10%     a reading plan for a tenth of the code
      sdp explain src/retry.py    why this file is risky
      sdp install                 check each commit as you make it
    """


def run(arguments: list[str]) -> None:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(import_module(f"sdp_hook.commands.{name}").command)
    app(arguments, prog_name="sdp")
