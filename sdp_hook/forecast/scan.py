"""A scan: the forecast for a tree, narrowed to what was asked about. Every report is a view of its result."""

from math import ceil
from pathlib import Path
from typing import NamedTuple

from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.label_notes import label_notes
from sdp_hook.forecast.model import FileForecast, Model
from sdp_hook.forecast.plan import Budget, Place, plan_within
from sdp_hook.forecast.reasons import Explainer, stop_reasons
from sdp_hook.forecast.whole_tree import forecast_tree
from sdp_hook.history.timeline import Timeline
from sdp_hook.phrases import count
from sdp_hook.selection import is_under
from sdp_hook.survey import explain_nothing, open_tree
from sdp_hook.workspace import Workspace

MOST_FLAGGED = 10
_FLAGGED_SHARE = 0.2
_FLAGGED_RISK = 0.1


class Scan(NamedTuple):
    forecaster: Forecaster
    target: str  # the folder or file asked about; "" for the whole repository
    files: list[FileForecast]  # under the target, riskiest first
    flagged: set[str]  # judged against the whole repository
    budget: Budget | None
    plan: list[Place]
    skipped: dict[str, str]
    notes: list[str]
    explainer: Explainer

    @property
    def model(self) -> Model:
        return self.forecaster.model

    @property
    def timeline(self) -> Timeline | None:
        return self.explainer.timeline

    def stop_reasons(self, place: Place) -> list[str]:
        return stop_reasons(*place, self.timeline)


def _flagged(files: list[FileForecast], model: Model) -> set[str]:
    if model.name.startswith("csbst"):  # chosen for missing little, so its own verdict stands however many
        return {file.path for file in files if model.verdicts.get(file.path, file.learned > 0)}
    suspects = [file for file in files if model.verdicts.get(file.path, True)]
    top = suspects[: min(MOST_FLAGGED, ceil(_FLAGGED_SHARE * len(files)))]
    return {
        file.path for file in top if (file.risk >= _FLAGGED_RISK if model.ranks is None else file.learned)
    }


def _notes(forecaster: Forecaster, files: list[FileForecast]) -> list[str]:
    notes = []
    if history := forecaster.history:
        if history.repository.shallow and history.timeline.start <= 1:
            notes.append("This clone is shallow; `git fetch --unshallow` brings the rest of its history.")
        if history.is_partial:
            notes.append(
                "This clone lacks old file contents, so fixes are known by file and not by function."
            )
        elif unread := forecaster.model.unread_commits:
            notes.append(f"Objects are missing for {count(unread, 'commit')}, known by file and not by line.")
    if doubtful := [file.path for file in files if file.warning]:
        others = f" and {len(doubtful) - 1} more" if len(doubtful) > 1 else ""
        notes.append(f"Syntax that sdp cannot read may hide functions in {doubtful[0]}{others}.")
    return notes + label_notes(forecaster)


def scan(
    workspace: Workspace,
    path: Path | None = None,
    revision: str | None = None,
    model_name: str = "auto",
    budget: Budget | None = None,
) -> Scan:
    target = workspace.relative(path) if path else ""
    tree, commit = open_tree(workspace, revision)
    if not any(is_under(name, target) for name in tree.blobs):
        raise explain_nothing(tree, target, tree.skipped)
    forecaster = Forecaster(workspace, commit, model_name, tree)
    everything, skipped = forecast_tree(forecaster)
    files = [file for file in everything if is_under(file.path, target)]
    if not files:
        raise explain_nothing(tree, target, skipped)
    flagged = _flagged(everything, forecaster.model)
    first_stops = [(file, stop) for file in files if file.path in flagged and (stop := file.first_stop)]
    timeline = forecaster.history.timeline if forecaster.history else None
    return Scan(
        forecaster,
        target,
        files,
        flagged,
        budget,
        plan_within(files, budget) if budget else first_stops,
        {name: reason for name, reason in skipped.items() if is_under(name, target)},
        _notes(forecaster, files),
        Explainer(everything, forecaster.model, timeline),
    )
