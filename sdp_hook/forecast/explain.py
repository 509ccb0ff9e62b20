"""Everything that can be said of why one file, or one place in it, has its risk."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sdp_hook import sources
from sdp_hook.errors import UsageError
from sdp_hook.forecast.evidence import Evidence, gather
from sdp_hook.forecast.model import FileForecast, StopForecast, forecast
from sdp_hook.forecast.scan import Scan, scan
from sdp_hook.forecast.whole_tree import committed_files
from sdp_hook.git.trees import revision_entries
from sdp_hook.history.companions import changed_with
from sdp_hook.history.store import Event, History
from sdp_hook.history.timeline import YEAR
from sdp_hook.measuring import measure_sources
from sdp_hook.phrases import count, percent
from sdp_hook.workspace import Workspace

PERCENTILES = {
    "loc": "lines of code",
    "branches": "decision points",
    "worst_cyclomatic": "most complex function",
    "distinct_operands": "distinct names and values",
    "imports": "lines of imports",
    "changes_365": "changes, the recent counting most",
    "fixes_365": "fixes, the recent counting most",
}
_SIZE_FEATURES = (
    "loc",
    "distinct_operands",
    "branches",
    "tokens",
    "cyclomatic",
    "functions",
    "comment_lines",
)
_MOST_STOPS = 5
_MOST_COMPANIONS = 5
_WORTH_DOING = 0.02


class Factor(NamedTuple):
    name: str
    log_odds: float  # added, against the average file here
    evidence: str


class Fix(NamedTuple):
    sha: str
    date: int
    subject: str


class Moment(NamedTuple):
    time: int
    risk: float
    loc: int
    cyclomatic: int


class Explanation(NamedTuple):
    scan: Scan
    file: FileForecast
    line: int | None
    stop: StopForecast | None  # the one that holds the line
    rank: int
    factors: list[Factor]
    percentiles: dict[str, float]
    stops: list[StopForecast]
    fixes: list[Fix]  # of the stop if there is one, else of the file; newest first
    trend: list[Moment]
    companions: list[tuple[str, int, int]]  # path, changes shared, out of
    advice: list[str]


def split_place(place: str) -> tuple[Path, int | None]:
    """`PATH` or `PATH:LINE`; a range, as a scan prints it, stands for its first line."""
    found = re.fullmatch(r"(.+?):(\d+)(?:[-:]\d+)?", place, re.DOTALL)
    return (Path(found[1]), int(found[2])) if found and not os.path.lexists(place) else (Path(place), None)


def _factors(result: Scan, file: FileForecast) -> list[Factor]:
    explainer, model = result.explainer, result.model
    factors = [
        Factor(name, added, explainer.evidence_for(file, name))
        for name, added in explainer.factors(file).items()
    ]
    if model.ranks is None:
        beyond = file.score - sum(other.score for other in explainer.files) / len(explainer.files)
        beyond -= sum(factor.log_odds for factor in factors)
        if abs(beyond) > 1e-9:
            factors.append(Factor("learned here", beyond, model.why))
    return factors


def _trend(result: Scan, file: FileForecast, past: list[Event], history: History) -> Iterator[Moment]:
    """What today's model makes of the file as it was at each of the last quarters."""
    timeline = history.timeline
    for quarters in (4, 3, 2, 1):
        then = timeline.now - quarters * YEAR // 4
        position = timeline.last_before(then)
        if position < timeline.start:
            continue
        earlier = [event for event in past if event.position <= position]
        name = earlier[0].change.new_path if earlier else past[-1].change.old_path if past else file.path
        entry = name and revision_entries(history.repository, timeline.shas[position], [name]).get(name)
        version = sources.from_blobs(history.workspace, {file.path: entry.blob} if entry else {})
        for measurement in measure_sources(version).files.values():
            risk = forecast(
                result.model, gather(file.path, measurement, earlier, history, then, stops=False)
            ).risk
            yield Moment(then, risk, measurement.metrics.loc, measurement.metrics.cyclomatic)
    yield Moment(timeline.now, file.risk, file.metrics.loc, file.metrics.cyclomatic)


def _companions(result: Scan, past: list[Event], history: History) -> list[tuple[str, int, int]]:
    together, changes = changed_with(past, history)
    tree = result.forecaster.tree
    present = {*tree.blobs, *tree.skipped, *tree.others}
    often = [(path, times, changes) for path, times in together.most_common() if times >= max(3, changes / 5)]
    return [companion for companion in often if companion[0] in present][:_MOST_COMPANIONS]


def _advice(result: Scan, file: FileForecast, stop: StopForecast | None, past: list[Event]) -> Iterator[str]:
    history, model = result.forecaster.history, result.model
    if (
        stop
        and (worst := max(stop.functions, key=lambda function: function[3], default=None))
        and worst[3] > 10
    ):
        yield f"Split {worst[0]}: it has {worst[3]} paths through {count(worst[2] - worst[1] + 1, 'line')}."
    if history is None or model.ranks is not None:
        return
    if untested := sum(not commit.test_files for commit in history.commits(file.fixes)):
        yield f"Add regression tests: {untested} of its {count(len(file.fixes), 'fix')} changed no test file."
    measurement = measure_sources(result.forecaster.tree, [file.path]).files[file.path]
    halved = file.features._replace(**{name: getattr(file.features, name) / 2 for name in _SIZE_FEATURES})
    scenarios = {
        "Half the size, with the same past,": Evidence(file.path, halved, measurement, [], [], []),
        "After a year without a change it": gather(
            file.path, measurement, past, history, result.forecaster.clock + YEAR, stops=False
        ),
    }
    for scenario, evidence in scenarios.items():
        if (risk := forecast(model, evidence).risk) < file.risk - _WORTH_DOING:
            yield f"{scenario} would score {percent(risk)}."


def explain(
    workspace: Workspace, path: Path, line: int | None, revision: str | None, model_name: str
) -> Explanation:
    result = scan(workspace, path, revision, model_name)
    file = result.files[0]
    if file.path != result.target:
        raise UsageError(f"{path} is a folder; name a file in it, such as {file.path}.")
    length = file.metrics.loc + file.metrics.comment_lines + file.metrics.blank_lines
    if line is not None and not 1 <= line <= length:
        raise UsageError(f"{file.path} has {count(length, 'line')}, so there is no line {line}.")
    stop = next((stop for stop in file.stops if line and stop.start <= line <= stop.end), None)
    explainer, history = result.explainer, result.forecaster.history
    fixes, trend, companions, past = [], [], [], []
    if history:
        if committed := committed_files(result.forecaster).get(file.path):
            past = history.past(committed[0], history.timeline.tip)
        positions = stop.fixes if stop else file.fixes
        commits = zip(positions, history.commits(positions), strict=True)
        fixes = [Fix(commit.sha, history.timeline.dates[at], commit.subject) for at, commit in commits]
        trend = list(_trend(result, file, past, history)) if result.model.ranks is None else []
        companions = _companions(result, past, history)
    known = [name for name in PERCENTILES if history or not name.endswith("_365")]
    return Explanation(
        result,
        file,
        line,
        stop,
        explainer.files.index(file) + 1,
        _factors(result, file),
        {name: 100 * explainer.share_below(file, name) for name in known},
        sorted(file.stops, key=lambda each: (each is not file.first_stop, -each.priority))[:_MOST_STOPS],
        fixes,
        trend,
        companions,
        list(_advice(result, file, stop or file.first_stop, past)),
    )
