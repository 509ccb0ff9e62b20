from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Literal

from sdp_hook.commands.options import FORMAT, ConfigFile, IncludeTests, ModelName, Revision
from sdp_hook.commands.parameters import Argument, Option

# Each is called with the scan and --top, and imported only when asked for.
_VIEWS = {
    "terminal": "scan_terminal:show",
    "json": "scan_data:show_json",
    "csv": "scan_data:show_csv",
    "markdown": "scan_data:show_markdown",
    "html": "html:show",
    "sarif": "sarif:show_scan",
}


def command(
    path: Annotated[Path, Argument(help="A repository, or a folder or file in it to report on.")] = Path(),
    top: Annotated[
        int | None, Option(min=0, metavar="N", help="List this many, flagged or not; 0 is all.")
    ] = None,
    budget: Annotated[
        str | None,
        Option(metavar="10%|LINES", help="List what to read, in order, within this much code."),
    ] = None,
    rev: Revision = None,
    model: ModelName = "auto",
    include_tests: IncludeTests = False,
    output_format: Annotated[
        Literal["terminal", "json", "csv", "markdown", "html", "sarif"], FORMAT
    ] = "terminal",
    config: ConfigFile = None,
) -> None:
    """Forecast which files and functions will need fixing.

    \b
    Examples:
      sdp scan .
      sdp scan src/http --top 20
      sdp scan . --budget 10%
      sdp scan . --rev v2.0 --format json
      sdp scan . --format html > risk.html
    """
    from sdp_hook.forecast.plan import parse_budget
    from sdp_hook.forecast.scan import scan
    from sdp_hook.workspace import open_workspace

    allowance = None if budget is None else parse_budget(budget)
    workspace = open_workspace(path, config, include_tests=include_tests, must_exist=rev is None)
    resolve_name(f"sdp_hook.reports.{_VIEWS[output_format]}")(
        scan(workspace, path, rev, model, allowance), top
    )
