"""A check for programs."""

from sdp_hook.check.result import CheckResult
from sdp_hook.reports.output import write_json
from sdp_hook.reports.skipped import skipped_json


def show(result: CheckResult) -> None:
    write_json(
        result._asdict()
        | {
            "findings": [finding._asdict() for finding in result.findings],
            "flagged": [file._asdict() for file in result.flagged],
            "skipped": skipped_json(result.skipped),
        }
    )
