"""How much of what was later fixed a reading order reaches."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from sdp_hook.forecast.model import STOP_OVERHEAD, FileForecast
from sdp_hook.forecast.plan import reading_order
from sdp_hook.forecast.snapshot import Outcome

HEADLINE_SHARE = 0.1
Visit = tuple[str, int, int, int]  # path, first line, last line, lines to read


def stop_by_stop(files: Sequence[FileForecast]) -> list[Visit]:
    return [(file.path, stop.start, stop.end, stop.lines) for file, stop in reading_order(files)]


def file_by_file(files: Iterable[FileForecast]) -> list[Visit]:
    return [(file.path, 1, 1 << 30, file.lines) for file in files]


def fixes_found(
    visits: Sequence[Visit], outcome: Outcome, all_lines: int, shares: Sequence[float]
) -> list[float]:
    """The part of the fixes reached on reading each share of the lines. Every visit costs some extra lines."""
    found = [
        sum(part for line, part in outcome.lines[path].items() if start <= line + 1 <= end)
        if path in outcome.lines
        else 0.0
        for path, start, end, _ in visits
    ]
    read = [0, *accumulate(lines + STOP_OVERHEAD for *_, lines in visits)]
    reached = np.interp(np.multiply(shares, all_lines), read, [0, *accumulate(found)])
    return [float(part) / max(outcome.fixes, 1) for part in reached]
