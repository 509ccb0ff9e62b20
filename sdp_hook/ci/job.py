"""Hands a result to the GitHub Actions job: its summary page, and the step's outputs."""

from collections.abc import Mapping

from sdp_hook.check.result import CheckResult
from sdp_hook.reports.check_markdown import markdown


def _append(path: str, text: str) -> None:
    with open(path, "a", encoding="utf-8", newline="\n") as file:
        file.write(text)


def publish(result: CheckResult, environ: Mapping[str, str]) -> None:
    if summary := environ.get("GITHUB_STEP_SUMMARY"):
        _append(summary, markdown(result))
    if outputs := environ.get("GITHUB_OUTPUT"):
        percentile = "" if result.percentile is None else int(result.percentile)
        _append(
            outputs, f"risk={result.risk:.4f}\npercentile={percentile}\nfindings={len(result.findings)}\n"
        )
