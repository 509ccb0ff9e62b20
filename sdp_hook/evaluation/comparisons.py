"""Whether one method really differs from another: Wilcoxon's signed-rank test and Cliff's delta."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

from sdp_hook.evaluation.measures import LOWER_IS_BETTER, cliffs_delta
from sdp_hook.evaluation.trials import Result

SIGNIFICANT = 0.05
_EFFECTS = ((0.474, "large"), (0.33, "medium"), (0.147, "small"), (0, "negligible"))


@dataclass(frozen=True)
class Comparison:
    dataset: str | None  # None is across all the tables
    method: str
    against: str
    measure: str
    paired_by: str  # "repeat", "row" or "table"
    pairs: int
    wins: int
    difference: float
    p: float | None  # None if the pairs are all one and the same
    cliffs_delta: float
    effect: str
    verdict: str  # "better", "worse" or "unclear"


def compare(results: Sequence[Result], against: str, measures: Sequence[str]) -> list[Comparison]:
    """Compare every other method with `against`, on each table and then across them."""
    rivals = {result.dataset: result for result in results if result.method == against}
    comparisons: list[Comparison] = []
    for method in dict.fromkeys(result.method for result in results if result.method != against):
        both = [(result, rivals[result.dataset]) for result in results if result.method == method]
        for measure in measures:
            comparisons += [
                _test(dataset, method, against, measure, paired_by, np.array(ours), np.array(theirs))
                for dataset, paired_by, (ours, theirs) in _samples(both, measure)
                if None not in ours and None not in theirs
            ]
    return comparisons


def _samples(both: list[tuple[Result, Result]], measure: str) -> Iterator[tuple[str | None, str, list[Any]]]:
    for pair in both:
        if measure == "mar":
            yield pair[0].dataset, "row", [result.errors for result in pair]
        else:
            yield (
                pair[0].dataset,
                "repeat",
                [[repeat[measure] for repeat in result.repeats] for result in pair],
            )
    if len(both) > 1:
        yield None, "table", [[result.means[measure] for result in side] for side in zip(*both, strict=True)]


def _test(
    dataset: str | None, method: str, against: str, measure: str, paired_by: str, ours: Any, theirs: Any
) -> Comparison:
    gains = (ours - theirs).round(12) * (-1 if measure in LOWER_IS_BETTER else 1)
    # Repeating a comparison in which nothing is random adds no evidence.
    varied = np.ptp(ours) > 0 or np.ptp(theirs) > 0
    p, verdict = (1.0 if varied else None), "unclear"
    if varied and gains.any():
        p = float(wilcoxon(gains).pvalue)
        if p < SIGNIFICANT:
            ahead = wilcoxon(gains, alternative="greater").pvalue < 0.5
            verdict = "better" if ahead else "worse"
    delta = cliffs_delta(ours, theirs)
    effect = next(name for least, name in _EFFECTS if abs(delta) >= least)
    wins, difference = int((gains > 0).sum()), float((ours - theirs).mean())
    return Comparison(
        dataset, method, against, measure, paired_by, len(gains), wins, difference, p, delta, effect, verdict
    )
