from typing import Annotated

from sdp_hook.commands.options import ConfigFile, IncludeTests, ModelName, Revision, TextFormat
from sdp_hook.commands.parameters import Argument


def command(
    place: Annotated[str, Argument(metavar="PATH[:LINE]", help="A file, or a line in it.")],
    rev: Revision = None,
    model: ModelName = "auto",
    include_tests: IncludeTests = False,
    output_format: TextFormat = "terminal",
    config: ConfigFile = None,
) -> None:
    """Show why a file or function has its risk.

    \b
    Examples:
      sdp explain src/retry.py
      sdp explain src/retry.py:88
    """
    from sdp_hook.forecast.explain import explain, split_place
    from sdp_hook.reports.explain import show
    from sdp_hook.workspace import open_workspace

    path, line = split_place(place)
    workspace = open_workspace(path, config, include_tests=include_tests, must_exist=rev is None)
    show(explain(workspace, path, line, rev, model), output_format)
