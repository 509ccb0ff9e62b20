"""The typer application: help, usage errors, and every command line that is not plain."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_args

import typer

from sdp_hook import __version__
from sdp_hook.commands.parameters import Option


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


def _for_typer(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**values: Any) -> None:
        command(**values)

    def translated(parameter: Parameter) -> Parameter:
        kind, how = get_args(parameter.annotation)
        describe: Any = typer.Option if isinstance(how, Option) else typer.Argument
        return parameter.replace(annotation=Annotated[kind, describe(*how.names, **how.settings)])

    parameters = list(map(translated, signature(command).parameters.values()))
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def build(commands: Mapping[str, Callable[..., None]]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    for name, command in commands.items():
        app.command(name)(_for_typer(command))
    return app
