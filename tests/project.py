"""A made-up project with years of history, in which it is known where the fixes fall."""

import random
import shutil

from support import DAY, START, Repo


def module(name, versions):
    """Six functions of twelve lines. `versions` gives each the number that its edits change."""
    return "".join(
        f"def {name}_{index}(items, limit):\n"
        f"    total = {version}\n"
        + "".join(
            f"    if items[{step}] > limit:\n        total += {name}_{index}_{step}\n" for step in range(4)
        )
        + "    check(total)\n    return total\n\n\n"
        for index, version in enumerate(versions)
    )


def import_commits(repo, commits, branch="main"):
    """Append (time, message, {path: text or None}) commits in one git process, and check the last out."""
    stream = []
    for index, (when, message, files) in enumerate(commits):
        stream.append(f"commit refs/heads/{branch}\ncommitter sdp tests <tests@example.com> {when} +0000\n")
        stream.append(f"data {len(message.encode())}\n{message}\n")
        if index == 0 and (tip := repo.git("rev-parse", "-q", "--verify", branch, check=False)):
            stream.append(f"from {tip}\n")
        for path, text in files.items():
            stream.append(
                f"D {path}\n"
                if text is None
                else f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"
            )
        repo.now = when
    repo.git("fast-import", "--quiet", input="".join(stream).encode())
    repo.git("reset", "-q", "--hard")


def years_of_work(years=4, files=24, seed=0, start=START):
    """A commit every four days. Most fixes go to `parser_2` in src/parser.py, then to parts 1 to 4."""
    chance = random.Random(seed)
    names = ["parser", *(f"part{number}" for number in range(1, files))]
    versions = {name: [0] * 6 for name in names}
    everything = {f"src/{name}.py": module(name, versions[name]) for name in names}
    commits = [(start, "Import", {**everything, "tests/test_parser.py": "def test_it():\n    assert 1\n"})]
    for step in range(1, int(years * 365 / 4)):
        is_fix = chance.random() < 0.4
        name = chance.choice(names[:1] * 4 + names[1:5] if is_fix else names[: files * 2 // 3])
        versions[name][2 if is_fix and name == "parser" else chance.randrange(6)] = start % 97 + step
        message = f"Fix crash {step} in {name}" if is_fix else f"Add option {step} to {name}"
        commits.append((start + step * 4 * DAY, message, {f"src/{name}.py": module(name, versions[name])}))
    return commits


def make_project(path, *init_options, **options):
    repo = Repo(path, *init_options)
    import_commits(repo, years_of_work(**options))
    return repo


def copy_of(repo, path):
    """With its cache, so that the model need not be fitted again."""
    copy = Repo.__new__(Repo)
    copy.path, copy.now = shutil.copytree(repo.path, path, symlinks=True), repo.now
    copy.git("update-index", "-q", "--refresh")
    return copy
