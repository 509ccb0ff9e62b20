"""How good predictions are. Needs only numpy. Defective is the positive class; 0/0 counts as 0."""

import math

import numpy as np

from sdp_hook.models.arrays import Flags, Floats, z_scores

TITLES = {
    "f1": "F1",
    "mcc": "MCC",
    "auc": "AUC",
    "recall": "Recall",
    "false_alarm": "Alarms",
    "precision": "Prec.",
    "accuracy": "Acc.",
    "f2": "F2",
    "agf": "AGF",
    "bal": "BAL",
    "g": "G",
    "dbi": "DBI",
}
EFFORT_TITLES = {
    "mdmre": "MdMRE",
    "pred25": "Pred25",
    "mar": "MAR",
    "labels": "Labels",
    "features": "Features",
}
LOWER_IS_BETTER = {"false_alarm", "dbi", "mdmre", "mar", "labels", "features"}


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _f_beta(beta: float, hits: int, misses: int, false_alarms: int) -> float:
    weight = beta**2
    return _ratio((1 + weight) * hits, (1 + weight) * hits + weight * misses + false_alarms)


def label_measures(defective: Flags, flagged: Flags) -> dict[str, float]:
    tn, fp, fn, tp = np.bincount(2 * defective + flagged, minlength=4).tolist()
    recall, false_alarm = _ratio(tp, tp + fn), _ratio(fp, fp + tn)
    return {
        "f1": _f_beta(1, tp, fn, fp),
        "mcc": _ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "recall": recall,
        "false_alarm": false_alarm,
        "precision": _ratio(tp, tp + fp),
        "accuracy": _ratio(tp + tn, len(defective)),
        "f2": _f_beta(2, tp, fn, fp),
        "agf": math.sqrt(_f_beta(2, tp, fn, fp) * _f_beta(0.5, tn, fp, fn)),
        "bal": recall - false_alarm,
        "g": _ratio(2 * recall * (1 - false_alarm), recall + 1 - false_alarm),
    }


def cliffs_delta(first: Floats, second: Floats) -> float:
    """Over all pairs, the share in which the first is larger less the share in which it is smaller."""
    ordered = np.sort(second)
    larger = np.searchsorted(ordered, first, side="left").sum()
    smaller = (len(ordered) - np.searchsorted(ordered, first, side="right")).sum()
    return float((larger - smaller) / (len(first) * len(second)))


def auc(defective: Flags, scores: Floats) -> float | None:
    """The chance that a defective row outscores a clean one, ties counting half. None with one class."""
    if defective.all() or not defective.any():
        return None
    return (cliffs_delta(scores[defective], scores[~defective]) + 1) / 2


def davies_bouldin(X: Floats, cluster: Flags) -> float | None:
    """The spread of two clusters over their distance, on z-scores. None unless there are two."""
    if cluster.all() or not cluster.any():
        return None
    z = z_scores(X)
    sides = [z[cluster], z[~cluster]]
    spread = sum(np.linalg.norm(side - side.mean(axis=0), axis=1).mean() for side in sides)
    return _ratio(float(spread), float(np.linalg.norm(sides[0].mean(axis=0) - sides[1].mean(axis=0))))


def effort_measures(actual: Floats, predicted: Floats) -> dict[str, float]:
    error = abs(actual - predicted)
    return {
        "mdmre": float(np.median(error / actual)),
        "pred25": float(np.mean(error / actual <= 0.25)),
        "mar": float(error.mean()),
    }
