"""A sample of a file's lines, enough to know the file again after edits or under another name.

Sketches are stored in labels files, so any change to what they hold needs a new format version.
"""

import re
from heapq import nsmallest
from zlib import crc32

PATTERN = re.compile(r"s(?:[0-9a-f]{3})*")  # the letter keeps a spreadsheet from seeing a number
_LINES = 32
# Licences, imports and lone brackets are alike in unrelated files.
_COMMONPLACE = re.compile(rb"#|//|/?\*|import|using|package|\W*$")
_LAYOUT = b" \t\f\v\0\xef\xbb\xbf"


def sketch(content: bytes) -> str:
    """Twelve bits for each of the lines that hash lowest, so that two versions sample the same lines."""
    lines = set(content.translate(None, _LAYOUT).splitlines())
    telling = [line for line in lines if not _COMMONPLACE.match(line)] or lines - {b""}
    return "s" + "".join(f"{value & 0xFFF:03x}" for value in nsmallest(_LINES, map(crc32, telling)))


def samples(text: str) -> set[str]:
    return {text[at : at + 3] for at in range(1, len(text), 3)}


def likeness(one: set[str], other: set[str]) -> float:
    """Estimates the lines that two files share, as a part of the longer one."""
    return len(one & other) / max(len(one), len(other)) if one or other else 1.0
