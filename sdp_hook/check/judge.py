"""Applies the rules and the user's settings to a change."""

from collections.abc import Callable, Collection, Sequence

from sdp_hook.check.baseline import Baseline
from sdp_hook.check.change_risk import change_risk, percentile_among
from sdp_hook.check.changes import Proposal
from sdp_hook.check.comments import accepted_rules
from sdp_hook.check.companions import find_missing_companions
from sdp_hook.check.complexity import find_complexity
from sdp_hook.check.files import Candidate, ChangedFile, trace_lines
from sdp_hook.check.policy import FAIL, OFF, Policy
from sdp_hook.check.result import CheckResult, Finding
from sdp_hook.check.risky_functions import find_risky_functions
from sdp_hook.check.rules import RULES
from sdp_hook.check.undone_fixes import find_undone_fixes
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.history.lines import text_hunks
from sdp_hook.measuring import measure_sources
from sdp_hook.metrics_extractors.text import decode
from sdp_hook.sources import from_blobs

MOST_FINDINGS = 5
_LINES_ABOVE = 3


def changed_files(proposal: Proposal, forecaster: Forecaster) -> tuple[list[ChangedFile], dict[str, str]]:
    workspace, after = forecaster.workspace, proposal.after
    diffs = [
        item
        for item in proposal.diffs
        if item.path in after.blobs or (item.new_path is None and workspace.selection.is_product(item.path))
    ]
    before = from_blobs(workspace, {item.path: item.old_blob for item in diffs if item.old_blob})
    new = measure_sources(after, [item.path for item in diffs if item.new_path])
    diffs = [item for item in diffs if item.path not in new.skipped]
    old = measure_sources(before, [item.path for item in diffs if item.old_blob])
    files = []
    for item in diffs:
        if item.new_path and not item.hunks:
            old_text = next(before.read([item.path])) if item.old_blob else b""
            item = item._replace(hunks=text_hunks(old_text or b"", next(after.read([item.path])) or b""))
        files.append(
            ChangedFile(item, old.files.get(item.path), new.files.get(item.path), forecaster.history)
        )
    trace_lines(files)
    return files, after.skipped | new.skipped


def find_candidates(
    files: Sequence[ChangedFile], forecaster: Forecaster, baseline: Baseline, changed: Collection[str] | None
) -> list[Candidate]:
    """The most important first. Companions are looked for only if `changed` gives all of the change's paths."""
    found = [*find_complexity(files), *find_risky_functions(files, forecaster, baseline.risky_from)]
    if history := forecaster.history:
        found += find_undone_fixes(files, history)
        if changed is not None:
            found += find_missing_companions(files, history, changed)
    order = list(RULES)
    return sorted(found, key=lambda item: (order.index(item.finding.rule), -item.weight, item.finding))


def apply_policy(
    candidates: Sequence[Candidate], policy: Policy, text_of: Callable[[str], bytes]
) -> tuple[list[Finding], int]:
    """The findings that stand, and how many were accepted."""
    findings, accepted = [], 0
    for finding, _, (first, last), _ in candidates:
        if (level := policy.level(finding.rule, finding.path)) == OFF:
            continue
        lines = decode(text_of(finding.path)).split("\n")[max(first - 1 - _LINES_ABOVE, 0) : last]
        if policy.accepts(finding) or finding.rule in accepted_rules("\n".join(lines)):
            accepted += 1
        else:
            findings.append(finding._replace(blocks=level == FAIL))
    return sorted(findings, key=lambda finding: not finding.blocks), accepted


def judge(proposal: Proposal, forecaster: Forecaster, baseline: Baseline, policy: Policy) -> CheckResult:
    files, skipped = changed_files(proposal, forecaster)
    changed = {*proposal.others, *(path for item in proposal.diffs for path in item[:2] if path)}
    candidates = find_candidates(files, forecaster, baseline, changed)
    findings, accepted = apply_policy(
        candidates, policy, lambda path: next(proposal.after.read([path])) or b""
    )
    risk = change_risk(sum(len(file.written) for file in files))
    percentile = percentile_among(risk, baseline.risks)
    shown = findings[: max(MOST_FINDINGS, sum(finding.blocks for finding in findings))]
    model = f"{forecaster.model.name}: {forecaster.model.why}" if forecaster.history else "none"
    failure = policy.failure(risk, percentile, findings)
    return CheckResult(
        risk, percentile, shown, len(files), model, [], skipped, failure, len(findings) - len(shown), accepted
    )
