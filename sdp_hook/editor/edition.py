"""The slow part: scans a project, fitting its model if that is due, and gives what buffers are judged by."""

from pathlib import Path
from typing import Any, NamedTuple

from sdp_hook.check.baseline import Baseline
from sdp_hook.check.knowledge import Knowledge, full_knowledge
from sdp_hook.check.policy import Policy
from sdp_hook.config import Config
from sdp_hook.console import printable
from sdp_hook.editor.notes import function_notes
from sdp_hook.errors import SdpError
from sdp_hook.forecast.model import FileForecast, Model
from sdp_hook.forecast.scan import Scan, scan
from sdp_hook.forecast.whole_tree import committed_files
from sdp_hook.git.repository import Repository, discover
from sdp_hook.labels.store import read_labels
from sdp_hook.reports import scan_text
from sdp_hook.survey import open_tree
from sdp_hook.workspace import Workspace

_FILES_LISTED = 20
_FUNCTIONS_LISTED = 5


class Basis(NamedTuple):
    """While this stays the same, so does everything that a forecaster has read."""

    root: Path
    repository: Repository | None
    config: Config
    commit: str | None
    model_key: str
    labelled: frozenset[str]


class Edition(NamedTuple):
    """A project as one scan found it."""

    basis: Basis
    model: Model
    baseline: Baseline | None
    reasons: dict[str, list[str]]  # for each file that has a forecast
    skipped: dict[str, str]
    flagged: set[str]
    renames: dict[str, str]  # the committed path of each file that has moved since
    summary: str
    listed: list[dict[str, Any]]  # the riskiest files, as `sdp/overview` sends them


def unscanned(workspace: Workspace, why: str) -> Edition:
    """Enough to measure and check a file where there is nothing to compare it with."""
    basis = Basis(workspace.root, workspace.repository, workspace.config, None, "", frozenset())
    return Edition(basis, Model("spectral", why, ranks={}), None, {}, {}, set(), {}, why, [])


def _listed(found: Scan, file: FileForecast, knowledge: Knowledge) -> dict[str, Any]:
    notes = function_notes(knowledge, file, file.path in found.flagged)
    chosen = sorted(notes, key=lambda note: (not note.has_lens, -note.risk))[:_FUNCTIONS_LISTED]
    return {
        "path": file.path,
        "name": printable(file.path),
        "risk": scan_text.risk_text(found.model, file.risk),
        "reasons": found.explainer.reasons(file),
        "line": file.first_stop.start - 1 if file.first_stop else 0,
        "functions": [
            {"name": note.name, "risk": note.chance, "reasons": note.reasons, "line": note.line}
            for note in sorted(chosen, key=lambda note: -note.risk)
        ],
    }


def _edition(found: Scan) -> Edition:
    forecaster = found.forecaster
    workspace, knowledge = forecaster.workspace, full_knowledge(forecaster)
    return Edition(
        Basis(
            workspace.root,
            workspace.repository,
            workspace.config,
            forecaster.commit,
            forecaster.model_key,
            knowledge.labelled,
        ),
        found.model,
        knowledge.baseline,
        {file.path: found.explainer.reasons(file) for file in found.files},
        found.skipped,
        found.flagged,
        {path: old for path, (old, _) in committed_files(forecaster).items() if old != path},
        f"{scan_text.risk_meaning(found.model)} {scan_text.track_record_line(found)}",
        [_listed(found, file, knowledge) for file in found.files[:_FILES_LISTED]],
    )


def scan_project(root: Path) -> Edition:
    repository = discover(root)  # afresh, since a shallow clone may have been deepened
    workspace = Workspace(root, repository if repository and repository.root == root else None)
    Policy(workspace.config.check)  # what is wrong in these two is told before any long work
    read_labels(workspace)
    try:
        return _edition(scan(workspace))
    except SdpError as error:
        if open_tree(workspace).sources.blobs:
            raise
        return unscanned(workspace, str(error))  # a project with no source deserves no alarm
