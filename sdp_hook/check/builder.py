"""Reads history and fits the model in a process of its own, which a hook can end when its time is up.

The work reaches the cache piece by piece, so the next commit takes it up where this one left it.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sdp_hook.check.knowledge import full_knowledge
from sdp_hook.console import warn
from sdp_hook.errors import SdpError
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.parallel import stop_workers
from sdp_hook.workspace import Workspace

_ORDER, _STATUS = "order", "status"
_COMMITS_A_STEP = 2048
_POLL_SECONDS = 0.1
_QUIET_SECONDS = 1.0
_LINE_SECONDS = 2.5
_STALLS_BEFORE_LEAVING = 2
_BACKGROUND_SECONDS = 1800  # after this, one that was left running is taken for dead
_NEXT_TIME = "The next commit carries on from here; `sdp scan` finishes now."
_IN_BACKGROUND = "It is being finished in the background."


class Outcome(NamedTuple):
    is_done: bool
    outlook: str = ""


def _wait(child: "subprocess.Popen[bytes]", status: Path, deadline: float) -> bool:
    """Show what the child is doing until it ends or time is up. True if it ended."""
    next_line, said = time.monotonic() + _QUIET_SECONDS, ""
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            child.wait(min(_POLL_SECONDS, left))
            return True
        with suppress(FileNotFoundError):  # the child tidies up as it ends
            if time.monotonic() > next_line and (doing := status.read_text("utf-8")) not in ("", said):
                warn(f"{doing} (at most {left + 1:.0f} s more)")
                next_line, said = time.monotonic() + _LINE_SECONDS, doing
    return False


def _start(forecaster: Forecaster, folder: Path, with_scan: bool) -> "subprocess.Popen[bytes]":
    workspace = forecaster.workspace
    fresh = Workspace(workspace.root, workspace.repository, workspace.config, workspace.settings_at)
    (folder / _ORDER).write_bytes(pickle.dumps((fresh, forecaster.commit, with_scan)))
    (folder / _STATUS).write_text("starting")
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(folder)],  # -P: import nothing from the repository
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,  # or whoever reads the hook's output would wait for the child too
        env={**os.environ, "TMPDIR": str(folder)},
    )


def build_until(forecaster: Forecaster, deadline: float, with_scan: bool = False) -> Outcome:
    """`deadline` is on the monotonic clock."""
    cache, key = forecaster.workspace.cache, f"building {forecaster.model_key}"
    stalls, left_running_at = cache.get(key) or (0, 0)
    if time.time() - left_running_at < _BACKGROUND_SECONDS:
        return Outcome(False, _IN_BACKGROUND)
    folder, started = Path(tempfile.mkdtemp(prefix="sdp-")), time.time()
    child, keeps_running = _start(forecaster, folder, with_scan), False
    try:
        if _wait(child, folder / _STATUS, deadline):
            if child.returncode:
                raise SdpError(f"Learning from history failed: {(folder / _STATUS).read_text('utf-8')}")
            return Outcome(True)
        # A step that is longer than the limit stores nothing, and would hold up every commit for ever.
        stalls += cache.file.is_file() and cache.file.stat().st_mtime < (started + time.time()) / 2
        keeps_running = stalls >= _STALLS_BEFORE_LEAVING
        cache.put(key, [stalls, time.time() if keeps_running else 0])
        return Outcome(False, _IN_BACKGROUND if keeps_running else _NEXT_TIME)
    finally:
        if not keeps_running:
            child.kill()
            child.wait()
            shutil.rmtree(folder, ignore_errors=True)


def _build(forecaster: Forecaster, with_scan: bool, status: Path) -> None:
    if history := forecaster.history:
        unread = [position for block in history.unindexed() for position in block]
        for done in range(0, len(unread), _COMMITS_A_STEP):
            status.write_text(f"reading history, {done:,} of {len(unread):,} commits")
            history.commits(unread[done : done + _COMMITS_A_STEP])
        _ = history.index
    status.write_text("measuring the code and learning from its past fixes")
    if history:
        _ = forecaster.model
    full_knowledge(forecaster)
    if with_scan:
        from sdp_hook.check.flagged import flagged_among

        flagged_among(forecaster, ())
    forecaster.workspace.cache.put(f"building {forecaster.model_key}", [0, 0])


def _main(folder: Path) -> None:
    workspace, commit, with_scan = pickle.loads((folder / _ORDER).read_bytes())
    try:
        _build(Forecaster(workspace, commit), with_scan, folder / _STATUS)
    except Exception as error:
        cause = str(error) if isinstance(error, SdpError) else repr(error)
        (folder / _STATUS).write_text(cause, "utf-8", "backslashreplace")
        raise
    finally:
        stop_workers()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
