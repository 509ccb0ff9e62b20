"""One run of `sdp check`: finds the change and its settings, judges it, and decides the exit code."""

import os
import re
import sys
import time
from pathlib import Path
from typing import Literal, NamedTuple

from sdp_hook.check import changes
from sdp_hook.check.changes import Proposal
from sdp_hook.check.judge import judge, shortened
from sdp_hook.check.knowledge import Knowledge, full_knowledge, is_ready, knowledge_so_far
from sdp_hook.check.policy import GATE_SIGNS, Policy
from sdp_hook.check.result import CheckResult
from sdp_hook.config import CONFIG_FILE, PROJECT_FILE, Config, find_config, load_config
from sdp_hook.console import warn
from sdp_hook.errors import SdpError
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.git.repository import discover
from sdp_hook.reports.check_views import show
from sdp_hook.workspace import Workspace

GATE_TRIPPED = 1
_BUILD_SECONDS = 7.5  # of the ten that a commit may be held; the rest is for starting and judging
_SECONDS_A_FILE = 0.02
_MOST_FILES_IN_A_HURRY = 200


class Request(NamedTuple):
    files: tuple[str, ...] = ()
    span: str | None = None
    fail_over: str | None = None
    output_format: str = "terminal"
    config: str | None = None
    flagged: bool = False
    repeat: bool = False
    hook: bool = False
    push: bool = False


class _Run:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.started = time.monotonic()
        # Git tells its commit hooks which index to read, whatever tool stands between.
        self.is_committing = "GIT_INDEX_FILE" in os.environ
        self.is_hook = request.hook or request.push or self.is_committing
        self.workspace = Workspace(Path.cwd(), None, Config())
        self.policy: Policy | None = None

    def check_all(self) -> int:
        if not (repository := discover(Path.cwd())):
            raise SdpError(
                f"{Path.cwd()} is not in a git repository, so it has no change to check; try `sdp scan`."
            )
        self.workspace = Workspace(repository.root, repository, Config())
        tripped = [self._check(span, guards) for span, guards in self._spans()]
        return GATE_TRIPPED if any(tripped) else 0

    def _spans(self) -> list[tuple[str | None, bool]]:
        """Each range to judge, or None for the index or files; and whether its base side sets the rules."""
        request, environ = self.request, os.environ
        if request.span is not None:
            return [(request.span, True)]
        if self.is_hook and (base := environ.get("PRE_COMMIT_FROM_REF")):
            return [(f"{base}..{environ.get('PRE_COMMIT_TO_REF', '')}", not request.push)]
        if request.push:
            from sdp_hook.check.pushes import pushed_ranges

            lines = (
                [] if sys.stdin.isatty() else sys.stdin.buffer.read().decode(errors="replace").splitlines()
            )
            return [(span, False) for span in pushed_ranges(self.workspace.require_repository(), lines)]
        if not (request.files or self.is_hook):
            from sdp_hook.ci.detect import detect_range

            if found := detect_range(environ):
                return [(f"{found.base}..{found.head}", found.is_pull_request)]
        return [(None, False)]

    def _configure(self, settings_at: str | None) -> Policy:
        workspace, chosen = self.workspace, self.request.config
        workspace.settings_at = None if chosen else settings_at
        workspace.config = load_config(Path(chosen)) if chosen else find_config(workspace.read_file)
        self.policy = Policy(workspace.config.check, self.request.fail_over)
        return self.policy

    def _uncommitted(self, targets: list[str]) -> tuple[Proposal, bool]:
        """The change, and whether it is the one in the index."""
        if not (targets or self.is_hook):  # git runs no commit hook until conflicts are resolved
            changes.require_resolved(self.workspace.require_repository())
        staged = changes.staged(self.workspace)
        # pre-commit names the staged files, and under --all-files the others too.
        if not targets or self.is_committing or (self.is_hook and set(targets) <= set(staged.others)):
            return staged, True
        return changes.on_disk(self.workspace, targets, staged), False

    def _check(self, span: str | None, base_sets_rules: bool) -> bool:
        request, workspace = self.request, self.workspace
        ends = None if span is None else changes.range_ends(workspace.require_repository(), span)
        policy = self._configure(ends[0] if ends and base_sets_rules else None)
        must_exist = not (self.is_hook or ends)
        targets = [workspace.relative(Path(file), must_exist) for file in request.files]
        proposal, is_staged = (
            (changes.between(workspace, *ends), False) if ends else self._uncommitted(targets)
        )

        is_watched = request.output_format == "terminal"
        is_routine = is_staged or request.push
        in_a_hurry = is_routine and (self.is_hook or is_watched) and not policy.is_gate
        # Named files that have not changed can still be told apart.
        unchanged = proposal.after.blobs.keys() - {item.path for item in proposal.diffs}
        wants_flagged = request.flagged or workspace.config.check.flagged or bool(unchanged)

        labels_from: Literal["commit"] | None = "commit" if ends and not request.push else None
        forecaster = Forecaster(workspace, proposal.base, labels=labels_from)
        if in_a_hurry:
            knowledge, wants_flagged = self._hurried(forecaster, proposal, wants_flagged)
        else:
            knowledge = full_knowledge(forecaster)
        result = judge(proposal, knowledge, policy, targets, _MOST_FILES_IN_A_HURRY if in_a_hurry else None)
        if wants_flagged and proposal.after.blobs:
            from sdp_hook.check.flagged import flagged_among

            result = result._replace(flagged=flagged_among(forecaster, proposal.after.blobs))
        is_sparing = is_watched and is_routine and not request.repeat
        show(
            self._without_repeats(result) if is_sparing else shortened(result),
            request.output_format,
            self.is_hook,
        )
        return bool(result.failure)

    def _hurried(self, forecaster: Forecaster, proposal: Proposal, with_scan: bool) -> tuple[Knowledge, bool]:
        """What can be known in time, and whether that includes the scan."""
        if not proposal.after.blobs:  # nothing to judge, so nothing to wait for
            return knowledge_so_far(forecaster, "")._replace(notes=[], is_cut_short=False), False
        if not with_scan and is_ready(forecaster):
            return full_knowledge(forecaster), False
        from sdp_hook.check.builder import build_until

        judging = _SECONDS_A_FILE * min(len(proposal.after.blobs), _MOST_FILES_IN_A_HURRY)
        is_done, outlook = build_until(forecaster, self.started + _BUILD_SECONDS - judging, with_scan)
        knowledge = knowledge_so_far(Forecaster(self.workspace, proposal.base), outlook)
        if with_scan and not is_done:
            notes = [*knowledge.notes, "There was no time to find the flagged files."]
            knowledge = knowledge._replace(notes=notes, is_cut_short=True)
        return knowledge, with_scan and is_done

    def _without_repeats(self, result: CheckResult) -> CheckResult:
        from sdp_hook.check.mentions import Mentions, is_repeatable

        if not any(map(is_repeatable, result.findings)):
            return shortened(result)
        mentions = Mentions(self.workspace)
        fresh = [finding for finding in result.findings if finding not in mentions]
        result = shortened(result._replace(findings=fresh, repeats=len(result.findings) - len(fresh)))
        mentions.add(result.findings)
        return result

    def is_gate(self) -> bool:
        """Settings that cannot be read are taken for a gate if they look like one."""
        if self.policy:
            return self.policy.is_gate
        if self.request.fail_over is not None:
            return True
        try:
            if chosen := self.request.config:
                texts: list[bytes | None] = [Path(chosen).read_bytes()]
            else:
                texts = [self.workspace.read_file(name) for name in (CONFIG_FILE, PROJECT_FILE)]
        except (OSError, SdpError):
            return True
        signs = re.compile(GATE_SIGNS.encode(), re.I | re.M)
        return any(signs.search(text.replace(b"\0", b"")) for text in texts if text)


def check(request: Request) -> int:
    """Gives the exit code."""
    run = _Run(request)
    try:
        return run.check_all()
    except Exception as error:
        if not run.is_hook or run.is_gate():
            raise
        warn(str(error) if isinstance(error, SdpError | OSError) else f"internal error, {error!r}.")
        warn("The change was not checked. This hook only advises, so it lets the change through.")
        return 0
