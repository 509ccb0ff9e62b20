"""The rule `missing-companion`."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from sdp_hook.check.files import Candidate, ChangedFile
from sdp_hook.check.result import Finding
from sdp_hook.check.rules import MISSING_COMPANION
from sdp_hook.git.trees import revision_entries
from sdp_hook.history.store import History

_LATEST = 20  # changes of a file; older habits may have ended
_FEWEST_TOGETHER = 5
_NEARLY_ALWAYS = 0.85
_ALL_BUT_ALWAYS = 0.95
_LARGEST_COMMIT = 30  # files; a larger one ties together files that have nothing in common


def find_missing_companions(
    files: Sequence[ChangedFile], history: History, changed: Collection[str]
) -> Iterator[Candidate]:
    """`changed` holds every path of the change, source or not."""
    best: dict[str, Candidate] = {}
    for file in files:
        if not (file.after and (file.written or file.dropped)):
            continue
        events = [
            event
            for event in file.past
            if history.is_edit(event) and len(event.commit.changes) <= _LARGEST_COMMIT
        ][:_LATEST]
        together = Counter(
            path for event in events for path in event.commit.changes if path != event.change.new_path
        )
        for other, times in together.items():
            if other in changed or times < max(_FEWEST_TOGETHER, _NEARLY_ALWAYS * len(events)):
                continue
            weight = times / (len(events) + 1)
            if other not in best or weight > best[other].weight:
                line = file.written[0] if file.written else file.anchor(next(iter(file.dropped.values())))
                habit = f"{other} changed in {times} of this file's last {len(events)} changes"
                finding = Finding(
                    file.path, line + 1, MISSING_COMPANION, f"{habit}, but not in this one.", other
                )
                best[other] = Candidate(
                    finding, weight, (1, len(file.after.line_kinds)), times < _ALL_BUT_ALWAYS * len(events)
                )
    if best:
        existing = revision_entries(history.repository, history.timeline.shas[-1], list(best))
        yield from (candidate for other, candidate in best.items() if other in existing)
