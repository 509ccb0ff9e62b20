"""Declares a command's parameters without typer, and reads plain command lines from those declarations.

Starting typer takes longer than a whole check or a repeat scan. It still answers --help, mistakes, and
anything else that is not read here.
"""

from collections.abc import Callable
from getopt import GetoptError, gnu_getopt
from pathlib import Path
from typing import Any, Literal, get_args, get_origin


class Argument:
    """Takes what its namesake in typer takes."""

    def __init__(self, *names: str, **settings: Any) -> None:
        self.names, self.settings = names, settings


class Option(Argument):
    pass


def _value(kind: Any, texts: list[str], settings: dict[str, Any]) -> Any:
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if get_origin(kind) is list:
        return [_value(get_args(kind)[0], [text], settings) for text in texts]
    (text,) = texts
    if kind is bool:
        return True
    if kind in (str, Path):
        return kind(text)
    if kind is int and settings.get("min", 0) <= int(text) <= settings.get("max", int(text)):
        return int(text)
    if get_origin(kind) is Literal and text in get_args(kind):
        return text
    raise ValueError(text)


def read_plainly(command: Callable[..., None], arguments: list[str]) -> dict[str, Any] | None:
    """The values to call the command with, or None if typer must decide."""
    declared = {name: get_args(hint) for name, hint in command.__annotations__.items() if name != "return"}
    flags = {
        (how.names or [f"--{name.replace('_', '-')}"])[0] if isinstance(how, Option) else "": name
        for name, (_, how) in declared.items()
    }
    spellings = [
        flag[2:] + ("" if declared[name][0] is bool else "=") for flag, name in flags.items() if flag
    ]
    given: dict[str, list[str]] = {}
    try:
        options, rest = gnu_getopt(arguments, "", spellings)
        for flag, text in [*options, *(("", text) for text in rest)]:
            given.setdefault(flags[flag], []).append(text)
        values = {
            name: _value(declared[name][0], texts, declared[name][1].settings)
            for name, texts in given.items()
        }
    except (GetoptError, KeyError, ValueError):
        return None
    is_spelt_out = {word.partition("=")[0] for word in arguments} >= dict(
        options
    ).keys()  # getopt abbreviates
    required = list(declared)[: len(declared) - len(command.__defaults__ or ())]
    return values if is_spelt_out and values.keys() >= set(required) else None
