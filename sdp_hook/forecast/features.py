"""What is known of a file at one moment: its metrics, and its past with older events counting for less."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from sdp_hook.history.store import Event, History
from sdp_hook.history.timeline import DAY
from sdp_hook.metrics_extractors.results import IMPORT, Measurement

LONG_AGO = 2000.0  # days; stands for anything beyond the horizon
_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_TYPICAL_LOC = 200


class Features(NamedTuple):
    """Counts over time are halved every so many days, and a commit to n files counts 1/√n unless noted."""

    loc: float
    distinct_operands: float
    imports: float
    branches: float
    tokens: float
    cyclomatic: float
    worst_cyclomatic: float
    functions: float
    nesting: float
    parameters: float
    comment_lines: float
    is_header: float
    folder_depth: float
    age_days: float = LONG_AGO
    idle_days: float = LONG_AGO
    days_since_fix: float = LONG_AGO
    authors: float = 0
    active_months: float = 0  # of the last 24
    sweeps: float = 0
    changes_30: float = 0  # each commit counts 1
    changes_365: float = 0  # each commit counts 1/n
    changes_1200: float = 0
    fixes_120: float = 0
    fixes_365: float = 0
    fixes_1200: float = 0
    added_365: float = 0  # lines
    tested_365: float = 0  # commits that changed tests too
    folder_fixes: float = 0  # fixes_365 of the other files in its folder, per 200 lines

    def logged(self) -> list[float]:
        """The form that models see."""
        return [log(value + floor) for value, floor in zip(self, _FLOORS, strict=True)]


# A decayed count is often well below 1, where adding 1 before the log would flatten it.
_FLOORS = [
    0.1 if name.startswith(("changes_", "fixes_", "tested_", "folder_f")) else 1 for name in Features._fields
]


def source_features(path: str, measurement: Measurement) -> Features:
    metrics = measurement.metrics
    return Features(
        loc=metrics.loc,
        distinct_operands=metrics.distinct_operands,
        imports=measurement.line_kinds.count(IMPORT),
        branches=sum(measurement.line_branches),
        tokens=metrics.operators + metrics.operands,
        cyclomatic=metrics.cyclomatic,
        worst_cyclomatic=max((function.metrics.cyclomatic for function in measurement.functions), default=0),
        functions=len(measurement.functions),
        nesting=metrics.nesting,
        parameters=metrics.parameters,
        comment_lines=metrics.comment_lines,
        is_header=int(path.endswith(_HEADERS)),
        folder_depth=path.count("/"),
    )


def with_past(features: Features, events: Sequence[Event], history: History, clock: float) -> Features:
    """Add the file's past, given newest first, as it looks at the time `clock`."""
    times = history.timeline.times
    authors, months = set(), set()
    age = idle = since_fix = LONG_AGO
    sweeps = c30 = c365 = c1200 = f120 = f365 = f1200 = added = tested = 0.0
    for event in events:
        position, commit, change = event
        days = min((clock - times[position]) / DAY, LONG_AGO)
        if change.old_path is None:
            age = days
        if not history.is_edit(event):
            sweeps += not history.adds_heat(commit)
            continue
        share = commit.product_files**-0.5
        fix = commit.fix_chance * share if change.old_path else 0.0
        year, years = 0.5 ** (days / 365), 0.5 ** (days / 1200)
        c30 += 0.5 ** (days / 30)
        c365 += year * share * share
        c1200 += years * share
        f120 += 0.5 ** (days / 120) * fix
        f365 += year * fix
        f1200 += years * fix
        added += year * change.added
        tested += year * share * (commit.test_files > 0)
        authors.add(commit.author)
        idle = min(idle, days)
        if days < 720:
            months.add(days // 30)
        if commit.is_fix and change.old_path:
            since_fix = min(since_fix, days)
    return features._replace(
        age_days=age,
        idle_days=idle,
        days_since_fix=since_fix,
        authors=len(authors),
        active_months=len(months),
        sweeps=sweeps,
        changes_30=c30,
        changes_365=c365,
        changes_1200=c1200,
        fixes_120=f120,
        fixes_365=f365,
        fixes_1200=f1200,
        added_365=added,
        tested_365=tested,
    )


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> list[str]:
    """As in ["src/", "src/http/"]."""
    return [path[: at + 1] for at, character in enumerate(path) if character == "/"]


def folder_fixes(files: Mapping[str, Features]) -> dict[str, float]:
    """How often the neighbours of each file are fixed, and under `folder/` the same for a file yet to come.

    Each folder is given one average file more, so that a small one says little. `/` is the whole repository.
    """
    fixes, lines = defaultdict[str, float](float), defaultdict[str, float](float)
    for path, features in files.items():
        fixes[folder_of(path)] += features.fixes_365
        lines[folder_of(path)] += features.loc
    mean_fixes, mean_lines = (sum(sums.values()) / max(len(files), 1) for sums in (fixes, lines))

    def rate(some_fixes: float, some_lines: float) -> float:
        return round(_TYPICAL_LOC * (max(some_fixes, 0) + mean_fixes) / (some_lines + mean_lines + 1), 4)

    rates = {f"{folder}/": rate(fixes[folder], lines[folder]) for folder in fixes} | {"/": rate(0, 0)}
    for path, features in files.items():
        rates[path] = rate(fixes[folder_of(path)] - features.fixes_365, lines[folder_of(path)] - features.loc)
    return rates


def with_folder(features: Features, path: str, rates: Mapping[str, float]) -> Features:
    rate = rates.get(path, rates.get(f"{folder_of(path)}/", rates.get("/", 0.0)))
    return features._replace(folder_fixes=rate)
