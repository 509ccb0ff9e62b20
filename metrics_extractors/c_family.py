"""Outlines C and C++ by their brackets.

Macros derail a full parser, but they seldom unbalance brackets. docs/metrics.md has the comparison.
"""

import re

from sdp_hook.metrics_extractors.brackets import STOP, group_ends, unclosed_end
from sdp_hook.metrics_extractors.c_heads import read_head, read_old_style_head
from sdp_hook.metrics_extractors.c_text import plain_code
from sdp_hook.metrics_extractors.flow import add_flow
from sdp_hook.metrics_extractors.limits import Deadline
from sdp_hook.metrics_extractors.outline import Outline, Span

_MORE_INITIALIZERS = re.compile(rb"\s*+(?:[,{]|\.\.\.)")
_HANDLER = re.compile(rb"\s*+catch\s*+\([^{};]*+(?=\{)")
_LOCAL_CLASS = re.compile(rb"(?:struct(?<!\wstruct)|class(?<!\wclass))\b[\w\s:,<>]{0,200}+(?=\{)")
_LONGEST_CONSTRAINT = 2000


def read_c_family(source: bytes, language: str) -> Outline:
    outline = Outline()
    deadline = Deadline(source)
    code = plain_code(source, outline)
    ends = group_ends(code, outline)
    bodies = _read_declarations(code, (0, len(code)), ends, outline, deadline, language == "cpp")
    for body in bodies:
        add_flow(code, body, ends, outline, language)
    pending = bodies if language == "cpp" else []
    while pending:
        position, end = pending.pop()
        while local := _LOCAL_CLASS.search(code, position, end):
            position = min(ends.get(local.end(), end), end)
            pending += _read_declarations(
                code, (local.start(), position), ends, outline, deadline, is_cpp=True
            )
    return outline


def _read_declarations(
    code: bytes, span: Span, ends: dict[int, int], outline: Outline, deadline: Deadline, is_cpp: bool
) -> list[Span]:
    """Add the functions and classes in `span`, and return the parts that are statements or values."""
    position, limit = span
    bodies = []
    statements = [position]  # where each declaration since the last brace starts
    classes: list[tuple[int, str]] = []  # end and name
    while stop := STOP.search(code, position, limit):
        offset, position = stop.span()
        if stop[0] == b"(":
            position = ends.get(offset, position)
            continue
        if stop[0] == b";":
            statements.append(position)
            continue
        if stop[0] == b"{":
            deadline.check()
            while classes and classes[-1][0] <= offset:
                classes.pop()
            start = statements[-1]
            if code[start:offset].strip():
                head = read_head(code, start, offset, ends, classes[-1][1] if classes else "", is_cpp)
            else:
                head = read_old_style_head(code, statements)
            if head.kind == "scope":
                end = ends.get(offset, limit)
                if head.definition:
                    classes.append((end, head.definition.name))
            else:
                end = position = _body_end(code, offset, limit, ends, bool(head.initializers))
                if head.kind == "constraint" and end - start < _LONGEST_CONSTRAINT:
                    continue
                bodies.append((head.initializers or offset, end))
            if head.definition:
                outline.definitions.append(head.definition._replace(end=end))
        statements = [position]
    return bodies


def _body_end(code: bytes, brace: int, limit: int, ends: dict[int, int], has_initializers: bool) -> int:
    """Passes over member initializers in braces before the body, and takes in the handlers after it."""
    while brace in ends:
        end = ends[brace]
        if handler := _HANDLER.match(code, end, limit):
            brace = handler.end()
        elif has_initializers and _MORE_INITIALIZERS.match(code, end, limit):
            while (stop := STOP.search(code, end, limit)) and stop[0] == b"(":
                end = ends.get(stop.start(), stop.end())
            if not stop or stop[0] != b"{":
                return end
            brace = stop.start()
        else:
            return end
    return unclosed_end(code, brace, limit)
