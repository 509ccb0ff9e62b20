"""One question: what a person needs to judge a file, and nothing of the model's own guess."""

from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from sdp_hook.asking.interview import Interview
from sdp_hook.console import printable
from sdp_hook.forecast.model import FileForecast
from sdp_hook.forecast.reasons import tally
from sdp_hook.metrics_extractors.text import decode
from sdp_hook.phrases import verdict_word

_MEASURES = {
    "loc": "Lines of code",
    "functions": "Functions",
    "worst_cyclomatic": "Highest complexity",
    "nesting": "Deepest nesting",
}
_BAR = 10
_LINES_AROUND_CODE, _FEWEST_LINES, _MOST_LINES = 15, 6, 30
_LONGEST_LINE = 200


def most_complex(file: FileForecast) -> tuple[str, int, int, int] | None:
    """Its name, first and last lines, and complexity."""
    functions = (function for stop in file.stops for function in stop.functions)
    return max(functions, key=lambda function: (function[3], function[2] - function[1]), default=None)


def _metrics(file: FileForecast, everything: list[FileForecast]) -> Table:
    table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    for title, side in (("", "left"), ("here", "right"), ("median", "right"), ("", "left")):
        table.add_column(title, justify=side)  # type: ignore[arg-type]
    for name, title in _MEASURES.items():
        own, others = getattr(file.features, name), sorted(getattr(f.features, name) for f in everything)
        share = sum(other < own for other in others) / len(others)
        filled = round(share * _BAR)
        bar = Text.assemble(("#" * filled, "cyan"), ("." * (_BAR - filled), "dim"))
        bar.append(f" above {int(100 * share)}% of files")
        table.add_row(title, f"{own:,.0f}", f"{others[len(others) // 2]:,.0f}", bar)
    return table


def _code(console: Console, file: FileForecast, content: bytes) -> None:
    lines = decode(content).split("\n")
    name, start, end, complexity = most_complex(file) or ("", 1, len(lines), 0)
    title = f"Most complex ({complexity}, in {end - start + 1} lines): {name}" if name else "No functions"
    room = max(_FEWEST_LINES, min(console.height - _LINES_AROUND_CODE, _MOST_LINES))
    shown = [printable(line[:_LONGEST_LINE].expandtabs(4)) for line in lines[start - 1 : end][:room]]
    code = "\n".join(shown)
    console.print(f"  {printable(title)}", style="bold", no_wrap=True, overflow="ellipsis")
    lexer = Syntax.guess_lexer(file.path, code)
    console.print(Syntax(code, lexer, theme="ansi_dark", line_numbers=True, start_line=start, dedent=True))


def show_question(console: Console, interview: Interview, file: FileForecast, heading: str) -> None:
    console.print()
    console.rule(heading, characters="-", style="dim", align="left")
    console.print(printable(file.path), style="bold", soft_wrap=True)
    if old := interview.stale.get(file.path):
        console.print(f"  Labelled {verdict_word(old.defective)} before it was rewritten.", style="yellow")
    console.print(_metrics(file, interview.everything))
    if history := interview.forecaster.history:
        fixes = tally(file.fixes, "fix", history.timeline) or "No fixes found"
        changes = tally(file.changes, "change", history.timeline, dated=False)
        console.print("  " + "; ".join(filter(None, (fixes, changes))))
    if content := next(interview.desk.tree.read([file.path])):
        _code(console, file, content)
