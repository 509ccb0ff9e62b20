"""Labelling without a terminal: the labels, the questions to come, and sheets out and in."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sdp_hook.asking.desk import Desk
from sdp_hook.asking.importing import answer_rows, is_answered, read_answers
from sdp_hook.console import printable, warn
from sdp_hook.errors import UsageError
from sdp_hook.labels.csv_format import path_cell, table_bytes
from sdp_hook.labels.standing import CURRENT
from sdp_hook.labels.store import FILE
from sdp_hook.phrases import count, verdict_word
from sdp_hook.reports.output import terminal, write, write_json
from sdp_hook.selection import is_under
from sdp_hook.tables.sheet import read_text

_SHEET = ("path", "defective", "lines", "most complex function", "its complexity")


def show_labels(desk: Desk, target: str, as_json: bool) -> None:
    listed = [one for one in desk.standings() if is_under(one.path, target)]
    if as_json:
        rows = [
            {"path": path, "defective": label.defective, "state": state, "written_as": written_as}
            for path, written_as, label, state in listed
        ]
        return write_json({"labels": rows})
    for path, written_as, label, state in listed:
        remark = f"was {written_as}" if path != written_as else "" if state == CURRENT else state
        print(printable(f"{verdict_word(label.defective):<12}  {path}" + (remark and f"  ({remark})")))
    if not listed:
        warn("No labels yet; `sdp label` asks for some.")


def show_changes(changes: Mapping[str, bool | None], as_json: bool) -> None:
    if as_json:
        return write_json({"changed": [{"path": path, "defective": to} for path, to in changes.items()]})
    for path, verdict in changes.items():
        print(f"{'removed' if verdict is None else verdict_word(verdict):<12}  {printable(path)}")


def _refuse_to_overwrite(file: Path) -> None:
    """Only a sheet that nobody has filled in may be replaced."""
    if file.is_file() and file.stat().st_size:
        with suppress(UsageError):
            if _SHEET[-1] in read_text(file) and not any(map(is_answered, answer_rows(file))):
                return
        raise UsageError(f"{file} exists and is not a blank sheet; delete it or choose another name.")


def show_next(desk: Desk, target: str, most: int, sheet: Path | None, as_json: bool) -> None:
    from sdp_hook.asking.interview import Interview
    from sdp_hook.reports.label_dialogue import NOTHING_LEFT
    from sdp_hook.reports.label_question import most_complex

    interview = Interview(desk, target)
    files = interview.upcoming(most)
    if len(files) < most:
        warn(f"Only {count(len(files), 'file')} left worth asking about." if files else NOTHING_LEFT)
    rows = [(file.path, file.metrics.loc, *(most_complex(file) or ("", 0, 0, 0))[::3]) for file in files]
    if sheet:
        data = table_bytes(_SHEET, [(path_cell(path), "", *facts) for path, *facts in rows])
        if str(sheet) == "-":
            return write(data.decode())
        _refuse_to_overwrite(sheet)
        try:
            sheet.write_bytes(data)
        except OSError as error:
            raise UsageError(f"cannot write {sheet}: {error.strerror}.") from error
        warn(f"Wrote {count(len(rows), 'question')} to {sheet}. Answer yes or no, then --import it.")
    if as_json:
        keys = ("path", "loc", "function", "cyclomatic", "stale")
        write_json(
            {"next": [dict(zip(keys, (*row, row[0] in interview.stale), strict=True)) for row in rows]}
        )
    elif not sheet:
        for file in files:
            print(printable(file.path))


def import_sheet(desk: Desk, sheet: Path, as_json: bool) -> None:
    before = desk.forecaster()
    known = before.verdicts  # read now, while the file is as it was
    verdicts, unanswered = read_answers(desk, sheet)
    desk.record(verdicts)
    changed = sum(known.get(path, verdict) != verdict for path, verdict in verdicts.items())
    if unused := sorted(verdicts.keys() - desk.tree.blobs):
        warn(f"{count(len(unused), 'label')} kept for files that scans leave out, such as {unused[0]}.")
    if as_json:
        return write_json({"imported": len(verdicts), "changed": changed, "unanswered": unanswered})
    from sdp_hook.reports.label_effect import show_effect

    console = terminal()
    console.print(
        f"Imported {count(len(verdicts), 'label')} into {FILE}: {sum(verdicts.values()):,} defect-prone"
        + (f", {changed:,} changed" if changed else "")
        + (f"; {count(unanswered, 'row')} had no verdict." if unanswered else ".")
    )
    show_effect(console, before, desk.forecaster())
