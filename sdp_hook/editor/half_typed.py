"""Carries the last readable text's note over to a text that is in the middle of being typed."""

from sdp_hook.editor.notes import FileNote
from sdp_hook.git.patches import Hunk
from sdp_hook.history.text_diff import text_hunks


def _moved(line: int, hunks: list[Hunk]) -> int | None:
    """Where a line, from 0, now is. One that was edited in place stays, and one that was removed is None."""
    shift = 0
    for hunk in hunks:
        if line < hunk.old_start:
            break
        if line < hunk.old_start + hunk.old_count:
            return line + shift if line - hunk.old_start < hunk.new_count else None
        shift += hunk.new_count - hunk.old_count
    return line + shift


def carried_over(note: FileNote, readable: bytes, text: bytes, why: str) -> FileNote:
    hunks = text_hunks(readable, text)
    functions = [
        function._replace(line=line)
        for function in note.functions
        if (line := _moved(function.line, hunks)) is not None
    ]
    findings = [
        item._replace(finding=item.finding._replace(line=line + 1), comment_line=comment_line)
        for item in note.findings
        if (line := _moved(item.finding.line - 1, hunks)) is not None
        and (comment_line := _moved(item.comment_line, hunks)) is not None
    ]
    reasons = (*note.reasons, f"as of its last readable text ({why})")
    return note._replace(reasons=reasons, functions=tuple(functions), findings=tuple(findings))
