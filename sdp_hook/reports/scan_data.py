"""A scan as JSON, CSV and Markdown."""

from typing import Any

from sdp_hook.console import warn
from sdp_hook.forecast.model import FileForecast
from sdp_hook.forecast.plan import Place
from sdp_hook.forecast.scan import Scan
from sdp_hook.history.timeline import date_text
from sdp_hook.metrics_extractors.derived import describe
from sdp_hook.reports import scan_text
from sdp_hook.reports.output import write, write_json
from sdp_hook.reports.skipped import skipped_json

_DIGITS = 8  # enough that rounding makes no ties


def stop_json(scan: Scan, place: Place) -> dict[str, Any]:
    file, stop = place
    return {
        "path": file.path,
        "name": stop.name,
        "start": stop.start,
        "end": stop.end,
        "lines": stop.lines,
        "risk": round(file.risk_of(stop.share), _DIGITS),
        "reasons": scan.stop_reasons(place),
        "functions": [function[0] for function in stop.functions],
    }


def file_json(scan: Scan, file: FileForecast) -> dict[str, Any]:
    stop = file.first_stop
    return {
        "path": file.path,
        "risk": round(file.risk, _DIGITS),
        "flagged": file.path in scan.flagged,
        "look_at": stop and {"name": stop.name, "start": stop.start, "end": stop.end},
        "reasons": scan.explainer.reasons(file),
        "metrics": {**describe(file.metrics), "changes": len(file.changes), "fixes": len(file.fixes)},
    }


def model_json(scan: Scan) -> dict[str, Any]:
    model, record = scan.model, scan.model.track_record
    return {
        "name": model.name,
        "why": model.why,
        "risk_is": "chance" if model.ranks is None else "rank",
        "fixes": model.fixes,
        "labels": len(model.verdicts),
        "track_record": record
        and {
            "cutoff": date_text(record.cutoff),
            "until": date_text(record.until),
            "fixes": record.fixes,
            "found": record.found,
            "found_by_size": record.found_by_size,
        },
    }


def show_json(scan: Scan, top: int | None) -> None:
    write_json(
        {
            "commit": scan.forecaster.commit,
            "model": model_json(scan),
            "files": [file_json(scan, file) for file in scan.files[: top or None]],
            "plan": [stop_json(scan, place) for place in scan.plan],
            "skipped": skipped_json(scan.skipped),
            "notes": scan.notes,
        }
    )


def show_csv(scan: Scan, top: int | None) -> None:
    from sdp_hook.tables.writing import csv_text

    if scan.budget:
        rows = [stop_json(scan, place) for place in scan.plan[: top or None]]
    else:
        rows = [file_json(scan, file) for file in scan.files[: top or None]]
        for row in rows:
            row |= (row.pop("look_at") or dict.fromkeys(("name", "start", "end"), "")) | row.pop("metrics")
            row["flagged"] = str(row["flagged"]).lower()
    cells = [["; ".join(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows]
    write(csv_text(list(rows[0]) if rows else ["path"], cells))
    for line in (scan_text.headline(scan), scan_text.track_record_line(scan), *scan_text.footnotes(scan)):
        warn(line)


def show_markdown(scan: Scan, top: int | None) -> None:
    from sdp_hook.tables.writing import markdown_table, markdown_text

    model = scan.model
    if scan.budget:
        summary = scan_text.plan_line(scan)
        places = scan.plan[: top or None]
        entries = [
            (f.risk_of(s.share), f.path, scan_text.stop_text(s), scan.stop_reasons((f, s))) for f, s in places
        ]
    else:
        summary = scan_text.flagged_line(scan)
        entries = [
            (
                f.risk,
                f.path,
                scan_text.stop_text(f.first_stop) if f.first_stop else "",
                scan.explainer.reasons(f),
            )
            for f in scan_text.listed_files(scan, top)
        ]
    rows = [
        (scan_text.risk_text(model, risk), path, place, "; ".join(why)) for risk, path, place, why in entries
    ]
    above = (scan_text.headline(scan), scan_text.track_record_line(scan))
    below = (f"{summary} {scan_text.risk_meaning(model)}", *scan_text.footnotes(scan))
    table = markdown_table((scan_text.risk_title(model), "File", "Look at", "Why"), rows).rstrip("\n")
    blocks = ("## Where the next bugs will be", *map(markdown_text, above), table, *map(markdown_text, below))
    write("\n\n".join(blocks) + "\n")
