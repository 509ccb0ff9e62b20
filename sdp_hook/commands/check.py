from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Literal

import typer

from sdp_hook.commands.options import FORMAT, ConfigFile

# Each is called with the result, and imported only when asked for.
_VIEWS = {
    "terminal": "check_terminal:show",
    "json": "check_json:show",
    "markdown": "check_markdown:show",
    "github": "github:show",
    "sarif": "sarif:show_check",
    "gitlab": "gitlab:show",
}


def command(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...")] = None,
    span: Annotated[str | None, typer.Option("--range", metavar="A..B")] = None,
    fail_over: Annotated[str | None, typer.Option(metavar="P")] = None,
    output_format: Annotated[
        Literal["terminal", "json", "markdown", "github", "sarif", "gitlab"], FORMAT
    ] = "terminal",
    config: ConfigFile = None,
) -> None:
    """Say where to look in a change, and why."""
    from sdp_hook.check.run import check

    result = check(files or [], span, fail_over, config)
    resolve_name(f"sdp_hook.reports.{_VIEWS[output_format]}")(result)
    if result.failure:
        raise typer.Exit(1)
