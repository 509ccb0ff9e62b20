"""Says in checkable words what drove a score."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from math import ceil

from sdp_hook.console import printable
from sdp_hook.forecast.features import LONG_AGO, Features, folders_above
from sdp_hook.forecast.model import FileForecast, Model, StopForecast
from sdp_hook.forecast.prior import load_prior
from sdp_hook.history.timeline import YEAR, Timeline, date_text
from sdp_hook.phrases import ago, count, verdict_word

# Features that move together are one factor: how the weight falls among them means little.
FACTORS = {
    "past fixes": ("fixes_120", "fixes_1200"),
    "recent change": ("changes_30", "changes_1200", "active_months"),
    "size and complexity": ("loc", "distinct_operands", "branches"),
    "dependencies": ("imports",),
    "youth": ("age_days",),
    "its folder": ("folder_fixes",),
}
_COLUMNS = {factor: [Features._fields.index(name) for name in names] for factor, names in FACTORS.items()}
_MOST_REASONS = 3
_WORTH_SAYING = 0.15  # in log-odds
_COMPLEX = 10  # McCabe's own limit


def tally(positions: Sequence[int], noun: str, timeline: Timeline, dated: bool = True) -> str:
    """As in "7 fixes in a year, last 12 days ago". `positions` are commits, newest first."""
    if not positions:
        return ""
    recent = sum(timeline.times[position] > timeline.now - YEAR for position in positions)
    last = ago(timeline.days_since(positions[0]))
    if (recent or len(positions)) == 1:
        return f"1 {noun} in a year, {last}" if recent and len(positions) > 1 else f"1 {noun}, {last}"
    span = "in a year" if recent else f"since {date_text(timeline.times[positions[-1]])[:4]}"
    return f"{count(recent or len(positions), noun)} {span}" + (f", last {last}" if dated else "")


def stop_reasons(file: FileForecast, stop: StopForecast, timeline: Timeline | None) -> list[str]:
    reasons = []
    if timeline:
        reasons.append(tally(stop.fixes, "fix", timeline))
        if len(stop.changes) > len(stop.fixes) and timeline.days_since(stop.changes[0]) < 365:
            reasons.append(tally(stop.changes, "change", timeline, dated=not stop.fixes))
    cyclomatic = max((function[3] for function in stop.functions), default=0)
    if cyclomatic >= _COMPLEX:
        reasons.append(f"complexity {cyclomatic}")
    if timeline and not stop.fixes and (file.fixes or file.changes):
        of_file = tally(file.fixes or file.changes, "fix" if file.fixes else "change", timeline, dated=False)
        reasons.append(f"its file had {of_file}")
    plain = f"{count(stop.lines, 'line')}" + (f", complexity {cyclomatic}" if cyclomatic else "")
    return list(filter(None, reasons))[:_MOST_REASONS] or [plain]


def label_reasons(model: Model, path: str) -> list[str]:
    """The file's own label, or those in the nearest folder whose labels raised its score."""
    if path in model.verdicts:
        return [f"labelled {verdict_word(model.verdicts[path])}"]
    above = folders_above(path)
    if sum(model.folder_shifts.get(folder, 0.0) for folder in above) < _WORTH_SAYING:
        return []
    folder = next(folder for folder in reversed(above) if model.folder_shifts.get(folder, 0.0) > 0)
    near = [defective for other, defective in model.verdicts.items() if other.startswith(folder)]
    name = printable(folder.split("/")[-2])
    return [f"{count(sum(near), 'file')} in {name}/ labelled defect-prone"] if any(near) else []


class Explainer:
    """Sets a file against the others in its repository."""

    def __init__(self, files: Sequence[FileForecast], model: Model, timeline: Timeline | None) -> None:
        self.files, self.model, self.timeline = files, model, timeline
        self._sorted: dict[str, list[float]] = {}

    @cached_property
    def _means(self) -> list[float]:
        return [
            sum(column) / len(column)
            for column in zip(*(f.features.logged() for f in self.files), strict=True)
        ]

    def share_below(self, file: FileForecast, feature: str) -> float:
        if feature not in self._sorted:
            self._sorted[feature] = sorted(getattr(other.features, feature) for other in self.files)
        return bisect_left(self._sorted[feature], getattr(file.features, feature)) / len(self.files)

    def _top(self, file: FileForecast, feature: str) -> str:
        top = ceil(round(100 * (1 - self.share_below(file, feature)), 6))
        return f" (top {top}%)" if top <= 25 else ""

    def factors(self, file: FileForecast) -> dict[str, float]:
        """What each factor adds to the prior's log-odds, against the average file here; the largest first."""
        weights, row, means = load_prior().file, file.features.logged(), self._means
        added = {
            name: sum(weights[i] * (row[i] - means[i]) for i in columns) for name, columns in _COLUMNS.items()
        }
        if self.model.ranks is not None:  # a ranking sees only the source
            added = {name: added[name] for name in ("size and complexity", "dependencies")}
        return dict(sorted(added.items(), key=lambda item: -item[1]))

    def evidence_for(self, file: FileForecast, factor: str) -> str:
        features, timeline = file.features, self.timeline
        if factor == "size and complexity":
            size = f"{count(file.metrics.loc, 'line')}{self._top(file, 'loc')}"
            if features.worst_cyclomatic < _COMPLEX or self.model.ranks is None:
                return size
            return f"{size}, complexity up to {features.worst_cyclomatic:.0f}"
        if factor == "dependencies":
            return f"{count(int(features.imports), 'line')} of imports{self._top(file, 'imports')}"
        if timeline is None:
            return ""
        if factor == "past fixes":
            return tally(file.fixes, "fix", timeline)
        if factor == "recent change":
            return tally(file.changes, "change", timeline, dated=False)
        if factor == "youth":
            if not file.changes and not features.age_days:
                return "not yet committed"
            born = timeline.days_since(file.changes[-1]) if file.changes else LONG_AGO
            return (
                f"added {ago(born)}" if features.age_days < 365 and abs(born - features.age_days) < 8 else ""
            )
        top = self._top(file, "folder_fixes")
        return f"its folder is often fixed{top}" if top else ""

    def reasons(self, file: FileForecast) -> list[str]:
        return [*label_reasons(self.model, file.path), *self._measured_reasons(file)][:_MOST_REASONS]

    def _measured_reasons(self, file: FileForecast) -> list[str]:
        drivers = [factor for factor, added in self.factors(file).items() if added >= _WORTH_SAYING]
        said = {factor: text for factor in drivers if (text := self.evidence_for(file, factor))}
        chosen = list(said)[:_MOST_REASONS]
        return [said[factor] for factor in FACTORS if factor in chosen] or [
            self.evidence_for(file, "size and complexity")
        ]
