"""A fitted model as plain data, and the forecast that it gives for one file. Needs no numpy."""

from collections.abc import Sequence
from math import exp, log
from typing import Any, NamedTuple

from sdp_hook.forecast.evidence import Evidence
from sdp_hook.forecast.features import Features, folders_above, with_folder
from sdp_hook.forecast.heat import HeatedStop
from sdp_hook.forecast.prior import dot, load_prior, sigmoid
from sdp_hook.metrics_extractors.results import BLANK, Metrics
from sdp_hook.models.trees import Tree, tree_sum

STOP_OVERHEAD = 4  # lines: what it costs to find a place and take in its context
CURVE_SHARES = tuple(percent / 100 for percent in (*range(20), *range(20, 101, 5)))  # of the lines
HEADLINE_SHARE = 0.1
OUTSIDE = "(top level)"
_LABEL_DOUBT = 0.3


class TrackRecord(NamedTuple):
    """How a forecast made at `cutoff`, knowing nothing later, fared against simpler rankings."""

    cutoff: int
    until: int
    fixes: int
    curves: dict[str, list[float]]  # for "sdp" and each baseline, the part of them found at CURVE_SHARES

    @property
    def found(self) -> float:
        return self.curves["sdp"][CURVE_SHARES.index(HEADLINE_SHARE)]

    @property
    def found_by_size(self) -> float:
        return self.curves["size"][CURVE_SHARES.index(HEADLINE_SHARE)]


class Model(NamedTuple):
    name: str
    why: str
    trees: Sequence[Tree] = ()  # over the logged features
    tree_weight: float = 1.0
    prior_weight: float = 1.0
    offset: float = 0.0
    folders: dict[str, float] = {}  # noqa: RUF012  # see `features.folder_fixes`
    # Where there are no chances to give: each file's score, its rank from 0 to 1, and whether it stands out.
    ranks: dict[str, tuple[float, float, bool]] | None = None
    track_record: TrackRecord | None = None
    fixes: int = 0  # how many it learned from
    unread_commits: int = 0  # those whose contents git lacked
    verdicts: dict[str, bool] = {}  # noqa: RUF012  # the team's labels: whether each file is defect-prone
    folder_shifts: dict[str, float] = {}  # noqa: RUF012  # log-odds that the labels add under each folder


class StopForecast(NamedTuple):
    start: int  # counting from 1, inclusive
    end: int
    lines: int
    name: str
    functions: list[tuple[str, int, int, int]]  # qualified name, start, end, McCabe
    score: float  # the log of its expected fixes, up to a constant of the repository
    share: float  # of the file's expected fixes
    changes: list[int]  # positions of the commits that touched it, newest first
    fixes: list[int]

    @property
    def priority(self) -> float:
        """The log of the fixes expected for each line read."""
        return self.score - log(self.lines + STOP_OVERHEAD)


class FileForecast(NamedTuple):
    path: str
    risk: float
    score: float  # log-odds; finer than the risk, which saturates
    learned: float  # the trees' part, before `tree_weight`; for a ranking, above 0 if it stands out
    features: Features
    metrics: Metrics
    warning: str  # why some functions may be missing
    lines: int  # not blank
    changes: list[int]
    fixes: list[int]
    stops: list[StopForecast]

    def risk_of(self, share: float) -> float:
        """The chance of a fix in a part of the file: one stop's share, or the sum over a function's stops."""
        return float(1 - (1 - self.risk) ** (min(share, 1) ** load_prior().spread))

    @property
    def first_stop(self) -> StopForecast | None:
        """Where to look: the best function if there is one, since a function can be named."""
        return max(self.stops, key=lambda stop: (bool(stop.functions), stop.priority), default=None)


def restore_model(stored: list[Any]) -> Model:
    model = Model(*stored)
    return model._replace(track_record=model.track_record and TrackRecord(*model.track_record))


def restore_forecast(stored: list[Any]) -> FileForecast:
    path, risk, score, learned, features, metrics, warning, lines, changes, fixes, stops = stored
    features, metrics = Features._make(features), Metrics._make(metrics)
    stops = list(map(StopForecast._make, stops))
    return FileForecast(path, risk, score, learned, features, metrics, warning, lines, changes, fixes, stops)


def _stop_name(heated: HeatedStop) -> str:
    functions = heated.stop.functions
    return max(functions, key=lambda f: (f.metrics.cyclomatic, f.metrics.loc)).name if functions else OUTSIDE


def with_verdict(risk: float, defective: bool) -> float:
    """A label outweighs the forecast, which still orders the files that share that label."""
    return (1 - _LABEL_DOUBT) * defective + _LABEL_DOUBT * risk


def _judge(model: Model, path: str, row: list[float], prior_score: float) -> tuple[float, float, float]:
    if model.ranks is None:
        learned = tree_sum(model.trees, row)
        score = model.prior_weight * prior_score + model.tree_weight * learned + model.offset
        if model.folder_shifts:
            score += sum(model.folder_shifts.get(folder, 0.0) for folder in folders_above(path))
        if path in model.verdicts:
            chance = with_verdict(sigmoid(max(-30, min(score, 30))), model.verdicts[path])
            score = log(chance / (1 - chance))
        risk = sigmoid(score)
    else:
        score, risk, stands_out = model.ranks.get(path, (prior_score, 0.0, False))
        learned = float(stands_out)
    return risk, score, learned


def rejudged(file: FileForecast, old: Model, new: Model) -> FileForecast:
    """What `forecast` would give under a model with the same `folders`, without the evidence."""
    row = file.features.logged()
    risk, score, learned = _judge(new, file.path, row, dot(load_prior().file, row))
    change = (score - new.offset) - (file.score - old.offset)
    stops = [stop._replace(score=round(stop.score + change, 5)) for stop in file.stops]
    return file._replace(risk=risk, score=score, learned=learned, stops=stops)


def forecast(model: Model, evidence: Evidence) -> FileForecast:
    prior = load_prior()
    path, features, measurement, changes, fixes, heated = evidence
    features = with_folder(features, path, model.folders)
    row = features.logged()
    prior_score = dot(prior.file, row)
    risk, score, learned = _judge(model, path, row, prior_score)
    # Whatever the model makes of the file beyond the prior carries over to its stops.
    base = dot(prior.stop_file, row) + score - model.offset - prior_score
    scores = [dot(prior.stop, stop.row) for stop in heated]
    whole = sum(map(exp, scores))
    stops = [
        StopForecast(
            stop.stop.begin + 1,
            stop.stop.end,
            stop.lines,
            _stop_name(stop),
            [(f.qualified_name, f.start, f.end, f.metrics.cyclomatic) for f in stop.stop.functions],
            round(base + own, 5),
            round(exp(own) / whole, 6),
            stop.changes,
            stop.fixes,
        )
        for stop, own in zip(heated, scores, strict=True)
    ]
    lines = len(measurement.line_kinds) - measurement.line_kinds.count(BLANK)
    metrics, warning = measurement.metrics, measurement.warning
    return FileForecast(path, risk, score, learned, features, metrics, warning, lines, changes, fixes, stops)
