"""Reads commits: their order, dates and messages."""

from collections.abc import Iterable
from typing import NamedTuple

from sdp_hook.git.repository import Repository


class LogEntry(NamedTuple):
    sha: str
    parents: list[str]
    time: int  # the committer's, in Unix seconds
    author: str  # `name <address>`, after .mailmap
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0].strip()


def parse_log(output: bytes) -> list[LogEntry]:
    entries = []
    for record in output.decode(errors="replace").split("\0")[1:]:
        hashes, time, author, message = record.split("\n", 3)
        sha, *parents = hashes.split()
        entries.append(LogEntry(sha, parents, int(time) if time.isdecimal() else 0, author, message.rstrip()))
    return entries


def read_log(repository: Repository, revisions: Iterable[str], *options: str) -> list[LogEntry]:
    """The commits that `git rev-list OPTIONS REVISIONS` lists. A revision may start with `^`."""
    layout = ("--no-commit-header", "--encoding=UTF-8", "--format=%x00%H %P%n%ct%n%aN <%aE>%n%B")
    request = "".join(f"{revision}\n" for revision in revisions).encode()
    return parse_log(repository.run("rev-list", *layout, *options, "--stdin", input=request))


def first_parents(repository: Repository, tip: str, limit: int = -1) -> tuple[list[str], list[int]]:
    """The hashes and times along a commit's first parents, oldest first."""
    words = (
        repository.run("rev-list", "--first-parent", "--timestamp", f"-n{limit}", tip, "--").decode().split()
    )
    return words[::-2], [min(int(word), 1 << 40) for word in words[-2::-2]]
