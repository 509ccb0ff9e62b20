"""The engine behind scan, hook and editor: chooses and keeps the model, and forecasts any version of a file."""

from collections.abc import Mapping
from functools import cached_property

from sdp_hook import sources
from sdp_hook.cache import code_version, fingerprint
from sdp_hook.forecast.evidence import gather
from sdp_hook.forecast.features import Features, source_features
from sdp_hook.forecast.model import FileForecast, Model, forecast, restore_model
from sdp_hook.forecast.prior import load_prior
from sdp_hook.history.store import History
from sdp_hook.history.timeline import DAY, YEAR
from sdp_hook.measuring import measure_sources
from sdp_hook.metrics_extractors.results import Measurement
from sdp_hook.sources import Sources
from sdp_hook.workspace import Workspace

_WEEK = 7 * DAY


def usable_history(workspace: Workspace, commit: str | None) -> tuple[History | None, str]:
    """The history behind a commit, or None and what it lacks."""
    if workspace.repository is None:
        return None, "not a git repository"
    if commit is None:
        return None, "no commits yet"
    history = History(workspace, commit)
    timeline = history.timeline
    if workspace.repository.shallow and timeline.now - timeline.times[0] < YEAR:
        return None, "a shallow clone; `git fetch --unshallow` brings its history"
    return (history, "") if timeline.tip else (None, "only one commit")


class Forecaster:
    def __init__(
        self, workspace: Workspace, commit: str | None, model_name: str = "auto", tree: Sources | None = None
    ) -> None:
        """Forecast from the history up to `commit`. A ranking compares the files of `tree`, else the commit's."""
        self.workspace, self.commit, self.model_name = workspace, commit, model_name
        self.history, self.history_lacks = usable_history(workspace, commit)
        self.is_ranking = self.history is None or model_name.startswith("spectral")
        # Ages are taken at the end of the commit's week, so that a commit changes only its own files' forecasts.
        self.clock = (self.history.timeline.now // _WEEK + 1) * _WEEK if self.history else 0
        self._tree = tree

    @cached_property
    def tree(self) -> Sources:
        if self._tree:
            return self._tree
        return (
            sources.revision(self.workspace, self.commit)
            if self.commit
            else sources.work_tree(self.workspace)
        )

    @cached_property
    def model_key(self) -> str:
        """Everything that the model depends on."""
        parts: list[object] = [code_version("", "forecast", "metrics_extractors", "models"), load_prior()]
        parts += [self.model_name, self.history_lacks, self.workspace.config.include]
        if history := self.history:
            timeline = history.timeline
            parts += [
                history.rules,
                sorted(history.ignored),
                timeline.shas[timeline.anchor],
                timeline.anchor_time,
            ]
            parts.append(hash(tuple(timeline.times[: timeline.anchor + 1])))
        if self.is_ranking:
            parts.append(self.tree.blobs)
        return f"model {fingerprint(*parts)}"

    @property
    def _latest_key(self) -> str:
        return (
            f"latest model {fingerprint(str(self.workspace.root), self.model_name, code_version('forecast'))}"
        )

    def stored_model(self) -> Model | None:
        """The model if no fit is due."""
        stored = self.workspace.cache.get(self.model_key)
        return restore_model(stored) if stored else None

    def older_model(self) -> Model | None:
        """The last model fitted here, for a caller that cannot wait for a fit. Assign it to `model` to use it."""
        key = self.workspace.cache.get(self._latest_key)
        stored = key and self.workspace.cache.get(key)
        return restore_model(stored) if stored else None

    @cached_property
    def model(self) -> Model:
        if model := self.stored_model():
            return model
        from sdp_hook.forecast.choice import fit_model

        model = fit_model(self)
        self.workspace.cache.put_many({self.model_key: model, self._latest_key: self.model_key})
        return model

    def tree_features(self) -> Mapping[str, Features]:
        return {path: source_features(path, file) for path, file in measure_sources(self.tree).files.items()}

    def forecast(
        self, path: str, measurement: Measurement, edits: str = "", committed_as: str | None = ""
    ) -> FileForecast:
        """Forecast one file.

        `edits` are the packed hunks from its committed text to the text measured. `committed_as` is its
        path in the commit if that differs, and None for a file that the commit does not have.
        """
        history = self.history
        is_new = committed_as is None
        events = history.past(committed_as or path, history.timeline.tip) if history and not is_new else []
        evidence = gather(path, measurement, events, history, self.clock, edits)
        if history and is_new:
            evidence = evidence._replace(features=evidence.features._replace(age_days=0, idle_days=0))
        return forecast(self.model, evidence)
