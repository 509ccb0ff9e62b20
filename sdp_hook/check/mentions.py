"""Keeps the terminal from naming the same risky function on every commit."""

import time

from sdp_hook.cache import fingerprint
from sdp_hook.check.result import Finding
from sdp_hook.check.rules import RISKY_FUNCTION
from sdp_hook.workspace import Workspace

_WEEK = 7 * 86400


class Mentions:
    """The risky functions named on the current branch in the last week."""

    def __init__(self, workspace: Workspace) -> None:
        repository, self._cache = workspace.require_repository(), workspace.cache
        branch = repository.ask("symbolic-ref", "-q", "HEAD")
        self._key = f"mentions {fingerprint(str(repository.common_dir), branch)}"
        stored = self._cache.get(self._key) or {}
        self._times = {name: when for name, when in stored.items() if 0 <= time.time() - when < _WEEK}

    def __contains__(self, finding: Finding) -> bool:
        return is_repeatable(finding) and _name(finding) in self._times

    def add(self, findings: list[Finding]) -> None:
        if new := {_name(finding): time.time() for finding in findings if is_repeatable(finding)}:
            self._cache.put(self._key, self._times | new)


def is_repeatable(finding: Finding) -> bool:
    """The other rules are about the change itself, and whatever fails the check must be shown."""
    return finding.rule == RISKY_FUNCTION and not finding.blocks


def _name(finding: Finding) -> str:
    return f"{finding.path}//{finding.subject}"
