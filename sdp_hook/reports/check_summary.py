"""The sentences that the CI formats of a check share."""

from sdp_hook.check.result import CheckResult
from sdp_hook.phrases import count, percent
from sdp_hook.reports.skipped import skipped_lines


def risk_sentence(result: CheckResult) -> str:
    rank = result.percentile
    among = "" if rank is None else f", higher than {min(int(rank), 99)}% of recent changes here"
    return f"Risk of this change: {percent(result.risk)}{among}."


def verdict(result: CheckResult) -> str:
    if not result.files:
        return "This change has no product source to judge."
    found = count(len(result.findings), "finding") if result.findings else "No findings"
    return f"{found} in {count(result.files, 'file')}. {risk_sentence(result)}"


def footnotes(result: CheckResult) -> list[str]:
    tallies = ((result.omitted, "Left out to keep this short"), (result.accepted, "Accepted"))
    return [
        *(
            f"Flagged by sdp scan: {file.path}, {percent(file.risk)} ({'; '.join(file.reasons)})."
            for file in result.flagged
        ),
        *(f"{what}: {count(number, 'finding')}." for number, what in tallies if number),
        *((f"Model: {result.model}.", *result.notes) if result.files else ()),
        *skipped_lines(result.skipped),
    ]


def log_lines(result: CheckResult) -> list[str]:
    """What a format that holds only findings leaves for the job's log."""
    return [verdict(result), *footnotes(result)]


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
