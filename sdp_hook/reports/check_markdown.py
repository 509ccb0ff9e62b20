"""A check as Markdown, short enough for a job summary or a comment."""

from itertools import accumulate

from sdp_hook.check.result import CheckResult, Finding
from sdp_hook.check.rules import RULES
from sdp_hook.phrases import count
from sdp_hook.reports.check_summary import clipped, footnotes, verdict
from sdp_hook.reports.output import write
from sdp_hook.tables.writing import markdown_table, markdown_text

# Together well under the 65,536 characters that GitHub takes in a comment.
_TABLE_CHARACTERS = 45_000
_NOTE_CHARACTERS = 10_000
_LONGEST_TEXT = 1000
_HEADER = ("Where", "Rule", "Why")


def _row(finding: Finding) -> tuple[str, str, str]:
    rule = finding.rule + (" (fails the check)" if finding.blocks else "")
    return f"{finding.path}:{finding.line}", rule, clipped(finding.message, _LONGEST_TEXT)


def _fitting(lines: list[str], room: int) -> list[str]:
    return [line for line, used in zip(lines, accumulate(map(len, lines)), strict=True) if used <= room]


def _findings(findings: list[Finding]) -> list[str]:
    lines = markdown_table(_HEADER, map(_row, findings)).splitlines(keepends=True)
    shown = _fitting(lines, _TABLE_CHARACTERS)
    blocks = ["".join(shown).rstrip("\n")]
    if left := len(lines) - len(shown):
        blocks.append(f"No room for {count(left, 'more finding')}; `sdp check --format json` lists them.")
    rules = dict.fromkeys(finding.rule for finding in findings)
    return [*blocks, "\n".join(f"- **{rule}**: {RULES[rule].help}" for rule in rules)]


def markdown(result: CheckResult) -> str:
    blocks = ["### sdp check", markdown_text(verdict(result))]
    if result.failure:
        blocks.append(f"**Failed.** {markdown_text(result.failure)}")
    if result.findings:
        blocks += _findings(result.findings)
    if notes := [markdown_text(clipped(note, _LONGEST_TEXT)) for note in footnotes(result)]:
        blocks.append(f"<sub>{'<br>'.join(_fitting(notes, _NOTE_CHARACTERS))}</sub>")
    return "\n\n".join(blocks) + "\n"


def show(result: CheckResult) -> None:
    write(markdown(result))
