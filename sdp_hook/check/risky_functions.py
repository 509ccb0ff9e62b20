"""The rule `risky-function`."""

from collections.abc import Iterator, Sequence
from math import inf

from sdp_hook.check.change_risk import RISKY_CHANGE
from sdp_hook.check.citing import cite
from sdp_hook.check.files import Candidate, ChangedFile
from sdp_hook.check.function_risk import LOWEST_RISKY, FunctionRisk
from sdp_hook.check.knowledge import Knowledge
from sdp_hook.check.result import Finding
from sdp_hook.check.rules import RISKY_FUNCTION
from sdp_hook.forecast.evidence import gather
from sdp_hook.forecast.model import FileForecast, Model, forecast
from sdp_hook.history.lines import pack_hunks
from sdp_hook.labels.store import FILE
from sdp_hook.phrases import percent

_LOWER_BAR = 0.25
_NO_MODEL = Model("none", "", ranks={})  # still tells which of a file's functions are its riskiest


def _forecast(file: ChangedFile, knowledge: Knowledge) -> FileForecast | None:
    if not (file.after and file.edited and file.diff.old_path):
        return None
    if knowledge.baseline:
        edits = pack_hunks(file.diff.hunks)[0]
        return knowledge.forecaster.forecast(file.path, file.after, edits, file.diff.old_path)
    if file.path in knowledge.labelled:
        return forecast(_NO_MODEL, gather(file.path, file.after, [], None, 0))
    return None


def _message(function: FunctionRisk, knowledge: Knowledge) -> str:
    past = f" Its complexity is {function.cyclomatic}."
    if knowledge.history and function.fixes:
        last = cite(knowledge.history, function.fixes[0])
        several = f" It has had {len(function.fixes)} fixes, the last {last}."
        past = several if function.fixes[1:] else f" It was fixed in {last}."
    if function.is_labelled:
        return f"{FILE} marks this file as defect-prone, and {function.name} is among its riskiest.{past}"
    return f"{function.name} is {percent(function.risk)} likely to need a fix within a year.{past}"


def find_risky_functions(
    files: Sequence[ChangedFile], knowledge: Knowledge, percentile: float | None
) -> Iterator[Candidate]:
    """The change's `percentile` lowers the bar where it is among the riskiest, to say where to look in it."""
    lower_bar = inf
    if knowledge.baseline and percentile and percentile >= RISKY_CHANGE:
        lower_bar = max(knowledge.baseline.risky_from * _LOWER_BAR, LOWEST_RISKY)
    for file in files:
        if not (whole := _forecast(file, knowledge)):
            continue
        functions = knowledge.functions(whole)
        for function in functions:
            if not (function.is_risky or function.risk >= lower_bar):
                continue
            # A nested function that is long enough to have a risk of its own answers for its lines.
            inner = [
                other for other in functions if function.start < other.start and other.end <= function.end
            ]
            lines = [
                line + 1
                for edited, its_lines in file.edited.items()
                if function.start <= edited.start <= function.end
                and not any(other.start <= edited.start <= other.end for other in inner)
                for line in its_lines
            ]
            if lines:
                message = _message(function, knowledge)
                finding = Finding(file.path, min(lines), RISKY_FUNCTION, message, function.name)
                yield Candidate(finding, function.risk, (function.start, function.end), not function.is_risky)
