"""Asks about one file after another at a terminal."""

import sys

import typer
from rich.console import Console

from sdp_hook.asking.desk import Desk
from sdp_hook.asking.interview import Interview
from sdp_hook.console import printable
from sdp_hook.errors import UsageError
from sdp_hook.labels.store import FILE
from sdp_hook.phrases import count, verdict_word
from sdp_hook.reports.label_effect import show_effect
from sdp_hook.reports.label_question import show_question
from sdp_hook.reports.output import terminal

NOTHING_LEFT = "No representative file is left to ask about; --defective and --fine label any other."
_PROMPT = "Defect-prone?  [y] yes  [n] no, fine  [s] skip  [u] undo  [q] quit "
_KEYS = {"y": "y", "d": "y", "n": "n", "f": "n", "s": "s", "u": "u", "q": "q", "": "q"}  # "" is a hang-up
_WIDEST = 100


def _key(console: Console) -> str:
    console.print(_PROMPT, style="bold", end="")
    try:
        while (key := typer.getchar().lower()[:1]) not in _KEYS:
            pass
    except EOFError:
        key = "q"
    except KeyboardInterrupt:
        console.print(f"\nThe answers so far are in {FILE}.")
        raise
    return _KEYS[key]


def _ask(console: Console, interview: Interview, most: int) -> str:
    """Returns why it stopped."""
    while (given := len(interview.answers)) < most:
        if interview.has_settled():
            return "The last answers hardly moved the ranking, so that will do."
        if not (upcoming := interview.upcoming(1)):
            return NOTHING_LEFT
        path = upcoming[0].path
        heading = f"Question {given + 1} of up to {most} ({count(len(interview.verdicts), 'label')} so far)"
        show_question(console, interview, upcoming[0], heading)
        match _key(console):
            case "q":
                console.print()
                return "Stopped; `sdp label` goes on from here."
            case "s":
                interview.skip(path)
                console.print("skipped")
            case "u":
                undone = interview.undo()
                console.print(
                    f"\nBack to {printable(undone)}." if undone else "\nNothing to undo in this run."
                )
            case key:
                interview.answer(path, key == "y")
                console.print(verdict_word(key == "y"))
    return "That is all for this run; `sdp label` goes on from here."


def converse(desk: Desk, target: str, most: int) -> None:
    if not sys.stdin.isatty():
        raise UsageError("asking needs a terminal; without one, use --next, --export and --import.")
    console, interview = terminal(), Interview(desk, target)
    console.width = min(console.width, _WIDEST)
    if interview.upcoming(1):
        console.print("Say yes for a file that keeps needing fixes, and skip those you do not know.")
    console.print("\n" + _ask(console, interview, most))
    if interview.answers:
        console.print(
            f"{count(len(interview.answers), 'answer')} saved in {FILE}; commit .sdp to share them."
        )
        show_effect(console, interview.forecaster, desk.forecaster())
