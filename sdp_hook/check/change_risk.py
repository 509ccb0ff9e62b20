"""The chance that a whole change will later need a fix."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import log1p

from sdp_hook.forecast.prior import sigmoid
from sdp_hook.history.store import History

_FEWEST_CHANGES = 20


def change_risk(added: int) -> float:
    return sigmoid(0.6 * log1p(added) - 3.5) if added else 0.0


def recent_risks(history: History) -> list[float]:
    timeline = history.timeline
    commits = history.commits(range(max(timeline.start, timeline.anchor - 300), timeline.anchor + 1))
    return sorted(change_risk(commit.product_lines) for commit in commits)


def percentile_among(risk: float, risks: Sequence[float]) -> float | None:
    """`risks` is in rising order. Ties count half."""
    if len(risks) < _FEWEST_CHANGES:
        return None
    return round(50 * (bisect_left(risks, risk) + bisect_right(risks, risk)) / len(risks), 1)
