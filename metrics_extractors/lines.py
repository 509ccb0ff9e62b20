"""Sets comments and strings aside, and tells what kind each line is."""

from zlib import crc32

from sdp_hook.metrics_extractors.outline import Outline
from sdp_hook.metrics_extractors.results import BLANK, CODE, COMMENT

_COMMENT_MARK = b"\x01"
_STRING_MARK = b"\x02"
_SPACE = b" \t\f\v"


def code_lines(source: bytes, outline: Outline) -> list[bytes]:
    """The lines, with each string reduced to one word and each comment to a mark on every line it covers."""
    spans = [(start, -end, False) for start, end in outline.comments]
    spans += [(start, -end, True) for start, end in outline.strings]
    spans.sort()  # the outermost first, and a docstring as a comment
    pieces = []
    position = 0
    for start, negated_end, is_string in spans:
        if start < position:
            continue
        pieces.append(source[position:start])
        text = source[start:-negated_end].rstrip()
        position = start + len(text)
        if is_string:
            pieces.append(b" %x_ " % crc32(text) + (b"\n" + _STRING_MARK) * text.count(b"\n"))
        else:
            pieces.append(_COMMENT_MARK + (b"\n" + _COMMENT_MARK) * text.count(b"\n"))
    pieces.append(source[position:])
    return b"".join(pieces).splitlines()


def line_kinds(lines: list[bytes]) -> bytearray:
    """BLANK, COMMENT or CODE for each of `code_lines`. A line with both code and a comment is code."""
    mark = ord(_COMMENT_MARK)  # a number is found much faster than a string
    ignored = _SPACE + _COMMENT_MARK
    return bytearray([CODE if line.lstrip(ignored) else COMMENT if mark in line else BLANK for line in lines])
