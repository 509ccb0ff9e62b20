"""Views of `sdp explain`."""

from collections.abc import Iterable, Iterator, Sequence
from math import exp
from typing import TYPE_CHECKING

from sdp_hook.console import printable
from sdp_hook.forecast.explain import PERCENTILES, Explanation
from sdp_hook.history.timeline import date_text
from sdp_hook.phrases import count, percent
from sdp_hook.reports import scan_text
from sdp_hook.reports.output import terminal, write_json
from sdp_hook.reports.scan_data import file_json, model_json, stop_json

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_FIXES = 8


def _document(explanation: Explanation) -> dict[str, object]:
    scan, file = explanation.scan, explanation.file
    return {
        **file_json(scan, file),
        "rank": explanation.rank,
        "of": len(scan.explainer.files),
        "model": model_json(scan),
        "line": explanation.line,
        "stop": explanation.stop and stop_json(scan, (file, explanation.stop)),
        "factors": [factor._asdict() for factor in explanation.factors],
        "percentiles": explanation.percentiles,
        "stops": [stop_json(scan, (file, stop)) for stop in explanation.stops],
        "fixes": [{**fix._asdict(), "date": date_text(fix.date)} for fix in explanation.fixes],
        "trend": [
            {"date": date_text(when), "risk": risk, "loc": loc, "cyclomatic": cyclomatic}
            for when, risk, loc, cyclomatic in explanation.trend
        ],
        "changes_with": [
            {"path": path, "times": times, "of": of} for path, times, of in explanation.companions
        ],
        "advice": explanation.advice,
    }


def _section(title: str, rows: Iterable[Sequence[str]], align: str) -> Iterator["RenderableType"]:
    """`align` has a letter for each column, l or r. The last column takes what width is left."""
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, pad_edge=False)
    for side in align:
        table.add_column(justify="right" if side == "r" else "left", overflow="fold", no_wrap=side == "r")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if table.row_count:
        yield from ("", Text(printable(title), "bold"), Padding.indent(table, 2))


def _sections(explanation: Explanation) -> Iterator["RenderableType"]:
    scan, file, here = explanation.scan, explanation.file, explanation.stop
    stops = [
        (
            scan_text.risk_text(scan.model, file.risk_of(stop.share)),
            scan_text.stop_text(stop),
            "; ".join(scan.stop_reasons((file, stop))),
        )
        for stop in ([here] if here else explanation.stops)
    ]
    if explanation.line and not here:
        yield f"Line {explanation.line} lies between functions, so this is about the whole file."
    yield from _section(f"Line {explanation.line}" if here else "Where to look", stops, "rll")
    factors = [
        (f"x{exp(added):.2f}", name, evidence)
        for name, added, evidence in explanation.factors
        if evidence or abs(added) > 0.03
    ]
    effect = "its odds of a fix" if scan.model.ranks is None else "its score"
    yield from _section(f"What each factor does to {effect}, against the average file", factors, "rll")
    percentiles = [
        (
            f"p{int(share)}",
            PERCENTILES[name] + ("" if name.endswith("_365") else f": {getattr(file.features, name):,.0f}"),
        )
        for name, share in explanation.percentiles.items()
    ]
    yield from _section("Percentiles in this repository", percentiles, "rl")
    fixes = [(fix.sha[:9], date_text(fix.date), fix.subject) for fix in explanation.fixes]
    shown = f", the latest {_MOST_FIXES} of {len(fixes)}" if len(fixes) > _MOST_FIXES else ""
    yield from _section(f"Past fixes{' to these lines' if here else ''}{shown}", fixes[:_MOST_FIXES], "rrl")
    trend = [
        (date_text(when), percent(risk), count(loc, "line"), f"complexity {paths}")
        for when, risk, loc, paths in explanation.trend
    ]
    yield from _section("Trend, by today's model", trend, "rrrl")
    companions = [(f"{times} of {of}", path) for path, times, of in explanation.companions]
    yield from _section("Changes with it", companions, "rl")
    yield from _section("What would lower the risk", [(advice,) for advice in explanation.advice], "l")


def show(explanation: Explanation, output_format: str) -> None:
    if output_format == "json":
        write_json(_document(explanation))
        return
    scan, file, console = explanation.scan, explanation.file, terminal()
    risk = scan_text.risk_text(scan.model, file.risk)
    meaning = (
        "chance of a fix in the next twelve months" if scan.model.ranks is None else "a rank and not a chance"
    )
    flagged = ", flagged" if file.path in scan.flagged else ""
    console.print(printable(file.path), style="bold", soft_wrap=True)
    console.print(f"{risk} {meaning}; number {explanation.rank} of {len(scan.explainer.files):,}{flagged}")
    console.print(scan_text.model_line(scan.model), style="dim")
    for part in _sections(explanation):
        console.print(part)
