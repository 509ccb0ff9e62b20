"""The engine behind scan, hook and editor: keeps the model, and forecasts any version of a file."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from sdp_hook import sources
from sdp_hook.cache import code_version, fingerprint
from sdp_hook.forecast.evidence import gather
from sdp_hook.forecast.features import Features, source_features
from sdp_hook.forecast.model import FileForecast, Model, forecast, restore_model
from sdp_hook.forecast.prior import load_prior
from sdp_hook.history.store import History
from sdp_hook.history.timeline import DAY, YEAR
from sdp_hook.labels.standing import CURRENT, Standing, standings
from sdp_hook.labels.store import read_labels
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
        self,
        workspace: Workspace,
        commit: str | None,
        model_name: str = "auto",
        tree: Sources | None = None,
        labels: Literal["work tree", "commit", "none"] | None = None,
    ) -> None:
        """Forecast from the history up to `commit`. A ranking compares `tree`, else the commit's files.

        The labels are by default the commit's if `tree` is a revision, and otherwise the work tree's.
        """
        self.workspace, self.commit, self.model_name = workspace, commit, model_name
        self.history, self.history_lacks = usable_history(workspace, commit)
        self.is_ranking = self.history is None or model_name.startswith("spectral")
        # Ages are taken at the end of the commit's week, so a commit moves only its own files' risks.
        self.clock = (self.history.timeline.now // _WEEK + 1) * _WEEK if self.history else 0
        self._tree = tree
        is_past = not tree.is_work_tree if tree else workspace.repository and workspace.repository.bare
        self._labels = labels or ("commit" if is_past else "work tree")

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
    def standings(self) -> list[Standing]:
        """The team's labels. The prior and MAD-spectral, when asked for by name, take none."""
        if self._labels == "none" or self.model_name.startswith(("prior", "spectral")):
            return []
        on_disk = self._labels == "work tree"
        if not (on_disk or self.commit):
            return []
        labels = read_labels(self.workspace, None if on_disk else self.commit)
        if labels and on_disk and self.commit and not self._tree:  # the hook has no time for the whole tree
            return standings(labels, sources.named(self.workspace, labels, {}), lambda: self.tree)
        return standings(labels, self.tree) if labels else []

    @cached_property
    def verdicts(self) -> dict[str, bool]:
        return {one.path: one.label.defective for one in self.standings if one.state == CURRENT}

    @cached_property
    def unlabelled(self) -> "Forecaster":
        """The same without labels: what they are added to."""
        if not self.verdicts:
            return self
        name = "auto" if self.model_name == "cib" else self.model_name  # labels may be all that CIB has
        other = Forecaster(self.workspace, self.commit, name, self._tree, "none")
        other.history = self.history
        return other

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
        if self.verdicts:
            parts.append(self.verdicts)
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
        """The last model fitted here, for a caller that cannot wait. Assign it to `model` to use it."""
        key = self.workspace.cache.get(self._latest_key)
        stored = key and self.workspace.cache.get(key)
        return restore_model(stored)._replace(verdicts=self.verdicts) if stored else None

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
