"""Measures source files on every core, each blob once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sdp_hook.cache import code_version, pack, unpack
from sdp_hook.console import progress
from sdp_hook.metrics_extractors.languages import language_of
from sdp_hook.metrics_extractors.results import Function, Measurement, Metrics, Unmeasurable
from sdp_hook.parallel import run_alone, run_jobs
from sdp_hook.selection import GENERATED
from sdp_hook.sources import Sources

_FILES_IN_A_JOB = 40
_LOADED_AT_ONCE = 2000
_MISSING = "its content is missing from this clone, or changed while being read"
_CRASHED = "crashes the parser"
# These may be the machine's fault and not the file's, so they are never cached.
PASSING_FAILURES = (_MISSING, _CRASHED, "too tangled to parse")
_Job = list[tuple[str, str, bytes]]  # cache key, language, content


class Measured(NamedTuple):
    files: dict[str, Measurement]
    skipped: dict[str, str]


def _stored_form(data: bytes, language: str) -> object:
    from sdp_hook.metrics_extractors.measure import measure

    try:
        found = measure(data, language)
    except Unmeasurable as reason:
        return str(reason)
    return [field.hex() if isinstance(field, bytes) else field for field in found]


def _restored(stored: list[Any] | str) -> Measurement | str:
    if isinstance(stored, str):
        return stored
    language, metrics, functions, kinds, branches, depths, *rest = stored
    functions = [Function(*place, Metrics(*counts)) for *place, counts in functions]  # type: ignore[call-arg]
    lines = (bytes.fromhex(kinds), bytes.fromhex(branches), bytes.fromhex(depths))
    return Measurement(language, Metrics(*metrics), functions, *lines, *rest)


def _measure_job(job: _Job) -> dict[str, bytes]:
    return {key: pack(key, _stored_form(data, language)) for key, language, data in job}


def _after_crash(job: _Job) -> dict[str, bytes]:
    """Halve the job until the file that crashes the parser stands alone."""
    if len(job) == 1:
        return {job[0][0]: pack(job[0][0], _CRASHED)}
    first, second = (run_alone(_measure_job, half, _after_crash) for half in (job[::2], job[1::2]))
    return first | second


def _jobs(sources: Sources, paths: Sequence[str], keys: dict[str, str]) -> Iterator[_Job]:
    contents = sources.read(paths)
    for at in range(0, len(paths), _FILES_IN_A_JOB):
        batch = zip(paths[at : at + _FILES_IN_A_JOB], contents, strict=False)
        yield [(keys[path], language_of(path) or "", data) for path, data in batch if data is not None]


def measure_sources(sources: Sources, paths: Iterable[str] | None = None) -> Measured:
    """Measure all the files of `sources`, or just `paths`. `skipped` holds those that cannot be."""
    cache, version = sources.workspace.cache, code_version("metrics_extractors")
    wanted = sources.blobs if paths is None else paths
    keys = {path: f"metrics {sources.blobs[path]} {language_of(path)} {version}" for path in wanted}
    known = sources.workspace.measurements
    unknown = [key for key in keys.values() if known.get(key, _MISSING) in PASSING_FAILURES]
    for at in range(0, len(unknown), _LOADED_AT_ONCE):
        stored = cache.get_many(unknown[at : at + _LOADED_AT_ONCE])
        known.update((key, _restored(value)) for key, value in stored.items())
    new = list(
        {key: path for path, key in keys.items() if known.get(key, _MISSING) in PASSING_FAILURES}.values()
    )
    count = -(-len(new) // _FILES_IN_A_JOB)
    results = run_jobs(_measure_job, _jobs(sources, new, keys), count, _after_crash)
    for packed in progress(results, count, "Measuring"):
        known.update((key, _restored(unpack(key, value))) for key, value in packed.items())
        cache.put_packed({key: value for key, value in packed.items() if known[key] not in PASSING_FAILURES})

    measured = Measured({}, {})
    for path, key in keys.items():
        found = known.get(key, _MISSING)
        if isinstance(found, str):
            measured.skipped[path] = found
        elif found.generated and not sources.workspace.selection.is_forced(path):
            measured.skipped[path] = GENERATED
        else:
            measured.files[path] = found
    return measured
