"""Reads the scripts of a Vue or Svelte component."""

import re

from sdp_hook.metrics_extractors.outline import Outline
from sdp_hook.metrics_extractors.syntax import read_tree

_SCRIPT_OR_COMMENT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b((?:"[^"]{0,500}"|[^<>"]){0,500}+)(?<!/)>(.*?)(?:</script\s*>|\Z)""",
    re.DOTALL | re.IGNORECASE,
)
_LANG = re.compile(rb"""\blang=["']?(\w+)""")
_GRAMMARS = {b"ts": "typescript", b"typescript": "typescript", b"tsx": "tsx"}


def read_component(source: bytes) -> Outline:
    """Templates and styles count as lines of code, and have no functions or branches."""
    outline = Outline()
    for found in _SCRIPT_OR_COMMENT.finditer(source):
        if found[2] is None:
            outline.comments.append(found.span())
        else:
            lang = _LANG.search(found[1])
            grammar = _GRAMMARS.get(lang[1] if lang else b"", "javascript")
            read_tree(found[2], grammar, outline, found.start(2))
    return outline
