"""Reads an ordinary `sdp check` command line without typer, whose import would double a hook's time."""

from getopt import GetoptError, gnu_getopt
from typing import Any

from sdp_hook.check.run import Request
from sdp_hook.reports.check_views import VIEWS

_VALUES = {"--range": "span", "--fail-over": "fail_over", "--format": "output_format", "--config": "config"}
_SWITCHES = ("--flagged", "--repeat", "--hook", "--push")


def read_request(arguments: list[str]) -> Request | None:
    """None for --help, a mistake, or anything else that typer should answer."""
    names = [*(f"{name[2:]}=" for name in _VALUES), *(name[2:] for name in _SWITCHES)]
    try:
        options, files = gnu_getopt(arguments, "", names)
    except GetoptError:
        return None
    written = {argument.partition("=")[0] for argument in arguments}  # getopt would take abbreviations too
    fields: dict[str, Any] = {
        _VALUES.get(name, name[2:]): value if name in _VALUES else True for name, value in options
    }
    request = Request(tuple(files), **fields)
    return request if request.output_format in VIEWS and written >= dict(options).keys() else None
