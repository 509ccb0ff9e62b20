"""Second attempts at valid code that a grammar rejects. A repair keeps every offset."""

import re

# Kotlin's grammar reserves words that the language lets a variable or a function have, and splits `in1`.
_SOFT_KEYWORD_AS_NAME = re.compile(
    rb"\b(?:(?:abstract|actual|annotation|data|enum|expect|final|inner|open|operator|sealed|value)\b"
    rb"(?! *+[\w@])|i[ns](?=[\d_])|[gs]et\b(?= *+[=:.\[]))"
)
# It also wants a line end or a semicolon after the last member of a class.
_BRACE_AFTER_MEMBER = re.compile(rb" \}(?<=[^\s{,;>] \})")
# Arms of an `#if` that split a statement or a signature: only the first arm is kept.
_DIRECTIVE_OR_LATER_ARMS = re.compile(
    rb"^[ \t]*+#(?:el(?:se|if|seif)\b.*+(?:\n(?![ \t]*+#(?:endif|if)\b).*+)*+|(?:if|endif)\b.*+)",
    re.MULTILINE,
)


def repaired(source: bytes, grammar: str) -> tuple[bytes, str]:
    """The text and the grammar to try next."""
    if grammar == "javascript":  # it may be Flow, whose types are much like TypeScript's
        return source, "tsx"
    if grammar == "kotlin":
        source = _BRACE_AFTER_MEMBER.sub(b";}", source)
        return _SOFT_KEYWORD_AS_NAME.sub(lambda word: word[0].upper(), source), grammar
    if grammar in ("csharp", "swift"):
        return _DIRECTIVE_OR_LATER_ARMS.sub(lambda lines: b" " * len(lines[0]), source), grammar
    return source, grammar
