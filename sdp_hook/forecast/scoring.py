"""Sets a reading order against the fixes that came later, and gives the simple orders to compare with."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sdp_hook.forecast.model import STOP_OVERHEAD, FileForecast
from sdp_hook.forecast.plan import reading_order
from sdp_hook.forecast.snapshot import Outcome
from sdp_hook.history.timeline import YEAR, Timeline
from sdp_hook.models.arrays import Floats, Indices


def baselines(timeline: Timeline, cutoff: float) -> dict[str, Callable[[FileForecast], float]]:
    """What a team could rank files by without sdp."""

    def changes_in_a_year(file: FileForecast) -> int:
        return sum(timeline.times[position] > cutoff - YEAR for position in file.changes)

    return {
        "size": lambda file: file.lines,
        "hotspots": lambda file: file.lines * (changes_in_a_year(file) + 0.01),
        "recent fixes": lambda file: sum(0.5 ** ((cutoff - timeline.times[at]) / YEAR) for at in file.fixes),
    }


class Reading(NamedTuple):
    """An order of visits: for each, the index of its file, the lines it costs and the fixes it finds."""

    files: Indices
    costs: Floats
    finds: Floats
    file_lines: Floats
    file_fixes: Floats

    def found(self, shares: Sequence[float], weights: Floats | None = None) -> Floats:
        """The part of the fixes reached on reading each share of the lines. `weights` resamples the files."""
        weights = np.ones(len(self.file_lines)) if weights is None else weights
        read, reached = (
            np.append(0, np.cumsum(each * weights[self.files])) for each in (self.costs, self.finds)
        )
        budgets = np.multiply(shares, self.file_lines @ weights)
        return np.asarray(np.interp(budgets, read, reached) / (self.file_fixes @ weights or 1))


def _reading(
    files: Sequence[FileForecast], outcome: Outcome, visits: list[tuple[int, int, float]]
) -> Reading:
    indices, lines, finds = np.array(visits, dtype=float).reshape(-1, 3).T
    sizes = np.array([file.lines for file in files], dtype=float)
    return Reading(indices.astype(np.intp), lines + STOP_OVERHEAD, finds, sizes, _file_fixes(files, outcome))


def _file_fixes(files: Sequence[FileForecast], outcome: Outcome) -> Floats:
    return np.array([sum(outcome.lines.get(file.path, {}).values()) for file in files], dtype=float)


def stop_by_stop(files: Sequence[FileForecast], outcome: Outcome) -> Reading:
    index = {file.path: at for at, file in enumerate(files)}
    visits = [
        (index[file.path], stop.lines, outcome.within(file.path, stop.start - 1, stop.end))
        for file, stop in reading_order(files)
    ]
    return _reading(files, outcome, visits)


def file_by_file(
    files: Sequence[FileForecast], outcome: Outcome, score: Callable[[FileForecast], float]
) -> Reading:
    fixes = _file_fixes(files, outcome)
    order = sorted(range(len(files)), key=lambda at: -score(files[at]))
    return _reading(files, outcome, [(at, files[at].lines, fixes[at]) for at in order])
