"""What the page shows, as data for its script. Each part has its own share of the page's size."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from sdp_hook.console import printable
from sdp_hook.forecast.model import CURVE_SHARES, HEADLINE_SHARE, FileForecast, Model
from sdp_hook.forecast.plan import Budget, Place, plan_within
from sdp_hook.forecast.scan import Scan
from sdp_hook.forecast.whole_tree import committed_files, uncommitted_edits
from sdp_hook.history.timeline import date_text
from sdp_hook.metrics_extractors.text import decode
from sdp_hook.phrases import count
from sdp_hook.reports import scan_text
from sdp_hook.reports.page import treemap
from sdp_hook.reports.page.curve import ORDERS
from sdp_hook.reports.page.source import highlighted, touched_lines

MOST_ROWS, ROW_BYTES = 5000, 1_100_000
MOST_STOPS, STOP_BYTES = 500, 150_000
USUAL_SOURCES, SOURCE_BYTES = 30, 2_400_000
_CHANCE_LEVELS = (0.05, 0.15, 0.3, 0.5, 0.75)
_RANK_LEVELS = (0.5, 0.7, 0.8, 0.9, 0.95)
_COMPARED_AT = (0.05, HEADLINE_SHARE, 0.2)

T = TypeVar("T")


def to_json(value: object) -> str:
    """Safe inside a script element, which no `<` may end."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _within(items: Iterable[T], room: int) -> Iterator[T]:
    for item in items:
        room -= len(to_json(item))
        if room < 0:
            return
        yield item


def _levels(model: Model) -> tuple[float, ...]:
    return _CHANCE_LEVELS if model.ranks is None else _RANK_LEVELS


def _risk(model: Model, risk: float) -> list[Any]:
    """As text, and as a step of the colour scale."""
    return [scan_text.risk_text(model, risk), bisect_right(_levels(model), risk)]


def _row(scan: Scan, file: FileForecast) -> list[Any]:
    stop = file.first_stop
    return [
        printable(file.path),
        _risk(scan.model, file.risk),
        int(file.path in scan.flagged),
        file.metrics.loc,
        len(file.fixes),
        len(file.changes),
        printable(scan_text.stop_text(stop)) if stop else "",
        "; ".join(scan.explainer.reasons(file)),
    ]


def _stop(scan: Scan, place: Place) -> dict[str, Any]:
    file, stop = place
    return {
        "name": printable(scan_text.stop_text(stop)),
        "start": stop.start,
        "end": stop.end,
        "risk": _risk(scan.model, file.risk_of(stop.share)),
        "why": "; ".join(scan.stop_reasons(place)),
    }


def _map(scan: Scan, listed: int) -> dict[str, Any]:
    """A tile names a file by its row, and a group of files by the complement of its place in `groups`."""
    groups: dict[treemap.Node, int] = {}

    def number(node: treemap.Node) -> int:
        return ~groups.setdefault(node, len(groups)) if node.row is None else node.row

    views = {
        ~number(folder): [[number(tile.node), *map(int, tile[1:])] for tile in tiles]
        for folder, tiles in treemap.views(treemap.build_tree(scan.files, listed)).items()
    }
    return {
        "size": [treemap.WIDTH, treemap.HEIGHT],
        "views": views,
        "groups": [
            [
                printable(node.path),
                _risk(scan.model, node.risk),
                node.lines,
                node.files,
                int(bool(node.children)),
            ]
            for node in groups
        ],
    }


def _source(scan: Scan, file: FileForecast, text: str, lineage: tuple[str, str] | None) -> dict[str, Any]:
    lines, history = highlighted(file.path, text), scan.forecaster.history
    changes, fixes = [0] * len(lines), []
    if history and lineage:
        for event, touched in touched_lines(history, *lineage, len(lines)):
            for line in touched:
                changes[line - 1] += 1
            if history.is_repair(event):
                date = date_text(history.timeline.dates[event.position])
                subject = printable(event.commit.subject)
                fixes.append(
                    {"sha": event.commit.sha[:9], "date": date, "subject": subject, "lines": touched}
                )
    stops = [_stop(scan, (file, stop)) for stop in sorted(file.stops, key=lambda stop: -stop.priority)]
    return {"lines": lines, "changes": changes, "fixes": fixes, "stops": stops}


def _sources(scan: Scan, wanted: list[FileForecast]) -> dict[str, dict[str, Any]]:
    paths = [file.path for file in wanted]
    committed = committed_files(scan.forecaster)
    edits = uncommitted_edits(scan.forecaster, paths, committed)
    pasts = {path: (committed[path][0], edits.get(path, "")) for path in paths if path in committed}
    sources, room = {}, SOURCE_BYTES
    for file, data in zip(wanted, scan.forecaster.tree.read(paths), strict=True):
        if data is None or len(data) > room:
            continue
        source = _source(scan, file, decode(data), pasts.get(file.path))
        if (size := len(to_json(source))) <= room:
            sources[file.path] = source
            room -= size
        elif room < SOURCE_BYTES / 20:
            break
    return sources


def _wanted_sources(scan: Scan, top: int | None) -> list[FileForecast]:
    """The files that the terminal would list, and unless a number was asked for, the plan's first."""
    listed = scan_text.listed_files(scan, top)
    planned = [file for file, _ in scan.plan] if top is None else []
    files = {file.path: file for file in (*listed, *planned)}
    return list(files.values())[: max(len(listed), USUAL_SOURCES)]


def _comparison(model: Model) -> dict[str, Any] | None:
    if not (record := model.track_record):
        return None
    rows = [
        [title, *(f"{record.curves[name][CURVE_SHARES.index(share)]:.0%}" for share in _COMPARED_AT)]
        for name, title in ORDERS.items()
    ]
    return {"shares": [f"{share:.0%}" for share in _COMPARED_AT], "rows": rows}


def page_content(scan: Scan, top: int | None) -> dict[str, Any]:
    model = scan.model
    if not scan.budget:
        scan = scan._replace(plan=plan_within(scan.files, Budget(100 * HEADLINE_SHARE, is_percent=True)))
    rows = list(_within((_row(scan, file) for file in scan.files[:MOST_ROWS]), ROW_BYTES))
    places = {file.path: row for row, file in enumerate(scan.files[: len(rows)])}
    stops = ({"path": printable(place[0].path), **_stop(scan, place)} for place in scan.plan)
    plan = list(_within(islice(stops, MOST_STOPS), STOP_BYTES))
    wanted = [file for file in _wanted_sources(scan, top) if file.path in places]
    sources = _sources(scan, wanted)

    notes = scan_text.footnotes(scan)
    if len(rows) < len(scan.files):
        notes.append(f"The table lists the {len(rows):,} riskiest files; `--format csv` lists them all.")
    if len(plan) < len(scan.plan):
        notes.append(
            f"The plan shows its first {len(plan):,} stops; `--budget 10% --format csv` lists them all."
        )
    if len(sources) < len(wanted):
        missing = count(len(wanted) - len(sources), "file")
        notes.append(f"Source left out for {missing}: too large for this page, or changed during the scan.")
    return {
        "flagged": scan_text.flagged_line(scan),
        "riskTitle": scan_text.risk_title(model),
        "levels": [scan_text.risk_text(model, level) for level in _levels(model)],
        "rows": rows,
        "map": _map(scan, len(rows)),
        "planLine": scan_text.plan_line(scan).removeprefix("Reading plan: "),
        "plan": plan,
        "sources": {places[path]: source for path, source in sources.items()},
        "comparison": _comparison(model),
        "notes": list(map(printable, notes)),
    }
