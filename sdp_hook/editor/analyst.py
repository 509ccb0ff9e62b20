"""The quick part: judges a buffer by its project's latest edition. It lives in a child process."""

from pathlib import Path
from typing import NamedTuple

from sdp_hook.check.buffer import BufferChecker
from sdp_hook.check.comments import accepting_comment
from sdp_hook.check.knowledge import Knowledge
from sdp_hook.check.result import Finding
from sdp_hook.editor.edition import Edition
from sdp_hook.editor.half_typed import carried_over
from sdp_hook.editor.notes import FileNote, FindingNote, function_notes
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.metrics_extractors.languages import language_of
from sdp_hook.metrics_extractors.measure import measure
from sdp_hook.metrics_extractors.results import Measurement, Unmeasurable
from sdp_hook.reports.scan_text import risk_text, risk_title
from sdp_hook.selection import BY_DESIGN
from sdp_hook.workspace import Workspace


class _Readable(NamedTuple):
    """The last text of a file that could be measured."""

    text: bytes
    measurement: Measurement
    note: FileNote


_loaded: dict[Path, tuple[Edition, BufferChecker, dict[str, _Readable]]] = {}


def load(edition: Edition, still_open: set[Path]) -> None:
    for closed in _loaded.keys() - still_open:
        del _loaded[closed]
    root, repository, config, commit, _, labelled = edition.basis
    if root in _loaded and commit and _loaded[root][0].basis == edition.basis:
        _, checker, readable = _loaded[root]
    else:
        forecaster = Forecaster(Workspace(root, repository, config), commit)
        forecaster.model = edition.model
        checker, readable = BufferChecker(forecaster), {}
        checker.baseline = Knowledge(forecaster, forecaster.history, edition.baseline, labelled, [])
    _loaded[root] = edition, checker, readable


def _why_left_out(edition: Edition, workspace: Workspace, path: str) -> str:
    if path in edition.reasons:
        return ""
    if reason := edition.skipped.get(path):
        return reason if reason in BY_DESIGN else ""  # it may only have been saved half-typed
    if reason := workspace.selection.reason(path):
        return reason
    return "ignored by git" if workspace.repository and (workspace.root / path).exists() else ""


def _finding_note(finding: Finding, measurement: Measurement) -> FindingNote:
    """The comment goes above the function if there is one, since a line within may be part of a string."""
    starts = (
        function.start for function in measurement.functions if function.start <= finding.line <= function.end
    )
    comment = accepting_comment(measurement.language, finding.rule)
    return FindingNote(finding, comment, max(starts, default=finding.line) - 1)


def _note(
    edition: Edition, checker: BufferChecker, path: str, text: bytes, measurement: Measurement
) -> FileNote:
    old_path, model = edition.renames.get(path, ""), edition.model
    file = checker.forecast(path, text, measurement, old_path)
    findings = checker.findings(path, text, measurement, old_path)
    has_forecast = model.ranks is None or path in model.ranks
    return FileNote(
        f"{risk_title(model)} {risk_text(model, file.risk)}" if has_forecast else "",
        (*edition.reasons.get(path, ()), *filter(None, [file.warning])),
        edition.summary,
        tuple(function_notes(checker.baseline, file, path in edition.flagged)),
        tuple(_finding_note(finding, measurement) for finding in findings),
        path in edition.reasons,
    )


def _left_out(why: object) -> FileNote:
    return FileNote(summary=f"sdp leaves this file out: {why}.")


def analyse(root: Path, path: str, text: bytes) -> FileNote:
    edition, checker, readable = _loaded[root]
    if reason := _why_left_out(edition, checker.forecaster.workspace, path):
        return _left_out(reason)
    last = readable.get(path)
    try:
        measurement = measure(text, language_of(path) or "")
    except Unmeasurable as why:
        is_typing = last and len(text) < 2 * len(last.text)  # and not a paste too large to compare
        return carried_over(last.note, last.text, text, str(why)) if last and is_typing else _left_out(why)
    # One open bracket can hide every function below it, and lenses that come and go make the text jump.
    if (
        last
        and measurement.warning
        and not last.measurement.warning
        and len(measurement.functions) < len(last.measurement.functions)
    ):
        return carried_over(last.note, last.text, text, measurement.warning)
    readable[path] = _Readable(text, measurement, _note(edition, checker, path, text, measurement))
    return readable[path].note
