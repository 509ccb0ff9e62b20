"""Reads a team's answers: an exported sheet filled in, or any list of paths and verdicts."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sdp_hook.asking.desk import Desk
from sdp_hook.errors import UsageError
from sdp_hook.labels.csv_format import cell_path, contradiction, refuse_conflict_markers, verdict
from sdp_hook.labels.standing import loosely
from sdp_hook.tables.cells import MISSING
from sdp_hook.tables.sheet import Row, name_key, parse_sheet, read_text

_PATH_NAMES = ("path", "file", "file path", "file name")
_VERDICT_NAMES = ("defective", "defect-prone", "verdict", "label", "buggy")
_NO_ANSWER = {*MISSING, "skip"}


class Answers(NamedTuple):
    verdicts: dict[str, bool]
    unanswered: int


def answer_rows(file: Path) -> list[Row]:
    """Each row's path and verdict, as written."""
    text, source = read_text(file), str(file)
    refuse_conflict_markers(text, source)
    sheet = parse_sheet(text, source, _PATH_NAMES, header_optional=True)
    if not sheet.header:
        if wide := next((row for row in sheet.rows if len(row.cells) > 2), None):
            raise UsageError(
                f"{source}, line {wide.line}: this many columns need a header naming path and defective."
            )
        # Without a separator, the verdict is the last word.
        rows = [
            Row(line, cells if len(cells) > 1 else cells[0].rsplit(None, 1)) for line, cells in sheet.rows
        ]
        return [Row(line, [*cells, ""][:2]) for line, cells in rows]
    columns = []
    for names in (_PATH_NAMES, _VERDICT_NAMES):
        found = next(filter(None, map(sheet.columns, names)), [])
        if len(found) != 1:
            raise UsageError(f"{source} needs one column named {names[0]}, and has {len(found) or 'none'}.")
        columns += found
    header = [name_key(sheet.header[column]) for column in columns]
    rows = [Row(line, [cells[column] for column in columns]) for line, cells in sheet.rows]
    return [row for row in rows if list(map(name_key, row.cells)) != header]  # sheets pasted together


def is_answered(row: Row) -> bool:
    return row.cells[1].casefold() not in _NO_ANSWER


def read_answers(desk: Desk, file: Path) -> Answers:
    """A path is from the root, or else from the current folder; its letter case need not match."""
    known = desk.tree.blobs.keys() | desk.tree.skipped
    alike: dict[str, list[str]] = {}
    for path in known:
        alike.setdefault(loosely(path), []).append(path)

    def find(cell: str, place: str) -> str:
        for path in (cell_path(cell), cell):
            if path in known:
                return path
            if len(found := alike.get(loosely(path), [])) == 1:
                return found[0]
        with suppress(UsageError, OSError, ValueError):
            if (path := desk.workspace.relative(Path(cell))) in known:
                return path
        problem = desk.why_unknown(cell_path(cell)) if cell else "there is a verdict and no path"
        raise UsageError(f"{place}: {problem}; nothing was imported.")

    rows = answer_rows(file)
    answered = list(filter(is_answered, rows))
    if not answered:
        raise UsageError(
            f"{file} has no verdicts; write yes or no beside each path, in the column defective."
        )
    verdicts: dict[str, bool] = {}
    lines: dict[str, int] = {}
    for line, (cell, answer) in answered:
        place = f"{file}, line {line}"
        path, defective = find(cell, place), verdict(answer, place)
        if verdicts.setdefault(path, defective) != defective:
            raise contradiction(str(file), line, lines[path], path)
        lines[path] = line
    return Answers(verdicts, len(rows) - len(answered))
