"""The sentences that every view of a scan shares."""

from sdp_hook.forecast.model import FileForecast, Model, StopForecast
from sdp_hook.forecast.scan import Scan
from sdp_hook.history.timeline import date_text
from sdp_hook.phrases import count, percent
from sdp_hook.reports.skipped import skipped_lines

_TITLES = {"cib": "CIB", "csbst": "CSBst", "spectral": "MAD-spectral", "prior": "The prior"}
_SHOWN_ANYWAY = 5


def model_line(model: Model) -> str:
    family, _, paper = model.name.partition("-")
    return f"{_TITLES[family]}{' as published' if paper else ''}, {model.why}"


def headline(scan: Scan) -> str:
    lines = sum(file.metrics.loc for file in scan.files)
    return f"{count(len(scan.files), 'file')}, {count(lines, 'line')} · {model_line(scan.model)}"


def track_record_line(scan: Scan) -> str:
    record = scan.model.track_record
    if record is None:
        lack = "too few past fixes to tell" if scan.timeline else "there is no past to tell"
        return f"Not tested here: {lack} how well it forecasts."
    ours, by_size = f"{record.found:.0%}", f"{record.found_by_size:.0%}"
    verdict = "" if record.found > record.found_by_size and ours != by_size else ", and no better than size"
    return (
        f"Tested on its past{verdict}: the 10% of code it picked on {date_text(record.cutoff)} "
        f"held {ours} of the next {count(record.fixes, 'fix')} (largest files: {by_size})."
    )


def risk_text(model: Model, risk: float) -> str:
    """A chance, or for a ranking the percentile."""
    return percent(risk) if model.ranks is None else f"p{min(int(100 * risk), 99)}"


def risk_title(model: Model) -> str:
    return "Risk" if model.ranks is None else "Rank"


def risk_meaning(model: Model) -> str:
    if model.ranks is None:
        return "Risk is the chance of a fix in the next twelve months."
    return "Rank is a percentile among these files, not a chance."


def stop_text(stop: StopForecast) -> str:
    """As in `should_retry:88-120`, or `open +2:10-31` for a run of three short functions."""
    others = f" +{len(stop.functions) - 1}" if len(stop.functions) > 1 else ""
    return f"{stop.name}{others}:{stop.start}-{stop.end}"


def listed_files(scan: Scan, top: int | None) -> list[FileForecast]:
    """The files for a person to read: the flagged ones unless a number was asked for."""
    if top is not None:
        return scan.files[: top or None]
    flagged = [file for file in scan.files if file.path in scan.flagged]
    return (
        flagged
        if len(flagged) >= _SHOWN_ANYWAY or (flagged and not scan.target)
        else scan.files[:_SHOWN_ANYWAY]
    )


def flagged_line(scan: Scan) -> str:
    flagged = sum(file.path in scan.flagged for file in scan.files)
    return f"{count(flagged, 'file')} flagged." if flagged else "No file is flagged; these come closest."


def plan_line(scan: Scan) -> str:
    lines, whole = sum(stop.lines for _, stop in scan.plan), sum(file.lines for file in scan.files)
    share = lines / max(whole, 1)
    size = f"{count(lines, 'line')} ({f'{share:.0%}' if share >= 0.01 else 'under 1%'} of the source)"
    return f"Reading plan: {count(len(scan.plan), 'stop')}, {size}."


def footnotes(scan: Scan) -> list[str]:
    return [*skipped_lines(scan.skipped), *scan.notes]
