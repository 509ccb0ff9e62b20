from pathlib import Path
from typing import Annotated

from sdp_hook.commands.options import ConfigFile, IncludeTests, Revision, TableFormat
from sdp_hook.commands.parameters import Argument, Option


def command(
    path: Annotated[Path, Argument(help="The repository.")] = Path(),
    cutoffs: Annotated[int, Option(min=1, max=30, metavar="N", help="How many years to go back.")] = 3,
    rev: Revision = None,
    include_tests: IncludeTests = False,
    output_format: TableFormat = "terminal",
    config: ConfigFile = None,
) -> None:
    """Test sdp on this repository's past, against simpler rankings.

    \b
    Examples:
      sdp backtest
      sdp backtest --cutoffs 5 --format json
    """
    from sdp_hook.forecast.accuracy import summarise
    from sdp_hook.forecast.backtest import replay
    from sdp_hook.reports.backtest import show
    from sdp_hook.workspace import open_workspace

    workspace = open_workspace(path, config, include_tests=include_tests)
    show(summarise(replay(workspace, rev, cutoffs)), output_format)
