"""Which commits a push sends."""

from collections.abc import Iterable, Iterator

from sdp_hook.console import warn
from sdp_hook.git.repository import Repository


def pushed_ranges(repository: Repository, lines: Iterable[str]) -> Iterator[str]:
    """A range for each ref with new commits. `lines` are what git gives a pre-push hook."""
    for line in lines:
        name, local, _, remote = line.rsplit(maxsplit=3)
        if not (head := repository.find_commit(local)):  # a deletion, or a tag of something else
            continue
        # Whatever a remote already has is not this push's work, even after a rebase.
        known = ["--remotes", *filter(None, [repository.find_commit(remote)])]
        listed = repository.run("rev-list", "--boundary", head, "--not", *known, "--").decode().split()
        if edges := [sha[1:] for sha in listed if sha.startswith("-")]:
            newest = repository.run("merge-base", "--independent", *edges).decode().split()[0]
            yield f"{newest}..{head}"
        elif listed:
            warn(f"{name} is pushed from its first commit, so there is nothing to compare it with.")
