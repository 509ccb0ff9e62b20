"""Numbers and lists as people read them, shared by every view."""

from collections import Counter
from collections.abc import Mapping

from sdp_hook.selection import BY_DESIGN


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + ('es' if noun.endswith('x') else 's')}"


def percent(chance: float) -> str:
    """A forecast is never certain, so it never rounds to 0% or 100%."""
    return "<1%" if chance < 0.005 else ">99%" if chance >= 0.995 else f"{chance:.0%}"


def verdict_word(defective: bool) -> str:
    return "defect-prone" if defective else "fine"


def ago(days: float) -> str:
    if days < 1:
        return "hours ago"
    amount, unit = (
        (days, "day") if days < 60 else (days / 30.44, "month") if days < 730 else (days / 365, "year")
    )
    return f"{count(int(amount), unit)} ago"


def left_out(skipped: Mapping[str, str]) -> str:
    """What was left out by design, as counts: "12 test, 3 vendored"."""
    kinds = Counter(reason for reason in skipped.values() if reason in BY_DESIGN)
    return ", ".join(f"{number:,} {kind}" for kind, number in kinds.most_common())


def unread(skipped: Mapping[str, str]) -> dict[str, str]:
    """The files that should have been read and could not be."""
    return {path: reason for path, reason in skipped.items() if reason not in BY_DESIGN}
