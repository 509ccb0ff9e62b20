"""The quick reader of command lines must never disagree with typer."""

from functools import wraps

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from sdp_hook.commands import COMMANDS, load
from sdp_hook.commands.app import build
from sdp_hook.commands.parameters import read_plainly

WORDS = [
    "a.py",
    "--",
    "-x",
    "--top 3",
    "--top=-1",
    "--top x",
    "--to 3",
    "--format json",
    "--format=JSON",
    "--help",
]
WORDS += [
    "--rev HEAD",
    "--hook",
    "--hook=1",
    "--range a..b",
    "--functions",
    "--fine b.py",
    "--cutoffs 31",
    "--config",
]


def read_by_typer(name, arguments):
    command, seen = load(name), []
    CliRunner().invoke(
        build({name: wraps(command)(lambda **values: seen.append(values))}), [name, *arguments]
    )
    return seen[0] if seen else None


@pytest.mark.parametrize("name", COMMANDS)
@given(st.lists(st.sampled_from(WORDS), max_size=3))
def test_what_is_read_plainly_is_what_typer_reads(name, words):
    command, arguments = load(name), " ".join(words).split()
    if (values := read_plainly(command, arguments)) is not None:
        names = list(command.__annotations__)[:-1]
        defaults = dict(zip(reversed(names), reversed(command.__defaults__ or ()), strict=False))
        assert defaults | values == read_by_typer(name, arguments)


def test_the_hooks_and_the_readmes_command_lines_are_plain():
    hook = read_plainly(load("check"), ["a.py", "--format=json", "--hook", "--", "-b.py"])
    assert hook == {"files": ["a.py", "-b.py"], "output_format": "json", "hook": True}
    assert read_plainly(load("scan"), ["--budget", "10%", "--top", "0"]) == {"budget": "10%", "top": 0}
