from pathlib import Path
from typing import Annotated

from sdp_hook.commands.options import ConfigFile, IncludeTests, TextFormat
from sdp_hook.commands.parameters import Argument, Option
from sdp_hook.errors import UsageError


def _files(name: str, help: str) -> Option:
    return Option(name, metavar="FILE", help=help)


def command(
    path: Annotated[Path, Argument(help="A repository, or a folder in it to ask about.")] = Path(),
    count: Annotated[int, Option(min=1, metavar="N", help="Stop after this many answers.")] = 30,
    upcoming: Annotated[
        int | None, Option("--next", min=1, metavar="N", help="List the next files without asking.")
    ] = None,
    export: Annotated[Path | None, _files("--export", "Write the next files as a sheet to fill in.")] = None,
    sheet: Annotated[Path | None, _files("--import", "Read a sheet with columns path and defective.")] = None,
    listing: Annotated[bool, Option("--list", help="List the labels.")] = False,
    defective: Annotated[list[Path] | None, _files("--defective", "Label a file defect-prone.")] = None,
    fine: Annotated[list[Path] | None, _files("--fine", "Label a file fine.")] = None,
    remove: Annotated[list[Path] | None, _files("--remove", "Remove a file's label.")] = None,
    include_tests: IncludeTests = False,
    output_format: TextFormat = "terminal",
    config: ConfigFile = None,
) -> None:
    """Teach the model which files bite, by answering a few questions.

    The answers go in .sdp/labels.csv, which is meant to be committed.

    \b
    Examples:
      sdp label
      sdp label src/http --count 10
      sdp label --next 40 --export sheet.csv
      sdp label --import sheet.csv
      sdp label --defective src/retry.py --fine src/util.py
      sdp label --list
    """
    from sdp_hook.asking.desk import Desk
    from sdp_hook.reports import label_lists
    from sdp_hook.workspace import open_workspace

    jobs = {
        "--next or --export": upcoming or export,
        "--import": sheet,
        "--list": listing,
        "--defective, --fine or --remove": defective or fine or remove,
    }
    chosen, as_json = [name for name, given in jobs.items() if given], output_format == "json"
    if len(chosen) > 1:
        raise UsageError(f"{chosen[0]} cannot be combined with {chosen[1]}.")
    if as_json and not chosen:
        raise UsageError("questions cannot be asked in JSON; add --next N or --list.")
    workspace = open_workspace(path, config, include_tests=include_tests)
    desk, target = Desk(workspace), workspace.relative(path)
    if upcoming or export:
        label_lists.show_next(desk, target, upcoming or count, export, as_json)
    elif sheet:
        label_lists.import_sheet(desk, sheet, as_json)
    elif listing:
        label_lists.show_labels(desk, target, as_json)
    elif chosen:
        label_lists.show_changes(desk.change(defective or [], fine or [], remove or []), as_json)
    else:
        from sdp_hook.reports.label_dialogue import converse

        converse(desk, target, count)
