"""Which files change together."""

from collections import Counter
from collections.abc import Sequence

from sdp_hook.history.store import Event, History

_LATEST = 20  # changes of a file; older habits may have ended
_LARGEST_COMMIT = 30  # files; a larger one ties together files that have nothing in common


def changed_with(past: Sequence[Event], history: History) -> tuple[Counter[str], int]:
    """How often each other path came with a file's latest changes, and how many changes those are."""
    events = [e for e in past if history.is_edit(e) and len(e.commit.changes) <= _LARGEST_COMMIT][:_LATEST]
    return Counter(path for e in events for path in e.commit.changes if path != e.change.new_path), len(
        events
    )
