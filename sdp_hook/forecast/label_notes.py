"""What a scan says about labels."""

from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.labels.standing import GONE, LEFT_OUT, STALE
from sdp_hook.labels.store import FILE
from sdp_hook.phrases import count

_UNUSED = {
    STALE: "rewritten since; `sdp label` asks again",
    GONE: "no such source file; `sdp label --remove` drops a label",
    LEFT_OUT: "left out of this scan",
}


def label_notes(forecaster: Forecaster) -> list[str]:
    notes = []
    for state, why in _UNUSED.items():
        if unused := [standing for standing in forecaster.standings if standing.state == state]:
            first, others = unused[0], f" and {len(unused) - 1:,} more" if len(unused) > 1 else ""
            place = f"{FILE}, line {first.label.line}: {first.path}{others}"
            notes.append(f"{count(len(unused), 'label')} not used ({place}): {why}.")
    wants_labels = forecaster.model_name == "auto" and forecaster.model.name in ("spectral", "prior")
    if wants_labels and not notes and forecaster.tree.is_work_tree:
        notes.append("Your team knows which files bite: `sdp label` asks, and trains on the answers.")
    return notes
