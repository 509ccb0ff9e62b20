from pathlib import Path
from typing import Annotated

from sdp_hook.commands.options import ConfigFile, IncludeTests, Revision
from sdp_hook.commands.parameters import Argument, Option


def command(
    path: Annotated[Path, Argument(help="The repository.")] = Path(),
    cutoffs: Annotated[int, Option(min=1, max=30, metavar="N", help="How many years to export.")] = 1,
    rev: Revision = None,
    include_tests: IncludeTests = False,
    config: ConfigFile = None,
) -> None:
    """Export this repository's features and labels as CSV.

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
