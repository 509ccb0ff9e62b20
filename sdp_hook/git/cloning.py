"""Makes a clone for a CI job. Nothing else in sdp lets git reach the network."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sdp_hook.git.repository import Repository


def clone(
    url: str,
    folder: Path,
    refspecs: Sequence[str],
    checkout: str,
    hash_name: str,
    settings: Mapping[str, str],
) -> None:
    """Fetch these with all their history. `settings` go by the environment, so no secret reaches the disk."""
    env = {
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:file",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LFS_SKIP_SMUDGE": "1",
    }
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    for at, (key, value) in enumerate({"core.longpaths": "true", **settings}.items(), first):
        env |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value, "GIT_CONFIG_COUNT": str(at + 1)}
    folder.mkdir(parents=True, exist_ok=True)
    repository = Repository(folder, folder / ".git", folder / ".git", False, False, hash_name)
    repository.run("init", "-q", "--template=", f"--object-format={hash_name}")
    repository.run("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--", url, *refspecs, env=env)
    repository.run("switch", "-q", "--force", "--detach", checkout, env=env)
