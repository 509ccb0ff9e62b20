"""A scan for the terminal."""

from textwrap import wrap

from rich.text import Text

from sdp_hook.console import printable
from sdp_hook.forecast.scan import Scan
from sdp_hook.phrases import count
from sdp_hook.reports import scan_text
from sdp_hook.reports.output import terminal

_INDENT = 6
_WIDEST = 110


def risk_style(risk: float) -> str:
    return "bold red" if risk >= 0.7 else "bold yellow" if risk >= 0.35 else "bold"


def _path(path: str) -> Text:
    folder, slash, name = printable(path).rpartition("/")
    return Text.assemble(folder + slash, (name, "bold"))


def show(scan: Scan, top: int | None) -> None:
    console, model = terminal(), scan.model
    width, lines = min(console.width, _WIDEST), list[Text]()

    def say(text: str, style: str = "", indent: int = 0) -> None:
        wrapped = wrap(text, width - indent, break_on_hyphens=False, break_long_words=False)
        lines.extend(Text(" " * indent + line, style) for line in wrapped or [""])

    def entry(risk: float, style: str, path: str, place: str, reasons: list[str]) -> None:
        # A path is never wrapped, so that it can be clicked and copied.
        title = Text.assemble((f"{scan_text.risk_text(model, risk):>4}", style), "  ", _path(path))
        look = Text(printable(place), "cyan")
        fits = title.cell_len + 2 + look.cell_len <= width
        lines.append(Text.assemble(title, "  ", look) if fits and place else title)
        if not fits and place:
            say(look.plain, "cyan", _INDENT)
        while len(reasons) > 1 and len("; ".join(reasons)) > width - _INDENT:
            reasons = reasons[:-1]
        say("; ".join(reasons), "dim", _INDENT)

    say(scan_text.headline(scan), "bold")
    say(scan_text.track_record_line(scan))
    say("")
    if scan.budget:
        say(scan_text.plan_line(scan))
        say(f"{scan_text.risk_title(model)}  Where to read, in order, and why", "bold")
        for file, stop in scan.plan[: top or None]:
            risk = file.risk_of(stop.share)
            entry(
                risk, risk_style(risk), file.path, scan_text.stop_text(stop), scan.stop_reasons((file, stop))
            )
        if top and len(scan.plan) > top:
            say(f"and {count(len(scan.plan) - top, 'more stop')}", "dim")
        summary = ""
    else:
        say(f"{scan_text.risk_title(model)}  File, where to look first, and why", "bold")
        for file in scan_text.listed_files(scan, top):
            place = scan_text.stop_text(file.first_stop) if file.first_stop else ""
            style = risk_style(file.risk) if file.path in scan.flagged else ""
            entry(file.risk, style, file.path, place, scan.explainer.reasons(file))
        summary = scan_text.flagged_line(scan) + " "
    say("")
    say(summary + scan_text.risk_meaning(model), "dim")
    for note in scan_text.footnotes(scan):
        say(printable(note), "dim")
    console.print(Text("\n").join(lines), soft_wrap=True)
