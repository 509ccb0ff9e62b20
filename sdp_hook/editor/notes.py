"""What there is to say of one buffer, as plain data that can leave the process that worked it out."""

from typing import NamedTuple

from sdp_hook.check.citing import cite
from sdp_hook.check.knowledge import Knowledge
from sdp_hook.check.result import Finding
from sdp_hook.console import printable
from sdp_hook.forecast.model import FileForecast, StopForecast
from sdp_hook.forecast.reasons import stop_reasons
from sdp_hook.phrases import percent

_FIXES_CITED = 5


class FunctionNote(NamedTuple):
    name: str
    line: int  # the line of its name, from 0
    risk: float
    chance: str  # the risk as shown; empty for a ranking, which has no chances to give
    reasons: list[str]
    fixes: list[str]  # the latest few
    fix_count: int
    has_lens: bool


class FindingNote(NamedTuple):
    finding: Finding
    comment: str  # accepts it
    comment_line: int  # from 0: the line to put the comment above


class FileNote(NamedTuple):
    risk: str = ""  # as in "Risk 91%"; empty where the file has no forecast
    reasons: tuple[str, ...] = ()
    summary: str = ""  # what the figures mean and how well they did, or why there are none
    functions: tuple[FunctionNote, ...] = ()
    findings: tuple[FindingNote, ...] = ()
    can_label: bool = False


def function_notes(knowledge: Knowledge, file: FileForecast, is_flagged: bool) -> list[FunctionNote]:
    """A lens goes on each function that `sdp check` calls risky, and on the one that `sdp scan` points at."""
    history, model = knowledge.history, knowledge.forecaster.model
    first = file.first_stop if is_flagged else None
    pointed_at = max(first.functions, key=lambda f: (f[3], f[2] - f[1]), default=None) if first else None
    notes = []
    for function in knowledge.functions(file):
        place = (function.name, function.start, function.end, function.cyclomatic)
        lines = function.end + 1 - function.start
        whole = StopForecast(*place[1:3], lines, "", [place], 0, 0, function.changes, function.fixes)
        notes.append(
            FunctionNote(
                printable(function.name),
                function.start - 1,
                function.risk,
                percent(function.risk) if model.ranks is None else "",
                stop_reasons(file, whole, history.timeline if history else None),
                [printable(cite(history, fix)) for fix in function.fixes[:_FIXES_CITED]] if history else [],
                len(function.fixes),
                function.is_risky or (pointed_at is not None and place == tuple(pointed_at)),
            )
        )
    return notes
