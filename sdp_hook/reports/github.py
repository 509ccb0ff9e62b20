"""A check as GitHub Actions annotations, with the job's summary."""

import os

from sdp_hook.check.result import CheckResult, Finding
from sdp_hook.check.rules import RULES
from sdp_hook.ci.job import publish
from sdp_hook.console import printable
from sdp_hook.reports.check_summary import clipped, log_lines
from sdp_hook.reports.output import write

MOST_OF_A_LEVEL = 10  # in one step; GitHub drops the rest
_LONGEST_MESSAGE = 4096
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def _inert(text: str) -> str:
    """The runner obeys `##[` wherever it stands in a line."""
    return printable(text).replace("##[", "## [")


def annotation(level: str, message: str, **properties: object) -> str:
    pairs = (f"{key}={_inert(str(value).translate(_IN_PROPERTIES))}" for key, value in properties.items())
    return (
        f"::{level} {','.join(pairs)}::{clipped(_inert(message), _LONGEST_MESSAGE).translate(_IN_MESSAGES)}"
    )


def _annotate(level: str, finding: Finding) -> str:
    title = f"{RULES[finding.rule].title} (sdp {finding.rule})"
    return annotation(level, finding.message, file=finding.path, line=finding.line, title=title)


def show(result: CheckResult) -> None:
    lines = [annotation("error", result.failure, title="sdp")] if result.failure else []
    room = {"error": MOST_OF_A_LEVEL - len(lines), "warning": MOST_OF_A_LEVEL}
    for finding in result.findings:
        level = "error" if finding.blocks else "warning"
        room[level] -= 1
        if room[level] >= 0:
            lines.append(_annotate(level, finding))
        else:
            lines.append(_inert(f"sdp: {finding.path}:{finding.line}: {finding.rule}: {finding.message}"))
    lines += [_inert(f"sdp: {line}") for line in log_lines(result)]
    write("".join(f"{line}\n" for line in lines))
    publish(result, os.environ)
