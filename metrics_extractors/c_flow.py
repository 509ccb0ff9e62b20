"""Finds the branches and control structures in the body of a C or C++ function."""

import re

from .outline import Outline, Span

_WORDS = (b"if", b"for", b"while", b"case", b"catch", b"switch", b"do", b"try", b"and", b"or")
# Each alternative starts with a literal, which lets the search skip ahead; a leading `\b` would not.
_FLOW = re.compile(rb"&&|\|\||\?|" + b"|".join(rb"%s(?<![\w$.>]%s)\b" % (word, word) for word in _WORDS))
_CONTROLS = {b"if", b"for", b"while", b"switch", b"do", b"try"}
_NO_DECISION = {b"switch", b"do", b"try"}
_CPP_ONLY = {b"and", b"or", b"try", b"catch"}
_CONDITION = re.compile(rb"\s*+(?:constexpr\b|co_await\b)?\s*+")
_SPACE = re.compile(rb"(?:\s++|\[\[\w++\]\])*+")
_CONTINUATION = {b"if": re.compile(rb"\s*+else\b\s*+"), b"try": re.compile(rb"\s*+catch\b")}
_LONGEST_STATEMENT = 1000
STOP = re.compile(rb"[;({}]")
_NO_OPERAND_FOLLOWS = re.compile(rb"\s*+(?:[>),;{\[]|\.\.\.|\w++\s*+=(?!=))")
_NO_OPERAND_PRECEDES = re.compile(
    rb"&&(?:%s)"
    % b"|".join(
        rb"(?<=%s&&)|(?<=%s &&)" % (end, end) for end in (rb"\bauto", rb"\bconst", rb"\bint", rb"[=(,]")
    )
)
_LIKELY_TYPE = re.compile(rb"(?:\b[A-Z]\w*|::\w+|_t|>)(?:&& \w| &&\w)$")


def add_flow(code: bytes, body: Span, ends: dict[int, int], outline: Outline, is_cpp: bool) -> None:
    controls = []
    for found in _FLOW.finditer(code, *body):
        token = found[0]
        if token in _CONTROLS:
            controls.append((found.start(), token))
        elif token == b"&&" and _is_reference(code, found.start(), is_cpp):
            continue
        if token not in _NO_DECISION and (is_cpp or token not in _CPP_ONLY):
            outline.branches.append(found.start())

    # From the last to the first, so that the end of a statement inside another is already known.
    statement_ends: dict[int, int] = {}
    spans = {}
    following = body[1]
    for start, keyword in reversed(controls):
        position = _after_condition(code, start + len(keyword), ends)
        if position > start + len(keyword) or keyword == b"do" or (keyword == b"try" and is_cpp):
            end = _statement_end(code, position, following, ends, statement_ends)
            continuation = _CONTINUATION.get(keyword)
            while continuation and (more := continuation.match(code, end, body[1])):
                if keyword == b"if":
                    continuation = None
                    if code.startswith(b"if", more.end()):
                        spans.pop(more.end(), None)  # an else-if is no deeper
                position = more.end() if keyword == b"if" else _after_condition(code, more.end(), ends)
                end = _statement_end(code, position, position + _LONGEST_STATEMENT, ends, statement_ends)
            statement_ends[start] = spans[start] = min(end, body[1])
        following = start
    outline.controls += spans.items()


def _is_reference(code: bytes, offset: int, is_cpp: bool) -> bool:
    """Whether `&&` declares an rvalue reference or takes a label's address."""
    if _NO_OPERAND_FOLLOWS.match(code, offset + 2) or _NO_OPERAND_PRECEDES.match(code, offset):
        return True
    is_lopsided = code[offset - 1 : offset].isspace() != code[offset + 2 : offset + 3].isspace()
    end = offset + (4 if code[offset + 2 : offset + 3] == b" " else 3)
    return is_cpp and is_lopsided and bool(_LIKELY_TYPE.search(code, max(0, offset - 60), end))


def _after_condition(code: bytes, position: int, ends: dict[int, int]) -> int:
    found = _CONDITION.match(code, position)
    if found and code.startswith(b"(", found.end()):
        return ends.get(found.end(), position)
    return position


def _statement_end(
    code: bytes, position: int, limit: int, ends: dict[int, int], known: dict[int, int]
) -> int:
    if space := _SPACE.match(code, position):
        position = space.end()
    if position in known:
        return known[position]
    while stop := STOP.search(code, position, limit):
        position = ends.get(stop.start(), stop.end())
        if stop[0] != b"(":
            break
    return position
