"""A check for the terminal."""

from sdp_hook.check.result import CheckResult
from sdp_hook.console import printable


def show(result: CheckResult) -> None:
    for finding in result.findings:
        print(printable(f"{finding.path}:{finding.line}  {finding.rule}  {finding.message}"))
