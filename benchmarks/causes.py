"""Scores `sdp history --causes` against bug-inducing commits that people identified.

    python benchmarks/causes.py inducing-wen.csv CLONES [--name-fixes]

The table has the columns repo, fix_sha, inducing_sha and issue, and CLONES holds a clone of each
repository under its short name. A cause that the fix's message names is not counted as found.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

Pairs = set[tuple[str, str]]


def traced_causes(clone: Path, known_fixes: list[str]) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text(f"[fixes]\ncommits = {json.dumps(known_fixes)}\n")
        options = ["--since", "all", "--causes", "--format", "json", "--config", str(config)]
        output = subprocess.check_output([sys.executable, "-m", "sdp_hook", "history", *options], cwd=clone)
    commits = json.loads(output)["commits"]
    return {commit["sha"]: commit["caused_by"] for commit in commits if commit["cause_basis"] == "lines"}


def print_scores(name: str, truth: Pairs, found: Pairs) -> None:
    right = len(truth & found)
    scores = (right / max(len(found), 1), right / len(truth), 2 * right / (len(truth) + len(found)))
    print(f"| {name} | {len(truth)} | " + " | ".join(f"{score:.3f}" for score in scores) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--name-fixes", action="store_true", help="tell sdp which commits are the fixes")
    arguments = parser.parse_args()
    with arguments.table.open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))

    print("| Repository | Pairs | Precision | Recall | F1 |\n| --- | --- | --- | --- | --- |")
    all_truth: Pairs = set()
    all_found: Pairs = set()
    for repo in sorted({row["repo"] for row in table}):
        rows = [row for row in table if row["repo"] == repo]
        known = [row["fix_sha"] for row in rows] if arguments.name_fixes else []
        causes = traced_causes(arguments.clones / repo.rpartition("/")[2], known)
        truth = {(row["issue"], row["inducing_sha"]) for row in rows}
        found = {(row["issue"], cause) for row in rows for cause in causes.get(row["fix_sha"], ())}
        print_scores(repo, truth, found)
        all_truth |= truth
        all_found |= found
    print_scores("all", all_truth, all_found)


if __name__ == "__main__":
    main()
