"""Fits the model that a repository's history allows, or the one that the user asked for."""

from typing import TYPE_CHECKING

from sdp_hook.errors import SdpError
from sdp_hook.forecast.model import Model
from sdp_hook.forecast.training import Trainer
from sdp_hook.forecast.unsupervised import prior_ranking, spectral_model

if TYPE_CHECKING:
    from sdp_hook.forecast.forecaster import Forecaster


def _without_history(forecaster: "Forecaster") -> Model:
    name, lacks = forecaster.model_name, forecaster.history_lacks
    if name in ("auto", "cib") and forecaster.verdicts:
        files = forecaster.tree_features()
        if files.keys() & forecaster.verdicts:
            from sdp_hook.forecast.from_labels import labelled_ranking

            return labelled_ranking(files, forecaster.verdicts)
    if name == "auto":
        return spectral_model("spectral", f"no history to learn from: {lacks}", forecaster.tree_features())
    if name.startswith("spectral"):
        return spectral_model(name, "asked for", forecaster.tree_features())
    if name == "prior":
        return prior_ranking(f"asked for, with no history to go on: {lacks}", forecaster.tree_features())
    cure = "try --model auto" + (", or give it labels with `sdp label`" if name == "cib" else "")
    raise SdpError(f"--model {name} learns from history, and there is none here ({lacks}); {cure}.")


def fit_model(forecaster: "Forecaster") -> Model:
    if forecaster.history is None:
        return _without_history(forecaster)
    if forecaster.verdicts:
        from sdp_hook.forecast.from_labels import labelled_model  # scipy is slow to import

        return labelled_model(forecaster, forecaster.history)
    name, trainer = forecaster.model_name, Trainer(forecaster.history)
    model = (
        spectral_model(name, "asked for", forecaster.tree_features())
        if forecaster.is_ranking
        else trainer.fit(name)
    )
    unread = sum(not commit.complete for commit in forecaster.history.load_all())
    return model._replace(track_record=trainer.track_record(name), unread_commits=unread)
