"""What goes to the terminal beside results: progress and warnings, on standard error."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# Control characters, bidirectional overrides, and the surrogates that stand for bytes outside UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_QUIET_SECONDS = 0.5
# For showing progress elsewhere than a terminal: each is given the title, the steps done and the total.
progress_listeners: list[Callable[[str, int, int], None]] = []


def printable(text: str) -> str:
    """Spell out whatever in a path, name or message could move the cursor or start a new line."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1].replace("\\udc", "\\x"), text)


def warn(message: str) -> None:
    print(f"sdp: {printable(message)}", file=sys.stderr)


def progress(items: Iterable[T], total: int, title: str) -> Iterator[T]:
    """Pass the items through, with a bar once the work has proved long and someone is watching."""
    started = time.monotonic()
    remaining = iter(items)
    watched = sys.stderr.isatty()
    for done, item in enumerate(remaining, 1):
        yield item
        for listener in progress_listeners:
            listener(title, done, total)
        if watched and time.monotonic() - started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(remaining, title, total=total, completed=done, console=console, transient=True)
