"""Forecasts every file of a tree, redoing only those that changed since the last time."""

from typing import Any, NamedTuple

from sdp_hook import sources
from sdp_hook.cache import fingerprint
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.model import FileForecast, rejudged, restore_forecast
from sdp_hook.git.patches import diff
from sdp_hook.git.trees import revision_entries
from sdp_hook.history.text_diff import compare_texts
from sdp_hook.measuring import PASSING_FAILURES, measure_sources

_LOOKUPS = 40  # for more files than this, loading the whole history is quicker than searching it


class TreeForecast(NamedTuple):
    files: list[FileForecast]  # riskiest first
    skipped: dict[str, str]


def committed_files(forecaster: Forecaster) -> dict[str, tuple[str, str]]:
    """For each file that has a past: its path and blob in the commit, following renames that are staged."""
    if not (forecaster.history and forecaster.commit):
        return {}
    repository, blobs = forecaster.history.repository, forecaster.tree.blobs
    if not forecaster.tree.is_work_tree:
        return {path: (path, blob) for path, blob in blobs.items()}
    entries = revision_entries(repository, forecaster.commit)
    found = {path: (path, entries[path].blob) for path in blobs if path in entries}
    if len(found) < len(blobs):
        gone = {entry.blob: path for path, entry in entries.items() if path not in blobs}
        gone = {blob: path for blob, path in gone.items() if path not in forecaster.tree.skipped}
        staged = {item.new_path: item.old_path for item in diff(repository, forecaster.commit, None)}
        for path in blobs.keys() - found.keys():
            if old := staged.get(path) or gone.get(blobs[path]):
                found[path] = (old, entries[old].blob)
    return found


def uncommitted_edits(
    forecaster: Forecaster, paths: list[str], committed: dict[str, tuple[str, str]]
) -> dict[str, str]:
    tree = forecaster.tree
    edited = [path for path in paths if path in committed and committed[path][1] != tree.blobs[path]]
    before = sources.from_blobs(tree.workspace, {path: committed[path][1] for path in edited})
    texts = zip(edited, before.read(edited), tree.read(edited), strict=True)
    return {path: compare_texts(old or b"", new or b"") for path, old, new in texts}


def _state(forecaster: Forecaster, position: int | None = None) -> list[Any]:
    """Names the history up to a position, the tip by default."""
    if not forecaster.history:
        return []
    timeline = forecaster.history.timeline
    position = timeline.tip if position is None else min(position, timeline.tip)
    return [position, timeline.shas[position], hash(tuple(timeline.times[: position + 1]))]


def _still_valid(forecaster: Forecaster, key: str) -> dict[str, list[Any]]:
    """The last scan's entries, less those for files that a later commit touched."""
    state, entries = forecaster.workspace.cache.get(key) or ([], {})
    if not (history := forecaster.history):
        return dict(entries)
    if not state or state != _state(forecaster, state[0]):
        return {}
    touched = history.touched_since(state[0])
    return {path: entry for path, entry in entries.items() if path not in touched and entry[1] not in touched}


def _riskiest_first(files: list[FileForecast]) -> list[FileForecast]:
    return sorted(files, key=lambda file: (-file.risk, -file.score, -file.lines, file.path))


def forecast_tree(forecaster: Forecaster) -> TreeForecast:
    if forecaster.verdicts:  # so that a new label does not mean going through every file's past again
        model, (files, skipped) = forecaster.model, forecast_tree(forecaster.unlabelled)
        files = [rejudged(file, forecaster.unlabelled.model, model) for file in files]
        return TreeForecast(_riskiest_first(files), skipped)
    tree, history, committed = forecaster.tree, forecaster.history, committed_files(forecaster)
    key = f"forecasts {fingerprint(str(tree.workspace.root), forecaster.model_key, forecaster.clock)}"
    kept = _still_valid(forecaster, key)
    identities = {
        path: [blob, committed[path][0] if path in committed else None] for path, blob in tree.blobs.items()
    }
    results: dict[str, FileForecast | str] = {}
    for path, identity in identities.items():
        if path in kept and kept[path][:2] == identity and (stored := kept[path][2]) not in PASSING_FAILURES:
            results[path] = stored if isinstance(stored, str) else restore_forecast(stored)

    if stale := [path for path in tree.blobs if path not in results]:
        if history and len(stale) > _LOOKUPS:
            history.load_all()
            _ = history.index  # cheap now, and it spares the hook's first run
        measured = measure_sources(tree, stale)
        edits = uncommitted_edits(forecaster, list(measured.files), committed)
        results |= measured.skipped
        for path, measurement in measured.files.items():
            results[path] = forecaster.forecast(path, measurement, edits.get(path, ""), identities[path][1])
        entries = {path: [*identities[path], result] for path, result in results.items()}
        tree.workspace.cache.put(key, [_state(forecaster), entries])

    files = [result for result in results.values() if not isinstance(result, str)]
    skipped = {path: result for path, result in results.items() if isinstance(result, str)}
    return TreeForecast(_riskiest_first(files), dict(sorted((tree.skipped | skipped).items())))
