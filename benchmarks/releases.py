"""Scan tagged releases and score the result against the defects that their trackers recorded.

    python benchmarks/releases.py files-yatish.csv CLONES [--priors DIR]

The table has the columns repo, rev, path, loc and defective. CLONES holds a clone of each repository.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import mean

from accuracy import run_sdp
from sklearn.metrics import roc_auc_score

from sdp_hook.tables.writing import markdown_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--priors", type=Path, metavar="DIR")
    parser.add_argument("--include-tests", action="store_true")
    options = parser.parse_args()
    releases = defaultdict(list)
    with options.table.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            releases[row["repo"].partition("/")[2], row["rev"]].append(row)
    results = []
    for (name, tag), rows in releases.items():
        arguments = ["scan", "--rev", tag, *["--include-tests"] * options.include_tests]
        risks = {
            f["path"]: f["risk"] for f in run_sdp(options.clones / name, options.priors, *arguments)["files"]
        }
        rows = [row for row in rows if row["path"] in risks]
        truth = [row["defective"] == "1" for row in rows]
        scores = ([risks[row["path"]] for row in rows], [int(row["loc"]) for row in rows])
        results.append((tag, len(rows), *(roc_auc_score(truth, each) for each in scores)))
    results.append(("Mean", "", *(mean(result[column] for result in results) for column in (2, 3))))
    rows = [
        (tag, files, f"{ours:.3f}", f"{size:.3f}", f"{ours - size:+.3f}")
        for tag, files, ours, size in results
    ]
    print(markdown_table(("Release", "Files", "AUC", "size", "Gain"), rows))


if __name__ == "__main__":
    main()
