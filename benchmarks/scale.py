"""Generate a very large repository and one a tenth its size, and time sdp on both.

    python benchmarks/scale.py FOLDER [--files 50000] [--commits 200000]

The repositories are kept in FOLDER, and used again if they are there.
"""

import argparse
import random
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import measure

from sdp_hook.history.timeline import YEAR
from sdp_hook.tables.writing import markdown_table

END = 1_770_000_000
YEARS = 10
FUNCTIONS = 5


def path_of(file: int) -> str:
    return f"src/area{file // 1000}/part{file // 40 % 25}/module{file}.py"


def source(file: int, versions: list[int]) -> str:
    return "".join(
        f"def step_{file}_{index}(items, limit):\n    total = {version}\n"
        + "".join(
            f"    if items[{n}] > limit:\n        total += {n}\n" for n in range(1 + (file + index) % 6)
        )
        + "    return total\n\n\n"
        for index, version in enumerate(versions)
    )


def stream(files: int, commits: int) -> Iterator[bytes]:
    """Files arrive evenly over the years. Each commit edits one or two, and a few get most edits."""
    chance = random.Random(0)
    versions: list[list[int]] = []
    for number in range(1, commits + 1):
        changed = list(range(len(versions), max(files * number // commits, 1)))
        versions += [[0] * FUNCTIONS for _ in changed]
        for _ in range(chance.choice((1, 1, 2))):
            changed.append(int(len(versions) * chance.random() ** 3))
            versions[changed[-1]][chance.randrange(FUNCTIONS)] = number
        message = f"Fix crash {number}" if chance.random() < 0.25 else f"Add option {number}"
        when = END - YEARS * YEAR * (commits - number) // commits
        text = f"commit refs/heads/main\ncommitter sdp <{number % 50}@example.com> {when} +0000\n"
        text += f"data {len(message)}\n{message}\n"
        for file in changed:
            content = source(file, versions[file])
            text += f"M 100644 inline {path_of(file)}\ndata {len(content)}\n{content}\n"
        yield text.encode()


def generate(folder: Path, files: int, commits: int) -> None:
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as importer:
        importer.stdin.writelines(stream(files, commits))
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)


def commit_and_stage(folder: Path) -> None:
    def edit(file: int) -> None:
        with (folder / path_of(file)).open("a") as text:
            text.write("total = 0\n")
        subprocess.run(["git", "add", path_of(file)], cwd=folder, check=True)

    edit(7)
    who = ["-c", "user.name=sdp", "-c", "user.email=0@example.com", "-c", "gc.auto=0"]
    subprocess.run(
        ["env", f"GIT_COMMITTER_DATE=@{END} +0000", "git", *who, "commit", "-qm", "Tidy"],
        cwd=folder,
        check=True,
    )
    edit(300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--commits", type=int, default=200_000)
    options = parser.parse_args()
    rows = []
    for files, commits in ((options.files // 10, options.commits // 10), (options.files, options.commits)):
        folder = options.folder / f"{files}-files"
        if not folder.exists():
            generate(folder, files, commits)
        shutil.rmtree(folder / ".git/sdp", ignore_errors=True)
        first, repeat = (measure(["sdp", "scan"], folder, 1) for _ in range(2))
        hook = measure(["sdp", "check"], folder, 5, partial(commit_and_stage, folder))
        cache = (folder / ".git/sdp/cache.sqlite").stat().st_size / 1e6
        seconds = (f"{cost.seconds:.2f}" for cost in (first, repeat, hook))
        rows.append((f"{files:,}", f"{commits:,}", *seconds, round(first.megabytes), round(cache)))
    print(
        markdown_table(
            ("Files", "Commits", "First scan, s", "Repeat, s", "Hook, s", "Peak MB", "Cache MB"), rows
        )
    )


if __name__ == "__main__":
    main()
