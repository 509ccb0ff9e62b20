"""Tells code from comments and layout in the lines of a patch, which are too partial to parse."""

import re
from collections.abc import Sequence

from sdp_hook.metrics_extractors.languages import language_of

SPACE = b" \t\r\f\v"
_MARKS = {
    **dict.fromkeys(("python", "ruby", "perl", "r", "gdscript", "gherkin"), (b"#",)),
    **dict.fromkeys(("lua", "plsql"), (b"--",)),
    "erlang": (b"%",),
    "fortran": (b"!",),
    "php": (b"//", b"/*", b"#"),
}
_STRING = rb""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`"""
_MAX_COMMENTED_LINE = 2000  # a longer line is data, and is compared whole
# Lines that hold no decision of their own: brackets, and what only names another file.
_FILLER = re.compile(
    rb"\s*(?:[\s(){}\[\];,]*+(?:else|end|try|finally)?[\s(){}\[\];,:]*+$|@Override\b"
    rb"|(?:import|package|using|use|require) [\w{'\"]|from \S+ import |#\s*include\b)"
)


class Syntax:
    """The comments of one family of languages."""

    def __init__(self, marks: tuple[bytes, ...]) -> None:
        self._has_blocks = b"/*" in marks
        self._hint = re.compile(b"|".join(map(re.escape, marks)))
        comments = (rb"/\*.*?(?:\*/|$)" if mark == b"/*" else re.escape(mark) + b".*" for mark in marks)
        self._comment = re.compile(b"(" + _STRING + b")|" + b"|".join(comments))

    def essences(self, lines: Sequence[bytes]) -> list[bytes]:
        """What is left of each line without its comments and white space."""
        hint = self._hint.search
        return [(self._uncommented(line) if hint(line) else line).translate(None, SPACE) for line in lines]

    def _uncommented(self, line: bytes) -> bytes:
        if len(line) > _MAX_COMMENTED_LINE:
            return line
        return b"".join(filter(None, self._comment.split(line)))

    def prose_lines(self, source: bytes) -> set[int]:
        """The lines, counting from 0, of block comments and docstrings that span several."""
        pattern = _BLOCK_COMMENT if self._has_blocks else _LONG_STRING
        prose: set[int] = set()
        line = position = 0
        for found in pattern.finditer(b"\n" + source):
            if found["prose"] is not None and (height := found[0].count(b"\n", 1)):
                line += source.count(b"\n", position, found.start())
                position = found.start()
                prose.update(range(line, line + height + 1))
        return prose


_BLOCK_COMMENT = re.compile(rb"\n(?P<prose>[ \t]*+)/\*(?:[^*]++|\*(?!/))*+")
_LONG_STRING = re.compile(rb"""(?P<prose>\n[ \t]*+r?)?("{3}|'{3}).*?(?:\2|\Z)""", re.S)
_SYNTAXES = {language: Syntax(marks) for language, marks in _MARKS.items()}
_C_LIKE = Syntax((b"//", b"/*"))


def syntax_of(path: str) -> Syntax:
    return _SYNTAXES.get(language_of(path) or "", _C_LIKE)


def is_filler(line: bytes) -> bool:
    return bool(_FILLER.match(line))
