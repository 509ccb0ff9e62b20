"""What a check knows of the repository: everything, or as much as a hook can wait for."""

from math import inf
from typing import NamedTuple

from sdp_hook.check.baseline import Baseline, baseline_of, older_baseline, stored_baseline
from sdp_hook.check.function_risk import FunctionRisk, function_risks
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.model import FileForecast
from sdp_hook.history.store import History

_QUICK_TO_READ = 256  # commits


class Knowledge(NamedTuple):
    forecaster: Forecaster
    history: History | None  # None where there is none, or it has not been read yet
    baseline: Baseline | None  # None where there is no model
    labelled: frozenset[str]  # the files marked as defect-prone
    notes: list[str]
    is_cut_short: bool = False

    def functions(self, file: FileForecast) -> list[FunctionRisk]:
        risky_from = self.baseline.risky_from if self.baseline else inf
        return function_risks(file, risky_from, file.path in self.labelled)

    @property
    def model(self) -> str:
        if self.baseline:
            return f"{self.forecaster.model.name}: {self.forecaster.model.why}"
        return f"none: {self.forecaster.history_lacks or 'still learning'}"


def _labelled(forecaster: Forecaster) -> frozenset[str]:
    return frozenset(path for path, is_defective in forecaster.verdicts.items() if is_defective)


def _gaps(forecaster: Forecaster) -> list[str]:
    if not (history := forecaster.history):
        return [f"Only complexity and labels were checked, for lack of history: {forecaster.history_lacks}."]
    if history.is_partial:
        return ["This clone lacks old file contents, so risky functions and undone fixes cannot be found."]
    if history.repository.shallow and history.timeline.start <= 1:
        return ["This clone is shallow; `git fetch --unshallow` brings the rest of its history."]
    return []


def full_knowledge(forecaster: Forecaster) -> Knowledge:
    """Reads the history and fits the model where that is due, however long it takes."""
    history = forecaster.history
    baseline = baseline_of(forecaster, history) if history else None
    return Knowledge(forecaster, history, baseline, _labelled(forecaster), _gaps(forecaster))


def _unread(history: History) -> int:
    return sum(map(len, history.unindexed()))


def is_ready(forecaster: Forecaster) -> bool:
    """Whether `full_knowledge` would be quick."""
    if not (history := forecaster.history):
        return True
    if _unread(history) > _QUICK_TO_READ or not stored_baseline(forecaster):
        return False
    if model := forecaster.stored_model():
        forecaster.model = model
    return model is not None


def knowledge_so_far(forecaster: Forecaster, outlook: str) -> Knowledge:
    """Starts no long work. `outlook` says when the rest will be there."""
    history = forecaster.history
    if history is None or is_ready(forecaster):
        return full_knowledge(forecaster)
    baseline = None
    if _unread(history) > _QUICK_TO_READ:
        history = None
        lack = "Only complexity and labels were checked, since sdp has history still to read"
    elif (model := forecaster.older_model()) and (baseline := older_baseline(forecaster)):
        forecaster.model = model
        lack = "This answer comes from an older model, since the new one is not finished"
    else:
        lack = "Risky functions were not looked for, since the model is not finished"
    return Knowledge(forecaster, history, baseline, _labelled(forecaster), [f"{lack}. {outlook}"], True)
