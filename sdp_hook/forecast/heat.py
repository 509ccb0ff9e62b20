"""What is known of each stop in a file: its shape, and the commits that touched its lines."""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from sdp_hook.forecast.stops import Stop, find_stops
from sdp_hook.history.lines import NO_LINE, LineTracker
from sdp_hook.history.store import Event, History
from sdp_hook.history.timeline import DAY
from sdp_hook.metrics_extractors.results import BLANK, CODE, Measurement

STOP_FEATURES = (
    "lines",
    "code_lines",
    "branches",
    "outside",
    "function_cyclomatic",
    "function_density",
    "depth_in_function",
    "rewritten_45",
    "changes_365",
    "fixes_1200",
    "function_changes_120",
    "function_fixes_365",
)


class HeatedStop(NamedTuple):
    stop: Stop
    lines: int  # not blank
    row: list[float]  # STOP_FEATURES, logged
    changes: list[int]  # positions of the commits that touched it, newest first
    fixes: list[int]


def stop_labels(stops: Sequence[Stop], line_count: int) -> list[int]:
    """For each line, the index of its stop."""
    labels = [NO_LINE] * line_count
    for index, (begin, end, _) in enumerate(stops):
        labels[begin:end] = [index] * (end - begin)
    return labels


def heated_stops(
    measurement: Measurement, events: Sequence[Event], history: History | None, clock: float, edits: str = ""
) -> list[HeatedStop]:
    """`events` is the file's past, newest first; `edits` leads from its last commit to `measurement`."""
    stops, kinds = find_stops(measurement), measurement.line_kinds
    rewritten, changed, fixed, lately_changed, lately_fixed = ([0.0] * len(stops) for _ in range(5))
    changes: list[list[int]] = [[] for _ in stops]
    fixes: list[list[int]] = [[] for _ in stops]
    if history and events:
        tracker = LineTracker(stop_labels(stops, len(kinds)))
        tracker.step(edits)
        for event in events:
            position, commit, change = event
            touched = Counter(tracker.step(change.hunks))
            if not history.is_edit(event):
                continue
            days = (clock - history.timeline.times[position]) / DAY
            fix = commit.fix_chance if change.old_path else 0.0
            is_repair = history.is_repair(event)
            d45, d120, d365, d1200 = (0.5 ** (days / half_life) for half_life in (45, 120, 365, 1200))
            touched.pop(NO_LINE, None)
            for index, lines in touched.items():
                # A commit is spread over its lines; the root keeps a small share from vanishing.
                share = min(lines / commit.product_lines, 1)
                rewritten[index] += d45 * min(lines / (stops[index].end - stops[index].begin), 1)
                changed[index] += d365 * share**0.5
                fixed[index] += d1200 * fix * share**0.5
                lately_changed[index] += d120 * share**0.5
                lately_fixed[index] += d365 * fix * share
                changes[index].append(position)
                if is_repair:
                    fixes[index].append(position)

    # The stretches of a long function share their heat, since its next fix may land in any of them.
    owners = [functions[0].start if functions else -begin - 1 for begin, _, functions in stops]
    totals: dict[int, list[float]] = {}
    for owner, stop, its_changes, its_fixes in zip(owners, stops, lately_changed, lately_fixed, strict=True):
        total = totals.setdefault(owner, [0.0, 0.0, 0.0])
        total[:] = total[0] + (stop.end - stop.begin) / 20, total[1] + its_changes, total[2] + its_fixes

    heated = []
    for index, stop in enumerate(stops):
        begin, end, functions = stop
        lines = end - begin - kinds.count(BLANK, begin, end)
        size, function_changes, function_fixes = totals[owners[index]]
        cyclomatic = density = depth = 0.0
        if functions:
            _, _, first, last, metrics = max(functions, key=lambda function: function.metrics.cyclomatic)
            cyclomatic, density = (
                metrics.cyclomatic,
                (metrics.operators + metrics.operands) / (metrics.loc or 1),
            )
            depth = max(begin + 1 - first, 0) / (last + 1 - first)
        row = [
            log(lines + 1),
            log(kinds.count(CODE, begin, end) + 1),
            log(sum(measurement.line_branches[begin:end]) + 1),
            float(not functions),
            log(cyclomatic + 1),
            log(density + 1),
            depth,
            log(rewritten[index] + 0.03),
            log(changed[index] + 0.03),
            log(fixed[index] + 0.03),
            log(function_changes / size + 0.03),
            log(function_fixes / size + 0.003),
        ]
        heated.append(HeatedStop(stop, lines, row, changes[index], fixes[index]))
    return heated
