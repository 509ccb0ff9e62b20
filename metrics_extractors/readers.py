"""Chooses the reader for a language, and imports only that one."""

from sdp_hook.metrics_extractors.outline import Outline

# The package and function that give each grammar, and the files in `queries/` that go with it.
GRAMMARS = {
    "csharp": ("tree_sitter_c_sharp", "language", "csharp"),
    "go": ("tree_sitter_go", "language", "go"),
    "javascript": ("tree_sitter_javascript", "language", "ecmascript javascript jsx"),
    "kotlin": ("tree_sitter_kotlin", "language", "kotlin"),
    "php": ("tree_sitter_php", "language_php", "php"),
    "python": ("tree_sitter_python", "language", "python"),
    "ruby": ("tree_sitter_ruby", "language", "ruby"),
    "rust": ("tree_sitter_rust", "language", "rust"),
    "swift": ("tree_sitter_swift", "language", "swift"),
    "tsx": ("tree_sitter_typescript", "language_tsx", "ecmascript typescript jsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript", "ecmascript typescript"),
}


def read(source: bytes, language: str) -> Outline:
    if language in ("c", "cpp"):
        from sdp_hook.metrics_extractors.c_family import read_c_family

        return read_c_family(source, language)
    if language == "java":
        from sdp_hook.metrics_extractors.java import read_java

        return read_java(source)
    if language in ("vue", "svelte"):
        from sdp_hook.metrics_extractors.components import read_component

        return read_component(source)
    if language in GRAMMARS:
        from sdp_hook.metrics_extractors.syntax import read_tree

        return read_tree(source, language)
    from sdp_hook.metrics_extractors.other_languages import read_with_lizard

    return read_with_lizard(source, language)
