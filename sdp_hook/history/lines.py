"""Carries lines through diffs, to learn which commits touched the lines of one version of a file."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sdp_hook.git.patches import Hunk

NO_LINE = -1


class Edit(NamedTuple):
    """A hunk without its text."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    is_cosmetic: int  # 1 where only white space changed


def _squeezed(lines: bytes) -> bytes:
    return lines.replace(b"\n-", b"").replace(b"\n+", b"").translate(None, b" \t\r\n")


def pack_hunks(hunks: Iterable[Hunk]) -> tuple[str, int, int]:
    """Five numbers a hunk, as text that costs nothing until it is needed; and the lines added and removed."""
    words, added, removed = [], 0, 0
    for old_start, old_count, new_start, new_count, body in hunks:
        before, sign, after = body.replace(b"\n\\ No newline at end of file", b"").partition(b"\n+")
        is_cosmetic = _squeezed(before) == _squeezed(sign + after)
        words.append(f"{old_start} {old_count} {new_start} {new_count} {is_cosmetic:d}")
        if not is_cosmetic:
            added, removed = added + new_count, removed + old_count
    return " ".join(words), added, removed


def unpack_hunks(packed: str) -> Iterator[Edit]:
    numbers = map(int, packed.split())
    return zip(numbers, numbers, numbers, numbers, numbers, strict=True)  # type: ignore[return-value]


class LineTracker:
    """Starts at one version of a file and steps through diffs, all back in time or all forward.

    Each line of the version reached remembers what it stands for in the first: its own line number
    by default, or whatever label was given to that line.
    """

    def __init__(self, labels: Iterable[int]) -> None:
        self.labels = list(labels)

    def step(self, packed: str, forward: bool = False) -> list[int]:
        """Apply a diff. Gives the labels of the lines touched; a gap counts against the line above."""
        labels = self.labels
        touched: list[int] = []
        shift = 0
        for old_start, old_count, new_start, new_count, is_cosmetic in unpack_hunks(packed):
            at, here, there = (
                (old_start, old_count, new_count) if forward else (new_start, new_count, old_count)
            )
            at += shift
            shift += there - here
            lines = labels[at : at + here]
            neighbour = lines or labels[max(at - 1, 0) : at or 1] or [NO_LINE]
            if not is_cosmetic:
                touched += neighbour
            if here != there:
                size = len(neighbour)
                heirs = (
                    neighbour * there if size == 1 else [neighbour[i * size // there] for i in range(there)]
                )
                labels[at : at + here] = heirs
        return touched
