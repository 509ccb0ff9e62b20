"""Names a commit so that a reader can look it up."""

from sdp_hook.history.store import History
from sdp_hook.history.timeline import date_text

SHORT_HASH = 9
_LONGEST_SUBJECT = 72


def cite(history: History, position: int) -> str:
    (commit,) = history.commits([position])
    subject = commit.subject
    if len(subject) > _LONGEST_SUBJECT:
        subject = subject[: _LONGEST_SUBJECT - 3].rstrip() + "..."
    return f'{commit.sha[:SHORT_HASH]} ({date_text(history.timeline.dates[position])}, "{subject}")'
