from typing import Annotated

from sdp_hook.commands.options import ConfigFile, TableFormat
from sdp_hook.commands.parameters import Argument, Option


def command(
    rev: Annotated[str, Argument(metavar="REV", help="List the commits behind this one.")] = "HEAD",
    since: Annotated[
        str, Option(metavar="DATE|all", help="A date, a span back from REV, or all.")
    ] = "1 year",
    causes: Annotated[bool, Option("--causes", help="Trace each fix to its likely cause.")] = False,
    risk: Annotated[bool, Option("--risk", help="Score each commit from what was known before it.")] = False,
    output_format: TableFormat = "terminal",
    config: ConfigFile = None,
) -> None:
    """Show which commits count as fixes, and why.

    \b
    Examples:
      sdp history
      sdp history v2.0 --since 2024-01-31
      sdp history --since "3 months" --causes
      sdp history --since "3 months" --risk
      sdp history --since all --format csv > commits.csv
    """
    from sdp_hook.history.audit import audit
    from sdp_hook.reports.history import show
    from sdp_hook.workspace import open_workspace

    workspace = open_workspace(config_file=config)
    audited = audit(workspace, rev, since, causes)
    if risk:
        from sdp_hook.check.past_risks import with_risks

        audited = with_risks(audited, workspace)
    show(audited, output_format)
