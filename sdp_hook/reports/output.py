"""Writes a result to standard output."""

import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

SCHEMA = 1


def write(text: str) -> None:
    """For programs: UTF-8 with the line ends given, whatever the system's habits."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def write_json(document: Mapping[str, object]) -> None:
    write(json.dumps({"schema": SCHEMA, **document}, allow_nan=False) + "\n")


def terminal() -> "Console":
    """For people. Markup is off, so that paths and messages stay text."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)
