"""What some answers changed in the ranking."""

from rich.console import Console

from sdp_hook.console import printable
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.whole_tree import forecast_tree
from sdp_hook.phrases import verdict_word
from sdp_hook.reports.scan_text import model_line

_TOP = 10


def show_effect(console: Console, before: Forecaster, after: Forecaster) -> None:
    was, now = (
        {file.path: place for place, file in enumerate(forecast_tree(forecaster).files, 1)}
        for forecaster in (before, after)
    )
    console.print(f"Model: {model_line(after.model)}.")
    if was == now:
        console.print("The ranking is as it was.")
        return
    console.print("\n Now   Was  File", style="bold")
    for path, place in now.items():
        if min(place, old := was.get(path, place)) <= _TOP:
            label = f"  ({verdict_word(after.verdicts[path])})" if path in after.verdicts else ""
            style = "dim" if place > _TOP else "bold" if old > _TOP else ""
            console.print(f"{place:>4}  {old:>4}  {printable(path)}{label}", style=style, soft_wrap=True)
    moves = [abs(was[path] - now[path]) for path in was.keys() & now.keys() - after.verdicts.keys()]
    if any(moves):
        console.print(f"\nFiles without a label moved {sum(moves) / len(moves):,.1f} places on average.")
