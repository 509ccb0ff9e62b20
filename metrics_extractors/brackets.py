"""What the readers of C, C++ and Java share: they work on the brackets, with no parse tree."""

import re

from sdp_hook.metrics_extractors.outline import Outline

STOP = re.compile(rb"[;({}]")
_INNERMOST_GROUP = re.compile(rb"\([^()]*\)|\{[^{}]*\}|<[^<>]*>")
_TYPE_DEPTH = 8
_BRACKET = re.compile(rb"[(){}]")


def without_text(source: bytes, comment_or_literal: re.Pattern[bytes], outline: Outline) -> bytearray:
    """`source` with comments and the insides of literals made blank, which keeps every offset."""
    code = bytearray(source)
    for found in comment_or_literal.finditer(source):
        span = start, end = found.span()
        if source[start] == 47:  # /
            outline.comments.append(span)
            code[start:end] = b" " * (end - start)
        else:
            outline.strings.append(span)
            code[start:end] = b'""'[: end - start].ljust(end - start)
    return code


def group_ends(code: bytes, outline: Outline) -> dict[int, int]:
    """For each `(` and `{` that is closed, the offset after its partner."""
    ends = {}
    braces: list[tuple[int, list[int]]] = []
    parentheses: list[int] = []  # open since the innermost brace, so that a stray one does no harm outside it
    for offset in map(re.Match.start, _BRACKET.finditer(code)):
        bracket = code[offset]
        if bracket == 40:  # (
            parentheses.append(offset)
        elif bracket == 41:  # )
            if parentheses:
                ends[parentheses.pop()] = offset + 1
        elif bracket == 123:  # {
            braces.append((offset, parentheses))
            parentheses = []
        elif braces:
            start, parentheses = braces.pop()
            ends[start] = offset + 1
    outline.errors += [(start, len(code)) for start, _ in braces[-1:]]
    return ends


def count_parameters(parameters: bytes) -> int:
    if b"," not in parameters:
        return int(parameters.strip() not in (b"", b"void"))
    for _ in range(_TYPE_DEPTH):
        parameters, groups = _INNERMOST_GROUP.subn(b"", parameters)
        if not groups:
            break
    return parameters.count(b",") + 1


def unclosed_end(code: bytes, brace: int, limit: int) -> int:
    """A guess at the end of a body that is still being typed: the next brace in the first column."""
    closing = code.find(b"\n}", brace, limit)
    return closing + 2 if closing >= 0 else limit
