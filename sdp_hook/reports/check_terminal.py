"""A check for the terminal. It does without rich, which a hook has no time to import."""

import os
import sys

from sdp_hook.check.result import CheckResult
from sdp_hook.console import printable
from sdp_hook.phrases import count, percent, unread
from sdp_hook.reports.check_summary import risk_sentence
from sdp_hook.reports.skipped import skipped_lines

_WIDTH = 79
_PLAIN, _BOLD, _DIM, _RED, _YELLOW = "", "1", "2", "1;31", "33"


def _styled(text: str, style: str) -> str:
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{style}m{text}\x1b[0m" if style and has_colour else text


def _say(text: str, style: str = _PLAIN, indent: str = "") -> None:
    from textwrap import wrap

    for line in wrap(printable(text), _WIDTH - len(indent), break_long_words=False, break_on_hyphens=False):
        print(indent + _styled(line, style))


def _entry(place: str, label: str, style: str, text: str) -> None:
    # A path is never wrapped, so that it can be clicked and copied.
    place = printable(place)
    gap = "  " if len(place) + 2 + len(label) <= _WIDTH else "\n  "
    print(_styled(place, _BOLD) + gap + _styled(label, style))
    _say(text, indent="  ")


def _entries(result: CheckResult) -> None:
    for finding in result.findings:
        label, style = (f"{finding.rule} (fails)", _RED) if finding.blocks else (finding.rule, _YELLOW)
        _entry(f"{finding.path}:{finding.line}", label, style, finding.message)
    if result.omitted:
        _say(f"{count(result.omitted, 'lesser finding')} left out.", _DIM)
    for file in result.flagged:
        _entry(file.path, f"flagged by sdp scan, {percent(file.risk)}", _YELLOW, "; ".join(file.reasons))


def _verdict(result: CheckResult) -> None:
    if result.failure:
        _say(f"Failed. {result.failure}", _RED)
    if rule := next((finding.rule for finding in result.findings if finding.blocks), None):
        _say(f"To accept a finding, write the comment `sdp: accept {rule}` above its line.", _DIM)


def show_in_hook(result: CheckResult) -> None:
    """Nothing at all, unless there is something to act on or the answer is incomplete."""
    _entries(result)
    if result.findings or result.failure:
        _say(risk_sentence(result), _DIM)
    # What a repository always lacks, such as history, would otherwise be said on every commit.
    has_news = result.is_cut_short or result.findings or result.failure
    for line in [*(result.notes if has_news else []), *skipped_lines(unread(result.skipped))]:
        _say(line, _DIM)
    _verdict(result)


def show(result: CheckResult) -> None:
    _entries(result)
    if result.files:
        found = "" if result.findings else f"No {'new ' * bool(result.repeats)}findings in "
        _say(f"{found or 'Checked '}{count(result.files, 'file')}. {risk_sentence(result)}")
        _say(f"Model: {result.model}.", _DIM)
    else:
        _say("No change to product source, so nothing to check.")
    if result.repeats:
        _say(f"{count(result.repeats, 'risky function')} already mentioned this week; see --repeat.", _DIM)
    if result.accepted:
        _say(f"{count(result.accepted, 'finding')} accepted.", _DIM)
    for line in [*(result.notes if result.files else []), *skipped_lines(result.skipped)]:
        _say(line, _DIM)
    _verdict(result)
