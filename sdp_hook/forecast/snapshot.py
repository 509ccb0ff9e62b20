"""The repository as it stood at a cut-off, and the fixes that came after."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from math import exp, log
from typing import NamedTuple

from sdp_hook import sources
from sdp_hook.forecast.evidence import Evidence, gather
from sdp_hook.forecast.features import Features, folder_fixes, with_folder
from sdp_hook.history.lines import NO_LINE, LineTracker
from sdp_hook.history.store import Event, History
from sdp_hook.history.timeline import YEAR
from sdp_hook.measuring import measure_sources


class Outcome(NamedTuple):
    fixes: int
    # By fixed file and line from 0: each fix is one unit, shared among the lines that it touched.
    lines: dict[str, dict[int, float]]

    def within(self, path: str, begin: int, end: int) -> float:
        lines = self.lines.get(path)
        return sum(lines.get(line, 0.0) for line in range(begin, end)) if lines else 0.0


class Snapshot:
    def __init__(self, history: History, cutoff: int, position: int | None = None) -> None:
        """As of the last commit before `cutoff`, unless another is named."""
        self.history, self.cutoff = history, cutoff
        self.position = history.timeline.last_before(cutoff) if position is None else position
        history.load_all()
        self.files = measure_sources(
            sources.revision(history.workspace, history.timeline.shas[self.position])
        ).files

    def evidence(self, *, stops: bool) -> Iterator[Evidence]:
        for path, measurement in self.files.items():
            past = self.history.past(path, self.position)
            yield gather(path, measurement, past, self.history, self.cutoff, stops=stops)

    @cached_property
    def _outlines(self) -> list[Evidence]:
        return list(self.evidence(stops=False))

    @cached_property
    def folders(self) -> dict[str, float]:
        return folder_fixes({file.path: file.features for file in self._outlines})

    @cached_property
    def features(self) -> dict[str, Features]:
        return {file.path: with_folder(file.features, file.path, self.folders) for file in self._outlines}

    @property
    def rows(self) -> list[list[float]]:
        return [features.logged() for features in self.features.values()]

    def level_row(self) -> list[float]:
        """`prior.LEVEL_FEATURES`: how busy the repository has been."""
        times, files = self.history.timeline.times, self._outlines

        def log_odds(some: float) -> float:
            return log((some + 1) / (len(files) - some + 2))

        last_year = sum(times[file.fixes[0]] >= self.cutoff - YEAR for file in files if file.fixes)
        lately = sum(1 - exp(-file.features.fixes_120) for file in files)
        years = min(max((self.cutoff - times[0]) / YEAR, 1 / 12), 1)
        return [1.0, log_odds(last_year), log_odds(lately), log(years)]

    def futures(self, until: float, history: History | None = None) -> dict[str, list[Event]]:
        """What happened to each file from the cut-off to `until`, in a history that may reach further."""
        history = history or self.history
        last = history.timeline.last_before(until)
        return {path: history.future(path, self.position, last) for path in self.files}

    def repairs(self, until: float, history: History | None = None) -> dict[str, list[int]]:
        """For each file that was fixed after the cut-off, the positions of those fixes."""
        found = {
            path: [
                event.position for event in events if event.change.new_path and self.history.is_repair(event)
            ]
            for path, events in self.futures(until, history).items()
        }
        return {path: positions for path, positions in found.items() if positions}

    def outcome(self, until: float, history: History | None = None) -> Outcome:
        repairs, futures = self.repairs(until, history), self.futures(until, history)
        touched: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for path, positions in repairs.items():
            tracker = LineTracker(range(len(self.files[path].line_kinds)))
            for position, _, change in futures[path]:
                lines = tracker.step(change.hunks, forward=True)
                if position in positions:
                    touched[position] += [(path, line) for line in sorted(set(lines) - {NO_LINE})]
        shares: dict[str, dict[int, float]] = {path: Counter() for path in repairs}  # type: ignore[misc]
        for places in touched.values():
            for path, line in places:
                shares[path][line] += 1 / len(places)
        return Outcome(len(touched), shares)
