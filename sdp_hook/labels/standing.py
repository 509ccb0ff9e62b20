"""Finds the file that each label is about, and whether that file is still what was judged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from unicodedata import normalize

from sdp_hook.cache import code_version, fingerprint
from sdp_hook.labels.sketch import likeness, samples, sketch
from sdp_hook.labels.store import Label
from sdp_hook.sources import Sources

CURRENT, STALE, GONE, LEFT_OUT = "current", "stale", "gone", "not scanned"
_STILL_ITSELF = 0.4
_RENAMED = 0.5  # as for git
_CLEAR_LEAD = 0.1
_FEWEST_SAMPLES = 4  # shorter files are too easily alike


class Standing(NamedTuple):
    path: str  # today's
    written_as: str
    label: Label
    state: str


def sketches(tree: Sources, paths: Iterable[str]) -> dict[str, str]:
    """Empty for a file that cannot be read."""
    cache, version = tree.workspace.cache, code_version("labels")
    keys = {path: f"sketch {tree.blobs[path]} {version}" for path in paths}
    known = cache.get_many(keys.values())
    unknown = [path for path, key in keys.items() if key not in known]
    contents = zip(unknown, tree.read(unknown), strict=True)
    made = {keys[path]: sketch(data) for path, data in contents if data is not None}
    cache.put_many(made)
    return {path: known.get(key) or made.get(key, "") for path, key in keys.items()}


def loosely(path: str) -> str:
    """Without what file systems and spreadsheets change: letter case, and how accents are encoded."""
    return normalize("NFC", path).casefold()


def file_name(path: str) -> str:
    return loosely(path.rpartition("/")[2])


def _heir(old: str, wanted: set[str], likenesses: Mapping[str, float]) -> str | None:
    """The one file that clearly continues `old`. Among look-alikes it needs its name or its content."""
    alike = {path: share for path, share in likenesses.items() if share >= _RENAMED - _CLEAR_LEAD}
    namesakes = {path: share for path, share in alike.items() if file_name(path) == file_name(old)}
    for rivals in (namesakes, alike if len(wanted) >= _FEWEST_SAMPLES else {}):
        best, second, *_ = [*sorted(rivals.values(), reverse=True), 0.0, 0.0]
        if best >= _RENAMED and (best - second >= _CLEAR_LEAD or second < best == 1):
            return max(rivals, key=rivals.__getitem__)
    twins = [path for path, share in alike.items() if share == 1]
    return twins[0] if len(twins) == 1 and wanted else None


def _renames(lost: Mapping[str, str], tree: Sources, candidates: list[str]) -> dict[str, str]:
    """The new path of each lost file that has one, given their sketches."""
    blobs = [tree.blobs[path] for path in candidates]
    key = f"renames {fingerprint(lost, candidates, blobs, code_version('labels'))}"
    if (stored := tree.workspace.cache.get(key)) is not None:
        return dict(stored)
    sampled = {path: samples(text) for path, text in sketches(tree, candidates).items()}
    holders = defaultdict(list)
    for path, some in sampled.items():
        for sample in some:
            holders[sample].append(path)
    claims = []
    for old, text in lost.items():
        wanted = samples(text)
        shared = Counter(path for sample in wanted for path in holders[sample])
        near = {p: likeness(wanted, sampled[p]) for p, some in shared.items() if 3 * some >= len(wanted)}
        if new := _heir(old, wanted, near):
            claims.append((near[new], new, old))
    renames = {old: new for new, old in {new: old for _, new, old in sorted(claims)}.items()}
    tree.workspace.cache.put(key, renames)
    return renames


def _in_place(labels: Mapping[str, Label], tree: Sources) -> dict[str, Standing]:
    found = {path: Standing(path, path, labels[path], LEFT_OUT) for path in labels.keys() & tree.skipped}
    for path, now in sketches(tree, labels.keys() & tree.blobs).items():
        then = labels[path].sketch
        rewritten = then and now and likeness(samples(then), samples(now)) < _STILL_ITSELF
        found[path] = Standing(path, path, labels[path], STALE if rewritten else CURRENT)
    return found


def standings(
    labels: Mapping[str, Label], tree: Sources, wider: Callable[[], Sources] | None = None
) -> list[Standing]:
    """By path. `tree` need hold only the labelled files, if `wider` gives the rest when one is missing."""
    found = _in_place(labels, tree)
    if wider and (missing := {path: label for path, label in labels.items() if path not in found}):
        tree = wider()
        found |= _in_place(missing, tree)
    lost = {path: label.sketch for path, label in sorted(labels.items()) if path not in found}
    renames = (
        _renames(lost, tree, [path for path in tree.blobs if path not in labels])
        if any(lost.values())
        else {}
    )
    for path in lost:
        found[path] = Standing(
            renames.get(path, path), path, labels[path], CURRENT if path in renames else GONE
        )
    return sorted(found.values(), key=lambda standing: standing.path)
