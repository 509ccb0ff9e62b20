"""A repository's own features and labels as a table."""

from sdp_hook.errors import SdpError
from sdp_hook.forecast.cutoffs import past_periods
from sdp_hook.forecast.features import Features
from sdp_hook.history.timeline import date_text
from sdp_hook.workspace import Workspace

HEADER = ("path", "cutoff", *Features._fields, "defective")


def dataset_rows(workspace: Workspace, revision: str | None, cutoffs: int) -> list[list[object]]:
    rows: list[list[object]] = []
    for period in past_periods(workspace, revision, cutoffs):
        snapshot = period.snapshot()
        fixed = snapshot.repairs(period.until, period.later())
        for path, features in snapshot.features.items():
            rows.append(
                [path, date_text(period.cutoff), *(round(value, 4) for value in features), int(path in fixed)]
            )
    if not rows:
        raise SdpError("There is too little past to export: no source file is old enough to have a label.")
    return rows
