"""Turns the paths on a command line into the files that they cover, and measures them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sdp_hook import sources
from sdp_hook.errors import SdpError, UsageError
from sdp_hook.measuring import Measured, measure_sources
from sdp_hook.selection import BY_DESIGN, EXAMPLE, OUT_OF_SCOPE, TEST, is_under
from sdp_hook.sources import Sources
from sdp_hook.workspace import Workspace, open_workspace


class Tree(NamedTuple):
    sources: Sources
    commit: str | None  # the revision read, or the one under the work tree; None without any


def open_tree(workspace: Workspace, revision: str | None = None) -> Tree:
    repository = workspace.repository
    if revision is None and not (repository and repository.bare):
        return Tree(sources.work_tree(workspace), repository.find_commit("HEAD") if repository else None)
    if repository is None:
        raise UsageError(f"--rev needs a git repository, and {workspace.root} is not in one.")
    commit = repository.resolve("HEAD" if revision is None else revision)
    return Tree(sources.revision(workspace, commit), commit)


def explain_nothing(tree: Sources, target: str, skipped: dict[str, str]) -> SdpError:
    """Why there is nothing to report under `target`."""
    workspace = tree.workspace
    name = target or str(workspace.root)
    reasons = sorted({reason for path, reason in skipped.items() if is_under(path, target)})
    if reasons:
        cure = ""
        if OUT_OF_SCOPE in reasons:
            cure = "; see `scope` in the configuration"
        elif {TEST, EXAMPLE} & set(reasons):
            cure = "; --include-tests reads tests and examples"
        elif set(reasons) & set(BY_DESIGN):
            cure = "; `include` in the configuration overrides that"
        return SdpError(f"All the source in {name} was left out ({', '.join(reasons[:4])}){cure}.")
    if any(is_under(path, target) for path in tree.others):
        return SdpError(f"There is no source in {name} in a language that sdp reads.")
    if not tree.is_work_tree:
        return UsageError(f"{name} does not exist at that revision.")
    place = workspace.root / target
    if workspace.repository and (place.is_file() or any(entry.name != ".git" for entry in place.iterdir())):
        return SdpError(f"There is no source in {name} that git does not ignore.")
    return SdpError(f"There are no files in {name}.")


def survey(paths: Sequence[Path], revision: str | None, config_file: Path | None) -> Measured:
    """The metrics of the files under these paths, tests included."""
    workspace = open_workspace(paths[0], config_file, include_tests=True, must_exist=revision is None)
    targets = [workspace.relative(path, must_exist=revision is None) for path in paths]
    tree, _ = open_tree(workspace, revision)
    named = set(targets)
    folders = tuple(f"{target}/" if target else "" for target in targets)

    def covered(path: str) -> bool:
        return path in named or path.startswith(folders)

    files, skipped = measure_sources(tree, filter(covered, tree.blobs))
    skipped |= {path: reason for path, reason in tree.skipped.items() if covered(path)}
    if not files:
        raise explain_nothing(tree, targets[0], skipped)
    for target in named - files.keys() - skipped.keys():
        if not any(is_under(path, target) for path in (*files, *skipped)):
            skipped[target] = "holds no source that sdp reads"
    return Measured(files, dict(sorted(skipped.items())))
