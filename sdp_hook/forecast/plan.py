"""The reading plan: stops in order of the fixes expected for each line read."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdp_hook.errors import UsageError
from sdp_hook.forecast.model import FileForecast, StopForecast

Place = tuple[FileForecast, StopForecast]


class Budget(NamedTuple):
    amount: float
    is_percent: bool

    def lines(self, all_lines: int) -> float:
        return self.amount * all_lines / 100 if self.is_percent else self.amount


def parse_budget(text: str) -> Budget:
    if found := re.fullmatch(r"(\d*\.?\d+) ?%|(\d+|\d{1,3}(?:[,_]\d{3})+)(?: ?lines)?", text.strip()):
        budget = Budget(float(found[1] or re.sub("[,_]", "", found[2])), bool(found[1]))
        if budget.amount > 0 and not (budget.is_percent and budget.amount > 100):
            return budget
    raise UsageError(
        f"--budget takes a share of the code up to 100%, such as 10%, or a number of lines; not '{text}'."
    )


def reading_order(files: Iterable[FileForecast]) -> list[Place]:
    places = [(file, stop) for file in files for stop in file.stops]
    return sorted(places, key=lambda place: -place[1].priority)


def plan_within(files: Sequence[FileForecast], budget: Budget) -> list[Place]:
    """As many stops as the budget holds, and at least the first."""
    left = budget.lines(sum(file.lines for file in files))
    plan: list[Place] = []
    for place in reading_order(files):
        left -= place[1].lines
        if left < 0 and plan:
            break
        plan.append(place)
    return plan
