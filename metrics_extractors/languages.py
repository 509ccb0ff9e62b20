"""Which language a path is written in. Only a table, so that asking costs nothing."""

_LANGUAGES = {
    "c": ".c",
    "cpp": ".cpp .cc .cxx .c++ .h .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh",  # `.h` may hold either
    "csharp": ".cs",
    "go": ".go",
    "java": ".java",
    "javascript": ".js .cjs .mjs .jsx",
    "kotlin": ".kt .kts",
    "php": ".php",
    "python": ".py .pyw",
    "ruby": ".rb .rake",
    "rust": ".rs",
    "svelte": ".svelte",
    "swift": ".swift",
    "tsx": ".tsx",
    "typescript": ".ts .cts .mts",
    "vue": ".vue",
    # Read by lizard, which is asked for the reader of the first suffix.
    "cobol": ".cbl .cob .cobol",
    "dart": ".dart",
    "erlang": ".erl .hrl .es .escript",
    "fortran": ".f90 .f70 .f95 .f03 .f08 .f .for .ftn .fpp",
    "fsharp": ".fs .fsx",
    "gdscript": ".gd",
    "gherkin": ".feature",
    "groovy": ".groovy .gvy .gy .gsh .gradle",
    "lua": ".lua",
    "objective-c": ".m .mm",
    "ocaml": ".ml",
    "perl": ".pl .pm",
    "plsql": ".sql .pks .pkb .pls .plb .pck",
    "r": ".r",
    "scala": ".scala",
    "solidity": ".sol",
    "structured-text": ".st",
    "ttcn": ".ttcn .ttcnpp",
    "twig": ".twig",
    "zig": ".zig",
}

SUFFIXES = {suffix: language for language, suffixes in _LANGUAGES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str | None:
    return SUFFIXES.get(path[path.rfind(".") :].lower())
