"""Compare sdp's McCabe numbers with radon's on Python's standard library.

Usage: python benchmarks/radon_agreement.py [FOLDER]
"""

import ast
import sys
import sysconfig
import warnings
from collections import Counter
from pathlib import Path

from radon.visitors import ComplexityVisitor

from sdp_hook.metrics_extractors.measure import measure
from sdp_hook.metrics_extractors.results import Unmeasurable

Definition = ast.FunctionDef | ast.AsyncFunctionDef
DECISIONS = (ast.BoolOp, ast.IfExp, ast.comprehension)


def has_decision(node: ast.AST) -> bool:
    return any(isinstance(each, DECISIONS) for each in ast.walk(node))


def cause(function: Definition) -> str:
    inside = list(ast.walk(function))
    if any(isinstance(node, ast.Assert) and has_decision(node) for node in inside):
        return "decisions inside an assert"
    if any(isinstance(node, ast.TryStar) for node in inside):
        return "except*"
    if any(isinstance(node, ast.Match) for node in inside):
        return "match"
    for node in inside:
        if isinstance(node, Definition) and any(map(has_decision, [node.args, *node.decorator_list])):
            return "decisions in a default value or decorator"
    if any(isinstance(node, ast.ClassDef) for node in inside):
        return "decisions in the body of a local class"
    return "other"


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else sysconfig.get_path("stdlib"))
    warnings.simplefilter("ignore")
    outcomes: Counter[str] = Counter()
    for path in sorted(folder.rglob("*.py")):
        if "site-packages" in path.relative_to(folder).parts:
            continue
        data = path.read_bytes()
        try:
            tree = ast.parse(data)
        except (SyntaxError, ValueError):
            continue  # radon cannot read it either
        try:
            ours = {each.start: each.metrics.cyclomatic for each in measure(data, "python").functions}
        except Unmeasurable:
            ours = {}
        for node in ast.walk(tree):
            if isinstance(node, Definition):
                if node.lineno not in ours:
                    outcomes["not found"] += 1
                elif ours[node.lineno] == ComplexityVisitor.from_ast(node).functions[0].complexity:
                    outcomes["equal"] += 1
                else:
                    outcomes[cause(node)] += 1
    print(f"{outcomes.total():,} functions, Python {sys.version.split()[0]}")
    for outcome, count in outcomes.most_common():
        print(f"{count:8,} {count / outcomes.total():7.2%}  {outcome}")


if __name__ == "__main__":
    main()
