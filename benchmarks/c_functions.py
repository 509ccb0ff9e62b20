"""Compare the C and C++ functions that sdp, tree-sitter and lizard find with those of Universal Ctags.

A function counts as the same when its last line is, and its first is within three lines. "Alone" counts
the additions whose last line no other reader reports.
Needs `ctags`, tree-sitter-c and tree-sitter-cpp.

Usage: python benchmarks/c_functions.py FOLDER...
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import lizard
import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Language, Parser, Query, QueryCursor

from sdp_hook.metrics_extractors.languages import language_of
from sdp_hook.metrics_extractors.measure import measure
from sdp_hook.metrics_extractors.text import decode

Functions = dict[int, int]  # the first line, by the last
GRAMMARS = {"c": Language(tree_sitter_c.language()), "cpp": Language(tree_sitter_cpp.language())}
QUERIES = {name: Query(grammar, "(function_definition body: (_)) @f") for name, grammar in GRAMMARS.items()}


def by_ctags(paths: list[Path]) -> dict[str, Functions]:
    command = ["ctags", "--output-format=json", "--fields=+ne", "--kinds-C=f", "--kinds-C++=f", "--sort=no"]
    names = "\n".join(map(str, paths))
    found: dict[str, Functions] = defaultdict(dict)
    for line in subprocess.check_output([*command, "-L", "-"], input=names, text=True).splitlines():
        tag = json.loads(line)
        if "end" in tag and not tag["name"].startswith("__anon"):
            found[tag["path"]][tag["end"]] = tag["line"]
    return found


def by_each_reader(path: Path, language: str) -> dict[str, Functions]:
    data = path.read_bytes()
    tree = Parser(GRAMMARS[language]).parse(data)
    nodes = QueryCursor(QUERIES[language]).captures(tree.root_node).get("f", [])
    listed = lizard.analyze_file.analyze_source_code(path.name, decode(data)).function_list
    return {
        "sdp": {each.end: each.start for each in measure(data, language).functions},
        "tree-sitter": {
            node.end_point[0] + 1: (node.child_by_field_name("declarator") or node).start_point[0] + 1
            for node in nodes
        },
        "lizard": {each.end_line: each.start_line for each in listed},
    }


def compare(folder: Path) -> None:
    paths = [path for path in sorted(folder.rglob("*")) if language_of(path.name) in GRAMMARS]
    reference = by_ctags(paths)
    missed: Counter[str] = Counter()
    extra: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    for path in paths:
        expected = reference[str(path)]
        readers = by_each_reader(path, language_of(path.name) or "")
        votes = Counter(end for found in (expected, *readers.values()) for end in found)
        for reader, found in readers.items():
            alone[reader] += sum(votes[end] == 1 for end in found)
            same = sum(abs(start - expected.get(end, -9)) <= 3 for end, start in found.items())
            missed[reader] += len(expected) - same
            extra[reader] += len(found) - same
    print(f"{folder.name}: ctags finds {sum(map(len, reference.values())):,}")
    for reader in missed:
        print(f"  {reader:12} misses {missed[reader]:5,}  adds {extra[reader]:5,}  alone {alone[reader]:5,}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(Path(argument))
