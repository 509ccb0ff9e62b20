from pathlib import Path
from typing import Annotated

from sdp_hook.commands.options import ConfigFile, Revision, TableFormat
from sdp_hook.commands.parameters import Argument, Option


def command(
    paths: Annotated[list[Path] | None, Argument(help="Files or folders; here by default.")] = None,
    functions: Annotated[bool, Option("--functions", help="Measure each function too.")] = False,
    top: Annotated[int, Option(min=0, help="Rows to show in the terminal; 0 is all.")] = 40,
    rev: Revision = None,
    output_format: TableFormat = "terminal",
    config: ConfigFile = None,
) -> None:
    """Measure source: McCabe, Halstead, lines and maintainability.

    \b
    Examples:
      sdp metrics src
      sdp metrics src/retry.py --functions
      sdp metrics --functions --format csv > functions.csv
    """
    from sdp_hook.reports.metrics import show
    from sdp_hook.survey import survey

    show(survey(paths or [Path()], rev, config), output_format, functions, top)
