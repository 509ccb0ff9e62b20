"""Outlines a file with tree-sitter and the language's query. docs/adding-a-language.md lists the captures."""

import os
import re
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from . import limits
from .definitions import definition_of, scope_of
from .outline import Outline, Span
from .readers import GRAMMARS

_CHUNK_BYTES = 16384
_MACRO_DEPTH = 4
_CATCH_ALL = re.compile(rb"(?:case\s+)?(?:_|default|else)\s*(?::|=>|->)|default\b|@unknown")
_CODE_IN_MACRO = re.compile(rb"\b(?:fn|if|for|while|match) |&&|\|\|")
# Imports that are ordinary calls: matching the text is far cheaper than a query that visits every call.
_IMPORT_CALLS = {
    "javascript": re.compile(rb"\n(?:const|let|var) [\w$ ,:{}]++= *+require\("),
    "ruby": re.compile(rb"\n *+require(?:_relative)?[ (]"),
}
_MAY_DEFINE = re.compile(rb"\b(?:def|fn|fun|func|function)\b|\)[\w\s,.]{0,80}(?:\{|=>)")


@cache
def _tools(grammar: str) -> tuple[Language, Query]:
    package, function, queries = GRAMMARS[grammar]
    language = Language(getattr(import_module(package), function)())
    patterns = ""
    for name in queries.split():
        with open(
            os.path.join(os.path.dirname(__file__), "queries", f"{name}.scm"), encoding="utf-8"
        ) as file:
            patterns += file.read()
    return language, Query(language, patterns)


def read_tree(
    source: bytes, grammar: str, outline: Outline | None = None, base: int = 0, depth: int = 0
) -> Outline:
    """Outline `source`, or add it to `outline` as the part of a file that starts at `base`."""
    outline = outline or Outline()
    root = _parse(source, grammar)
    found = QueryCursor(_tools(grammar)[1]).captures(root)

    def spans(capture: str) -> list[Span]:
        return [(base + node.start_byte, base + node.end_byte) for node in found.get(capture, ())]

    outline.comments += spans("comment")
    outline.strings += spans("string")
    outline.imports += spans("import")
    if grammar in _IMPORT_CALLS:
        outline.imports += [
            (base + call.start(), base + call.end() - 1)
            for call in _IMPORT_CALLS[grammar].finditer(b"\n" + source)
        ]
    outline.branches += [base + node.start_byte for node in found.get("branch", ())]
    outline.branches += [start for start, _ in spans("arm") if not _CATCH_ALL.match(source, start - base)]
    outline.controls += [span for span in spans("control") if not _is_else_if(source, span[0] - base)]
    definitions = [definition_of(node, source, base) for node in found.get("function", ())]
    definitions += [scope_of(node, source, base) for node in found.get("scope", ())]
    outline.definitions += filter(None, definitions)

    for start, end in spans("macro") if depth < _MACRO_DEPTH else ():
        body = source[start - base : end - base]
        if _CODE_IN_MACRO.search(body):
            read_tree(body + b";", grammar, outline, start, depth + 1)
    if root.has_error and not depth:  # a macro's body need not be valid code
        outline.errors += [(base + start, base + end) for start, end in _harmful_errors(root, source)]
    return outline


def _parse(source: bytes, grammar: str) -> Node:
    deadline = limits.Deadline(source)

    def chunk(offset: int, _point: object) -> bytes:
        # Ending the input early is how a parse is stopped.
        return b"" if deadline.has_passed() else source[offset : offset + _CHUNK_BYTES]

    root = Parser(_tools(grammar)[0]).parse(chunk).root_node
    deadline.check()
    return root


def _is_else_if(source: bytes, start: int) -> bool:
    """An else-if goes on with its chain at the same depth, though grammars nest it."""
    return source.endswith(b"else ", 0, start) and source.startswith(b"if", start)


def _harmful_errors(root: Node, source: bytes) -> list[Span]:
    """The errors that hold what looks like the start of a function."""
    errors = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error:
            errors.append(node.byte_range)
        else:
            pending += [child for child in node.children if child.has_error]
    return [span for span in errors if _MAY_DEFINE.search(source, *span)]
