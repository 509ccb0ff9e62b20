"""One module per command, each with a `command` function. Options only; no logic."""

from collections.abc import Callable
from importlib import import_module

COMMANDS = (
    "scan",
    "explain",
    "backtest",
    "check",
    "install",
    "uninstall",
    "label",
    "history",
    "metrics",
    "dataset",
    "evaluate",
    "lsp",
)


def load(name: str) -> Callable[..., None]:
    command: Callable[..., None] = import_module(f"{__name__}.{name}").command
    return command
