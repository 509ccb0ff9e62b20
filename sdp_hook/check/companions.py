"""The rule `missing-companion`."""

from collections.abc import Collection, Iterator, Sequence

from sdp_hook.check.files import Candidate, ChangedFile
from sdp_hook.check.result import Finding
from sdp_hook.check.rules import MISSING_COMPANION
from sdp_hook.git.trees import revision_entries
from sdp_hook.history.companions import changed_with
from sdp_hook.history.store import History

_FEWEST_TOGETHER = 5
_NEARLY_ALWAYS = 0.85
_ALL_BUT_ALWAYS = 0.95


def find_missing_companions(
    files: Sequence[ChangedFile], history: History, changed: Collection[str]
) -> Iterator[Candidate]:
    """`changed` holds every path of the change, source or not."""
    best: dict[str, Candidate] = {}
    for file in files:
        if not (file.after and (file.written or file.dropped)):
            continue
        together, changes = changed_with(file.past, history)
        for other, times in together.items():
            if other in changed or times < max(_FEWEST_TOGETHER, _NEARLY_ALWAYS * changes):
                continue
            weight = times / (changes + 1)
            if other not in best or weight > best[other].weight:
                line = file.written[0] if file.written else file.anchor(next(iter(file.dropped.values())))
                habit = f"{other} changed in {times} of this file's last {changes} changes"
                finding = Finding(
                    file.path, line + 1, MISSING_COMPANION, f"{habit}, but not in this one.", other
                )
                best[other] = Candidate(
                    finding, weight, (1, len(file.after.line_kinds)), times < _ALL_BUT_ALWAYS * changes
                )
    if best:
        existing = revision_entries(history.repository, history.timeline.shas[-1], list(best))
        yield from (candidate for other, candidate in best.items() if other in existing)
