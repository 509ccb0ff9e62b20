from pathlib import Path
from typing import Annotated

import typer

from sdp_hook.commands.options import ConfigFile, IncludeTests, Revision


def command(
    path: Annotated[Path, typer.Argument(help="The repository.")] = Path(),
    cutoffs: Annotated[int, typer.Option(min=1, max=30, metavar="N", help="How many years to export.")] = 1,
    rev: Revision = None,
    include_tests: IncludeTests = False,
    config: ConfigFile = None,
) -> None:
    """Export features and labels as CSV, for sdp evaluate or your own tools.

    Each row is a file at a past cut-off; it is defective if a fix changed it in the year after.

    \b
    Examples:
      sdp dataset > files.csv && sdp evaluate files.csv
      sdp dataset --rev v1.0 > old.csv && sdp evaluate --train old.csv --test files.csv
    """
    from sdp_hook.forecast.dataset import HEADER, dataset_rows
    from sdp_hook.reports.output import write
    from sdp_hook.tables.writing import csv_text
    from sdp_hook.workspace import open_workspace

    write(
        csv_text(
            HEADER, dataset_rows(open_workspace(path, config, include_tests=include_tests), rev, cutoffs)
        )
    )
