"""The rule `risky-function`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.check.citing import cite
from sdp_hook.check.files import Candidate, ChangedFile
from sdp_hook.check.result import Finding
from sdp_hook.check.rules import RISKY_FUNCTION
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.model import FileForecast, StopForecast
from sdp_hook.history.lines import pack_hunks
from sdp_hook.reports.phrases import count, percent

FEWEST_FIXES = 2


class FunctionRisk(NamedTuple):
    name: str  # qualified
    start: int
    end: int
    cyclomatic: int
    risk: float
    changes: list[int]  # positions of the commits that touched it, newest first
    fixes: list[int]
    is_risky: bool


def function_risks(file: FileForecast, risky_from: float) -> list[FunctionRisk]:
    """Each function with a stop, in file order. Short neighbours that share a stop share its past."""
    stops_of: dict[tuple[str, int, int, int], list[StopForecast]] = {}
    for stop in file.stops:
        for name, start, end, cyclomatic in stop.functions:
            stops_of.setdefault((name, start, end, cyclomatic), []).append(stop)
    found = []
    for function, stops in stops_of.items():
        risk = file.risk_of(sum(stop.share for stop in stops))
        changes = sorted({position for stop in stops for position in stop.changes}, reverse=True)
        fixes = sorted({position for stop in stops for position in stop.fixes}, reverse=True)
        is_risky = risk >= risky_from and len(fixes) >= FEWEST_FIXES
        found.append(FunctionRisk(*function, risk, changes, fixes, is_risky))
    return found


def find_risky_functions(
    files: Sequence[ChangedFile], forecaster: Forecaster, risky_from: float
) -> Iterator[Candidate]:
    history = forecaster.history
    for file in files:
        if not (history and file.after and file.edited and file.diff.old_path):
            continue
        forecast = forecaster.forecast(
            file.path, file.after, pack_hunks(file.diff.hunks)[0], file.diff.old_path
        )
        edited = sorted(line + 1 for lines in file.edited.values() for line in lines)
        for function in function_risks(forecast, risky_from):
            lines = [line for line in edited if function.start <= line <= function.end]
            if function.is_risky and lines:
                message = (
                    f"{function.name} has a {percent(function.risk)} chance of a fix within a year. It has had "
                    f"{count(len(function.fixes), 'fix')}, the last {cite(history, function.fixes[0])}."
                )
                finding = Finding(file.path, lines[0], RISKY_FUNCTION, message, function.name)
                yield Candidate(finding, function.risk, (function.start, function.end))
