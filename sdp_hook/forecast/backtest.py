"""Replays the past: forecasts at each cut-off from nothing later, and keeps what then happened beside it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sdp_hook import sources
from sdp_hook.console import progress
from sdp_hook.errors import SdpError
from sdp_hook.forecast.cutoffs import Period, past_periods
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.model import Model, forecast
from sdp_hook.forecast.scoring import Reading, baselines, file_by_file, stop_by_stop
from sdp_hook.forecast.snapshot import Snapshot
from sdp_hook.forecast.training import FIXES_TO_TELL, Trainer
from sdp_hook.forecast.unsupervised import spectral_model
from sdp_hook.history.timeline import YEAR
from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.workspace import Workspace


class Answer(NamedTuple):
    scores: Floats  # for each file
    is_chance: bool
    reading: Reading


class Trial(NamedTuple):
    commit: str
    cutoff: int
    until: int
    model: str  # the one that sdp chose then
    fixes: int
    paths: list[str]
    fixed: Flags
    answers: dict[str, Answer]  # by method; a model that could not be fitted then is absent


class Replay(NamedTuple):
    trials: list[Trial]  # oldest first
    too_quiet: list[int]  # the cut-offs passed over for lack of fixes


def _models(forecaster: Forecaster, trainer: Trainer, snapshot: Snapshot) -> Iterator[tuple[str, Model]]:
    yield "sdp", forecaster.model
    for name in ("prior", "cib", "csbst"):
        with suppress(SdpError):  # too few fixes by then
            yield name, trainer.fit(name)
    yield "spectral", spectral_model("spectral", "", snapshot.features)


def _trial(period: Period) -> Trial | None:
    workspace, whole, cutoff, until = period
    commit = whole.shas[period.position]
    forecaster = Forecaster(workspace, commit, tree=sources.revision(workspace, commit))
    if forecaster.history is None:
        return None
    snapshot = Snapshot(forecaster.history, forecaster.clock, period.position)
    outcome = snapshot.outcome(until, period.later())
    fixed = np.array([path in outcome.lines for path in snapshot.files])
    if outcome.fixes < FIXES_TO_TELL:
        return None
    evidence, answers = list(snapshot.evidence(stops=True)), {}
    for name, model in _models(forecaster, Trainer(forecaster.history), snapshot):
        files = [forecast(model, file) for file in evidence]
        is_chance = model.ranks is None and until - cutoff == YEAR
        answers[name] = Answer(
            np.array([file.risk for file in files]), is_chance, stop_by_stop(files, outcome)
        )
    for name, score in baselines(forecaster.history.timeline, cutoff).items():
        answers[name] = Answer(
            np.array([score(file) for file in files]), False, file_by_file(files, outcome, score)
        )
    return Trial(
        commit, cutoff, until, forecaster.model.name, outcome.fixes, list(snapshot.files), fixed, answers
    )


def replay(workspace: Workspace, revision: str | None, cutoffs: int) -> Replay:
    periods = past_periods(workspace, revision, cutoffs)
    trials = {period.cutoff: _trial(period) for period in progress(periods, len(periods), "Replaying")}
    if not any(trials.values()):
        raise SdpError(f"There is too little past to tell: no cut-off was followed by {FIXES_TO_TELL} fixes.")
    return Replay(
        list(filter(None, trials.values())), [start for start, trial in trials.items() if not trial]
    )
