"""What every report says of the files that it does not cover."""

from collections.abc import Mapping

from sdp_hook.console import printable, warn
from sdp_hook.phrases import left_out, unread

_MOST_LISTED = 8


def skipped_json(skipped: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"path": path, "reason": reason} for path, reason in skipped.items()]


def skipped_lines(skipped: Mapping[str, str]) -> list[str]:
    counts, failures = left_out(skipped), list(unread(skipped).items())
    lines = [f"Left out: {counts}."] if counts else []
    lines += [printable(f"Not read: {path} ({reason})") for path, reason in failures[:_MOST_LISTED]]
    if len(failures) > _MOST_LISTED:
        lines.append(f"Not read: {len(failures) - _MOST_LISTED:,} more, listed by --format json")
    return lines


def warn_of_skipped(skipped: Mapping[str, str]) -> None:
    """For formats that have no place for it."""
    for line in skipped_lines(skipped):
        warn(line)
