"""Compares two texts that git has not both seen, such as a blob and an unsaved buffer."""

from collections import Counter
from collections.abc import Iterator

from sdp_hook.git.patches import Hunk
from sdp_hook.history.lines import pack_hunks
from sdp_hook.metrics_extractors.text import decode

# difflib is quadratic, so a longer stretch is first halved; one that cannot be counts as rewritten.
_SHORT_LINES = 150
_LONGEST_UNHALVED = 2000


def _middle_anchor(old: list[str], new: list[str]) -> tuple[int, int] | None:
    """Of the lines that each side has just once, the one nearest the middle of both."""
    in_old, in_new = Counter(old), Counter(new)
    shared = [at for at, line in enumerate(old) if in_old[line] == 1 == in_new[line]]
    places = {line: at for at, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    ranks, half = {line: rank for rank, line in enumerate(places)}, len(shared) / 2
    best = min(
        range(len(shared)), key=lambda n: abs(n - half) + abs(ranks[old[shared[n]]] - half), default=None
    )
    return None if best is None else (shared[best], places[old[shared[best]]])


def _hunk(old: list[str], new: list[str], old_start: int, new_start: int) -> Hunk:
    body = "".join([*(f"\n-{line}" for line in old), *(f"\n+{line}" for line in new)])
    return Hunk(old_start, len(old), new_start, len(new), body.encode(errors="replace"))


def _hunks(old: list[str], new: list[str], old_start: int, new_start: int) -> Iterator[Hunk]:
    from difflib import SequenceMatcher

    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    old_start, new_start, length = old_start + head, new_start + head, max(len(old), len(new))
    if length > _SHORT_LINES and (anchor := _middle_anchor(old, new)):
        a, b = anchor
        yield from _hunks(old[:a], new[:b], old_start, new_start)
        yield from _hunks(old[a + 1 :], new[b + 1 :], old_start + a + 1, new_start + b + 1)
    elif length > _LONGEST_UNHALVED:
        yield _hunk(old, new, old_start, new_start)
    else:
        for kind, a, a_end, b, b_end in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                yield _hunk(old[a:a_end], new[b:b_end], old_start + a, new_start + b)


def text_hunks(before: bytes, after: bytes) -> list[Hunk]:
    return list(_hunks(decode(before).split("\n"), decode(after).split("\n"), 0, 0))


def compare_texts(before: bytes, after: bytes) -> str:
    """As packed hunks."""
    return pack_hunks(text_hunks(before, after))[0]
