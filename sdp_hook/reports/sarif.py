"""A check or a scan as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from sdp_hook import __version__
from sdp_hook.check.result import CheckResult
from sdp_hook.check.rules import RULES, Rule
from sdp_hook.console import printable, warn
from sdp_hook.git.repository import path_bytes
from sdp_hook.reports.check_summary import log_lines
from sdp_hook.reports.output import write

if TYPE_CHECKING:
    from sdp_hook.forecast.scan import Scan

MOST_RESULTS = 5000  # code scanning keeps no more
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RISKY_FILE, _READING_PLAN = "risky-file", "reading-plan"
_SCAN_RULES = {
    _RISKY_FILE: Rule(
        "Risky file",
        "This is among the files in the repository that are most likely to need a fix.",
        "Start at the place marked. `sdp explain PATH` gives the reasons and the past fixes.",
    ),
    _READING_PLAN: Rule(
        "Worth reading",
        "This stretch is among those where a reader can expect the most defects for each line read.",
        "Review it, or add tests for it. `sdp explain PATH:LINE` gives the reasons and the past fixes.",
    ),
}


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads brackets as links and braces as placeholders."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _rule(name: str, rule: Rule) -> dict[str, Any]:
    return {
        "id": name,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.description},
        "help": {"text": rule.help},
        "properties": {"tags": ["reliability"]},
    }


def _result(rule: str, level: str, message: str, path: str, line: int) -> dict[str, Any]:
    # One line: a pull request shows an alert only if all of its lines are in the diff.
    location = {
        "artifactLocation": {"uri": quote(path_bytes(path))},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 2},
    }
    return {
        "ruleId": rule,
        "level": level,
        "message": _message(message),
        "locations": [{"physicalLocation": location}],
    }


def _write(
    rules: Mapping[str, Rule], results: list[dict[str, Any]], notes: Iterable[str], **properties: object
) -> None:
    if len(results) > MOST_RESULTS:
        notes = [*notes, cut := f"Only the first {MOST_RESULTS:,} of {len(results):,} results are listed."]
        warn(cut)
    driver = {"name": "sdp", "version": __version__, "rules": [_rule(*item) for item in rules.items()]}
    notifications = [{"level": "note", "message": _message(note)} for note in notes if note]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": results[:MOST_RESULTS],
        "properties": properties,
    }
    write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


def show_check(result: CheckResult) -> None:
    results = [
        _result(found.rule, "error" if found.blocks else "warning", found.message, found.path, found.line)
        for found in result.findings
    ]
    notes = (*log_lines(result), result.failure)
    _write(RULES, results, notes, risk=result.risk, percentile=result.percentile)
    if result.failure:
        warn(result.failure)


def show_scan(scan: "Scan", top: int | None) -> None:
    from sdp_hook.reports import scan_text

    def risk(value: float) -> str:
        return f"{scan_text.risk_title(scan.model)} {scan_text.risk_text(scan.model, value)}"

    results = []
    if scan.budget:
        for file, stop in scan.plan[: top or None]:
            why = "; ".join(scan.stop_reasons((file, stop)))
            message = f"{risk(file.risk_of(stop.share))} in {scan_text.stop_text(stop)}: {why}."
            results.append(_result(_READING_PLAN, "note", message, file.path, stop.start))
    else:
        for file in scan_text.listed_files(scan, top):
            if top is None and file.path not in scan.flagged:
                continue  # coming closest is no reason for an alert
            first = file.first_stop
            message = f"{risk(file.risk)}: {'; '.join(scan.explainer.reasons(file))}."
            message += f" Look first at {scan_text.stop_text(first)}." if first else ""
            level = "warning" if file.path in scan.flagged else "note"
            results.append(_result(_RISKY_FILE, level, message, file.path, first.start if first else 1))
    notes = (scan_text.headline(scan), scan_text.track_record_line(scan), scan_text.risk_meaning(scan.model))
    _write(_SCAN_RULES, results, (*notes, *scan_text.footnotes(scan)))
