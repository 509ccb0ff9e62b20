"""Reduces C or C++ to the code that gives it structure, keeping every offset."""

import re

from sdp_hook.metrics_extractors.brackets import without_text
from sdp_hook.metrics_extractors.limits import MAX_PREPROCESSOR_DEPTH
from sdp_hook.metrics_extractors.outline import Outline
from sdp_hook.metrics_extractors.results import Unmeasurable

_COMMENT_OR_LITERAL = re.compile(
    rb"""//(?:[^\n\\]++|(?<![\x80-\xff])\\.|\\)*+  # half a misread Shift-JIS character continues no line
       | /\*(?:[^*]++|\*(?!/))*+(?:\*/)?
       | "(?<=[\W8uUL]R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)
       | "(?:[^"\\\n]++|\\.)*+"?
       | '(?:[^'\\\n]|\\.[^'\n]{0,9}|[\w\x80-\xff]{2,4})'  # no wider, for digit separators and prose
    """,
    re.DOTALL | re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"#[ \t]*(\w*)((?:[^\n\\]++|\\.)*+)", re.DOTALL)


def plain_code(source: bytes, outline: Outline) -> bytes:
    """`source` with comments, the insides of literals and the preprocessor's lines made blank."""
    code = without_text(source, _COMMENT_OR_LITERAL, outline)
    _resolve_directives(code, outline)
    return bytes(code)


class _Conditional:
    """An `#if` whose `#endif` is still to come. All its arms are read, unless they clash or are `#if 0`."""

    def __init__(self) -> None:
        self.arm_start = 0
        self.is_off = False
        self.unbalanced = False

    def end_arm(self, code: bytearray, end: int, outline: Outline) -> None:
        arm = code[self.arm_start : end]
        unbalanced = arm.count(b"{") != arm.count(b"}") or arm.count(b"(") != arm.count(b")")
        if self.is_off:
            outline.comments.append((self.arm_start + 1, max(end, self.arm_start + 1)))
        # Of several arms that each open or close the same block, only the first can stay.
        if self.is_off or (unbalanced and self.unbalanced):
            code[self.arm_start : end] = b" " * len(arm)
        else:
            self.unbalanced |= unbalanced


def _resolve_directives(code: bytearray, outline: Outline) -> None:
    open_conditionals: list[_Conditional] = []
    for found in _DIRECTIVE.finditer(bytes(code)):
        start, end = found.span()
        code[start:end] = b" " * (end - start)
        name = found[1]
        if name in (b"include", b"import", b"include_next"):
            outline.imports.append((start, end))
        elif name.startswith((b"if", b"el", b"endif")):
            if name.startswith(b"if"):
                open_conditionals.append(_Conditional())
            elif open_conditionals:
                open_conditionals[-1].end_arm(code, start, outline)
            else:
                continue
            if len(open_conditionals) > MAX_PREPROCESSOR_DEPTH:
                raise Unmeasurable(f"#if is nested more than {MAX_PREPROCESSOR_DEPTH:,} deep")
            open_conditionals[-1].arm_start = end
            open_conditionals[-1].is_off = found[2].strip(b" \t()") in (b"0", b"false")
            if name == b"endif":
                open_conditionals.pop()
