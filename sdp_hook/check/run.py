"""One run of `sdp check`: finds the change and its settings, and judges it."""

import os
from pathlib import Path

from sdp_hook.check import changes
from sdp_hook.check.baseline import baseline_of
from sdp_hook.check.judge import judge
from sdp_hook.check.policy import Policy
from sdp_hook.check.result import CheckResult
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.workspace import open_workspace


def check(files: list[Path], span: str | None, fail_over: str | None, config: Path | None) -> CheckResult:
    from sdp_hook.config import find_config

    workspace = open_workspace(config_file=config)
    repository = workspace.require_repository()
    if not (files or span) and os.environ.keys() & {"GITHUB_ACTIONS", "GITLAB_CI"}:
        from sdp_hook.ci.detect import detect_range

        if found := detect_range(os.environ):
            span = f"{found.base}..{found.head}"
    if span:
        base, head = changes.range_ends(repository, span)
        if not config:
            workspace.config = find_config(lambda path: workspace.read_file(path, base))
        proposal = changes.between(workspace, base, head)
    elif files:
        proposal = changes.on_disk(workspace, [workspace.relative(file, must_exist=True) for file in files])
    else:
        proposal = changes.staged(workspace)
    forecaster = Forecaster(workspace, proposal.base)
    return judge(proposal, forecaster, baseline_of(forecaster), Policy(workspace.config.check, fail_over))
