"""The source files of a work tree, a plain folder, a revision or the index."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from sdp_hook.git import trees
from sdp_hook.git.trees import FILE, LINK, SUBMODULE, Entry
from sdp_hook.metrics_extractors.limits import MAX_FILE_BYTES
from sdp_hook.selection import GENERATED, NOT_SOURCE, VENDORED
from sdp_hook.workspace import Workspace

_ATTRIBUTES = ".gitattributes"
_NOT_FILES = {LINK: "symbolic link", SUBMODULE: "another repository"}


def blob_hash(data: bytes, hash_name: str = "sha1") -> str:
    return hashlib.new(hash_name, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class Sources:
    """The files to measure, by blob hash, and the source files left out, with the reason."""

    def __init__(self, workspace: Workspace, is_work_tree: bool = False) -> None:
        self.workspace = workspace
        self.is_work_tree = is_work_tree
        self.blobs: dict[str, str] = {}
        self.skipped: dict[str, str] = {}
        self.others: list[str] = []  # files in no language that sdp reads
        self._on_disk: set[str] = set()

    def read(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        """Each file's content, or None where it has gone or git lacks it."""
        stored = [self.blobs[path] for path in paths if path not in self._on_disk]
        repository = self.workspace.repository
        blobs = trees.read_blobs(repository, stored, MAX_FILE_BYTES) if repository else iter(())
        for path in paths:
            if path not in self._on_disk:
                yield next(blobs)
                continue
            try:
                data = self._read_disk(path)
            except OSError:
                yield None
            else:
                # Saved again since it was listed: its metrics must not be cached under the older hash.
                yield data if self._hash(data, self.blobs[path]) == self.blobs[path] else None

    def _read_disk(self, path: str) -> bytes:
        with open(os.path.join(self.workspace.root, path), "rb", buffering=0) as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES) + 1)

    def _hash(self, data: bytes, tracked_as: str) -> str:
        name = self.workspace.repository.hash_name if self.workspace.repository else "sha1"
        found = blob_hash(data, name)
        # Under autocrlf an untouched file differs from its blob, though not in any metric.
        if (
            found != tracked_as
            and b"\r\n" in data
            and blob_hash(data.replace(b"\r\n", b"\n"), name) == tracked_as
        ):
            return tracked_as
        return found

    def _add_from_disk(self, path: str, tracked_as: str) -> None:
        try:
            mode = os.lstat(os.path.join(self.workspace.root, path)).st_mode
            if stat.S_ISREG(mode):
                self.blobs[path] = self._hash(self._read_disk(path), tracked_as)
                self._on_disk.add(path)
            else:
                self.skipped[path] = _NOT_FILES[LINK] if stat.S_ISLNK(mode) else "not a regular file"
        except (FileNotFoundError, NotADirectoryError):
            pass  # deleted, and the deletion not yet committed
        except OSError as error:
            self.skipped[path] = f"cannot be read: {error.strerror}"

    def _add(
        self, entries: dict[str, Entry], marks: Callable[[list[str]], dict[str, str]] | None
    ) -> "Sources":
        selection = self.workspace.selection
        wanted = []
        for path, entry in sorted(entries.items()):
            reason = selection.reason(path)
            if entry.kind == SUBMODULE:
                self.skipped[path] = _NOT_FILES[SUBMODULE]
            elif reason == NOT_SOURCE:
                self.others.append(path)
            elif reason or entry.kind != FILE:
                self.skipped[path] = reason or _NOT_FILES[LINK]
            else:
                wanted.append(path)
        marked = marks(wanted) if marks and wanted else {}
        for path in wanted:
            if marked.get(path) in (GENERATED, VENDORED) and not selection.is_forced(path):
                self.skipped[path] = marked[path]
            elif self.is_work_tree and not entries[path].sparse:
                self._add_from_disk(path, entries[path].blob)
            else:
                self.blobs[path] = entries[path].blob
        return self


def _walk(root: Path, unreadable: dict[str, str]) -> Iterable[str]:
    def relative(path: str) -> str:
        return Path(path).relative_to(root).as_posix()

    def note(error: OSError) -> None:
        unreadable[relative(error.filename)] = f"cannot be read: {error.strerror}"

    for folder, subfolders, names in os.walk(root, onerror=note):
        subfolders[:] = [name for name in subfolders if name not in (".git", ".hg", ".svn")]
        yield from (relative(os.path.join(folder, name)) for name in names)


def work_tree(workspace: Workspace) -> Sources:
    """Tracked and new unignored files, as they are on disk."""
    sources, repository = Sources(workspace, is_work_tree=True), workspace.repository
    if repository is None:
        return sources._add({path: Entry(FILE, "") for path in _walk(workspace.root, sources.skipped)}, None)
    new = {
        path.rstrip("/"): Entry(SUBMODULE if path[-1] == "/" else FILE, "")
        for path in trees.untracked_paths(repository)
    }
    entries = new | trees.index_entries(repository)
    return sources._add(entries, lambda paths: trees.linguist_marks(repository, paths))


def revision(workspace: Workspace, commit: str) -> Sources:
    repository = workspace.require_repository()
    entries = trees.revision_entries(repository, commit)
    attributes = [entry.blob for path, entry in entries.items() if path.endswith(_ATTRIBUTES)]
    has_marks = any(
        b"linguist-" in (data or b"") for data in trees.read_blobs(repository, attributes, MAX_FILE_BYTES)
    )
    marks = (lambda paths: trees.linguist_marks(repository, paths, commit)) if has_marks else None
    return Sources(workspace)._add(entries, marks)


def named(workspace: Workspace, paths: Iterable[str], tracked: dict[str, Entry]) -> Sources:
    """Some files as they are on disk."""
    repository = workspace.require_repository()
    entries = {path: tracked.get(path, Entry(FILE, "")) for path in paths}
    return Sources(workspace, True)._add(entries, lambda paths: trees.linguist_marks(repository, paths))


def from_blobs(workspace: Workspace, blobs: dict[str, str]) -> Sources:
    """Files that the caller has already chosen, such as the two sides of a diff."""
    sources = Sources(workspace)
    sources.blobs = blobs
    return sources
