"""Applies the rules and the user's settings to a change."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from sdp_hook.check.change_risk import RISKY_CHANGE, change_features, change_risk, percentile_among
from sdp_hook.check.changes import Proposal
from sdp_hook.check.comments import accepted_rules
from sdp_hook.check.companions import find_missing_companions
from sdp_hook.check.complexity import find_complexity
from sdp_hook.check.files import Candidate, ChangedFile, changed_files, with_hunks
from sdp_hook.check.knowledge import Knowledge
from sdp_hook.check.policy import FAIL, OFF, Policy
from sdp_hook.check.result import CheckResult, Finding
from sdp_hook.check.risky_functions import find_risky_functions
from sdp_hook.check.rules import RULES
from sdp_hook.check.undone_fixes import find_undone_fixes
from sdp_hook.metrics_extractors.text import decode
from sdp_hook.phrases import count
from sdp_hook.selection import is_under

MOST_FINDINGS = 5
_LINES_ABOVE = 3  # a comment that accepts a finding may stand above decorators


def find_candidates(
    files: Sequence[ChangedFile],
    knowledge: Knowledge,
    changed: Collection[str] | None,
    percentile: float | None = None,
) -> list[Candidate]:
    """Each rule's best first, so that one rule cannot crowd out the rest.

    Companions are looked for only if `changed` gives all of the change's paths.
    """
    tangled = list(find_complexity(files))
    named = {(item.finding.path, item.span) for item in tangled}
    risky = find_risky_functions(files, knowledge, percentile)
    by_rule: list[Iterable[Candidate]] = [
        tangled,
        (item for item in risky if not (item.is_lesser and (item.finding.path, item.span) in named)),
    ]
    if history := knowledge.history:
        by_rule.append(find_undone_fixes(files, history))
        if changed is not None:
            by_rule.append(find_missing_companions(files, history, changed))
    ranked = [
        (rank, list(RULES).index(candidate.finding.rule), candidate)
        for found in by_rule
        for rank, candidate in enumerate(sorted(found, key=lambda item: (-item.weight, item.finding)))
    ]
    return [candidate for *_, candidate in sorted(ranked)]


def apply_policy(
    candidates: Sequence[Candidate], policy: Policy, text_of: Callable[[str], bytes]
) -> tuple[list[Finding], int]:
    """The findings that stand, and how many were accepted."""
    lines_of = cache(lambda path: decode(text_of(path)).split("\n"))
    findings, accepted = [], 0
    for finding, _, (first, last), _ in candidates:
        if (level := policy.level(finding.rule, finding.path)) == OFF:
            continue
        nearby = "\n".join(lines_of(finding.path)[max(first - 1 - _LINES_ABOVE, 0) : last])
        if policy.accepts(finding) or finding.rule in accepted_rules(nearby):
            accepted += 1
        else:
            findings.append(finding._replace(blocks=level == FAIL))
    return sorted(findings, key=lambda finding: not finding.blocks), accepted


def shortened(result: CheckResult) -> CheckResult:
    """A list that a person will read. What fails the check is never left out."""
    kept = result.findings[: max(MOST_FINDINGS, sum(finding.blocks for finding in result.findings))]
    return result._replace(findings=kept, omitted=len(result.findings) - len(kept))


def _is_worth_saying(candidate: Candidate, percentile: float | None, policy: Policy) -> bool:
    """A rule that is a gate holds for every change alike."""
    is_ordinary = percentile is not None and percentile < RISKY_CHANGE
    finding = candidate.finding
    return not (candidate.is_lesser and is_ordinary) or policy.level(finding.rule, finding.path) == FAIL


def _doubts(files: Sequence[ChangedFile]) -> list[str]:
    paths = [file.path for file in files if file.after and file.after.warning]
    others = f" and {count(len(paths) - 1, 'other file')}" if paths[1:] else ""
    return [f"Syntax that sdp cannot read may hide functions in {path}{others}." for path in paths[:1]]


def judge(
    proposal: Proposal,
    knowledge: Knowledge,
    policy: Policy,
    targets: Sequence[str] = (),
    most_files: int | None = None,
) -> CheckResult:
    """With `targets`, findings are kept only in those files and folders."""
    after, notes = proposal.after, list(knowledge.notes)
    changed = {*proposal.others, *(path for item in proposal.diffs for path in item[:2] if path)}
    diffs = with_hunks(proposal.diffs, after)
    judged = [item for item in diffs if item.new_path in after.blobs]
    if most_files and len(judged) > most_files:
        judged = sorted(judged, key=lambda item: -sum(hunk.new_count for hunk in item.hunks))[:most_files]
        notes.append(
            f"Only the {most_files} most changed files were checked; `sdp check --format json` does all."
        )
    is_product = after.workspace.selection.is_product
    deleted = [item for item in diffs if item.new_path is None and is_product(item.path)]
    # A deleted file has no finding, but its code may have moved.
    files, unread = changed_files(judged + deleted[:most_files] if judged else [], after, knowledge.history)

    skipped = dict(sorted((after.skipped | unread).items()))
    history, selection = knowledge.history, after.workspace.selection
    # Only its content or an attribute shows some product source to be generated.
    counted = [item for item in diffs if not (item.path in skipped and selection.is_product(item.path))]
    risk = change_risk(change_features(counted, selection, history, history.timeline.tip if history else 0))
    percentile = percentile_among(risk, knowledge.baseline.risks if knowledge.baseline else [])
    candidates = [
        candidate
        for candidate in find_candidates(files, knowledge, changed, percentile)
        if (not targets or any(is_under(candidate.finding.path, target) for target in targets))
        and _is_worth_saying(candidate, percentile, policy)
    ]
    findings, accepted = apply_policy(candidates, policy, lambda path: next(after.read([path])) or b"")
    return CheckResult(
        risk,
        percentile,
        findings,
        sum(file.after is not None for file in files),
        knowledge.model,
        notes + _doubts(files),
        skipped,
        policy.failure(risk, percentile, findings),
        accepted=accepted,
        is_cut_short=knowledge.is_cut_short or len(notes) > len(knowledge.notes),
    )
