"""Reads the name and parameters from a node that a query captured as a function or a scope."""

import re

from tree_sitter import Node

from .outline import Definition

_BINDINGS = {
    "assignment_expression": ("left", "right"),
    "field_definition": ("property", "value"),
    "pair": ("key", "value"),
    "public_field_definition": ("name", "value"),
    "variable_declarator": ("name", "value"),
}
_NOT_PARAMETERS = {"block_comment", "comment", "keyword_separator", "line_comment", "positional_separator"}
_TYPE_NAME = re.compile(r"(\w+)\s*(?:[<\[].*)?\)?$", re.DOTALL)


def definition_of(node: Node, source: bytes, base: int) -> Definition | None:
    name = node.child_by_field_name("name") or node.child_by_field_name("declarator")
    if node.type in _BINDINGS:
        name, value = map(node.child_by_field_name, _BINDINGS[node.type])
        if not value or value.type != "arrow_function":
            return None
    if name is None:
        return None
    while inner := name.child_by_field_name("declarator"):
        name = inner
    parameters = node.child_by_field_name("parameters")
    count = parameters.named_child_count if parameters else 0
    return Definition(base + name.start_byte, base + node.end_byte, _text(name, source), count)


def scope_of(node: Node, source: bytes, base: int) -> Definition | None:
    name = node.child_by_field_name("name")
    return name and Definition(base + name.start_byte, base + node.end_byte, _text(name, source), None)


def _text(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")
