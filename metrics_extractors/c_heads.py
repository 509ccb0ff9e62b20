"""Tells what a brace outside any C or C++ function opens, from the text before it."""

import re
from typing import NamedTuple

from sdp_hook.metrics_extractors.brackets import count_parameters
from sdp_hook.metrics_extractors.outline import Definition

_TOKEN = re.compile(rb"[\w$\x80-\xff]+|::|->|<<|[<>=!]=|\[\[[^\[\]]*+\]\]|\S")
_OPERATOR_NAME = re.compile(rb"operator\s*(?:\(\s*\)\s*|[^(){};]{1,200}+)(?=\()")
_INNER_NAME = re.compile(rb"\((?:\s*+(?:[*&(]|const\b|\w++\s*+(?:::|(?=\*))))++\s*+(\w++)\s*+(?=\()")
_NAME_IN_PARENTHESES = re.compile(rb"\(\s*+(\w++)\s*+\)\s*+(?=\()")
_OLD_STYLE = re.compile(rb"\b(\w++)\s*+(\([\w\s,]++\))[\s()]*+\w")
_SIMPLE_ARGUMENTS = re.compile(rb"\([\w\s,]{1,200}\)")
_SCOPES = {b"class", b"struct", b"union", b"enum", b"namespace"}
_CPP_ONLY = frozenset(b"catch class explicit final namespace operator requires template throw".split())
_LABELS = {b"public", b"protected", b"private", b"signals", b"slots", b"Q_SIGNALS", b"Q_SLOTS"}
_NOT_NAMES = frozenset(
    b"__attribute__ __attribute __declspec __asm__ __typeof__ _Alignas _Atomic _Pragma alignas asm catch "
    b"char const decltype explicit final for if int long noexcept requires return sizeof switch throw typeof "
    b"unsigned void while".split()
)


class Head(NamedTuple):
    kind: str  # "function", "scope" (it may hold functions), "value" or "constraint" (the head goes on)
    definition: Definition | None = None  # its end is not known yet
    initializers: int = 0  # where a constructor's member initializers begin


class _Call(NamedTuple):
    """A name followed by parentheses: a function's head, or a macro beside it."""

    start: int
    name: bytes
    owner: bytes
    arguments: bytes
    has_type: bool


def read_head(code: bytes, start: int, end: int, ends: dict[int, int], class_name: str, is_cpp: bool) -> Head:
    tokens = _tokens(code, start, end, ends, is_cpp)
    if _ends_in_requires_expression([token for _, token in tokens[-3:]]):
        return Head("constraint")
    calls: list[_Call] = []
    scope = -1
    initializers = 0
    for index, (offset, token) in enumerate(tokens):
        before = tokens[index - 1][1] if index else b""
        if token == b"(":
            if before not in _SCOPES and (call := _call_at(code, tokens, index, ends, scope)):
                calls.append(call)
        elif token in _SCOPES:
            scope, calls = index, []  # what came before was a macro with no semicolon
            if token == b"namespace":
                break
        elif token == b"=" or (token == b"[" and not calls):
            return Head("value")
        elif token == b":":
            if before not in _LABELS:
                initializers = offset
                break
            scope, calls = -1, []
        elif token in (b"->", b"requires") and calls:
            break
    if calls and not (scope >= 0 and tokens[scope][1] == b"class" and calls[-1].name.isupper()):
        return Head("function", _function(calls, class_name), initializers)
    return Head("scope", _class(tokens, scope) if scope >= 0 else None)


def read_old_style_head(code: bytes, statements: list[int]) -> Head:
    """K&R: declarations of the parameters, with semicolons, stand between the name and the brace."""
    for start, end in zip(statements[-2:-40:-1], statements[:-39:-1], strict=False):
        if found := _OLD_STYLE.search(code, start, end):
            name = found[1].decode()
            return Head("function", Definition(found.start(), 0, name, found[2].count(b",") + 1))
    return Head("scope")


def _ends_in_requires_expression(last: list[bytes]) -> bool:
    """`requires requires (T a) { a + a; }` has a brace that is not yet the body."""
    if last[1:] == [b"requires", b"("]:
        return last[0] in (b"requires", b"&", b"|")
    return last[-1:] == [b"requires"]


def _tokens(
    code: bytes, position: int, end: int, ends: dict[int, int], is_cpp: bool
) -> list[tuple[int, bytes]]:
    """Offsets and tokens. A group in parentheses is one token; template arguments and attributes are none."""
    tokens: list[tuple[int, bytes]] = []
    angles: list[int] = []
    after_angles = 0
    while found := _TOKEN.search(code, position, end):
        start, position = found.span()
        token = found[0]
        if token in b"({":
            position = ends.get(start, position)
        elif not is_cpp and token in _CPP_ONLY:
            token += b" "  # an ordinary name, now equal to no keyword
        elif token == b"operator" and (operator := _OPERATOR_NAME.match(code, start, end)):
            token, position = b" ".join(operator[0].split()), operator.end()
        elif token == b"<":
            if not (angles and code[start - 1 : start + 2] == b" < "):  # else a comparison
                angles.append(len(tokens))
            continue
        elif token == b">" and angles:
            after_angles = angles.pop()
            del tokens[after_angles:]
            if tokens and tokens[-1][1] == b"template":
                tokens.pop()
            continue
        if not token.startswith(b"[["):
            tokens.append((start, token))
    # A `<` left open was a comparison in a template's parameters, which ended at the last `>`.
    return tokens[after_angles:] if angles and angles[0] <= after_angles else tokens


def _call_at(
    code: bytes, tokens: list[tuple[int, bytes]], index: int, ends: dict[int, int], scope: int
) -> _Call | None:
    opening = tokens[index][0]
    start, name = tokens[index - 1] if index else (0, b"")
    inner = _INNER_NAME.match(code, opening) or _NAME_IN_PARENTHESES.match(code, opening)
    returns_pointer = inner and index + 1 < len(tokens) and tokens[index + 1][1] in b"(["
    if inner and returns_pointer and name != b"operator()":  # `int (*choose(int mode))(int)`
        return _Call(inner.start(1), inner[1], b"", code[inner.end() : ends.get(inner.end(), 0)], True)
    if name in _NOT_NAMES or not _is_word(name) or (scope >= 0 and scope == index - 2):
        return None
    first = index - 1
    if first and tokens[first - 1][1] == b"~":
        first -= 1
        name = b"~" + name
    owners: list[bytes] = []
    while first > 1 and tokens[first - 1][1] == b"::" and _is_word(tokens[first - 2][1]):
        first -= 2
        owners.append(tokens[first][1])
    has_type = bool(owners) or (first > 0 and tokens[first - 1][1] not in b"(:")
    return _Call(start, name, b".".join(reversed(owners)), code[opening : ends.get(opening, 0)], has_type)


def _is_word(token: bytes) -> bool:
    return token[:1].isalpha() or token.startswith((b"_", b"$")) or not token.isascii()


def _function(calls: list[_Call], class_name: str) -> Definition:
    # Macros may stand before or after the real name, and are usually in capitals or reserved.
    call = max(
        reversed(calls),
        key=lambda each: (not each.name.isupper(), not each.name.startswith(b"__"), each.has_type),
    )
    name = call.name.strip().decode(errors="replace")
    is_macro = name.isupper() and not call.has_type and name.lstrip("~") != class_name
    if is_macro and _SIMPLE_ARGUMENTS.fullmatch(call.arguments):  # `TEST(Queue, Drains)` is its own name
        return Definition(call.start, 0, name + " ".join(call.arguments.decode().split()), 0)
    return Definition(
        call.start, 0, name, count_parameters(call.arguments[1:-1]), call.owner.decode(errors="replace")
    )


def _class(tokens: list[tuple[int, bytes]], keyword: int) -> Definition | None:
    """The name is the last word before the bases. Namespaces do not qualify names."""
    name = None
    if tokens[keyword][1] != b"namespace":
        for start, token in tokens[keyword + 1 :]:
            if token == b":":
                break
            if _is_word(token) and token not in _NOT_NAMES:
                name = Definition(start, 0, token.decode(errors="replace"), None)
    return name
