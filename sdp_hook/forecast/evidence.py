"""Brings together a file's source and its past."""

from typing import NamedTuple

from sdp_hook.forecast.features import Features, source_features, with_past
from sdp_hook.forecast.heat import HeatedStop, heated_stops
from sdp_hook.history.store import Event, History
from sdp_hook.metrics_extractors.results import Measurement


class Evidence(NamedTuple):
    """Everything about one file that does not depend on the model."""

    path: str
    features: Features
    measurement: Measurement
    changes: list[int]
    fixes: list[int]
    stops: list[HeatedStop]


def gather(
    path: str,
    measurement: Measurement,
    events: list[Event],
    history: History | None,
    clock: float,
    edits: str = "",
    *,
    stops: bool = True,
) -> Evidence:
    features = source_features(path, measurement)
    changes, fixes = [], []
    if history:
        features = with_past(features, events, history, clock)
        changes = [event.position for event in events if history.is_edit(event)]
        fixes = [event.position for event in events if history.is_repair(event)]
    heated = heated_stops(measurement, events, history, clock, edits) if stops else []
    return Evidence(path, features, measurement, changes, fixes, heated)
