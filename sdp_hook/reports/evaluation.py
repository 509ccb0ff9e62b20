"""A study as a terminal table, Markdown, CSV or JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.console import printable
from sdp_hook.models.methods import EFFORT_METHODS, METHODS
from sdp_hook.reports.output import terminal, write, write_json
from sdp_hook.tables.writing import csv_text, markdown_table, markdown_text

if TYPE_CHECKING:
    from sdp_hook.evaluation.comparisons import Comparison
    from sdp_hook.evaluation.study import Study
    from sdp_hook.evaluation.trials import Measures

_MARKS = {"better": "▲", "worse": "▼"}
_DIGITS = {"mar": 1, "labels": 0, "features": 0, "seconds": 2}
_CSV_COMPARISON = ("p", "cliffs_delta")


class _Section(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]


def show_methods() -> None:
    for title, methods in (("For defect labels:", METHODS), ("For effort:", EFFORT_METHODS)):
        print(title, *(f"  {name:16}{method.about}" for name, method in methods.items()), sep="\n")


def show(study: "Study", output_format: str) -> None:
    if output_format == "json":
        write_json(_document(study))
    elif output_format == "csv":
        write(_csv(study))
    elif output_format == "markdown":
        tables = [
            f"{markdown_text(caption)}\n\n{markdown_table(header, rows)}"
            for caption, header, rows in _sections(study)
        ]
        write("\n".join([*tables, *(f"{line}\n" for line in _legend(study))]))
    else:
        _print(study)


def _document(study: "Study") -> dict[str, object]:
    datasets = [
        {
            "dataset": protocol.dataset.name,
            "path": protocol.dataset.path.as_posix(),
            "rows": len(protocol.dataset.y),
            "defective": None if protocol.dataset.effort else int(protocol.dataset.y.sum()),
            "label": protocol.dataset.label,
            "features": protocol.dataset.features,
            "protocol": protocol.description,
            "notes": protocol.dataset.notes,
        }
        for protocol in study.protocols
    ]
    return {
        "repeats": study.plan.repeats,
        "seed": study.plan.seed,
        "datasets": datasets,
        "results": [{"dataset": each.dataset, "method": each.method, **each.means} for each in study.results],
        "means": [{"method": method, **study.means(method)} for method in study.methods],
        "comparisons": [asdict(comparison) for comparison in study.comparisons],
    }


def _comparisons(study: "Study", dataset: str | None, method: str) -> dict[str, "Comparison"]:
    return {
        each.measure: each for each in study.comparisons if (each.dataset, each.method) == (dataset, method)
    }


def _csv(study: "Study") -> str:
    measures = [*study.titles, "seconds"]
    tests = [(measure, key) for measure in study.tested for key in _CSV_COMPARISON]
    rows = []
    for result in study.results:
        means, found = result.means, _comparisons(study, result.dataset, result.method)
        rows.append(
            [
                *(result.dataset, result.method, *(means[measure] for measure in measures), study.against),
                *(getattr(found.get(measure), key, None) for measure, key in tests),
            ]
        )
    return csv_text(["dataset", "method", *measures, "against", *map("_".join, tests)], rows)


def _sections(study: "Study") -> list[_Section]:
    measures = [*study.shown, "seconds"]
    header = ["Method", *(study.titles[measure] for measure in study.shown), "CPU s"]

    def row(dataset: str | None, method: str, means: "Measures") -> list[str]:
        marks = {
            name: _MARKS.get(each.verdict, "") for name, each in _comparisons(study, dataset, method).items()
        }
        return [method, *(_figure(means[measure], measure) + marks.get(measure, "") for measure in measures)]

    sections = []
    for protocol in study.protocols:
        data = protocol.dataset
        judged = data.y[protocol.fixed[0][1]] if protocol.fixed and protocol.count == 1 else data.y
        size = f"{len(judged):,} rows" + ("" if data.effort else f", {int(judged.sum()):,} defective")
        how = f"{protocol.description}, {study.plan.repeats} repeat{'s' * (study.plan.repeats > 1)}"
        caption = f"{data.name}: {size}, {len(data.features)} features · {how}"
        rows = [
            row(data.name, each.method, each.means) for each in study.results if each.dataset == data.name
        ]
        sections.append(_Section(caption, header, rows))
    if len(study.protocols) > 1:
        rows = [row(None, method, study.means(method)) for method in study.methods]
        sections.append(_Section(f"Mean of {len(study.protocols)} tables", header, rows))
    return sections + _tests(study)


def _tests(study: "Study") -> list[_Section]:
    scope = None if len(study.protocols) > 1 else study.protocols[0].dataset.name
    found = {method: each for method in study.methods if (each := _comparisons(study, scope, method))}
    if not found:
        return []
    rows = [
        [method, *(_test(each.get(measure)) for measure in study.tested)] for method, each in found.items()
    ]
    units = " or ".join(sorted({test.paired_by for each in found.values() for test in each.values()}))
    caption = f"Against {study.against}: Wilcoxon's p, paired by {units}, and Cliff's δ"
    return [_Section(caption, ["Method", *(study.titles[measure] for measure in study.tested)], rows)]


def _test(comparison: "Comparison | None") -> str:
    if comparison is None:
        return "-"
    p = "no p" if comparison.p is None else "p<0.001" if comparison.p < 0.001 else f"p={comparison.p:.3f}"
    return f"{p} δ={comparison.cliffs_delta:+.2f}"


def _figure(value: float | None, measure: str) -> str:
    return "-" if value is None else f"{value:,.{_DIGITS.get(measure, 3)}f}"


def _legend(study: "Study") -> list[str]:
    lines = []
    if any(each.verdict in _MARKS for each in study.comparisons):
        lines.append(f"▲ is better than {study.against} and ▼ worse, at p < 0.05.")
    if any(each.pairs < 6 for each in study.comparisons):
        lines.append("With under six pairs (repeats, or tables) p cannot fall below 0.05.")
    if label_free := [name for name, method in study.methods.items() if method.label_free]:
        lines.append(f"Fitted without labels, on all the rows judged: {', '.join(label_free)}.")
    return lines


def _print(study: "Study") -> None:
    from rich.text import Text

    console = terminal()
    for caption, header, rows in _sections(study):
        console.print(printable(caption), style="bold")
        # A mark hangs to the right of its figure, so that the digits line up.
        lines = [
            [name, *(c if c[-1] in _MARKS.values() else f"{c} " for c in cells)]
            for name, *cells in (header, *rows)
        ]
        first = max(len(line[0]) for line in lines)
        width = max(len(cell) for line in lines for cell in line[1:]) + 2
        # Measures that do not fit beside each other go in a further table, not out of sight.
        fitting = max(1, (console.width - first) // width)
        for start in range(1, len(header), fitting):
            for line in lines:
                cells = "".join(cell.rjust(width) for cell in line[start : start + fitting])
                text = Text(f"{line[0]:{first}}{cells}".rstrip(), "dim" if line is lines[0] else "")
                text.highlight_words([_MARKS["better"]], "green")
                text.highlight_words([_MARKS["worse"]], "red")
                console.print(text)
        console.print()
    for remark in _legend(study):
        console.print(remark, style="dim")
