"""The sentences that the CI formats of a check share."""

from sdp_hook.check.result import CheckResult
from sdp_hook.reports.phrases import count, percent
from sdp_hook.reports.skipped import skipped_lines


def verdict(result: CheckResult) -> str:
    if not result.files:
        return "This change has no product source to judge."
    found = count(len(result.findings), "finding") if result.findings else "No findings"
    rank = "" if result.percentile is None else f" (p{min(int(result.percentile), 99)} among changes here)"
    return f"{found} in {count(result.files, 'file')}. Risk of a later fix: {percent(result.risk)}{rank}."


def footnotes(result: CheckResult) -> list[str]:
    tallies = ((result.omitted, "Left out to keep this short"), (result.accepted, "Accepted"))
    return [
        *(f"{what}: {count(number, 'finding')}." for number, what in tallies if number),
        *result.notes,
        *skipped_lines(result.skipped),
    ]


def log_lines(result: CheckResult) -> list[str]:
    """What a format that holds only findings leaves for the job's log."""
    return list(filter(None, (verdict(result), result.model, *footnotes(result))))


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
