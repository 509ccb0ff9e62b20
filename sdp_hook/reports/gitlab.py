"""A check as a GitLab Code Quality report."""

import json
from collections import Counter

from sdp_hook.cache import fingerprint
from sdp_hook.check.result import CheckResult
from sdp_hook.console import printable, warn
from sdp_hook.reports.check_summary import log_lines
from sdp_hook.reports.output import write


def show(result: CheckResult) -> None:
    entries = []
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in result.findings:
        # GitLab merges equal fingerprints, so namesakes such as overloads are numbered.
        identity = finding.rule, finding.path, finding.subject
        seen[identity] += 1
        entries.append(
            {
                "description": printable(finding.message),
                "check_name": finding.rule,
                "fingerprint": fingerprint(*identity, seen[identity]),
                "severity": "blocker" if finding.blocks else "minor",
                "location": {"path": printable(finding.path), "lines": {"begin": finding.line}},
            }
        )
        warn(f"{finding.path}:{finding.line}: {finding.rule}: {finding.message}")
    write(json.dumps(entries) + "\n")
    for line in filter(None, (*log_lines(result), result.failure)):
        warn(line)
